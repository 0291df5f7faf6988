"""The users who read and sign reports."""

from hrgr_app.services.settings import Setting
from hrgr_app.services.stations import station_setting, store_station_setting
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.this_computer import account_name
from hrgr_core.translation import tr
from hrgr_db import users
from hrgr_db.records import User


def account_users(workspace: Workspace) -> list[User]:
    """Return everyone who has read under this operating-system account, the latest first."""
    with workspace.db.read() as tx:
        known = users.of_account(tx, account_name())
    last_here = station_setting(workspace, _last_reader_setting()) if workspace.is_shared else None
    return sorted(known, key=lambda user: user.id != last_here)


def only_reader(workspace: Workspace) -> User | None:
    """Return the account's only user, who need not be asked for a name, or else None.

    In a shared workspace they must have read at this station, since an account of the same name at
    another station may be another person's.
    """
    known = account_users(workspace)
    if len(known) != 1:
        return None
    is_known_here = not workspace.is_shared or station_setting(workspace, _last_reader_setting())
    return known[0] if is_known_here else None


def choose_user(workspace: Workspace, name: str) -> User:
    """Make the user of this name the workspace's reader, creating them if they are new."""
    name = " ".join(name.split())
    if not name:
        raise HrgrError(tr("A name is needed, because reports are signed with it."))
    with workspace.db.write() as tx:
        user = users.choose(tx, account_name(), name)
    if workspace.is_shared:
        store_station_setting(workspace, _last_reader_setting(), user.id)
    workspace.reader = user
    return user


def _last_reader_setting() -> Setting[int]:
    return Setting(f"last_reader/{account_name()}", 0)
