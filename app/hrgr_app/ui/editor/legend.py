"""The line under the findings: an open question, a contradiction, or the key to the marks."""

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QTextLayout
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QSizePolicy, QStackedLayout, QWidget

from hrgr_app.ui.editor.marks import Mark, mark_format
from hrgr_app.ui.help_sheet import native
from hrgr_app.ui.widgets import ElidedLabel, plain_tooltip
from hrgr_core.translation import tr

YES_KEY, NO_KEY, LEAVE_OUT_KEY = "F7", "F8", "Shift+F8"


class Legend(QWidget):
    """Always takes one line, shown or not, so that nothing moves under someone who is typing."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setObjectName("legend")
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)
        self._has_marks = self._has_question = False
        entries = {
            Mark.TEMPLATE: (tr("Template"), tr("Retrieved from the template library")),
            Mark.GENERATED: (tr("Generated"), tr("Written word by word by the model")),
            Mark.DEFAULT: (
                tr("Added normal"),
                tr("A normal sentence, added for a topic that the model left out"),
            ),
            Mark.CHANGED: (tr("Changed"), tr("Typed or edited by a radiologist")),
            Mark.NOT_ASSESSED: (
                tr("Not the model's"),
                tr("Not the model's reading: it cannot see this, so check it yourself"),
            ),
        }
        self.contradiction = ElidedLabel(role="error")
        self.question = QuestionBar()
        self._pages = QStackedLayout(self)
        self._pages.addWidget(swatches := QWidget())
        self._pages.addWidget(self.contradiction)
        self._pages.addWidget(self.question)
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

    def explain(self, contradiction: str, *, has_marks: bool) -> None:
        self._has_marks = has_marks
        if contradiction != self.contradiction.text():
            self.contradiction.setText(contradiction)
        self._turn()

    def show_question(self, is_open: bool) -> None:
        self._has_question = is_open
        self._turn()

    def _turn(self) -> None:
        page = 2 if self._has_question else int(bool(self.contradiction.text()))
        self._pages.setCurrentIndex(page)
        self.setVisible(bool(page) or self._has_marks)


class QuestionBar(QFrame):
    """Names the open question that the keys would answer, with a button for each answer."""

    answered = Signal(object)
    """True for yes, False for no, and None to leave the finding out."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("question")
        self.title = ElidedLabel()
        self.yes = self._button(tr("Yes ({})").format(native(YES_KEY)), True)
        self.no = self._button(tr("No ({})").format(native(NO_KEY)), False)
        self.leave_out = self._button(tr("Leave out"), None)
        self.leave_out.setToolTip(tr("Say nothing of it ({})").format(native(LEAVE_OUT_KEY)))
        row = QHBoxLayout(self)
        row.setContentsMargins(6, 1, 1, 1)
        row.setSpacing(3)
        row.addWidget(self.title, 1)
        for button in (self.yes, self.no, self.leave_out):
            row.addWidget(button)

    def ask(self, question: str, if_present: str, if_absent: str, *, others: int) -> None:
        self.title.setText(f"{question}  (+{others})" if others else question)
        self.yes.setToolTip(plain_tooltip(if_present))
        self.no.setToolTip(plain_tooltip(if_absent))

    def _button(self, text: str, answer: bool | None) -> QPushButton:
        button = _SingleClickButton(text)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.clicked.connect(lambda: self.answered.emit(answer))
        return button


class _SingleClickButton(QPushButton):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore the second click, which would answer the next question unread."""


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
