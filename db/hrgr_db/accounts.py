"""Users' accounts: their roles, how they sign in, and their attempts to."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import or_, select, update

from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import Role, User
from hrgr_db.tables.users import UserRow
from hrgr_db.users import user_of

HAS_PASSWORD = or_(UserRow.password_hash.is_not(None), UserRow.directory_name.is_not(None))
_ANY_WITH_PASSWORD = select(UserRow.id).where(HAS_PASSWORD).limit(1)


@dataclass(frozen=True)
class Credential:
    """What a user's password is checked against: a hash, or their entry in the directory."""

    password_hash: str | None = field(default=None, repr=False)
    directory_name: str | None = None
    must_change: bool = False
    """Whether an administrator chose the password, so that its user has yet to."""


@dataclass(frozen=True)
class Account:
    """A user, with what decides whether they can sign in."""

    user: User
    credential: Credential
    is_disabled: bool
    attempts: int
    """The attempts to sign in since the last that succeeded."""
    attempted_at: datetime | None

    @property
    def has_password(self) -> bool:
        return bool(self.credential.password_hash or self.credential.directory_name)

    @property
    def can_sign_in(self) -> bool:
        return self.has_password and not self.is_disabled


def has_passwords(tx: Transaction) -> bool:
    """Return whether anyone has a password, in which case everyone needs one."""
    return tx.scalar(_ANY_WITH_PASSWORD) is not None


def list_accounts(tx: Transaction) -> list[Account]:
    """Return every account, in order of name. Of namesakes, the latest reader comes first."""
    query = select(UserRow).order_by(UserRow.name, UserRow.chosen_at.desc())
    return [_account(row) for row in tx.scalars(query)]


def get_account(tx: Transaction, user_id: int) -> Account:
    """Return a user's account."""
    return _account(tx.get_one(UserRow, user_id))


def add(
    tx: Transaction, system_account: str, name: str, roles: Iterable[Role], credential: Credential
) -> User:
    """Add a user."""
    row = UserRow(account=system_account, name=name, chosen_at=now(), roles=_stored(roles))
    tx.add(row)
    tx.flush()
    set_credential(tx, row.id, credential)
    return user_of(row)


def set_credential(tx: Transaction, user_id: int, credential: Credential) -> None:
    """Replace what a user's password is checked against, and forget their failed attempts."""
    _update(
        tx,
        user_id,
        password_hash=credential.password_hash,
        directory_name=credential.directory_name,
        must_change_password=credential.must_change,
        attempts=0,
    )


def set_roles(tx: Transaction, user_id: int, roles: Iterable[Role]) -> None:
    """Replace a user's roles."""
    _update(tx, user_id, roles=_stored(roles))


def set_disabled(tx: Transaction, user_id: int, is_disabled: bool) -> None:
    """Disable an account, or enable it again. No user is deleted, since reports name them."""
    _update(tx, user_id, is_disabled=is_disabled)


def overwrite(tx: Transaction, newer: Iterable[Account]) -> None:
    """Take over another database's accounts. Users whom it lacks can no longer sign in."""
    ids = {(row.account, row.name): row.id for row in tx.scalars(select(UserRow))}
    for user_id in ids.values():
        set_credential(tx, user_id, Credential())
    for account in newer:
        user = account.user
        user_id = (
            ids.get((user.account, user.name))
            or add(tx, user.account, user.name, user.roles, account.credential).id
        )
        set_credential(tx, user_id, account.credential)
        _update(tx, user_id, roles=_stored(user.roles), is_disabled=account.is_disabled)


def count_attempt(tx: Transaction, user_id: int) -> None:
    """Count an attempt to sign in. It stands as a failure until `note_sign_in`."""
    _update(tx, user_id, attempts=UserRow.attempts + 1, attempted_at=now())


def uncount_attempt(tx: Transaction, user_id: int) -> None:
    """Take back an attempt whose password could not be checked."""
    counted = update(UserRow).filter_by(id=user_id).where(UserRow.attempts > 0)
    tx.execute(counted.values(attempts=UserRow.attempts - 1))


def note_sign_in(tx: Transaction, user_id: int) -> None:
    """Forget a user's failed attempts, and make them the latest reader."""
    _update(tx, user_id, attempts=0, chosen_at=now())


def _update(tx: Transaction, user_id: int, **values: object) -> None:
    tx.execute(update(UserRow).filter_by(id=user_id).values(**values))


def _stored(roles: Iterable[Role]) -> list[str]:
    return [role.value for role in Role.in_order(roles)]


def _account(row: UserRow) -> Account:
    credential = Credential(row.password_hash, row.directory_name, row.must_change_password)
    return Account(user_of(row), credential, row.is_disabled, row.attempts, row.attempted_at)
