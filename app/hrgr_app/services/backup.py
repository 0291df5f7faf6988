"""Backups of the database in the workspace's own folder, and complete copies elsewhere.

A complete copy is laid out as a workspace is, with backups and no live database, and each further
backup only adds to it. The files are copied before the backup that refers to them gets its name, so
a copy that was cut short holds no incomplete backup.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hrgr_app.services.correction_journal import (
    ORIGIN_FILE,
    add_to_journal,
    complete_journal,
    known_copies,
    read_journal,
    remember_copy,
)
from hrgr_app.services.models import model_damage
from hrgr_app.services.network_drives import check_mounted
from hrgr_app.services.roles import Permission, require_of_reader
from hrgr_app.services.shared_folder import PRIVATE_FILE, PRIVATE_FOLDER
from hrgr_app.services.workspace import DATABASE_NAME, SHARED_FOLDERS, Workspace, workspace_folder
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.io.atomic import atomic_write, atomic_writer, rename, sync_folder
from hrgr_core.io.checksums import is_unchanged
from hrgr_core.model.model_files import unpack
from hrgr_core.nlp.language import WORD_FILE
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.translation import tr
from hrgr_db import backup_inspection, backups, integrity, models
from hrgr_db.backup_catalogue import BACKUP_FOLDER, Backup, BackupKind, list_backups, prune_backups
from hrgr_db.backups import IsCancelled, check_free_space, never_cancelled
from hrgr_db.database import ReadOnlyDatabase, Transaction
from hrgr_db.transfer import back_up_server

INTERVAL = timedelta(minutes=30)
"""How long after one backup an automatic one is due, if anything has changed."""
SHARED_INTERVAL = timedelta(hours=6)
"""The same on a server, whose rows take much longer to copy than a file's pages."""
COPY_FOLDER = "hrgr-backup"
"""The subfolder for a complete copy, if the destination holds other things too."""


@dataclass(frozen=True)
class CopyResult:
    """What making or updating a complete copy did."""

    folder: Path
    backup: Backup
    new_files: int
    missing: list[str]
    """Paths that are missing or damaged in the workspace, and that the copy does not have."""


def back_up(workspace: Workspace, is_cancelled: IsCancelled = never_cancelled) -> Backup:
    """Back the database up now."""
    with _lock_backups(workspace, is_cancelled) as folder:
        backup = _copy_database(workspace, folder, BackupKind.MANUAL, is_cancelled)
        workspace.grant(backup.file)
    return backup


def back_up_if_due(
    workspace: Workspace, is_cancelled: IsCancelled = never_cancelled, now: datetime | None = None
) -> Backup | None:
    """Make an automatic backup if the last is old enough and the database has changed."""
    if not _is_due(workspace, now):
        return None
    with _lock_backups(workspace, is_cancelled) as folder:
        if not _is_due(workspace, now):  # Another window or station came first.
            return None
        backup = _copy_database(workspace, folder, BackupKind.AUTOMATIC, is_cancelled, now)
        workspace.grant(backup.file)
    return backup


def copy_workspace(
    workspace: Workspace,
    destination: Path,
    on_progress: OnProgress = ignore_progress,
    is_cancelled: IsCancelled = never_cancelled,
) -> CopyResult:
    """Make or update a complete copy: a backup with its images, models and journal.

    A scheduled copy has no user. In the window, only an administrator takes all the data away.
    """
    if workspace.reader:
        require_of_reader(workspace, Permission.BACK_UP)

    def report_progress(progress: Progress) -> None:
        backups.raise_if_cancelled(is_cancelled)
        on_progress(progress)

    root = _prepare_destination(workspace, workspace_folder(destination))
    with backups.lock_folder(root / BACKUP_FOLDER, is_cancelled):
        (waiting := root / BACKUP_FOLDER / ".incoming").mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
        for abandoned in list_backups(waiting):
            abandoned.file.unlink()
        made = _copy_database(workspace, waiting, BackupKind.MANUAL, is_cancelled)
        copier = FileCopier(workspace.folder, root, backups.SPARE_BYTES)
        with closing(ReadOnlyDatabase(made.file)) as database, database.read() as tx:
            copier.copy_files(tx, report_progress)
        copier.copy_word_list()
        add_to_journal(root, read_journal(workspace.folder)[0])
        backup = Backup(root / BACKUP_FOLDER / made.file.name, made.made_at, made.kind)
        backups.put_in_place(made.file, backup.file)
        waiting.rmdir()
        prune_backups(backup)
    return CopyResult(root, backup, copier.copied, copier.missing)


@dataclass
class FileCopier:
    """Copies the files that a database refers to from one folder to another.

    A damaged file never replaces an intact one, and nothing is deleted.
    """

    source: Path
    target: Path
    spare_bytes: int = 0
    trusts_dates: bool = True
    """Whether a copy with its original's size and date is taken to be intact, unread."""
    copied: int = 0
    missing: list[str] = field(default_factory=list)
    """The paths that are intact in neither folder."""

    def copy_files(self, tx: Transaction, on_progress: OnProgress) -> None:
        """Copy every image, received object and model that the target lacks."""
        total = integrity.count_stored_files(tx)
        for done, file in enumerate(integrity.stored_files(tx)):
            on_progress(Progress(tr("Copying images"), done, total))
            if not (_is_stored_path(file.path) and self._copy_file(file.path)):
                self.missing.append(file.path)
        for model in models.list_models(tx):
            if model.path and not (_is_stored_path(model.path) and self._copy_model(model.path)):
                self.missing.append(model.path)

    def copy_word_list(self) -> None:
        """Copy the site's own word list, if it has one."""
        with suppress(FileNotFoundError):
            words = (self.source / WORD_FILE).read_bytes()
            atomic_write(self.target / WORD_FILE, words, mode=PRIVATE_FILE)

    def _copy_file(self, path: str) -> bool:
        original, copy = self.source / path, self.target / path
        if (self.trusts_dates and _look_alike(original, copy)) or _is_intact(copy):
            return True
        if not _is_intact(original):
            return False
        status = original.stat()
        _make_folders(copy.parent)
        check_free_space(copy.parent, status.st_size + self.spare_bytes)
        with original.open("rb") as read, atomic_writer(copy, mode=PRIVATE_FILE) as written:
            shutil.copyfileobj(read, written)
        with suppress(OSError):  # Some shares refuse, and the copy is then read each time.
            os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
        self.copied += 1
        return True

    def _copy_model(self, path: str) -> bool:
        original, copy = self.source / path, self.target / path
        if not model_damage(copy):
            return True
        if model_damage(original):
            return False
        _make_folders(copy.parent)
        shutil.rmtree(incoming := copy.with_name(".incoming"), ignore_errors=True)
        unpack(original, incoming)
        shutil.rmtree(copy, ignore_errors=True)
        rename(incoming, copy)
        sync_folder(copy.parent)
        self.copied += 1
        return True


def _copy_database(
    workspace: Workspace,
    folder: Path,
    kind: BackupKind,
    is_cancelled: IsCancelled,
    now: datetime | None = None,
) -> Backup:
    """Back the database up into a folder that the caller has locked."""
    with suppress(HrgrError, OSError):  # The backup matters more, and reports a faulty disk itself.
        complete_journal(workspace)
    with workspace.db.read() as tx:
        if workspace.is_shared:
            return back_up_server(tx, folder, kind, moment=now, is_cancelled=is_cancelled)
        database = workspace.folder / DATABASE_NAME
        return backups.back_up_file(database, folder, kind, moment=now, is_cancelled=is_cancelled)


def _is_due(workspace: Workspace, now: datetime | None) -> bool:
    now = now or datetime.now(UTC)
    # One that is dated later was made under a wrong clock, and must not put the next one off.
    last = next(
        (each for each in list_backups(workspace.folder / BACKUP_FOLDER) if each.made_at <= now),
        None,
    )
    interval = SHARED_INTERVAL if workspace.is_shared else INTERVAL
    if last and last.kind.is_routine and now - last.made_at < interval:
        return False
    with workspace.db.read() as tx:
        return backup_inspection.has_work(tx) and (
            last is None or backup_inspection.differs_from(tx, last.file)
        )


@contextmanager
def _lock_backups(workspace: Workspace, is_cancelled: IsCancelled) -> Iterator[Path]:
    folder = workspace.folder / BACKUP_FOLDER
    with backups.lock_folder(folder, is_cancelled, workspace.file_mode):
        workspace.grant(folder)
        yield folder


def _prepare_destination(workspace: Workspace, destination: Path) -> Path:
    """Return the folder of this workspace's copy, and mark it as that.

    Two workspaces in one folder would prune each other's backups, and be restored as one.
    """
    if workspace.contains(destination):
        raise FileError(destination, tr("this is inside the workspace; choose another folder"))
    if destination.is_file():
        raise FileError(destination, tr("this is a file, and a complete copy is a folder"))
    with workspace.db.read() as tx:
        origin = backup_inspection.workspace_origin(tx).encode()
    root = destination if _is_free_or_a_copy(destination) else destination / COPY_FOLDER
    mark = root / ORIGIN_FILE
    # A restore from there would take that database, and not the newer backups beside it.
    if any((each / DATABASE_NAME).exists() for each in (destination, root)):
        raise FileError(destination, tr("this holds a workspace; choose another folder"))
    if not _is_free_or_a_copy(root) or (mark.exists() and mark.read_bytes() not in (b"", origin)):
        raise FileError(root, tr("this is not this workspace's copy; choose another folder"))
    known = known_copies(workspace)
    check_mounted(destination)
    for former in (destination, destination / COPY_FOLDER):
        if former in known and not (former.exists() or mark.exists()):
            cause = tr(
                "the copy that was here is missing; connect its disk, "
                "or create this folder to begin a new copy"
            )
            raise FileError(former, cause)
    root.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
    atomic_write(mark, origin, mode=PRIVATE_FILE)
    remember_copy(workspace, root)
    return root


def _is_free_or_a_copy(folder: Path) -> bool:
    is_free = all(each.name.startswith(".") for each in folder.glob("*"))
    return is_free or (folder / ORIGIN_FILE).exists()


def _look_alike(original: Path, copy: Path) -> bool:
    """Return whether two files have the same size and date, which spares reading them."""
    try:
        first, second = original.stat(), copy.stat()
    except OSError:
        return False
    grain = 2 if second.st_mtime.is_integer() else 0.01  # A memory stick rounds its dates.
    return first.st_size == second.st_size and abs(first.st_mtime - second.st_mtime) <= grain


def _is_stored_path(path: str) -> bool:
    """Return whether a path is inside the workspace. A foreign database could name any file."""
    top, *names = path.split("/")
    is_plain = all(name.strip(". ") and not set(name) & set("\\:\0") for name in names)
    return top in SHARED_FOLDERS and bool(names) and is_plain


def _is_intact(file: Path) -> bool:
    return file.is_file() and is_unchanged(file)


def _make_folders(folder: Path) -> None:
    if not folder.is_dir():
        _make_folders(folder.parent)
        folder.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
        sync_folder(folder.parent)
