"""The paper's human evaluation: which of two unnamed drafts is nearer to the signed report."""

from collections.abc import Callable, Sequence
from time import monotonic

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QGridLayout, QPushButton, QWidget

from hrgr_app.services.training.results import BlindPair
from hrgr_app.ui.common.widgets import paragraph, text_label
from hrgr_app.ui.training.examples import report_box
from hrgr_core.translation import tr
from hrgr_db.records import Preference

GLANCE_SECONDS = 0.4
"""A vote sooner than this after the last is the second half of a double click."""


class BlindDialog(QDialog):
    """It shows no running count, which would give away whose draft had just been chosen."""

    def __init__(
        self, pairs: Sequence[BlindPair], vote: Callable[[int, Preference], object], parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Blind comparison"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(940, 600)
        self._pairs, self._vote, self._at, self._voted_at = pairs, vote, 0, -GLANCE_SECONDS
        self.place = text_label(role="muted")
        advice = paragraph("muted")
        advice.setText(tr("Judge the findings first, then what is covered, then the wording."))
        self.signed = report_box(tr("Signed"))
        self.drafts = (report_box(tr("Draft 1")), report_box(tr("Draft 2")))
        stop = QPushButton(tr("Stop here"), autoDefault=False)
        stop.clicked.connect(self.accept)
        grid = QGridLayout(self)
        grid.setContentsMargins(18, 16, 18, 16)
        grid.setSpacing(8)
        question = text_label(tr("Which draft is nearer to the signed report?"), "heading")
        grid.addWidget(question, 0, 0)
        grid.addWidget(self.place, 0, 1, Qt.AlignmentFlag.AlignRight)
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
        if monotonic() - self._voted_at < GLANCE_SECONDS:
            return
        pair = self._pairs[self._at]
        self._vote(pair.study, Preference.NEITHER if side is None else pair.authors[side])
        self._at, self._voted_at = self._at + 1, monotonic()
        if self._at < len(self._pairs):
            self._show()
        else:
            self.accept()

    def _show(self) -> None:
        pair = self._pairs[self._at]
        self.place.setText(tr("{} of {}").format(self._at + 1, len(self._pairs)))
        self.signed.setPlainText(pair.signed)
        for box, text in zip(self.drafts, pair.drafts, strict=True):
            box.setPlainText(text)
