"""The studies that `hrgr draft` is asked about, grouped as an import would group them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hrgr_app.services.folders import MOST_PICTURES_IN_A_STUDY
from hrgr_app.services.sources import ExpectedImage, SourceFile, find_sources
from hrgr_core.datasets.collection import Collection
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.imaging.errors import NonImageDicomError, NotAnImageError
from hrgr_core.imaging.reading import read_header
from hrgr_core.io.unpacking import process_scratch


@dataclass(frozen=True)
class DraftInput:
    """The name and image files of one study to draft."""

    name: str
    images: list[Path]
    procedure: str = ""


@dataclass
class FoundStudies:
    """The studies that were found, with the files that could not be used."""

    studies: list[DraftInput] = field(default_factory=list)
    left_out: list[FileError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def find_studies(paths: Sequence[Path], split: str | None = None) -> FoundStudies:
    """Group files, folders, archives and collections into studies.

    `split` chooses among a collection's studies. Unpacked images last until the process ends.
    """
    scratch, grouper = process_scratch(), _StudyGrouper()
    found, has_collection = grouper.found, False
    for path in dict.fromkeys(paths):
        sources = find_sources([path], scratch)
        found.left_out += sources.left_out
        found.warnings += sources.warnings
        before, found_any = len(found.left_out), bool(sources.left_out)
        for source in sources.found:
            if isinstance(source, Collection):
                has_collection = found_any = True
                grouper.add_collection(source, split)
            else:
                found_any |= grouper.add_file(source)
        grouper.add_missing(sources.expected)
        if not found_any and len(found.left_out) == before:
            found.left_out.append(FileError(path, "there are no images in this folder"))
    if split is not None and not has_collection and (found.studies or not found.left_out):
        raise HrgrError("--split needs a collection, and none of the paths is one.")
    grouper.finish()
    found.left_out = list(map(scratch.with_origin, found.left_out))
    found.warnings = list(map(scratch.with_origins, found.warnings))
    return found


class _StudyGrouper:
    def __init__(self) -> None:
        self.found = FoundStudies()
        self._dicom: dict[tuple[object, ...], DraftInput] = {}
        self._instances: set[str] = set()
        self._named_pictures: list[Path] = []

    def add_collection(self, collection: Collection, split: str | None) -> None:
        studies = collection.studies if split is None else collection.split(split.lower())
        if not studies:
            cause = f"it has no study in the split {split!r}"
            self.found.left_out.append(FileError(collection.path, cause))
            return
        self.found.warnings += collection.warnings
        self.found.studies += [
            DraftInput(study.id, [*(image.path for image in study.images), *study.missing_images])
            for study in studies
        ]

    def add_file(self, source: SourceFile) -> bool:
        """Add a file to its study, and return whether it is an image."""
        path = source.path
        try:
            header = read_header(path)
        except FileError as error:
            is_stray = isinstance(error, NotAnImageError) and not source.is_listed
            if source.was_named or not (is_stray or isinstance(error, NonImageDicomError)):
                self.found.left_out.append(error)
            return False
        if header.is_dicom and header.study_uid:
            # Two patients under one Study Instance UID are never drafted as one.
            key = (header.study_uid, header.patient_id, header.patient_name, header.birth_date)
            if key not in self._dicom:
                self._dicom[key] = DraftInput(header.study_uid, [], header.study_description)
                self.found.studies.append(self._dicom[key])
            self._dicom[key].images.append(path)
            self._instances.add(header.instance_uid)
        elif source.was_named and not header.is_dicom:
            self._named_pictures.append(path)
        else:
            self.found.studies.append(DraftInput(path.name, [path]))
        return True

    def add_missing(self, promised: Sequence[ExpectedImage]) -> None:
        """Add a disc's unreadable images to their studies, so that the draft warns of them."""
        failed = {error.path for error in self.found.left_out}
        for image in promised:
            if image.path in failed and image.instance_uid not in self._instances:
                for key, study in self._dicom.items():
                    if key[:2] == (image.study_uid, image.patient_id):
                        study.images.append(image.path)

    def finish(self) -> None:
        """Make one study of the pictures that were named, unless they are too many."""
        pictures = self._named_pictures
        if len(pictures) > MOST_PICTURES_IN_A_STUDY:
            self.found.studies += [DraftInput(path.name, [path]) for path in pictures]
            self.found.warnings.append(
                f"{len(pictures)} pictures are too many for one study, so each became its own."
            )
        elif pictures:
            self.found.studies.append(DraftInput(pictures[0].name, pictures))
