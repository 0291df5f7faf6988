"""Commands as records, from which the menus, their keys and their buttons are made."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QMenu, QMenuBar


@dataclass(frozen=True)
class Command:
    id: str
    title: str
    run: Callable[[], object]
    keys: tuple[str | QKeySequence.StandardKey, ...] = ()
    """The first is the one that the menu shows."""
    enabled_when: Callable[[], bool] = lambda: True
    starts_group: bool = False


class Actions(QObject):
    def __init__(self, menu_bar: QMenuBar) -> None:
        super().__init__(menu_bar)
        self._menu_bar = menu_bar
        self._actions: dict[str, tuple[Command, QAction]] = {}

    def __getitem__(self, command_id: str) -> QAction:
        return self._actions[command_id][1]

    def add_menu(self, title: str, commands: Iterable[Command]) -> None:
        menu = QMenu(title, self._menu_bar)
        self._menu_bar.addMenu(menu)
        menu.aboutToShow.connect(self.update_enabled)
        for command in commands:
            if command.starts_group:
                menu.addSeparator()
            menu.addAction(self._action(command))

    def bind(self, button: QAbstractButton, command_id: str) -> None:
        action = self[command_id]
        button.clicked.connect(action.trigger)
        action.enabledChanged.connect(button.setEnabled)
        button.setEnabled(action.isEnabled())

    def update_enabled(self) -> None:
        for command, action in self._actions.values():
            action.setEnabled(command.enabled_when())

    def _action(self, command: Command) -> QAction:
        action = QAction(command.title, self, autoRepeat=False, enabled=command.enabled_when())
        action.setShortcuts([QKeySequence(key) for key in command.keys])
        action.triggered.connect(lambda: command.run())
        self._actions[command.id] = (command, action)
        return action
