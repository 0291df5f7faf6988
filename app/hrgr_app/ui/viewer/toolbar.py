"""The viewer's row of buttons."""

from collections.abc import Collection, Sequence

import qtawesome
from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton, QWidget

from hrgr_app.ui.viewer import colours
from hrgr_app.ui.viewer.actions import ACTIONS, ViewerAction
from hrgr_app.ui.viewer.presets import Preset
from hrgr_core.imaging.window import Window

_STARTS_A_GROUP = {"next_preset", "fit", "rotate_right", "swap"}
_TOGGLES = {"window_tool", "pan_tool", "invert", "enlarge", "flip", "corner_text", "detach"}


class Toolbar(QToolBar):
    requested = Signal(str)
    presets_wanted = Signal()
    window_chosen = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setIconSize(QSize(18, 18))
        self.setAccessibleName(self.tr("Image tools"))
        self.buttons = {record.id: self._add(record) for record in ACTIONS if record.icon}

        self.presets_menu = QMenu(self)
        self.presets_menu.aboutToShow.connect(self.presets_wanted)
        self.presets_menu.triggered.connect(self._choose_preset)
        self._presets: Sequence[Preset] = ()
        self.buttons["next_preset"].setMenu(self.presets_menu)
        button = self.widgetForAction(self.buttons["next_preset"])
        if isinstance(button, QToolButton):
            button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

    def show_state(self, *, enabled: Collection[str], checked: Collection[str]) -> None:
        for action_id, button in self.buttons.items():
            button.setEnabled(action_id in enabled)
            button.setChecked(action_id in checked)

    def show_presets(self, presets: Sequence[Preset], current: Window) -> None:
        self._presets = presets
        self.presets_menu.clear()
        for index, preset in enumerate(presets):
            entry = self.presets_menu.addAction(preset.title.replace("&", "&&"))
            entry.setData(index)
            entry.setCheckable(True)
            entry.setChecked(preset.window == current)

    def _add(self, record: ViewerAction) -> QAction:
        if record.id in _STARTS_A_GROUP:
            self.addSeparator()
        icon = qtawesome.icon(
            f"mdi6.{record.icon}",
            color=colours.TEXT,
            color_on=colours.ACCENT,
            color_on_active=colours.ACCENT,
            color_disabled=colours.DISABLED,
        )
        button = self.addAction(icon, record.title)
        button.setToolTip(f"{record.title} ({record.keys})")
        button.setCheckable(record.id in _TOGGLES)
        button.setData(record.id)
        if record.id != "next_preset":
            button.triggered.connect(self._request)
        return button

    def _request(self) -> None:
        button = self.sender()
        if isinstance(button, QAction):
            self.requested.emit(button.data())

    def _choose_preset(self, entry: QAction) -> None:
        self.window_chosen.emit(self._presets[entry.data()].window)
