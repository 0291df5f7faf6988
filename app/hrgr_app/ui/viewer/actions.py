"""What the viewer can do, as records that feed its toolbars, its keys and the help sheet."""

from dataclasses import dataclass
from enum import Enum, auto

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

from hrgr_core.annotations import AnnotationKind
from hrgr_core.translation import mark, tr

# MERGED actions: What the viewer can do, as records that feed its toolbars, its keys and the help sheet.
IMAGE_KEYS = "Ctrl+2"
"""Goes to the images, and makes letters their commands."""


class ActionScope(Enum):
    """What an action works on."""

    IMAGES = auto()
    ANNOTATIONS = auto()
    STUDY = auto()
    """The report, the earlier studies or the model, which lie outside the viewer."""


@dataclass(frozen=True)
class ViewerAction:
    id: str
    source_title: str
    shortcut: str
    icon: str = ""  # Only those with one are on a toolbar.
    reach: ActionScope = ActionScope.IMAGES

    @property
    def title(self) -> str:
        return tr(self.source_title)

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
    ViewerAction("window_tool", mark("Drag to window"), "W", "contrast-circle"),
    ViewerAction("pan_tool", mark("Drag to pan"), "M", "hand-back-right-outline"),
    ViewerAction("next_preset", mark("Window presets"), "P", "tune-variant"),
    ViewerAction("invert", mark("Invert"), "I", "invert-colors"),
    ViewerAction("fit", mark("Fit"), "F", "fit-to-screen-outline"),
    ViewerAction(
        "actual_size",
        mark("Actual pixels, 1:1"),
        "1",
        "numeric-1-box-outline",
    ),
    ViewerAction("enlarge", mark("Enlarge this view"), "E", "arrow-expand"),
    ViewerAction("rotate_right", mark("Rotate right"), "R", "rotate-right"),
    ViewerAction("rotate_left", mark("Rotate left"), "Shift+R"),
    ViewerAction("flip", mark("Flip left to right"), "H", "flip-horizontal"),
    ViewerAction("flip_vertically", mark("Flip top to bottom"), "V"),
    ViewerAction("reset", mark("Reset this view"), "0", "backup-restore"),
    ViewerAction(
        "swap",
        mark("Swap frontal and lateral"),
        "Shift+S",
        "swap-horizontal",
    ),
    ViewerAction("corner_text", mark("Corner text"), "T", "text-box-outline"),
    ViewerAction(
        "detach",
        mark("Images in their own window"),
        "Shift+D",
        "monitor-multiple",
    ),
    ViewerAction("next_view", mark("Next view"), "PgDown"),
    ViewerAction("previous_view", mark("Previous view"), "PgUp"),
    ViewerAction("zoom_in", mark("Zoom in"), "+"),
    ViewerAction("zoom_out", mark("Zoom out"), "-"),
    ViewerAction("pan_left", mark("Look left"), "Left"),
    ViewerAction("pan_right", mark("Look right"), "Right"),
    ViewerAction("pan_up", mark("Look up"), "Up"),
    ViewerAction("pan_down", mark("Look down"), "Down"),
    ViewerAction("narrower", mark("More contrast"), "Shift+Left"),
    ViewerAction("wider", mark("Less contrast"), "Shift+Right"),
    ViewerAction("brighter", mark("Brighter"), "Shift+Up"),
    ViewerAction("darker", mark("Darker"), "Shift+Down"),
    ViewerAction("evidence", mark("The model's map"), "X", "blur", ActionScope.STUDY),
    ViewerAction(
        "compare",
        mark("Compare with an earlier study"),
        "Shift+P",
        "history",
        ActionScope.STUDY,
    ),
    ViewerAction("older", mark("An older study"), ",", reach=ActionScope.STUDY),
    ViewerAction("newer", mark("A newer study"), ".", reach=ActionScope.STUDY),
    ViewerAction("other_side", mark("Between this study and the earlier one"), "S"),
    ViewerAction(
        "together",
        mark("Zoom and pan both studies together"),
        "Y",
        "sync",
    ),
)
ANNOTATION_ACTIONS = (
    ViewerAction("length", mark("Length"), "L", "ruler"),
    ViewerAction("angle", mark("Angle"), "Shift+A", "angle-acute"),
    ViewerAction("arrow", mark("Arrow"), "A", "arrow-top-right"),
    ViewerAction("ellipse", mark("Ellipse"), "O", "ellipse-outline"),
    ViewerAction("box", mark("Box"), "B", "rectangle-outline"),
    ViewerAction("cardiothoracic", mark("Cardiothoracic ratio"), "C", "heart-outline"),
    ViewerAction(
        "take_region",
        mark("Make the model's region an annotation"),
        "Ctrl+Shift+M",
        "selection-marker",
        ActionScope.ANNOTATIONS,
    ),
    ViewerAction(
        "take_ratio",
        mark("Take the model's cardiothoracic ratio"),
        "Ctrl+Shift+T",
        reach=ActionScope.ANNOTATIONS,
    ),
    ViewerAction(
        "report",
        mark("Put the measurement in the report"),
        "Return",
        "text-box-plus-outline",
        ActionScope.STUDY,
    ),
    ViewerAction(
        "link",
        mark("Link to the sentence at the cursor, or unlink"),
        "K",
        "link-variant",
        ActionScope.STUDY,
    ),
    ViewerAction(
        "label",
        mark("Label the annotation"),
        "F2",
        "label-outline",
        ActionScope.ANNOTATIONS,
    ),
    ViewerAction(
        "delete",
        mark("Delete the annotation"),
        "Del",
        "trash-can-outline",
        ActionScope.ANNOTATIONS,
    ),
    ViewerAction(
        "undo",
        mark("Undo an annotation change"),
        "Ctrl+Z",
        "undo",
        ActionScope.ANNOTATIONS,
    ),
    ViewerAction(
        "redo",
        mark("Redo an annotation change"),
        "Ctrl+Shift+Z",
        reach=ActionScope.ANNOTATIONS,
    ),
    ViewerAction(
        "next_annotation",
        mark("Select the next annotation"),
        "N",
        reach=ActionScope.ANNOTATIONS,
    ),
    ViewerAction(
        "hide_annotations",
        mark("Hide or show annotations"),
        "Shift+T",
        "eye-off-outline",
    ),
    ViewerAction("cancel", mark("Cancel drawing, or deselect"), "Esc"),
)
ACTIONS = IMAGE_ACTIONS + ANNOTATION_ACTIONS
ACTIONS_BY_ID = {action.id: action for action in ACTIONS}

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


# MERGED mode: The choices that hold for every image in the viewer.
class DragTool(Enum):
    """What dragging with the left button does."""

    WINDOW = auto()
    PAN = auto()


@dataclass(frozen=True)
class ViewerMode:
    tool: DragTool = DragTool.WINDOW
    drawing: AnnotationKind | None = None
    """Takes the tool's place for one annotation."""
    shows_text: bool = True
    shows_annotations: bool = True
    takes_letters: bool = False
    """Letters, digits and signs are commands. Otherwise they are text for the report."""
