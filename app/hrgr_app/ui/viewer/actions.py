"""What the viewer can do, as records that feed its toolbar, its keys and the help sheet."""

from dataclasses import dataclass
from typing import cast

from PySide6.QtCore import QT_TRANSLATE_NOOP, QCoreApplication, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence


@dataclass(frozen=True)
class ViewerAction:
    id: str
    source_title: object  # As QT_TRANSLATE_NOOP marks it.
    shortcut: str
    icon: str = ""  # Only those with one are on the toolbar.

    @property
    def title(self) -> str:
        return QCoreApplication.translate("Viewer", cast(str, self.source_title))

    @property
    def keys(self) -> str:
        """The shortcut as this platform writes it."""
        return QKeySequence(self.shortcut).toString(QKeySequence.SequenceFormat.NativeText)


ACTIONS = (
    ViewerAction(
        "window_tool", QT_TRANSLATE_NOOP("Viewer", "Drag to window"), "W", "contrast-circle"
    ),
    ViewerAction(
        "pan_tool", QT_TRANSLATE_NOOP("Viewer", "Drag to pan"), "M", "hand-back-right-outline"
    ),
    ViewerAction("next_preset", QT_TRANSLATE_NOOP("Viewer", "Window presets"), "P", "tune-variant"),
    ViewerAction("invert", QT_TRANSLATE_NOOP("Viewer", "Invert"), "I", "invert-colors"),
    ViewerAction("fit", QT_TRANSLATE_NOOP("Viewer", "Fit"), "F", "fit-to-screen-outline"),
    ViewerAction(
        "actual_size",
        QT_TRANSLATE_NOOP("Viewer", "Actual pixels, 1:1"),
        "1",
        "numeric-1-box-outline",
    ),
    ViewerAction("enlarge", QT_TRANSLATE_NOOP("Viewer", "Enlarge this view"), "E", "arrow-expand"),
    ViewerAction("rotate_right", QT_TRANSLATE_NOOP("Viewer", "Rotate right"), "R", "rotate-right"),
    ViewerAction("rotate_left", QT_TRANSLATE_NOOP("Viewer", "Rotate left"), "Shift+R"),
    ViewerAction("flip", QT_TRANSLATE_NOOP("Viewer", "Flip left to right"), "H", "flip-horizontal"),
    ViewerAction("flip_vertically", QT_TRANSLATE_NOOP("Viewer", "Flip top to bottom"), "V"),
    ViewerAction("reset", QT_TRANSLATE_NOOP("Viewer", "Reset this view"), "0", "backup-restore"),
    ViewerAction(
        "swap",
        QT_TRANSLATE_NOOP("Viewer", "Swap frontal and lateral"),
        "Shift+S",
        "swap-horizontal",
    ),
    ViewerAction(
        "corner_text", QT_TRANSLATE_NOOP("Viewer", "Corner text"), "T", "text-box-outline"
    ),
    ViewerAction(
        "detach",
        QT_TRANSLATE_NOOP("Viewer", "Images in their own window"),
        "Shift+D",
        "monitor-multiple",
    ),
    ViewerAction("next_view", QT_TRANSLATE_NOOP("Viewer", "Next view"), "PgDown"),
    ViewerAction("previous_view", QT_TRANSLATE_NOOP("Viewer", "Previous view"), "PgUp"),
    ViewerAction("zoom_in", QT_TRANSLATE_NOOP("Viewer", "Zoom in"), "+"),
    ViewerAction("zoom_out", QT_TRANSLATE_NOOP("Viewer", "Zoom out"), "-"),
    ViewerAction("pan_left", QT_TRANSLATE_NOOP("Viewer", "Look left"), "Left"),
    ViewerAction("pan_right", QT_TRANSLATE_NOOP("Viewer", "Look right"), "Right"),
    ViewerAction("pan_up", QT_TRANSLATE_NOOP("Viewer", "Look up"), "Up"),
    ViewerAction("pan_down", QT_TRANSLATE_NOOP("Viewer", "Look down"), "Down"),
    ViewerAction("narrower", QT_TRANSLATE_NOOP("Viewer", "More contrast"), "Shift+Left"),
    ViewerAction("wider", QT_TRANSLATE_NOOP("Viewer", "Less contrast"), "Shift+Right"),
    ViewerAction("brighter", QT_TRANSLATE_NOOP("Viewer", "Brighter"), "Shift+Up"),
    ViewerAction("darker", QT_TRANSLATE_NOOP("Viewer", "Darker"), "Shift+Down"),
)


def action_for(event: QKeyEvent) -> ViewerAction | None:
    # "=" shares its key with "+", and on some keyboards digits and signs need Shift.
    key = Qt.Key.Key_Plus if event.key() == Qt.Key.Key_Equal else event.key()
    modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    if key < Qt.Key.Key_A:
        modifiers &= ~Qt.KeyboardModifier.ShiftModifier
    pressed = QKeySequence(int(key) | modifiers.value)
    return next((action for action in ACTIONS if QKeySequence(action.shortcut) == pressed), None)
