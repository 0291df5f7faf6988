"""Which roles may do what, and the check that every protected service makes."""

from collections.abc import Iterable
from enum import Enum

from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.names import join_list
from hrgr_core.translation import mark, tr
from hrgr_db import accounts
from hrgr_db.database import Transaction
from hrgr_db.records import Role, User

_ROLE_NAMES = {
    Role.RESIDENT: mark("Resident"),
    Role.ATTENDING: mark("Attending"),
    Role.ADMINISTRATOR: mark("Administrator"),
}
_READERS = (Role.RESIDENT, Role.ATTENDING)
_SENIORS = (Role.ATTENDING, Role.ADMINISTRATOR)


class NotAllowedError(HrgrError):
    """Nobody has signed in, or whoever has lacks the role for what they asked."""


class Permission(Enum):
    """Something that only some roles may do. Looking at studies and importing them need none."""

    REPORT = (mark("Only a resident or an attending can write a report."), *_READERS)
    SIGN = (mark("Only an attending can sign a final report."), Role.ATTENDING)
    WAIVE_CALL = (
        mark("Only an attending can close a critical result without a call."),
        Role.ATTENDING,
    )
    CURATE = (
        mark("Only an attending or an administrator can change what the department shares."),
        *_SENIORS,
    )
    TRAIN = (
        mark("Only an attending or an administrator can decide what the model learns."),
        *_SENIORS,
    )
    COMPARE_READERS = (
        mark("Only an attending or an administrator can see another reader's figures."),
        *_SENIORS,
    )
    IMPORT_REPORTS = (
        mark("Only an attending or an administrator can import reports as signed."),
        *_SENIORS,
    )
    CORRECT = (
        mark("Only an attending or an administrator can correct or confirm a study's patient."),
        *_SENIORS,
    )
    WITHDRAW = (mark("Only an attending or an administrator can withdraw a report."), *_SENIORS)
    EXPORT_RESEARCH = (
        mark("Only an attending or an administrator can export for research."),
        *_SENIORS,
    )
    CHANGE_MODEL = (
        mark("Only an administrator can activate, import or export a model."),
        Role.ADMINISTRATOR,
    )
    CONFIGURE = (
        mark("Only an administrator can change the workspace's connections and settings."),
        Role.ADMINISTRATOR,
    )
    BACK_UP = (
        mark("Only an administrator can copy or restore the whole workspace."),
        Role.ADMINISTRATOR,
    )
    AUDIT = (mark("Only an administrator can list the whole audit trail."), Role.ADMINISTRATOR)
    MANAGE_ACCOUNTS = (mark("Only an administrator can change accounts."), Role.ADMINISTRATOR)

    def __init__(self, refusal: str, *roles: Role) -> None:
        self.refusal, self.roles = refusal, frozenset(roles)

    def allows(self, user: User | None) -> bool:
        """Return whether to offer this to the window's reader. Only `require` decides."""
        return user is None or bool(user.roles & self.roles)


def require(tx: Transaction, user: User | None, permission: Permission) -> None:
    """Raise NotAllowedError unless the user has a role with the permission.

    The roles are read again, so that a change at one station holds at once at all the others. None
    stands for an unnamed user, who may do anything until the workspace has passwords.
    """
    if user is None:
        if accounts.has_passwords(tx):
            raise NotAllowedError(tr("This workspace has passwords, so sign in first."))
        return
    account = accounts.get_account(tx, user.id)
    if account.is_disabled:
        raise NotAllowedError(tr("The account of {} is disabled.").format(user.name))
    if not account.has_password and accounts.has_passwords(tx):
        raise NotAllowedError(tr("This workspace has passwords, so sign in first."))
    if not permission.allows(account.user):
        raise NotAllowedError(tr(permission.refusal))


def is_allowed(tx: Transaction, user: User | None, permission: Permission) -> bool:
    """Return whether `require` would pass, for a service that shows less to the others."""
    try:
        require(tx, user, permission)
    except NotAllowedError:
        return False
    return True


def require_of_reader(workspace: Workspace, permission: Permission) -> None:
    """Apply `require` to the workspace's reader, before work that is not one transaction."""
    with workspace.db.read() as tx:
        require(tx, workspace.reader, permission)


def role_names(roles: Iterable[Role]) -> str:
    """Return roles as the window names them."""
    return join_list(tr(_ROLE_NAMES[role]) for role in Role.in_order(roles))
