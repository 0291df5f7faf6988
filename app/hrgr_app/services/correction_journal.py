"""The journal of corrections: moves, removals and rejections, kept in files beside the database.

A backup from before a correction has the study under the wrong patient. A restore therefore makes
every correction of the journal again, even if the database that had it is lost.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

import msgspec

from hrgr_app.services.settings import Setting
from hrgr_app.services.shared_folder import PRIVATE_FILE, PRIVATE_FOLDER
from hrgr_app.services.stations import station_setting, store_station_setting
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.io.atomic import atomic_write, sync_folder
from hrgr_db import backup_inspection, corrections, rejections, studies
from hrgr_db.corrections import Correction
from hrgr_db.database import Transaction
from hrgr_db.errors import CommitInDoubtError
from hrgr_db.records import Exam, Identity, Instance
from hrgr_db.rejections import RejectedInstance

JOURNAL_FOLDER = "corrections"
_KNOWN_COPIES: Setting[tuple[str, ...]] = Setting("complete_copies", ())
"""The folders of the complete copies that this station has made, percent-encoded."""
ORIGIN_FILE = "hrgr-origin.txt"
"""The file in a complete copy that says which workspace it is a copy of."""


@dataclass(frozen=True)
class CorrectedStudy:
    """A study as its corrections have left it."""

    origin: str
    """The identity of its workspace, from `workspace_origin`."""
    received_at: datetime
    """With its UID, this finds the study in any backup. Its id may be another's there."""
    identity: Identity
    exam: Exam
    instances: tuple[Instance, ...]
    history: tuple[Correction, ...]


JournalEntry = CorrectedStudy | RejectedInstance


class JournalWriter:
    """Writes entries before their transaction commits, so that no correction is without one."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._replaced: dict[Path, bytes | None] = {}

    def record_study(self, tx: Transaction, study_id: int) -> None:
        """Write the entry for a study as the transaction now has it."""
        self.record(_corrected_study(tx, study_id))

    def record(self, entry: JournalEntry) -> None:
        """Write an entry, and remember what it replaces."""
        file = self._workspace.folder / JOURNAL_FOLDER / _file_name(entry)
        self._replaced.setdefault(file, file.read_bytes() if file.exists() else None)
        self._write(file, msgspec.json.encode(entry))

    def roll_back(self) -> None:
        """Restore the files to what they were before this writer."""
        for file, content in self._replaced.items():
            with suppress(OSError):
                if content is None:
                    file.unlink()
                else:
                    self._write(file, content)

    def update_copies(self) -> None:
        """Add the entries to each reachable complete copy. The others get them later."""
        if not self._replaced:
            return
        with suppress(HrgrError):
            with self._workspace.db.read() as tx:
                origin = backup_inspection.workspace_origin(tx).encode()
            for copy in known_copies(self._workspace):
                with suppress(OSError):
                    if (copy / ORIGIN_FILE).read_bytes() == origin:
                        for file in self._replaced:
                            _write_file(copy / JOURNAL_FOLDER / file.name, file.read_bytes())

    def _write(self, file: Path, content: bytes) -> None:
        is_first = not file.parent.is_dir()
        _write_file(file, content)
        self._workspace.grant(file.parent if is_first else file)


@contextmanager
def journalled_write(workspace: Workspace) -> Iterator[tuple[Transaction, JournalWriter]]:
    """Begin a write transaction whose journal entries are rolled back if it fails."""
    journal = JournalWriter(workspace)
    try:
        with workspace.db.write() as tx:
            yield tx, journal
    except CommitInDoubtError:
        raise  # The correction may be stored, and a person did confirm it.
    except Exception:
        journal.roll_back()
        raise
    journal.update_copies()


def complete_journal(workspace: Workspace) -> None:
    """Write the entries that are damaged or missing, as for corrections by earlier releases."""
    present = {_file_name(each) for each in read_journal(workspace.folder)[0]}
    with workspace.db.read() as tx:
        if all(_file_name(each) in present for each in database_entries(tx)):
            return
    with workspace.db.write() as tx:  # So that no correction comes between reading and writing.
        add_to_journal(workspace.folder, database_entries(tx))
        workspace.grant(workspace.folder / JOURNAL_FOLDER)


def read_journal(root: Path) -> tuple[list[JournalEntry], list[Path]]:
    """Return the entries of a workspace or a complete copy, and the files that cannot be read."""
    entries: list[JournalEntry] = []
    damaged = []
    for file in sorted((root / JOURNAL_FOLDER).glob("[!.]*.json")):
        try:
            if file.name.startswith("study-"):
                entries.append(msgspec.json.decode(file.read_bytes(), type=CorrectedStudy))
            else:
                entries.append(msgspec.json.decode(file.read_bytes(), type=RejectedInstance))
        except (OSError, ValueError, msgspec.DecodeError):
            damaged.append(file)
    return entries, damaged


def add_to_journal(root: Path, entries: Iterable[JournalEntry]) -> None:
    """Write those that the journal in `root` lacks, or has in an older state."""
    present = read_journal(root)[0]
    unchanged = {_file_name(each): each for each in present}
    for entry in merge_entries([*present, *entries]):
        if entry != unchanged.get(name := _file_name(entry)):
            _write_file(root / JOURNAL_FOLDER / name, msgspec.json.encode(entry))


def merge_entries(entries: Iterable[JournalEntry]) -> list[JournalEntry]:
    """Keep one entry for each thing: for a study the longest history, and of equals the last."""
    by_length = sorted(
        entries, key=lambda e: len(e.history) if isinstance(e, CorrectedStudy) else 0
    )
    return list({_file_name(each): each for each in by_length}.values())


def database_entries(tx: Transaction) -> list[JournalEntry]:
    """Return the entries that a database's own corrections amount to."""
    corrected = (_corrected_study(tx, each) for each in corrections.study_ids(tx))
    return [*corrected, *rejections.list_rejections(tx)]


def known_copies(workspace: Workspace) -> list[Path]:
    """Return the folders of the complete copies that this station has made."""
    stored = station_setting(workspace, _KNOWN_COPIES)
    return [Path(os.fsdecode(unquote_to_bytes(each))) for each in stored]


def remember_copy(workspace: Workspace, root: Path) -> None:
    """Add a folder to this station's complete copies."""
    stored, new = station_setting(workspace, _KNOWN_COPIES), quote(os.fsencode(root))
    if new not in stored:
        store_station_setting(workspace, _KNOWN_COPIES, (*stored, new))


def _corrected_study(tx: Transaction, study_id: int) -> CorrectedStudy:
    study, held = (
        studies.get_study(tx, study_id),
        studies.images_of(tx, study_id, with_rejected=True),
    )
    return CorrectedStudy(
        backup_inspection.workspace_origin(tx),
        studies.received_at(tx, study_id),
        study.patient.identity,
        study.exam,
        tuple(replace(image.instance, rejection=None) for image in held),
        tuple(replace(each, report=None) for each in corrections.of_study(tx, study_id)),
    )


def _file_name(entry: JournalEntry) -> str:
    if isinstance(entry, CorrectedStudy):
        return f"study-{_digest(entry.origin, entry.received_at, entry.exam.uid)}.json"
    return f"rejection-{_digest(entry.study_uid, entry.sop_uid, entry.reason)}.json"


def _digest(*values: object) -> str:
    return sha256(msgspec.json.encode(values)).hexdigest()[:32]


def _write_file(file: Path, content: bytes) -> None:
    if not file.parent.is_dir():
        file.parent.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
        sync_folder(file.parent.parent)
    atomic_write(file, content, mode=PRIVATE_FILE)
