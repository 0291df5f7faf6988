"""What the viewer can do, as records that feed its toolbars, its keys and the help sheet."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import cast

from PySide6.QtCore import QT_TRANSLATE_NOOP, QCoreApplication, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

IMAGE_KEYS = "Ctrl+2"
"""Goes to the images, and makes letters their commands."""


class Reach(Enum):
    """What an action works on."""

    IMAGES = auto()
    ANNOTATIONS = auto()
    STUDY = auto()
    """The report, the earlier studies or the model, which lie outside the viewer."""


@dataclass(frozen=True)
class ViewerAction:
    id: str
    source_title: object  # As QT_TRANSLATE_NOOP marks it.
    shortcut: str
    icon: str = ""  # Only those with one are on a toolbar.
    reach: Reach = Reach.IMAGES

    @property
    def title(self) -> str:
        return QCoreApplication.translate("Viewer", cast(str, self.source_title))

    @property
    def keys(self) -> str:
        """The shortcut as this platform writes it."""
        return QKeySequence(self.shortcut).toString(QKeySequence.SequenceFormat.NativeText)

    @property
    def is_typed(self) -> bool:
        """Return whether its key could be part of a typed or dictated sentence."""
        return len(self.shortcut.removeprefix("Shift+")) == 1

    @property
    def all_keys(self) -> str:
        """Return the keys for a reader who has come with the mouse."""
        first = QKeySequence(IMAGE_KEYS).toString(QKeySequence.SequenceFormat.NativeText)
        return f"{first}, {self.keys}" if self.is_typed else self.keys


IMAGE_ACTIONS = (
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
    ViewerAction(
        "evidence", QT_TRANSLATE_NOOP("Viewer", "The model's map"), "X", "blur", Reach.STUDY
    ),
    ViewerAction(
        "compare",
        QT_TRANSLATE_NOOP("Viewer", "Compare with an earlier study"),
        "Shift+P",
        "history",
        Reach.STUDY,
    ),
    ViewerAction("older", QT_TRANSLATE_NOOP("Viewer", "An older study"), ",", reach=Reach.STUDY),
    ViewerAction("newer", QT_TRANSLATE_NOOP("Viewer", "A newer study"), ".", reach=Reach.STUDY),
    ViewerAction(
        "other_side", QT_TRANSLATE_NOOP("Viewer", "Between this study and the earlier one"), "S"
    ),
    ViewerAction(
        "together",
        QT_TRANSLATE_NOOP("Viewer", "Zoom and pan both studies together"),
        "Y",
        "sync",
    ),
)
ANNOTATION_ACTIONS = (
    ViewerAction("length", QT_TRANSLATE_NOOP("Viewer", "Length"), "L", "ruler"),
    ViewerAction("angle", QT_TRANSLATE_NOOP("Viewer", "Angle"), "Shift+A", "angle-acute"),
    ViewerAction("arrow", QT_TRANSLATE_NOOP("Viewer", "Arrow"), "A", "arrow-top-right"),
    ViewerAction("ellipse", QT_TRANSLATE_NOOP("Viewer", "Ellipse"), "O", "ellipse-outline"),
    ViewerAction("box", QT_TRANSLATE_NOOP("Viewer", "Box"), "B", "rectangle-outline"),
    ViewerAction(
        "cardiothoracic", QT_TRANSLATE_NOOP("Viewer", "Cardiothoracic ratio"), "C", "heart-outline"
    ),
    ViewerAction(
        "take_region",
        QT_TRANSLATE_NOOP("Viewer", "Make the model's region an annotation"),
        "Ctrl+Shift+M",
        "selection-marker",
        Reach.ANNOTATIONS,
    ),
    ViewerAction(
        "take_ratio",
        QT_TRANSLATE_NOOP("Viewer", "Take the model's cardiothoracic ratio"),
        "Ctrl+Shift+T",
        reach=Reach.ANNOTATIONS,
    ),
    ViewerAction(
        "report",
        QT_TRANSLATE_NOOP("Viewer", "Put the measurement in the report"),
        "Return",
        "text-box-plus-outline",
        Reach.STUDY,
    ),
    ViewerAction(
        "link",
        QT_TRANSLATE_NOOP("Viewer", "Link to the sentence at the cursor, or unlink"),
        "K",
        "link-variant",
        Reach.STUDY,
    ),
    ViewerAction(
        "label",
        QT_TRANSLATE_NOOP("Viewer", "Label the annotation"),
        "F2",
        "label-outline",
        Reach.ANNOTATIONS,
    ),
    ViewerAction(
        "delete",
        QT_TRANSLATE_NOOP("Viewer", "Delete the annotation"),
        "Del",
        "trash-can-outline",
        Reach.ANNOTATIONS,
    ),
    ViewerAction(
        "undo",
        QT_TRANSLATE_NOOP("Viewer", "Undo an annotation change"),
        "Ctrl+Z",
        "undo",
        Reach.ANNOTATIONS,
    ),
    ViewerAction(
        "redo",
        QT_TRANSLATE_NOOP("Viewer", "Redo an annotation change"),
        "Ctrl+Shift+Z",
        reach=Reach.ANNOTATIONS,
    ),
    ViewerAction(
        "next_annotation",
        QT_TRANSLATE_NOOP("Viewer", "Select the next annotation"),
        "N",
        reach=Reach.ANNOTATIONS,
    ),
    ViewerAction(
        "hide_annotations",
        QT_TRANSLATE_NOOP("Viewer", "Hide or show annotations"),
        "Shift+T",
        "eye-off-outline",
    ),
    ViewerAction("cancel", QT_TRANSLATE_NOOP("Viewer", "Cancel drawing, or deselect"), "Esc"),
)
ACTIONS = IMAGE_ACTIONS + ANNOTATION_ACTIONS
BY_ID = {action.id: action for action in ACTIONS}

# "=" shares its key with "+", and a Mac's delete key is Backspace.
_SAME_KEYS: dict[int, int] = {
    Qt.Key.Key_Equal: Qt.Key.Key_Plus,
    Qt.Key.Key_Enter: Qt.Key.Key_Return,
    Qt.Key.Key_Backspace: Qt.Key.Key_Delete,
}


def action_for(event: QKeyEvent) -> ViewerAction | None:
    key = _SAME_KEYS.get(event.key(), event.key())
    modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    if key < Qt.Key.Key_A:  # On some keyboards digits and signs need Shift.
        modifiers &= ~Qt.KeyboardModifier.ShiftModifier
    is_redo = event.matches(QKeySequence.StandardKey.Redo)
    pressed = QKeySequence("Ctrl+Shift+Z") if is_redo else QKeySequence(int(key) | modifiers.value)
    return next((action for action in ACTIONS if QKeySequence(action.shortcut) == pressed), None)
