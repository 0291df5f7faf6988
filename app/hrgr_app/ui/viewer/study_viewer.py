"""The viewer as the rest of the window uses it, docked or in a window of its own."""

from collections.abc import Sequence

from PySide6.QtCore import QByteArray, QPoint, QRect, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QGuiApplication, QHideEvent, QScreen, QShowEvent
from PySide6.QtWidgets import QPushButton, QWidget

from hrgr_app.ui.common.boxes import vbox
from hrgr_app.ui.viewer.canvas import ShownView
from hrgr_app.ui.viewer.panel import ViewerPanel
from hrgr_core.translation import tr

_UNLIMITED = 2**24 - 1  # Qt's QWIDGETSIZE_MAX.


class StudyViewer(QWidget):
    """Holds the viewer panel in the main window, or a button that brings it back from its own."""

    view_corrected = Signal(int, object)
    """Emitted with an image's id and the `View` that the reader gave it.

    A swap emits it for each image.
    """
    moved = Signal()
    """Emitted when the images have gone to their own window, or come back."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.panel = ViewerPanel(self)
        self.place = QByteArray()
        """Where the images' own window last was."""
        self._bring_back = QPushButton(tr("Bring the\nimages back"), self)
        self._bring_back.hide()
        self._layout = vbox(self.panel, parent=self, margins=0)
        self._layout.addWidget(self._bring_back, alignment=Qt.AlignmentFlag.AlignCenter)
        self.setFocusProxy(self.panel)

        for grid in (self.panel.comparison.current, self.panel.comparison.prior):
            grid.view_corrected.connect(self.view_corrected)
        self.panel.detach_toggled.connect(self._toggle_detached)
        # Queued, since Qt hides a closed window after its close event.
        self.panel.closed.connect(self._attach, Qt.ConnectionType.QueuedConnection)
        self._bring_back.clicked.connect(self._attach)
        self.panel.show_views([])

    def show_views(self, views: Sequence[ShownView]) -> None:
        """Show the views, frontal first. Those already shown keep their window and zoom."""
        self.panel.show_views(views, tr("This study has no images."))

    def put_above_images(self, widget: QWidget) -> None:
        self._layout.insertWidget(0, widget)

    def clear(self) -> None:
        """Take the images away, so that none stays beside another patient's report.

        The buttons follow with `show_loading` or `show_views`, since most stay as they are.
        """
        with QSignalBlocker(self.panel.comparison):
            self.panel.show_views([])

    def show_loading(self) -> None:
        self.panel.show_views([], tr("Loading images…"))

    def hideEvent(self, event: QHideEvent) -> None:
        # The images must not stay up on the other monitor once their report is out of sight.
        if self.panel.isWindow() and not event.spontaneous():
            self.panel.hide()

    def showEvent(self, event: QShowEvent) -> None:
        self.panel.show()

    def other_screen(self) -> QScreen | None:
        return next((s for s in QGuiApplication.screens() if s is not self.screen()), None)

    def detach(self, *, takes_focus: bool = True) -> None:
        """Move the images to their own window: where it last was, on another monitor, or here."""
        panel, here = self.panel, QRect(self.mapToGlobal(QPoint()), self.size())
        other, had_letters = self.other_screen(), panel.takes_letters
        if panel.hasFocus():  # Qt would leave this window's focus on whatever box comes next.
            panel.left.emit()
        self._layout.removeWidget(panel)
        panel.setWindowFlags(Qt.WindowType.Window)
        panel.setWindowTitle(tr("Images"))
        panel.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating, not takes_focus)
        if not panel.restoreGeometry(self.place):
            panel.setGeometry(other.availableGeometry() if other else here)
            if other:
                panel.setWindowState(Qt.WindowState.WindowMaximized)
        self._bring_back.show()
        if other:  # The report takes the rest; on one monitor it would slide under the images.
            self.setMaximumWidth(self._bring_back.sizeHint().width() + 24)
        self._after_moving(takes_focus=takes_focus, had_letters=had_letters)

    def _toggle_detached(self) -> None:
        if self.panel.isWindow():
            self._attach()
        else:
            self.detach()

    def _attach(self) -> None:
        self.place, had_letters = self.panel.saveGeometry(), self.panel.takes_letters
        self._bring_back.hide()
        self.setMaximumWidth(_UNLIMITED)
        self.panel.setWindowState(Qt.WindowState.WindowNoState)
        self.panel.setWindowFlags(Qt.WindowType.Widget)
        self._layout.insertWidget(0, self.panel)
        self._after_moving(takes_focus=True, had_letters=had_letters)

    def _after_moving(self, *, takes_focus: bool, had_letters: bool) -> None:
        self.moved.emit()
        self.panel.show()
        self.panel.refresh()
        if takes_focus and had_letters:
            self.panel.take_letters()
        elif takes_focus:
            self.panel.activateWindow()
            self.panel.setFocus()
