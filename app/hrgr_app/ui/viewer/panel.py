"""The viewer's actions that change how the active image is looked at, by id."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QCloseEvent, QFocusEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QVBoxLayout, QWidget

from hrgr_app.ui.viewer import colours
from hrgr_app.ui.viewer.actions import (
    ACTIONS_BY_ID,
    ActionScope,
    DragTool,
    ViewerAction,
    ViewerMode,
    action_for,
)
from hrgr_app.ui.viewer.canvas import LabelEditor, ShownView
from hrgr_app.ui.viewer.toolbars import AnnotationToolbar, ContextMenu, ImageToolbar
from hrgr_app.ui.viewer.view_state import ZOOM_STEP, Presets, ViewState
from hrgr_app.ui.viewer.viewports import Comparison, ViewportGrid
from hrgr_core.annotations import AnnotationKind
from hrgr_core.translation import tr

if TYPE_CHECKING:
    from hrgr_app.ui.viewer.canvas import Canvas
    from hrgr_core.imaging.radiograph import Window


# MERGED image_operations: The viewer's actions that change how the active image is looked at, by id.
_PAN_STEP = 60
_WINDOW_STEP = 20

_IMAGE_OPERATIONS: dict[str, Callable[[ViewState], None]] = {
    "invert": ViewState.invert,
    "fit": ViewState.fit,
    "reset": ViewState.reset,
    "flip": ViewState.flip,
    "flip_vertically": lambda viewport: viewport.flip(vertically=True),
    "rotate_right": lambda viewport: viewport.rotate(1),
    "rotate_left": lambda viewport: viewport.rotate(-1),
    "actual_size": lambda viewport: viewport.zoom_to(1),
    "zoom_in": lambda viewport: viewport.zoom_by(ZOOM_STEP),
    "zoom_out": lambda viewport: viewport.zoom_by(1 / ZOOM_STEP),
    "pan_left": lambda viewport: viewport.pan_by(_PAN_STEP, 0),
    "pan_right": lambda viewport: viewport.pan_by(-_PAN_STEP, 0),
    "pan_up": lambda viewport: viewport.pan_by(0, _PAN_STEP),
    "pan_down": lambda viewport: viewport.pan_by(0, -_PAN_STEP),
    "narrower": lambda viewport: viewport.drag_window(-_WINDOW_STEP, 0),
    "wider": lambda viewport: viewport.drag_window(_WINDOW_STEP, 0),
    "brighter": lambda viewport: viewport.drag_window(0, -_WINDOW_STEP),
    "darker": lambda viewport: viewport.drag_window(0, _WINDOW_STEP),
}


# MERGED room: The toolbars and the images together: where keys and buttons become changes.
_KINDS = {kind.value: kind for kind in AnnotationKind}
_ACCEPTING = ("take_region", "take_ratio")
_CASUAL_FOCUS = (
    Qt.FocusReason.MouseFocusReason,
    Qt.FocusReason.TabFocusReason,
    Qt.FocusReason.BacktabFocusReason,
)


class ViewerPanel(QFrame):
    """The viewer's panel.

    Dictation types into whatever has the focus, and a click gives the images the focus. So letters
    are commands only after `take_letters`, which the reader asks for by key.
    """

    requested = Signal(str)
    """An action of `Reach.STUDY`, which takes more than the viewer knows."""
    detach_toggled = Signal()
    left = Signal()
    """The focus belongs back in the report, as after Esc with nothing to cancel."""
    closed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("room")
        self.setStyleSheet(colours.STYLE_SHEET)
        self.setAccessibleName(tr("Images"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.mode = ViewerMode()
        self._presets = Presets(self)
        self._offered: dict[str, tuple[bool, bool]] = {}

        self.toolbar = ImageToolbar(self)
        self.comparison = Comparison(self)
        self.lightbox = self.comparison.current
        self.annotation_bar = AnnotationToolbar(self)
        self.menu = ContextMenu(self.can_perform, self)
        layout = self._column = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.toolbar)
        layout.addWidget(self.comparison, stretch=1)
        layout.addWidget(self.annotation_bar)

        for source in (self.toolbar, self.annotation_bar, self.menu):
            source.requested.connect(self.perform)
        self.toolbar.presets_wanted.connect(self._list_presets)
        self.toolbar.window_chosen.connect(self._set_window)
        self.comparison.changed.connect(self.refresh)
        for lightbox in (self.comparison.current, self.comparison.earlier):
            lightbox.sheet.drawn.connect(self._stop_drawing)
            lightbox.menu_wanted.connect(self._open_menu)
            lightbox.pressed.connect(self.release_letters)
        if isinstance(application := QApplication.instance(), QApplication):
            # Queued, since the focus also moves while a window is being destroyed.
            application.focusChanged.connect(self.refresh, Qt.ConnectionType.QueuedConnection)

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
        self._set_takes_letters(False)

    def show_views(self, views: Sequence[ShownView], otherwise: str = "") -> None:
        if not views:
            self.finish_typing()
            self.release_letters()
            self.menu.close()
            self.mode = replace(self.mode, drawing=None, shows_annotations=True)
            self.comparison.close_earlier()
        self.lightbox.show_views(views, otherwise)

    def put_on_top(self, widget: QWidget) -> None:
        self._column.insertWidget(0, widget)

    def finish_typing(self) -> None:
        for editor in self.findChildren(LabelEditor):
            editor.finish()

    def offer(self, action_id: str, *, enabled: bool, checked: bool = False) -> None:
        """Say how an action of `Reach.STUDY` stands."""
        if self._offered.get(action_id) != (enabled, checked):
            self._offered[action_id] = enabled, checked
            self.refresh()

    def is_checked(self, action_id: str) -> bool:
        return action_id in self._checked()

    def can_perform(self, action_id: str) -> bool:
        comparison, reach = self.comparison, ACTIONS_BY_ID[action_id].reach
        if action_id in _ACCEPTING:
            return action_id in _possible_annotation_actions(comparison.current)
        if reach is ActionScope.STUDY:
            return self._offered.get(action_id, (False, False))[0]
        if reach is ActionScope.ANNOTATIONS:
            return action_id in _possible_annotation_actions(comparison.side)
        if action_id in ("enlarge", "next_view", "previous_view"):
            return max(len(comparison.current.tiles), len(comparison.earlier.tiles)) > 1
        if action_id in ("other_side", "together"):
            return bool(comparison.earlier.tiles)
        if action_id == "swap":
            return bool(comparison.side.tiles)
        return action_id in ("detach", "cancel") or self._canvas() is not None

    def perform(self, action_id: str) -> None:
        self.finish_typing()
        if self.can_perform(action_id):
            self._dispatch(action_id)
        self.refresh()

    def refresh(self) -> None:
        side, canvas, mode = self.comparison.side, self._canvas(), self.mode
        for tile in self.comparison.tiles:
            tile.set_outline(active=tile is side.active, focused=self.hasFocus())
            if tile.canvas:
                tile.canvas.configure(mode, is_active=tile is side.active)
        for bar in (self.toolbar, self.annotation_bar):
            bar.show_state(self.can_perform, self._checked())
        self.annotation_bar.advise(mode, canvas, side.sheet)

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
        elif not (event.isAutoRepeat() and action.reach is ActionScope.STUDY):
            self.perform(action.id)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in _CASUAL_FOCUS:
            self.release_letters()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        is_labelling = isinstance(QApplication.focusWidget(), LabelEditor)
        if not (is_labelling or event.reason() is Qt.FocusReason.PopupFocusReason):
            self.release_letters()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()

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
            case _ if ACTIONS_BY_ID[action_id].reach is ActionScope.STUDY:
                self.requested.emit(action_id)
            case _ if ACTIONS_BY_ID[action_id].reach is ActionScope.ANNOTATIONS:
                if action_id in _ACCEPTING:
                    comparison.take_side(comparison.current)
                    self.activateWindow()
                    self.setFocus()  # Enter, F2 and Del act on it next.
                self.mode = replace(mode, drawing=None, shows_annotations=True)
                _perform_annotation_action(action_id, comparison.side)
            case _ if kind := _KINDS.get(action_id):
                drawing = None if kind is mode.drawing else kind
                self.mode = replace(mode, drawing=drawing, shows_annotations=True)
                comparison.side.sheet.select(None)
                self.setFocus()
            case "cancel" if not (mode.drawing or comparison.side.sheet.selected):
                self.release_letters()
                self.left.emit()
            case "cancel" | "hide_annotations":
                shows = mode.shows_annotations != (action_id == "hide_annotations")
                self.mode = replace(mode, drawing=None, shows_annotations=shows)
                comparison.side.sheet.select(None)
                if canvas:
                    canvas.sketch.cancel()
            case "window_tool" | "pan_tool":
                tool = DragTool.PAN if action_id == "pan_tool" else DragTool.WINDOW
                self.mode = replace(mode, tool=tool, drawing=None)
            case "corner_text":
                self.mode = replace(mode, shows_text=not mode.shows_text)
            case "detach":
                self.detach_toggled.emit()
            case "enlarge":
                comparison.toggle_enlarged()
            case "next_view" | "previous_view":
                comparison.next_view(1 if action_id == "next_view" else -1)
            case "other_side":
                comparison.switch_sides()
            case "together":
                comparison.toggle_together()
            case "swap":
                comparison.side.swap()
            case "next_preset" if canvas:
                self._set_window(self._presets.after(canvas.viewport.image, canvas.viewport.window))
            case _ if canvas:
                _IMAGE_OPERATIONS[action_id](canvas.viewport)

    def _checked(self) -> set[str]:
        checked = _checked_actions(self.mode, self.comparison)
        checked |= {action_id for action_id, (_, is_on) in self._offered.items() if is_on}
        return checked | {"detach"} if self.isWindow() else checked

    def _open_menu(self, place: QPoint, on_annotation: bool) -> None:
        self.menu.open_at(place, self._checked(), on_annotation=on_annotation)

    def _canvas(self) -> Canvas | None:
        active = self.comparison.side.active
        return active.canvas if active else None

    def _stop_drawing(self) -> None:
        self.mode = replace(self.mode, drawing=None)
        self.refresh()

    def _list_presets(self) -> None:
        if canvas := self._canvas():
            viewport = canvas.viewport
            self.toolbar.show_presets(self._presets.of(viewport.image), viewport.window)

    def _set_window(self, window: Window) -> None:
        if canvas := self._canvas():
            canvas.viewport.window = window
            canvas.update()


# MERGED checked: Which of the viewer's actions stand switched on.
def _checked_actions(mode: ViewerMode, comparison: Comparison) -> set[str]:
    canvas = comparison.side.active.canvas if comparison.side.active else None
    states = {
        "corner_text": mode.shows_text,
        "hide_annotations": not mode.shows_annotations,
        "enlarge": comparison.current.enlarged or comparison.earlier.enlarged,
        "together": comparison.moves_together and comparison.earlier.tiles,
        "invert": canvas and canvas.viewport.inverted,
        "flip": canvas and canvas.viewport.is_flipped,
    }
    tool = "pan_tool" if mode.tool is DragTool.PAN else "window_tool"
    in_hand = mode.drawing.value if mode.drawing else tool
    return {in_hand, *(action_id for action_id, is_on in states.items() if is_on)}


# MERGED annotation_operations: The viewer's actions on one study's annotations: which are possible, and doing them.
def _possible_annotation_actions(lightbox: ViewportGrid) -> set[str]:
    sheet, selected = lightbox.sheet, lightbox.sheet.selected
    is_free = selected is not None and not sheet.is_locked(selected)
    conditions = {
        "delete": is_free,
        "label": is_free,
        "undo": bool(sheet.history.done),
        "redo": bool(sheet.history.undone),
        "next_annotation": bool(sheet.annotations),
        "take_region": any(each.finding for each in sheet.proposals),
        "take_ratio": any(not each.finding for each in sheet.proposals),
    }
    return {action_id for action_id, holds in conditions.items() if holds}


def _perform_annotation_action(action_id: str, lightbox: ViewportGrid) -> None:
    sheet, selected = lightbox.sheet, lightbox.sheet.selected
    match action_id:
        case "delete" if selected:
            sheet.delete(selected)
        case "label" if selected:
            lightbox.activate(selected.image_id)
            if lightbox.active and lightbox.active.canvas:
                lightbox.active.canvas.edit_label(selected)
        case "undo" | "redo":
            change = (sheet.history.done if action_id == "undo" else sheet.history.undone)[-1]
            if touched := change.before or change.after:
                lightbox.activate(touched.image_id)  # So that what changes is seen to.
            (sheet.undo if action_id == "undo" else sheet.redo)()
        case "next_annotation":
            every = list(sheet.annotations.values())
            following = every[(every.index(selected) + 1) % len(every) if selected else 0]
            lightbox.activate(following.image_id)
            sheet.pick(following)
        case "take_region" | "take_ratio":
            for proposal in sheet.proposals:
                if bool(proposal.finding) == (action_id == "take_region"):
                    lightbox.activate(proposal.annotation.image_id)
                    sheet.take(proposal)
