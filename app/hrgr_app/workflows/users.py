"""Who is reading."""

import getpass
import os

from hrgr_app.workflows.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_db import users
from hrgr_db.records import User


def account_users(workspace: Workspace) -> list[User]:
    """Everyone who has read under this operating-system account, the latest first."""
    with workspace.db.read() as tx:
        return users.of_account(tx, account_name())


def choose_user(workspace: Workspace, name: str) -> User:
    name = " ".join(name.split())
    if not name:
        raise HrgrError("A name is needed, because reports are signed with it.")
    with workspace.db.write() as tx:
        return users.choose(tx, account_name(), name)


def account_name() -> str:
    """The operating system's, which also stands for whoever uses the command line."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under a number that has no name.
        return str(os.getuid())
