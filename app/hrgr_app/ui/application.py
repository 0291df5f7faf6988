"""Starting Qt, and running the window until it closes."""

import gc
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from PySide6.QtCore import QMessageLogContext, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from hrgr_app.services.uncaught import telling_of_uncaught
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.app_icon import introduce
from hrgr_app.ui.composition import CompositionGuard, reach_fcitx
from hrgr_app.ui.font_notice import FontNotice
from hrgr_app.ui.left_unsaved import LeftUnsaved
from hrgr_app.ui.main_window import MainWindow
from hrgr_app.ui.second_copy import SecondCopy
from hrgr_app.ui.theme import apply_theme
from hrgr_app.ui.translating import speak, wanted_language
from hrgr_core.translation import SOURCE_LANGUAGE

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

    reach_fcitx()
    previous = qInstallMessageHandler(listen)
    application = QApplication(sys.argv[:1])
    qInstallMessageHandler(previous)
    application.setApplicationName("HRGR")
    introduce(application)
    application.setProperty(_WANTED_LANGUAGE, wanted := wanted_language())
    speak(application, wanted)
    apply_theme(application)
    CompositionGuard(application)
    return application


def run_window(application: QApplication, workspace: Workspace, paths: list[Path]) -> None:
    window = MainWindow(workspace)
    FontNotice(window.notifier, window.reading).check_language(
        application.property(_WANTED_LANGUAGE) or SOURCE_LANGUAGE
    )
    window.layout_memory.show_window()
    # A collection that walked every module and widget would stall the window.
    gc.freeze()
    # A repaint enters Python many times, and each time waits for a busy thread's turn to end.
    sys.setswitchinterval(_THREAD_TURN_SECONDS)
    window.start(paths)
    LeftUnsaved(
        window.background.workspace, window.background.lister, window.notifier, window
    ).look()
    SecondCopy(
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
        with telling_of_uncaught(window.uncaught.emit):
            application.exec()
    finally:
        window.background.close()


def _tidy(window: MainWindow) -> None:
    def clear() -> None:
        from hrgr_app.services.leftovers import clear_leftovers

        clear_leftovers(window.background.workspace)

    # What cannot be cleared now does no harm, and the next start tries again.
    window.background.tuning.queue.submit(clear, lambda _: None, lambda _: None)
