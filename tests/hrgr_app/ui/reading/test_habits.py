"""The reader's habits in the real window: going back, reopening, undoing, spelling and sizes."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from hrgr_app.services.reading import open_case, save_report
from hrgr_core.reports.provenance import SourcedText
from hrgr_db.records import Status
from tests.support.accounts import reader_named
from tests.support.drafts import a_draft
from tests.support.report_driver import lit, offer, press, write
from tests.support.window import select


def test_a_report_is_reopened_by_its_key_unless_it_has_been_copied(gui, workspace):
    signed = gui.findings
    gui.sign()
    gui.wait_for_study(2)
    gui.wait_for_draft()
    assert gui.reading.reopening.button.isVisible()
    gui.type(" Second patient.")
    press("Ctrl+Shift+J")
    gui.wait_for_study(1)
    assert (gui.findings, gui.session.is_editable) == (signed, True)
    assert not gui.reading.reopening.button.isVisible()
    assert open_case(workspace, 2).report.findings.text.endswith("Second patient.")

    gui.type(" Rotated.")
    gui.sign()
    gui.wait(lambda: gui.session.case.signature)
    gui.window.commands["copy_report"].trigger()
    gui.wait(lambda: "Rotated." in QApplication.clipboard().text())
    press("Ctrl+Shift+J")
    gui.wait(lambda: "was not reopened" in gui.notices())
    assert open_case(workspace, 1).study.status is Status.SIGNED


def go(gui, key, study_id):
    press(key)
    gui.wait_for_study(study_id)
    gui.wait_for_draft()


def test_a_typed_finding_removes_the_denial_and_one_undo_brings_it_back_for_good(
    add_study, open_gui, workspace
):
    add_study(1)
    offer(workspace, a_draft())
    gui = open_gui()
    gui.wait_for_draft()
    drafted, typed = gui.findings, " Small left pneumothorax."
    gui.type(typed)
    assert gui.findings == drafted.removesuffix(" No pneumothorax.") + typed
    press("Ctrl+Z")
    assert gui.findings == drafted + typed
    write(" Rotated.")
    assert gui.findings == drafted + typed + " Rotated."


def test_each_study_keeps_its_own_undo_history_and_zoom(gui, workspace):
    def zoom():
        return gui.reading.viewer.panel.grid.active.canvas.state.zoom

    first, fitted = gui.findings, zoom()
    gui.type(" First")
    gui.reading.viewer.panel.perform("zoom_in")
    go(gui, "Ctrl+N", 2)
    second = gui.findings
    press("Ctrl+Z", "Ctrl+Shift+Z")
    assert (gui.findings, zoom()) == (second, fitted)
    gui.type(" Second")

    go(gui, "Alt+Left", 1)
    assert (gui.findings, zoom()) == (first + " First", pytest.approx(1.2 * fitted))
    press(*["Ctrl+Z"] * 5)
    assert gui.findings == gui.document.findings.text == first
    gui.session.open(2)
    gui.wait_for_study(2)
    press(*["Ctrl+Z"] * 5)
    assert gui.findings == second
    go(gui, "Alt+Left", 1)
    press(*["Ctrl+Shift+Z"] * 5)
    assert gui.findings == first + " First"


def test_a_history_is_dropped_once_someone_else_has_changed_the_text(gui, workspace):
    gui.type(" Mine")
    go(gui, "Ctrl+N", 2)
    case = open_case(workspace, 1)
    theirs = replace(case.report, findings=SourcedText.typed("Theirs."))
    save_report(workspace, case.study, theirs, reader_named(workspace, "Reader Two"))
    go(gui, "Alt+Left", 1)
    press("Ctrl+Z")
    assert gui.findings == "Theirs."


def test_spelling_is_underlined_corrected_by_key_and_learnt_and_the_text_grows(gui):
    editor, menu = gui.form.findings, gui.reading.preferences.spelling.menu
    gui.type(" Old granulomma and scarring.")
    gui.wait(lambda: "granulomma" in lit(editor))
    select(editor, "Old")
    press("Ctrl+Semicolon")
    QTest.keyClick(menu, Qt.Key.Key_Return)
    assert "Old granuloma and" in gui.findings
    gui.activate()
    gui.type(" Rotatd.")
    select(editor, "Rotatd")
    press("Ctrl+Semicolon")
    menu.actions()[-1].trigger()
    menu.close()
    gui.activate()
    gui.wait(lambda: not {"granulomma", "Rotatd"} & set(lit(editor)))

    usual = editor.document().defaultFont().pointSizeF()
    press("Ctrl+Equal", "Ctrl+Equal", "Ctrl+Minus")
    assert editor.document().defaultFont().pointSizeF() == pytest.approx(1.1 * usual, abs=0.1)


def test_the_referral_is_shown_and_no_corner_text_is_on_the_image(add_study, open_gui):
    add_study(1, ReferringPhysicianName="Okafor^Ada", CurrentPatientLocation="ICU bed 4")
    add_study(2)
    gui = open_gui()
    gui.wait_for_draft()
    assert gui.form.referral.text() == "Okafor, Ada · ICU bed 4"
    canvas = gui.reading.viewer.panel.grid.active.canvas
    assert canvas.state.transform.to_widget((0, 0))[1] >= canvas.fontMetrics().height()
    go(gui, "Ctrl+N", 2)
    assert gui.form.referral.text() == "Not given"
