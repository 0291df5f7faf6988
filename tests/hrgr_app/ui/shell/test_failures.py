"""Real failures under the real window: each is told, and the text on screen outlives it."""

import shutil
import sys
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMessageBox, QPlainTextEdit

from hrgr_app.jobs import workspace_events
from hrgr_app.services.annotations import annotations_of
from hrgr_app.services.crash_recovery import find_unsaved_texts
from hrgr_app.services.failures import LOG_PATH, reporting_uncaught_errors
from hrgr_app.services.reading import open_case
from hrgr_app.services.workspace import DATABASE_NAME
from hrgr_app.ui.reading import autosave, unsaved
from hrgr_app.ui.shell import application
from hrgr_app.ui.shell.startup_notices import SecondWindowNotice, UnsavedTextNotice
from hrgr_core.errors import FileError
from hrgr_core.templates import editing
from tests.support import mishaps
from tests.support.images import phantom, write_dicom
from tests.support.viewer import drag, press


@pytest.fixture(autouse=True)
def _brisk(monkeypatch):
    monkeypatch.setattr(autosave, "_DELAY_MS", 50)
    monkeypatch.setattr(autosave, "_RETRY_MS", 300)
    monkeypatch.setattr(workspace_events, "_RETRY_WRITE_MS", 300)
    monkeypatch.setattr(unsaved, "_OVERDUE_MS", 100)


def shown(gui, kind):
    def find():
        return [each for each in gui.window.findChildren(kind) if each.isVisible()]

    gui.wait(find)
    (dialog,) = find()
    return dialog


def answer(gui, text):
    box = shown(gui, QMessageBox)
    said = f"{box.text()} {box.informativeText()}"
    next(button for button in box.buttons() if button.text() == text).click()
    return said


def save_copy_as(gui, file):
    said = answer(gui, "Save a copy and quit…")
    dialog = shown(gui, QFileDialog)
    dialog.fileSelected.emit(str(file))
    dialog.reject()
    return said


@pytest.mark.parametrize(("mishap", "advice"), mishaps.MISHAPS.items())
def test_every_act_says_why_it_failed_and_the_work_is_saved_once_the_cause_is_gone(
    gui, workspace, tmp_path, mishap, advice
):
    window, film, outcomes = gui.window, write_dicom(tmp_path / "new.dcm"), []
    gui.wait(lambda: gui.reading.signing.is_armed)
    with mishap(workspace.folder):
        gui.press_sign()
        gui.panel.confirmation.confirmed.emit()
        gui.wait(lambda: "Not signed." in gui.notices() and not gui.session.is_busy)
        assert advice in window.notices.notices()[0].text

        gui.type(" Nodule.")
        gui.session.open(2)
        gui.wait(lambda: "Your text is not saved" in gui.notices() and not gui.session.is_busy)
        assert (gui.session.case.study.id, gui.findings[-7:]) == (1, "Nodule.")

        press(gui.reading.viewer.panel, "L")
        drag(gui.reading.viewer.panel.grid.active.canvas, (20, 40), (60, 40))
        gui.wait(lambda: "An annotation is not saved" in gui.notices())

        library = window.templates.curation.library
        window.templates.commit(library, editing.retire(library, ["lungs-clear"]), outcomes.append)
        window.importer.start([film])
        gui.wait(lambda: outcomes and not window.importer.is_running)
        assert advice in outcomes[0]
        assert "The import stopped." in gui.notices()
        window.notices.put("import")

        window.close()
        answer(gui, "Stay")

    gui.wait(lambda: gui.panel.save_status.text() == "Saved" and not gui.notices())
    case = open_case(workspace, 1)
    assert (case.report.findings.text, case.signature) == (gui.findings, None)
    assert len(annotations_of(workspace, 1)) == 1
    gui.close()
    assert find_unsaved_texts(workspace) == {}


def test_a_draft_that_could_not_be_stored_comes_once_it_can(add_study, open_gui, workspace):
    add_study(1)
    gui = open_gui()
    gui.wait_for_draft()
    add_study(2)
    with mishaps.read_only(workspace.folder):
        gui.session.open(2)
        gui.wait(lambda: "No draft." in gui.notices() and gui.reading.images.is_complete)
    gui.wait(lambda: "Study 2" in gui.findings and not gui.notices())


def test_a_changed_image_is_shown_and_drafted_once_it_is_imported_again(
    add_study, open_gui, workspace, tmp_path
):
    add_study(1)
    write_dicom(workspace.image_file(open_case(workspace, 1).images[0]), phantom(seed=9))
    gui = open_gui("read_files")
    gui.wait_for_draft()
    assert (gui.reading.images.radiographs, gui.findings) == ({}, "")
    assert "A view is missing" in gui.notices()
    gui.window.importer.start([tmp_path / "1-0.dcm"])
    gui.wait(lambda: gui.reading.images.radiographs and gui.findings and not gui.notices())


def test_text_that_is_left_unsaved_is_offered_at_the_next_start(gui, open_gui, workspace):
    with mishaps.locked(workspace.folder):
        gui.type(" Nodule.")
        gui.wait(lambda: find_unsaved_texts(workspace))  # So a crash would not lose it either.
        gui.type(" More.")
        gui.window.close()
        assert "A copy of your text is kept" in answer(gui, "Quit anyway")
        gui.wait(gui.window.isHidden)

    again = open_gui()
    UnsavedTextNotice(
        again.window.jobs.workspace,
        again.window.jobs.lister,
        again.window.notifier,
        again.window,
    ).look()
    again.wait(lambda: "was kept for Patient, Number1 · P1" in again.notices())
    (offer,) = again.window.notices.notices()
    ((_, show),) = offer.buttons
    show()
    assert "Nodule. More." in shown(again, QDialog).findChild(QPlainTextEdit).toPlainText()
    dict(again.window.notices.notices()[0].buttons)["Discard"]()
    again.wait(lambda: not again.window.notices.notices())
    assert find_unsaved_texts(workspace) == {}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not let an open folder go")
def test_with_the_workspace_deleted_the_text_can_be_saved_elsewhere(gui, workspace, tmp_path):
    gui.wait_for_database()
    shutil.rmtree(workspace.folder.rename(tmp_path / "bin"))
    gui.type(" Nodule.")
    gui.window.close()
    assert "changes are lost" in save_copy_as(gui, tmp_path / "absent" / "disk" / "copy.txt")
    assert "could not be written" in save_copy_as(gui, tmp_path / "copy.txt")
    gui.wait(gui.window.isHidden)
    copy = (tmp_path / "copy.txt").read_text(encoding="utf-8")
    assert (copy.startswith("Patient, Number1"), gui.findings in copy) == (True, True)
    assert not workspace.folder.exists()


def test_a_save_that_hangs_does_not_make_the_window_deaf(gui, workspace):
    gui.window._close_guard._timeout.setInterval(10)
    gui.window.jobs.database.submit((let_go := threading.Event()).wait, lambda _: None)
    try:
        gui.type(" Nodule.")
        gui.window.close()
        gui.window.close()
        shown(gui, QMessageBox)
    finally:
        let_go.set()
    gui.wait(gui.window.isHidden)
    assert open_case(workspace, 1).report.findings.text.endswith("Nodule.")
    assert find_unsaved_texts(workspace) == {}


def test_damage_stays_on_screen_with_the_way_to_restore(add_study, open_gui, workspace):
    add_study(1)
    workspace.close()
    mishaps.overwrite_table(workspace.folder, "annotations")
    gui = open_gui()
    gui.wait(lambda: "the database is damaged" in gui.notices())
    gui.type("Nodule.")
    gui.wait(lambda: gui.panel.save_status.text() == "Saved")
    (notice,) = gui.window.notices.notices()
    assert ("hrgr restore" in notice.text, notice.buttons) == (True, [])


@pytest.mark.qt_no_exception_capture
def test_an_uncaught_error_is_told_without_its_message_and_costs_no_text(gui, workspace, capfd):
    def fail():
        raise KeyError(gui.findings)

    with reporting_uncaught_errors(gui.window.uncaught.emit):
        for start in (lambda: QTimer.singleShot(0, fail), threading.Thread(target=fail).start):
            gui.type(" Nodule.")
            start()
            gui.wait(lambda: "unexpected went wrong (KeyError)" in gui.notices())
            gui.window.notices.notices()[0].on_click()
    gui.close()
    assert open_case(workspace, 1).report.findings.text.endswith("Nodule. Nodule.")
    log = (workspace.folder / LOG_PATH).read_text(encoding="utf-8")
    assert ("KeyError" in log, " fail\n" in log) == (True, True)
    assert "Nodule" not in log + "".join(capfd.readouterr())


def test_a_second_copy_is_told_until_the_first_has_gone(gui, open_gui):
    SecondWindowNotice(
        gui.window.jobs.workspace,
        gui.window.jobs.lister,
        gui.window.jobs.events,
        gui.window.notifier,
        gui.window,
    ).look()
    gui.wait(lambda: any(gui.window.jobs.workspace.cache.glob("*.lock")))
    second = open_gui()
    SecondWindowNotice(
        second.window.jobs.workspace,
        second.window.jobs.lister,
        second.window.jobs.events,
        second.window.notifier,
        second.window,
    ).look()
    second.wait(lambda: "HRGR is already open" in second.notices())
    assert not gui.notices()
    gui.close()
    second.wait(lambda: "HRGR is already open" not in second.notices())


def test_a_lock_that_came_with_the_folder_from_another_computer_is_no_second_copy(gui, workspace):
    (workspace.cache / "window.lock").write_text("1\npython\nold-computer\nits-id\nits-boot\n")
    SecondWindowNotice(
        gui.window.jobs.workspace,
        gui.window.jobs.lister,
        gui.window.jobs.events,
        gui.window.notifier,
        gui.window,
    ).look()
    answered = []
    gui.window.jobs.lister.submit(lambda: None, answered.append)
    gui.wait(lambda: answered)
    assert "already open" not in gui.notices()


def test_a_launch_from_an_icon_says_in_a_dialog_why_it_failed(theme, tmp_path, monkeypatch):
    (tmp_path / DATABASE_NAME).write_text("a letter, " * 100, encoding="utf-8")
    said = []

    def read_and_close():
        box = QApplication.activeModalWidget()
        said.append(box.text())
        box.button(QMessageBox.StandardButton.Close).click()

    QTimer.singleShot(0, read_and_close)
    with pytest.raises(FileError):
        application.open_workspace(tmp_path)
    assert said == [], "A script, which has no terminal either, must not be kept waiting."
    monkeypatch.setenv("HRGR_DIALOGS", "1")
    with pytest.raises(FileError) as caught:
        application.open_workspace(tmp_path)
    assert (said, "hrgr restore" in said[0]) == ([str(caught.value)], True)
