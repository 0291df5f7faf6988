"""Checking a workspace's integrity, for `hrgr check`. Nothing is changed or migrated."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from hrgr_app.services.correction_journal import read_journal
from hrgr_app.services.models import model_damage, model_folder
from hrgr_app.services.restore import missing_corrections
from hrgr_app.services.shared_folder import read_link
from hrgr_app.services.workspace import (
    DATABASE_NAME,
    Workspace,
    check_not_lost,
    has_traces_of_database,
    has_workspace,
    workspace_folder,
)
from hrgr_core.errors import FileError
from hrgr_core.io.checksums import check_unchanged
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_db import audit, integrity, models, search, sqlite_files
from hrgr_db.backup_catalogue import BACKUP_FOLDER, newest_backup, restore_advice
from hrgr_db.backup_inspection import audit_head, has_moved_to_server, last_restored, open_migrated
from hrgr_db.database import Database, Transaction
from hrgr_db.integrity import study_problems
from hrgr_resources import STARTER_MODEL

MAX_IMAGES_NAMED = 200
_COPY_ADVICE = "copy it from a complete backup"
_RESTORE_ADVICE = "Restore a backup from before it happened; `hrgr backup --list` shows them."
_TAMPERING_ADVICE = f"The database was changed from outside HRGR; report that. {_RESTORE_ADVICE}"


class ProblemArea(StrEnum):
    """The part of a workspace that a problem is in."""

    DATABASE = "database"
    IMAGES = "images"
    MODELS = "models"
    AUDIT = "audit"


@dataclass(frozen=True)
class IntegrityProblem:
    """Something that is wrong with a workspace, and what to do about it."""

    area: ProblemArea
    problem: str
    advice: str


@dataclass
class IntegrityResult:
    """The result of a check. Its fields are the keys of `hrgr check --json`."""

    faults: list[IntegrityProblem] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    """How many of each kind of thing were looked at."""
    audit_head: str = ""


def check_workspace(
    chosen: Path | None, on_progress: OnProgress = ignore_progress
) -> IntegrityResult:
    """Check the database, the audit trail, the journal, every image and every model."""
    folder, checked = workspace_folder(chosen), IntegrityResult()
    if not has_workspace(folder):
        raise FileError(folder, "there is no workspace here")
    if read_link(folder) or has_moved_to_server(folder / DATABASE_NAME):
        with Workspace(folder) as shared:
            _Checker(shared.folder, checked, on_progress).run(shared.db)
        return checked
    file = folder / DATABASE_NAME
    with _noting_damage(file, checked):
        check_not_lost(file)
        with sqlite_files.snapshot(file) as connection:
            is_intact = sqlite_files.passes_integrity_check(connection)
            is_ours = sqlite_files.revision(connection) is not None
        if is_intact and is_ours:
            with open_migrated(file) as database:
                _Checker(folder, checked, on_progress).run(database)
        elif not is_intact or has_traces_of_database(
            folder
        ):  # Otherwise its first start was cut short.
            checked.faults.append(_damaged(file))
    return checked


class _Checker:
    """Runs each part of the check in its own transaction, so that one failure stops no other."""

    def __init__(self, folder: Path, checked: IntegrityResult, on_progress: OnProgress) -> None:
        self.folder = folder
        self.checked = checked
        self.on_progress = on_progress
        # Looked up first, so that the backup is older than everything that is checked.
        self.backup = newest_backup(folder / BACKUP_FOLDER)
        self.journal, self.unreadable = read_journal(folder)

    def run(self, database: Database) -> None:
        with database.read() as tx:
            for name in (lacking := integrity.incomplete_tables(tx)):
                problem = f"The table {name} is missing, or lacks a column."
                self.checked.faults.append(
                    IntegrityProblem(ProblemArea.DATABASE, problem, _RESTORE_ADVICE)
                )
        if lacking:
            return
        parts: tuple[Callable[[Transaction], Iterator[IntegrityProblem]], ...]
        parts = (self._tables, self._trail, self._corrections, self._images, self._models)
        for part in parts:
            try:
                with database.read() as tx:
                    self.checked.faults += part(tx)
            except (ValueError, TypeError, LookupError):
                problem = "The database holds a value that cannot be read."
                self.checked.faults.append(
                    IntegrityProblem(ProblemArea.DATABASE, problem, _RESTORE_ADVICE)
                )

    def _tables(self, tx: Transaction) -> Iterator[IntegrityProblem]:
        counts = self.checked.counts
        counts["studies"], counts["signed_reports"] = integrity.count_studies(tx)
        for child, parent, count in integrity.broken_references(tx):
            problem = f"Rows of the table {child} refer to rows that {parent} has lost: {count:,}."
            yield IntegrityProblem(ProblemArea.DATABASE, problem, _RESTORE_ADVICE)
        for name in integrity.unguarded_tables(tx):
            problem = f"The table {name} has lost a trigger that keeps its rows from being changed."
            yield IntegrityProblem(ProblemArea.DATABASE, problem, _RESTORE_ADVICE)
        for study, predicate in study_problems(tx):
            yield IntegrityProblem(
                ProblemArea.DATABASE, f"The study {study} {predicate}.", _RESTORE_ADVICE
            )
        if count := search.misindexed_reports(tx):
            problem = f"Signed reports that a search would miss: {count:,}."
            advice = "Run `hrgr backup` and then `hrgr restore`, which builds the index anew."
            yield IntegrityProblem(ProblemArea.DATABASE, problem, advice)

    def _trail(self, tx: Transaction) -> Iterator[IntegrityProblem]:
        verification = audit.verify(tx)
        self.checked.counts["audit_entries"] = verification.entries
        self.checked.audit_head = str(verification.head) if verification.entries else ""
        for problem in verification.problems:
            yield IntegrityProblem(ProblemArea.AUDIT, problem, _TAMPERING_ADVICE)
        backup, restored = self.backup, last_restored(tx)
        if backup and not (restored and restored >= backup.made_at):
            head = audit_head(backup.file)
            if head and not audit.contains_head(tx, head):
                problem = f"The trail lacks entries that the backup {backup.file} has."
                yield IntegrityProblem(ProblemArea.AUDIT, problem, _TAMPERING_ADVICE)

    def _corrections(self, tx: Transaction) -> Iterator[IntegrityProblem]:
        if count := len(missing_corrections(tx, self.journal)):
            problem = f"Moves, removals or rejections that the database has lost: {count:,}."
            advice = "Run `hrgr backup` and then `hrgr restore`, which makes them again."
            yield IntegrityProblem(ProblemArea.DATABASE, problem, advice)
        for file in self.unreadable:
            problem = f"{file} is damaged, so a restore could lose a correction."
            yield IntegrityProblem(
                ProblemArea.DATABASE,
                problem,
                "Run `hrgr backup`, which writes it again; else delete it.",
            )

    def _images(self, tx: Transaction) -> Iterator[IntegrityProblem]:
        total = self.checked.counts["images"] = integrity.count_stored_files(tx)
        lost = 0
        for done, file in enumerate(integrity.stored_files(tx)):
            self.on_progress(Progress("Checking images", done, total))
            try:
                check_unchanged(self.folder / file.path)
            except FileError as error:
                if (lost := lost + 1) <= MAX_IMAGES_NAMED:
                    yield IntegrityProblem(
                        ProblemArea.IMAGES, f"Study {file.study}: {error}.", f"Or {_COPY_ADVICE}."
                    )
        if lost > MAX_IMAGES_NAMED:
            problem = f"Further images that are missing or changed: {lost - MAX_IMAGES_NAMED:,}."
            advice = "Check that their disk is connected, or restore a complete copy."
            yield IntegrityProblem(ProblemArea.IMAGES, problem, advice)

    def _models(self, tx: Transaction) -> Iterator[IntegrityProblem]:
        kept, active = [model for model in models.list_models(tx) if model.path], models.active(tx)
        self.checked.counts["models"] = len(kept)
        for model in kept:
            if damage := model_damage(model_folder(model, self.folder)):
                problem = f"The model {model.version} cannot be used ({damage})."
                advice = f"Import it again with `hrgr models import`, or {_COPY_ADVICE}."
                if model == active:
                    advice += " It is the active one; `hrgr models rollback` brings drafts back."
                yield IntegrityProblem(ProblemArea.MODELS, problem, advice)
        if active is None and (damage := model_damage(STARTER_MODEL, trusts_starter=False)):
            problem = f"The starter model cannot be used ({damage})."
            yield IntegrityProblem(ProblemArea.MODELS, problem, "Install HRGR again.")


@contextmanager
def _noting_damage(file: Path, checked: IntegrityResult) -> Iterator[None]:
    """Record a damaged or missing database as a problem, instead of raising."""
    try:
        yield
    except FileError as error:
        if not (sqlite_files.is_corruption(error) or sqlite_files.is_blank(file)):
            raise
        checked.faults.append(_damaged(file))


def _damaged(file: Path) -> IntegrityProblem:
    problem = f"{file} is {'damaged' if file.exists() else 'missing'}."
    advice = restore_advice(file)
    return IntegrityProblem(ProblemArea.DATABASE, problem, advice[0].upper() + advice[1:])
