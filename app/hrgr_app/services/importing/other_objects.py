"""DICOM objects that are neither images nor reports: rejection notes, and those that are only kept.

A rejection note is a key object selection whose title withdraws the instances that it refers to.
"""

import io
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hrgr_app.services.backup.journal import JournalWriter
from hrgr_app.services.importing.result import ImportResult
from hrgr_core.imaging.errors import ContentError
from hrgr_core.imaging.reading import reading_header
from hrgr_core.translation import tr
from hrgr_db import other_objects, rejections
from hrgr_db.database import Transaction
from hrgr_db.records import Rejection
from hrgr_db.rejections import RejectedInstance

if TYPE_CHECKING:
    from hrgr_core.imaging.dicom.fields import Fields

# DICOM's CID 7010. The end of a retention period, 113039, says nothing against an image.
_REASONS = {
    "113037": Rejection.SAFETY,
    "113038": Rejection.WRONG_ORDER,
    "113001": Rejection.QUALITY,
}


@dataclass(frozen=True)
class ObjectArrival:
    source: Path
    sop_class: str
    study_uid: str
    rejected: tuple[RejectedInstance, ...] = ()
    """Empty unless it is a rejection note."""


def examine_object(source: Path, content: bytes) -> ObjectArrival:
    from pydicom.uid import KeyObjectSelectionDocumentStorage

    from hrgr_core.imaging.dicom.fields import Fields
    from hrgr_core.imaging.dicom.files import is_cut_short, parse_dataset

    with reading_header(source):
        dataset = parse_dataset(io.BytesIO(content), with_pixels=False)
        root = Fields(dataset, None)
        sop_class, study_uid = root.text("SOPClassUID"), root.text("StudyInstanceUID")
        if sop_class != KeyObjectSelectionDocumentStorage:
            return ObjectArrival(source, sop_class, study_uid)
        if is_cut_short(dataset):  # The part that is lost may reject an image.
            raise ContentError(tr("the key object note is damaged or cut short"))
        titles = (each.text("CodeValue") for each in root.items("ConceptNameCodeSequence"))
        if (reason := _REASONS.get(next(titles, ""))) is None:
            return ObjectArrival(source, sop_class, study_uid)
        named = dict.fromkeys(pair for pair in _references(root) if all(pair))
        if not named:
            raise ContentError(tr("this rejection note does not say which images it rejects"))
    rejected = tuple(RejectedInstance(*pair, reason) for pair in named)
    return ObjectArrival(source, sop_class, study_uid, rejected)


def _references(note: "Fields") -> Iterator[tuple[str, str]]:
    """Yield a study's UID and an instance's. Not every writer fills in both lists."""
    own = note.text("StudyInstanceUID")
    for study in note.items("CurrentRequestedProcedureEvidenceSequence"):
        for series in study.items("ReferencedSeriesSequence"):
            for each in series.items("ReferencedSOPSequence"):
                yield study.text("StudyInstanceUID") or own, each.text("ReferencedSOPInstanceUID")
    for node in note.items("ContentSequence"):
        for each in node.items("ReferencedSOPSequence"):
            yield own, each.text("ReferencedSOPInstanceUID")


def enter_object(
    tx: Transaction, journal: JournalWriter, arrival: ObjectArrival, path: str, result: ImportResult
) -> None:
    """Keep the file at `path`, and record what it rejects. `set_rejected_aside` must follow."""
    is_new = other_objects.add(tx, arrival.study_uid, path)
    result.other_objects += is_new
    result.duplicates += not is_new
    known = rejections.every(tx, {each.study_uid for each in arrival.rejected})
    new = [each for each in arrival.rejected if each not in known]
    rejections.add(tx, new)
    for each in new:
        journal.note(each)


def set_rejected_aside(
    tx: Transaction, sources: dict[str, Path], arriving: Collection[str], result: ImportResult
) -> None:
    """Set aside the rejected images of these studies, and report each study.

    `sources` has a file to name for each study's UID. A note may come before its images.
    """
    for study in rejections.apply(tx, sources, arriving) if sources else ():
        if study.is_signed_on_rejected:
            problem = tr(
                "an image of the study {} was rejected after its report was signed; "
                "check the report, and add an addendum"
            )
        else:
            problem = tr("an image of the study {} was rejected, and is set aside")
        result.alert(study.id, sources[study.exam.uid], problem.format(study.exam.uid))
