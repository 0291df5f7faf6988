"""Logging in to a shared workspace's database.

The password comes from the environment, the system's keyring or the user. `hrgr_db.server` is
imported only when it is needed, since psycopg is slow to load.
"""

import getpass
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from hrgr_app.services.secret_store import is_forgotten_on_exit, known_secret, remember_secret
from hrgr_app.services.shared_folder import follow_link, grant, read_link
from hrgr_app.services.terminal import has_terminal
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.translation import mark, tr
from hrgr_db import backups, users
from hrgr_db.backup_catalogue import BACKUP_FOLDER, BackupKind
from hrgr_db.database import Transaction
from hrgr_db.errors import DatabaseError, PasswordError
from hrgr_db.server_address import parse_url
from hrgr_db.transfer import back_up_server

if TYPE_CHECKING:
    from hrgr_db.server import ServerDatabase


PASSWORD_VARIABLE = "HRGR_DATABASE_PASSWORD"
NO_KEYRING = mark(
    "There is no keyring here that could keep the password. HRGR will ask for it at each start, "
    "unless HRGR_DATABASE_PASSWORD is set."
)
ID_SETTING = "workspace_id"
AskPassword = Callable[[str], str | None]
"""Asks the user for a password, given the reason. It returns None if nobody answers."""


def open_database(
    url: str, workspace_id: str, ask: AskPassword, shared: Path | None = None
) -> "ServerDatabase":
    """Log in, migrate the database if need be, and check that it is this workspace's.

    Before a migration, the database is backed up into the `shared` folder.
    """
    with ExitStack() as on_failure:
        database = log_in(url, ask)
        on_failure.callback(database.close)
        database.bring_up_to_date(partial(_backed_up, shared) if shared else nullcontext)
        with database.read() as tx:
            if users.get_settings(tx, None).get(ID_SETTING) != workspace_id:
                text = tr("The database {} belongs to another workspace than this folder does.")
                raise DatabaseError(text.format(database.address))
        on_failure.pop_all()
    return database


def log_in(url: str, ask: AskPassword) -> "ServerDatabase":
    """Connect, and ask for a password until one is accepted or none is given.

    A password that was typed, or stood in the URL, is remembered once it has been accepted.
    """
    from hrgr_db.server import ServerDatabase

    address, given = parse_url(url)
    while True:
        database = ServerDatabase(address, given or known_secret(address.url, PASSWORD_VARIABLE))
        try:
            database.check_login()
        except PasswordError as error:
            if not (given := ask(str(error))):
                advice = tr("{} Run this in a terminal to be asked for it, or set {}.")
                raise PasswordError(advice.format(error, PASSWORD_VARIABLE)) from None
        else:
            if given:
                remember_secret(address.url, given)
            return database


def store_password(own: Path, ask: AskPassword) -> None:
    """Ask for the password of the workspace in `own`, check it, and put it in the keyring."""
    from hrgr_db.server import ServerDatabase

    if (link := read_link(own)) is None:
        raise FileError(own, tr("this workspace is not on a database server"))
    address = parse_url(follow_link(link, own)[1])[0]
    if not (password := ask(tr("The database {} needs a password.").format(address))):
        raise PasswordError(tr("No password was given."))
    with closing(ServerDatabase(address, password)) as database:
        database.check_login()
    remember_secret(address.url, password)
    if is_forgotten_on_exit(address.url):
        raise HrgrError(tr(NO_KEYRING))


def ask_in_terminal(reason: str) -> str | None:
    """Ask for a password on the terminal. Return None if there is no terminal or answer."""
    if not has_terminal():
        return None
    print(reason, file=sys.stderr)
    try:
        return getpass.getpass("Password: ") or None
    except EOFError:
        return None


@contextmanager
def _backed_up(shared: Path, tx: Transaction) -> Iterator[None]:
    folder = shared / BACKUP_FOLDER
    back_up = partial(back_up_server, tx, folder, BackupKind.BEFORE_UPDATE)
    try:
        with backups.lock_for_migration(folder), backups.backup_before_migration(back_up, folder):
            yield
    finally:
        grant(folder, shared)
