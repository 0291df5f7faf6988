"""Images that a rejection note has withdrawn. They keep their rows and files, but are not shown."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from sqlalchemy import select

from hrgr_db import audit, outbox, reports, studies
from hrgr_db.audit import AuditAction
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import Rejection, Study, StudyKind
from hrgr_db.tables.studies import ImageRow, RejectionRow, StudyRow


@dataclass(frozen=True)
class RejectedInstance:
    """An image that a rejection note names, with the reason."""

    study_uid: str
    sop_uid: str
    reason: Rejection


def list_rejections(
    tx: Transaction, study_uids: Collection[str] | None = None
) -> list[RejectedInstance]:
    """Return the rejections of the studies with these UIDs, or of all studies."""
    query = select(RejectionRow).order_by(RejectionRow.id)
    if study_uids is not None:
        query = query.where(RejectionRow.study_uid.in_(study_uids))
    return [RejectedInstance(row.study_uid, row.sop_uid, row.reason) for row in tx.scalars(query)]


def add(tx: Transaction, rejected: Iterable[RejectedInstance]) -> None:
    """Record rejections, whether or not their images have arrived. `apply` then hides them."""
    tx.add_all(RejectionRow(**vars(each)) for each in rejected)


def apply(
    tx: Transaction, study_uids: Collection[str], arriving: Collection[str] = ()
) -> list[Study]:
    """Mark the rejected images of these studies, and return the studies that changed.

    `arriving` has the SOP Instance UIDs that this transaction added, which no report can rest on.
    """
    is_named = (RejectionRow.study_uid == StudyRow.uid) & (RejectionRow.sop_uid == ImageRow.sop_uid)
    query = (
        select(ImageRow, RejectionRow.reason)
        .join_from(ImageRow, StudyRow)
        .join(RejectionRow, is_named)
        .where(RejectionRow.study_uid.in_(study_uids), StudyRow.kind == StudyKind.DICOM)
        .order_by(ImageRow.id, RejectionRow.id)
    )
    changed: dict[int, None] = {}
    for image, reason in tx.execute(query).all():
        if image.rejection is not _gravest(image.rejection, reason):
            _reject(tx, image, reason, is_new=image.sop_uid in arriving)
            changed[image.study_id] = None
    tx.flush()
    return [studies.get_study(tx, each) for each in changed]


def _reject(tx: Transaction, image: ImageRow, reason: Rejection, *, is_new: bool) -> None:
    study = tx.get_one(StudyRow, image.study_id)
    is_reported = any(each.id == image.id for each in studies.reported_images(tx, study.id))
    if is_reported and not is_new and reports.signed_report(tx, study.id):
        study.is_signed_on_rejected = True
        outbox.hold_after_rejection(tx, study.id)
    if image.path and image.rejection is None:
        # This outdates every draft, and a signature that is on its way. It is no late view.
        study.image_revision += 1
        if study.reported_image_revision is not None:
            study.reported_image_revision += 1
    image.rejection, study.rejection = reason, _gravest(study.rejection, reason)
    study.is_rated, study.abnormality, study.triaged_at = False, None, now()
    audit.record(tx, AuditAction.REJECTED, study_id=study.id, detail=reason.value)


def _gravest(known: Rejection | None, new: Rejection) -> Rejection:
    return min(known or new, new, key=list(Rejection).index)
