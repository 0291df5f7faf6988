"""The grid of a study's views, one of which is active and may be enlarged."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRect, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from hrgr_app.ui.viewer.shown_view import ShownView, hang
from hrgr_app.ui.viewer.tile import Tile


class Lightbox(QWidget):
    changed = Signal()
    view_chosen = Signal(int, object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.tiles: list[Tile] = []
        self.active: Tile | None = None
        self.enlarged = False

    def show_views(self, views: Sequence[ShownView]) -> None:
        """A picture that is already up keeps its window and zoom."""
        old = {tile.shown.image_id: tile for tile in self.tiles}
        self.tiles = [self._tile_for(shown, old.get(shown.image_id)) for shown in hang(views)]
        for tile in old.values():
            if tile not in self.tiles:
                tile.hide()
                tile.deleteLater()
        if self.active not in self.tiles:
            readable = [tile for tile in self.tiles if tile.canvas]
            self.active = next(iter(readable + self.tiles), None)
        # A view that has just arrived must not hide behind an enlarged one.
        self.enlarged = self.enlarged and set(self.tiles) == set(old.values())
        self._arrange()

    def activate_next(self, step: int) -> None:
        if self.active:
            self.active = self.tiles[(self.tiles.index(self.active) + step) % len(self.tiles)]
            self._arrange()

    def toggle_enlarged(self) -> None:
        self.enlarged = not self.enlarged and len(self.tiles) > 1
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _tile_for(self, shown: ShownView, old: Tile | None) -> Tile:
        if old and old.holds_same_picture(shown):
            old.relabel(shown)
            return old
        tile = Tile(shown, self)
        tile.used.connect(self._activate)
        tile.double_clicked.connect(self._enlarge)
        tile.view_chosen.connect(self.view_chosen)
        return tile

    def _activate(self, image_id: int) -> None:
        tile = next((tile for tile in self.tiles if tile.shown.image_id == image_id), self.active)
        if tile is not self.active:
            self.active = tile
            self.changed.emit()

    def _enlarge(self, image_id: int) -> None:
        self._activate(image_id)
        self.toggle_enlarged()

    def _arrange(self) -> None:
        visible = [self.active] if self.enlarged and self.active else self.tiles
        columns = self._columns(len(visible))
        rows = math.ceil(len(visible) / columns)
        for index, tile in enumerate(visible):
            row, column = divmod(index, columns)
            left, right = (self.width() * edge // columns for edge in (column, column + 1))
            top, bottom = (self.height() * edge // rows for edge in (row, row + 1))
            tile.setGeometry(QRect(left, top, right - left, bottom - top))
        for tile in self.tiles:
            tile.setVisible(tile in visible)
        self.changed.emit()

    def _columns(self, count: int) -> int:
        """As many as make square images largest, but a pair always hangs side by side."""
        if count <= 2:
            return max(count, 1)
        return max(
            range(count, 1, -1),
            key=lambda columns: min(
                self.width() / columns, self.height() / math.ceil(count / columns)
            ),
        )
