"""Starting Qt, and running the window until it closes."""

import ctypes
import gc
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from PySide6.QtCore import (
    QBuffer,
    QMessageLogContext,
    QSize,
    Qt,
    QTimer,
    QtMsgType,
    qInstallMessageHandler,
)
from PySide6.QtGui import QGuiApplication, QIcon, QImageReader
from PySide6.QtWidgets import QApplication, QInputDialog, QLabel, QLineEdit, QMessageBox

from hrgr_app.services.failures import describe_failure, reporting_uncaught_errors
from hrgr_app.services.shared_folder import LINK_NAME
from hrgr_app.services.workspace import Workspace, workspace_folder
from hrgr_app.ui.common.input_method import CompositionGuard, enable_fcitx
from hrgr_app.ui.common.language import apply_language, wanted_language
from hrgr_app.ui.common.theme import apply_theme
from hrgr_app.ui.shell.main_window import MainWindow
from hrgr_app.ui.shell.startup_notices import (
    MissingFontNotice,
    SecondWindowNotice,
    UnsavedTextNotice,
)
from hrgr_core.errors import HrgrError
from hrgr_core.translation import SOURCE_LANGUAGE, tr
from hrgr_db.errors import PasswordError
from hrgr_resources import ICON

# MERGED application: Starting Qt, and running the window until it closes.
_THREAD_TURN_SECONDS = 0.001
_TIDY_AFTER_MS = 5000
_WANTED_LANGUAGE = "wantedLanguage"


def create_application(on_fatal: Callable[[str], NoReturn]) -> QApplication:
    """Where its platform plugin cannot start, Qt aborts; `on_fatal` gets the reason first."""
    complaints: list[str] = []

    def listen(kind: QtMsgType, _context: QMessageLogContext, message: str) -> None:
        complaints.append(" ".join(message.split()).rstrip("."))
        if kind == QtMsgType.QtFatalMsg:
            on_fatal(f"Qt could not start ({complaints[0]})")

    enable_fcitx()
    previous = qInstallMessageHandler(listen)
    application = QApplication(sys.argv[:1])
    qInstallMessageHandler(previous)
    application.setApplicationName("HRGR")
    set_desktop_identity(application)
    application.setProperty(_WANTED_LANGUAGE, wanted := wanted_language())
    apply_language(application, wanted)
    apply_theme(application)
    CompositionGuard(application)
    return application


def run_window(application: QApplication, workspace: Workspace, paths: list[Path]) -> None:
    window = MainWindow(workspace)
    MissingFontNotice(window.notifier, window.reading).check_language(
        application.property(_WANTED_LANGUAGE) or SOURCE_LANGUAGE
    )
    window.layout_memory.show_window()
    # A collection that walked every module and widget would stall the window.
    gc.freeze()
    # A repaint enters Python many times, and each time waits for a busy thread's turn to end.
    sys.setswitchinterval(_THREAD_TURN_SECONDS)
    window.start(paths)
    UnsavedTextNotice(
        window.background.workspace, window.background.lister, window.notifier, window
    ).look()
    SecondWindowNotice(
        window.background.workspace,
        window.background.lister,
        window.background.events,
        window.notifier,
        window,
    ).look()
    QTimer.singleShot(_TIDY_AFTER_MS, window, lambda: _tidy(window))
    # Ctrl+C in the terminal, or a logout, closes the window as its own button does: saving first.
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, lambda *_: QTimer.singleShot(0, window.close))
    try:
        with reporting_uncaught_errors(window.uncaught.emit):
            application.exec()
    finally:
        window.background.close()


def _tidy(window: MainWindow) -> None:
    def clear() -> None:
        from hrgr_app.services.crash_recovery import clear_leftovers

        clear_leftovers(window.background.workspace)

    # What cannot be cleared now does no harm, and the next start tries again.
    window.background.tuning.queue.submit(clear, lambda _: None, lambda _: None)


# MERGED connecting: Opening the workspace before there is a window, which may take a password or some patience.
_Buttons = QMessageBox.StandardButton


def open_workspace(chosen: Path | None) -> Workspace:
    """What is raised has been shown already, if the app was started from an icon."""
    while True:
        try:
            return Workspace(chosen, ask_password=_ask_password)
        except PasswordError:
            raise
        except Exception as error:
            if not (_is_from_icon() or (sys.stderr.isatty() and _is_station(chosen))):
                raise
            title = tr("The workspace cannot be opened")
            if _show_error(title, error, _Buttons.Retry | _Buttons.Close) != _Buttons.Retry:
                raise


def show_failed_start(error: Exception) -> None:
    if _is_from_icon():
        _show_error(tr("HRGR cannot start"), error, _Buttons.Close)


def _is_from_icon() -> bool:
    """Lacking a terminal is no sign of it: a script would wait on the dialog for ever."""
    return sys.stderr is None or os.environ.get("HRGR_DIALOGS") == "1"


def _is_station(chosen: Path | None) -> bool:
    """Its server may only be slow to come up, so whoever is at its terminal can try again."""
    try:
        return (workspace_folder(chosen) / LINK_NAME).exists()
    except (HrgrError, OSError):
        return False


def _ask_password(reason: str) -> str | None:
    dialog = QInputDialog()
    dialog.setWindowTitle(tr("Password of the database"))
    dialog.setLabelText(reason)
    dialog.setTextEchoMode(QLineEdit.EchoMode.Password)
    for label in dialog.findChildren(QLabel):
        label.setTextFormat(Qt.TextFormat.PlainText)
    return dialog.textValue() if dialog.exec() else None


def _show_error(title: str, error: Exception, buttons: QMessageBox.StandardButton) -> int:
    box = QMessageBox(QMessageBox.Icon.Warning, title, describe_failure(error), buttons)
    box.setTextFormat(Qt.TextFormat.PlainText)
    # It may hold a command to run.
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return box.exec()


# MERGED app_icon: The icon and the name by which a desktop knows the app.
def set_desktop_identity(application: QGuiApplication) -> None:
    """Without it, a task bar shows the window as Python's."""
    application.setWindowIcon(QIcon(str(ICON)))
    application.setDesktopFileName("hrgr")
    if sys.platform == "win32":
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("HRGR")


def icon_as_png(side: int) -> bytes:
    """It needs no application, and no display."""
    reader, buffer = QImageReader(str(ICON)), QBuffer()
    reader.setScaledSize(QSize(side, side))
    reader.read().save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
