"""Commands, from which the menus, keyboard shortcuts, buttons and help are all made."""

import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QMenu, QMenuBar, QTextEdit, QWidget

from hrgr_core.translation import tr

_MNEMONIC = re.compile(r"\(&\w\)|&(.)")
# macOS moves these to its application menu. Left to itself, Qt guesses them from the titles.
_ROLES = {
    "about": QAction.MenuRole.AboutRole,
    "settings": QAction.MenuRole.PreferencesRole,
    "quit": QAction.MenuRole.QuitRole,
}
# On macOS Qt's Ctrl is the Command key, with which these open Spotlight and minimise the window.
_MAC_KEYS = {"Ctrl+Space": "Alt+Esc", "Ctrl+M": "Meta+M"}


def without_mnemonic(title: str) -> str:
    """Return a title without its `&` marker, or without the bracketed letter used in Chinese."""
    return _MNEMONIC.sub(r"\1", title)


def key_sequence(key: str | QKeySequence.StandardKey, platform: str = sys.platform) -> QKeySequence:
    """Return a shortcut, replaced on macOS where the system has taken it."""
    if platform == "darwin" and isinstance(key, str):
        key = _MAC_KEYS.get(key, key)
    return QKeySequence(key)


def key_names(*keys: str | QKeySequence.StandardKey) -> str:
    """Return shortcuts as this platform writes them, separated by commas."""
    written = (key_sequence(key).toString(QKeySequence.SequenceFormat.NativeText) for key in keys)
    # Qt calls the main Enter key Return, and tells it from the keypad's.
    return ", ".join(dict.fromkeys(key.replace("Return", "Enter") for key in written))


@dataclass(frozen=True)
class Command:
    """Something that the reader can do from a menu, a key or a button."""

    id: str
    title: str
    run: Callable[[], object]
    keys: tuple[str | QKeySequence.StandardKey, ...] = ()
    """The shortcuts. The menu shows the first."""
    enabled_when: Callable[[], bool] = lambda: True
    """Called whenever a key is pressed or a menu opens, so it must be quick."""
    starts_group: bool = False
    checked_when: Callable[[], bool] | None = None
    """Makes the command checkable. It only reads the state, which `run` changes."""


@dataclass(frozen=True)
class Menu:
    """A menu's title and commands."""

    title: str
    commands: tuple[Command, ...]
    page: QWidget | None = None
    """While this widget is hidden, so is the menu, and its commands are disabled."""

    @property
    def is_live(self) -> bool:
        """Whether the menu is available, because it has no page or its page is showing."""
        return self.page is None or self.page.isVisibleTo(self.page.window())


class CommandMenus(QObject):
    """Builds the menu bar from commands, and keeps their actions enabled and checked."""

    def __init__(
        self,
        menu_bar: QMenuBar,
        window: QWidget,
        is_offered: Callable[[str], bool] = lambda _: True,
    ) -> None:
        """`is_offered` takes a command's id, and says whether the reader's role may use it."""
        super().__init__(menu_bar)
        self._is_offered = is_offered
        self._menus: dict[QMenu, Menu] = {}
        self._postponed: dict[QMenu, Callable[[], Iterable[Command]]] = {}
        self._menu_bar = menu_bar
        self._actions: dict[str, QAction] = {}
        window.installEventFilter(self)

    def __getitem__(self, command_id: str) -> QAction:
        if command_id not in self._actions:
            self._fill_postponed(self._menus)
        return self._actions[command_id]

    @property
    def menus(self) -> dict[QMenu, Menu]:
        self._fill_postponed(self._menus)
        return self._menus

    def add_menu(
        self, title: str, commands: Iterable[Command], page: QWidget | None = None
    ) -> None:
        """Add a menu, which is available only while `page` is showing."""
        self._fill(self._empty_menu(title, page), commands)

    def add_page_menu(
        self, title: str, commands: Callable[[], Iterable[Command]], page: QWidget
    ) -> None:
        """Add the menu of a `LazyPage`, whose commands are fetched when first needed."""
        self._postponed[self._empty_menu(title, page)] = commands

    def bind(self, button: QAbstractButton, command_id: str) -> None:
        """Make a button run a command, and be enabled with it."""
        action = self[command_id]
        button.clicked.connect(action.trigger)
        action.enabledChanged.connect(button.setEnabled)
        button.setEnabled(action.isEnabled())

    def share(self, widget: QWidget, command_ids: Iterable[str]) -> None:
        """Make the commands' shortcuts work in a widget that has become a window of its own."""
        widget.addActions([self[command_id] for command_id in command_ids])

    def update_enabled(self) -> None:
        """Bring every menu and action up to date with its command's state."""
        live = [widget for widget, menu in self._menus.items() if menu.is_live]
        self._fill_postponed(live)
        for widget, menu in self._menus.items():
            widget.menuAction().setVisible(is_live := widget in live)
            for command in menu.commands:
                action = self._actions[command.id]
                action.setEnabled(is_live and self._is_enabled(command))
                if command.checked_when:
                    action.setChecked(command.checked_when())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # Qt sends this just before it looks up a shortcut, so no command acts on a stale state.
        if event.type() == QEvent.Type.ShortcutOverride:
            self.update_enabled()
        return False

    def _is_enabled(self, command: Command) -> bool:
        return self._is_offered(command.id) and command.enabled_when()

    def _empty_menu(self, title: str, page: QWidget | None) -> QMenu:
        widget = QMenu(title, self._menu_bar)
        self._menus[widget] = Menu(title, (), page)
        self._menu_bar.addMenu(widget)
        widget.aboutToShow.connect(self.update_enabled)
        return widget

    def _fill(self, widget: QMenu, commands: Iterable[Command]) -> None:
        menu = self._menus[widget] = replace(self._menus[widget], commands=tuple(commands))
        for command in menu.commands:
            if command.starts_group:
                widget.addSeparator()
            widget.addAction(self._action(command, menu))

    def _fill_postponed(self, widgets: Iterable[QMenu]) -> None:
        if due := [widget for widget in widgets if widget in self._postponed]:
            for widget, commands in [(each, self._postponed.pop(each)) for each in due]:
                self._fill(widget, commands())
            self.update_enabled()

    def _action(self, command: Command, menu: Menu) -> QAction:
        def run() -> None:
            if menu.is_live and self._is_enabled(command):
                command.run()
            self.update_enabled()

        action = QAction(command.title, self, autoRepeat=False)
        action.setIconText(without_mnemonic(command.title))
        action.setCheckable(command.checked_when is not None)
        action.setShortcuts([key_sequence(key) for key in command.keys])
        action.setMenuRole(_ROLES.get(command.id, QAction.MenuRole.NoRole))
        action.triggered.connect(run)
        self._actions[command.id] = action
        return action


def edit_commands(window: QWidget) -> list[Command]:
    """Return the Edit menu, for the mouse. A focused text field takes these keys itself."""

    def on_editor(
        name: str, title: str, key: QKeySequence.StandardKey, *, starts_group: bool = False
    ) -> Command:
        def is_possible() -> bool:
            editor = window.focusWidget()
            return isinstance(editor, QTextEdit) and (name == "copy" or not editor.isReadOnly())

        def run() -> None:
            getattr(window.focusWidget(), name)()

        return Command(name, title, run, (key,), is_possible, starts_group)

    return [
        on_editor("undo", tr("&Undo"), QKeySequence.StandardKey.Undo),
        on_editor("redo", tr("&Redo"), QKeySequence.StandardKey.Redo),
        on_editor("cut", tr("Cu&t"), QKeySequence.StandardKey.Cut, starts_group=True),
        on_editor("copy", tr("&Copy"), QKeySequence.StandardKey.Copy),
        on_editor("paste", tr("&Paste"), QKeySequence.StandardKey.Paste),
    ]
