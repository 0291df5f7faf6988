"""The one question before signing. It sits under the report, so the images stay in sight."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from hrgr_app.ui.theme import icon
from hrgr_app.ui.widgets import text_label
from hrgr_core.names import listed
from hrgr_core.reporting.problems import Problem

_MOST_LINES = 10


class Confirmation(QFrame):
    """Enter confirms what was not assessed. That becomes a habit, so it never passes a problem."""

    confirmed = Signal()
    dismissed = Signal()
    pointed_at = Signal(object)
    chosen = Signal(object)
    """Each with a `Problem`: to be shown, and to be mended."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setObjectName("confirmation")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.problems: Sequence[Problem] = ()
        self._released_at = 0
        self._just_asked = QTimer(self, singleShot=True)
        self._list = QListWidget()
        self._list.setWordWrap(True)
        self._list.setObjectName("problems")
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self._list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self._list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self._list.currentRowChanged.connect(self._point)
        self._list.itemDoubleClicked.connect(self._choose)
        self._count = text_label(role="strong")
        self._question = text_label(wraps=True)
        self._back = QPushButton(self.tr("Back (Esc)"))
        self._back.clicked.connect(self.dismissed)
        self._mend = QPushButton(self.tr("Fix (Enter)"))
        self._mend.clicked.connect(lambda: self._on_clicked(self._choose))
        self._confirm = QPushButton()
        self._confirm.clicked.connect(lambda: self._on_clicked(self.confirmed.emit))
        buttons = QHBoxLayout()
        buttons.addStretch()
        # The last lies where the Sign button was, so a click from habit must not pass a problem.
        for button in (self._back, self._confirm, self._mend):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            buttons.addWidget(button)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 8, 8, 8)
        column.addWidget(self._count)
        column.addWidget(self._list)
        column.addWidget(self._question)
        column.addLayout(buttons)
        self.hide()

    def ask(
        self, problems: Sequence[Problem], not_assessed: Sequence[str], *, is_final: bool
    ) -> None:
        """`not_assessed` are the findings' display names."""
        with QSignalBlocker(self._list):  # Or it would point at the old problems as they go.
            self._list.clear()
        self.problems = problems
        for problem in problems:
            symbol = (
                icon("mdi6.alert-octagon", "error")
                if problem.blocks
                else icon("mdi6.alert", "warning")
            )
            QListWidgetItem(symbol, problem.message, self._list)
        # Some may be scrolled out of sight, and signing anyway passes them all.
        self._count.setText(self.tr("{} things to check (Up, Down)").format(len(problems)))
        self._count.setVisible(len(problems) > 1)
        question = self.tr("Confirm that you have checked what the model cannot assess: {}.")
        self._question.setText(question.format(listed(not_assessed).lower()))
        self._question.setVisible(bool(not_assessed) and not self._is_blocked)
        self._confirm.setText(self._confirm_text(is_final))
        self._confirm.setVisible(not self._is_blocked)
        self._back.setVisible(self._is_blocked or not problems)
        for widget in (self._list, self._mend):
            widget.setVisible(bool(problems))
        for button, is_primary in ((self._mend, bool(problems)), (self._confirm, not problems)):
            button.setProperty("role", "primary" if is_primary else "")
            button.style().polish(button)
        messages = [problem.message for problem in problems]
        self.setAccessibleName(" ".join([*messages, self._question.text() if not_assessed else ""]))
        self._just_asked.start(QApplication.doubleClickInterval())
        self.show()
        self.setFocus()
        self._list.setCurrentRow(0)
        self._fit_list()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_list()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._released_at = event.timestamp()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            # X11 repeats a key as a release and a press at one instant, which Qt can miss.
            if not (event.isAutoRepeat() or 0 < event.timestamp() == self._released_at):
                self._on_enter(event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier)
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.problems:
            step = 1 if event.key() == Qt.Key.Key_Down else -1
            self._list.setCurrentRow((self._list.currentRow() + step) % len(self.problems))
        elif event.key() == Qt.Key.Key_Escape:
            self.dismissed.emit()
        else:
            super().keyPressEvent(event)

    @property
    def _is_blocked(self) -> bool:
        return any(problem.blocks for problem in self.problems)

    def _confirm_text(self, is_final: bool) -> str:
        if self.problems and is_final:
            return self.tr("Sign anyway (Shift+Enter)")
        if self.problems:
            return self.tr("Mark preliminary (Shift+Enter)")
        if is_final:
            return self.tr("Confirm and sign (Enter)")
        return self.tr("Confirm as preliminary (Enter)")

    def _on_clicked(self, act: Callable[[], object]) -> None:
        if not self._just_asked.isActive():  # Else it is the rest of a double click on Sign.
            act()

    def _on_enter(self, modifiers: Qt.KeyboardModifier) -> None:
        if not modifiers and self.problems:
            self._choose()
        elif not modifiers or (
            modifiers == Qt.KeyboardModifier.ShiftModifier
            and self.problems
            and not self._is_blocked
        ):
            self.confirmed.emit()

    def _point(self, row: int) -> None:
        if row >= 0:
            self.pointed_at.emit(self.problems[row])

    def _choose(self) -> None:
        self.chosen.emit(self.problems[self._list.currentRow()])

    def _fit_list(self) -> None:
        self._list.doItemsLayout()
        rows = (
            self._list.visualItemRect(self._list.item(row)) for row in range(self._list.count())
        )
        most = _MOST_LINES * self.fontMetrics().lineSpacing()
        self._list.setFixedHeight(min(sum(row.height() for row in rows) + 2, most))
