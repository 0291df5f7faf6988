"""Below the images: the annotation tools, and a line that says what to do next."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from hrgr_app.ui.viewer.actions import ANNOTATION_ACTIONS
from hrgr_app.ui.viewer.annotation_words import AnnotationWords
from hrgr_app.ui.viewer.mode import Mode
from hrgr_app.ui.viewer.sheet import Sheet
from hrgr_app.ui.viewer.toolbar import Toolbar
from hrgr_app.ui.widgets import plain_tooltip
from hrgr_core.translation import tr

if TYPE_CHECKING:
    from hrgr_app.ui.viewer.canvas import Canvas


class _Hint(QLabel):
    """Two lines in whatever width the buttons leave. The images never move to make it room."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setObjectName("hint")
        self.setContentsMargins(8, 0, 4, 0)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def say(self, text: str) -> None:
        self.setText(text)
        self.setToolTip(plain_tooltip(text) if text else "")
        self._align()

    def sizeHint(self) -> QSize:
        return QSize(0, 2 * self.fontMetrics().lineSpacing())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._align()

    def _align(self) -> None:
        """Of a text that overflows, the start must show."""
        fits = self.heightForWidth(self.width()) <= self.height()
        self.setAlignment(Qt.AlignmentFlag.AlignVCenter if fits else Qt.AlignmentFlag.AlignTop)


class AnnotationBar(Toolbar):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(ANNOTATION_ACTIONS, parent)
        self.setAccessibleName(tr("Annotation tools"))
        self.keys_badge = QLabel(tr("IMAGE KEYS"))
        self.keys_badge.setObjectName("imageKeys")
        self._keys_badge = self.addWidget(self.keys_badge)
        self._keys_badge.setVisible(False)
        self.hint = _Hint()
        self.addWidget(self.hint)
        self._words = AnnotationWords(self)
        self._note = ""

    def set_note(self, note: str) -> None:
        """What the line says while no annotation is being drawn or is selected."""
        self._note = note

    def advise(self, mode: Mode, canvas: Canvas | None, sheet: Sheet) -> None:
        self._keys_badge.setVisible(mode.takes_letters)
        if mode.drawing and canvas:
            self.hint.say(self._words.next_step(mode.drawing, len(canvas.sketch.placed)))
        elif sheet.selected:
            self.hint.say(self._words.about(sheet, sheet.selected))
        elif mode.takes_letters and not self._note:
            self.hint.say(tr("Letters are commands. Esc returns to the report."))
        else:
            self.hint.say(self._note or self._words.about_proposals(sheet))
