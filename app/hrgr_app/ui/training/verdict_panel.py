"""A model's verdict, with its scores, example drafts and the blind comparison."""

from collections.abc import Callable, Sequence
from functools import partial
from time import monotonic

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import (
    QGridLayout,
    QPushButton,
    QTextEdit,
    QWidget,
)

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.models import ModelRegistry
from hrgr_app.services.training import results
from hrgr_app.services.training.results import BlindPair, score_rows
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import STRETCH, hbox, vbox
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.dialogs import Dialog
from hrgr_app.ui.common.notices import PAGE_TOPIC, Level, Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import ButtonRow, Table, named, paragraph, text_label
from hrgr_app.ui.training.text import (
    headline_text,
    run_summary_text,
    status_text,
    votes_text,
)
from hrgr_core.evaluation.promotion import DraftPair, Outcome
from hrgr_core.reports.provenance import DiffKind, word_diff
from hrgr_core.translation import tr
from hrgr_db.models import ModelRecord
from hrgr_db.records import Preference, User

MIN_SECONDS_BETWEEN_VOTES = 0.4
"""A vote that comes sooner is the second half of a double click."""
_TEXT_SCALE = 1.15


class VerdictPanel(QWidget):
    """Shows the selected model's verdict, and how it scored beside the old model."""

    def __init__(
        self, workspace: Workspace, database: TaskQueue, notifier: Notifier, reader: Reader
    ) -> None:
        super().__init__()
        self._notifier = notifier
        self._workspace = workspace
        self._database = database
        self._reader = reader
        self._model: ModelRecord | None = None
        self.headline, self.status = paragraph("heading"), paragraph()
        self.summary, self.preference = paragraph("muted"), paragraph()
        self.scores = Table()
        columns = {
            tr("On the test patients (95% intervals)"): 32,
            tr("Old model"): 17,
            tr("New model"): 17,
            tr("Change"): 0,
        }
        self.scores.set_columns(tr("Scores"), columns)
        self.scores.setSelectionMode(Table.SelectionMode.NoSelection)
        self.scores.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.examples = DraftExamples()
        self.compare = QPushButton(tr("Compare blind…"))
        self.compare.clicked.connect(self._compare)
        blind = hbox(self.compare, (self.preference, 1))
        self._details = QWidget()
        vbox(
            self.summary,
            self.scores,
            blind,
            (self.examples, 100),
            (STRETCH, 1),
            parent=self._details,
            margins=0,
        )
        vbox(
            self.headline,
            self.status,
            (self._details, 1000),
            (STRETCH, 1),
            parent=self,
            margins=(0, 4, 0, 0),
            spacing=4,
        )
        self._details.hide()

    def show_model(self, model: ModelRecord, registry: ModelRegistry) -> None:
        """Show a model, loading its scores and votes in the background."""
        self.headline.setText(headline_text(model, registry))
        self.status.setText(status_text(model, registry))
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
        self.summary.setText(run_summary_text(model, outcome))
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
                self.preference.setText(votes_text(tally))

        self._database.submit(partial(results.tally_of, self._workspace, model.version), show)

    def _compare(self) -> None:
        if (voter := self._reader.user) is None:
            self._reader.ask()
        elif model := self._model:
            self.compare.setEnabled(False)
            read = partial(results.blind_pairs, self._workspace, model.version, voter)
            self._database.submit(read, partial(self._open_blind_dialog, model, voter))
            self._database.submit(lambda: True, self.compare.setEnabled)

    def _open_blind_dialog(
        self, model: ModelRecord, voter: User, pairs: list[results.BlindPair]
    ) -> None:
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
        self.examples.hide()  # The examples would reveal which model wrote which draft.
        dialog.open()


class DraftExamples(QWidget):
    """Pages through the held-out studies, with the signed findings beside both models' drafts."""

    study_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._pairs: tuple[DraftPair, ...] = ()
        self._index = 0
        self.position = text_label(role="section")
        self.buttons = ButtonRow()
        for command in (
            Command("previous", tr("Previous"), lambda: self._step(-1)),
            Command("next", tr("Next"), lambda: self._step(1)),
            Command("open", tr("Open the study"), self._open),
        ):
            self.buttons.add(command, command.title, "flat")
        titles = (tr("Signed"), tr("Old model's draft"), tr("New model's draft"))
        self.signed, self.old, self.new = boxes = [_report_box(title) for title in titles]
        sides = QGridLayout()
        sides.setVerticalSpacing(2)
        sides.setHorizontalSpacing(8)
        for place, (title, box) in enumerate(zip(titles, boxes, strict=True)):
            box.setPlaceholderText(tr("No draft"))
            sides.addWidget(text_label(title, "muted"), 0, place)
            sides.addWidget(box, 1, place)
        top = hbox(self.position, (self.buttons, 1))
        column = vbox(top, (sides, 1), parent=self, margins=0, spacing=2)
        legend = tr("Amber: missing from the new model's draft. Red: not in the signed report.")
        column.addWidget(text_label(legend, "caption"))

    def show_pairs(self, pairs: tuple[DraftPair, ...]) -> None:
        """Show these studies, beginning with those on which the models differ."""
        self._pairs = tuple(sorted(pairs, key=lambda pair: pair.active == pair.candidate))
        self._index = 0
        self.setVisible(bool(pairs))
        if pairs:
            self._step(0)

    def _step(self, by: int) -> None:
        self._index = (self._index + by) % len(self._pairs)
        pair = self._pairs[self._index]
        self.position.setText(tr("Example {} of {}").format(self._index + 1, len(self._pairs)))
        _show_marked(self.signed, pair.signed, pair.candidate, "warning")
        _show_marked(self.old, pair.active, pair.signed, "error")
        _show_marked(self.new, pair.candidate, pair.signed, "error")

    def _open(self) -> None:
        self.study_chosen.emit(int(self._pairs[self._index].study))


class BlindDialog(Dialog):
    """The paper's human evaluation: which of two unnamed drafts is nearer to the signed report.

    It shows no running count, which would give away whose draft had just been chosen.
    """

    def __init__(
        self, pairs: Sequence[BlindPair], vote: Callable[[int, Preference], object], parent: QWidget
    ) -> None:
        super().__init__(tr("Blind comparison"), parent)
        self.resize(940, 600)
        self._pairs, self._vote = pairs, vote
        self._index, self._voted_at = 0, -MIN_SECONDS_BETWEEN_VOTES
        self.position = text_label(role="muted")
        advice = paragraph(
            "muted", tr("Judge the findings first, then what is covered, then the wording.")
        )
        self.signed = _report_box(tr("Signed"))
        self.drafts = (_report_box(tr("Draft 1")), _report_box(tr("Draft 2")))
        stop = QPushButton(tr("Stop here"), autoDefault=False)
        stop.clicked.connect(self.accept)
        grid = QGridLayout(self)
        grid.setContentsMargins(18, 16, 18, 16)
        grid.setSpacing(8)
        question = text_label(tr("Which draft is nearer to the signed report?"), "heading")
        grid.addWidget(question, 0, 0)
        grid.addWidget(self.position, 0, 1, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(advice, 1, 0, 1, 2)
        grid.addWidget(text_label(tr("Signed"), "section"), 2, 0)
        grid.addWidget(self.signed, 3, 0, 1, 2)
        for side, box in enumerate(self.drafts):
            box.setPlaceholderText(tr("No draft"))
            grid.addWidget(text_label(box.accessibleName(), "section"), 4, side)
            grid.addWidget(box, 5, side)
            grid.addWidget(self._choice(tr("This one"), str(side + 1), side), 6, side)
            grid.setColumnStretch(side, 1)
        grid.addWidget(self._choice(tr("No preference"), "0", None), 7, 0, 1, 2)
        grid.addWidget(stop, 8, 1, Qt.AlignmentFlag.AlignRight)
        grid.setRowStretch(3, 2)
        grid.setRowStretch(5, 3)
        self._show()

    def _choice(self, title: str, key: str, side: int | None) -> QPushButton:
        button = QPushButton(f"{title} ({key})", autoDefault=False)
        button.clicked.connect(lambda: self._choose(side))
        shortcut = QShortcut(QKeySequence(key), self)
        shortcut.setAutoRepeat(False)
        shortcut.activated.connect(button.click)
        return button

    def _choose(self, side: int | None) -> None:
        if monotonic() - self._voted_at < MIN_SECONDS_BETWEEN_VOTES:
            return
        pair = self._pairs[self._index]
        self._vote(pair.study, Preference.NEITHER if side is None else pair.authors[side])
        self._index, self._voted_at = self._index + 1, monotonic()
        if self._index < len(self._pairs):
            self._show()
        else:
            self.accept()

    def _show(self) -> None:
        pair = self._pairs[self._index]
        self.position.setText(tr("{} of {}").format(self._index + 1, len(self._pairs)))
        self.signed.setPlainText(pair.signed)
        for box, text in zip(self.drafts, pair.drafts, strict=True):
            box.setPlainText(text)


def _report_box(name: str) -> QTextEdit:
    box = named(QTextEdit(readOnly=True, tabChangesFocus=True), name)
    font = box.font()
    font.setPointSizeF(font.pointSizeF() * _TEXT_SCALE)
    box.setFont(font)
    box.setMinimumHeight(5 * box.fontMetrics().height())
    return box


def _show_marked(box: QTextEdit, report: str, other: str, colour_name: str) -> None:
    """Show a report with the words that `other` lacks in colour."""
    marked = QTextCharFormat()
    marked.setForeground(colour(colour_name))
    box.clear()
    cursor = QTextCursor(box.document())
    for change, text in word_diff(other, report):
        if change is not DiffKind.REMOVED:
            cursor.insertText(text, marked if change is DiffKind.ADDED else QTextCharFormat())
