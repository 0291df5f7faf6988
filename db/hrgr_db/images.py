"""A study's images, those that could not be read included."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import asdict

from sqlalchemy import delete, select, update

from hrgr_core.imaging.views import View
from hrgr_db.database import Transaction
from hrgr_db.records import Image, Instance, ViewBasis
from hrgr_db.tables.studies import ImageRow, StudyRow

_HANGING_ORDER = (View.FRONTAL, View.LATERAL, View.UNKNOWN)


def add(tx: Transaction, study_id: int, instance: Instance) -> None:
    tx.add(ImageRow(study_id=study_id, **asdict(instance)))
    revision = StudyRow.image_revision + int(instance.path is not None)
    arrival = update(StudyRow).values(image_revision=revision, is_rated=False, abnormality=None)
    tx.execute(arrival.filter_by(id=study_id))


def forget_unreadable(tx: Transaction, image_id: int) -> None:
    tx.execute(delete(ImageRow).filter_by(id=image_id, path=None))


def of_study(tx: Transaction, study_id: int, *, with_rejected: bool = False) -> list[Image]:
    return of_studies(tx, [study_id], with_rejected=with_rejected)[study_id]


def of_studies(
    tx: Transaction, study_ids: Collection[int], *, with_rejected: bool = False
) -> dict[int, list[Image]]:
    """Each study's images as they are hung: frontal, then lateral."""
    query = select(ImageRow).where(ImageRow.study_id.in_(study_ids))
    rows = tx.scalars(query if with_rejected else query.where(ImageRow.rejection.is_(None)))
    found: dict[int, list[Image]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: (_HANGING_ORDER.index(row.view), row.id)):
        found[row.study_id].append(_image(row))
    return found


def change_mark(tx: Transaction) -> tuple[object, ...]:
    """Another whenever a view arrives. One that replaces an unreadable one can take its id."""
    newest = select(ImageRow.id, ImageRow.path).order_by(ImageRow.id.desc()).limit(1)
    return tuple(tx.execute(newest).first() or ())


def choose_view(tx: Transaction, image_id: int, view: View) -> None:
    tx.execute(update(ImageRow).filter_by(id=image_id).values(view=view, view_basis=ViewBasis.USER))


def guess_view(tx: Transaction, image_id: int, view: View) -> None:
    """A guess only ever fills a gap."""
    unknown = update(ImageRow).filter_by(id=image_id, view=View.UNKNOWN)
    tx.execute(unknown.values(view=view, view_basis=ViewBasis.GUESS))


def _image(row: ImageRow) -> Image:
    file = (row.file_name, row.sop_uid, row.path, row.pixel_hash, row.problem)
    instance = Instance(*file, row.view, row.view_basis, row.rejection)
    return Image(row.id, row.study_id, instance)
