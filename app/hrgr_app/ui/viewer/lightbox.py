"""The grid of a study's views, one of which is active and may be enlarged."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from PySide6.QtCore import QPoint, QRect, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from hrgr_app.ui.viewer.message import ViewportLabel
from hrgr_app.ui.viewer.sheet import Sheet
from hrgr_app.ui.viewer.shown_view import ShownView, hang, swapped
from hrgr_app.ui.viewer.tile import Tile
from hrgr_core.annotations import Annotation
from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.views import ImageKind, View
from hrgr_core.measurements import Measurement, measure


class Lightbox(QWidget):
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
        self.tiles: list[Tile] = []
        self.active: Tile | None = None
        self.enlarged = False
        self.sheet = Sheet(self)
        self.message = ViewportLabel(self)
        self.sheet.changed.connect(self.changed)

    def show_views(self, views: Sequence[ShownView], otherwise: str = "") -> None:
        """A picture that is already up keeps its window and zoom."""
        old = {tile.shown.image_id: tile for tile in self.tiles}
        self.tiles = [self._tile_for(shown, old.get(shown.image_id)) for shown in hang(views)]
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
            self._correct(swapped([tile.shown for tile in self.tiles], self.active.shown))

    def measurement(self, annotation: Annotation) -> Measurement | None:
        tile = self._tile_of(annotation.image_id)
        if tile is None or tile.shown.radiograph is None:
            return None
        return measure(annotation, tile.shown.radiograph.header, tile.shown.view)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.message.setGeometry(self.rect())
        self._arrange()

    def _tile_of(self, image_id: int) -> Tile | None:
        return next((tile for tile in self.tiles if tile.shown.image_id == image_id), None)

    def _tile_for(self, shown: ShownView, old: Tile | None) -> Tile:
        if old and old.holds_same_picture(shown):
            old.relabel(shown)
            return old
        tile = Tile(shown, self.sheet, self)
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
