"""One model: its verdict, both models' scores, and the way to a blind comparison."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.models import ModelRegistry
from hrgr_app.services.training import results
from hrgr_app.services.training.results import score_rows
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.notices import PAGE_TOPIC, Level, Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import Table, paragraph
from hrgr_app.ui.training.blind_dialog import BlindDialog
from hrgr_app.ui.training.examples import Examples
from hrgr_app.ui.training.words import TrainingWords
from hrgr_core.evaluation.promotion import Outcome
from hrgr_core.translation import tr
from hrgr_db.models import ModelRecord
from hrgr_db.records import User


class VerdictPanel(QWidget):
    def __init__(
        self, workspace: Workspace, database: TaskQueue, notifier: Notifier, reader: Reader
    ) -> None:
        super().__init__()
        self._notifier = notifier
        self._workspace = workspace
        self._database = database
        self._reader = reader
        self._words = TrainingWords(self)
        self._model: ModelRecord | None = None
        self.headline, self.standing = paragraph("heading"), paragraph()
        self.data, self.preference = paragraph("muted"), paragraph()
        self.scores = Table()
        columns = {
            tr("On held-out patients (95% intervals)"): 32,
            tr("Old model"): 17,
            tr("New model"): 17,
            tr("Change"): 0,
        }
        self.scores.set_columns(tr("Scores"), columns)
        self.scores.setSelectionMode(Table.SelectionMode.NoSelection)
        self.scores.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.examples = Examples()
        self.compare = QPushButton(tr("Compare blind…"))
        self.compare.clicked.connect(self._compare)
        blind = QHBoxLayout()
        blind.addWidget(self.compare)
        blind.addWidget(self.preference, 1)
        self._details = QWidget()
        details = QVBoxLayout(self._details)
        details.setContentsMargins(0, 0, 0, 0)
        details.addWidget(self.data)
        details.addWidget(self.scores)
        details.addLayout(blind)
        details.addWidget(self.examples, 100)
        details.addStretch(1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 4, 0, 0)
        column.setSpacing(4)
        column.addWidget(self.headline)
        column.addWidget(self.standing)
        column.addWidget(self._details, 1000)
        column.addStretch(1)
        self._details.hide()

    def show_model(self, model: ModelRecord, shelf: ModelRegistry) -> None:
        self.headline.setText(self._words.headline(model))
        self.standing.setText(self._words.standing(model, shelf))
        if model != self._model:
            self._model = model
            self._details.hide()
            if model.verdict:
                read = partial(results.outcome_of, self._workspace, model.version)
                self._database.submit(read, partial(self._show_outcome, model))
                self._read_votes(model)

    def _show_outcome(self, model: ModelRecord, outcome: Outcome) -> None:
        if model != self._model:
            return
        self.data.setText(self._words.data(model, outcome))
        self.scores.clear()
        judgements = {1: (tr("better"), "success"), -1: (tr("worse"), "error")}
        for row in score_rows(outcome):
            word, shade = judgements.get(row.direction, ("", "muted"))
            change = f"{row.shown(row.gain, '+')}  {word}" if row.gain else ""
            if row.gain and row.gain.low == row.gain.high == 0:
                change = tr("none")
            cells = (row.name, row.shown(row.parent), row.shown(row.candidate), change.strip())
            self.scores.add_row(*cells).setForeground(3, colour(shade))
        self.scores.shrink_to_rows()
        self.scores.setMinimumHeight(self.scores.maximumHeight())
        self.examples.show_pairs(outcome.drafts)
        for widget in (self.scores, self.compare):
            widget.setVisible(bool(outcome.drafts))
        self._details.show()

    def _read_votes(self, model: ModelRecord) -> None:
        def show(tally: results.VoteTally) -> None:
            if model == self._model:
                self.preference.setText(self._words.preference(tally))

        self._database.submit(partial(results.tally_of, self._workspace, model.version), show)

    def _compare(self) -> None:
        if (voter := self._reader.user) is None:
            self._reader.ask()
        elif model := self._model:
            self.compare.setEnabled(False)
            read = partial(results.blind_pairs, self._workspace, model.version, voter)
            self._database.submit(read, partial(self._ask, model, voter))
            self._database.submit(lambda: True, self.compare.setEnabled)

    def _ask(self, model: ModelRecord, voter: User, pairs: list[results.BlindPair]) -> None:
        if not pairs:
            text = tr("No study is left on which the drafts differ and you have not voted.")
            self._notifier.alert(PAGE_TOPIC, Level.INFO, text)
            return
        cast = partial(results.vote, self._workspace, model.version, voter)
        dialog = BlindDialog(
            pairs, lambda *vote: self._database.submit(partial(cast, *vote), lambda _: None), self
        )
        dialog.finished.connect(lambda: self._read_votes(model))
        dialog.finished.connect(self.examples.show)
        self.examples.hide()  # They name the models.
        dialog.open()
