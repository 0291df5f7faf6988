"""`hrgr users`: accounts, roles and the hospital's directory."""

import getpass
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from hrgr_app.cli.options import JsonLinesOption, WorkspaceOption, command_group
from hrgr_app.cli.output import print_err, printable
from hrgr_app.cli.sign_in import USER_VARIABLE, identify, name_and_password, signed_in
from hrgr_app.services import accounts
from hrgr_app.services.directory import DIRECTORY, Directory
from hrgr_app.services.settings import stored_settings
from hrgr_app.services.sign_in import has_passwords
from hrgr_app.services.terminal import has_terminal, piped_line
from hrgr_app.services.users import lone_user
from hrgr_app.services.workspace import (
    Workspace,
    existing_workspace,
    has_workspace,
    workspace_folder,
)
from hrgr_core.errors import HrgrError, unreadable
from hrgr_db.accounts import Account
from hrgr_db.records import Role

users_app = command_group("Add users, and set their roles and passwords.")
_Name = Annotated[str, typer.Argument(metavar="NAME", help="As it is to stand on reports.")]
_Roles = Annotated[
    list[Role], typer.Option("--role", case_sensitive=False, help="Repeat it for a second role.")
]
_Login = Annotated[
    str,
    typer.Option(
        "--directory-login", metavar="LOGIN", help="Sign in with the hospital's directory instead."
    ),
]


@users_app.command("list")
def list_(as_json: JsonLinesOption = False, workspace: WorkspaceOption = None) -> None:
    """List the users, with their roles and how they sign in."""
    folder = workspace_folder(workspace)
    if not folder.is_file() and not has_workspace(folder):
        print_err(f"There is no workspace in {folder} yet.")
        return
    with Workspace(folder) as opened:
        for account in accounts.all_accounts(opened):
            print(_json_line(account) if as_json else _plain_line(account))


@users_app.command()
def add(name: _Name, roles: _Roles, login: _Login = "", workspace: WorkspaceOption = None) -> None:
    """Add a user, whose password is asked for or read from standard input.

    From then on, everyone in the workspace needs a password. Begin with an administrator.
    """
    with _managing(Workspace(workspace)) as opened:
        password = "" if login else _new_password(name)
        user = accounts.add_user(opened, name, roles, password=password, directory_name=login)
        print(printable(f"Added {user.name}, as {_listed(user.roles)}."))


@users_app.command()
def password(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Whose.", show_default="your own")
    ] = None,
    login: _Login = "",
    workspace: WorkspaceOption = None,
) -> None:
    """Change your own password or, as an administrator, set or reset that of NAME.

    The new password is asked for, or read from standard input.
    """
    if name is None:
        _change_own_password(workspace, login)
        return
    with _managing(existing_workspace(workspace)) as opened:
        user = accounts.user_named(opened, name)
        if user == opened.reader and Role.ADMINISTRATOR not in user.roles:
            raise HrgrError("To change your own password, leave the name out.")
        new = "" if login else _new_password(user.name)
        accounts.set_password(opened, user, password=new, directory_name=login)
        print(printable(f"The password of {user.name} is set. Roles: {_listed(user.roles)}."))


@users_app.command("roles")
def roles_(name: _Name, roles: _Roles, workspace: WorkspaceOption = None) -> None:
    """Replace a user's roles."""
    with _managing(existing_workspace(workspace)) as opened:
        accounts.set_roles(opened, user := accounts.user_named(opened, name), roles)
        print(printable(f"{user.name} is now {_listed(frozenset(roles))}."))


@users_app.command()
def disable(
    name: _Name,
    undo: Annotated[bool, typer.Option("--undo", help="Let them sign in again.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Stop a user from signing in, and lock their windows. Their reports keep their name."""
    with _managing(existing_workspace(workspace)) as opened:
        accounts.set_disabled(opened, user := accounts.user_named(opened, name), not undo)
        print(printable(f"{user.name} is {'enabled' if undo else 'disabled'}."))


@users_app.command()
def recover(name: _Name, workspace: WorkspaceOption = None) -> None:
    """Give an administrator who cannot get in a new password, from standard input.

    It needs no sign-in, but only the owner of the workspace's folder can run it.
    """
    with existing_workspace(workspace) as opened:
        user = accounts.user_named(opened, name)
        accounts.recover_administrator(opened, user, _new_password(user.name))
    print(printable(f"{user.name} can sign in as an administrator. This is in the audit trail."))


@users_app.command()
def directory(
    url: Annotated[
        str | None,
        typer.Argument(metavar="[URL]", help="ldaps://HOST, or ldap://HOST for StartTLS."),
    ] = None,
    bind_as: Annotated[
        str,
        typer.Option(
            metavar="PATTERN", help="Such as uid={},ou=people,dc=example,dc=org or {}@example.org."
        ),
    ] = "",
    authority: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The certificates to trust, as PEM.", show_default="the system's"
        ),
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Use no directory.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Show the hospital's LDAP directory, or test one and set it for every station."""
    if url and remove:
        raise HrgrError("Give a URL or --remove, not both.")
    if url or remove:
        chosen = Directory(url, bind_as, _certificates(authority)) if url else Directory()
        with signed_in(Workspace(workspace)) as opened:
            accounts.set_directory(opened, chosen)
    else:
        with existing_workspace(workspace) as opened:
            chosen = DIRECTORY.read(stored_settings(opened, None))
    print(f"{chosen.url}, binding as {chosen.bind_as}" if chosen.url else "There is no directory.")


@contextmanager
def _managing(workspace: Workspace) -> Iterator[Workspace]:
    """Sign in, unless no administrator could. Afterwards, say who is left without a password."""
    with workspace:
        known = accounts.all_accounts(workspace)
        if accounts.has_administrator(known) or os.environ.get(USER_VARIABLE):
            identify(workspace)
        yield workspace
        if has_passwords(workspace):
            _warn_of_missing_passwords(accounts.all_accounts(workspace))


def _warn_of_missing_passwords(known: list[Account]) -> None:
    able = {each.user.name for each in known if each.has_password or each.is_disabled}
    if waiting := sorted({each.user.name for each in known} - able):
        names = printable(", ".join(waiting))
        print_err(f"Warning: these cannot sign in until `hrgr users password NAME`: {names}.")
    if not accounts.has_administrator(known):
        print_err("Warning: no administrator can sign in yet. Add one, or give one a password.")


def _change_own_password(workspace: Path | None, login: str) -> None:
    with existing_workspace(workspace) as opened:
        if login or not has_passwords(opened):
            raise HrgrError("Say whose password it is: `hrgr users password NAME`.")
        alone = lone_user(opened)
        name, current = name_and_password(alone.name if alone else "")
        accounts.change_password(opened, name, current, _new_password(name))
    print("Your password is changed.")


def _new_password(name: str) -> str:
    """Ask for a password twice in the terminal, or read the first line of standard input."""
    if has_terminal():
        first = getpass.getpass(f"New password of {name}: ")
        if getpass.getpass("The same again: ") != first:
            raise HrgrError("The two passwords differ.")
        return first
    if not (line := piped_line()):
        raise HrgrError("No password was given on standard input.")
    return line


def _certificates(file: Path | None) -> str:
    """Return a PEM file's text. Python takes only ASCII, and all else in one is a comment."""
    if file is None:
        return ""
    try:
        # Never empty, which would mean that the system's authorities are trusted.
        return file.read_text("ascii", "ignore") + "\n"
    except OSError as error:
        raise unreadable(file, error) from error


def _listed(roles: frozenset[Role]) -> str:
    return " and ".join(Role.in_order(roles))


def _signs_in_with(account: Account) -> str | None:
    if account.credential.directory_name:
        return "directory"
    return "password" if account.has_password else None


def _json_line(account: Account) -> str:
    fields = {
        "name": account.user.name,
        "roles": Role.in_order(account.user.roles),
        "id": account.user.id,
        "signs_in_with": _signs_in_with(account),
        "directory_login": account.credential.directory_name,
        "disabled": account.is_disabled,
    }
    return json.dumps(fields, ensure_ascii=False)


def _plain_line(account: Account) -> str:
    user = account.user
    how = "disabled" if account.is_disabled else _signs_in_with(account) or "no password"
    return printable(f"{user.id:4}  {user.name:24}  {_listed(user.roles):28}  {how}")
