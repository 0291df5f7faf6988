"""The annotations on a study's images."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from hrgr_core.annotations import Annotation
from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import Status, User
from hrgr_db.tables.studies import AnnotationRow, ImageRow, StudyRow
from hrgr_db.tables.users import UserRow


class AnnotationRefusedError(HrgrError):
    """An annotation cannot be stored, and retrying would not help."""


@dataclass(frozen=True)
class StoredAnnotation:
    """An annotation, with who made it and who last changed it."""

    annotation: Annotation
    author: str | None
    made_at: datetime
    editor: str | None
    changed_at: datetime


def of_study(tx: Transaction, study_id: int) -> list[StoredAnnotation]:
    """Return a study's annotations, without those that are deleted or on rejected images."""
    query = (
        select(AnnotationRow)
        .join(ImageRow)
        .where(ImageRow.study_id == study_id, ~AnnotationRow.is_deleted)
        .where(ImageRow.rejection.is_(None))
        .order_by(AnnotationRow.id)
    )
    return [_stored(tx, row) for row in tx.scalars(query)]


def put(
    tx: Transaction, study_id: int, annotation: Annotation, user: User | None, *, is_deleted: bool
) -> StoredAnnotation:
    """Store a new, changed or deleted annotation.

    A deleted one keeps its row, so that undoing the deletion restores its author and time too.
    """
    row = tx.scalar(select(AnnotationRow).filter_by(uid=annotation.uid))
    image = tx.get(ImageRow, annotation.image_id)
    if image is None or image.study_id != study_id or (row and row.image_id != image.id):
        raise AnnotationRefusedError(tr("The annotation is not on an image of this study."))
    status = tx.get_one(StudyRow, study_id, with_for_update={"of": StudyRow}).status
    if status is Status.REMOVED:
        raise AnnotationRefusedError(tr("This study has been removed."))
    if status is Status.SIGNED:
        raise AnnotationRefusedError(tr("The report is signed, so its annotations cannot change."))
    user_id, moment = user.id if user else None, now()
    row = row or AnnotationRow(
        uid=annotation.uid, image_id=image.id, author_id=user_id, made_at=moment
    )
    row.kind = annotation.kind
    row.points = [list(point) for point in annotation.points]
    row.label = annotation.label
    row.sentence = annotation.sentence
    row.reported = annotation.reported
    row.is_deleted = is_deleted
    row.editor_id, row.changed_at = user_id, moment
    tx.add(row)
    return _stored(tx, row)


def _stored(tx: Transaction, row: AnnotationRow) -> StoredAnnotation:
    points = tuple((x, y) for x, y in row.points)
    annotation = Annotation(
        row.image_id, row.kind, points, row.label, row.sentence, row.reported, row.uid
    )
    author, editor = (_name(tx, user_id) for user_id in (row.author_id, row.editor_id))
    return StoredAnnotation(annotation, author, row.made_at, editor, row.changed_at)


def _name(tx: Transaction, user_id: int | None) -> str | None:
    return None if user_id is None else tx.get_one(UserRow, user_id).name
