"""Notices about what the window finds as it starts: unsaved text, another window, missing fonts."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.crash_recovery import find_unsaved_texts
from hrgr_app.services.shared_folder import PRIVATE_FILE
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.dialogs import show_text
from hrgr_app.ui.common.language import missing_characters
from hrgr_app.ui.common.notices import Level, Notice, Notifier
from hrgr_app.ui.reading.view import ReadingView
from hrgr_core.translation import LANGUAGES, tr

_SECOND_WINDOW_TOPIC = "second copy"
_RETRY_LOCK_MS = 3000
_FONT_TOPIC = "fonts"


class UnsavedTextNotice(QObject):
    """Offers the text that an earlier window could not save."""

    def __init__(
        self, workspace: Workspace, lister: TaskQueue, notifier: Notifier, window: QWidget
    ) -> None:
        super().__init__(window)
        self._workspace = workspace
        self._lister = lister
        self._notifier = notifier
        self._window = window

    def look(self) -> None:
        find = partial(find_unsaved_texts, self._workspace)
        self._lister.submit(find, self._offer_all)

    def _offer_all(self, texts: dict[Path, str]) -> None:
        for file, text in texts.items():
            self._offer(file, text)

    def _offer(self, file: Path, text: str, *, was_seen: bool = False) -> None:
        """Show a file's notice. It can be discarded only after it has been seen."""
        words = tr("Text that could not be saved was kept for {}. Copy it into that report.")
        notice = Notice(
            Level.WARNING,
            words.format(text.partition("\n")[0]),
            tr("Show it"),
            partial(self._show, file, text),
            (tr("Discard"), partial(self._discard, file)) if was_seen else None,
        )
        self._notifier.put(str(file), notice)

    def _show(self, file: Path, text: str) -> None:
        show_text(self._window, tr("Text that could not be saved"), text)
        self._offer(file, text, was_seen=True)

    def _discard(self, file: Path) -> None:
        discard = partial(file.unlink, missing_ok=True)
        self._lister.submit(discard, lambda _: self._notifier.clear(str(file)))


class SecondWindowNotice(QObject):
    """Warns while another window has this workspace open.

    Leases and revisions make that safe, but a second window is usually opened by mistake.
    """

    def __init__(
        self,
        workspace: Workspace,
        lister: TaskQueue,
        events: WorkspaceEvents,
        notifier: Notifier,
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self._queue = lister
        self._notifier = notifier
        self._window = window
        self._has_warned = False
        self._lock = QLockFile(str(workspace.cache / "window.lock"))
        self._lock.setStaleLockTime(0)  # It is stale once its process has gone, and not by age.
        self._retry = QTimer(self, singleShot=True, interval=_RETRY_LOCK_MS)
        self._retry.timeout.connect(self.look)
        events.closed.connect(self._lock.unlock)

    def look(self) -> None:
        self._queue.submit(self._is_locked_by_another, self._tell)

    def _is_locked_by_another(self) -> bool:
        """Try to take the lock. This runs on the queue's thread, since it flushes a file."""
        # Qt takes another computer's lock for live. It removes none that a process here holds.
        if self._lock.tryLock(0) or (self._lock.removeStaleLockFile() and self._lock.tryLock(0)):
            with suppress(OSError):
                Path(self._lock.fileName()).chmod(PRIVATE_FILE)
        return self._lock.error() == QLockFile.LockError.LockFailedError

    def _tell(self, is_second: bool) -> None:
        if not is_second:
            self._notifier.clear(_SECOND_WINDOW_TOPIC)
            return
        self._retry.start()
        if not self._has_warned:
            self._has_warned = True
            text = tr(
                "HRGR is already open on this workspace, in another window. You can use both: "
                "a study that is open in one can only be read in the other."
            )
            close = (tr("Close this window"), self._window.close)
            self._notifier.alert(_SECOND_WINDOW_TOPIC, Level.WARNING, text, close)


class MissingFontNotice(QObject):
    """Warns, once, when no installed font can draw the window's language or a study's text."""

    def __init__(self, notifier: Notifier, reading: ReadingView) -> None:
        super().__init__(reading)
        self._notifier = notifier
        self._reading = reading
        self._has_warned = False
        for shown in (self._reading.session.opened, self._reading.drafting.settled):
            shown.connect(self._check_study)

    def check_language(self, wanted: str) -> None:
        """Warn if the window had to fall back to English."""
        if missing_characters(LANGUAGES[wanted]):
            self._tell(tr("The window is in English, because no Chinese font is installed."))

    def _check_study(self) -> None:
        """Warn of characters that show as boxes, since two such names look the same."""
        sections = (editor.toPlainText() for editor in self._reading.panel.form.editors)
        text = "".join([self._reading.banner.name.text(), *sections])
        if not self._has_warned and any(map(str.isalpha, missing_characters(text))):
            self._tell(
                tr(
                    "Some characters of this study show as boxes, because no installed font has "
                    "them. The text itself is intact."
                )
            )

    def _tell(self, problem: str) -> None:
        self._has_warned = True
        remedy = tr(
            "For Chinese, install Noto Sans CJK (fonts-noto-cjk on Debian and Ubuntu), "
            "then start again."
        )
        self._notifier.alert(_FONT_TOPIC, Level.WARNING, f"{problem} {remedy}")
