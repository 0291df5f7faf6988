"""The one question before signing. It sits under the report, so the images stay in sight."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from hrgr_app.ui.widgets import text_label


class Confirmation(QFrame):
    confirmed = Signal()
    dismissed = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setObjectName("confirmation")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._released_at = 0
        self._question = text_label(role="strong", wraps=True)
        advice = self.tr("Confirm that you have checked the marked sentences on the images.")
        back = QPushButton(self.tr("Back (Esc)"))
        back.clicked.connect(self.dismissed)
        confirm = QPushButton(self.tr("Confirm and sign (Enter)"))
        confirm.setProperty("role", "primary")
        confirm.clicked.connect(self.confirmed)
        buttons = QHBoxLayout()
        buttons.addStretch()
        for button in (back, confirm):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            buttons.addWidget(button)
        column = QVBoxLayout(self)
        column.addWidget(self._question)
        column.addWidget(text_label(advice, wraps=True))
        column.addLayout(buttons)
        self.hide()

    def ask(self, findings: Sequence[str]) -> None:
        names = ", ".join(finding.replace("_", " ") for finding in findings)
        self._question.setText(self.tr("The model did not assess: {}.").format(names))
        self.setAccessibleName(self._question.text())
        self.show()
        self.setFocus()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._released_at = event.timestamp()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Only a fresh press of Enter alone: the signing key, held or repeated, must not confirm.
        is_alone = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            # X11 repeats a key as a release and a press at one instant, which Qt can miss.
            is_repeat = event.isAutoRepeat() or 0 < event.timestamp() == self._released_at
            if is_alone and not is_repeat:
                self.confirmed.emit()
        elif event.key() == Qt.Key.Key_Escape:
            self.dismissed.emit()
        else:
            super().keyPressEvent(event)
