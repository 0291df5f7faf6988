"""This window's lease on the open study, or the other window's that stands in its way."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QDeadlineTimer, QObject, QTimer, Signal
from PySide6.QtGui import QCursor

from hrgr_app.jobs.background import Background
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.leases import acquire_lease, new_holder, release_crashed, release_lease
from hrgr_app.services.reading import Case
from hrgr_app.ui.after_paint import after_paint
from hrgr_app.ui.reader import Reader
from hrgr_db.errors import MovedToServerError
from hrgr_db.records import Lease, LeaseHolder

_RENEW_EVERY_MS = 10_000
_UNATTENDED_AFTER_MS = 10 * 60_000


class Holding(QObject):
    """A window that nobody is at lets go, or it would keep an urgent study from everyone."""

    changed = Signal()
    """`elsewhere` is another."""
    outdated = Signal()
    """A renewal found another holder than `elsewhere` says, so the study is to be read again."""

    def __init__(self, background: Background, reader: Reader) -> None:
        super().__init__(background)
        self.elsewhere: Lease | None = None
        self._background = background
        self._reader = reader
        self._holder = new_holder()
        self._unsigned: int | None = None
        """The open study's id, unless it is signed."""
        self._pointer = QCursor.pos()
        self._attended = QDeadlineTimer(_UNATTENDED_AFTER_MS)
        self._is_holding = False
        # Of its own, so that a wait for the writers' lock never holds up the next study.
        self._queue = TaskQueue("leases", self)
        self._timer = QTimer(self, interval=_RENEW_EVERY_MS)
        self._timer.timeout.connect(self.renew)
        self._timer.start()
        reader.changed.connect(self.renew)
        background.recovered.connect(self.renew)
        background.about_to_close.connect(self._close)
        forget = partial(release_crashed, background.workspace, self._holder.station)
        background.database.submit(forget, lambda _: None, self._on_failed)

    @property
    def holder(self) -> LeaseHolder:
        return replace(self._holder, reader=self._reader.user.name if self._reader.user else "")

    def note_activity(self) -> None:
        was_unattended = self._attended.hasExpired()
        self._attended = QDeadlineTimer(_UNATTENDED_AFTER_MS)
        if was_unattended:
            self.renew()

    def follow(self, case: Case) -> None:
        """The study that is on screen, as it has just been read."""
        unsigned = None if case.is_closed else case.study.id
        is_other, self._unsigned = unsigned != self._unsigned, unsigned
        elsewhere = self._unless_own(case.lease)
        if elsewhere != self.elsewhere:
            self.elsewhere = elsewhere
            self.changed.emit()
        if is_other or (unsigned is not None and case.lease is None):
            after_paint(self, self.renew)

    def renew(self) -> None:
        before, self._pointer = self._pointer, QCursor.pos()
        if self._pointer != before:
            self._attended = QDeadlineTimer(_UNATTENDED_AFTER_MS)
        study_id = self._unsigned
        if study_id is None or self._attended.hasExpired():
            self._release()
            return

        def on_answer(lease: Lease | None) -> None:
            if study_id == self._unsigned and self._unless_own(lease) != self.elsewhere:
                self.outdated.emit()

        self._is_holding = True
        hold = partial(acquire_lease, self._background.workspace, study_id, self.holder)
        self._queue.submit(hold, on_answer, self._on_failed)

    def _unless_own(self, lease: Lease | None) -> Lease | None:
        return lease if lease and lease.holder.token != self._holder.token else None

    def _release(self) -> None:
        if self._is_holding:
            self._is_holding = False
            release = partial(release_lease, self._background.workspace, self._holder)
            self._queue.submit(release, lambda _: None, self._on_failed)

    def _close(self) -> None:
        self._timer.stop()
        self._release()
        self._queue.close()

    def _on_failed(self, error: Exception) -> None:
        """The lease simply runs out. But this is often the first write, and so the first sign."""
        self._background.outage.note_error(error)
        if isinstance(error, MovedToServerError):
            self._background.database.failed.emit(str(error))
