"""One view's place in the viewer: its name, and its image or the reason that there is none."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from hrgr_app.ui.viewer import colours
from hrgr_app.ui.viewer.message import ViewportLabel
from hrgr_app.ui.viewer.sheet import Sheet
from hrgr_app.ui.viewer.shown_view import ShownView
from hrgr_core.imaging.views import ImageKind, View
from hrgr_core.translation import tr


class Tile(QWidget):
    used = Signal(int)
    double_clicked = Signal(int)
    view_chosen = Signal(int, object)

    def __init__(self, shown: ShownView, sheet: Sheet, parent: QWidget) -> None:
        super().__init__(parent)
        self.shown = shown
        from hrgr_app.ui.viewer.canvas import Canvas  # numpy and Pillow wait for the first image.

        self.canvas = Canvas(shown, shown.radiograph, sheet, self) if shown.radiograph else None
        self._place: tuple[int, int] | None = None
        self._outline = colours.BAR
        self._names = {
            View.FRONTAL: tr("Frontal"),
            View.LATERAL: tr("Lateral"),
            View.UNKNOWN: tr("Unknown view"),
        }
        self._kinds = {
            ImageKind.FOR_PROCESSING: tr("Raw (for processing)"),
            ImageKind.BONE: tr("Bone image"),
            ImageKind.SOFT_TISSUE: tr("Soft-tissue image"),
            ImageKind.SUBTRACTION: tr("Subtraction image"),
        }
        self.label = self._build_label()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(1, 1, 1, 1)
        layout.setSpacing(0)
        layout.addWidget(self.label, alignment=Qt.AlignmentFlag.AlignHCenter)
        if self.canvas:
            self.canvas.used.connect(self._announce_use)
            layout.addWidget(self.canvas, stretch=1)
        else:
            message = ViewportLabel(self)
            heading = tr("This view cannot be shown.")
            message.setText(f"{heading}\n\n{shown.problem}".strip())
            layout.addWidget(message, stretch=1)
        self.relabel(shown)

    def holds_same_picture(self, shown: ShownView) -> bool:
        mine, other = self.shown.radiograph, shown.radiograph
        if mine is None or other is None:
            return mine is other and self.shown.problem == shown.problem
        return (mine.header, mine.pixel_hash) == (other.header, other.pixel_hash)

    def relabel(self, shown: ShownView) -> None:
        self.shown = shown
        if self.canvas:
            self.canvas.shown = shown
        name = self._names[shown.view]
        guessed = shown.is_guess and shown.view is not View.UNKNOWN
        parts = [tr("{} (guessed)").format(name) if guessed else name]
        if shown.radiograph:
            header = shown.radiograph.header
            projections = {"PA": tr("PA"), "AP": tr("AP")}
            projection = projections.get(header.projection, header.projection)
            parts.append(projection if shown.view is View.FRONTAL else "")
            parts.append(tr("Portable") if header.portable else "")
            parts.append(self._kinds.get(header.kind, ""))
        else:
            parts.append(tr("Missing"))
        if self._place:
            parts.append(tr("view {} of {}").format(*self._place))
        words = " · ".join(filter(None, parts))
        self.setAccessibleName(words)
        self.label.setText(f"{words}  ▾")
        is_unusual = shown.radiograph is None or shown.kind is not ImageKind.ORDINARY
        self.label.setProperty("doubtful", guessed or is_unusual)
        self.label.style().polish(self.label)

    def show_place(self, place: tuple[int, int] | None) -> None:
        """Which of how many this is, while the others are out of sight."""
        if place != self._place:
            self._place = place
            self.relabel(self.shown)

    def set_outline(self, *, active: bool, focused: bool) -> None:
        chosen = colours.ACCENT if focused else colours.DISABLED
        self._outline = chosen if active else colours.BAR
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self._outline)
            painter.fillRect(self.rect().adjusted(1, 1, -1, -1), colours.BACKGROUND)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._announce_use()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit(self.shown.image_id)

    def _build_label(self) -> QToolButton:
        label = QToolButton(self)
        label.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        label.setToolTip(tr("Say which view this is"))
        label.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu = QMenu(label)
        for view in (View.FRONTAL, View.LATERAL):
            menu.addAction(self._names[view]).setData(view.value)
        menu.triggered.connect(self._choose_view)
        label.setMenu(menu)
        return label

    def _choose_view(self, action: QAction) -> None:
        self.view_chosen.emit(self.shown.image_id, View(action.data()))

    def _announce_use(self) -> None:
        self.used.emit(self.shown.image_id)
