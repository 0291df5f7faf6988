"""The toolbar and the lightbox together: where keys and buttons become changes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from hrgr_app.ui.viewer import colours
from hrgr_app.ui.viewer.actions import action_for
from hrgr_app.ui.viewer.canvas import ZOOM_STEP, Canvas, Tool
from hrgr_app.ui.viewer.lightbox import Lightbox
from hrgr_app.ui.viewer.message import Message
from hrgr_app.ui.viewer.presets import Presets
from hrgr_app.ui.viewer.shown_view import ShownView, swapped
from hrgr_app.ui.viewer.toolbar import Toolbar
from hrgr_app.ui.viewer.viewport import Viewport
from hrgr_core.imaging.views import View
from hrgr_core.imaging.window import Window

_PAN_STEP = 60
_WINDOW_STEP = 20
_ON_THE_IMAGE: dict[str, Callable[[Viewport], None]] = {
    "invert": Viewport.invert,
    "fit": Viewport.fit,
    "reset": Viewport.reset,
    "flip": Viewport.flip,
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


class Room(QFrame):
    view_corrected = Signal(int, object)
    detach_toggled = Signal()
    closed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("room")
        self.setStyleSheet(colours.STYLE_SHEET)
        self.setAccessibleName(self.tr("Images"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._tool = Tool.WINDOW
        self._shows_text = True
        self._presets = Presets(self)

        self.toolbar = Toolbar(self)
        self.lightbox = Lightbox(self)
        self.message = Message(self)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.toolbar)
        layout.addWidget(self.lightbox, stretch=1)
        layout.addWidget(self.message, stretch=1)

        self.toolbar.requested.connect(self.perform)
        self.toolbar.presets_wanted.connect(self._list_presets)
        self.toolbar.window_chosen.connect(self._set_window)
        self.lightbox.changed.connect(self.refresh)
        self.lightbox.view_chosen.connect(self._correct_one)

    def show_views(self, views: Sequence[ShownView], otherwise: str = "") -> None:
        self.message.setText(otherwise)
        self.message.setVisible(not views)
        self.lightbox.setVisible(bool(views))
        self.lightbox.show_views(views)

    def perform(self, action_id: str) -> None:
        canvas = self._canvas()
        match action_id:
            case "window_tool" | "pan_tool":
                self._tool = Tool.PAN if action_id == "pan_tool" else Tool.WINDOW
            case "corner_text":
                self._shows_text = not self._shows_text
            case "detach":
                self.detach_toggled.emit()
            case "enlarge":
                self.lightbox.toggle_enlarged()
            case "next_view" | "previous_view":
                self.lightbox.activate_next(1 if action_id == "next_view" else -1)
            case "swap" if self.lightbox.active:
                self._correct(swapped(self._views(), self.lightbox.active.shown))
            case "next_preset" if canvas:
                self._set_window(self._presets.after(canvas.viewport.image, canvas.viewport.window))
            case _ if canvas:
                _ON_THE_IMAGE[action_id](canvas.viewport)
        self.refresh()

    def refresh(self) -> None:
        tiles, canvas = self.lightbox.tiles, self._canvas()
        for tile in tiles:
            tile.set_outline(active=tile is self.lightbox.active, focused=self.hasFocus())
            if tile.canvas:
                tile.canvas.configure(self._tool, shows_text=self._shows_text)
        enabled = set(self.toolbar.buttons if canvas else ["detach"]) - {"enlarge"}
        states = {
            "window_tool": self._tool is Tool.WINDOW,
            "pan_tool": self._tool is Tool.PAN,
            "corner_text": self._shows_text,
            "detach": self.isWindow(),
            "enlarge": self.lightbox.enlarged,
            "invert": canvas and canvas.viewport.inverted,
            "flip": canvas and canvas.viewport.mirrored,
        }
        self.toolbar.show_state(
            enabled=enabled | {"enlarge"} if len(tiles) > 1 else enabled,
            checked={action_id for action_id, on in states.items() if on},
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Key events and not shortcuts, so that letters act only while the viewer has focus.
        if action := action_for(event):
            self.perform(action.id)
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.refresh()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()

    def _canvas(self) -> Canvas | None:
        return self.lightbox.active.canvas if self.lightbox.active else None

    def _views(self) -> list[ShownView]:
        return [tile.shown for tile in self.lightbox.tiles]

    def _list_presets(self) -> None:
        if canvas := self._canvas():
            viewport = canvas.viewport
            self.toolbar.show_presets(self._presets.of(viewport.image), viewport.window)

    def _set_window(self, window: Window) -> None:
        if canvas := self._canvas():
            canvas.viewport.window = window
            canvas.update()

    def _correct_one(self, image_id: int, view: View) -> None:
        self._correct({image_id: view})

    def _correct(self, corrections: dict[int, View]) -> None:
        self.lightbox.show_views(
            [
                replace(shown, view=corrections[shown.image_id], is_guess=False)
                if shown.image_id in corrections
                else shown
                for shown in self._views()
            ]
        )
        for image_id, view in corrections.items():
            self.view_corrected.emit(image_id, view)
