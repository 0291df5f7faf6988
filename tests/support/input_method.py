"""What an input method sends to the field that has the focus."""

from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication


def compose(text):
    """Show text as an input method does before it is entered."""
    QApplication.sendEvent(QApplication.focusWidget(), QInputMethodEvent(text, []))


def enter(text, spelling="pin'yin"):
    compose(spelling)
    event = QInputMethodEvent()
    event.setCommitString(text)
    QApplication.sendEvent(QApplication.focusWidget(), event)
    compose("")  # As Fcitx and IBus do.
