"""The viewer panel: the toolbars and the images, and the dispatch of their actions."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QCloseEvent, QFocusEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from hrgr_app.ui.common.boxes import vbox
from hrgr_app.ui.viewer import colours
from hrgr_app.ui.viewer.actions import (
    ACTIONS_BY_ID,
    ActionScope,
    DragTool,
    ViewerAction,
    ViewerMode,
    action_for,
)
from hrgr_app.ui.viewer.canvas import Canvas, ShownView
from hrgr_app.ui.viewer.labelling import LabelEditor
from hrgr_app.ui.viewer.toolbars import AnnotationToolbar, ContextMenu, ImageToolbar
from hrgr_app.ui.viewer.view_state import ZOOM_STEP, ViewState, window_presets
from hrgr_app.ui.viewer.viewports import Comparison, ViewportGrid
from hrgr_core.annotations import AnnotationKind
from hrgr_core.imaging.radiograph import Window
from hrgr_core.translation import tr

_PAN_STEP = 60
_WINDOW_STEP = 20

_IMAGE_OPERATIONS: dict[str, Callable[[ViewState], None]] = {
    "next_preset": ViewState.next_preset,
    "invert": ViewState.invert,
    "fit": ViewState.fit,
    "reset": ViewState.reset,
    "flip": ViewState.flip,
    "flip_vertically": lambda state: state.flip(vertically=True),
    "rotate_right": lambda state: state.rotate(1),
    "rotate_left": lambda state: state.rotate(-1),
    "actual_size": lambda state: state.zoom_to(1),
    "zoom_in": lambda state: state.zoom_by(ZOOM_STEP),
    "zoom_out": lambda state: state.zoom_by(1 / ZOOM_STEP),
    "pan_left": lambda state: state.pan_by(_PAN_STEP, 0),
    "pan_right": lambda state: state.pan_by(-_PAN_STEP, 0),
    "pan_up": lambda state: state.pan_by(0, _PAN_STEP),
    "pan_down": lambda state: state.pan_by(0, -_PAN_STEP),
    "narrower": lambda state: state.drag_window(-_WINDOW_STEP, 0),
    "wider": lambda state: state.drag_window(_WINDOW_STEP, 0),
    "brighter": lambda state: state.drag_window(0, -_WINDOW_STEP),
    "darker": lambda state: state.drag_window(0, _WINDOW_STEP),
}


_KINDS = {kind.value: kind for kind in AnnotationKind}
_ACCEPTING = ("take_region", "take_ratio")
_CASUAL_FOCUS = (
    Qt.FocusReason.MouseFocusReason,
    Qt.FocusReason.TabFocusReason,
    Qt.FocusReason.BacktabFocusReason,
)


class ViewerPanel(QFrame):
    """The toolbars and the images together. It performs the actions that keys and buttons ask for.

    Dictation types into whatever has the focus, and a click gives the images the focus. So letters
    are commands only after `take_letters`, which the reader asks for by key.
    """

    requested = Signal(str)
    """Emitted with the id of an action of `ActionScope.STUDY`, for a controller to perform."""
    detach_toggled = Signal()
    left = Signal()
    """Emitted when the focus should return to the report, as after Esc with nothing to cancel."""
    closed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("viewerPanel")
        self.setStyleSheet(colours.STYLE_SHEET)
        self.setAccessibleName(tr("Images"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.mode = ViewerMode()
        self._offered: dict[str, tuple[bool, bool]] = {}

        self.toolbar = ImageToolbar(self)
        self.comparison = Comparison(self)
        self.grid = self.comparison.current
        self.annotation_toolbar = AnnotationToolbar(self)
        self.menu = ContextMenu(self.can_perform, self)
        layout = self._column = vbox(self.toolbar, parent=self, margins=0, spacing=0)
        layout.addWidget(self.comparison, stretch=1)
        layout.addWidget(self.annotation_toolbar)

        for source in (self.toolbar, self.annotation_toolbar, self.menu):
            source.requested.connect(self.perform)
        self.toolbar.presets_wanted.connect(self._list_presets)
        self.toolbar.window_chosen.connect(self._set_window)
        self.comparison.changed.connect(self.refresh)
        for grid in (self.comparison.current, self.comparison.prior):
            grid.annotations.drawn.connect(self._stop_drawing)
            grid.menu_wanted.connect(self._open_menu)
            grid.pressed.connect(self.release_letters)
        if isinstance(application := QApplication.instance(), QApplication):
            # Queued, since the focus also moves while a window is being destroyed.
            application.focusChanged.connect(self._outline, Qt.ConnectionType.QueuedConnection)

    @property
    def takes_letters(self) -> bool:
        return self.mode.takes_letters

    @property
    def takes_enter(self) -> bool:
        return self.can_perform("report")

    def take_letters(self) -> None:
        """Take the focus, and treat letters as commands until the reader turns to other work."""
        self.activateWindow()  # The images can be in a window of their own.
        self.setFocus(Qt.FocusReason.ShortcutFocusReason)
        self._set_takes_letters(True)

    def release_letters(self) -> None:
        """Send letters to the report again."""
        self._set_takes_letters(False)

    def show_views(self, views: Sequence[ShownView], otherwise: str = "") -> None:
        """Show the open study's views. With none, also close any prior and end any drawing."""
        if not views:
            self.finish_typing()
            self.release_letters()
            self.menu.close()
            self.mode = replace(self.mode, drawing=None, shows_annotations=True)
            self.comparison.close_prior()
        self.grid.show_views(views, otherwise)

    def put_on_top(self, widget: QWidget) -> None:
        self._column.insertWidget(0, widget)

    def finish_typing(self) -> None:
        """Apply a label that is still being typed."""
        for editor in self.comparison.findChildren(LabelEditor):
            editor.finish()

    def offer(self, action_id: str, *, enabled: bool, checked: bool = False) -> None:
        """Set whether an action of `ActionScope.STUDY` is enabled and checked."""
        if self._offered.get(action_id) != (enabled, checked):
            self._offered[action_id] = enabled, checked
            self.refresh()

    def is_checked(self, action_id: str) -> bool:
        return action_id in self._checked()

    def can_perform(self, action_id: str) -> bool:
        comparison, scope = self.comparison, ACTIONS_BY_ID[action_id].scope
        if action_id in _ACCEPTING:
            return action_id in _possible_annotation_actions(comparison.current)
        if scope is ActionScope.STUDY:
            return self._offered.get(action_id, (False, False))[0]
        if scope is ActionScope.ANNOTATIONS:
            return action_id in _possible_annotation_actions(comparison.active_grid)
        if action_id in ("enlarge", "next_view", "previous_view"):
            return max(len(comparison.current.viewports), len(comparison.prior.viewports)) > 1
        if action_id in ("other_side", "together"):
            return bool(comparison.prior.viewports)
        if action_id == "swap":
            return bool(comparison.active_grid.viewports)
        return action_id in ("detach", "cancel") or self._canvas() is not None

    def perform(self, action_id: str) -> None:
        """Perform an action, if it is possible now."""
        self.finish_typing()
        if self.can_perform(action_id):
            self._dispatch(action_id)
        self.refresh()

    def refresh(self) -> None:
        """Bring the outlines, canvases, buttons and hint up to date."""
        active_grid, canvas, mode = self.comparison.active_grid, self._canvas(), self.mode
        self._outline()
        for viewport in self.comparison.viewports:
            if viewport.canvas:
                viewport.canvas.configure(mode, is_active=viewport is active_grid.active)
        for bar in (self.toolbar, self.annotation_toolbar):
            bar.show_state(self.can_perform, self._checked())
        self.annotation_toolbar.update_hint(mode, canvas, active_grid.annotations)

    def event(self, event: QEvent) -> bool:
        # While the viewer has focus its keys go before the window's, such as the report's undo.
        is_asking = event.type() == QEvent.Type.ShortcutOverride and self.hasFocus()
        if is_asking and isinstance(event, QKeyEvent) and self._action_for(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Key events and not shortcuts, so that letters act only while the viewer has focus.
        action = self._action_for(event)
        if action is None:
            super().keyPressEvent(event)
        elif not (event.isAutoRepeat() and action.scope is ActionScope.STUDY):
            self.perform(action.id)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in _CASUAL_FOCUS:
            self.release_letters()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        is_labelling = isinstance(QApplication.focusWidget(), LabelEditor)
        if not (is_labelling or event.reason() is Qt.FocusReason.PopupFocusReason):
            self.release_letters()
            if canvas := self._canvas():
                canvas.withdraw_offer()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()

    def _outline(self) -> None:
        active = self.comparison.active_grid.active
        for viewport in self.comparison.viewports:
            viewport.set_outline(active=viewport is active, focused=self.hasFocus())

    def _action_for(self, event: QKeyEvent) -> ViewerAction | None:
        action = action_for(event)
        return None if action and action.is_typed and not self.takes_letters else action

    def _set_takes_letters(self, takes_letters: bool) -> None:
        if takes_letters != self.takes_letters:
            self.mode = replace(self.mode, takes_letters=takes_letters)
            QGuiApplication.inputMethod().update(Qt.InputMethodQuery.ImEnabled)
            self.refresh()

    def _dispatch(self, action_id: str) -> None:
        canvas, mode, comparison = self._canvas(), self.mode, self.comparison
        match action_id:
            case _ if ACTIONS_BY_ID[action_id].scope is ActionScope.STUDY:
                self.requested.emit(action_id)
            case _ if ACTIONS_BY_ID[action_id].scope is ActionScope.ANNOTATIONS:
                if action_id in _ACCEPTING:
                    comparison.activate_grid(comparison.current)
                    self.activateWindow()
                    self.setFocus()  # Enter, F2 and Del act on it next.
                self.mode = replace(mode, drawing=None, shows_annotations=True)
                _perform_annotation_action(action_id, comparison.active_grid)
            case _ if kind := _KINDS.get(action_id):
                drawing = None if kind is mode.drawing else kind
                self.mode = replace(mode, drawing=drawing, shows_annotations=True)
                comparison.active_grid.annotations.select(None)
                self.setFocus()
            case "cancel" if not (mode.drawing or comparison.active_grid.annotations.selected):
                self.release_letters()
                self.left.emit()
            case "cancel" | "hide_annotations":
                shows = mode.shows_annotations != (action_id == "hide_annotations")
                self.mode = replace(mode, drawing=None, shows_annotations=shows)
                comparison.active_grid.annotations.select(None)
                if canvas:
                    canvas.tool.cancel()
            case "window_tool" | "pan_tool":
                drag_tool = DragTool.PAN if action_id == "pan_tool" else DragTool.WINDOW
                self.mode = replace(mode, drag_tool=drag_tool, drawing=None)
            case "corner_text":
                self.mode = replace(mode, shows_text=not mode.shows_text)
            case "detach":
                self.detach_toggled.emit()
            case "enlarge":
                comparison.toggle_enlarged()
            case "next_view" | "previous_view":
                comparison.next_view(1 if action_id == "next_view" else -1)
            case "other_side":
                comparison.switch_grids()
            case "together":
                comparison.toggle_together()
            case "swap":
                comparison.active_grid.swap()
            case _ if canvas:
                _IMAGE_OPERATIONS[action_id](canvas.state)

    def _checked(self) -> set[str]:
        checked = _checked_actions(self.mode, self.comparison)
        checked |= {action_id for action_id, (_, is_on) in self._offered.items() if is_on}
        return checked | {"detach"} if self.isWindow() else checked

    def _open_menu(self, place: QPoint, on_annotation: bool) -> None:
        self.menu.open_at(place, self._checked(), on_annotation=on_annotation)

    def _canvas(self) -> Canvas | None:
        active = self.comparison.active_grid.active
        return active.canvas if active else None

    def _stop_drawing(self) -> None:
        self.mode = replace(self.mode, drawing=None)
        self.refresh()

    def _list_presets(self) -> None:
        if canvas := self._canvas():
            state = canvas.state
            self.toolbar.show_presets(window_presets(state.image), state.window)

    def _set_window(self, window: Window) -> None:
        if canvas := self._canvas():
            canvas.state.window = window
            canvas.update()


def _checked_actions(mode: ViewerMode, comparison: Comparison) -> set[str]:
    """Return the ids of the viewer's own actions that are switched on."""
    canvas = comparison.active_grid.active.canvas if comparison.active_grid.active else None
    states = {
        "corner_text": mode.shows_text,
        "hide_annotations": not mode.shows_annotations,
        "enlarge": comparison.current.enlarged or comparison.prior.enlarged,
        "together": comparison.moves_together and comparison.prior.viewports,
        "invert": canvas and canvas.state.inverted,
        "flip": canvas and canvas.state.is_flipped,
    }
    drag_tool = "pan_tool" if mode.drag_tool is DragTool.PAN else "window_tool"
    current_tool = mode.drawing.value if mode.drawing else drag_tool
    return {current_tool, *(action_id for action_id, is_on in states.items() if is_on)}


def _possible_annotation_actions(grid: ViewportGrid) -> set[str]:
    """Return the ids of the annotation actions that are possible in a grid."""
    annotations, selected = grid.annotations, grid.annotations.selected
    is_free = selected is not None and not annotations.is_locked(selected)
    conditions = {
        "delete": is_free,
        "label": is_free,
        "undo": bool(annotations.history.done),
        "redo": bool(annotations.history.undone),
        "next_annotation": bool(annotations.by_uid),
        "take_region": any(each.finding for each in annotations.proposals),
        "take_ratio": any(not each.finding for each in annotations.proposals),
    }
    return {action_id for action_id, holds in conditions.items() if holds}


def _perform_annotation_action(action_id: str, grid: ViewportGrid) -> None:
    annotations, selected = grid.annotations, grid.annotations.selected
    match action_id:
        case "delete" if selected:
            annotations.delete(selected)
        case "label" if selected:
            grid.activate(selected.image_id)
            if grid.active and grid.active.canvas:
                grid.active.canvas.edit_label(selected)
        case "undo" | "redo":
            change = (
                annotations.history.done if action_id == "undo" else annotations.history.undone
            )[-1]
            if touched := change.before or change.after:
                grid.activate(touched.image_id)  # The reader must see what changes.
            (annotations.undo if action_id == "undo" else annotations.redo)()
        case "next_annotation":
            every = list(annotations.by_uid.values())
            following = every[(every.index(selected) + 1) % len(every) if selected else 0]
            grid.activate(following.image_id)
            annotations.pick(following)
        case "take_region" | "take_ratio":
            for proposal in annotations.proposals:
                if bool(proposal.finding) == (action_id == "take_region"):
                    grid.activate(proposal.annotation.image_id)
                    annotations.accept(proposal)
