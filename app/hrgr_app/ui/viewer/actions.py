"""The viewer's mode, and the table of actions that feeds its toolbars, keys and help sheet."""

from dataclasses import dataclass
from enum import Enum, auto

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

from hrgr_core.annotations import AnnotationKind
from hrgr_core.translation import mark, tr

IMAGE_KEYS = "Ctrl+2"
"""The shortcut that moves the focus to the images and makes letter keys their commands."""

# "=" shares its key with "+", and a Mac's delete key is Backspace.
_SAME_KEYS: dict[int, int] = {
    Qt.Key.Key_Equal: Qt.Key.Key_Plus,
    Qt.Key.Key_Enter: Qt.Key.Key_Return,
    Qt.Key.Key_Backspace: Qt.Key.Key_Delete,
}


class ActionScope(Enum):
    """What an action works on."""

    IMAGES = auto()
    ANNOTATIONS = auto()
    STUDY = auto()
    """The report, the priors or the model, which a controller outside the viewer handles."""


class DragTool(Enum):
    """What dragging with the left button does."""

    WINDOW = auto()
    PAN = auto()


@dataclass(frozen=True)
class ViewerMode:
    """The choices that hold for every image in the viewer."""

    drag_tool: DragTool = DragTool.WINDOW
    drawing: AnnotationKind | None = None
    """The kind of annotation being drawn, which replaces the drag tool until it is finished."""
    shows_text: bool = True
    shows_annotations: bool = True
    takes_letters: bool = False
    """Whether letters, digits and signs are commands. Otherwise they are text for the report."""


@dataclass(frozen=True)
class ViewerAction:
    """One thing that the viewer can do, with its key and icon."""

    id: str
    source_title: str
    shortcut: str
    icon: str = ""  # Only those with one are on a toolbar.
    scope: ActionScope = ActionScope.IMAGES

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
        """Return its keys for a tooltip, led by `IMAGE_KEYS` if it is a letter."""
        first = QKeySequence(IMAGE_KEYS).toString(QKeySequence.SequenceFormat.NativeText)
        return f"{first}, {self.keys}" if self.is_typed else self.keys


IMAGE_ACTIONS = (
    ViewerAction("window_tool", mark("Drag to window"), "W", "contrast-circle"),
    ViewerAction("pan_tool", mark("Drag to pan"), "M", "hand-back-right-outline"),
    ViewerAction("next_preset", mark("Window presets"), "P", "tune-variant"),
    ViewerAction("invert", mark("Invert"), "I", "invert-colors"),
    ViewerAction("fit", mark("Fit"), "F", "fit-to-screen-outline"),
    ViewerAction("actual_size", mark("Actual pixels, 1:1"), "1", "numeric-1-box-outline"),
    ViewerAction("enlarge", mark("Enlarge this view"), "E", "arrow-expand"),
    ViewerAction("rotate_right", mark("Rotate right"), "R", "rotate-right"),
    ViewerAction("rotate_left", mark("Rotate left"), "Shift+R"),
    ViewerAction("flip", mark("Flip left to right"), "H", "flip-horizontal"),
    ViewerAction("flip_vertically", mark("Flip top to bottom"), "V"),
    ViewerAction("reset", mark("Reset this view"), "0", "backup-restore"),
    ViewerAction("swap", mark("Swap frontal and lateral"), "Shift+S", "swap-horizontal"),
    ViewerAction("corner_text", mark("Corner text"), "T", "text-box-outline"),
    ViewerAction("detach", mark("Images in their own window"), "Shift+D", "monitor-multiple"),
    ViewerAction("next_view", mark("Next view"), "PgDown"),
    ViewerAction("previous_view", mark("Previous view"), "PgUp"),
    ViewerAction("zoom_in", mark("Zoom in"), "+"),
    ViewerAction("zoom_out", mark("Zoom out"), "-"),
    ViewerAction("pan_left", mark("Pan left"), "Left"),
    ViewerAction("pan_right", mark("Pan right"), "Right"),
    ViewerAction("pan_up", mark("Pan up"), "Up"),
    ViewerAction("pan_down", mark("Pan down"), "Down"),
    ViewerAction("narrower", mark("More contrast"), "Shift+Left"),
    ViewerAction("wider", mark("Less contrast"), "Shift+Right"),
    ViewerAction("brighter", mark("Brighter"), "Shift+Up"),
    ViewerAction("darker", mark("Darker"), "Shift+Down"),
    ViewerAction("evidence", mark("Heat map"), "X", "blur", ActionScope.STUDY),
    ViewerAction(
        "compare", mark("Compare with a prior study"), "Shift+P", "history", ActionScope.STUDY
    ),
    ViewerAction("older", mark("Older prior"), ",", scope=ActionScope.STUDY),
    ViewerAction("newer", mark("Newer prior"), ".", scope=ActionScope.STUDY),
    ViewerAction("other_side", mark("Switch between this study and the prior"), "S"),
    ViewerAction("together", mark("Zoom and pan both studies together"), "Y", "sync"),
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
        mark("Accept the model's cardiothoracic ratio"),
        "Ctrl+Shift+T",
        scope=ActionScope.ANNOTATIONS,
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
        "label", mark("Label the annotation"), "F2", "label-outline", ActionScope.ANNOTATIONS
    ),
    ViewerAction(
        "delete", mark("Delete the annotation"), "Del", "trash-can-outline", ActionScope.ANNOTATIONS
    ),
    ViewerAction(
        "undo", mark("Undo an annotation change"), "Ctrl+Z", "undo", ActionScope.ANNOTATIONS
    ),
    ViewerAction(
        "redo", mark("Redo an annotation change"), "Ctrl+Shift+Z", scope=ActionScope.ANNOTATIONS
    ),
    ViewerAction(
        "next_annotation", mark("Select the next annotation"), "N", scope=ActionScope.ANNOTATIONS
    ),
    ViewerAction(
        "hide_annotations", mark("Hide or show annotations"), "Shift+T", "eye-off-outline"
    ),
    ViewerAction("cancel", mark("Cancel drawing, or deselect"), "Esc"),
)
ACTIONS = IMAGE_ACTIONS + ANNOTATION_ACTIONS
ACTIONS_BY_ID = {action.id: action for action in ACTIONS}


def action_for(event: QKeyEvent) -> ViewerAction | None:
    """Return the action that a key press stands for, if any."""
    key = _SAME_KEYS.get(event.key(), event.key())
    modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    if key < Qt.Key.Key_A:  # On some keyboards digits and signs need Shift.
        modifiers &= ~Qt.KeyboardModifier.ShiftModifier
    is_redo = event.matches(QKeySequence.StandardKey.Redo)
    pressed = QKeySequence("Ctrl+Shift+Z") if is_redo else QKeySequence(int(key) | modifiers.value)
    return next((action for action in ACTIONS if QKeySequence(action.shortcut) == pressed), None)
