"""Turning a SQLite workspace into a shared one, all or nothing, and joining a shared one.

A shared workspace is a PostgreSQL database and a shared folder. The move takes effect with the
commit that marks the SQLite file as moved. A failure before that undoes everything. After a crash
just behind it, opening the workspace writes the link that is missing.
"""

import filecmp
import shutil
import uuid
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from hrgr_app.services.correction_journal import JOURNAL_FOLDER
from hrgr_app.services.database_login import ID_SETTING, AskPassword, log_in, open_database
from hrgr_app.services.roles import Permission, require_of_reader
from hrgr_app.services.shared_folder import (
    LINK_NAME,
    PRIVATE_FOLDER,
    Link,
    grant,
    read_link,
    write_link,
)
from hrgr_app.services.worklist import all_studies
from hrgr_app.services.workspace import (
    SHARED_FOLDERS,
    Workspace,
    has_workspace,
    make_workspace_folder,
    workspace_folder,
)
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.io.atomic import atomic_writer
from hrgr_core.nlp.language import WORD_FILE
from hrgr_db import audit, transfer, users
from hrgr_db.audit import AuditAction
from hrgr_db.backup_catalogue import BACKUP_FOLDER
from hrgr_db.server import ServerDatabase
from hrgr_db.server_address import parse_url


@dataclass(frozen=True)
class TransferResult:
    """Where a workspace has moved to."""

    url: str
    folder: Path
    rows: dict[str, int]
    """How many rows were copied, by table."""


def move_to_server(
    workspace: Workspace, url: str, shared: Path | None, ask_password: AskPassword
) -> TransferResult:
    """Copy the workspace's database to a server, and its files to a shared folder.

    Without a `shared` folder, the workspace's own is the one that other stations will use.
    """
    require_of_reader(workspace, Permission.CONFIGURE)
    if workspace.is_shared:
        raise FileError(workspace.folder, "this workspace is on a database server already")
    own, link = workspace.folder, Link(uuid.uuid4().hex, parse_url(url)[0].url)
    shared = workspace_folder(shared) if shared else own
    with closing(log_in(url, ask_password)) as server, ExitStack() as undo:
        with server.set_up() as target:
            transfer.check_target(target, server.address)
        if shared != own:
            _claim_folder(shared, own, undo)
            _copy_files(own, shared)  # Most of them, while the workspace can still be used.
        undo.callback(_empty_again, server, link.id)
        try:
            rows = _move(workspace, server, shared, link)
        finally:
            with workspace.db.read() as source:  # Ctrl+C can fall just behind the commit.
                if transfer.is_marked_moved(source):
                    undo.pop_all()
    Workspace(own, ask_password=ask_password).close()
    return TransferResult(link.url, shared, rows)


def join(chosen: Path | None, shared: Path, url: str | None, ask_password: AskPassword) -> str:
    """Make `chosen` open a shared workspace from now on, and return the URL that it will use."""
    own, shared = workspace_folder(chosen), workspace_folder(shared)
    link, joined = read_link(shared), read_link(own)
    if link is None or link.folder:
        raise FileError(shared, f"this is not a shared workspace's folder, which has {LINK_NAME}")
    if own == shared or (joined and not joined.folder):
        raise FileError(own, "this is a shared folder itself; name the station's with --workspace")
    if joined is None and has_workspace(own) and _has_studies(own):
        raise FileError(own, "joining would hide the studies here; name a new --workspace")
    open_database(url or link.url, link.id, ask_password, shared).close()
    make_workspace_folder(own)
    own_url = parse_url(url)[0].url if url else ""
    write_link(own, replace(link, url=own_url, folder=str(shared)).encode())
    return own_url or link.url


def _move(workspace: Workspace, server: ServerDatabase, shared: Path, link: Link) -> dict[str, int]:
    with workspace.db.write() as source:
        if shared == workspace.folder:
            transfer.mark_moved(source, link.encode())
        else:
            transfer.mark_moved(source, Link(link.id, folder=str(shared)).encode())
            _copy_files(workspace.folder, shared)
            write_link(shared, link.encode())
            grant(shared / LINK_NAME, shared)
        for name in (*SHARED_FOLDERS, WORD_FILE, BACKUP_FOLDER, JOURNAL_FOLDER):
            grant(shared / name, shared)
        with server.set_up() as target:
            transfer.check_target(target, server.address)
            rows = transfer.copy_tables(source, target)
            users.store_settings(target, None, {ID_SETTING: link.id})
            audit.record(target, AuditAction.MOVED_TO_SERVER, workspace.reader)
    return rows


def _has_studies(own: Path) -> bool:
    with Workspace(own) as workspace:
        return not workspace.is_shared and next(all_studies(workspace), None) is not None


def _claim_folder(shared: Path, own: Path, undo: ExitStack) -> None:
    if shared.is_relative_to(own):
        raise FileError(shared, "the shared folder cannot lie inside the workspace")
    if has_workspace(shared) or any((shared / n).exists() for n in (*SHARED_FOLDERS, WORD_FILE)):
        raise FileError(shared, "this folder holds a workspace already; name an empty one")
    if not shared.is_dir():  # Whoever creates it decides who may use it.
        raise FileError(shared, "there is no such folder; create it for the stations' users first")
    for name in (LINK_NAME, WORD_FILE):
        undo.callback((shared / name).unlink, missing_ok=True)
    for name in SHARED_FOLDERS:
        (shared / name).mkdir(mode=PRIVATE_FOLDER)
        undo.callback(shutil.rmtree, shared / name, ignore_errors=True)


def _copy_files(own: Path, shared: Path) -> None:
    """Copy the files that the shared folder lacks, except locks and half-written files."""
    stored = (file for name in SHARED_FOLDERS for file in (own / name).rglob("*"))
    for file in (own / WORD_FILE, *stored):
        path = file.relative_to(own)
        is_temporary = file.suffix == ".part" or any(part.startswith(".") for part in path.parts)
        if is_temporary or not file.is_file() or (copy := shared / path).exists():
            continue
        copy.parent.mkdir(parents=True, exist_ok=True)
        with file.open("rb") as original, atomic_writer(copy, mode=0o600) as written:
            shutil.copyfileobj(original, written)
        if not filecmp.cmp(file, copy, shallow=False):
            raise FileError(copy, "the copy differs from its original, so nothing was moved")


def _empty_again(server: ServerDatabase, workspace_id: str) -> None:
    """Drop the copied tables. Usually there are none, since the copy was never committed."""
    with suppress(HrgrError), server.write() as target:
        if users.get_settings(target, None).get(ID_SETTING) == workspace_id:
            transfer.drop_tables(target)
