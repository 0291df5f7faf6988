"""The annotations on a study's images."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import bindparam, select

from hrgr_core.annotations import Annotation
from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr
from hrgr_db.columns import now
from hrgr_db.database import Transaction
from hrgr_db.records import Status, User
from hrgr_db.tables.studies import AnnotationRow, ImageRow, StudyRow
from hrgr_db.tables.users import UserRow

_OF_STUDY = (
    select(AnnotationRow)
    .join(ImageRow)
    .where(ImageRow.study_id == bindparam("study"), ~AnnotationRow.is_deleted)
    .where(ImageRow.rejection.is_(None))
    .order_by(AnnotationRow.id)
)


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
    return [_stored(tx, row) for row in tx.scalars(_OF_STUDY, {"study": study_id})]


def tied_by_study(tx: Transaction, study_ids: Collection[int]) -> dict[int, list[Annotation]]:
    """Return the annotations that are tied to a finding, of those of the studies that have any."""
    query = select(ImageRow.study_id, AnnotationRow).join_from(AnnotationRow, ImageRow)
    query = query.where(ImageRow.study_id.in_(study_ids), ImageRow.rejection.is_(None))
    query = query.where(AnnotationRow.finding != "", ~AnnotationRow.is_deleted)
    found = defaultdict(list)
    for study_id, row in tx.execute(query.order_by(AnnotationRow.id)):
        found[study_id].append(_annotation(row))
    return dict(found)


def put(
    tx: Transaction, study_id: int, annotation: Annotation, user: User | None, *, is_deleted: bool
) -> StoredAnnotation:
    """Store a new, changed or deleted annotation.

    A deleted one keeps its row, so that undoing the deletion restores its author and time too.
    On a signed study only those for training can change.
    """
    row = tx.scalar(select(AnnotationRow).filter_by(uid=annotation.uid))
    image = tx.get(ImageRow, annotation.image_id)
    if image is None or image.study_id != study_id or (row and row.image_id != image.id):
        raise AnnotationRefusedError(tr("The annotation is not on an image of this study."))
    status = tx.get_one(StudyRow, study_id, with_for_update={"of": StudyRow}).status
    if status is Status.REMOVED:
        raise AnnotationRefusedError(tr("This study has been removed."))
    is_for_training = annotation.for_training and (row is None or row.for_training)
    if status is Status.SIGNED and not is_for_training:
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
    row.finding, row.for_training = annotation.finding, annotation.for_training
    row.is_deleted = is_deleted
    row.editor_id, row.changed_at = user_id, moment
    tx.add(row)
    return _stored(tx, row)


def _annotation(row: AnnotationRow) -> Annotation:
    points = tuple((x, y) for x, y in row.points)
    texts = (row.label, row.sentence, row.reported)
    return Annotation(
        row.image_id, row.kind, points, *texts, row.uid, row.finding, row.for_training
    )


def _stored(tx: Transaction, row: AnnotationRow) -> StoredAnnotation:
    author, editor = (_name(tx, user_id) for user_id in (row.author_id, row.editor_id))
    return StoredAnnotation(_annotation(row), author, row.made_at, editor, row.changed_at)


def _name(tx: Transaction, user_id: int | None) -> str | None:
    return None if user_id is None else tx.get_one(UserRow, user_id).name
