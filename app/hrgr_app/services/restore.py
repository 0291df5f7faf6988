"""Restoring a backup, in the same workspace or in another. What it replaces is kept.

The journal's corrections are replayed on the restored database, so that no study goes back to the
wrong patient.
"""

import shutil
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hrgr_app.services.backup import COPY_FOLDER, FileCopier
from hrgr_app.services.correction_journal import (
    CorrectedStudy,
    JournalEntry,
    add_to_journal,
    database_entries,
    merge_entries,
    read_journal,
)
from hrgr_app.services.corrections import MovePlan, apply_move, known_patient
from hrgr_app.services.directory import DIRECTORY
from hrgr_app.services.roles import Permission, require
from hrgr_app.services.shared_folder import read_link
from hrgr_app.services.sign_in import IDLE_MINUTES
from hrgr_app.services.workspace import DATABASE_NAME, make_workspace_folder, workspace_folder
from hrgr_core.errors import FileError
from hrgr_core.nlp.language import WORD_FILE
from hrgr_core.progress import OnProgress, ignore_progress
from hrgr_core.translation import mark
from hrgr_db import (
    accounts,
    audit,
    backup_inspection,
    backups,
    corrections,
    integrity,
    outbox,
    rejections,
    restore,
    sqlite_files,
    studies,
    users,
    worklist,
)
from hrgr_db.accounts import Account
from hrgr_db.audit import AuditAction
from hrgr_db.backup_catalogue import BACKUP_FOLDER, newest_backup
from hrgr_db.backup_inspection import open_migrated
from hrgr_db.corrections import Correction
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Status, Study, User
from hrgr_db.rejections import RejectedInstance
from hrgr_db.restore import LaterWork

_SHARED = (
    "this workspace is on a database server, which a restore never overwrites; restore into a new "
    "folder with --workspace, run `hrgr stations move` there with an empty database, "
    "and let each station join it"
)
_NOT_IN_BACKUP = mark("it is not in the backup that was restored; import it again")


@dataclass(frozen=True)
class RestoreResult:
    """What a restore did, for the command line to report."""

    backup: Path
    folder: Path
    studies: int
    signed_reports: int
    set_aside: Path | None
    """A backup of what was replaced or, if that was damaged, a folder with its files."""
    later_work: LaterWork | None
    """The work that only `set_aside` has. None if that is absent or cannot be read."""
    stopped_deliveries: int
    corrected: list[str]
    """The studies whose move, removal or rejected image is newer than the backup, and was kept."""
    unreadable_corrections: list[Path]
    missing: list[str]
    """Images and models that neither the workspace nor the backup's folder has."""


def restore_workspace(
    named: Path | None,
    chosen: Path | None,
    on_progress: OnProgress = ignore_progress,
    by: User | None = None,
) -> RestoreResult:
    """Replace the database of the workspace `chosen` with a backup.

    `named` is a backup, a complete copy, or a copied workspace. None means the newest backup.
    `by` is who has signed in, if `needs_administrator`.
    """
    folder = workspace_folder(chosen)
    file = folder / DATABASE_NAME
    if folder.is_file():
        raise FileError(folder, "is a file, and a workspace is a folder")
    if read_link(folder) or backup_inspection.has_moved_to_server(file):
        raise FileError(folder, _SHARED)
    if needs_administrator(folder):
        with open_migrated(file) as replaced, replaced.read() as tx:
            require(tx, by, Permission.BACK_UP)
    backup = _find_backup(named, folder)
    restore.verify_backup(backup)
    source = _files_folder(backup)
    copier = FileCopier(source, folder, trusts_dates=source == folder)
    if not file.exists():
        make_workspace_folder(folder)
    with sqlite_files.lock_exclusive(file), backups.scratch_file(folder / ".restoring") as prepared:
        restore.refuse_if_open(file)
        with closing(backup_inspection.migrated_copy(backup, prepared)) as database:
            with database.read() as tx:
                copier.copy_files(tx, on_progress)
            if not (folder / WORD_FILE).exists():
                copier.copy_word_list()
            restore.refuse_if_open(file)  # Copying the images may have taken hours.
            kept = restore.set_aside(file)
            later, head = restore.later_work(file, prepared), backup_inspection.audit_head(file)
            entries, unreadable = _collect_corrections(source, folder)
            add_to_journal(folder, entries)
            current_accounts, rules = _accounts_in_file(file)
            with database.write() as tx:
                if any(each.has_password for each in current_accounts):
                    accounts.overwrite(tx, current_accounts)
                    users.store_settings(tx, None, rules)
                stopped = restore.reset_transient_state(tx, head, by and _same_user(tx, by))
                corrected = _replay(tx, entries, folder)
                counts = integrity.count_studies(tx)
        # A training run names studies by id, and the restored workspace will reuse those ids.
        shutil.rmtree(folder / "run", ignore_errors=True)
        restore.replace_database(prepared, file)
    return RestoreResult(
        backup, folder, *counts, kept, later, stopped, corrected, unreadable, copier.missing
    )


def needs_administrator(chosen: Path | None) -> bool:
    """Return whether a restore needs a sign-in. Nobody can sign in to a damaged database."""
    file = workspace_folder(chosen) / DATABASE_NAME
    has_passwords = any(each.has_password for each in _accounts_in_file(file)[0])
    with suppress(FileError):
        return has_passwords and backups.is_intact(file)
    return False


def backups_folder(root: Path) -> Path:
    """Return the backups' folder of a workspace, a complete copy, or the folder around one."""
    places = (root / COPY_FOLDER / BACKUP_FOLDER, root / BACKUP_FOLDER)
    return next((place for place in places if place.is_dir()), root)


def missing_corrections(tx: Transaction, entries: Iterable[JournalEntry]) -> list[JournalEntry]:
    """Return the journal's entries that the database lacks, except another workspace's."""
    origin, rejected = backup_inspection.workspace_origin(tx), set(rejections.list_rejections(tx))

    def is_lacking(entry: JournalEntry) -> bool:
        if isinstance(entry, RejectedInstance):
            return entry not in rejected
        if entry.origin != origin:
            return False
        study = _find_study(tx, entry)
        return study is None or len(corrections.of_study(tx, study.id)) < len(entry.history)

    return list(filter(is_lacking, entries))


def _find_backup(named: Path | None, folder: Path) -> Path:
    place = named.expanduser().resolve() if named else folder
    if named and not place.exists():
        place = folder / BACKUP_FOLDER / named
        if not place.exists():
            raise FileError(named, "there is no such file or folder")
    if place == folder / DATABASE_NAME:
        raise FileError(place, "this is the workspace's own database; name a backup")
    if place.is_file():
        return place
    if place != folder and (place / DATABASE_NAME).exists() and not read_link(place):
        return place / DATABASE_NAME  # Someone has copied a workspace's folder.
    if backup := newest_backup(
        folder / BACKUP_FOLDER if place == folder else backups_folder(place)
    ):
        return backup.file
    raise FileError(place, "there is no backup here; name one, or the folder of a complete copy")


def _files_folder(backup: Path) -> Path:
    """Return the folder whose images/ and models/ belong to a backup."""
    return backup.parent.parent if backup.parent.name == BACKUP_FOLDER else backup.parent


def _collect_corrections(source: Path, folder: Path) -> tuple[list[JournalEntry], list[Path]]:
    """Collect the corrections of the backup's and the workspace's journals, and of its database."""
    entries, unreadable = list[JournalEntry](), list[Path]()
    for readable, damaged in map(read_journal, dict.fromkeys((source, folder))):
        entries += readable
        unreadable += damaged
    return merge_entries([*entries, *_entries_in_file(folder / DATABASE_NAME)]), unreadable


def _entries_in_file(file: Path) -> list[JournalEntry]:
    """Return the corrections of the database that is being replaced, if it can be read."""
    with suppress(FileError, ValueError, TypeError, LookupError):
        with sqlite_files.snapshot(file) as connection:
            has_any = (
                sqlite_files.has_table(connection, "corrections")
                and connection.execute("SELECT 1 FROM corrections LIMIT 1").fetchall()
            )
        if has_any:
            with open_migrated(file) as database, database.read() as tx:
                return database_entries(tx)
    return []


def _accounts_in_file(file: Path) -> tuple[list[Account], dict[str, Any]]:
    """Return a database's accounts and its settings for signing in, if it has any to read.

    They outlast a restore, which must not bring back an old password or turn passwords off.
    """
    if sqlite_files.is_blank(file):
        return [], {}
    with suppress(FileError, ValueError, TypeError, LookupError):
        with sqlite_files.snapshot(file) as connection:
            asked = "SELECT 1 FROM pragma_table_info('users') WHERE name = 'password_hash'"
            has_accounts = connection.execute(asked).fetchall()
        if has_accounts and not backup_inspection.has_moved_to_server(file):
            with open_migrated(file) as database, database.read() as tx:
                site, names = users.get_settings(tx, None), (DIRECTORY.name, IDLE_MINUTES.name)
                return accounts.list_accounts(tx), {n: site[n] for n in names if n in site}
    return [], {}


def _same_user(tx: Transaction, user: User) -> User | None:
    """Return a user of the replaced database as the restored one has them, under its own id."""
    return next(
        (each for each in users.of_account(tx, user.account) if each.name == user.name), None
    )


def _replay(tx: Transaction, entries: Iterable[JournalEntry], folder: Path) -> list[str]:
    """Repeat the missing corrections, and return their studies as `hrgr list` names them."""
    lacking = missing_corrections(tx, entries)
    corrected = [each for each in lacking if isinstance(each, CorrectedStudy)]
    corrected.sort(key=lambda each: each.received_at)
    for entry in corrected:
        _replay_study(tx, entry, folder)
    rejections.add(tx, [each for each in lacking if isinstance(each, RejectedInstance)])
    uids = [
        each.exam.uid if isinstance(each, CorrectedStudy) else each.study_uid for each in lacking
    ]
    rejected = rejections.apply(tx, set(uids))
    exams = [each.exam for each in corrected] + [each.exam for each in rejected]
    return list(dict.fromkeys(exam.uid for exam in exams))


def _find_study(tx: Transaction, entry: CorrectedStudy) -> Study | None:
    namesakes = studies.with_uid(tx, entry.exam.uid, entry.exam.kind)
    return next((s for s in namesakes if studies.received_at(tx, s.id) == entry.received_at), None)


def _replay_study(tx: Transaction, entry: CorrectedStudy, folder: Path) -> None:
    study_id = (_find_study(tx, entry) or _add_study_again(tx, entry)).id
    _add_later_images(tx, study_id, entry, folder)
    # A correction records the study as it was before, which is how the one before it left it.
    outcomes = [(each.identity, each.exam) for each in entry.history[1:]]
    outcomes.append((entry.identity, entry.exam))
    steps = list(zip(entry.history, outcomes, strict=True))
    for correction, outcome in steps[len(corrections.of_study(tx, study_id)) :]:
        _repeat_correction(tx, studies.get_study(tx, study_id), correction, *outcome)


def _repeat_correction(
    tx: Transaction, study: Study, made: Correction, who: Identity, exam: Exam
) -> None:
    is_removed = study.status is Status.REMOVED
    if made.act is AuditAction.REMOVED and not is_removed:
        corrections.remove(tx, study, made.reason, made)
        outbox.withdraw_after_removal(tx, study.id)
    elif made.act is not AuditAction.REMOVED and is_removed:
        corrections.reinstate(tx, study, made.reason, made)
        outbox.hold_after_reinstatement(tx, study.id)
    if made.act is AuditAction.MOVED:
        order = (exam.accession, exam.indication)
        keeps_order = any(order) and order == (made.exam.accession, made.exam.indication)
        move = MovePlan(studies.get_study(tx, study.id), who, None, exam, keeps_order)
        apply_move(tx, move, made.reason, made)


def _add_study_again(tx: Transaction, entry: CorrectedStudy) -> Study:
    """Add a study that came after the backup, so that its files find the right patient."""
    first = entry.history[0]
    patient = known_patient(tx, first.identity) or studies.add_patient(tx, first.identity)
    study = studies.add_study(tx, patient, first.exam, received_at=entry.received_at)
    if first.status is Status.PRIOR:
        worklist.change_status(tx, [study.id], Status.UNREAD, Status.PRIOR)
    return study


def _add_later_images(tx: Transaction, study_id: int, entry: CorrectedStudy, folder: Path) -> None:
    held = [image.instance for image in studies.images_of(tx, study_id, with_rejected=True)]
    names = {each.sop_uid or each.file_name for each in held}
    later = [each for each in entry.instances if (each.sop_uid or each.file_name) not in names]
    for instance in later:
        if instance.path and not (folder / instance.path).is_file():
            lost = replace(instance, path=None, pixel_hash=None, problem=_NOT_IN_BACKUP)
            studies.add_image(tx, study_id, lost)
        else:
            studies.add_image(tx, study_id, instance)
    if later:
        audit.record(tx, AuditAction.IMPORTED, study_id=study_id, detail=f"images={len(later)}")
