"""The open study: loading it, leasing it, and recording that it was viewed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QDeadlineTimer, QObject, QTimer, Signal
from PySide6.QtGui import QCursor

from hrgr_app.jobs.task_queue import AFTER_PAINT_MS, TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services import leases
from hrgr_app.services.audit import record_viewing
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.leases import acquire_lease, new_holder, release_crashed, release_lease
from hrgr_app.services.reading import Case, open_case
from hrgr_app.services.roles import Permission
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.notices import Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.reading.autosave import Autosave, SaveState
from hrgr_core.reports.changes import Aspect, Change, State
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.report import StoredDraft
from hrgr_core.translation import tr
from hrgr_db.errors import MovedToServerError
from hrgr_db.leases import Lease, LeaseHolder
from hrgr_db.records import Image, Status, Study, User

_RENEW_EVERY_MS = 10_000
_UNATTENDED_AFTER_MS = 10 * 60_000


class ReadingSession(QObject):
    """Loads a study's report into the document, and saves it before another takes its place.

    It is also what tells the document its state, from the study, its lease and the last save.
    """

    leaving = Signal()
    """Emitted just before the report on screen gives way to the one that is `opened`."""
    opened = Signal(object)
    """Emitted with the `Case` after its report has been loaded into the document."""
    ready = Signal()
    """Emitted after `opened`, when its listeners have put in the draft and the images."""
    updated = Signal(object)
    """Emitted with the `Case` when it was loaded again, leaving editable text as it was."""
    changed = Signal(object)
    """Emitted with each `Change` of the document, once the widgets show it."""
    edited = Signal()
    """Emitted for a change that needs saving."""
    state_changed = Signal()
    """Emitted when the document has another state, and after each `ready`."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        events: WorkspaceEvents,
        notifier: Notifier,
        document: ReportDocument,
        reader: Reader,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self.case: Case | None = None
        self.is_opening = False
        """Whether a study is taking the last one's place, which changes the report many times.

        Nothing is painted meanwhile, so whatever only shows the report can wait for `ready`.
        """
        self.document = document
        self.autosave = Autosave(workspace, database, document, reader, self)
        self.lease = LeaseController(workspace, database, events, reader, self)
        self._workspace = workspace
        self._database = database
        self._notifier = notifier
        self._reader = reader
        self._latest_request: Callable[[], Case | None] | None = None
        _ViewingRecorder(workspace, events, self, reader)
        document.observe(self.changed.emit)
        self.changed.connect(self._on_changed)
        self.edited.connect(self.autosave.note_edit)
        self.edited.connect(self.lease.note_activity)
        events.changed.connect(self.refresh)
        reader.changed.connect(self.refresh)  # Another reader may have another layout.
        self.lease.outdated.connect(self.refresh)
        self.autosave.conflicted.connect(self._update_state)

    @property
    def is_busy(self) -> bool:
        """Return whether the report is on its way out, to be signed or to make room."""
        return self.document.state in (State.SIGNING, State.CLOSING)

    @property
    def is_editable(self) -> bool:
        return self.document.can_edit()

    def open(self, study_id: int) -> None:
        if self.is_busy or not (self.case and self.case.study.id == study_id):
            self.switch(partial(open_case, self._workspace, study_id))

    def open_next_unread(self) -> None:
        self.switch(partial(self._next_unread, self.case.study.id if self.case else 0))

    def reload(self) -> None:
        """Open the study again as it is now stored, as after it was moved or removed."""
        if self.case:
            self.switch(partial(open_case, self._workspace, self.case.study.id))

    def discard_and_reload(self) -> None:
        """Show the report as stored, in place of text that cannot be saved."""
        if self.case:
            self.autosave.begin(self.case.study)
            self.reload()

    def take_over(self) -> None:
        """Take the lease from another window, whose text then goes into the history."""
        if (taker := self._reader.user) is None:
            self._reader.ask()
        elif self.case:
            if self.autosave.is_in_history:
                self.autosave.begin(self.case.study)
            study_id, holder = self.case.study.id, self.lease.holder
            self.switch(partial(leases.take_over, self._workspace, study_id, holder, taker))

    def end_signing(self, *, moves_on: bool) -> None:
        """Leave the signing state, for the next unread study or for this one as it is stored."""
        if moves_on and self.case:
            self.document.set_state(State.CLOSING)
            signed = self.case.study.id
            self.switch(lambda: self._next_unread(signed) or open_case(self._workspace, signed))
        else:
            self._resume()
            self.refresh()

    def refresh(self) -> None:
        """Load the open study again, for whatever has changed around its report."""
        if self.case:
            load = partial(open_case, self._workspace, self.case.study.id)
            self._database.submit(load, self._on_refreshed)

    def note_draft(self, offer: StoredDraft, images: tuple[Image, ...]) -> None:
        """Add a draft to the open case, with its images, whose views the model may have told."""
        case = self.case
        if case is None or {each.id for each in case.images} != {each.id for each in images}:
            return  # A view has come or gone, and the next refresh brings all that goes with it.
        self.case = replace(case, offer=offer, images=images)
        if images != case.images:
            self.updated.emit(self.case)

    def _on_changed(self, change: Change) -> None:
        if change.needs_saving:
            self.edited.emit()
        if Aspect.STATE in change.aspects:
            self.state_changed.emit()

    def _stored_state(self) -> State:
        """Return the state that the open study and its lease call for."""
        if self.case is None:
            return State.EMPTY
        if self.case.study.status is Status.REMOVED:
            return State.REMOVED
        if self.case.signature:
            return State.SIGNED
        can_write = Permission.REPORT.allows(self._reader.user) and not self.lease.elsewhere
        return State.EDITABLE if can_write else State.LEASED

    def _resume(self) -> None:
        state = self._stored_state()
        is_superseded = self.autosave.has_conflict and state in (State.EDITABLE, State.LEASED)
        self.document.set_state(State.SUPERSEDED if is_superseded else state)

    def _update_state(self) -> None:
        if not self.is_busy:
            self._resume()

    def _next_unread(self, after: int) -> Case | None:
        """Lease and load the next unread study. This runs on the database's thread."""
        return leases.open_next_unread(self._workspace, after, self.lease.holder)

    def switch(
        self,
        find: Callable[[], Case | None],
        on_error: Callable[[Exception], object] = lambda _: None,
    ) -> None:
        """Save the report, then show what `find` loads. Of several requests, the last wins."""

        def fail(error: Exception) -> None:
            finish(None, describe_failure(error))
            on_error(error)

        def finish(case: Case | None, why_not: str = "") -> None:
            if self._latest_request is not find:
                return
            self._latest_request = None
            if case:
                self._show(case)
                return
            self._resume()
            self.refresh()
            if self.case or why_not:
                self._notifier.show_status(why_not or tr("There is no other unread study."))

        def leave(is_saved: bool) -> None:
            if is_saved:
                self._database.submit(find, finish, fail)
            else:
                finish(None, tr("This study stays open, because its report is not saved."))

        if self.document.state is State.SIGNING:
            return  # Whether the signature went through must be seen on its own study.
        if self.document.inputs.puts_off(partial(self.switch, find, on_error)):
            return  # What was dictated belongs to this study.
        self._latest_request = find
        self.lease.note_activity()
        self.document.set_state(State.CLOSING)
        self.autosave.flush(leave)

    def _show(self, case: Case) -> None:
        self.is_opening = True
        try:
            self.leaving.emit()
            self.case = case
            self.lease.follow(case)
            self._load(case, offer=None)
            self.opened.emit(case)
        finally:
            self.is_opening = False
            self.ready.emit()
        self.state_changed.emit()

    def _load(self, case: Case, offer: StoredDraft | None) -> None:
        state = self._stored_state()
        self.document.layout_in = partial(case.layout_for, self._reader.user)
        self.document.load(case.report, case.draft, case.redrafts, offer=offer, state=state)
        self.autosave.begin(case.study)

    def _on_refreshed(self, case: Case) -> None:
        on_screen = self.autosave.study
        if self.is_busy or on_screen is None or on_screen.id != case.study.id:
            return
        was_leased = self.lease.elsewhere is not None
        self.lease.follow(case)
        is_unsaved = self.autosave.state is SaveState.UNSAVED
        is_first_save_due = is_unsaved and not on_screen.status.has_report
        if was_leased and self.autosave.is_idle:
            self._follow_other_window(case)
        elif is_first_save_due and case.study.image_revision != on_screen.image_revision:
            # The text was begun without the new view, and must be on record as such.
            self.autosave.flush(lambda _: self.refresh())
        elif case.study.report_revision == on_screen.report_revision:
            self.case = case
            self.autosave.follow(case.study)
            self._update_state()
            if not case.study.status.has_report:  # A begun report keeps its layout.
                self.document.set_layouts(partial(case.layout_for, self._reader.user))
            self.updated.emit(case)
        elif case.study.report_revision > on_screen.report_revision:
            self._on_written_elsewhere(case, on_screen)
        self._update_state()

    def _on_written_elsewhere(self, case: Case, on_screen: Study) -> None:
        """Show what another window wrote. Unsaved text stays, and its save meets the conflict."""
        self.document.settle()
        if self.autosave.is_idle:
            before = self.case.corrections if self.case else ()
            self._show(case)
            if case.corrections == before:  # A correction has its own notice.
                self._notifier.show_status(tr("This report was changed in another window."))
        elif on_screen.status is Status.SIGNED:
            # An addendum's save meets no conflict, so nothing else would show the correction.
            self.autosave.flush(lambda is_saved: self.refresh() if is_saved else None)

    def _follow_other_window(self, case: Case) -> None:
        """Show the lease holder's typing without opening the study anew, which takes the focus."""
        if self.lease.elsewhere is None:
            self._show(case)
            return
        before, self.case = self.case, case
        if before and case.study.report_revision != before.study.report_revision:
            self._load(case, self.document.offer)
        else:
            self.autosave.begin(case.study)
        self.updated.emit(case)


class LeaseController(QObject):
    """Keeps this window's lease on the open study, or knows which other window has it.

    A window that nobody is using lets its lease go, or it would keep an urgent study from everyone.
    """

    changed = Signal()
    """Emitted when `elsewhere` changes."""
    outdated = Signal()
    """Emitted when a renewal finds that `elsewhere` is wrong, so the study must be loaded again."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        events: WorkspaceEvents,
        reader: Reader,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._database = database
        self._events = events
        self._reader = reader
        self.elsewhere: Lease | None = None
        """The lease of the other window that has the study open, if one has."""
        self._holder = new_holder()
        self._unsigned: int | None = None
        """The open study's id, unless it is signed."""
        self._pointer = QCursor.pos()
        self._attended = QDeadlineTimer(_UNATTENDED_AFTER_MS)
        self._is_holding = False
        # Its own queue, so that a wait for the writers' lock never holds up the next study.
        self._queue = TaskQueue("leases", self)
        self._timer = QTimer(self, interval=_RENEW_EVERY_MS)
        self._timer.timeout.connect(self.renew)
        self._timer.start()
        reader.changed.connect(self.renew)
        reader.unlocked.connect(self.note_activity)
        events.recovered.connect(self.renew)
        events.about_to_close.connect(self._close)
        forget = partial(release_crashed, workspace, self._holder.station)
        database.submit(forget, lambda _: None, self._on_failed)

    @property
    def holder(self) -> LeaseHolder:
        """Return this window as the holder of a lease, under its present reader's name."""
        return replace(self._holder, reader=self._reader.user.name if self._reader.user else "")

    def note_activity(self) -> None:
        """Note that somebody is using the window, and take back a lease that was let go."""
        was_unattended = self._attended.hasExpired()
        self._attended = QDeadlineTimer(_UNATTENDED_AFTER_MS)
        if was_unattended:
            self.renew()

    def follow(self, case: Case) -> None:
        """Follow the study on screen, as it has just been loaded."""
        unsigned = None if case.is_closed else case.study.id
        is_other, self._unsigned = unsigned != self._unsigned, unsigned
        elsewhere = self._unless_own(case.lease)
        if elsewhere != self.elsewhere:
            self.elsewhere = elsewhere
            self.changed.emit()
        if is_other or (unsigned is not None and case.lease is None):
            # Only a study that nobody has leased yet is worth slowing its first paint for.
            QTimer.singleShot(AFTER_PAINT_MS if case.lease else 0, self, self.renew)

    def renew(self) -> None:
        """Take or extend the lease, or release it if it is no longer needed."""
        before, self._pointer = self._pointer, QCursor.pos()
        if self._pointer != before and not self._reader.is_locked:
            self._attended = QDeadlineTimer(_UNATTENDED_AFTER_MS)
        study_id = self._unsigned
        can_write = Permission.REPORT.allows(self._reader.user)
        if study_id is None or self._attended.hasExpired() or not can_write:
            self._release()
            return

        def on_answer(lease: Lease | None) -> None:
            if study_id == self._unsigned and self._unless_own(lease) != self.elsewhere:
                self.outdated.emit()

        self._is_holding = True
        hold = partial(acquire_lease, self._workspace, study_id, self.holder)
        self._queue.submit(hold, on_answer, self._on_failed)

    def _unless_own(self, lease: Lease | None) -> Lease | None:
        return lease if lease and lease.holder.token != self._holder.token else None

    def _release(self) -> None:
        if self._is_holding:
            self._is_holding = False
            release = partial(release_lease, self._workspace, self._holder)
            self._queue.submit(release, lambda _: None, self._on_failed)

    def _close(self) -> None:
        self._timer.stop()
        self._release()
        self._queue.close()

    def _on_failed(self, error: Exception) -> None:
        """Report what a failure shows about the database. The lease itself simply runs out."""
        self._events.outage.note_error(error)
        if isinstance(error, MovedToServerError):
            self._database.failed.emit(str(error))


class _ViewingRecorder(QObject):
    """Enters each study that is shown in the audit trail, without making the reader wait."""

    def __init__(
        self, workspace: Workspace, events: WorkspaceEvents, session: ReadingSession, reader: Reader
    ) -> None:
        super().__init__(session)
        self._workspace = workspace
        self._shown: int | None = None
        self._recorded_for: User | None = None
        self._unrecorded: list[int] = []
        # Its own queue, so that a wait for the writers' lock never holds up a save.
        self._queue = TaskQueue("viewings", self)
        self._soon = QTimer(self, singleShot=True, interval=AFTER_PAINT_MS)
        self._soon.timeout.connect(self._record)
        session.opened.connect(self._on_opened)
        reader.changed.connect(self._on_reader_changed)
        events.about_to_close.connect(self._close)

    def _on_opened(self, case: Case) -> None:
        if case.study.id != self._shown:
            self._shown = case.study.id
            self._note(case.study.id)

    def _on_reader_changed(self) -> None:
        """Record the open study again, since the new reader sees what the last one left open."""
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
