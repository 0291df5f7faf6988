"""Labels in which text stays text: Qt would otherwise take `<b>` in a name for markup."""

import html

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel


def text_label(text: str = "", role: str = "", *, wraps: bool = False) -> QLabel:
    """`role` picks its look from the theme's style sheet."""
    label = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    label.setText(text)
    label.setProperty("role", role)
    return label


def plain_tooltip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


class ElidedLabel(QLabel):
    """One line that gives way with an ellipsis, so that a long text cannot widen the window."""

    def __init__(self, role: str = "", keeps: int = 0) -> None:
        """`keeps` is how many characters it holds on to."""
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self._keeps = keeps

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(plain_tooltip(text) if text else "")

    def sizeHint(self) -> QSize:
        return self._size_of(self.text())

    def minimumSizeHint(self) -> QSize:
        return self._size_of(self.text()[: self._keeps])

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)

    def _size_of(self, text: str) -> QSize:
        hint = super().sizeHint()
        margins = self.contentsMargins()
        width = self.fontMetrics().horizontalAdvance(text) + margins.left() + margins.right()
        return QSize(width + 2, hint.height())
