"""A copy of the whole workspace elsewhere, which each further backup only adds to.

It is laid out as a workspace is, with backups and no live database. The files are copied before the
backup that refers to them gets its name, so a copy that was cut short holds no incomplete backup.
"""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from hrgr_app.services.backup.backing_up import copy_database
from hrgr_app.services.backup.bringing import Bringing
from hrgr_app.services.backup.journal import (
    ORIGIN_FILE,
    add_to_journal,
    known_copies,
    read_journal,
    remember_copy,
)
from hrgr_app.services.sharing.access import PRIVATE_FILE, PRIVATE_FOLDER
from hrgr_app.services.sharing.network_drives import check_mounted
from hrgr_app.services.workspace import DATABASE_NAME, Workspace, workspace_folder
from hrgr_core.errors import FileError
from hrgr_core.io.atomic import write_whole
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.translation import tr
from hrgr_db.backup import changes, making
from hrgr_db.backup.catalogue import BACKUPS, Backup, Kind, listed, thin
from hrgr_db.backup.making import IsStopped, never
from hrgr_db.database import DatabaseAsFound

OWN_FOLDER = "hrgr-backup"
"""Is made inside a folder that holds other things, such as the top of a disk."""


@dataclass(frozen=True)
class Copied:
    folder: Path
    backup: Backup
    new_files: int
    lacking: list[str]
    """Paths that are missing or damaged in the workspace, and that the copy does not have."""


def copy_workspace(
    workspace: Workspace,
    destination: Path,
    on_progress: OnProgress = ignore_progress,
    is_stopped: IsStopped = never,
) -> Copied:
    def go_on(progress: Progress) -> None:
        making.go_on_unless(is_stopped)
        on_progress(progress)

    root = _claim(workspace, workspace_folder(destination))
    with making.taking_turn(root / BACKUPS, is_stopped):
        (waiting := root / BACKUPS / ".incoming").mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
        for abandoned in listed(waiting):
            abandoned.file.unlink()
        made = copy_database(workspace, waiting, Kind.MANUAL, is_stopped)
        bringing = Bringing(workspace.folder, root, making.SPARE_BYTES)
        with closing(DatabaseAsFound(made.file)) as database, database.read() as tx:
            bringing.bring_all(tx, go_on)
        bringing.bring_words()
        add_to_journal(root, read_journal(workspace.folder)[0])
        backup = Backup(root / BACKUPS / made.file.name, made.made_at, made.kind)
        making.put_in_place(made.file, backup.file)
        waiting.rmdir()
        thin(backup)
    return Copied(root, backup, bringing.copied, bringing.lacking)


def _claim(workspace: Workspace, destination: Path) -> Path:
    """Two workspaces in one folder would thin each other's backups, and be restored as one."""
    if workspace.contains(destination):
        raise FileError(destination, tr("this is inside the workspace; choose another folder"))
    if destination.is_file():
        raise FileError(destination, tr("this is a file, and a complete copy is a folder"))
    with workspace.db.read() as tx:
        origin = changes.origin(tx).encode()
    root = destination if _is_free_or_a_copy(destination) else destination / OWN_FOLDER
    mark = root / ORIGIN_FILE
    # A restore from there would take that database, and not the newer backups beside it.
    if any((each / DATABASE_NAME).exists() for each in (destination, root)):
        raise FileError(destination, tr("this holds a workspace; choose another folder"))
    if not _is_free_or_a_copy(root) or (mark.exists() and mark.read_bytes() not in (b"", origin)):
        raise FileError(root, tr("this is not this workspace's copy; choose another folder"))
    known = known_copies(workspace)
    check_mounted(destination)
    for former in (destination, destination / OWN_FOLDER):
        if former in known and not (former.exists() or mark.exists()):
            cause = tr(
                "the copy that was here is missing; connect its disk, "
                "or create this folder to begin a new copy"
            )
            raise FileError(former, cause)
    root.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
    write_whole(mark, origin, mode=PRIVATE_FILE)
    remember_copy(workspace, root)
    return root


def _is_free_or_a_copy(folder: Path) -> bool:
    is_free = all(each.name.startswith(".") for each in folder.glob("*"))
    return is_free or (folder / ORIGIN_FILE).exists()
