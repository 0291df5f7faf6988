"""Who is reading in a workspace without passwords, where a system account says who someone is."""

import unicodedata

from hrgr_app.services.roles import NotAllowedError
from hrgr_app.services.settings import Setting
from hrgr_app.services.stations import station_setting, store_station_setting
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.this_computer import account_name, owns_folder
from hrgr_core.translation import tr
from hrgr_db import accounts, users
from hrgr_db.database import Transaction
from hrgr_db.records import User

MAX_NAME_LENGTH = 64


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


def lone_user(workspace: Workspace) -> User | None:
    """Return the user of a workspace that has no other, if this is their system account."""
    if not owns_folder(workspace.folder):  # An account's name is only what the environment says.
        return None
    with workspace.db.read() as tx:
        everyone = users.list_users(tx)
    return everyone[0] if len(everyone) == 1 and everyone[0].account == account_name() else None


def choose_user(workspace: Workspace, name: str) -> User:
    """Make the user of this name the workspace's reader. Only its first name can be a new one."""
    name = checked_name(name)
    with workspace.db.write() as tx:
        if accounts.has_passwords(tx):
            raise NotAllowedError(tr("This workspace has passwords, so sign in first."))
        namesake = _known_user(tx, name, is_shared=workspace.is_shared)
        user = users.choose(tx, account_name(), namesake.name if namesake else name)
        if namesake and namesake != user:
            accounts.set_roles(tx, user.id, namesake.roles)
            user = users.get_user(tx, user.id)
    if workspace.is_shared:
        store_station_setting(workspace, _last_reader_setting(), user.id)
    workspace.reader = user
    return user


def checked_name(name: str) -> str:
    """Return a user's name with its spaces tidied, or raise if it could not go on a report."""
    name = " ".join(name.split())
    if not name:
        raise HrgrError(tr("A name is needed, because reports are signed with it."))
    if len(name) > MAX_NAME_LENGTH or {"Cc", "Cs"} & set(map(unicodedata.category, name)):
        problem = tr("A name has at most {} characters, and no control characters.")
        raise HrgrError(problem.format(MAX_NAME_LENGTH))
    return name


def name_key(name: str) -> str:
    """Return what two spellings of one name have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _known_user(tx: Transaction, name: str, *, is_shared: bool) -> User | None:
    """Return the user whom a name means, or None in a workspace that has none yet.

    A private workspace may have been copied to another system account, so there any will do.
    """
    known, own = accounts.list_accounts(tx), account_name()
    named = [
        each
        for each in known
        if name_key(each.user.name) == name_key(name)
        and (each.user.account == own or not is_shared)
    ]
    if not named:
        if known:
            raise NotAllowedError(
                tr(
                    "A second name needs passwords, for everyone. Someone who reads here already "
                    "can add you under File > Accounts."
                )
            )
        return None
    best = max(named, key=lambda each: (each.user.account == own, each.user.name == name))
    if best.is_disabled:
        raise NotAllowedError(tr("The account of {} is disabled.").format(best.user.name))
    return best.user


def _last_reader_setting() -> Setting[int]:
    return Setting(f"last_reader/{account_name()}", 0)
