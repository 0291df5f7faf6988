"""Importing a collection's studies, whose reports are stored as signed elsewhere."""

from collections.abc import Sequence

from hrgr_app.services.importing.annotations import add_annotations
from hrgr_app.services.importing.filing import (
    IncomingImage,
    IncomingStudy,
    decide_addition,
    file_study,
    header_identity,
    inspect_image,
    may_be_same_person,
)
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.roles import Permission, require_of_reader
from hrgr_app.services.workspace import Workspace
from hrgr_core.datasets.collection import Collection, CollectionStudy
from hrgr_core.errors import FileError
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from hrgr_core.translation import mark, tr
from hrgr_db import corrections, reports, studies
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Status, Study, StudyKind
from hrgr_db.reports import SignedElsewhere

_MOVED = mark("it was moved to another patient, and its row still has the patient {}")


class _RefusedRowError(Exception):
    """The row could put a report or an image on the wrong patient. Its text is the cause."""


def import_collection_study(
    workspace: Workspace,
    collection: Collection,
    entry: CollectionStudy,
    result: ImportResult,
    *,
    has_pseudonyms: bool = False,
) -> None:
    """Import one row, or leave it out whole.

    `has_pseudonyms` is the user's word that the row's ids are not those of its DICOM files.
    """
    require_of_reader(workspace, Permission.IMPORT_REPORTS)
    files = [inspect_image(image.path, image.view) for image in entry.images]
    files += [inspect_image(path) for path in entry.missing_images]
    result.left_out += [incoming.error for incoming in files if incoming.error]
    try:
        _check_one_patient(files)
        if not has_pseudonyms:
            _check_ids(entry, files, result)
        _file_row(workspace, collection, entry, files, result)
    except _RefusedRowError as refusal:
        cause = tr("study {study} was not imported, because {cause}")
        error = FileError(collection.path, cause.format(study=entry.id, cause=refusal))
        result.left_out.append(error)


def _check_one_patient(files: Sequence[IncomingImage]) -> None:
    named = [
        header_identity(each.header) for each in files if each.header and each.header.patient_id
    ]
    if not all(may_be_same_person(one, other) for one in named for other in named):
        raise _RefusedRowError(tr("its DICOM files name different patients"))


def _check_ids(
    entry: CollectionStudy, files: Sequence[IncomingImage], result: ImportResult
) -> None:
    headers = [(each.source.name, each.header) for each in files if each.header]
    for name, header in headers:
        if header.patient_id and not _is_same_id(header.patient_id, entry.patient):
            cause = tr("its row has the patient {ours}, and {file} has the patient ID {theirs}")
            ours, theirs = entry.patient, header.patient_id
        elif header.accession and not (
            _is_same_id(header.accession, entry.id) or header.study_uid == entry.id
        ):
            cause = tr("its row has the study {ours}, and {file} has the accession number {theirs}")
            ours, theirs = entry.id, header.accession
        else:
            continue
        result.mismatched_rows += 1
        raise _RefusedRowError(cause.format(ours=ours, file=name, theirs=theirs))
    result.matched_rows += any(header.patient_id for _, header in headers)


def _is_same_id(in_file: str, in_table: str) -> bool:
    """Return whether the ids agree, but for the leading zeros that a spreadsheet drops."""
    return in_table == in_file or (in_file.isdecimal() and in_table == in_file.lstrip("0"))


def _file_row(
    workspace: Workspace,
    collection: Collection,
    entry: CollectionStudy,
    files: Sequence[IncomingImage],
    result: ImportResult,
) -> None:
    # Patient 1 of one collection is not patient 1 of another.
    identity = Identity(patient_id=entry.patient, issuer=collection.path.resolve().as_uri())
    exam = Exam(uid=entry.id, kind=StudyKind.COLLECTION, indication=entry.indication)
    report = Report(
        # Text under other headings is kept, heading and all, where no model learns from it.
        "\n".join(filter(None, (entry.indication, entry.other_text))),
        SourcedText.typed(entry.findings),
        entry.impression,
        technique=entry.technique,
        comparison=entry.comparison,
    )

    def find_study(tx: Transaction) -> Study | None:
        study = _known_study(tx, exam, identity, files)
        if study and _would_add(tx, study, files, report):
            _check_not_removed_or_moved(study, identity)
        elif study is None:
            _check_not_moved_away(tx, identity, files)
        return study

    with file_study(workspace, IncomingStudy(identity, exam, files, find_study), result) as (
        tx,
        study,
    ):
        add_annotations(tx, study, entry.images, files, result)
        if report.is_empty or study.status is Status.REMOVED:
            return
        if study.status is Status.UNREAD:
            reports.sign(tx, study, report, signer=None, elsewhere=SignedElsewhere(entry.signer))
            result.new_reports += 1
        elif not _has_signed(tx, study, report):
            warning = tr("{}: study {} already has another report, which was kept")
            result.warnings.append(warning.format(collection.path, entry.id))


def _known_study(
    tx: Transaction, exam: Exam, identity: Identity, files: Sequence[IncomingImage]
) -> Study | None:
    """Return the row's study if it is already here.

    An id alone does not recognise it, since exports count from 1 again and again.
    """
    arriving = {incoming.instance.pixel_hash for incoming in files} - {None}
    is_under_another_patient = False
    for study in studies.with_uid(tx, exam.uid, exam.kind):
        present = study.patient.identity
        filed = corrections.moves(tx, study.id)[0].identity if study.is_moved else present
        held = {image.instance.pixel_hash for image in studies.images_of(tx, study.id)} - {None}
        if identity.patient_id not in (filed.patient_id, present.patient_id):
            is_under_another_patient |= study.status is not Status.REMOVED and bool(held & arriving)
        elif held & arriving if held and arriving else filed.issuer == identity.issuer:
            return study
    if is_under_another_patient:
        raise _RefusedRowError(
            tr("it is here already, with these images, under another patient; move or remove it")
        )
    return None


def _would_add(
    tx: Transaction, study: Study, files: Sequence[IncomingImage], report: Report
) -> bool:
    held = [image.instance for image in studies.images_of(tx, study.id)]
    adds_report = not report.is_empty and reports.signed_report(tx, study.id) is None
    return adds_report or any(decide_addition(held, each.instance).is_added for each in files)


def _check_not_removed_or_moved(study: Study, identity: Identity) -> None:
    if study.status is Status.REMOVED:
        raise _RefusedRowError(tr("it was removed here; bring it back first"))
    if study.patient.identity.patient_id != identity.patient_id:
        raise _RefusedRowError(tr(_MOVED).format(identity.patient_id))


def _check_not_moved_away(
    tx: Transaction, identity: Identity, files: Sequence[IncomingImage]
) -> None:
    """Refuse a row whose images are in a study that was moved away from its patient."""
    for pixels in filter(None, (incoming.instance.pixel_hash for incoming in files)):
        for study in (each for each in studies.with_pixels(tx, pixels) if each.is_moved):
            former = corrections.moves(tx, study.id)[0].identity
            if former.patient_id == identity.patient_id != study.patient.identity.patient_id:
                raise _RefusedRowError(tr(_MOVED).format(identity.patient_id))


def _has_signed(tx: Transaction, study: Study, report: Report) -> bool:
    signed = reports.signed_report(tx, study.id)
    return signed is not None and signed[0] == report
