"""What an input method sends to the field that has the focus."""

from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication


def compose(text):
    """On screen, and not yet entered."""
    QApplication.sendEvent(QApplication.focusWidget(), QInputMethodEvent(text, []))


def enter(text, spelling="pin'yin"):
    compose(spelling)
    event = QInputMethodEvent()
    event.setCommitString(text)
    QApplication.sendEvent(QApplication.focusWidget(), event)
    compose("")  # As Fcitx and IBus do.
