"""Making the journal's corrections again, in a database that is being restored."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hrgr_app.services.backup.journal import CorrectedStudy, Entry, entries_of
from hrgr_app.services.correcting.applying import carry_out_move
from hrgr_app.services.correcting.planning import Move, known_patient
from hrgr_core.errors import FileError
from hrgr_core.translation import mark
from hrgr_db import (
    audit,
    corrections,
    exports,
    images,
    outbox_corrections,
    patients,
    rejections,
    sqlite_files,
    studies,
    triage,
)
from hrgr_db.audit_records import Act
from hrgr_db.backup import changes
from hrgr_db.backup.reading import as_current
from hrgr_db.corrections import Correction
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Status, Study
from hrgr_db.rejections import RejectedInstance

_NOT_IN_BACKUP = mark("it is not in the backup that was restored; import it again")


def entries_in_database(file: Path) -> list[Entry]:
    """Return those of a database that is about to be replaced, if it can be read."""
    with suppress(FileError, ValueError, TypeError, LookupError):
        with sqlite_files.reading(file) as connection:
            has_any = (
                sqlite_files.has_table(connection, "corrections")
                and connection.execute("SELECT 1 FROM corrections LIMIT 1").fetchall()
            )
        if has_any:
            with as_current(file) as database, database.read() as tx:
                return entries_of(tx)
    return []


def outstanding(tx: Transaction, entries: Iterable[Entry]) -> list[Entry]:
    """Return those that the database lacks. Another workspace's are passed over."""
    origin, rejected = changes.origin(tx), set(rejections.every(tx))

    def is_lacking(entry: Entry) -> bool:
        if isinstance(entry, RejectedInstance):
            return entry not in rejected
        if entry.origin != origin:
            return False
        study = _find(tx, entry)
        return study is None or len(corrections.of_study(tx, study.id)) < len(entry.history)

    return list(filter(is_lacking, entries))


def replay(tx: Transaction, entries: Iterable[Entry], folder: Path) -> list[str]:
    """Return the studies that were corrected, as `hrgr list` names them."""
    lacking = outstanding(tx, entries)
    corrected = [each for each in lacking if isinstance(each, CorrectedStudy)]
    corrected.sort(key=lambda each: each.received_at)
    for entry in corrected:
        _catch_up(tx, entry, folder)
    rejections.add(tx, [each for each in lacking if isinstance(each, RejectedInstance)])
    uids = [
        each.exam.uid if isinstance(each, CorrectedStudy) else each.study_uid for each in lacking
    ]
    rejected = rejections.apply(tx, set(uids))
    exams = [each.exam for each in corrected] + [each.exam for each in rejected]
    return list(dict.fromkeys(exam.uid for exam in exams))


def _find(tx: Transaction, entry: CorrectedStudy) -> Study | None:
    namesakes = studies.with_uid(tx, entry.exam.uid, entry.exam.kind)
    return next((s for s in namesakes if exports.received_at(tx, s.id) == entry.received_at), None)


def _catch_up(tx: Transaction, entry: CorrectedStudy, folder: Path) -> None:
    study_id = (_find(tx, entry) or _enter_again(tx, entry)).id
    _add_later_images(tx, study_id, entry, folder)
    # A correction records the study as it was before, which is how the one before it left it.
    outcomes = [(each.identity, each.exam) for each in entry.history[1:]]
    outcomes.append((entry.identity, entry.exam))
    steps = list(zip(entry.history, outcomes, strict=True))
    for correction, outcome in steps[len(corrections.of_study(tx, study_id)) :]:
        _repeat(tx, studies.get(tx, study_id), correction, *outcome)


def _repeat(tx: Transaction, study: Study, made: Correction, who: Identity, exam: Exam) -> None:
    is_removed = study.status is Status.REMOVED
    if made.act is Act.REMOVED and not is_removed:
        corrections.remove(tx, study, made.reason, made)
        outbox_corrections.withdraw_after_removal(tx, study.id)
    elif made.act is not Act.REMOVED and is_removed:
        corrections.bring_back(tx, study, made.reason, made)
        outbox_corrections.hold_after_return(tx, study.id)
    if made.act is Act.MOVED:
        order = (exam.accession, exam.indication)
        keeps_order = any(order) and order == (made.exam.accession, made.exam.indication)
        move = Move(studies.get(tx, study.id), who, None, exam, keeps_order)
        carry_out_move(tx, move, made.reason, made)


def _enter_again(tx: Transaction, entry: CorrectedStudy) -> Study:
    """Add a study that came after the backup, so that its files find the right patient."""
    first = entry.history[0]
    patient = known_patient(tx, first.identity) or patients.add(tx, first.identity)
    study = studies.add(tx, patient, first.exam, received_at=entry.received_at)
    if first.status is Status.PRIOR:
        triage.change_status(tx, [study.id], Status.UNREAD, Status.PRIOR)
    return study


def _add_later_images(tx: Transaction, study_id: int, entry: CorrectedStudy, folder: Path) -> None:
    held = [image.instance for image in images.of_study(tx, study_id, with_rejected=True)]
    names = {each.sop_uid or each.file_name for each in held}
    later = [each for each in entry.instances if (each.sop_uid or each.file_name) not in names]
    for instance in later:
        if instance.path and not (folder / instance.path).is_file():
            lost = replace(instance, path=None, pixel_hash=None, problem=_NOT_IN_BACKUP)
            images.add(tx, study_id, lost)
        else:
            images.add(tx, study_id, instance)
    if later:
        audit.record(tx, Act.IMPORTED, study_id=study_id, detail=f"images={len(later)}")
