"""The viewer as the rest of the window uses it."""

from collections.abc import Sequence

from PySide6.QtCore import QByteArray, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QGuiApplication, QHideEvent, QScreen, QShowEvent
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from hrgr_app.ui.viewer.canvas import ShownView
from hrgr_app.ui.viewer.panel import ViewerPanel
from hrgr_core.translation import tr

__all__ = ["ShownView", "StudyViewer"]

_UNLIMITED = 2**24 - 1  # Qt's QWIDGETSIZE_MAX.


class StudyViewer(QWidget):
    """Shows decoded images; it reads no file and stores nothing."""

    view_corrected = Signal(int, object)
    """An image's id and the `View` that the user says it is. A swap sends one for each image."""
    moved = Signal()
    """The images went to their own window, or came back."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.room = ViewerPanel(self)
        self.place = QByteArray()
        """Where the images' own window last was."""
        self._bring_back = QPushButton(tr("Bring the\nimages back"), self)
        self._bring_back.hide()
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.addWidget(self.room)
        self._layout.addWidget(self._bring_back, alignment=Qt.AlignmentFlag.AlignCenter)
        self.setFocusProxy(self.room)

        for lightbox in (self.room.comparison.current, self.room.comparison.earlier):
            lightbox.view_corrected.connect(self.view_corrected)
        self.room.detach_toggled.connect(self._toggle_detached)
        # Queued, since Qt hides a closed window after its close event.
        self.room.closed.connect(self._attach, Qt.ConnectionType.QueuedConnection)
        self._bring_back.clicked.connect(self._attach)
        self.clear()

    def show_views(self, views: Sequence[ShownView]) -> None:
        """Hang the views, frontal then lateral. Those already up keep their window and zoom."""
        self.room.show_views(views, tr("This study has no images."))

    def put_above_images(self, widget: QWidget) -> None:
        self._layout.insertWidget(0, widget)

    def show_loading(self) -> None:
        self.show_message(tr("Loading images…"))

    def show_message(self, text: str) -> None:
        """Take the images down, so that none is left beside another patient's report."""
        self.room.show_views([], text)

    def clear(self) -> None:
        self.show_message("")

    def hideEvent(self, event: QHideEvent) -> None:
        # The images must not stay up on the other monitor once their report is out of sight.
        if self.room.isWindow() and not event.spontaneous():
            self.room.hide()

    def showEvent(self, event: QShowEvent) -> None:
        self.room.show()

    def other_screen(self) -> QScreen | None:
        return next((s for s in QGuiApplication.screens() if s is not self.screen()), None)

    def detach(self, *, takes_focus: bool = True) -> None:
        """To `place`; else to fill another monitor; else over where the images are now."""
        room, here = self.room, QRect(self.mapToGlobal(QPoint()), self.size())
        other, had_letters = self.other_screen(), room.takes_letters
        if room.hasFocus():  # Qt would leave this window's focus on whatever box comes next.
            room.left.emit()
        self._layout.removeWidget(room)
        room.setWindowFlags(Qt.WindowType.Window)
        room.setWindowTitle(tr("Images"))
        room.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating, not takes_focus)
        if not room.restoreGeometry(self.place):
            room.setGeometry(other.availableGeometry() if other else here)
            if other:
                room.setWindowState(Qt.WindowState.WindowMaximized)
        self._bring_back.show()
        if other:  # The report takes the rest; on one monitor it would slide under the images.
            self.setMaximumWidth(self._bring_back.sizeHint().width() + 24)
        self._after_moving(takes_focus=takes_focus, had_letters=had_letters)

    def _toggle_detached(self) -> None:
        if self.room.isWindow():
            self._attach()
        else:
            self.detach()

    def _attach(self) -> None:
        self.place, had_letters = self.room.saveGeometry(), self.room.takes_letters
        self._bring_back.hide()
        self.setMaximumWidth(_UNLIMITED)
        self.room.setWindowState(Qt.WindowState.WindowNoState)
        self.room.setWindowFlags(Qt.WindowType.Widget)
        self._layout.insertWidget(0, self.room)
        self._after_moving(takes_focus=True, had_letters=had_letters)

    def _after_moving(self, *, takes_focus: bool, had_letters: bool) -> None:
        self.moved.emit()
        self.room.show()
        self.room.refresh()
        if takes_focus and had_letters:
            self.room.take_letters()
        elif takes_focus:
            self.room.activateWindow()
            self.room.setFocus()
