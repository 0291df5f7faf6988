"""The key to the marks in the findings."""

from PySide6.QtCore import QPointF, QSize
from PySide6.QtGui import QPainter, QPaintEvent, QTextLayout
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QStackedLayout, QWidget

from hrgr_app.ui.report.marks import Mark, mark_format
from hrgr_app.ui.widgets import ElidedLabel


class Legend(QWidget):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setObjectName("legend")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        entries = {
            Mark.TEMPLATE: (self.tr("Template"), self.tr("Retrieved from the template library")),
            Mark.GENERATED: (self.tr("Generated"), self.tr("Written word by word by the model")),
            Mark.DEFAULT: (
                self.tr("Added normal"),
                self.tr("A normal sentence, added for a topic that the model left out"),
            ),
            Mark.CHANGED: (self.tr("Changed"), self.tr("Typed or edited by a radiologist")),
            Mark.NOT_ASSESSED: (
                self.tr("Not assessed"),
                self.tr("Denies a finding that the model cannot see: check it yourself"),
            ),
        }
        self.contradiction = ElidedLabel(role="error")
        self._pages = QStackedLayout(self)
        self._pages.addWidget(swatches := QWidget())
        self._pages.addWidget(self.contradiction)
        row = QHBoxLayout(swatches)
        row.setContentsMargins(2, 0, 2, 0)
        row.setSpacing(8)
        for mark, (name, meaning) in entries.items():
            swatch = _Swatch(mark, name)
            swatch.setToolTip(meaning)
            swatch.setAccessibleName(name)
            swatch.setAccessibleDescription(meaning)
            row.addWidget(swatch)
        row.addStretch()

    def explain(self, contradiction: str) -> None:
        """In the key's place, so that nothing moves under someone who is typing."""
        if contradiction != self.contradiction.text():
            self.contradiction.setText(contradiction)
            self._pages.setCurrentIndex(int(bool(contradiction)))


class _Swatch(QWidget):
    """A mark's name, drawn with the very format that the editor uses."""

    def __init__(self, mark: Mark, name: str) -> None:
        super().__init__()
        self._mark = mark
        self._name = name

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self._name) + 3, metrics.height() + 5)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        marked = QTextLayout.FormatRange()
        marked.start, marked.length, marked.format = 0, len(self._name), mark_format(self._mark)
        layout = QTextLayout(self._name, self.font())
        layout.setFormats([marked])
        layout.beginLayout()
        layout.createLine()
        layout.endLayout()
        with QPainter(self) as painter:
            layout.draw(painter, QPointF(0, 1))
