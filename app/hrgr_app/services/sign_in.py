"""Signing in with a password, which repeated guessing slows down."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from hrgr_app.services import passwords
from hrgr_app.services.directory import DIRECTORY, Directory, DirectoryError
from hrgr_app.services.settings import Setting
from hrgr_app.services.users import name_key
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.translation import mark, tr
from hrgr_db import accounts, audit, users
from hrgr_db.accounts import Account, Credential
from hrgr_db.audit import AuditAction
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import User

IDLE_MINUTES = Setting("idle_minutes", 10, for_site=True)
"""After how long an unused window locks, in a workspace with passwords."""
MAX_IDLE_MINUTES = 240
_FREE_ATTEMPTS = 5
_FIRST_WAIT = timedelta(seconds=30)
_LONGEST_WAIT = timedelta(minutes=15)
_WRONG = mark("The name or the password is wrong.")


class SignInError(HrgrError):
    """The name and password were not accepted."""


@dataclass(frozen=True)
class Standing:
    """What an open window needs to know to stay unlocked, since any station can change it."""

    has_passwords: bool
    idle_minutes: int
    account: Account | None


def has_passwords(workspace: Workspace) -> bool:
    """Return whether the workspace's users have to sign in."""
    with workspace.db.read() as tx:
        return accounts.has_passwords(tx)


def standing_of(workspace: Workspace, user: User | None) -> Standing:
    """Return a user's account as it is now, with the workspace's rules."""
    with workspace.db.read() as tx:
        return Standing(
            accounts.has_passwords(tx),
            IDLE_MINUTES.read(users.get_settings(tx, None)),
            accounts.get_account(tx, user.id) if user else None,
        )


def sign_in(workspace: Workspace, name: str, password: str) -> User:
    """Make the user the workspace's reader, if the password is theirs."""
    workspace.reader = authenticate(workspace, name, password).user
    return workspace.reader


def authenticate(workspace: Workspace, name: str, password: str) -> Account:
    """Return the account with this name or directory login, or raise SignInError.

    An attempt is counted before it is checked, so that neither parallel attempts nor killing the
    program gets round the wait. The check itself is slow, and holds no lock.
    """
    with workspace.db.write() as tx:
        account = _account_for(tx, name)
        directory = DIRECTORY.read(users.get_settings(tx, None))
        if account:
            _check_may_try(account)
            accounts.count_attempt(tx, account.user.id)
    try:
        is_right = account is not None and _is_right(account.credential, password, directory)
    except DirectoryError:
        if account:
            with workspace.db.write() as tx:
                accounts.uncount_attempt(tx, account.user.id)
        raise
    with workspace.db.write() as tx:
        current = account and accounts.get_account(tx, account.user.id)
        is_same = account and current and current.credential == account.credential
        if is_right and is_same and current and not current.is_disabled:
            accounts.note_sign_in(tx, current.user.id)
            audit.record(tx, AuditAction.SIGNED_IN, current.user)
            return current
        # An unknown name is not recorded, since it may be a password in the wrong box.
        detail = f"user={account.user.id}" if account else ""
        audit.record(tx, AuditAction.SIGN_IN_FAILED, detail=detail)
    if is_right and current and current.is_disabled:
        raise SignInError(tr("The account of {} is disabled.").format(current.user.name))
    raise SignInError(tr(_WRONG))


def record_lock(workspace: Workspace, user: User, *, was_idle: bool) -> None:
    """Enter the locking of a user's window in the audit trail."""
    with workspace.db.write() as tx:
        audit.record(tx, AuditAction.LOCKED, user, detail="idle" if was_idle else "")


def find_account(known: Iterable[Account], name: str) -> Account | None:
    """Return the account with this name. Of namesakes, only one can have a password."""
    named = [each for each in known if name_key(each.user.name) == name_key(name)]
    return max(named, key=lambda each: each.has_password, default=None)


def _account_for(tx: Transaction, name: str) -> Account | None:
    known, key = accounts.list_accounts(tx), name_key(name)
    by_login = (
        each
        for each in known
        if (login := each.credential.directory_name) and name_key(login) == key
    )
    return next(by_login, None) or find_account(known, name)


def _check_may_try(account: Account) -> None:
    """Raise if the account has no password, or has had too many wrong ones too recently."""
    if not account.has_password:
        advice = tr("{} has no password yet. An administrator sets one with `hrgr users password`.")
        raise SignInError(advice.format(account.user.name))
    if account.attempts < _FREE_ATTEMPTS or account.attempted_at is None:
        return
    doublings = min(account.attempts - _FREE_ATTEMPTS, 10)
    wait = min(_FIRST_WAIT * 2**doublings, _LONGEST_WAIT)
    # A clock that has been put back must not lock anyone out for that long.
    if (left := wait - abs(now() - account.attempted_at)) > timedelta():
        message = tr("There were too many wrong passwords. Try again in {} seconds.")
        raise SignInError(message.format(math.ceil(left.total_seconds())))


def _is_right(credential: Credential, password: str, directory: Directory) -> bool:
    if credential.directory_name:
        return directory.accepts(credential.directory_name, password)
    return passwords.matches(credential.password_hash or "", password)
