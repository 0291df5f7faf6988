"""The viewer's rows of buttons."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton, QWidget

from hrgr_app.ui.glyphs import glyph_icon
from hrgr_app.ui.viewer import colours
from hrgr_app.ui.viewer.actions import IMAGE_ACTIONS, ViewerAction
from hrgr_app.ui.viewer.presets import Preset
from hrgr_core.translation import tr

if TYPE_CHECKING:
    from hrgr_core.imaging.radiograph import Window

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


class ImageBar(Toolbar):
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
