"""Remake the manual's screenshots: `python -m tools.screenshots [FOLDER]`.

It follows docs/radiologist/tour.md key by key in the real window, with the sample study and the
starter model, in a temporary workspace. Without a display, run it under `xvfb-run`.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTextEdit, QWidget

from hrgr_app.services.users import choose_user
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.shell.application import create_application
from hrgr_app.ui.shell.main_window import MainWindow
from hrgr_core.imaging.sample import sample_study
from hrgr_core.translation import LANGUAGE_VARIABLE, SOURCE_LANGUAGE

_FOLDER = Path(__file__).resolve().parents[1] / "docs" / "screenshots"
_WINDOW_SIZE = (1366, 820)
_JPEG_QUALITY = 85  # Only the picture with the film is a JPEG, to keep it small.
_TIMEOUT_SECONDS = 120
_SETTLE_SECONDS = 2  # Longer than the second for which signing is ignored after a new draft.


def main() -> None:
    """Take the tour, and save its pictures in the folder that is given, or in the manual's."""
    folder = Path(sys.argv[1]) if sys.argv[1:] else _FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    os.environ[LANGUAGE_VARIABLE] = SOURCE_LANGUAGE
    create_application(on_fatal=sys.exit)
    with TemporaryDirectory() as scratch, Workspace(Path(scratch) / "workspace") as workspace:
        choose_user(workspace, "Dr. Example")
        window = MainWindow(workspace)
        try:
            _take_tour(window, folder)
        finally:
            window.jobs.close()


def _take_tour(window: MainWindow, folder: Path) -> None:
    window.resize(*_WINDOW_SIZE)
    window.show()
    window.activateWindow()
    window.start([sample_study()])
    _wait_until(lambda: bool(_focused_text()), "the draft")
    _save(window, folder / "reading.jpg")

    report = window.reading.panel
    while window.commands["answer_no"].isEnabled():
        _press("F8")
    _press("Ctrl+Home")
    _press("Tab")
    _type("3")
    for key in ("Tab", "1", "2"):
        _press(key)
    _press("Ctrl+L")
    _type("nod ")
    _pause()
    _press("Esc")
    _save(report, folder / "field.png")

    _type("20")
    for key in ("Tab", "1", "1"):
        _press(key)
        _pause()
    _press("Ctrl+I")
    _pause()
    _press("Ctrl+Return")
    _save(report, folder / "checks.png")

    _press("Esc")
    _press("Ctrl+Shift+W")
    _type("Dr. Sample")
    _press("Ctrl+Return")
    _wait_until(window.commands["addendum"].isEnabled, "the signature")

    _press("Ctrl+4")
    _pause(3 * _SETTLE_SECONDS)
    _press("Down")
    _save(window, folder / "templates.png")


def _focused_text() -> str:
    focused = QApplication.focusWidget()
    return focused.toPlainText() if isinstance(focused, QTextEdit) else ""


def _focused() -> QWidget:
    return QApplication.focusWidget() or sys.exit("The window has lost the keyboard focus.")


def _press(keys: str) -> None:
    QTest.keySequence(_focused(), QKeySequence(keys))
    _pause(0.5)


def _type(text: str) -> None:
    QTest.keyClicks(_focused(), text)


def _pause(seconds: float = _SETTLE_SECONDS) -> None:
    # QTest.qWait would keep Python's lock from the window's worker threads.
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        QApplication.processEvents()
        time.sleep(0.02)


def _wait_until(condition: Callable[[], bool], what: str) -> None:
    end = time.monotonic() + _TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > end:
            sys.exit(f"Gave up waiting for {what}.")
        _pause(0.2)


def _save(widget: QWidget, file: Path) -> None:
    _pause()
    if not widget.grab().save(str(file), quality=_JPEG_QUALITY if file.suffix == ".jpg" else -1):
        sys.exit(f"{file} could not be written.")
    print(file)


if __name__ == "__main__":
    main()
