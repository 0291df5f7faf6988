import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from hrgr_app.services.audit import audit_trail
from hrgr_app.services.leases import acquire_lease, new_holder
from hrgr_app.services.pacs.nodes import save_remote_node
from hrgr_app.services.pacs.sending import send_due
from hrgr_app.services.reading import open_case, save_report
from hrgr_app.ui.corrections.audit_trail import AuditTrailDialog
from hrgr_app.ui.corrections.dialogs import CorrectionDialog, MoveDialog, RemovedStudiesDialog
from hrgr_app.ui.pacs.outbox import OutboxDialog
from hrgr_core.interop.network.transport import Cancellation
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from hrgr_db.records import Status
from tests.support.accounts import reader_named
from tests.support.corrections import CHILD, audit_actions, move, remove
from tests.support.pacs import cells, opened, sign, states
from tests.support.servers import Ris


def names_on_images(gui):
    viewports = gui.reading.viewer.panel.grid.viewports
    return [viewport.shown.radiograph.header.patient_name for viewport in viewports]


def confirm(gui, dialog, reason="Wrong <b>patient</b>"):
    dialog.reason.setText(reason)
    gui.wait(dialog.confirm_button.isEnabled)
    with gui.qtbot.waitSignal(dialog.accepted):
        dialog.confirm_button.click()
    gui.wait(lambda: not gui.session.is_busy)


def test_the_open_study_moves_with_what_was_just_typed(add_study, open_gui, workspace):
    add_study(1, ReasonForStudy="Lymphoma")
    add_study(2, StudyDate="20200202")
    gui = open_gui()
    gui.wait_for_draft()
    gui.type(" Just typed.")
    dialog = opened(gui, MoveDialog, "move_study")
    dialog.reason.setText("Wrong patient")
    dialog.picker.search.setText("number")
    gui.wait(lambda: dialog.picker.found)
    assert (len(dialog.picker.found), dialog.confirm_button.isEnabled()) == (1, False)
    dialog.picker.table.go_to(0)
    gui.wait(lambda: dialog.plan)
    assert ("Name", "Patient, Number1", "Patient, Number2") in dialog.demographics.rows
    gui.qtbot.keyClick(dialog.reason, Qt.Key.Key_Return)
    gui.wait_for_database()
    assert "moved" not in audit_actions(workspace)

    confirm(gui, dialog)
    assert [gui.reading.banner.name.text(), *names_on_images(gui)] == ["Patient, Number2"] * 2
    assert (gui.findings.endswith(" Just typed."), gui.document.report().indication) == (True, "")
    gui.wait(lambda: "2020-02-02" in gui.document.report().comparison)
    assert "files name Patient, Number1" in gui.notices()
    assert "begun for another patient" in gui.notices()
    gui.type(" More.")
    gui.wait(lambda: open_case(workspace, 1).report.findings.text.endswith(" More."))
    rows = cells_of(gui, opened(gui, AuditTrailDialog, "audit_trail"))
    assert [row[1] for row in rows] == ["Imported", "Viewed", "Moved"]
    assert rows[-1][-1] == "From Patient, Number1 P1: Wrong <b>patient</b>"


def cells_of(gui, dialog):
    gui.wait(lambda: cells(dialog.table))
    return cells(dialog.table)


def test_a_removed_study_cannot_be_signed_and_is_brought_back(gui):
    confirm(gui, opened(gui, CorrectionDialog, "remove_study"))
    gui.window.commands.update_enabled()
    assert (gui.session.is_editable, gui.window.commands["sign"].isEnabled()) == (False, False)
    assert "Reader One removed this study" in gui.notices()
    gui.wait(lambda: gui.window.worklist.model.rowCount() == 1)

    gui.reading.notices.notices()[0].on_click()
    opened(gui, CorrectionDialog).reject()
    removed = opened(gui, RemovedStudiesDialog, "removed_studies")
    assert cells_of(gui, removed)[0][0] == "Patient, Number1"
    removed.table.go_to(0)
    removed.reinstate_button.click()
    confirm(gui, opened(gui, CorrectionDialog))
    gui.wait(lambda: gui.window.worklist.model.rowCount() == 2 and not cells(removed.table))
    assert (gui.session.case.study.status, gui.session.is_editable) == (Status.UNREAD, True)


def test_a_removed_studys_addendum_waits_until_it_is_brought_back(add_study, open_gui, workspace):
    add_study(1)
    gui = open_gui()
    gui.session.open(sign(workspace, 1))
    gui.wait(lambda: gui.session.case and gui.session.case.signature)
    box = gui.panel.addenda
    box.button.click()
    gui.type("Begun.", box.editor)
    confirm(gui, opened(gui, CorrectionDialog, "remove_study"))
    assert (box.editor.isReadOnly(), box.button.isEnabled()) == (True, False)

    gui.reading.notices.notices()[0].on_click()
    confirm(gui, opened(gui, CorrectionDialog))
    assert (box.editor.isReadOnly(), box.button.isEnabled()) == (False, True)
    assert box.editor.toPlainText() == "Begun."


def test_an_addendum_is_not_signed_for_a_patient_who_is_not_on_screen(
    add_study, open_gui, workspace
):
    add_study(1)
    gui = open_gui()
    gui.session.open(sign(workspace, 1))
    gui.wait(lambda: gui.session.case and gui.session.case.signature)
    box = gui.panel.addenda
    box.button.click()
    gui.type("Begun.", box.editor)
    told = []
    gui.window.notifier.status_posted.connect(told.append)
    move(workspace, 1)
    box.button.click()
    gui.wait(lambda: gui.session.case.corrections and not gui.session.is_busy)
    assert open_case(workspace, 1).addenda == ()
    assert box.editor.toPlainText() == "Begun."
    assert told == ["Not signed. This study has been moved to another patient."]


@pytest.mark.parametrize("keys", [["Down"], ["Tab", "Down"]])
def test_the_only_patient_found_is_chosen_with_the_keys(gui, keys):
    dialog = opened(gui, MoveDialog, "move_study")
    dialog.activateWindow()
    gui.wait(dialog.picker.search.hasFocus)
    dialog.picker.search.setText("number")
    gui.wait(lambda: dialog.picker.found)
    assert dialog.picker.chosen() is None
    for key in keys:
        gui.qtbot.keyClick(dialog.focusWidget(), getattr(Qt.Key, f"Key_{key}"))
    assert dialog.picker.chosen().identity.name == "Patient, Number2"


def test_a_study_that_is_open_elsewhere_is_refused_from_the_lists_menu(gui, workspace):
    acquire_lease(workspace, 2, new_holder())
    menu = QMenu(gui.window)
    gui.window.worklist.menu_opening.emit(menu, open_case(workspace, 2).study)
    menu.actions()[-1].trigger()
    dialog = opened(gui, CorrectionDialog)
    dialog.reason.setText("A test film")
    dialog.confirm_button.click()
    gui.wait(lambda: "is open at" in dialog.outcome.text())
    assert open_case(workspace, 2).study.status is Status.UNREAD


def test_a_signed_study_on_screen_follows_a_move_made_elsewhere(add_study, open_gui, workspace):
    add_study(1)
    gui = open_gui()
    gui.session.open(sign(workspace, 1))
    gui.wait(lambda: gui.session.case and gui.session.case.signature)
    gui.wait_for_draft()
    move(workspace, 1)
    gui.window.jobs.events.look_for_changes()
    gui.wait(lambda: "filed under Patient, Number1" in gui.notices())
    assert [gui.reading.banner.name.text(), *names_on_images(gui)] == ["Right, Rita"] * 2


def test_a_report_that_went_to_the_former_patient_does_not_show_as_sent(
    add_study, open_gui, workspace
):
    add_study(1)
    with Ris() as ris:
        save_remote_node(workspace, ris.node())
        sign(workspace, 1)
        assert send_due(workspace, Cancellation()) == 1
        move(workspace, 1)
        gui = open_gui()
        (row,) = cells_of(gui, opened(gui, OutboxDialog, "outbox"))
    assert (row[0], row[-1]) == ("Right, Rita", "Held: check who the patient is")


def test_a_move_made_elsewhere_shows_while_an_addendum_is_typed(add_study, open_gui, workspace):
    add_study(1)
    gui = open_gui()
    gui.session.open(sign(workspace, 1))
    gui.wait(lambda: gui.session.case and gui.session.case.signature)
    gui.wait_for_draft()
    box = gui.panel.addenda
    box.button.click()
    gui.type("Begun.", box.editor)
    move(workspace, 1)
    gui.window.jobs.events.look_for_changes()
    for _ in ("look", "read", "save", "read"):
        gui.wait_for_database()
    assert (gui.reading.banner.name.text(), box.editor.toPlainText()) == ("Right, Rita", "Begun.")


def test_the_outbox_vouches_only_for_the_patient_whom_it_shows(add_study, open_gui, workspace):
    add_study(1)
    with Ris() as ris:
        save_remote_node(workspace, ris.node())
        move(workspace, sign(workspace, 1))
        gui = open_gui()
        dialog = opened(gui, OutboxDialog, "outbox")
        assert cells_of(gui, dialog)[0][0] == "Right, Rita"
        move(workspace, 1, CHILD)
        dialog.release_button.click()
        gui.wait_for_database()
        assert states(workspace) == ["held"]
        gui.window.jobs.events.look_for_changes()
        gui.wait(lambda: cells(dialog.table)[0][0] == "Child, Carl")
        dialog.release_button.click()
        gui.wait(lambda: states(workspace) == ["sent"])


@pytest.mark.parametrize("correct", [move, remove])
def test_signing_points_at_a_comparison_with_a_study_that_has_left_the_patient(
    add_study, open_gui, workspace, correct
):
    add_study(1, StudyDate="20200202")
    add_study(1, seed=1, StudyInstanceUID="1.2.9")
    findings, compared = SourcedText.typed("Stable nodule."), "Radiograph of 2020-02-02."
    report = Report(findings=findings, impression="Nodule.", comparison=compared)
    save_report(workspace, open_case(workspace, 2).study, report, None)
    correct(workspace, 1)
    gui = open_gui()
    gui.session.open(2)
    gui.wait_for_study(2)
    gui.wait(lambda: gui.reading.signing.is_armed)
    gui.reading.signing.request()
    (problem,) = (each for each in gui.panel.confirmation.problems if each.section == "comparison")
    assert compared[problem.start : problem.end] == "2020-02-02"


def test_what_is_seen_and_copied_is_entered_under_the_reader(gui, workspace):
    def entered(study_id):
        return [(entry.act, entry.reader) for entry in audit_trail(workspace, study_id)][1:]

    gui.wait(lambda: entered(1))
    gui.window.commands["copy_report"].trigger()
    gui.wait(lambda: len(entered(1)) == 2)
    gui.window.reader._switch_to(lambda: reader_named(workspace, "Second"))
    gui.wait(lambda: len(entered(1)) == 3)
    assert entered(1) == [("viewed", "Reader One"), ("copied", "Reader One"), ("viewed", "Second")]
    assert entered(2) == []  # Although it has been read ahead.
