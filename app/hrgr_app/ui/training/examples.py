"""The held-out studies one by one: what was signed, beside both models' drafts."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QTextEdit, QVBoxLayout, QWidget

from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import ButtonRow, named, text_label
from hrgr_core.evaluation.promotion import DraftPair
from hrgr_core.reports.provenance import DiffKind, word_diff
from hrgr_core.translation import tr

_TEXT_SCALE = 1.15


def report_box(name: str) -> QTextEdit:
    box = named(QTextEdit(readOnly=True, tabChangesFocus=True), name)
    font = box.font()
    font.setPointSizeF(font.pointSizeF() * _TEXT_SCALE)
    box.setFont(font)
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
            Command("previous", tr("Previous"), lambda: self._turn(-1)),
            Command("next", tr("Next"), lambda: self._turn(1)),
            Command("open", tr("Open the study"), self._open),
        ):
            self.buttons.add(command, command.title, "flat")
        titles = (tr("Signed"), tr("Old model's draft"), tr("New model's draft"))
        self.signed, self.old, self.new = boxes = [report_box(title) for title in titles]
        sides = QGridLayout()
        sides.setVerticalSpacing(2)
        sides.setHorizontalSpacing(8)
        for place, (title, box) in enumerate(zip(titles, boxes, strict=True)):
            box.setPlaceholderText(tr("No draft"))
            sides.addWidget(text_label(title, "muted"), 0, place)
            sides.addWidget(box, 1, place)
        top = QHBoxLayout()
        top.addWidget(self.place)
        top.addWidget(self.buttons, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addLayout(top)
        column.addLayout(sides, 1)
        legend = tr("Amber: missing from the new model's draft. Red: not in the signed report.")
        column.addWidget(text_label(legend, "caption"))

    def show_pairs(self, pairs: tuple[DraftPair, ...]) -> None:
        """Those on which the models differ come first."""
        self._pairs = tuple(sorted(pairs, key=lambda pair: pair.active == pair.candidate))
        self._at = 0
        self.setVisible(bool(pairs))
        if pairs:
            self._turn(0)

    def _turn(self, by: int) -> None:
        self._at = (self._at + by) % len(self._pairs)
        pair = self._pairs[self._at]
        self.place.setText(tr("Example {} of {}").format(self._at + 1, len(self._pairs)))
        _show(self.signed, pair.signed, pair.candidate, "warning")
        _show(self.old, pair.active, pair.signed, "error")
        _show(self.new, pair.candidate, pair.signed, "error")

    def _open(self) -> None:
        self.study_chosen.emit(int(self._pairs[self._at].study))


def _show(box: QTextEdit, report: str, other: str, colour_name: str) -> None:
    """The words that `other` lacks are marked."""
    marked = QTextCharFormat()
    marked.setForeground(colour(colour_name))
    box.clear()
    cursor = QTextCursor(box.document())
    for change, text in word_diff(other, report):
        if change is not DiffKind.REMOVED:
            cursor.insertText(text, marked if change is DiffKind.ADDED else QTextCharFormat())
