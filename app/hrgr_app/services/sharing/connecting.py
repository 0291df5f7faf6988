"""Logging in to a shared workspace's database."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path

from hrgr_app.services.sharing.access import grant
from hrgr_app.services.sharing.link import follow, read_link
from hrgr_app.services.sharing.passwords import (
    NO_KEYRING,
    PASSWORD_VARIABLE,
    AskPassword,
    is_forgotten_on_exit,
    known_password,
    remember_password,
)
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.translation import tr
from hrgr_db import settings
from hrgr_db.database import Transaction
from hrgr_db.errors import DatabaseError, PasswordError
from hrgr_db.server import ServerDatabase
from hrgr_db.server_address import parse_url

ID_SETTING = "workspace_id"


def log_in(url: str, ask: AskPassword) -> ServerDatabase:
    """A password that was typed, or stood in the URL, is remembered once it has been accepted."""
    address, given = parse_url(url)
    while True:
        database = ServerDatabase(address, given or known_password(address))
        try:
            database.check_login()
        except PasswordError as error:
            if not (given := ask(str(error))):
                advice = tr("{} Run this in a terminal to be asked for it, or set {}.")
                raise PasswordError(advice.format(error, PASSWORD_VARIABLE)) from None
        else:
            if given:
                remember_password(address, given)
            return database


def store_password(own: Path, ask: AskPassword) -> None:
    """For the workspace in `own`, in place of any that the keyring has."""
    if (link := read_link(own)) is None:
        raise FileError(own, tr("this workspace is not on a database server"))
    address = parse_url(follow(link, own)[1])[0]
    if not (password := ask(tr("The database {} needs a password.").format(address))):
        raise PasswordError(tr("No password was given."))
    with closing(ServerDatabase(address, password)) as database:
        database.check_login()
    remember_password(address, password)
    if is_forgotten_on_exit(address.url):
        raise HrgrError(tr(NO_KEYRING))


def open_database(
    url: str, workspace_id: str, ask: AskPassword, shared: Path | None = None
) -> ServerDatabase:
    """Before a migration, it is backed up into the `shared` folder."""
    with ExitStack() as on_failure:
        database = log_in(url, ask)
        on_failure.callback(database.close)
        database.bring_up_to_date(partial(_backed_up, shared) if shared else nullcontext)
        with database.read() as tx:
            if settings.of_user(tx, None).get(ID_SETTING) != workspace_id:
                text = tr("The database {} belongs to another workspace than this folder does.")
                raise DatabaseError(text.format(database.address))
        on_failure.pop_all()
    return database


@contextmanager
def _backed_up(shared: Path, tx: Transaction) -> Iterator[None]:
    from hrgr_db.backup import upgrading
    from hrgr_db.backup.catalogue import BACKUPS, Kind
    from hrgr_db.backup.from_server import back_up_server

    folder = shared / BACKUPS
    back_up = partial(back_up_server, tx, folder, Kind.BEFORE_UPDATE)
    try:
        with upgrading.taking_turn(folder), upgrading.backed_up(back_up, folder):
            yield
    finally:
        grant(folder, shared)
