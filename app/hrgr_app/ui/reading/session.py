"""Which study is open. Its text is saved before any other takes its place."""

from collections.abc import Callable
from functools import partial
from threading import Event

from PySide6.QtCore import QObject, Signal

from hrgr_app.jobs.background import Background
from hrgr_app.services import leases
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.reading import Case, open_case
from hrgr_app.ui.after_paint import after_paint
from hrgr_app.ui.editor.form import ReportForm
from hrgr_app.ui.reader import Reader
from hrgr_app.ui.reading.autosave import Autosave, SaveState
from hrgr_app.ui.reading.holding import Holding
from hrgr_core.translation import tr
from hrgr_db.records import Status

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
        self.holding = Holding(background, reader)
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
