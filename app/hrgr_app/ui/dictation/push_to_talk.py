"""The key and the button that are held to dictate."""

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import QPushButton, QWidget

from hrgr_app.ui.common.commands import key_names
from hrgr_app.ui.common.theme import colour, icon
from hrgr_core.translation import tr

# After any of these, the release goes to another program or to nobody.
_INTERRUPTIONS = (QEvent.Type.ApplicationDeactivate, QEvent.Type.WindowBlocked)
_LEVEL_HEIGHT = 3


class HeldKey(QObject):
    """A shortcut that also tells when it is let go, in any of the app's windows."""

    pressed = Signal()
    released = Signal()
    interrupted = Signal()
    """Emitted when the release can no longer be seen, as after a switch to another program."""

    def __init__(self, page: QWidget) -> None:
        """The key works while `page` is showing."""
        super().__init__(page)
        self._shortcut = QShortcut(page)
        self._shortcut.setContext(Qt.ShortcutContext.ApplicationShortcut)
        self._shortcut.setAutoRepeat(False)
        self._shortcut.activated.connect(self.pressed)

    def set_key(self, key: str) -> None:
        self._shortcut.setKey(QKeySequence(key))

    def watch(self, is_held: bool) -> None:
        """Start or stop looking for the release, which means seeing every event of the app."""
        if application := QCoreApplication.instance():
            (application.installEventFilter if is_held else application.removeEventFilter)(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyRelease and self._is_own(event):
            self.released.emit()
        elif event.type() in _INTERRUPTIONS:
            self.interrupted.emit()
        return False

    def _is_own(self, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.isAutoRepeat():
            return False
        key = self._shortcut.key()[0]  # type: ignore[index]
        # With a modifier let go first, the key itself may be reported as another.
        is_modifier = Qt.Key.Key_Shift <= event.key() <= Qt.Key.Key_Alt
        return bool(event.key() == key.key() or (is_modifier and key.keyboardModifiers()))


class TalkButton(QPushButton):
    """Is held to dictate, and shows whether the microphone is open and how loud the voice is."""

    def __init__(self) -> None:
        super().__init__()
        self.level = 0.0
        self.setProperty("role", "flat")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName(tr("Dictate"))

    def set_key(self, key: str) -> None:
        self.setToolTip(tr("Hold this button or {}, and speak").format(key_names(key)))
        # One width for every state, so that nothing moves.
        texts = (tr("Dictate"), tr("Listening"), tr("Writing…"))
        self.setFixedWidth(max(map(self.fontMetrics().horizontalAdvance, texts)) + 44)

    def show_state(self, *, is_listening: bool, is_writing: bool) -> None:
        if is_listening:
            text, symbol, shade = tr("Listening"), "mdi6.microphone", "error"
        elif is_writing:
            text, symbol, shade = tr("Writing…"), "mdi6.dots-horizontal", "info"
        else:
            text, symbol, shade = tr("Dictate"), "mdi6.microphone-outline", "muted"
        self.setText(text)
        self.setIcon(icon(symbol, shade))
        self.setStyleSheet(f"color: {colour(shade).name()};" if shade != "muted" else "")
        self.show_level(self.level if is_listening else 0)

    def show_level(self, level: float) -> None:
        self.level = level
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.level:
            top, width = self.height() - _LEVEL_HEIGHT, self.width() * self.level
            with QPainter(self) as painter:
                painter.fillRect(QRectF(0, top, width, _LEVEL_HEIGHT), colour("success"))
