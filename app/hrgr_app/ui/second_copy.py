"""Saying so when the app is started again on a workspace that a window already has open.

That is safe, by leases and revisions, but is more often a second click than a wish.
"""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from hrgr_app.jobs.background import Background
from hrgr_app.services.shared_folder import PRIVATE_FILE
from hrgr_app.ui.notices import Level, Notice, NoticeList
from hrgr_core.translation import tr

_TOPIC = "second copy"
_LOOK_EVERY_MS = 3000


class SecondCopy(QObject):
    def __init__(self, background: Background, notices: NoticeList) -> None:
        super().__init__(notices)
        self._queue = background.lister
        self._notices = notices
        self._is_told = False
        self._lock = QLockFile(str(background.workspace.cache / "window.lock"))
        self._lock.setStaleLockTime(0)  # It is stale once its process has gone, and not by age.
        self._again = QTimer(self, singleShot=True, interval=_LOOK_EVERY_MS)
        self._again.timeout.connect(self.look)
        background.closed.connect(self._lock.unlock)

    def look(self) -> None:
        self._queue.submit(self._is_anothers, self._tell)

    def _is_anothers(self) -> bool:
        """On the queue's thread, since taking the lock flushes a file."""
        # Qt takes another computer's lock for live. It removes none that a process here holds.
        if self._lock.tryLock(0) or (self._lock.removeStaleLockFile() and self._lock.tryLock(0)):
            with suppress(OSError):
                Path(self._lock.fileName()).chmod(PRIVATE_FILE)
        return self._lock.error() == QLockFile.LockError.LockFailedError

    def _tell(self, is_second: bool) -> None:
        if not is_second:
            self._notices.put(_TOPIC)
            return
        self._again.start()
        if not self._is_told:
            self._is_told = True
            text = tr(
                "HRGR is already open on this workspace, in another window. You can use both: "
                "a study that is open in one can only be read in the other."
            )
            close = (tr("Close this window"), self._notices.window().close)
            dismiss = (tr("Dismiss"), lambda: self._notices.put(_TOPIC))
            self._notices.put(_TOPIC, Notice(Level.WARNING, text, *close, dismiss))
