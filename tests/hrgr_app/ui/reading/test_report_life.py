import pytest
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from hrgr_app.services.audit import audit_trail
from hrgr_app.services.reading import open_case, save_addendum, sign_report
from hrgr_app.services.users import choose_user
from hrgr_app.services.worklist import worklist_page
from hrgr_app.ui.editor.history import HistoryDialog
from hrgr_app.ui.reading import addenda
from hrgr_core.errors import FileError
from hrgr_core.reports.report import Report
from hrgr_db.records import Status
from hrgr_db.worklist import StatusFilter, WorklistQuery
from tests.support.drafts import a_draft
from tests.support.report_driver import ask_to_sign, give_impression, lit, offer, press, write
from tests.support.window import select


def reopen(gui, study_id):
    gui.session.open(study_id)
    gui.wait_for_study(study_id)
    gui.wait_for_draft()


def mark_preliminary(gui):
    give_impression(gui)
    gui.wait(lambda: gui.reading.signing.is_armed)
    press("Ctrl+Shift+Return")


@pytest.fixture
def signed_gui(add_study, open_gui, workspace):
    """Two signed studies, with the first open and an addendum begun."""
    user = choose_user(workspace, "Reader One")
    for number in (1, 2):
        add_study(number)
        sign_report(
            workspace, open_case(workspace, number).study, Report(impression="Clear."), user
        )
    gui = open_gui()
    gui.wait(lambda: gui.window.reader.user)
    reopen(gui, 1)
    press("Ctrl+Shift+A")
    return gui


def test_technique_and_comparison_are_filled_in_but_never_over_typed_text(
    add_study, open_gui, workspace
):
    same = {"PatientID": "P1", "PatientName": "Patient^Number1"}
    add_study(1, StudyDate="20240301")
    add_study(2, seed=2, StudyDate="20250405", **same)
    gui = open_gui()
    reopen(gui, 2)
    gui.wait(lambda: "2024-03-01" in gui.form.comparison.toPlainText())
    assert gui.form.technique.toPlainText().startswith("PA ")
    assert open_case(workspace, 2).study.status is Status.UNREAD

    gui.type(" Rotated.", gui.form.technique)
    typed = gui.form.technique.toPlainText()
    add_study(2, seed=3, StudyDate="20250405", ViewPosition="LL", **same)
    gui.window.jobs.events.look_for_changes()
    gui.wait(lambda: "has 2 views" in gui.findings)
    reopen(gui, 1)
    gui.wait_for_database()
    assert open_case(workspace, 2).report.technique == typed
    assert "202" not in gui.form.comparison.toPlainText()


def test_a_report_is_parked_made_preliminary_and_signed_and_its_history_shows_each(gui, workspace):
    select(gui.form.findings, "normal")
    write("<b>small")
    press("Ctrl+Shift+C")
    assert gui.panel.changes.toPlainText().startswith("The heart is normal <b>small in size.")
    press("Ctrl+Shift+C", "Ctrl+Shift+P")
    gui.wait_for_study(2)

    reopen(gui, 1)
    assert "<b>small" in gui.findings
    mark_preliminary(gui)
    gui.wait_for_study(2)
    case = open_case(workspace, 1)
    assert (case.study.status, case.signature) == (Status.PRELIMINARY, None)

    reopen(gui, 1)
    gui.type(" Final.")
    gui.sign()
    reopen(gui, 1)
    press("Ctrl+Shift+H")
    gui.wait(lambda: gui.window.findChild(HistoryDialog))
    history = gui.window.findChild(HistoryDialog)
    assert [history.steps.item(row).text().split("\n")[0] for row in range(4)] == [
        "Drafted by the model",
        "Parked by Reader One",
        "Marked preliminary by Reader One",
        "Signed by Reader One",
    ]
    assert "Final." in history.text.toPlainText()
    history.steps.setCurrentRow(2)
    assert "<b>small" in history.text.toPlainText()
    assert "Final." not in history.text.toPlainText()


def test_a_newer_draft_never_replaces_a_preliminary_report(gui, workspace):
    released = gui.findings
    mark_preliminary(gui)
    gui.wait_for_study(2)
    offer(workspace, a_draft("A newer sentence."))
    reopen(gui, 1)
    assert gui.findings == released


def test_an_addendum_waits_with_its_own_study_until_it_is_signed(signed_gui, workspace):
    gui, editor = signed_gui, signed_gui.panel.addenda.editor
    write("Also a scar: ")
    QApplication.sendEvent(editor, QInputMethodEvent("瘢痕", []))
    gui.session.refresh()
    gui.wait_for_database()
    assert editor.composition() == "瘢痕"
    reopen(gui, 2)
    assert (editor.toPlainText(), editor.isVisible()) == ("", False)

    reopen(gui, 1)
    assert editor.toPlainText() == "Also a scar: 瘢痕"
    press("Ctrl+Return", "Ctrl+Return")
    gui.wait(lambda: "Addendum by Reader One" in gui.panel.addenda.signed.toPlainText())
    case = open_case(workspace, 1)
    assert [each.text for each in case.addenda] == ["Also a scar: 瘢痕"]
    assert (case.working_addenda, case.report.impression) == ({}, "Clear.")
    assert open_case(workspace, 2).addenda == ()


def test_an_unsigned_addendum_waits_in_the_worklist(signed_gui, workspace):
    gui, rows = signed_gui, signed_gui.window.worklist.model

    def listed(**query):
        page = worklist_page(workspace, WorklistQuery(**query), 0, 10)
        return [each.study.id for each in page.entries], page.waiting, page.signed

    write("Also a scar.")
    reopen(gui, 2)
    gui.wait(lambda: rows.waiting == 1)
    assert "Addendum not signed" in rows.data(rows.index(0))
    assert listed() == listed(search="clear") == ([1, 2], 1, 1)
    assert (listed(show=StatusFilter.WAITING), listed(search="Number2")) == (
        ([1], 1, 0),
        ([2], 0, 1),
    )

    reopen(gui, 1)
    assert gui.panel.addenda.editor.hasFocus()
    press("Ctrl+Return")
    gui.wait(lambda: rows.waiting == 0)
    assert listed() == ([2, 1], 0, 2)


def test_an_addendum_passes_the_same_checks_as_a_report(signed_gui, workspace):
    gui, editor = signed_gui, signed_gui.panel.addenda.editor
    write("There is a left tension pneumothorax.")
    assert ask_to_sign(gui) == ["critical_not_communicated"]
    assert lit(editor) == ["There is a left tension pneumothorax."]
    press("Escape")
    write(" Discussed with Dr. Lee by telephone. Her drain is ***.")
    assert ask_to_sign(gui) == ["unfilled_field"]
    press("Shift+Return", "Return")
    write("unchanged")
    assert ask_to_sign(gui) == ["no_prior"]
    assert open_case(workspace, 1).addenda == ()
    press("Shift+Return")
    gui.wait(lambda: open_case(workspace, 1).addenda)
    last = [(each.act.value, each.detail) for each in audit_trail(workspace, 1)]
    assert last[last.index(("added_addendum", "")) - 1] == ("acknowledged", "problem=no_prior")


def test_an_addendum_that_cannot_be_saved_holds_its_study_and_the_window(
    signed_gui, workspace, monkeypatch
):
    gui, is_full = signed_gui, [True]

    def save(*arguments):
        if is_full:
            raise FileError(workspace.folder, "the disk is full")
        save_addendum(*arguments)

    monkeypatch.setattr(addenda, "save_addendum", save)
    write("Not to be lost.")
    gui.session.open(2)
    gui.wait(lambda: "the disk is full" in gui.notices() and not gui.session.is_busy)
    assert gui.session.case.study.id == 1
    gui.window.close()
    gui.wait(lambda: gui.window.findChild(QMessageBox))
    gui.window.findChild(QMessageBox).defaultButton().click()

    is_full.clear()
    gui.close()
    assert list(open_case(workspace, 1).working_addenda.values()) == ["Not to be lost."]
