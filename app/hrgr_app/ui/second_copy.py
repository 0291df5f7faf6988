"""Saying so when the app is started again on a workspace that a window already has open.

That is safe, by leases and revisions, but is more often a second click than a wish.
"""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.shared_folder import PRIVATE_FILE
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.notices import Level, Notifier
from hrgr_core.translation import tr

_TOPIC = "second copy"
_LOOK_EVERY_MS = 3000


class SecondCopy(QObject):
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
        self._is_told = False
        self._lock = QLockFile(str(workspace.cache / "window.lock"))
        self._lock.setStaleLockTime(0)  # It is stale once its process has gone, and not by age.
        self._again = QTimer(self, singleShot=True, interval=_LOOK_EVERY_MS)
        self._again.timeout.connect(self.look)
        events.closed.connect(self._lock.unlock)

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
            self._notifier.clear(_TOPIC)
            return
        self._again.start()
        if not self._is_told:
            self._is_told = True
            text = tr(
                "HRGR is already open on this workspace, in another window. You can use both: "
                "a study that is open in one can only be read in the other."
            )
            close = (tr("Close this window"), self._window.close)
            self._notifier.alert(_TOPIC, Level.WARNING, text, close)
