"""Starting Qt, opening the workspace, and running the window until it closes."""

import ctypes
import gc
import os
import signal
import sys
from collections.abc import Callable
from functools import partial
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

from hrgr_app.services.crash_recovery import clear_leftovers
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

_SWITCH_INTERVAL_SECONDS = 0.001
_CLEAR_LEFTOVERS_AFTER_MS = 5000
_WANTED_LANGUAGE = "wantedLanguage"
_Buttons = QMessageBox.StandardButton


def create_application(on_fatal: Callable[[str], NoReturn]) -> QApplication:
    """Start Qt, with the app's language and theme.

    Qt aborts if its platform plugin cannot start, so `on_fatal` is called first with the reason.
    """
    messages: list[str] = []

    def listen(kind: QtMsgType, _context: QMessageLogContext, message: str) -> None:
        messages.append(" ".join(message.split()).rstrip("."))
        if kind == QtMsgType.QtFatalMsg:
            on_fatal(f"Qt could not start ({messages[0]})")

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
    """Open the main window, import the paths, and return when the window has closed."""
    window = MainWindow(workspace)
    MissingFontNotice(window.notifier, window.reading).check_language(
        application.property(_WANTED_LANGUAGE) or SOURCE_LANGUAGE
    )
    window.layout_memory.show_window()
    # A garbage collection that walked every module and widget would stall the window.
    gc.freeze()
    gc.enable()
    # A repaint enters Python many times, and each time waits for a busy thread's turn to end.
    sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
    window.start(paths)
    jobs, notifier = window.jobs, window.notifier
    UnsavedTextNotice(workspace, jobs.lister, notifier, window).look()
    SecondWindowNotice(workspace, jobs.lister, jobs.events, notifier, window).look()
    QTimer.singleShot(_CLEAR_LEFTOVERS_AFTER_MS, window, lambda: _clear_leftovers(window))
    # Ctrl+C in the terminal, or a logout, closes the window as its own button does: saving first.
    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, lambda *_: QTimer.singleShot(0, window.close))
    try:
        with reporting_uncaught_errors(window.uncaught.emit):
            application.exec()
    finally:
        window.jobs.close()


def open_workspace(chosen: Path | None) -> Workspace:
    """Open the workspace, asking for its password or offering to retry where needed.

    If the app was started from its icon, an error that is raised has already been shown.
    """
    while True:
        try:
            return Workspace(chosen, ask_password=_ask_password)
        except PasswordError:
            raise
        except Exception as error:
            if not (_has_no_terminal() or (sys.stderr.isatty() and _is_station(chosen))):
                raise
            title = tr("The workspace cannot be opened")
            if _show_error(title, error, _Buttons.Retry | _Buttons.Close) != _Buttons.Retry:
                raise


def show_failed_start(error: Exception) -> None:
    """Show why the app could not start, if there is no terminal to print it in."""
    if _has_no_terminal():
        _show_error(tr("HRGR cannot start"), error, _Buttons.Close)


def icon_as_png(side: int) -> bytes:
    """Return the app's icon as a square PNG. It needs no application and no display."""
    reader, buffer = QImageReader(str(ICON)), QBuffer()
    reader.setScaledSize(QSize(side, side))
    reader.read().save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def set_desktop_identity(application: QGuiApplication) -> None:
    """Set the app's icon and name, without which a task bar shows it as Python."""
    application.setWindowIcon(QIcon(str(ICON)))
    application.setDesktopFileName("hrgr")
    if sys.platform == "win32":
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("HRGR")


def _clear_leftovers(window: MainWindow) -> None:
    clear = partial(clear_leftovers, window.jobs.workspace)
    # What cannot be cleared now does no harm, and the next start tries again.
    window.jobs.tuning.queue.submit(clear, lambda _: None, lambda _: None)


def _has_no_terminal() -> bool:
    """Return whether the app was started from its icon, so errors need a dialog.

    Redirected output does not count: a script would wait on the dialog for ever.
    """
    return sys.stderr is None or os.environ.get("HRGR_DIALOGS") == "1"


def _is_station(chosen: Path | None) -> bool:
    """Return whether the workspace is shared. Its server may be starting, so a retry can help."""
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
