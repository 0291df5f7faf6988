from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenuBar, QWidget

from hrgr_app.ui.common.commands import Command, CommandMenus, key_sequence


def test_keys_that_macos_takes_are_replaced_there_alone(qapp):
    def on(platform):
        return [key_sequence(key, platform).toString() for key in ("Ctrl+Space", "Ctrl+D")]

    assert (on("darwin"), on("win32")) == (["Alt+Esc", "Ctrl+D"], ["Ctrl+Space", "Ctrl+D"])


def test_a_title_never_moves_a_command_to_the_application_menu(qtbot):
    qtbot.addWidget(window := QWidget())
    actions = CommandMenus(QMenuBar(window), window)
    actions.add_menu("File", [Command("quit", "退出", print), Command("link", "Setup", print)])
    roles = [actions[name].menuRole() for name in ("quit", "link")]
    assert roles == [QAction.MenuRole.QuitRole, QAction.MenuRole.NoRole]
