"""What an export needs to know of a study, beyond what the window shows."""

from datetime import datetime

from sqlalchemy import select

from hrgr_db import images
from hrgr_db.database import Transaction
from hrgr_db.records import Image, Status
from hrgr_db.tables.studies import StudyRow


def received_at(tx: Transaction, study_id: int) -> datetime:
    return tx.get_one(StudyRow, study_id).received_at


def reported_images(tx: Transaction, study_id: int) -> list[Image]:
    """The readable ones, as they are hung, without any that came late or was rejected."""
    every = images.of_study(tx, study_id, with_rejected=True)
    readable = [image for image in every if image.instance.path]
    study = tx.get_one(StudyRow, study_id)
    reported = study.reported_image_revision
    late = 0 if reported is None else study.image_revision - reported
    earliest = sorted(image.id for image in readable)[: len(readable) - late]
    return [image for image in readable if image.id in earliest and not image.instance.rejection]


def signed_studies(tx: Transaction) -> list[int]:
    query = select(StudyRow.id).filter_by(status=Status.SIGNED).order_by(StudyRow.id)
    return list(tx.scalars(query))
