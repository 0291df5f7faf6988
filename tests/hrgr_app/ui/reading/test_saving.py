import pytest
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from hrgr_app.services.reading import open_case, save_report
from hrgr_app.ui.reading import autosave
from hrgr_core.errors import FileError
from hrgr_core.reports.report import Report
from hrgr_db.records import Status


def stored(workspace, study_id=1):
    return open_case(workspace, study_id).report.findings.text


@pytest.fixture
def full_disk(monkeypatch, workspace):
    def refuse(*arguments):
        raise FileError(workspace.folder, "the disk is full")

    monkeypatch.setattr(autosave, "save_report", refuse)
    return lambda: monkeypatch.setattr(autosave, "save_report", save_report)


def test_typing_is_saved_without_being_asked(desk, workspace):
    desk.type(" Nodule.")
    desk.wait(lambda: desk.panel.save_status.text() == "Saved")
    case = open_case(workspace, 1)
    assert (case.report, case.study.status) == (desk.document.report(), Status.IN_PROGRESS)


def test_changing_study_saves_what_is_on_screen_to_its_own_study(desk, workspace):
    desk.type(" Nodule: ")
    QApplication.sendEvent(desk.form.findings, QInputMethodEvent("结节", []))
    desk.session.open(2)
    desk.type("too late")
    desk.wait_for_study(2)
    desk.wait_for_draft()
    assert stored(workspace).endswith("Nodule: 结节")
    assert "Study 2" in desk.findings
    assert open_case(workspace, 2).study.status is Status.UNREAD


def test_closing_saves(desk, workspace):
    desk.type(" Nodule.")
    desk.close()
    assert stored(workspace).endswith("Nodule.")


def test_a_failed_save_keeps_text_and_study_on_screen_and_is_tried_again(
    desk, workspace, full_disk
):
    desk.type(" Nodule.")
    desk.session.open(2)
    desk.wait(lambda: "the disk is full" in desk.notices() and not desk.session.is_busy)
    assert (desk.session.case.study.id, desk.findings[-7:]) == (1, "Nodule.")

    full_disk()
    desk.wait(lambda: desk.panel.save_status.text() == "Saved")
    assert (stored(workspace), desk.notices()) == (desk.findings, "")


def test_closing_with_text_that_cannot_be_saved_asks_first(desk, full_disk):
    desk.type(" Nodule.")
    desk.window.close()
    desk.wait(lambda: desk.window.findChild(QMessageBox))
    assert desk.window.isVisible()
    box = desk.window.findChild(QMessageBox)
    next(button for button in box.buttons() if button.text() == "Quit anyway").click()
    desk.wait(desk.window.isHidden)


def test_another_windows_text_is_never_overwritten(desk, workspace):
    save_report(workspace, desk.session.case.study, Report(impression="Theirs."), None)
    desk.type(" Mine.")
    desk.wait(lambda: "changed in another window" in desk.notices())
    assert desk.findings.endswith("Mine.")
    assert open_case(workspace, 1).report.impression == "Theirs."

    desk.panel.notices.notices()[0].on_click()
    desk.wait(lambda: desk.form.impression.toPlainText() == "Theirs.")
    assert QApplication.clipboard().text().endswith("Mine.")


def test_an_idle_window_follows_another(desk, workspace):
    save_report(workspace, desk.session.case.study, Report(impression="Theirs."), None)
    desk.wait(lambda: desk.form.impression.toPlainText() == "Theirs.")
    assert "another window" in desk.window.status.message.text()
