"""The signed reports behind a figure, the latest first, each a way into its study."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTreeWidgetItem

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.templates import Excerpt, ExcerptQuery, load_excerpts
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.controls import Table
from hrgr_app.ui.study_words import StudyWords
from hrgr_app.ui.theme import colour
from hrgr_app.ui.widgets import plain_tooltip
from hrgr_core.nlp.language import Language
from hrgr_core.translation import tr

_PAGE = 40


class ReportTable(Table):
    study_chosen = Signal(int)

    def __init__(self, workspace: Workspace, lister: TaskQueue) -> None:
        super().__init__()
        self.set_columns(tr("Reports"), {tr("Study"): 16, tr("As signed"): 0})
        self._workspace = workspace
        self._lister = lister
        self._words = StudyWords(self)
        self._shown: tuple[ExcerptQuery, Language] | None = None
        self._study_ids: list[int] = []
        self._unread: list[int] = []
        self._is_loading = False
        self.itemActivated.connect(self._choose)
        self.verticalScrollBar().valueChanged.connect(self._load_if_at_end)

    def show_subject(self, subject: ExcerptQuery, language: Language) -> None:
        if (subject, language) != self._shown:
            self._shown, self._unread = (subject, language), []
            self.clear()
            self._study_ids, self._unread = [], sorted(subject.studies, reverse=True)
            self._load()

    def _load_if_at_end(self, value: int) -> None:
        if value == self.verticalScrollBar().maximum():
            self._load()

    def _load(self) -> None:
        """One page at a time, so that arrowing through groups builds up no queue."""
        if self._shown and self._unread and not self._is_loading:
            self._is_loading = True
            (subject, language), workspace = self._shown, self._workspace
            read = partial(load_excerpts, workspace, subject, self._unread[:_PAGE], language)
            lister = self._lister
            lister.submit(read, partial(self._add, self._shown), self._on_error)

    def _add(self, asked: object, found: list[Excerpt]) -> None:
        self._is_loading = False
        if asked is not self._shown:
            self._load()
            return
        del self._unread[:_PAGE]
        for excerpt in found:
            self._study_ids.append(excerpt.study.id)
            text = excerpt.sentences or tr("Taken out of the draft")
            row = self.add_row(self._words.title(excerpt.study), " ".join(text.split()))
            row.setToolTip(1, plain_tooltip(excerpt.findings))
            row.setForeground(0, colour("info"))
            if not excerpt.sentences:
                row.setForeground(1, colour("muted"))

    def _on_error(self, error: Exception) -> None:
        self._is_loading = False
        self._lister.failed.emit(describe_failure(error))

    def _choose(self, row: QTreeWidgetItem) -> None:
        self.study_chosen.emit(self._study_ids[self.indexOfTopLevelItem(row)])
