"""Words where an image would be."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QAction, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QGridLayout,
    QLabel,
    QMenu,
    QPlainTextEdit,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from hrgr_app.ui.common.widgets import ElidedLabel
from hrgr_app.ui.viewer import colours
from hrgr_app.ui.viewer.annotating import AnnotationModel
from hrgr_app.ui.viewer.canvas import ShownView, hanging_order, swapped_views
from hrgr_core.annotations import Annotation
from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.views import ImageKind, View
from hrgr_core.measurements import Measurement, measure
from hrgr_core.translation import tr


# MERGED message: Words where an image would be.
class _Placeholder(QLabel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("message")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setWordWrap(True)
        # A long file name must not widen the viewer.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)


# MERGED tile: One view's place in the viewer: its name, and its image or the reason that there is none.
class Viewport(QWidget):
    used = Signal(int)
    double_clicked = Signal(int)
    view_chosen = Signal(int, object)

    def __init__(self, shown: ShownView, sheet: AnnotationModel, parent: QWidget) -> None:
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
            message = _Placeholder(self)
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


# MERGED lightbox: The grid of a study's views, one of which is active and may be enlarged.
class ViewportGrid(QWidget):
    changed = Signal()
    used = Signal(object)
    """The mouse is at work in this lightbox."""
    pressed = Signal()
    enlarge_toggled = Signal()
    reframed = Signal()
    menu_wanted = Signal(QPoint, bool)
    view_corrected = Signal(int, object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.tiles: list[Viewport] = []
        self.active: Viewport | None = None
        self.enlarged = False
        self.sheet = AnnotationModel(self)
        self.message = _Placeholder(self)
        self.sheet.changed.connect(self.changed)

    def show_views(self, views: Sequence[ShownView], otherwise: str = "") -> None:
        """A picture that is already up keeps its window and zoom."""
        old = {tile.shown.image_id: tile for tile in self.tiles}
        self.tiles = [
            self._tile_for(shown, old.get(shown.image_id)) for shown in hanging_order(views)
        ]
        # A raw or derived image that came first gives way to the ordinary one.
        is_superseded = (
            self.active is not None
            and self.active.shown.kind is not ImageKind.ORDINARY
            and any(shown.image_id not in old for shown in views)
        )
        if is_superseded:
            self.sheet.select(None)
        if self.active not in self.tiles or is_superseded:
            readable = [tile for tile in self.tiles if tile.canvas]
            self.active = next(iter(readable + self.tiles), None)
        for tile in old.values():
            if tile not in self.tiles:
                tile.hide()
                tile.deleteLater()
        self.message.setText(otherwise)
        self.message.setVisible(not views)
        # A view that has just arrived must not hide behind an enlarged one.
        self.set_enlarged(self.enlarged and set(self.tiles) == set(old.values()))

    def stand(self, turns: Mapping[int, Orientation]) -> None:
        """Stand each image as the model turned it, by image id, or else as its header says."""
        for tile in self.tiles:
            if tile.canvas:
                tile.canvas.viewport.stand(turns.get(tile.shown.image_id))
                tile.canvas.update()

    def activate(self, image_id: int) -> None:
        tile = self._tile_of(image_id)
        if tile and tile is not self.active:
            self.active = tile
            # Delete must never act on an annotation that is out of sight.
            if self.sheet.selected and self.sheet.selected.image_id != image_id:
                self.sheet.select(None)
            self._arrange()

    def activate_next(self, step: int) -> None:
        if self.active:
            index = (self.tiles.index(self.active) + step) % len(self.tiles)
            self.activate(self.tiles[index].shown.image_id)

    def set_enlarged(self, enlarged: bool) -> None:
        self.enlarged = enlarged and len(self.tiles) > 1
        self._arrange()

    def swap(self) -> None:
        if self.active:
            self._correct(swapped_views([tile.shown for tile in self.tiles], self.active.shown))

    def measurement(self, annotation: Annotation) -> Measurement | None:
        tile = self._tile_of(annotation.image_id)
        if tile is None or tile.shown.radiograph is None:
            return None
        return measure(annotation, tile.shown.radiograph.header, tile.shown.view)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.message.setGeometry(self.rect())
        self._arrange()

    def _tile_of(self, image_id: int) -> Viewport | None:
        return next((tile for tile in self.tiles if tile.shown.image_id == image_id), None)

    def _tile_for(self, shown: ShownView, old: Viewport | None) -> Viewport:
        if old and old.holds_same_picture(shown):
            old.relabel(shown)
            return old
        tile = Viewport(shown, self.sheet, self)
        tile.used.connect(self._on_used)
        tile.double_clicked.connect(self._on_double_clicked)
        tile.view_chosen.connect(self._correct_one)
        if tile.canvas:
            tile.canvas.pressed.connect(self.pressed)
            tile.canvas.reframed.connect(self.reframed)
            tile.canvas.menu_wanted.connect(self.menu_wanted)
        return tile

    def _on_used(self, image_id: int) -> None:
        self.used.emit(self)
        self.activate(image_id)

    def _on_double_clicked(self, image_id: int) -> None:
        self._on_used(image_id)
        self.enlarge_toggled.emit()

    def _correct_one(self, image_id: int, view: View) -> None:
        self._correct({image_id: view})

    def _correct(self, corrections: dict[int, View]) -> None:
        self.show_views(
            [
                replace(shown, view=corrections[shown.image_id], is_guess=False)
                if shown.image_id in corrections
                else shown
                for shown in (tile.shown for tile in self.tiles)
            ]
        )
        for image_id, view in corrections.items():
            self.view_corrected.emit(image_id, view)

    def _arrange(self) -> None:
        visible = [self.active] if self.enlarged and self.active else self.tiles
        columns = self._columns(len(visible))
        rows = math.ceil(len(visible) / columns)
        for index, tile in enumerate(visible):
            row, column = divmod(index, columns)
            left, right = (self.width() * edge // columns for edge in (column, column + 1))
            top, bottom = (self.height() * edge // rows for edge in (row, row + 1))
            tile.setGeometry(QRect(left, top, right - left, bottom - top))
        for number, tile in enumerate(self.tiles, start=1):
            tile.show_place((number, len(self.tiles)) if self.enlarged else None)
            tile.setVisible(tile in visible)
        self.changed.emit()

    def _columns(self, count: int) -> int:
        """As many as make square images largest; a pair stacks only in a tall, narrow space."""
        if count <= 2:
            return 2 if count == 2 and self.height() < 1.4 * self.width() else 1
        return max(
            range(count, 1, -1),
            key=lambda columns: min(
                self.width() / columns, self.height() / math.ceil(count / columns)
            ),
        )


# MERGED comparison: The open study's images and, when it is asked for, an earlier study beside them.
_REPORT_LINES = 6
_NARROWEST = 320


class Comparison(QWidget):
    """While two studies are up, each shows one view, and the two views are of one kind."""

    changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setMinimumWidth(_NARROWEST)
        self.current = ViewportGrid(self)
        self.earlier = ViewportGrid(self)
        self.side = self.current
        """The one that keys act on."""
        self.earlier_date: date | None = None
        self.moves_together = True
        self.current_heading = _heading("currentHeading")
        self.earlier_heading = _heading("earlierHeading")
        self.report = QPlainTextEdit(readOnly=True)
        self.report.setObjectName("earlierReport")
        self.report.setAccessibleName(tr("The earlier study's report"))
        self.report.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(0)
        self._grid.addWidget(self.current_heading, 0, 0)
        self._grid.addWidget(self.earlier_heading, 0, 1)
        self._grid.addWidget(self.current, 1, 0)
        self._grid.addWidget(self.earlier, 1, 1)
        self._grid.addWidget(self.report, 2, 0, 1, 2)
        self._grid.setRowStretch(1, 1)
        self._grid.setColumnStretch(0, 1)
        for lightbox in (self.current, self.earlier):
            lightbox.changed.connect(self._pair)
            lightbox.changed.connect(self.changed)
            lightbox.reframed.connect(self._repaint_pair)
            lightbox.used.connect(self.take_side)
            lightbox.enlarge_toggled.connect(self.toggle_enlarged)
        self._lay_out()

    @property
    def tiles(self) -> list[Viewport]:
        return [*self.current.tiles, *self.earlier.tiles]

    def open_earlier(self, day: date, heading: str, current_heading: str, report: str) -> None:
        """Its images follow, with `show_earlier`."""
        if self.earlier_date is None:
            self.current.set_enlarged(True)
        self.earlier_date, self.side = day, self.current
        self.earlier_heading.setText(heading)
        self.current_heading.setText(current_heading)
        self.report.setPlainText(report)
        lines = _REPORT_LINES if "\n" in report else 1
        self.report.setFixedHeight(lines * self.report.fontMetrics().lineSpacing() + 14)
        self.earlier.sheet.begin(is_fixed=True)
        self.earlier.show_views([], tr("Loading images…"))
        self._lay_out()

    def show_earlier(
        self, views: Sequence[ShownView], turns: Mapping[int, Orientation] | None = None
    ) -> None:
        self.earlier.show_views(views, tr("This study has no images."))
        self.earlier.stand(turns or {})
        self.earlier.set_enlarged(self.current.enlarged or len(self.current.tiles) == 1)
        self._match(self.current)
        canvas = self.earlier.active.canvas if self.earlier.active else None
        if canvas and canvas.viewport.companion:
            canvas.viewport.frame_like(canvas.viewport.companion)

    def close_earlier(self) -> None:
        if self.earlier_date is not None:
            self.earlier_date, self.side = None, self.current
            self.report.clear()
            self.earlier.show_views([])
            self.earlier.sheet.begin(is_fixed=True)
            self.current.set_enlarged(False)
            self._lay_out()

    def toggle_enlarged(self) -> None:
        enlarged = not (self.current.enlarged or self.earlier.enlarged)
        for lightbox in (self.current, self.earlier):
            lightbox.set_enlarged(enlarged)
        self._match(self.side)

    def next_view(self, step: int) -> None:
        if len(self.side.tiles) < 2 and len(self._other(self.side).tiles) > 1:
            self.switch_sides()
        self.side.activate_next(step)
        self._match(self.side)

    def switch_sides(self) -> None:
        self.take_side(self._other(self.side))

    def toggle_together(self) -> None:
        self.moves_together = not self.moves_together
        self._pair()

    def _pair(self) -> None:
        """Only views of one kind move together."""
        for tile in self.tiles:
            if tile.canvas:
                tile.canvas.viewport.companion = None
        now, then = self.current.active, self.earlier.active
        if not (self.moves_together and now and then and now.shown.view is then.shown.view):
            return
        if now.canvas and then.canvas:
            one, other = now.canvas.viewport, then.canvas.viewport
            one.companion, other.companion = other, one

    def _repaint_pair(self) -> None:
        for tile in (self.current.active, self.earlier.active):
            if tile and tile.canvas and tile.canvas.viewport.companion:
                tile.canvas.update()

    def _other(self, lightbox: ViewportGrid) -> ViewportGrid:
        return self.earlier if lightbox is self.current else self.current

    def _match(self, leader: ViewportGrid) -> None:
        follower = self._other(leader)
        if leader.active and follower.active:
            tiles = (follower.active, *follower.tiles)
            if match := next((t for t in tiles if t.shown.view is leader.active.shown.view), None):
                follower.activate(match.shown.image_id)

    def take_side(self, lightbox: ViewportGrid) -> None:
        if lightbox is not self.side:
            left, self.side = self.side, lightbox
            left.sheet.select(None)

    def _lay_out(self) -> None:
        is_open = self.earlier_date is not None
        for widget in (self.current_heading, self.earlier_heading, self.earlier, self.report):
            widget.setVisible(is_open)
        self._grid.setColumnStretch(1, int(is_open))
        self.changed.emit()


def _heading(name: str) -> ElidedLabel:
    heading = ElidedLabel()
    heading.setObjectName(name)
    heading.setAlignment(Qt.AlignmentFlag.AlignCenter)
    heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    heading.setContentsMargins(6, 4, 6, 4)
    return heading
