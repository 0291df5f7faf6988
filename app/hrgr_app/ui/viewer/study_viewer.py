"""The viewer as the rest of the window uses it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QHideEvent, QShowEvent
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from hrgr_app.ui.viewer.room import Room
from hrgr_app.ui.viewer.shown_view import ShownView

__all__ = ["ShownView", "StudyViewer"]


class StudyViewer(QWidget):
    """Shows decoded images; it reads no file and stores nothing."""

    view_corrected = Signal(int, object)
    """An image's id and the `View` that the user says it is. A swap sends one for each image."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.room = Room(self)
        self._bring_back = QPushButton(self.tr("Bring the images back here"), self)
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
        self.room.show_views(views, self.tr("This study has no images."))

    def show_loading(self) -> None:
        self.show_message(self.tr("Loading images…"))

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

    def _toggle_detached(self) -> None:
        if self.room.isWindow():
            self._attach()
        else:
            self._detach()

    def _detach(self) -> None:
        self._layout.removeWidget(self.room)
        self.room.setWindowFlags(Qt.WindowType.Window)
        self.room.setWindowTitle(self.tr("Images"))
        other = next((s for s in QGuiApplication.screens() if s is not self.screen()), None)
        if other:
            self.room.setGeometry(other.availableGeometry())
            self.room.showMaximized()
        else:
            self.room.show()
        self._bring_back.show()
        self._focus_room()

    def _attach(self) -> None:
        self._bring_back.hide()
        self.room.setWindowState(Qt.WindowState.WindowNoState)
        self.room.setWindowFlags(Qt.WindowType.Widget)
        self._layout.insertWidget(0, self.room)
        self.room.show()
        self._focus_room()

    def _focus_room(self) -> None:
        self.room.activateWindow()
        self.room.setFocus()
        self.room.refresh()
