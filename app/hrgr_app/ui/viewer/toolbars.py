"""The viewer's toolbars, the hint below the images, and the context menu."""

from collections.abc import Callable, Collection, Iterable, Sequence

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QLabel, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from hrgr_app.ui.common.theme import glyph_icon
from hrgr_app.ui.common.widgets import plain_tooltip
from hrgr_app.ui.viewer import colours
from hrgr_app.ui.viewer.actions import (
    ACTIONS_BY_ID,
    ANNOTATION_ACTIONS,
    IMAGE_ACTIONS,
    ViewerAction,
    ViewerMode,
)
from hrgr_app.ui.viewer.annotating import AnnotationModel
from hrgr_app.ui.viewer.canvas import Canvas
from hrgr_app.ui.viewer.view_state import Preset
from hrgr_core.annotations import Annotation, AnnotationKind
from hrgr_core.imaging.radiograph import Window
from hrgr_core.translation import tr

_STARTS_A_GROUP = {"next_preset", "fit", "rotate_right", "swap", "evidence", "report", "label"}
_HAS_A_MENU = {"next_preset", "compare"}

_ON_AN_ANNOTATION = (("report", "link"), ("label", "delete"))
_ON_THE_IMAGE = (
    tuple(kind.value for kind in AnnotationKind),
    ("take_region", "take_ratio"),
    ("fit", "actual_size", "enlarge"),
    ("invert", "rotate_right", "rotate_left", "flip", "flip_vertically", "reset"),
    ("undo", "redo"),
)


class Toolbar(QToolBar):
    """A row of buttons for the actions that have an icon."""

    requested = Signal(str)
    """Emitted with the id of the action whose button was pressed."""

    def __init__(self, actions: Iterable[ViewerAction], parent: QWidget) -> None:
        super().__init__(parent)
        self.setIconSize(QSize(18, 18))
        self.buttons = {action.id: self._add(action) for action in actions if action.icon}

    def show_state(self, is_enabled: Callable[[str], bool], checked: Collection[str]) -> None:
        for action_id, button in self.buttons.items():
            button.setEnabled(is_enabled(action_id))
            button.setCheckable(action_id in checked)
            button.setChecked(action_id in checked)

    def _add(self, action: ViewerAction) -> QAction:
        if action.id in _STARTS_A_GROUP:
            self.addSeparator()
        icon = glyph_icon(f"mdi6.{action.icon}", colours.TEXT, colours.DISABLED, colours.ACCENT)
        button = self.addAction(icon, action.title)
        button.setToolTip(f"{action.title} ({action.all_keys})")
        button.setData(action.id)
        if action.id not in _HAS_A_MENU:
            button.triggered.connect(self._request)
        return button

    def _request(self) -> None:
        button = self.sender()
        if isinstance(button, QAction):
            self.requested.emit(button.data())


class ImageToolbar(Toolbar):
    """The buttons above the images, with the menus of window presets and priors."""

    presets_wanted = Signal()
    window_chosen = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(IMAGE_ACTIONS, parent)
        self.setAccessibleName(tr("Image tools"))
        self._presets: Sequence[Preset] = ()
        self.presets_menu = self._add_menu("next_preset", Qt.ToolButtonStyle.ToolButtonIconOnly)
        self.presets_menu.aboutToShow.connect(self.presets_wanted)
        self.presets_menu.triggered.connect(self._choose_preset)
        self.priors_menu = self._add_menu("compare", Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.set_prior_count(0)

    def set_prior_count(self, count: int) -> None:
        words = tr("Priors: {}").format(count) if count else tr("No priors")
        self.buttons["compare"].setIconText(words)

    def show_presets(self, presets: Sequence[Preset], current: Window) -> None:
        self._presets = presets
        self.presets_menu.clear()
        for index, preset in enumerate(presets):
            entry = self.presets_menu.addAction(preset.title.replace("&", "&&"))
            entry.setData(index)
            entry.setCheckable(True)
            entry.setChecked(preset.window == current)

    def _add_menu(self, action_id: str, style: Qt.ToolButtonStyle) -> QMenu:
        menu = QMenu(self)
        self.buttons[action_id].setMenu(menu)
        button = self.widgetForAction(self.buttons[action_id])
        if isinstance(button, QToolButton):
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            button.setToolButtonStyle(style)
        return menu

    def _choose_preset(self, entry: QAction) -> None:
        self.window_chosen.emit(self._presets[entry.data()].window)


class _Hint(QLabel):
    """A two-line label in whatever width the buttons leave, so that the images never move."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setObjectName("hint")
        self.setContentsMargins(8, 0, 4, 0)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_text(self, text: str) -> None:
        self.setText(text)
        self.setToolTip(plain_tooltip(text) if text else "")
        self._align()

    def sizeHint(self) -> QSize:
        return QSize(0, 2 * self.fontMetrics().lineSpacing())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._align()

    def _align(self) -> None:
        """Centre the text, or align it to the top if it overflows, so that its start shows."""
        fits = self.heightForWidth(self.width()) <= self.height()
        self.setAlignment(Qt.AlignmentFlag.AlignVCenter if fits else Qt.AlignmentFlag.AlignTop)


class AnnotationToolbar(Toolbar):
    """The annotation buttons below the images, with a hint that says what to do next."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(ANNOTATION_ACTIONS, parent)
        self.setAccessibleName(tr("Annotation tools"))
        self.keys_badge = QLabel(tr("IMAGE KEYS"))
        self.keys_badge.setObjectName("imageKeys")
        self._keys_badge = self.addWidget(self.keys_badge)
        self._keys_badge.setVisible(False)
        self.hint = _Hint()
        self.addWidget(self.hint)
        self._note = ""

    def set_note(self, note: str) -> None:
        """Set the hint that shows while no annotation is being drawn or is selected."""
        self._note = note

    def update_hint(
        self, mode: ViewerMode, canvas: Canvas | None, annotations: AnnotationModel
    ) -> None:
        """Show the hint that fits what the reader is doing."""
        self._keys_badge.setVisible(mode.takes_letters)
        if mode.drawing and canvas:
            self.hint.show_text(_drawing_hint(mode.drawing, len(canvas.tool.placed)))
        elif annotations.selected:
            self.hint.show_text(_selection_hint(annotations, annotations.selected))
        elif mode.takes_letters and not self._note:
            self.hint.show_text(tr("Letters are commands. Esc returns to the report."))
        else:
            self.hint.show_text(self._note or _proposals_hint(annotations))


class ContextMenu(QMenu):
    """The menu that a right click on an image opens. It also shows each action's keys."""

    requested = Signal(str)

    def __init__(self, is_enabled: Callable[[str], bool], parent: QWidget) -> None:
        super().__init__(parent)
        self._is_enabled = is_enabled
        self.triggered.connect(self._request)

    def open_at(self, place: QPoint, checked: Collection[str], *, on_annotation: bool) -> None:
        self.clear()
        for group in _ON_AN_ANNOTATION if on_annotation else _ON_THE_IMAGE:
            self.addSeparator()
            for action in (ACTIONS_BY_ID[action_id] for action_id in group):
                entry = self.addAction(f"{action.title}\t{action.all_keys}")
                entry.setData(action.id)
                entry.setEnabled(self._is_enabled(action.id))
                entry.setCheckable(action.id in checked)
                entry.setChecked(action.id in checked)
        self.popup(place)

    def _request(self, entry: QAction) -> None:
        self.requested.emit(entry.data())


def _drawing_hint(kind: AnnotationKind, placed: int) -> str:
    if kind is AnnotationKind.CARDIOTHORACIC and placed >= 2:
        return tr("Now drag from one border of the heart to the other, at their widest.")
    if kind is AnnotationKind.ANGLE and placed >= 2:
        return tr("Now click the end of the second arm.")
    return {
        AnnotationKind.LENGTH: tr("Drag from one end to the other. Esc cancels."),
        AnnotationKind.ANGLE: tr("Drag from the end of one arm to the vertex. Esc cancels."),
        AnnotationKind.ARROW: tr("Drag towards what the arrow points at. Esc cancels."),
        AnnotationKind.CARDIOTHORACIC: tr("Drag across the chest's widest, inside the ribs."),
    }.get(kind, tr("Drag from corner to corner. Esc cancels."))


def _selection_hint(annotations: AnnotationModel, annotation: Annotation) -> str:
    is_arrow = annotation.kind is AnnotationKind.ARROW
    is_ratio = annotation.kind is AnnotationKind.CARDIOTHORACIC
    if annotations.is_locked(annotation):
        advice = tr("Locked with its report.")
    elif annotation.for_training and annotation.finding:
        advice = tr("Kept for fine-tuning. The signed report stays as it is.")
    elif annotations.is_read_only:
        advice = tr("Temporary: not stored with this study.")
    elif is_arrow:
        advice = "" if annotation.label else tr("F2 labels it.")
    elif annotation.reported:
        advice = ""
    elif annotation.label or is_ratio:
        advice = tr("Enter puts the measurement in the report.")
    else:
        advice = tr("F2 labels it, and Enter puts it in the report.")
    link = tr("Linked to “{}”").format(annotation.sentence) if annotation.sentence else ""
    return "  ".join(filter(None, (advice, link, annotations.authorship.get(annotation.uid))))


def _proposals_hint(annotations: AnnotationModel) -> str:
    if any(each.finding for each in annotations.proposals):
        words = tr("{} makes the model's region your annotation.")
        return words.format(ACTIONS_BY_ID["take_region"].keys)
    if annotations.proposals:
        words = tr("{} accepts the model's calipers; or drag an end to correct them.")
        return words.format(ACTIONS_BY_ID["take_ratio"].keys)
    return ""
