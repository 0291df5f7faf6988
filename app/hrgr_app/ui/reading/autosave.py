"""Saving the report on screen as it is typed."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.background import Background
from hrgr_app.services.reading import keep_displaced, resolve_uncertain_save, save_report
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.editor.form import ReportForm
from hrgr_core.reports.report import Report
from hrgr_db.errors import CommitInDoubtError, StaleReportError
from hrgr_db.records import Study

_DELAY_MS = 1000  # From the first unsaved key, so that steady typing cannot put a save off.
_RETRY_MS = 3000


class SaveState(Enum):
    UNTOUCHED = auto()
    UNSAVED = auto()
    SAVED = auto()
    FAILED = auto()


class Autosave(QObject):
    """One save at a time, since each must name the revision that the last one made."""

    state_changed = Signal()
    saved = Signal()
    displaced = Signal()

    def __init__(self, background: Background, form: ReportForm, reader: Reader) -> None:
        super().__init__(form)
        self.state = SaveState.UNTOUCHED
        self.error: Exception | None = None
        self.study: Study | None = None
        """As the radiologist has it on screen, with the revision of the last save."""
        self.is_in_history = False
        """The text that could not be saved is on record as displaced."""
        self._in_doubt: Report | None = None
        """Sent as the connection broke, so it may have raised the revision."""
        self._background = background
        self._form = form
        self._reader = reader
        self._has_new_edits = False
        self._addenda: dict[Hashable, Callable[[], object]] = {}
        self._is_saving = False
        self._waiting: list[Callable[[bool], object]] = []
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._save)
        form.edited.connect(self._note_edit)

    @property
    def is_idle(self) -> bool:
        return not (self._has_new_edits or self._addenda or self._is_saving)

    @property
    def is_displaced(self) -> bool:
        """Someone else has gone on with the report, so this text can never be saved."""
        return isinstance(self.error, StaleReportError)

    def begin(self, study: Study) -> None:
        """The form now holds this study's report, as stored."""
        self.study = study
        self._has_new_edits = self.is_in_history = False
        self._in_doubt = None
        self._timer.stop()
        self._set_state(SaveState.UNTOUCHED)

    def follow(self, study: Study) -> None:
        """The study has changed around the report on screen."""
        if self.study:
            self.study = replace(study, report_revision=self.study.report_revision)

    def flush(self, then: Callable[[bool], object]) -> None:
        """`then` is told whether all that is on screen is on disk."""
        self._form.commit_composition()
        self._waiting.append(then)
        self._save()

    def note_addendum(self, place: Hashable, write: Callable[[], object]) -> None:
        """`write` stores its text, in place of any that is still waiting for the same place."""
        self._addenda[place] = write
        self._schedule()

    def keep_displaced(self) -> None:
        """Puts the text on screen into the report's history, since another has taken its place."""
        study, author, report = self.study, self._reader.user, self._form.report()
        if study is None or author is None:
            return

        def on_kept(_: None) -> None:
            self.is_in_history = self.is_displaced and self._form.report() == report
            self.state_changed.emit()

        keep = partial(keep_displaced, self._background.workspace, study.id, report, author)
        self._background.database.submit(keep, on_kept)

    def _note_edit(self) -> None:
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
        study, database = self.study, self._background.database
        if self._addenda:
            place, write = next(iter(self._addenda.items()))
            self._is_saving = True
            database.submit(write, lambda _: self._on_addendum_saved(place, write), self._on_failed)
        elif self.is_displaced:
            self._release(saved=False)
        elif study and self._in_doubt:
            self._is_saving = True
            settle = partial(
                resolve_uncertain_save, self._background.workspace, study, self._in_doubt
            )
            database.submit(settle, self._on_settled, self._on_failed)
        elif study and self._has_new_edits:
            self._has_new_edits, self._is_saving = False, True
            self._save_report(study, self._form.report())
        else:
            self._release(saved=True)

    def _save_report(self, study: Study, report: Report) -> None:
        save = partial(save_report, self._background.workspace, study, report, self._reader.user)
        on_failed = partial(self._on_report_failed, report)
        self._background.database.submit(save, self._on_report_saved, on_failed)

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
        if self.is_displaced:
            self.displaced.emit()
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
