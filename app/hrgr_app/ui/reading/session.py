"""This window's lease on the open study, or the other window's that stands in its way."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from threading import Event

from PySide6.QtCore import QDeadlineTimer, QObject, QTimer, Signal
from PySide6.QtGui import QCursor

from hrgr_app.jobs.background import Background
from hrgr_app.jobs.task_queue import AFTER_PAINT_MS, TaskQueue
from hrgr_app.services import leases
from hrgr_app.services.audit import record_viewing
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.leases import acquire_lease, new_holder, release_crashed, release_lease
from hrgr_app.services.reading import Case, open_case
from hrgr_app.ui.after_paint import after_paint
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.editor.form import ReportForm
from hrgr_app.ui.reading.autosave import Autosave, SaveState
from hrgr_core.translation import tr
from hrgr_db.errors import MovedToServerError
from hrgr_db.leases import Lease, LeaseHolder
from hrgr_db.records import Status, User

# MERGED holding: This window's lease on the open study, or the other window's that stands in its way.
_RENEW_EVERY_MS = 10_000
_UNATTENDED_AFTER_MS = 10 * 60_000


class LeaseController(QObject):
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


# MERGED session: Which study is open. Its text is saved before any other takes its place.
_LONGEST_PAINT_SECONDS = 0.1


class ReadingSession(QObject):
    opened = Signal()
    """`case` is another study, or the same with another report."""
    updated = Signal()
    """`case` was read again, for its images and flags; text that can be edited is as it was."""
    busy_changed = Signal()
    told = Signal(str)
    """Something for the radiologist to know in passing."""

    def __init__(self, background: Background, form: ReportForm, reader: Reader) -> None:
        super().__init__(form)
        self.case: Case | None = None
        self.autosave = Autosave(background, form, reader)
        self.holding = LeaseController(background, reader)
        self._reader = reader
        self._background = background
        self._form = form
        self._is_signing = False
        self._wanted: Callable[[], Case | None] | None = None
        form.set_editable(False)
        background.workspace_changed.connect(self.refresh)
        self.holding.outdated.connect(self.refresh)
        self.autosave.displaced.connect(self._announce_busy)
        form.edited.connect(self.holding.note_activity)

    @property
    def is_busy(self) -> bool:
        """While the report is on its way out, to be signed or to make room, it takes no keys."""
        return self._is_signing or self._wanted is not None

    @property
    def is_editable(self) -> bool:
        is_anothers = self.holding.elsewhere is not None or self.autosave.is_displaced
        return self.case is not None and not (self.case.is_closed or is_anothers or self.is_busy)

    def open(self, study_id: int) -> None:
        if self.case and self.case.study.id == study_id and not self.is_busy:
            return
        self._go(partial(open_case, self._background.workspace, study_id))

    def open_next_unread(self) -> None:
        self._go(partial(self._next_unread, self.case.study.id if self.case else 0))

    def take_over(self) -> None:
        """The other window can then no longer write, and its text goes into the history."""
        workspace, taker = self._background.workspace, self._reader.user
        if taker is None:
            self._reader.ask()
        elif self.case:
            if self.autosave.is_in_history:
                self.autosave.begin(self.case.study)
            study_id, holder = self.case.study.id, self.holding.holder
            self._go(partial(leases.take_over, workspace, study_id, holder, taker))

    def begin_signing(self) -> None:
        self._is_signing = True
        self._announce_busy()

    def end_signing(self, *, moves_on: bool) -> None:
        """On to the next unread study, or else to the report as it was signed or set aside."""
        self._is_signing = False
        if not moves_on:
            self._announce_busy()
            self.refresh()
        elif self.case:
            workspace, signed = self._background.workspace, self.case.study.id
            self._go(lambda: self._next_unread(signed) or open_case(workspace, signed))

    def discard_and_reload(self) -> None:
        """Show the report as stored, in place of text that cannot be saved."""
        if self.case:
            self.autosave.begin(self.case.study)
            self.reopen()

    def reopen(self) -> None:
        """The open study as it is stored now, as after it was moved or removed."""
        if self.case:
            self._go(partial(open_case, self._background.workspace, self.case.study.id))

    def refresh(self) -> None:
        if self.case:
            read = partial(open_case, self._background.workspace, self.case.study.id)
            self._background.database.submit(read, self._on_refreshed)

    def _announce_busy(self) -> None:
        self._form.set_editable(self.is_editable)
        self.busy_changed.emit()

    def _next_unread(self, after: int) -> Case | None:
        """On the database's thread."""
        return leases.open_next_unread(self._background.workspace, after, self.holding.holder)

    def _go(self, find: Callable[[], Case | None]) -> None:
        """Of several requests in quick succession, the last one wins."""

        def end(case: Case | None, why_not: str = "") -> None:
            if self._wanted is not find:
                return
            self._wanted = None
            if case:
                self._show(case)
                return
            self._announce_busy()
            self.refresh()
            if self.case or why_not:
                self.told.emit(why_not or tr("There is no other unread study."))

        def leave(is_saved: bool) -> None:
            if is_saved:
                self._background.database.submit(
                    find, end, lambda e: end(None, describe_failure(e))
                )
            else:
                end(None, tr("This study stays open, because its report is not saved."))

        if self._is_signing:
            return  # Whether the signature went through must be seen on its own study.
        self._wanted = find
        self.holding.note_activity()
        self._announce_busy()
        self.autosave.flush(leave)

    def _let_paint_go_first(self) -> None:
        """A new study starts several queries, whose thread would take turns with this one."""
        painted = Event()
        self._background.database.submit(
            partial(painted.wait, _LONGEST_PAINT_SECONDS), lambda _: None
        )
        after_paint(self, painted.set)

    def _show(self, case: Case) -> None:
        self._let_paint_go_first()
        self.case = case
        self._form.is_signed = case.signature is not None
        self._form.load(case.report, case.draft, case.redrafts)
        self.autosave.begin(case.study)
        self.holding.follow(case)
        self._form.set_editable(self.is_editable)
        self.opened.emit()
        self.busy_changed.emit()

    def _on_refreshed(self, case: Case) -> None:
        on_screen = self.autosave.study
        if self.is_busy or on_screen is None or on_screen.id != case.study.id:
            return
        was_editable, was_elsewhere = self.is_editable, self.holding.elsewhere is not None
        self.holding.follow(case)
        is_unsaved = self.autosave.state is SaveState.UNSAVED
        is_first_save_due = is_unsaved and not on_screen.status.has_report
        if was_elsewhere and self.autosave.is_idle:
            self._look_on(case)
        elif is_first_save_due and case.study.image_revision != on_screen.image_revision:
            # The text was begun without the new view, and must be on record as such.
            self.autosave.flush(lambda _: self.refresh())
        elif case.study.report_revision == on_screen.report_revision:
            self.case = case
            self.autosave.follow(case.study)
            self.updated.emit()
        elif case.study.report_revision > on_screen.report_revision:
            # Another window wrote. Unsaved text stays, and its save reports the conflict.
            self._form.commit_composition()
            if self.autosave.is_idle:
                before = self.case.corrections if self.case else ()
                self._show(case)
                if case.corrections == before:  # A correction has its own notice.
                    self.told.emit(tr("This report was changed in another window."))
            elif on_screen.status is Status.SIGNED:
                # An addendum's save meets no conflict, so nothing else would show the correction.
                self.autosave.flush(lambda is_saved: self.refresh() if is_saved else None)
        if self.is_editable != was_editable:
            self._announce_busy()

    def _look_on(self, case: Case) -> None:
        """Another's typing is followed without opening the study anew, which takes the focus."""
        if self.holding.elsewhere is None:
            self._show(case)
            return
        if self.case and case.study.report_revision != self.case.study.report_revision:
            self._form.load(case.report, case.draft, case.redrafts)
        self.case = case
        self.autosave.begin(case.study)
        self.updated.emit()


# MERGED viewings: Entering each study that is shown in the audit trail, without making the reader wait for it.
class _ViewingRecorder(QObject):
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
