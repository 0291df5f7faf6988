"""Laying out images: one viewport, the grid of a study's viewports, and two grids side by side."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QAction, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QGridLayout,
    QLabel,
    QPlainTextEdit,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from hrgr_app.ui.common.boxes import vbox
from hrgr_app.ui.common.widgets import ElidedLabel, restyle
from hrgr_app.ui.viewer import colours
from hrgr_app.ui.viewer.annotating import AnnotationModel
from hrgr_app.ui.viewer.canvas import Canvas, ShownView
from hrgr_app.ui.viewer.view_state import ViewSnapshot
from hrgr_core.annotations import Annotation, patient_side
from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.views import ImageKind, View
from hrgr_core.measurements import Measurement, measure
from hrgr_core.reports.sides import AnnotatedSide
from hrgr_core.translation import tr

_REPORT_LINES = 6
_MIN_WIDTH = 320
_REMEMBERED_IMAGES = 200


class Viewport(QWidget):
    """One image's place in the viewer: its view's name, and its canvas or why there is none."""

    used = Signal(int)
    """Emitted with the image's id when the mouse acts on it."""
    double_clicked = Signal(int)
    view_chosen = Signal(int, object)
    """Emitted with the image's id and the `View` that the reader chose from its menu."""

    def __init__(self, shown: ShownView, annotations: AnnotationModel, parent: QWidget) -> None:
        super().__init__(parent)
        self.shown = shown
        self.canvas = (
            Canvas(shown, shown.radiograph, annotations, self) if shown.radiograph else None
        )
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

        layout = vbox(parent=self, margins=1, spacing=0)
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

    def holds_same_image(self, shown: ShownView) -> bool:
        mine, other = self.shown.radiograph, shown.radiograph
        if mine is None or other is None:
            return mine is other and self.shown.problem == shown.problem
        return (mine.header, mine.pixel_hash) == (other.header, other.pixel_hash)

    def relabel(self, shown: ShownView) -> None:
        """Take a new description of the same image, and show its name."""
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
        restyle(self.label, "doubtful", guessed or is_unusual)

    def show_place(self, place: tuple[int, int] | None) -> None:
        """Show which of how many views this is, while the others are out of sight."""
        if place != self._place:
            self._place = place
            self.relabel(self.shown)

    def set_outline(self, *, active: bool, focused: bool) -> None:
        chosen = colours.ACCENT if focused else colours.DISABLED
        before, self._outline = self._outline, chosen if active else colours.BAR
        if self._outline != before:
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
        label.setToolTip(tr("Set the view"))
        label.setProperty("doubtful", False)
        label.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        for view in (View.FRONTAL, View.LATERAL):  # A click lists the button's actions as a menu.
            label.addAction(self._names[view]).setData(view.value)
        label.triggered.connect(self._choose_view)
        return label

    def _choose_view(self, action: QAction) -> None:
        self.view_chosen.emit(self.shown.image_id, View(action.data()))

    def _announce_use(self) -> None:
        self.used.emit(self.shown.image_id)


class ViewportGrid(QWidget):
    """The viewports of one study, one of which is active and may be enlarged."""

    changed = Signal()
    """Emitted when the viewports, the active one or the annotations have changed."""
    used = Signal(object)
    """Emitted with this grid when the mouse acts in it."""
    pressed = Signal()
    enlarge_toggled = Signal()
    reframed = Signal()
    menu_wanted = Signal(QPoint, bool)
    view_corrected = Signal(int, object)
    """Emitted with an image's id and the `View` that the reader gave it."""

    def __init__(self, parent: QWidget, *, remembers: bool = False) -> None:
        """With `remembers`, an image that is shown again has the window and zoom that it had."""
        super().__init__(parent)
        self._remembers = remembers
        self._snapshots: dict[tuple[int, str], ViewSnapshot] = {}
        """By the image's id and the hash of its pixels, the oldest first."""
        self.viewports: list[Viewport] = []
        self.active: Viewport | None = None
        self.enlarged = False
        self.annotations = AnnotationModel(self)
        self.message = _Placeholder(self)
        self.annotations.changed.connect(self.changed)

    def show_views(self, views: Sequence[ShownView], otherwise: str = "") -> None:
        """Show the views, or the text `otherwise` if there are none.

        An image that is already shown keeps its window and zoom.
        """
        old = {viewport.shown.image_id: viewport for viewport in self.viewports}
        self.viewports = [
            self._viewport_for(shown, old.get(shown.image_id))
            for shown in sorted(views, key=_hanging_order)
        ]
        # A raw or derived image that came first gives way to the ordinary one.
        is_superseded = (
            self.active is not None
            and self.active.shown.kind is not ImageKind.ORDINARY
            and any(shown.image_id not in old for shown in views)
        )
        if is_superseded:
            self.annotations.select(None)
        if self.active not in self.viewports or is_superseded:
            readable = [viewport for viewport in self.viewports if viewport.canvas]
            self.active = next(iter(readable + self.viewports), None)
        for viewport in old.values():
            if viewport not in self.viewports:
                self._remember(viewport)
                viewport.hide()
                viewport.deleteLater()
        self.message.setText(otherwise)
        self.message.setVisible(not views)
        # A view that has just arrived must not hide behind an enlarged one.
        self.set_enlarged(self.enlarged and set(self.viewports) == set(old.values()))

    def set_upright(self, orientations: Mapping[int, Orientation]) -> None:
        """Orient each image as the model did, by image id, or else as its header says."""
        for viewport in self.viewports:
            if viewport.canvas:
                viewport.canvas.state.set_upright(orientations.get(viewport.shown.image_id))
                viewport.canvas.update()

    def activate(self, image_id: int) -> None:
        viewport = self.viewport_of(image_id)
        if viewport and viewport is not self.active:
            self.active = viewport
            # Delete must never act on an annotation that is out of sight.
            if self.annotations.selected and self.annotations.selected.image_id != image_id:
                self.annotations.select(None)
            self._arrange()

    def activate_next(self, step: int) -> None:
        if self.active:
            index = (self.viewports.index(self.active) + step) % len(self.viewports)
            self.activate(self.viewports[index].shown.image_id)

    def set_enlarged(self, enlarged: bool) -> None:
        self.enlarged = enlarged and len(self.viewports) > 1
        self._arrange()

    def swap(self) -> None:
        """Swap the views of a lone frontal and lateral pair, or else change the active image's."""
        shown = [viewport.shown for viewport in self.viewports]
        if self.active and sorted(each.view for each in shown) != [View.FRONTAL, View.LATERAL]:
            shown = [self.active.shown]
        other = {View.FRONTAL: View.LATERAL}
        if shown:
            self._set_views({each.image_id: other.get(each.view, View.FRONTAL) for each in shown})

    def measurement(self, annotation: Annotation) -> Measurement | None:
        viewport = self.viewport_of(annotation.image_id)
        if viewport is None or viewport.shown.radiograph is None:
            return None
        return measure(annotation, viewport.shown.radiograph.header, viewport.shown.view)

    def annotated_sides(self) -> list[AnnotatedSide]:
        """Return each annotation that marks a finding, or has a side and a linked sentence."""
        sides = ((each, self._side_of(each)) for each in self.annotations.by_uid.values())
        return [
            AnnotatedSide(annotation.sentence, side, annotation.finding)
            for annotation, side in sides
            if annotation.finding or (annotation.sentence and side)
        ]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.message.setGeometry(self.rect())
        self._arrange()

    def viewport_of(self, image_id: int) -> Viewport | None:
        return next(
            (viewport for viewport in self.viewports if viewport.shown.image_id == image_id), None
        )

    def _side_of(self, annotation: Annotation) -> str:
        viewport = self.viewport_of(annotation.image_id)
        if not (viewport and viewport.canvas and viewport.shown.view is View.FRONTAL):
            return ""
        state = viewport.canvas.state
        return patient_side(annotation, state.image.header, state.upright) or ""

    def _viewport_for(self, shown: ShownView, old: Viewport | None) -> Viewport:
        if old and old.holds_same_image(shown):
            old.relabel(shown)
            return old
        viewport = Viewport(shown, self.annotations, self)
        viewport.used.connect(self._on_used)
        viewport.double_clicked.connect(self._on_double_clicked)
        viewport.view_chosen.connect(self._set_view)
        if viewport.canvas:
            state = viewport.canvas.state
            if saved := self._snapshots.pop((shown.image_id, state.image.pixel_hash), None):
                state.restore(saved)
            viewport.canvas.pressed.connect(self.pressed)
            viewport.canvas.reframed.connect(self.reframed)
            viewport.canvas.menu_wanted.connect(self.menu_wanted)
        return viewport

    def _remember(self, viewport: Viewport) -> None:
        if self._remembers and viewport.canvas:
            state = viewport.canvas.state
            self._snapshots[viewport.shown.image_id, state.image.pixel_hash] = state.snapshot()
            if len(self._snapshots) > _REMEMBERED_IMAGES:
                del self._snapshots[next(iter(self._snapshots))]

    def _on_used(self, image_id: int) -> None:
        self.used.emit(self)
        self.activate(image_id)

    def _on_double_clicked(self, image_id: int) -> None:
        self._on_used(image_id)
        self.enlarge_toggled.emit()

    def _set_view(self, image_id: int, view: View) -> None:
        self._set_views({image_id: view})

    def _set_views(self, new_views: dict[int, View]) -> None:
        self.show_views(
            [
                replace(shown, view=new_views[shown.image_id], is_guess=False)
                if shown.image_id in new_views
                else shown
                for shown in (viewport.shown for viewport in self.viewports)
            ]
        )
        for image_id, view in new_views.items():
            self.view_corrected.emit(image_id, view)

    def _arrange(self) -> None:
        visible = [self.active] if self.enlarged and self.active else self.viewports
        columns = self._columns(len(visible))
        rows = math.ceil(len(visible) / columns)
        for index, viewport in enumerate(visible):
            row, column = divmod(index, columns)
            left, right = (self.width() * edge // columns for edge in (column, column + 1))
            top, bottom = (self.height() * edge // rows for edge in (row, row + 1))
            viewport.setGeometry(QRect(left, top, right - left, bottom - top))
        for number, viewport in enumerate(self.viewports, start=1):
            viewport.show_place((number, len(self.viewports)) if self.enlarged else None)
            viewport.setVisible(viewport in visible)
        self.changed.emit()

    def _columns(self, count: int) -> int:
        """Return how many columns make square images largest. A pair stacks only if narrow."""
        if count <= 2:
            return 2 if count == 2 and self.height() < 1.4 * self.width() else 1
        return max(
            range(count, 1, -1),
            key=lambda columns: min(
                self.width() / columns, self.height() / math.ceil(count / columns)
            ),
        )


class Comparison(QWidget):
    """The open study's images and, on request, a prior's images and report beside them.

    While both are shown, each shows one view, and the two views are of the same kind.
    """

    changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setMinimumWidth(_MIN_WIDTH)
        self.current = ViewportGrid(self, remembers=True)
        self.prior = ViewportGrid(self)
        self.active_grid = self.current
        """The grid that keys act on."""
        self.prior_date: date | None = None
        self.moves_together = True
        self.current_heading = _heading("currentHeading")
        self.prior_heading = _heading("priorHeading")
        self.report = QPlainTextEdit(readOnly=True)
        self.report.setObjectName("priorReport")
        self.report.setAccessibleName(tr("The prior study's report"))
        self.report.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(0)
        self._grid.addWidget(self.current_heading, 0, 0)
        self._grid.addWidget(self.prior_heading, 0, 1)
        self._grid.addWidget(self.current, 1, 0)
        self._grid.addWidget(self.prior, 1, 1)
        self._grid.addWidget(self.report, 2, 0, 1, 2)
        self._grid.setRowStretch(1, 1)
        self._grid.setColumnStretch(0, 1)
        for grid in (self.current, self.prior):
            grid.changed.connect(self._pair)
            grid.changed.connect(self.changed)
            grid.reframed.connect(self._repaint_pair)
            grid.used.connect(self.activate_grid)
            grid.enlarge_toggled.connect(self.toggle_enlarged)
        self._lay_out()

    @property
    def viewports(self) -> list[Viewport]:
        return [*self.current.viewports, *self.prior.viewports]

    def open_prior(self, day: date, heading: str, current_heading: str, report: str) -> None:
        """Show a prior's headings and report. Its images follow, with `show_prior`."""
        if self.prior_date is None:
            self.current.set_enlarged(True)
        self.prior_date, self.active_grid = day, self.current
        self.prior_heading.setText(heading)
        self.current_heading.setText(current_heading)
        self.report.setPlainText(report)
        lines = _REPORT_LINES if "\n" in report else 1
        self.report.setFixedHeight(lines * self.report.fontMetrics().lineSpacing() + 14)
        self.prior.annotations.begin(is_read_only=True)
        self.prior.show_views([], tr("Loading images…"))
        self._lay_out()

    def show_prior(
        self, views: Sequence[ShownView], orientations: Mapping[int, Orientation] | None = None
    ) -> None:
        self.prior.show_views(views, tr("This study has no images."))
        self.prior.set_upright(orientations or {})
        self.prior.set_enlarged(self.current.enlarged or len(self.current.viewports) == 1)
        self._match(self.current)
        canvas = self.prior.active.canvas if self.prior.active else None
        if canvas and canvas.state.linked:
            canvas.state.frame_like(canvas.state.linked)

    def close_prior(self) -> None:
        if self.prior_date is not None:
            self.prior_date, self.active_grid = None, self.current
            self.report.clear()
            self.prior.show_views([])
            self.prior.annotations.begin(is_read_only=True)
            self.current.set_enlarged(False)
            self._lay_out()

    def toggle_enlarged(self) -> None:
        enlarged = not (self.current.enlarged or self.prior.enlarged)
        for grid in (self.current, self.prior):
            grid.set_enlarged(enlarged)
        self._match(self.active_grid)

    def next_view(self, step: int) -> None:
        if len(self.active_grid.viewports) < 2 and len(self._other(self.active_grid).viewports) > 1:
            self.switch_grids()
        self.active_grid.activate_next(step)
        self._match(self.active_grid)

    def switch_grids(self) -> None:
        self.activate_grid(self._other(self.active_grid))

    def toggle_together(self) -> None:
        self.moves_together = not self.moves_together
        self._pair()

    def _pair(self) -> None:
        """Link the two active images' zoom and pan, if they are of the same view."""
        for viewport in self.viewports:
            if viewport.canvas:
                viewport.canvas.state.linked = None
        now, then = self.current.active, self.prior.active
        if not (self.moves_together and now and then and now.shown.view is then.shown.view):
            return
        if now.canvas and then.canvas:
            one, other = now.canvas.state, then.canvas.state
            one.linked, other.linked = other, one

    def _repaint_pair(self) -> None:
        for viewport in (self.current.active, self.prior.active):
            if viewport and viewport.canvas and viewport.canvas.state.linked:
                viewport.canvas.update()

    def _other(self, grid: ViewportGrid) -> ViewportGrid:
        return self.prior if grid is self.current else self.current

    def _match(self, leader: ViewportGrid) -> None:
        """Make the other grid show the view that `leader` shows."""
        follower = self._other(leader)
        if leader.active and follower.active:
            viewports = (follower.active, *follower.viewports)
            if match := next(
                (t for t in viewports if t.shown.view is leader.active.shown.view), None
            ):
                follower.activate(match.shown.image_id)

    def activate_grid(self, grid: ViewportGrid) -> None:
        """Make the keys act on this grid, and deselect any annotation in the other."""
        if grid is not self.active_grid:
            left, self.active_grid = self.active_grid, grid
            left.annotations.select(None)

    def _lay_out(self) -> None:
        is_open = self.prior_date is not None
        for widget in (self.current_heading, self.prior_heading, self.prior, self.report):
            widget.setVisible(is_open)
        self._grid.setColumnStretch(1, int(is_open))
        self.changed.emit()


class _Placeholder(QLabel):
    """A text that stands where an image would be."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("message")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setWordWrap(True)
        # A long file name must not widen the viewer.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)


def _heading(name: str) -> ElidedLabel:
    heading = ElidedLabel()
    heading.setObjectName(name)
    heading.setAlignment(Qt.AlignmentFlag.AlignCenter)
    heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    heading.setContentsMargins(6, 4, 6, 4)
    return heading


def _hanging_order(shown: ShownView) -> tuple[bool, bool, int]:
    """Sort views frontal first, with derived images after them and raw ones last."""
    return (
        shown.kind is ImageKind.FOR_PROCESSING,
        shown.kind is not ImageKind.ORDINARY,
        (View.FRONTAL, View.LATERAL, View.UNKNOWN).index(shown.view),
    )
