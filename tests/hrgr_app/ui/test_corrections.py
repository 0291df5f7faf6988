import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from hrgr_app.services.audit import audit_trail
from hrgr_app.services.leases import acquire_lease, new_holder
from hrgr_app.services.pacs.nodes import save_remote_node
from hrgr_app.services.pacs.sending import send_due
from hrgr_app.services.reading import open_case, save_report
from hrgr_app.services.users import choose_user
from hrgr_app.ui.corrections.audit_trail import AuditTrailDialog
from hrgr_app.ui.corrections.dialogs import CorrectionDialog, MoveDialog, RemovedStudiesDialog
from hrgr_app.ui.pacs.outbox import OutboxDialog
from hrgr_core.interop.network.transport import Cancellation
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from hrgr_db.records import Status
from tests.support.corrections import CHILD, audit_actions, move, remove
from tests.support.pacs import cells, opened, sign, states
from tests.support.servers import Ris


def names_on_images(desk):
    viewports = desk.reading.viewer.panel.grid.viewports
    return [viewport.shown.radiograph.header.patient_name for viewport in viewports]


def confirm(desk, dialog, reason="Wrong <b>patient</b>"):
    dialog.reason.setText(reason)
    desk.wait(dialog.confirm_button.isEnabled)
    with desk.qtbot.waitSignal(dialog.accepted):
        dialog.confirm_button.click()
    desk.wait(lambda: not desk.session.is_busy)


def test_the_open_study_moves_with_what_was_just_typed(add_study, open_desk, workspace):
    add_study(1, ReasonForStudy="Lymphoma")
    add_study(2, StudyDate="20200202")
    desk = open_desk()
    desk.wait_for_draft()
    desk.type(" Just typed.")
    dialog = opened(desk, MoveDialog, "move_study")
    dialog.reason.setText("Wrong patient")
    dialog.picker.search.setText("number")
    desk.wait(lambda: dialog.picker.found)
    assert (len(dialog.picker.found), dialog.confirm_button.isEnabled()) == (1, False)
    dialog.picker.table.go_to(0)
    desk.wait(lambda: dialog.plan)
    assert ("Name", "Patient, Number1", "Patient, Number2") in dialog.demographics.rows
    desk.qtbot.keyClick(dialog.reason, Qt.Key.Key_Return)
    desk.wait_for_database()
    assert "moved" not in audit_actions(workspace)

    confirm(desk, dialog)
    assert [desk.reading.banner.name.text(), *names_on_images(desk)] == ["Patient, Number2"] * 2
    assert (desk.findings.endswith(" Just typed."), desk.document.report().indication) == (True, "")
    desk.wait(lambda: "2020-02-02" in desk.document.report().comparison)
    assert "files name Patient, Number1" in desk.notices()
    assert "begun for another patient" in desk.notices()
    desk.type(" More.")
    desk.wait(lambda: open_case(workspace, 1).report.findings.text.endswith(" More."))
    rows = cells_of(desk, opened(desk, AuditTrailDialog, "audit_trail"))
    assert [row[1] for row in rows] == ["Imported", "Viewed", "Moved"]
    assert rows[-1][-1] == "From Patient, Number1 P1: Wrong <b>patient</b>"


def cells_of(desk, dialog):
    desk.wait(lambda: cells(dialog.table))
    return cells(dialog.table)


def test_a_removed_study_cannot_be_signed_and_is_brought_back(desk):
    confirm(desk, opened(desk, CorrectionDialog, "remove_study"))
    desk.window.commands.update_enabled()
    assert (desk.session.is_editable, desk.window.commands["sign"].isEnabled()) == (False, False)
    assert "Reader One removed this study" in desk.notices()
    desk.wait(lambda: desk.window.worklist.model.rowCount() == 1)

    desk.reading.notices.notices()[0].on_click()
    opened(desk, CorrectionDialog).reject()
    removed = opened(desk, RemovedStudiesDialog, "removed_studies")
    assert cells_of(desk, removed)[0][0] == "Patient, Number1"
    removed.table.go_to(0)
    removed.reinstate_button.click()
    confirm(desk, opened(desk, CorrectionDialog))
    desk.wait(lambda: desk.window.worklist.model.rowCount() == 2 and not cells(removed.table))
    assert (desk.session.case.study.status, desk.session.is_editable) == (Status.UNREAD, True)


def test_a_removed_studys_addendum_waits_until_it_is_brought_back(add_study, open_desk, workspace):
    add_study(1)
    desk = open_desk()
    desk.session.open(sign(workspace, 1))
    desk.wait(lambda: desk.session.case and desk.session.case.signature)
    box = desk.panel.addenda
    box.button.click()
    desk.type("Begun.", box.editor)
    confirm(desk, opened(desk, CorrectionDialog, "remove_study"))
    assert (box.editor.isReadOnly(), box.button.isEnabled()) == (True, False)

    desk.reading.notices.notices()[0].on_click()
    confirm(desk, opened(desk, CorrectionDialog))
    assert (box.editor.isReadOnly(), box.button.isEnabled()) == (False, True)
    assert box.editor.toPlainText() == "Begun."


def test_an_addendum_is_not_signed_for_a_patient_who_is_not_on_screen(
    add_study, open_desk, workspace
):
    add_study(1)
    desk = open_desk()
    desk.session.open(sign(workspace, 1))
    desk.wait(lambda: desk.session.case and desk.session.case.signature)
    box = desk.panel.addenda
    box.button.click()
    desk.type("Begun.", box.editor)
    told = []
    desk.window.notifier.status_posted.connect(told.append)
    move(workspace, 1)
    box.button.click()
    desk.wait(lambda: desk.session.case.corrections and not desk.session.is_busy)
    assert open_case(workspace, 1).addenda == ()
    assert box.editor.toPlainText() == "Begun."
    assert told == ["Not signed. This study has been moved to another patient."]


@pytest.mark.parametrize("keys", [["Down"], ["Tab", "Down"]])
def test_the_only_patient_found_is_chosen_with_the_keys(desk, keys):
    dialog = opened(desk, MoveDialog, "move_study")
    dialog.activateWindow()
    desk.wait(dialog.picker.search.hasFocus)
    dialog.picker.search.setText("number")
    desk.wait(lambda: dialog.picker.found)
    assert dialog.picker.chosen() is None
    for key in keys:
        desk.qtbot.keyClick(dialog.focusWidget(), getattr(Qt.Key, f"Key_{key}"))
    assert dialog.picker.chosen().identity.name == "Patient, Number2"


def test_a_study_that_is_open_elsewhere_is_refused_from_the_lists_menu(desk, workspace):
    acquire_lease(workspace, 2, new_holder())
    menu = QMenu(desk.window)
    desk.window.worklist.menu_opening.emit(menu, open_case(workspace, 2).study)
    menu.actions()[-1].trigger()
    dialog = opened(desk, CorrectionDialog)
    dialog.reason.setText("A test film")
    dialog.confirm_button.click()
    desk.wait(lambda: "is open at" in dialog.outcome.text())
    assert open_case(workspace, 2).study.status is Status.UNREAD


def test_a_signed_study_on_screen_follows_a_move_made_elsewhere(add_study, open_desk, workspace):
    add_study(1)
    desk = open_desk()
    desk.session.open(sign(workspace, 1))
    desk.wait(lambda: desk.session.case and desk.session.case.signature)
    desk.wait_for_draft()
    move(workspace, 1)
    desk.window.jobs.events.look_for_changes()
    desk.wait(lambda: "filed under Patient, Number1" in desk.notices())
    assert [desk.reading.banner.name.text(), *names_on_images(desk)] == ["Right, Rita"] * 2


def test_a_report_that_went_to_the_former_patient_does_not_show_as_sent(
    add_study, open_desk, workspace
):
    add_study(1)
    with Ris() as ris:
        save_remote_node(workspace, ris.node())
        sign(workspace, 1)
        assert send_due(workspace, Cancellation()) == 1
        move(workspace, 1)
        desk = open_desk()
        (row,) = cells_of(desk, opened(desk, OutboxDialog, "outbox"))
    assert (row[0], row[-1]) == ("Right, Rita", "Held: check who the patient is")


def test_a_move_made_elsewhere_shows_while_an_addendum_is_typed(add_study, open_desk, workspace):
    add_study(1)
    desk = open_desk()
    desk.session.open(sign(workspace, 1))
    desk.wait(lambda: desk.session.case and desk.session.case.signature)
    desk.wait_for_draft()
    box = desk.panel.addenda
    box.button.click()
    desk.type("Begun.", box.editor)
    move(workspace, 1)
    desk.window.jobs.events.look_for_changes()
    for _ in ("look", "read", "save", "read"):
        desk.wait_for_database()
    assert (desk.reading.banner.name.text(), box.editor.toPlainText()) == ("Right, Rita", "Begun.")


def test_the_outbox_vouches_only_for_the_patient_whom_it_shows(add_study, open_desk, workspace):
    add_study(1)
    with Ris() as ris:
        save_remote_node(workspace, ris.node())
        move(workspace, sign(workspace, 1))
        desk = open_desk()
        dialog = opened(desk, OutboxDialog, "outbox")
        assert cells_of(desk, dialog)[0][0] == "Right, Rita"
        move(workspace, 1, CHILD)
        dialog.release_button.click()
        desk.wait_for_database()
        assert states(workspace) == ["held"]
        desk.window.jobs.events.look_for_changes()
        desk.wait(lambda: cells(dialog.table)[0][0] == "Child, Carl")
        dialog.release_button.click()
        desk.wait(lambda: states(workspace) == ["sent"])


@pytest.mark.parametrize("correct", [move, remove])
def test_signing_points_at_a_comparison_with_a_study_that_has_left_the_patient(
    add_study, open_desk, workspace, correct
):
    add_study(1, StudyDate="20200202")
    add_study(1, seed=1, StudyInstanceUID="1.2.9")
    findings, compared = SourcedText.typed("Stable nodule."), "Radiograph of 2020-02-02."
    report = Report(findings=findings, impression="Nodule.", comparison=compared)
    save_report(workspace, open_case(workspace, 2).study, report, None)
    correct(workspace, 1)
    desk = open_desk()
    desk.session.open(2)
    desk.wait_for_study(2)
    desk.wait(lambda: desk.reading.signing.is_armed)
    desk.reading.signing.request()
    (problem,) = (each for each in desk.panel.confirmation.problems if each.section == "comparison")
    assert compared[problem.start : problem.end] == "2020-02-02"


def test_what_is_seen_and_copied_is_entered_under_the_reader(desk, workspace):
    def entered(study_id):
        return [(entry.act, entry.reader) for entry in audit_trail(workspace, study_id)][1:]

    desk.wait(lambda: entered(1))
    desk.window.commands["copy_report"].trigger()
    desk.wait(lambda: len(entered(1)) == 2)
    desk.window.reader._switch_to(lambda: choose_user(workspace, "Second"))
    desk.wait(lambda: len(entered(1)) == 3)
    assert entered(1) == [("viewed", "Reader One"), ("copied", "Reader One"), ("viewed", "Second")]
    assert entered(2) == []  # Although it has been read ahead.
