"""Entering each study that is shown in the audit trail, without making the reader wait for it."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from hrgr_app.jobs.background import AFTER_PAINT_MS, Background
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.audit import record_viewing
from hrgr_app.ui.reader import Reader
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_db.records import User


class Viewings(QObject):
    def __init__(self, background: Background, session: ReadingSession, reader: Reader) -> None:
        super().__init__(session)
        self._workspace = background.workspace
        self._session = session
        self._shown: int | None = None
        self._recorded_for: User | None = None
        self._unrecorded: list[int] = []
        # Of its own, so that a wait for the writers' lock never holds up a save.
        self._queue = TaskQueue("viewings", self)
        self._soon = QTimer(self, singleShot=True, interval=AFTER_PAINT_MS)
        self._soon.timeout.connect(self._record)
        session.opened.connect(self._on_opened)
        reader.changed.connect(self._on_reader_changed)
        background.about_to_close.connect(self._close)

    def _on_opened(self) -> None:
        case = self._session.case
        if case and case.study.id != self._shown:
            self._shown = case.study.id
            self._note(case.study.id)

    def _on_reader_changed(self) -> None:
        """Whoever comes to the desk sees what the last reader left open."""
        if self._shown and not self._unrecorded and self._workspace.reader != self._recorded_for:
            self._note(self._shown)

    def _note(self, study_id: int) -> None:
        self._unrecorded.append(study_id)
        if not self._soon.isActive():
            self._soon.start()

    def _record(self) -> None:
        self._recorded_for = self._workspace.reader
        while self._unrecorded:
            record = partial(record_viewing, self._workspace, self._unrecorded.pop(0))
            self._queue.submit(record, lambda _: None)

    def _close(self) -> None:
        self._record()
        self._queue.close()
