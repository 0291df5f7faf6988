"""Opening a workspace, which holds a site's studies, reports and models.

It is one folder with an SQLite database, or a shared folder with a PostgreSQL server.
"""

import logging
import os
import re
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Self

from platformdirs import user_data_path

from hrgr_app.services.database_login import AskPassword, ask_in_terminal, open_database
from hrgr_app.services.failures import log_to
from hrgr_app.services.interface_language import system_report_language
from hrgr_app.services.network_drives import check_mounted, claim_for_this_computer, is_on_network
from hrgr_app.services.shared_folder import (
    LINK_NAME,
    PRIVATE_FILE,
    PRIVATE_FOLDER,
    Link,
    follow_link,
    grant,
    is_open_to_group,
    read_link,
    write_link,
)
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.io.atomic import atomic_write, sync_folder
from hrgr_core.this_computer import account_name
from hrgr_core.translation import SOURCE_LANGUAGE, tr
from hrgr_db import site_findings, users
from hrgr_db.backup_catalogue import BACKUP_FOLDER, list_backups, restore_advice
from hrgr_db.database import Database, Transaction, probe_write
from hrgr_db.errors import DamagedDatabaseError, MovedToServerError
from hrgr_db.records import Image, User
from hrgr_db.sqlite_files import is_blank, sidecar
from hrgr_db.transfer import destination_of
from hrgr_db.worklist import WorklistQuery

DATABASE_NAME = "hrgr.sqlite"
SHARED_FOLDERS = ("images", "models")
_SHARED_FOLDER_NOTE = "folder.txt"
_URL = re.compile(r"postgres(ql)?(\+\w+)?:[/\\]", re.IGNORECASE)
_log = logging.getLogger(__name__)


def workspace_folder(chosen: Path | None) -> Path:
    """Return the chosen folder as an absolute path, or else the user's default workspace."""
    if _URL.match(str(chosen)):  # As a folder's name, its password would be stored and shown.
        raise HrgrError(tr("A folder is needed here, not a URL; see `hrgr stations --help`."))
    return (chosen or _user_data() / "workspace").expanduser().resolve()


@dataclass
class WorklistPass:
    """One pass through the worklist, which "next unread" follows. It is never stored."""

    query: WorklistQuery = field(default_factory=WorklistQuery)
    passed: frozenset[int] = frozenset()
    """Studies that the reader has moved on from. Those left unread return in the next pass."""


class Workspace:
    """An open workspace: its folders and its database."""

    folder: Path
    """The folder of the images and the models. Stored paths are relative to it."""
    local: Path
    """The folder for this station's own files. It is `folder`, unless the workspace is shared."""
    db: Database

    def __init__(
        self, folder: Path | None = None, *, ask_password: AskPassword = ask_in_terminal
    ) -> None:
        """Open a workspace, by default the user's own, and create it if need be."""
        own = workspace_folder(folder)
        if own.is_file():
            raise FileError(own, tr("is a file, and a workspace is a folder"))
        log_to(own)
        self.is_shared = False
        self.warning = ""
        """A warning for the reader if the database lies where it can be damaged."""
        self._claims = ExitStack()
        if link := read_link(own) or self._open_sqlite(own):
            self._open_shared(own, link, ask_password)
        # A damaged workspace must still open, to be checked.
        with suppress(DamagedDatabaseError), self.db.read() as tx:
            site_findings.load(tx)
        self.images, self.models = (self._subfolder(name) for name in SHARED_FOLDERS)
        self.cache = self.local / "cache"
        self.cache.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
        self.worklist_pass = WorklistPass()
        self.reader: User | None = None
        """The user of the window or the command, whose roles the services check."""

    @property
    def author(self) -> str:
        """The reader's name or, for a command that nobody signed in to, the system account's."""
        return self.reader.name if self.reader else account_name()

    @property
    def file_mode(self) -> int:
        """The permissions that a new file in the workspace should have."""
        return 0o660 if self.is_shared and is_open_to_group(self.folder) else PRIVATE_FILE

    def grant(self, path: Path) -> None:
        """Let the other stations' users use a new file, or a folder and all that is in it."""
        if self.is_shared:
            grant(path, self.folder)

    def contains(self, path: Path) -> bool:
        """Return whether a path lies inside the workspace."""
        return any(path.resolve().is_relative_to(own) for own in (self.folder, self.local))

    def image_file(self, image: Image) -> Path:
        """Return the path of an image's stored file, or raise FileError if the view is missing."""
        if image.instance.path is None:
            raise FileError(Path(image.instance.file_name), tr("this view is missing"))
        return self.folder / image.instance.path

    def close(self) -> None:
        self.db.close()
        self._claims.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _open_sqlite(self, folder: Path) -> Link | None:
        """Open the SQLite database. If it has moved to a server, return the link instead."""
        database = folder / DATABASE_NAME
        check_not_lost(database)
        if not database.exists():
            make_workspace_folder(folder)
            # The folder may be one that others can read, so what goes into it is private too.
            database.touch(mode=PRIVATE_FILE)
        self.folder = self.local = folder
        self.warning = _warn_of_network(folder)
        try:
            with ExitStack() as claims:
                if self.warning:
                    claims.enter_context(claim_for_this_computer(folder))
                self.db = Database(database, _store_system_language)
                self._claims = claims.pop_all()
        except MovedToServerError:
            self.warning = ""
            write_link(folder, destination_of(database))
            if (link := read_link(folder)) and not link.folder:
                grant(folder / LINK_NAME, folder)
            return link
        return None

    def _open_shared(self, own: Path, link: Link, ask_password: AskPassword) -> None:
        self.is_shared = True
        self.folder, url = follow_link(link, own)
        self.local = own if link.folder else _user_data() / "stations" / link.id
        self.local.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)
        if not link.folder:
            atomic_write(self.local / _SHARED_FOLDER_NOTE, os.fsencode(own), mode=PRIVATE_FILE)
        log_to(self.local)
        self.db = open_database(url, link.id, ask_password, self.folder)

    def _subfolder(self, name: str) -> Path:
        folder = self.folder / name
        if not folder.is_dir():
            folder.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
            self.grant(folder)
            for parent in (self.folder, self.folder.parent):  # The workspace may be new too.
                sync_folder(parent)
        return folder


def make_workspace_folder(folder: Path) -> None:
    """Create a new workspace's folder, which only its owner can read."""
    check_can_create(folder)
    folder.mkdir(mode=PRIVATE_FOLDER, parents=True, exist_ok=True)


def check_can_create(folder: Path) -> None:
    """Refuse a new workspace that would stand in for one on a disk that is away."""
    if not folder.is_relative_to(_user_data().resolve()):
        check_mounted(folder)
    for note in _user_data().glob(f"stations/*/{_SHARED_FOLDER_NOTE}"):
        if note.read_bytes() == os.fsencode(folder):
            cause = tr(
                "the shared workspace that was here is missing; check that its folder is "
                "connected, or delete {} to begin another here"
            )
            raise FileError(folder, cause.format(note))


def stored_files_folder(chosen: Path | None) -> Path:
    """Return what `Workspace.folder` would be, without opening or creating anything."""
    own = workspace_folder(chosen)
    return follow_link(link, own)[0] if (link := read_link(own)) else own


def has_workspace(folder: Path) -> bool:
    """Return whether a folder holds a workspace, or what is left of one."""
    is_there = any((folder / name).exists() for name in (DATABASE_NAME, LINK_NAME))
    return is_there or has_traces_of_database(folder)


def check_not_lost(database: Path) -> None:
    """Raise if a database that was in use has gone. An empty new one would hide the loss."""
    has_log = not is_blank(sidecar(database, "-wal"))  # SQLite would delete it.
    if is_blank(database) and (has_log or has_traces_of_database(database.parent)):
        cause = tr("the database is missing or empty; {}").format(restore_advice(database))
        raise FileError(database, cause)


def existing_workspace(chosen: Path | None) -> Workspace:
    """Open a workspace, and raise rather than create one if there is none."""
    folder = workspace_folder(chosen)
    if not folder.is_file() and not has_workspace(folder):
        raise FileError(folder, tr("there is no workspace here yet; import and sign reports first"))
    return Workspace(folder)


def has_traces_of_database(folder: Path) -> bool:
    """Return whether a folder has images or backups, so a database was once in use there."""
    has_images = any(folder.glob(f"images/??/{'[0-9a-f]' * 64}*"))
    return has_images or bool(list_backups(folder / BACKUP_FOLDER))


def check_writable(workspace: Workspace) -> None:
    """Raise if the database does not accept a write."""
    with workspace.db.write() as tx:
        probe_write(tx)


def _store_system_language(tx: Transaction) -> None:
    if (code := system_report_language()) != SOURCE_LANGUAGE:
        users.store_settings(tx, None, {"report_language": code})


def _user_data() -> Path:
    return user_data_path("hrgr", appauthor=False)


@cache
def _warn_of_network(folder: Path) -> str:
    """Return a warning if the folder is on a network share, and print it the first time."""
    if not is_on_network(folder):
        return ""
    warning = tr(
        "The workspace {} is on a network share, where its database can be damaged. Keep it on "
        "this computer's own disk, or move it to a database server with `hrgr stations move`."
    ).format(folder)
    _log.warning("%s", warning)
    return warning
