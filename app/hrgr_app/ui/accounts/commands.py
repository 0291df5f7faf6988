"""The menu's commands for accounts, and the roles that the window's other commands need."""

from PySide6.QtWidgets import QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.roles import Permission
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.accounts.dialogs import AccountsDialog, ask_for_own_password
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.reader import Reader
from hrgr_core.translation import tr

_COMMAND_IDS = {
    Permission.MANAGE_ACCOUNTS: "accounts",
    Permission.CONFIGURE: "connections letterhead",
    Permission.CHANGE_MODEL: "activate_model roll_back export_model import_model",
    Permission.CORRECT: "move_study remove_study",
    Permission.EXPORT_RESEARCH: "export_research",
    Permission.IMPORT_REPORTS: "import_archive",
    Permission.TRAIN: "fine_tune discard_run exclude_study box_studies",
    Permission.CURATE: (
        "masked_words edit_recommendations new_template edit_template merge_templates "
        "refile_templates retire_templates restore_templates add_wording lead_wording "
        "move_wordings split_wordings remove_wordings order_anatomy reverse_change "
        "accept_suggestion reject_suggestion add_finding edit_finding retire_finding "
        "import_templates undo_template redo_template"
    ),
}
NEEDED = {name: needed for needed, names in _COMMAND_IDS.items() for name in names.split()}
"""By a command's id. It only spares a reader a form that its service would refuse."""


def is_offered(reader: Reader, command_id: str) -> bool:
    """Return whether a command is for the reader's role. macOS shows menus even while locked."""
    if reader.is_locked:
        return command_id == "quit"
    return command_id not in NEEDED or NEEDED[command_id].allows(reader.user)


def account_commands(
    workspace: Workspace, database: TaskQueue, reader: Reader, window: QWidget
) -> list[Command]:
    """Return the commands that change users and passwords."""

    def change_password() -> None:
        if reader.user:
            ask_for_own_password(workspace, database, reader, reader.user, window)
        else:
            reader.ask()

    def show_accounts() -> None:
        if reader.user:
            AccountsDialog(workspace, database, reader, reader.user, window).open()
        else:
            reader.ask()

    return [
        Command("switch_user", tr("Switch &user…"), reader.ask, starts_group=True),
        Command("change_password", tr("Chan&ge your password…"), change_password),
        Command("accounts", tr("&Accounts…"), show_accounts),
    ]
