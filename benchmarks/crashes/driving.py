"""Using the app as a radiologist does: through `hrgr`, and through the window that it opens."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from benchmarks.crashes.app_run import Probe, Script
from benchmarks.window_probe import wait
from hrgr_app.cli.main import main
from hrgr_app.ui.common.notices import Level, NoticeList
from hrgr_app.ui.shell.main_window import MainWindow
from hrgr_core.this_computer import lower_priority


def hrgr(workspace: Path, *arguments: object) -> None:
    try:
        main([*map(str, arguments), "--workspace", str(workspace)])
    except SystemExit as end:
        if end.code:
            raise RuntimeError(f"hrgr {arguments[0]} failed; see victims.log") from None


def in_window(workspace: Path, use: Callable[[MainWindow, Probe], None]) -> Script:
    """The window is closed afterwards, and must not be showing an error then."""

    def script(probe: Probe) -> None:
        def drive(window: MainWindow) -> None:
            try:
                window.activateWindow()
                wait(lambda: window.isActiveWindow() and window.reader.user)
                lower_priority(window.jobs.model.process_id)  # It takes seconds to start.
                wait(lambda: not window.reading.session.is_busy)
                use(window, probe)
                if shown := errors(window):
                    raise RuntimeError(f"the window says: {shown}")
                window.close()
            except BaseException:
                probe.fail()

        def start_and_drive(window: MainWindow, paths: list[Path]) -> None:
            start(window, paths)
            QTimer.singleShot(0, window, lambda: drive(window))

        start, MainWindow.start = MainWindow.start, start_and_drive
        hrgr(workspace, "open")

    return script


def errors(window: MainWindow) -> list[str]:
    notices = (notice for each in window.findChildren(NoticeList) for notice in each.notices())
    return [notice.text for notice in notices if notice.level is Level.ERROR]


def wait_or_fail(window: MainWindow, condition: Callable[[], object]) -> None:
    """An error ends the wait, where the condition would never come."""
    watch = QTimer(interval=200)
    shown: list[str] = []
    watch.timeout.connect(lambda: shown.extend(errors(window)))
    watch.start()
    wait(lambda: shown or condition())
    if shown:
        raise RuntimeError(f"the window says: {shown}")


def run_command(window: MainWindow, name: str) -> None:
    """Run a command as its menu item does, once that is enabled."""

    def is_enabled() -> bool:
        window.commands.update_enabled()
        return window.commands[name].isEnabled()

    while not is_enabled():
        pause(20)
    window.commands[name].trigger()


def open_study(window: MainWindow, study_id: int) -> None:
    session = window.reading.session
    window.worklist.study_chosen.emit(study_id)
    wait_or_fail(window, lambda: not session.is_busy and session.case.study.id == study_id)


def open_dialog(page: QWidget) -> QDialog | None:
    return next((each for each in page.findChildren(QDialog) if each.isVisible()), None)


def click(button: QWidget) -> None:
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)


def press_enter(modifier: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier) -> None:
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return, modifier)


def pause(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()
