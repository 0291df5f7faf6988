"""Going back to a backup, in the same workspace or in another. What it replaces is kept."""

import shutil
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from hrgr_app.services.backup.bringing import Bringing
from hrgr_app.services.backup.complete_copy import OWN_FOLDER
from hrgr_app.services.backup.journal import Entry, add_to_journal, merged, read_journal
from hrgr_app.services.backup.replaying import entries_in_database, replay
from hrgr_app.services.sharing.link import read_link
from hrgr_app.services.workspace import DATABASE_NAME, make_workspace_folder, workspace_folder
from hrgr_core.errors import FileError
from hrgr_core.nlp.language import WORD_FILE
from hrgr_core.progress import OnProgress, ignore_progress
from hrgr_db import integrity, occupancy
from hrgr_db.backup import making, reading, replacing
from hrgr_db.backup.catalogue import BACKUPS, newest
from hrgr_db.backup.replacing import LaterWork

_SHARED = (
    "this workspace is on a database server, which a restore never overwrites; restore into a new "
    "folder with --workspace, run `hrgr stations move` there with an empty database, "
    "and let each station join it"
)


@dataclass(frozen=True)
class Restored:
    backup: Path
    folder: Path
    studies: int
    signed_reports: int
    set_aside: Path | None
    """A backup of what was replaced or, if that was damaged, a folder with its files."""
    later_work: LaterWork | None
    """What only `set_aside` has. None if there is none, or it cannot be read."""
    stopped_deliveries: int
    corrected: list[str]
    """The studies whose move, removal or rejected image is newer than the backup, and was kept."""
    unreadable_corrections: list[Path]
    lacking: list[str]
    """Images and models that neither the workspace nor the backup's folder has."""


def restore(
    named: Path | None, chosen: Path | None, on_progress: OnProgress = ignore_progress
) -> Restored:
    """With nothing `named`, the workspace's newest backup."""
    folder = workspace_folder(chosen)
    file = folder / DATABASE_NAME
    if folder.is_file():
        raise FileError(folder, "is a file, and a workspace is a folder")
    if read_link(folder) or reading.has_moved(file):
        raise FileError(folder, _SHARED)
    backup = _find(named, folder)
    replacing.verify(backup)
    source = _files_of(backup)
    bringing = Bringing(source, folder, trusts_dates=source == folder)
    if not file.exists():
        make_workspace_folder(folder)
    with occupancy.alone_with(file), making.scratch_file(folder / ".restoring") as prepared:
        replacing.refuse_if_open(file)
        with closing(reading.migrated_copy(backup, prepared)) as database:
            with database.read() as tx:
                bringing.bring_all(tx, on_progress)
            if not (folder / WORD_FILE).exists():
                bringing.bring_words()
            replacing.refuse_if_open(file)  # Bringing the images may have taken hours.
            kept = replacing.set_aside(file)
            later, head = replacing.later_work(file, prepared), reading.trail_head(file)
            entries, unreadable = _corrections(source, folder)
            add_to_journal(folder, entries)
            with database.write() as tx:
                stopped = replacing.make_current(tx, head)
                corrected = replay(tx, entries, folder)
                counts = integrity.count_studies(tx)
        # It names studies by their numbers, which the restored workspace will give to others.
        shutil.rmtree(folder / "run", ignore_errors=True)
        replacing.swap(prepared, file)
    return Restored(
        backup, folder, *counts, kept, later, stopped, corrected, unreadable, bringing.lacking
    )


def _corrections(source: Path, folder: Path) -> tuple[list[Entry], list[Path]]:
    """Collect the corrections of the backup's and the workspace's journals, and of its database."""
    entries, unreadable = list[Entry](), list[Path]()
    for readable, damaged in map(read_journal, dict.fromkeys((source, folder))):
        entries += readable
        unreadable += damaged
    return merged([*entries, *entries_in_database(folder / DATABASE_NAME)]), unreadable


def backups_folder(root: Path) -> Path:
    """Of a workspace, a complete copy, or the folder that a complete copy was put into."""
    places = (root / OWN_FOLDER / BACKUPS, root / BACKUPS)
    return next((place for place in places if place.is_dir()), root)


def _find(named: Path | None, folder: Path) -> Path:
    place = named.expanduser().resolve() if named else folder
    if named and not place.exists():
        place = folder / BACKUPS / named
        if not place.exists():
            raise FileError(named, "there is no such file or folder")
    if place == folder / DATABASE_NAME:
        raise FileError(place, "this is the workspace's own database; name a backup")
    if place.is_file():
        return place
    if place != folder and (place / DATABASE_NAME).exists() and not read_link(place):
        return place / DATABASE_NAME  # Someone has copied a workspace's folder.
    if backup := newest(folder / BACKUPS if place == folder else backups_folder(place)):
        return backup.file
    raise FileError(place, "there is no backup here; name one, or the folder of a complete copy")


def _files_of(backup: Path) -> Path:
    """The folder whose images/ and models/ go with it."""
    return backup.parent.parent if backup.parent.name == BACKUPS else backup.parent
