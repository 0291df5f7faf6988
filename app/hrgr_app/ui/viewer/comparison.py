"""The open study's images and, when it is asked for, an earlier study beside them."""

from collections.abc import Mapping, Sequence
from datetime import date

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QPlainTextEdit, QSizePolicy, QWidget

from hrgr_app.ui.viewer.lightbox import Lightbox
from hrgr_app.ui.viewer.shown_view import ShownView
from hrgr_app.ui.viewer.tile import Tile
from hrgr_app.ui.widgets import ElidedLabel
from hrgr_core.imaging.header import Orientation
from hrgr_core.translation import tr

_REPORT_LINES = 6
_NARROWEST = 320


class Comparison(QWidget):
    """While two studies are up, each shows one view, and the two views are of one kind."""

    changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setMinimumWidth(_NARROWEST)
        self.current = Lightbox(self)
        self.earlier = Lightbox(self)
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
    def tiles(self) -> list[Tile]:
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

    def _other(self, lightbox: Lightbox) -> Lightbox:
        return self.earlier if lightbox is self.current else self.current

    def _match(self, leader: Lightbox) -> None:
        follower = self._other(leader)
        if leader.active and follower.active:
            tiles = (follower.active, *follower.tiles)
            if match := next((t for t in tiles if t.shown.view is leader.active.shown.view), None):
                follower.activate(match.shown.image_id)

    def take_side(self, lightbox: Lightbox) -> None:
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
