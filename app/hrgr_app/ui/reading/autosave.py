"""Saving the report on screen as it is typed."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.reading import keep_displaced, resolve_uncertain_save, save_report
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.reader import Reader
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.report import Report
from hrgr_db.errors import CommitInDoubtError, StaleReportError
from hrgr_db.records import Study

_DELAY_MS = 1000  # From the first unsaved key, so that steady typing cannot put a save off.
_RETRY_MS = 3000


class SaveState(Enum):
    """Whether the text on screen is stored."""

    UNTOUCHED = auto()
    UNSAVED = auto()
    SAVED = auto()
    FAILED = auto()


class Autosave(QObject):
    """Saves a document's edits, one save at a time, since each names the last one's revision."""

    state_changed = Signal()
    saved = Signal()
    conflicted = Signal()
    """Emitted when a save is refused because someone else has changed the stored report."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        document: ReportDocument,
        reader: Reader,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._database = database
        self._document = document
        self._reader = reader
        self.state = SaveState.UNTOUCHED
        self.error: Exception | None = None
        self.study: Study | None = None
        """The study as the radiologist has it on screen, with the revision of the last save."""
        self.is_in_history = False
        """Whether the text that could not be saved has been kept in the report's history."""
        self._in_doubt: Report | None = None
        """A report that was sent as the connection broke, so it may have raised the revision."""
        self._has_new_edits = False
        self._addenda: dict[Hashable, Callable[[], object]] = {}
        self._is_saving = False
        self._waiting: list[Callable[[bool], object]] = []
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._save)

    @property
    def is_idle(self) -> bool:
        """Return whether nothing is being saved or waiting to be."""
        return not (self._has_new_edits or self._addenda or self._is_saving)

    @property
    def has_conflict(self) -> bool:
        """Return whether someone else has changed the report, so this text can never be saved."""
        return isinstance(self.error, StaleReportError)

    def begin(self, study: Study) -> None:
        """Start afresh, because the document now holds this study's report as it is stored."""
        self.study = study
        self._has_new_edits = self.is_in_history = False
        self._in_doubt = None
        self._timer.stop()
        self._set_state(SaveState.UNTOUCHED)

    def follow(self, study: Study) -> None:
        """Take a newer record of the study, but keep the revision of the report on screen."""
        if self.study:
            self.study = replace(study, report_revision=self.study.report_revision)

    def flush(self, then: Callable[[bool], object]) -> None:
        """Save now, and then tell `then` whether all that is on screen is stored."""
        self._document.settle()
        self._waiting.append(then)
        self._save()

    def note_addendum(self, place: Hashable, write: Callable[[], object]) -> None:
        """Call `write` soon to store an addendum, instead of any that waits for the same place."""
        self._addenda[place] = write
        self._schedule()

    def keep_displaced(self) -> None:
        """Put the text on screen into the report's history, since another has replaced it."""
        study, author, report = self.study, self._reader.user, self._document.report()
        if study is None or author is None:
            return

        def on_kept(_: None) -> None:
            self.is_in_history = self.has_conflict and self._document.report() == report
            self.state_changed.emit()

        keep = partial(keep_displaced, self._workspace, study.id, report, author)
        self._database.submit(keep, on_kept)

    def note_edit(self) -> None:
        """Save the report soon."""
        self._has_new_edits = True
        self._schedule()

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start(_DELAY_MS)
        if self.state is not SaveState.FAILED:
            self._set_state(SaveState.UNSAVED)

    def _save(self) -> None:
        if self._is_saving:
            return
        self._timer.stop()
        study, database = self.study, self._database
        if self._addenda:
            place, write = next(iter(self._addenda.items()))
            self._is_saving = True
            database.submit(write, lambda _: self._on_addendum_saved(place, write), self._on_failed)
        elif self.has_conflict:
            self._release(saved=False)
        elif study and self._in_doubt:
            self._is_saving = True
            settle = partial(resolve_uncertain_save, self._workspace, study, self._in_doubt)
            database.submit(settle, self._on_settled, self._on_failed)
        elif study and self._has_new_edits:
            self._has_new_edits, self._is_saving = False, True
            self._save_report(study, self._document.report())
        else:
            self._release(saved=True)

    def _save_report(self, study: Study, report: Report) -> None:
        save = partial(save_report, self._workspace, study, report, self._reader.user)
        on_failed = partial(self._on_report_failed, report)
        self._database.submit(save, self._on_report_saved, on_failed)

    def _on_addendum_saved(self, place: Hashable, write: Callable[[], object]) -> None:
        if self._addenda[place] is write:
            del self._addenda[place]
        self._on_saved()

    def _on_settled(self, seen: Study) -> None:
        self._in_doubt, self._is_saving = None, False
        self.study = self.study and replace(self.study, report_revision=seen.report_revision)
        self._save()

    def _on_report_saved(self, revision: int) -> None:
        self.study = self.study and replace(self.study, report_revision=revision)
        self._on_saved()

    def _on_saved(self) -> None:
        self._is_saving = False
        self._set_state(SaveState.SAVED if self.is_idle else SaveState.UNSAVED)
        self.saved.emit()
        if self._waiting or not self._timer.isActive():
            self._save()

    def _on_report_failed(self, report: Report, error: Exception) -> None:
        self._has_new_edits = True
        if isinstance(error, CommitInDoubtError):
            self._in_doubt = report
        self._on_failed(error)
        if self.has_conflict:
            self.conflicted.emit()
            self.keep_displaced()

    def _on_failed(self, error: Exception) -> None:
        self._is_saving = False
        if not isinstance(error, StaleReportError):
            self._timer.start(_RETRY_MS)
        self._set_state(SaveState.FAILED, error)
        self._release(saved=False)

    def _release(self, *, saved: bool) -> None:
        waiting, self._waiting = self._waiting, []
        for then in waiting:
            then(saved)

    def _set_state(self, state: SaveState, error: Exception | None = None) -> None:
        self.state, self.error = state, error
        self.state_changed.emit()
