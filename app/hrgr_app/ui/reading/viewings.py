"""Entering each study that is shown in the audit trail, without making the reader wait for it."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from hrgr_app.jobs.background import AFTER_PAINT_MS, Background
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.workflows.audit import record_viewing


class Viewings(QObject):
    def __init__(self, background: Background, session: ReadingSession) -> None:
        super().__init__(session)
        self._workspace = background.workspace
        self._session = session
        self._shown: int | None = None
        self._unrecorded: list[int] = []
        # Of its own, so that a wait for the writers' lock never holds up a save.
        self._queue = TaskQueue("viewings", self)
        self._soon = QTimer(self, singleShot=True, interval=AFTER_PAINT_MS)
        self._soon.timeout.connect(self._record)
        session.opened.connect(self._on_opened)
        background.about_to_close.connect(self._close)

    def _on_opened(self) -> None:
        case = self._session.case
        if case and case.study.id != self._shown:
            self._shown = case.study.id
            self._unrecorded.append(case.study.id)
            if not self._soon.isActive():
                self._soon.start()

    def _record(self) -> None:
        while self._unrecorded:
            record = partial(record_viewing, self._workspace, self._unrecorded.pop(0))
            self._queue.submit(record, lambda _: None)

    def _close(self) -> None:
        self._record()
        self._queue.close()
