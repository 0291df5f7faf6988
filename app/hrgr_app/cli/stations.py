"""`hrgr stations`: one workspace for several stations, on PostgreSQL."""

from pathlib import Path
from typing import Annotated

import typer

from hrgr_app.cli.options import WorkspaceOption, command_group
from hrgr_app.cli.output import print_err
from hrgr_app.cli.sign_in import read_secret, signed_in
from hrgr_app.services import sharing
from hrgr_app.services.database_login import NO_KEYRING, ask_in_terminal, store_password
from hrgr_app.services.leases import current_leases
from hrgr_app.services.secret_store import is_forgotten_on_exit
from hrgr_app.services.shared_folder import is_open_to_group
from hrgr_app.services.sharing import move_to_server
from hrgr_app.services.workspace import (
    Workspace,
    existing_workspace,
    has_workspace,
    workspace_folder,
)
from hrgr_core.errors import FileError
from hrgr_core.this_computer import station_name

stations_app = command_group("Share a workspace among several stations, on PostgreSQL.")
_URL_HELP = "postgresql://USER@HOST:PORT/DATABASE. Leave the password out; it is asked for."


@stations_app.command()
def move(
    url: Annotated[str, typer.Argument(metavar="URL", help=_URL_HELP)],
    folder: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="An empty folder that every station reaches, for the images and models.",
            show_default="the workspace's own folder",
        ),
    ] = None,
    new: Annotated[bool, typer.Option("--new", help="Create it, if there is none.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Move the workspace into an empty PostgreSQL database, all or nothing."""
    own = workspace_folder(workspace)
    if not (new or has_workspace(own)):
        raise FileError(own, "there is no workspace here; add --new to share an empty one")
    with signed_in(Workspace(own)) as opened:
        moved = move_to_server(opened, url, folder, ask_in_terminal)
    rows, studies = sum(moved.rows.values()), moved.rows["studies"]
    print(f"Moved to {moved.url}. Studies: {studies:,}. Rows copied and verified: {rows:,}.")
    print(f'On each other station, run: hrgr stations join "{moved.folder}"')
    if not is_open_to_group(moved.folder):
        print_err(f"Only you can use {moved.folder}, because its group may not write there.")
    _warn_of_password(moved.url)


@stations_app.command()
def join(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The shared folder, as this station reaches it.")
    ],
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="Only if this station needs another one."),
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Make this station's workspace open a shared one from now on."""
    joined = sharing.join(workspace, folder, url, ask_in_terminal)
    print(f"The station {station_name()} has joined {joined}.")
    _warn_of_password(joined)


@stations_app.command()
def password(workspace: WorkspaceOption = None) -> None:
    """Check the database's password and keep it in the system's keyring.

    It is asked for, or read from standard input.
    """
    store_password(workspace_folder(workspace), read_secret)
    print("The password is in the keyring.")


@stations_app.command()
def status(workspace: WorkspaceOption = None) -> None:
    """Show this station's name, its database and folders, and who has a study open."""
    with existing_workspace(workspace) as opened:
        print(f"Station: {station_name()}\nDatabase: {opened.db}")
        print(f"Images and models: {opened.folder}\nCache and training runs: {opened.local}")
        for lease in current_leases(opened).values():
            who, since = lease.holder, f"{lease.opened_at.astimezone():%Y-%m-%d %H:%M}"
            print(f"Reading: {who.reader or 'an unnamed reader'} at {who.station}, since {since}")


def _warn_of_password(url: str) -> None:
    if is_forgotten_on_exit(url):
        print_err(NO_KEYRING)
