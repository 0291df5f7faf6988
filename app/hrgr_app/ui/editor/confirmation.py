"""The list of problems before signing. It sits under the report, so the images stay in sight."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QWidget,
)

from hrgr_app.ui.common.boxes import STRETCH, hbox, vbox
from hrgr_app.ui.common.theme import colour, icon
from hrgr_app.ui.common.widgets import text_label
from hrgr_core.reports.problems import Problem
from hrgr_core.translation import tr

_MAX_LINES = 10


class Confirmation(QFrame):
    """Lists the problems before signing. Enter goes to one, and Shift+Enter acknowledges one."""

    confirmed = Signal()
    """Emitted when the last problem has been acknowledged."""
    dismissed = Signal()
    pointed_at = Signal(object)
    """Emitted with the `Problem` that is to be shown in the text."""
    chosen = Signal(object)
    """Emitted with the `Problem` that the radiologist wants to fix."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setObjectName("confirmation")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.problems: Sequence[Problem] = ()
        self._waiting: list[int] = []
        """The rows that are not yet acknowledged."""
        self._is_final = True
        self._released_at = 0
        self._just_clicked = QTimer(self, singleShot=True)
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
        self._back = QPushButton(tr("Back (Esc)"))
        self._back.clicked.connect(self.dismissed)
        self._fix = QPushButton(tr("Fix (Enter)"))
        self._fix.setProperty("role", "primary")
        self._fix.clicked.connect(lambda: self._on_clicked(self._choose))
        self.acknowledge_button = QPushButton()
        self.acknowledge_button.clicked.connect(lambda: self._on_clicked(self._acknowledge))
        buttons = hbox(STRETCH)
        # The last lies where the Sign button was, so a click from habit must not pass a problem.
        for button in (self._back, self.acknowledge_button, self._fix):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            buttons.addWidget(button)
        vbox(self._count, self._list, buttons, parent=self, margins=8)
        self.hide()

    def ask(self, problems: Sequence[Problem], *, is_final: bool) -> None:
        """Show the problems of a report that is to be signed, or else marked preliminary."""
        with QSignalBlocker(self._list):  # Or it would point at the old problems as they go.
            self._list.clear()
        self.problems, self._is_final = problems, is_final
        self._waiting = list(range(len(problems)))
        for problem in problems:
            symbol = (
                icon("mdi6.alert-octagon", "error")
                if problem.blocks
                else icon("mdi6.alert", "warning")
            )
            QListWidgetItem(symbol, problem.message, self._list)
        self._count.setVisible(len(problems) > 1)
        self.acknowledge_button.setVisible(not self._is_blocked)
        self._back.setVisible(self._is_blocked)
        self.setAccessibleName(" ".join(problem.message for problem in problems))
        self._just_clicked.start(QApplication.doubleClickInterval())
        self._show_progress()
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
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            step = 1 if event.key() == Qt.Key.Key_Down else -1
            self._list.setCurrentRow((self._list.currentRow() + step) % len(self.problems))
        elif event.key() == Qt.Key.Key_Escape:
            self.dismissed.emit()
        else:
            super().keyPressEvent(event)

    @property
    def _is_blocked(self) -> bool:
        return any(problem.blocks for problem in self.problems)

    def _show_progress(self) -> None:
        count = tr("{} of {} still to check (Up, Down)")
        self._count.setText(count.format(len(self._waiting), len(self.problems)))
        if len(self._waiting) > 1:
            words = tr("Acknowledge (Shift+Enter)")
        elif self._is_final:
            words = tr("Sign anyway (Shift+Enter)")
        else:
            words = tr("Mark preliminary (Shift+Enter)")
        self.acknowledge_button.setText(words)

    def _on_clicked(self, act: Callable[[], object]) -> None:
        if not self._just_clicked.isActive():  # Else it is the rest of a double click.
            self._just_clicked.start(QApplication.doubleClickInterval())
            act()

    def _on_enter(self, modifiers: Qt.KeyboardModifier) -> None:
        if not modifiers:
            self._choose()
        elif modifiers == Qt.KeyboardModifier.ShiftModifier and not self._is_blocked:
            self._acknowledge()

    def _acknowledge(self) -> None:
        """Acknowledge the problem that is selected, and select the next."""
        if (row := self._list.currentRow()) in self._waiting:
            self._waiting.remove(row)
            self._list.item(row).setIcon(icon("mdi6.check", "muted"))
            self._list.item(row).setForeground(colour("muted"))
        if self._waiting:
            self._list.setCurrentRow(self._waiting[0])
            self._show_progress()
        else:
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
        most = _MAX_LINES * self.fontMetrics().lineSpacing()
        self._list.setFixedHeight(min(sum(row.height() for row in rows) + 2, most))
