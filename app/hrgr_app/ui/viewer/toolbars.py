"""The viewer's rows of buttons."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING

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
from hrgr_app.ui.viewer.overlays import AnnotationWords
from hrgr_app.ui.viewer.view_state import Preset
from hrgr_core.annotations import AnnotationKind
from hrgr_core.translation import tr

if TYPE_CHECKING:
    from hrgr_core.imaging.radiograph import Window
if TYPE_CHECKING:
    from hrgr_app.ui.viewer.canvas import Canvas


# MERGED toolbar: The viewer's rows of buttons.
_STARTS_A_GROUP = {"next_preset", "fit", "rotate_right", "swap", "evidence", "report", "label"}
_HAS_A_MENU = {"next_preset", "compare"}


class Toolbar(QToolBar):
    requested = Signal(str)

    def __init__(self, records: Iterable[ViewerAction], parent: QWidget) -> None:
        super().__init__(parent)
        self.setIconSize(QSize(18, 18))
        self.buttons = {record.id: self._add(record) for record in records if record.icon}

    def show_state(self, is_enabled: Callable[[str], bool], checked: Collection[str]) -> None:
        for action_id, button in self.buttons.items():
            button.setEnabled(is_enabled(action_id))
            button.setCheckable(action_id in checked)
            button.setChecked(action_id in checked)

    def _add(self, record: ViewerAction) -> QAction:
        if record.id in _STARTS_A_GROUP:
            self.addSeparator()
        icon = glyph_icon(f"mdi6.{record.icon}", colours.TEXT, colours.DISABLED, colours.ACCENT)
        button = self.addAction(icon, record.title)
        button.setToolTip(f"{record.title} ({record.all_keys})")
        button.setData(record.id)
        if record.id not in _HAS_A_MENU:
            button.triggered.connect(self._request)
        return button

    def _request(self) -> None:
        button = self.sender()
        if isinstance(button, QAction):
            self.requested.emit(button.data())


class ImageToolbar(Toolbar):
    presets_wanted = Signal()
    window_chosen = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(IMAGE_ACTIONS, parent)
        self.setAccessibleName(tr("Image tools"))
        self._presets: Sequence[Preset] = ()
        self.presets_menu = self._add_menu("next_preset", Qt.ToolButtonStyle.ToolButtonIconOnly)
        self.presets_menu.aboutToShow.connect(self.presets_wanted)
        self.presets_menu.triggered.connect(self._choose_preset)
        self.earlier_menu = self._add_menu("compare", Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.count_earlier(0)

    def count_earlier(self, count: int) -> None:
        words = tr("{} earlier").format(count) if count else tr("No earlier")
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


# MERGED annotation_bar: Below the images: the annotation tools, and a line that says what to do next.
class _Hint(QLabel):
    """Two lines in whatever width the buttons leave. The images never move to make it room."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setObjectName("hint")
        self.setContentsMargins(8, 0, 4, 0)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def say(self, text: str) -> None:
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
        """Of a text that overflows, the start must show."""
        fits = self.heightForWidth(self.width()) <= self.height()
        self.setAlignment(Qt.AlignmentFlag.AlignVCenter if fits else Qt.AlignmentFlag.AlignTop)


class AnnotationToolbar(Toolbar):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(ANNOTATION_ACTIONS, parent)
        self.setAccessibleName(tr("Annotation tools"))
        self.keys_badge = QLabel(tr("IMAGE KEYS"))
        self.keys_badge.setObjectName("imageKeys")
        self._keys_badge = self.addWidget(self.keys_badge)
        self._keys_badge.setVisible(False)
        self.hint = _Hint()
        self.addWidget(self.hint)
        self._words = AnnotationWords(self)
        self._note = ""

    def set_note(self, note: str) -> None:
        """What the line says while no annotation is being drawn or is selected."""
        self._note = note

    def advise(self, mode: ViewerMode, canvas: Canvas | None, sheet: AnnotationModel) -> None:
        self._keys_badge.setVisible(mode.takes_letters)
        if mode.drawing and canvas:
            self.hint.say(self._words.next_step(mode.drawing, len(canvas.sketch.placed)))
        elif sheet.selected:
            self.hint.say(self._words.about(sheet, sheet.selected))
        elif mode.takes_letters and not self._note:
            self.hint.say(tr("Letters are commands. Esc returns to the report."))
        else:
            self.hint.say(self._note or self._words.about_proposals(sheet))


# MERGED context_menu: The menu that a right click on an image opens, which also teaches the keys.
_ON_AN_ANNOTATION = (("report", "link"), ("label", "delete"))
_ON_THE_IMAGE = (
    tuple(kind.value for kind in AnnotationKind),
    ("take_region", "take_ratio"),
    ("fit", "actual_size", "enlarge"),
    ("invert", "rotate_right", "rotate_left", "flip", "flip_vertically", "reset"),
    ("undo", "redo"),
)


class ContextMenu(QMenu):
    requested = Signal(str)

    def __init__(self, is_enabled: Callable[[str], bool], parent: QWidget) -> None:
        super().__init__(parent)
        self._is_enabled = is_enabled
        self.triggered.connect(self._request)

    def open_at(self, place: QPoint, checked: Collection[str], *, on_annotation: bool) -> None:
        self.clear()
        for group in _ON_AN_ANNOTATION if on_annotation else _ON_THE_IMAGE:
            self.addSeparator()
            for record in (ACTIONS_BY_ID[action_id] for action_id in group):
                entry = self.addAction(f"{record.title}\t{record.all_keys}")
                entry.setData(record.id)
                entry.setEnabled(self._is_enabled(record.id))
                entry.setCheckable(record.id in checked)
                entry.setChecked(record.id in checked)
        self.popup(place)

    def _request(self, entry: QAction) -> None:
        self.requested.emit(entry.data())
