"""Managing accounts: adding users, their roles and passwords, and recovering an administrator."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import msgspec

from hrgr_app.services.directory import DIRECTORY, Directory
from hrgr_app.services.passwords import hash_new_password
from hrgr_app.services.roles import NotAllowedError, Permission, require, require_of_reader
from hrgr_app.services.sign_in import IDLE_MINUTES, MAX_IDLE_MINUTES, authenticate, find_account
from hrgr_app.services.users import checked_name, name_key
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.this_computer import account_name, owns_folder
from hrgr_core.translation import tr
from hrgr_db import accounts, audit, users
from hrgr_db.accounts import Account, Credential
from hrgr_db.audit import AuditAction
from hrgr_db.database import Transaction
from hrgr_db.records import Role, User


def all_accounts(workspace: Workspace) -> list[Account]:
    """Return every account, in order of name."""
    with workspace.db.read() as tx:
        return accounts.list_accounts(tx)


def user_named(workspace: Workspace, name: str) -> User:
    """Return the user with this name, whatever its case."""
    if account := find_account(all_accounts(workspace), name):
        return account.user
    raise HrgrError(tr("There is no user named {}; see `hrgr users list`.").format(name))


def has_administrator(known: Collection[Account]) -> bool:
    """Return whether one of these is an administrator who can sign in."""
    return any(each.can_sign_in and Role.ADMINISTRATOR in each.user.roles for each in known)


def add_user(
    workspace: Workspace,
    name: str,
    roles: Collection[Role],
    *,
    password: str = "",
    directory_name: str = "",
) -> User:
    """Add a user who signs in with a password of their own, or with a login of the directory."""
    name, by = checked_name(name), workspace.reader
    _check_roles(roles)
    credential = _credential(name, password, directory_name, must_change=by is not None)
    with _managing(workspace) as tx:
        if find_account(accounts.list_accounts(tx), name):
            raise HrgrError(tr("There is already a user named {}.").format(name))
        _check_credential(tx, name, credential)
        user = accounts.add(tx, account_name(), name, roles, credential)
        detail = f"{_roles_detail(roles)} {_credential_detail(credential)}"
        _record(tx, AuditAction.ADDED_USER, by, user, detail)
    return user


def set_password(
    workspace: Workspace, user: User, *, password: str = "", directory_name: str = ""
) -> None:
    """Set or reset how a user signs in. The window makes them replace a password that you chose."""
    by = workspace.reader
    credential = _credential(
        user.name, password, directory_name, must_change=by not in (None, user)
    )
    with _managing(workspace) as tx:
        _check_credential(tx, user.name, credential, user)
        accounts.set_credential(tx, user.id, credential)
        _record(tx, AuditAction.CHANGED_USER, by, user, _credential_detail(credential))


def change_password(workspace: Workspace, name: str, current: str, new: str) -> Account:
    """Replace a user's password, given the current one. It needs no role."""
    credential = Credential(hash_new_password(new, name))
    if new == current:
        raise HrgrError(tr("The new password must differ from the current one."))
    seen = authenticate(workspace, name, current)
    if seen.credential.directory_name:
        raise HrgrError(tr("Your password is the hospital directory's, so change it there."))
    with workspace.db.write() as tx:
        if accounts.get_account(tx, seen.user.id).credential != seen.credential:
            raise HrgrError(tr("This password has just been changed elsewhere."))
        accounts.set_credential(tx, seen.user.id, credential)
        _record(tx, AuditAction.CHANGED_USER, seen.user, seen.user, "password")
        return accounts.get_account(tx, seen.user.id)


def set_roles(workspace: Workspace, user: User, roles: Collection[Role]) -> None:
    """Replace a user's roles."""
    _check_roles(roles)
    with _managing(workspace) as tx:
        if Role.ADMINISTRATOR not in roles:
            _check_not_last_administrator(tx, user)
        accounts.set_roles(tx, user.id, roles)
        _record(tx, AuditAction.CHANGED_USER, workspace.reader, user, _roles_detail(roles))


def set_disabled(workspace: Workspace, user: User, is_disabled: bool) -> None:
    """Stop a user from signing in, or let them again. Their name stays on their reports."""
    with _managing(workspace) as tx:
        if is_disabled:
            _check_not_last_administrator(tx, user)
        accounts.set_disabled(tx, user.id, is_disabled)
        detail = "disabled" if is_disabled else "enabled"
        _record(tx, AuditAction.CHANGED_USER, workspace.reader, user, detail)


def recover_administrator(workspace: Workspace, user: User, password: str) -> None:
    """Give an administrator a new password, on the authority of whoever owns the workspace's files.

    Another user can be made one only if no administrator can sign in.
    """
    if not owns_folder(workspace.folder):
        raise NotAllowedError(tr("Only the owner of {} can do this.").format(workspace.folder))
    credential = Credential(hash_new_password(password, user.name))
    with workspace.db.write() as tx:
        account = accounts.get_account(tx, user.id)
        is_one = Role.ADMINISTRATOR in account.user.roles and account.can_sign_in
        if not is_one and has_administrator(accounts.list_accounts(tx)):
            raise NotAllowedError(
                tr("{} is not an administrator who can sign in.").format(user.name)
            )
        _check_credential(tx, user.name, credential, user)
        accounts.set_credential(tx, user.id, credential)
        accounts.set_roles(tx, user.id, account.user.roles | {Role.ADMINISTRATOR})
        accounts.set_disabled(tx, user.id, False)
        _record(tx, AuditAction.RECOVERED_ADMINISTRATOR, None, user, "")


def set_directory(workspace: Workspace, directory: Directory) -> None:
    """Try a directory and store it for every station. One without a URL removes it."""
    require_of_reader(workspace, Permission.MANAGE_ACCOUNTS)
    if directory.url:
        directory.check()
    with workspace.db.write() as tx:
        in_use = [a for a in accounts.list_accounts(tx) if a.credential.directory_name]
        if not directory.url and (left := [a.user.name for a in in_use if not a.is_disabled]):
            raise HrgrError(tr("{} still signs in with the directory.").format(left[0]))
        users.store_settings(tx, None, {DIRECTORY.name: msgspec.to_builtins(directory)})
        detail = f"directory to={directory.url}" if directory.url else "directory removed"
        audit.record(tx, AuditAction.CONFIGURED, workspace.reader, detail=detail)


def set_idle_minutes(workspace: Workspace, minutes: int) -> None:
    """Set how long every station's window may stand idle before it locks."""
    minutes = min(max(minutes, 1), MAX_IDLE_MINUTES)
    with _managing(workspace) as tx:
        users.store_settings(tx, None, {IDLE_MINUTES.name: minutes})
        audit.record(tx, AuditAction.CONFIGURED, workspace.reader, detail=f"idle_minutes={minutes}")


@contextmanager
def _managing(workspace: Workspace) -> Iterator[Transaction]:
    """Begin a change of accounts, which an administrator may make.

    Until one can sign in, so may the owner of the files. Nobody else may leave it in that state.
    """
    is_owner = owns_folder(workspace.folder)
    with workspace.db.write() as tx:
        if not (is_owner and _is_unadministered(tx)):
            require(tx, workspace.reader, Permission.MANAGE_ACCOUNTS)
        yield tx
        if not is_owner and _is_unadministered(tx):
            raise HrgrError(tr("Give an administrator a password first."))


def _is_unadministered(tx: Transaction) -> bool:
    return accounts.has_passwords(tx) and not has_administrator(accounts.list_accounts(tx))


def _credential(name: str, password: str, directory_name: str, *, must_change: bool) -> Credential:
    if directory_name.strip():
        return Credential(directory_name=checked_name(directory_name))
    return Credential(hash_new_password(password, name), must_change=must_change)


def _check_credential(
    tx: Transaction, name: str, credential: Credential, user: User | None = None
) -> None:
    """Raise unless what is typed to sign in would lead to this user alone."""
    if credential.directory_name and not DIRECTORY.read(users.get_settings(tx, None)).url:
        raise HrgrError(tr("No directory is set up; see `hrgr users directory --help`."))
    wanted = {name_key(each) for each in (name, credential.directory_name) if each}
    for other in accounts.list_accounts(tx):
        theirs = {name_key(n) for n in (other.user.name, other.credential.directory_name) if n}
        if other.has_password and other.user != user and wanted & theirs:
            raise HrgrError(tr("{} already signs in with that name.").format(other.user.name))


def _check_roles(roles: Collection[Role]) -> None:
    if not roles:
        raise HrgrError(tr("A user needs a role."))
    if Role.RESIDENT in roles and Role.ATTENDING in roles:
        raise HrgrError(tr("A user is a resident or an attending, not both."))


def _check_not_last_administrator(tx: Transaction, user: User) -> None:
    needs_password = accounts.has_passwords(tx)
    administrators = [
        each.user
        for each in accounts.list_accounts(tx)
        if Role.ADMINISTRATOR in each.user.roles
        and (each.can_sign_in if needs_password else not each.is_disabled)
    ]
    if administrators == [user]:
        raise HrgrError(tr("{} is the last administrator; add another first.").format(user.name))


def _roles_detail(roles: Collection[Role]) -> str:
    return f"roles={','.join(Role.in_order(roles))}"


def _credential_detail(credential: Credential) -> str:
    return "directory" if credential.directory_name else "password"


def _record(tx: Transaction, act: AuditAction, by: User | None, about: User, detail: str) -> None:
    audit.record(tx, act, by, detail=f"user={about.id} {detail}".strip())
