"""Pictures, which name no study, and the views that a disc promises but lacks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from hrgr_app.services.discs import PromisedImage
from hrgr_app.services.importing.arrivals import Arrival, enter, unreadable
from hrgr_app.services.importing.filing import Delivery, filing
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.workspace import Workspace
from hrgr_core.translation import tr
from hrgr_db import studies
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Status, Study, StudyKind


def note_missing_views(
    workspace: Workspace, promised: Sequence[PromisedImage], result: ImportResult
) -> None:
    """For the images that were left out. An index says too little of a patient to add a study."""
    errors = {error.path: error for error in result.left_out}
    for image in promised:
        if error := errors.get(image.path):
            arrival = unreadable(image.path, error)
            instance = replace(arrival.instance, sop_uid=image.instance_uid)
            with workspace.db.write() as tx:
                for study in studies.with_uid(tx, image.study_uid, StudyKind.DICOM):
                    # A removed one gets the file, and comes back, only once it arrives.
                    is_listed = study.status is not Status.REMOVED
                    if is_listed and study.patient.identity.patient_id == image.patient_id:
                        enter(tx, study, replace(arrival, instance=instance), result)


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
        warning = tr(
            "{}: the pictures named with it are already in different studies, which were not merged"
        )
        result.warnings.append(warning.format(readable[0].source))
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
    """A removed one counts only if it alone has them all: it must not swallow a new picture."""
    holders = (study for each in set(hashes) for study in studies.with_pixels(tx, each))
    held = Counter(study for study in holders if study.exam.kind is StudyKind.PICTURES)
    listed = [study for study in held if study.status is not Status.REMOVED]
    return listed or [study for study, count in held.items() if count == len(set(hashes))][:1]
