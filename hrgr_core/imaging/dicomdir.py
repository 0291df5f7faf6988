"""A disc's DICOMDIR index (PS3.3 Annex F), which tells what files should be on the disc."""

import io
from dataclasses import dataclass
from pathlib import Path

from pydicom import uid

from hrgr_core.imaging.dicom.attributes import Attributes
from hrgr_core.imaging.dicom.parsing import is_truncated, parse_dataset
from hrgr_core.imaging.errors import ContentError
from hrgr_core.imaging.reading import header_errors, read_content
from hrgr_core.translation import Message


@dataclass(frozen=True)
class DirectoryRecord:
    """A file that a DICOMDIR lists."""

    name: str
    """The path as written: relative to the index, with backslashes. It may lead anywhere."""
    is_image: bool
    instance_uid: str
    study_uid: str = ""
    patient_id: str = ""


def read_dicomdir(path: Path, fallback_encoding: str | None = None) -> list[DirectoryRecord]:
    """Return the files that a DICOMDIR lists.

    pydicom's FileSet is not used, since it refuses a disc for one bad record and opens the files.
    """
    content = read_content(path)
    with header_errors(path):
        dataset = parse_dataset(io.BytesIO(content), with_pixels=False)
        is_index = (
            dataset.file_meta.get("MediaStorageSOPClassUID") == uid.MediaStorageDirectoryStorage
        )
        if is_truncated(dataset) or not (is_index and "DirectoryRecordSequence" in dataset):
            raise ContentError(Message("the header is damaged or cut short"))
        records = {
            item.seq_item_tell: Attributes(item, fallback_encoding)
            for item in dataset.DirectoryRecordSequence
        }
        first = Attributes(dataset, None).integer(
            "OffsetOfTheFirstDirectoryRecordOfTheRootDirectoryEntity"
        )
        owners = _owners(records, first)
        return [
            DirectoryRecord(
                name,
                record.text("DirectoryRecordType") == "IMAGE",
                record.text("ReferencedSOPInstanceUIDInFile"),
                *owners.get(offset, ()),
            )
            for offset, record in records.items()
            if (name := record.text("ReferencedFileID")) and record.integer("RecordInUseFlag") != 0
        ]


def _owners(records: dict[int, Attributes], first: int | None) -> dict[int, tuple[str, str]]:
    """Return the study UID and patient ID above each record, even if the offsets form a cycle."""
    owners: dict[int, tuple[str, str]] = {}
    waiting = [(first, "", "")]
    while waiting:
        offset, study, patient = waiting.pop()
        if offset is None or offset in owners or offset not in records:
            continue
        record = records[offset]
        owners[offset] = study, patient
        waiting.append((record.integer("OffsetOfTheNextDirectoryRecord"), study, patient))
        lower = record.integer("OffsetOfReferencedLowerLevelDirectoryEntity")
        waiting.append(
            (lower, record.text("StudyInstanceUID") or study, record.text("PatientID") or patient)
        )
    return owners
