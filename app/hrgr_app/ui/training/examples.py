"""The held-out studies one by one: what was signed, beside both models' drafts."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QTextEdit, QVBoxLayout, QWidget

from hrgr_app.ui.actions import Command
from hrgr_app.ui.templates.controls import ButtonRow, named
from hrgr_app.ui.theme import colour
from hrgr_app.ui.widgets import text_label
from hrgr_core.editing.changes import Change, changes
from hrgr_core.ml.tuning.verdict import DraftPair


def report_box(name: str) -> QTextEdit:
    box = named(QTextEdit(readOnly=True, tabChangesFocus=True), name)
    box.setMinimumHeight(5 * box.fontMetrics().height())
    return box


class Examples(QWidget):
    study_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._pairs: tuple[DraftPair, ...] = ()
        self._at = 0
        self.place = text_label(role="section")
        self.buttons = ButtonRow()
        for command in (
            Command("previous", self.tr("Previous"), lambda: self._turn(-1)),
            Command("next", self.tr("Next"), lambda: self._turn(1)),
            Command("open", self.tr("Open the study"), self._open),
        ):
            self.buttons.add(command, command.title, "flat")
        titles = (self.tr("Signed"), self.tr("Old model's draft"), self.tr("New model's draft"))
        self.signed, self.old, self.new = boxes = [report_box(title) for title in titles]
        sides = QGridLayout()
        sides.setVerticalSpacing(2)
        for place, (title, box) in enumerate(zip(titles, boxes, strict=True)):
            box.setPlaceholderText(self.tr("No draft"))
            sides.addWidget(text_label(title, "muted"), 0, place)
            sides.addWidget(box, 1, place)
        top = QHBoxLayout()
        top.addWidget(self.place)
        top.addWidget(self.buttons, 1)
        top.addWidget(text_label(self.tr("Red words would need correcting"), "caption"))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(top)
        column.addLayout(sides, 1)

    def show_pairs(self, pairs: tuple[DraftPair, ...]) -> None:
        self._pairs, self._at = pairs, 0
        self.setVisible(bool(pairs))
        if pairs:
            self._turn(0)

    def _turn(self, by: int) -> None:
        self._at = (self._at + by) % len(self._pairs)
        pair = self._pairs[self._at]
        self.place.setText(self.tr("Example {} of {}").format(self._at + 1, len(self._pairs)))
        self.signed.setPlainText(pair.signed)
        _mark(self.old, pair.active, pair.signed)
        _mark(self.new, pair.candidate, pair.signed)

    def _open(self) -> None:
        self.study_chosen.emit(int(self._pairs[self._at].study))


def _mark(box: QTextEdit, draft: str, signed: str) -> None:
    wrong = QTextCharFormat()
    wrong.setForeground(colour("error"))
    box.clear()
    cursor = QTextCursor(box.document())
    # From the signed text to the draft, since what is the same is spaced as in the second.
    for change, text in changes(signed, draft):
        if change is not Change.REMOVED:
            cursor.insertText(text, wrong if change is Change.ADDED else QTextCharFormat())
