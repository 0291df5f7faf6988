"""The viewer's actions that change how the active image is looked at, by id."""

from collections.abc import Callable

from hrgr_app.ui.viewer.viewport import ZOOM_STEP, Viewport

_PAN_STEP = 60
_WINDOW_STEP = 20

ON_THE_IMAGE: dict[str, Callable[[Viewport], None]] = {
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
