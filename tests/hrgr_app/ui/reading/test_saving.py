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


def test_typing_is_saved_without_being_asked(gui, workspace):
    gui.type(" Nodule.")
    gui.wait(lambda: gui.panel.save_status.text() == "Saved")
    case = open_case(workspace, 1)
    assert (case.report, case.study.status) == (gui.document.report(), Status.IN_PROGRESS)


def test_changing_study_saves_what_is_on_screen_to_its_own_study(gui, workspace):
    gui.type(" Nodule: ")
    QApplication.sendEvent(gui.form.findings, QInputMethodEvent("结节", []))
    gui.session.open(2)
    gui.type("too late")
    gui.wait_for_study(2)
    gui.wait_for_draft()
    assert stored(workspace).endswith("Nodule: 结节")
    assert "Study 2" in gui.findings
    assert open_case(workspace, 2).study.status is Status.UNREAD


def test_closing_saves(gui, workspace):
    gui.type(" Nodule.")
    gui.close()
    assert stored(workspace).endswith("Nodule.")


def test_a_failed_save_keeps_text_and_study_on_screen_and_is_tried_again(gui, workspace, full_disk):
    gui.type(" Nodule.")
    gui.session.open(2)
    gui.wait(lambda: "the disk is full" in gui.notices() and not gui.session.is_busy)
    assert (gui.session.case.study.id, gui.findings[-7:]) == (1, "Nodule.")

    full_disk()
    gui.wait(lambda: gui.panel.save_status.text() == "Saved")
    assert (stored(workspace), gui.notices()) == (gui.findings, "")


def test_closing_with_text_that_cannot_be_saved_asks_first(gui, full_disk):
    gui.type(" Nodule.")
    gui.window.close()
    gui.wait(lambda: gui.window.findChild(QMessageBox))
    assert gui.window.isVisible()
    box = gui.window.findChild(QMessageBox)
    next(button for button in box.buttons() if button.text() == "Quit anyway").click()
    gui.wait(gui.window.isHidden)


def test_another_windows_text_is_never_overwritten(gui, workspace):
    save_report(workspace, gui.session.case.study, Report(impression="Theirs."), None)
    gui.type(" Mine.")
    gui.wait(lambda: "changed in another window" in gui.notices())
    assert gui.findings.endswith("Mine.")
    assert open_case(workspace, 1).report.impression == "Theirs."

    gui.panel.notices.notices()[0].on_click()
    gui.wait(lambda: gui.form.impression.toPlainText() == "Theirs.")
    assert QApplication.clipboard().text().endswith("Mine.")


def test_an_idle_window_follows_another(gui, workspace):
    save_report(workspace, gui.session.case.study, Report(impression="Theirs."), None)
    gui.wait(lambda: gui.form.impression.toPlainText() == "Theirs.")
    assert "another window" in gui.window.status.message.text()
