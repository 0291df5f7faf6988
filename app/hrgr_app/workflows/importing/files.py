"""DICOM files, which name their study, and pictures, which do not."""

from collections.abc import Sequence

from hrgr_app.workflows.importing.arrivals import Arrival
from hrgr_app.workflows.importing.filing import Delivery, filing, is_same_person
from hrgr_app.workflows.importing.result import ImportResult
from hrgr_app.workflows.workspace import Workspace
from hrgr_core.imaging.header import ImageHeader
from hrgr_db import conflicts, studies, triage
from hrgr_db.database import Transaction
from hrgr_db.records import ConflictKind, Exam, Identity, Study, StudyKind

_CONFLICTS = {
    ConflictKind.PATIENT_ID: "its patient ID is also in use with another name or birth date",
    ConflictKind.STUDY_UID: "its Study Instance UID is also in use for another patient",
    ConflictKind.INSTANCE_UID: "a SOP Instance UID in its study is also on another image",
}
_LATE_VIEW = "this view arrived after its study's report was written"


def identity_in(header: ImageHeader) -> Identity:
    return Identity(
        header.patient_id, header.issuer, header.patient_name, header.birth_date, header.sex
    )


def import_dicom(
    workspace: Workspace, arrival: Arrival, header: ImageHeader, result: ImportResult
) -> None:
    identity = identity_in(header)
    exam = Exam(
        # Without a UID, a file is a study of its own.
        uid=header.study_uid or header.instance_uid or arrival.instance.pixel_hash or "",
        kind=StudyKind.DICOM,
        accession=header.accession,
        performed_on=header.study_date,
        performed_at=header.study_time,
        age_years=header.age_years,
        description=header.study_description,
        indication=header.indication,
    )
    if not exam.uid:
        return

    def find_study(tx: Transaction) -> Study | None:
        namesakes = studies.with_uid(tx, exam.uid, StudyKind.DICOM)
        return next((s for s in namesakes if is_same_person(s.patient.identity, identity)), None)

    duplicates = result.duplicates
    with filing(workspace, Delivery(identity, exam, [arrival], find_study), result) as (tx, study):
        if result.duplicates > duplicates:
            return
        if header.urgent:
            triage.mark_urgent(tx, study.id, urgent=True)
            result.first_urgent = result.first_urgent or study.id
        if arrival.error:
            return
        for kind in dict.fromkeys(conflict.kind for conflict in conflicts.of_study(tx, study.id)):
            result.flag(study.id, arrival.source, f"{_CONFLICTS[kind]}; nothing was merged")
        if study.has_late_view:
            result.flag(study.id, arrival.source, _LATE_VIEW)


def import_pictures(
    workspace: Workspace, arrivals: Sequence[Arrival], result: ImportResult
) -> None:
    """As one study of an unnamed patient."""
    readable = [arrival for arrival in arrivals if not arrival.error]
    if not readable:
        return
    hashes = [arrival.instance.pixel_hash or "" for arrival in readable]
    with workspace.db.read() as tx:
        holders = {study.id for study in _picture_studies(tx, hashes)}
    if len(holders) > 1:
        result.warnings.append(
            f"{readable[0].source}: the pictures named with it are already in different studies, "
            "which were not merged"
        )
        for arrival in readable:
            import_pictures(workspace, [arrival], result)
        return
    exam = Exam(uid=readable[0].instance.file_name, kind=StudyKind.PICTURES)
    delivery = Delivery(
        Identity(), exam, arrivals, lambda tx: next(iter(_picture_studies(tx, hashes)), None)
    )
    with filing(workspace, delivery, result):
        pass


def _picture_studies(tx: Transaction, hashes: Sequence[str]) -> list[Study]:
    holders = (study for pixel_hash in hashes for study in studies.with_pixels(tx, pixel_hash))
    return [study for study in holders if study.exam.kind is StudyKind.PICTURES]
