"""Users with roles, made without the administrator whom the product would ask for."""

from hrgr_app.services.users import choose_user
from hrgr_core.this_computer import account_name
from hrgr_db import accounts, audit, users
from hrgr_db.accounts import Credential
from hrgr_db.records import Role


def reader_named(workspace, name, *roles):
    """Make this the workspace's reader, as one of several in a workspace without passwords.

    Releases before accounts left such workspaces. A new reader given no roles may do everything.
    """
    with workspace.db.write() as tx:
        user = users.choose(tx, account_name(), name)
        if roles:
            accounts.set_roles(tx, user.id, map(Role, roles))
    return choose_user(workspace, name)


PASSWORD = "correct horse 电池"


def add_account(workspace, name, *roles):
    """Add a user whose password is `PASSWORD`. From then on, everyone has to sign in."""
    from argon2 import PasswordHasher, profiles

    cheap = PasswordHasher.from_parameters(profiles.CHEAPEST).hash(PASSWORD)
    with workspace.db.write() as tx:
        return accounts.add(tx, account_name(), name, map(Role, roles), Credential(cheap))


def act_as(workspace, name, *roles):
    """Add a user with a password, and make them the workspace's reader as signing in would."""
    workspace.reader = add_account(workspace, name, *roles)
    return workspace.reader


def account_entries(workspace):
    """Return the audit trail's actions, readers and details, without an administrator to ask."""
    with workspace.db.read() as tx:
        return [(e.act.value, e.reader, e.detail) for e in audit.list_entries(tx)][1:]


def type_password(gui, name, password=PASSWORD):
    """Sign in on the lock screen, and wait for its answer."""
    screen = gui.window.lock.screen
    screen.name.setText(name)
    screen.password.setText(password)
    screen.password.returnPressed.emit()
    gui.wait(lambda: screen.button.isEnabled() or not gui.window.reader.is_locked)
