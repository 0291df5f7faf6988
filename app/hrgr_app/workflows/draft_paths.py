"""The studies that `hrgr draft` is asked about, grouped as an import would group them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hrgr_app.workflows.folders import MOST_PICTURES_IN_A_STUDY, files_in, named_folder
from hrgr_core.datasets.reading import is_collection, read_collection
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.imaging.errors import NonImageDicomError, NotAnImageError
from hrgr_core.imaging.reading import read_header


@dataclass(frozen=True)
class LooseStudy:
    name: str
    images: list[Path]


@dataclass
class FoundStudies:
    studies: list[LooseStudy] = field(default_factory=list)
    left_out: list[FileError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def find_studies(paths: Sequence[Path], split: str | None = None) -> FoundStudies:
    """`split` chooses among a collection's studies."""
    if split is not None and not any(map(is_collection, paths)):
        raise HrgrError("--split needs a collection, and none of the paths is one.")
    search = _Search()
    for path in dict.fromkeys(paths):
        try:
            if is_collection(path):
                search.add_collection(path, split)
            elif folder := named_folder(path):
                search.add_folder(folder)
            else:
                search.add_file(path, was_named=True)
        except FileError as error:
            search.found.left_out.append(error)
    return search.finish()


class _Search:
    def __init__(self) -> None:
        self.found = FoundStudies()
        self._dicom: dict[tuple[object, ...], LooseStudy] = {}
        self._named_pictures: list[Path] = []

    def add_collection(self, path: Path, split: str | None) -> None:
        collection = read_collection(path)
        studies = collection.studies if split is None else collection.split(split.lower())
        if not studies:
            raise FileError(path, f"it has no study in the split {split!r}")
        self.found.warnings += collection.warnings
        self.found.studies += [
            LooseStudy(study.id, [*(image.path for image in study.images), *study.missing_images])
            for study in studies
        ]

    def add_folder(self, folder: Path) -> None:
        def leave_out(error: OSError) -> None:
            self.found.left_out.append(FileError(Path(error.filename), error.strerror or ""))

        before = len(self.found.studies) + len(self.found.left_out)
        files = list(files_in(folder, leave_out))
        images = sum(self.add_file(file, was_named=False) for file in files)
        if not images and len(self.found.studies) + len(self.found.left_out) == before:
            raise FileError(folder, "there are no images in this folder")

    def add_file(self, path: Path, *, was_named: bool) -> bool:
        try:
            header = read_header(path)
        except FileError as error:
            if was_named or not isinstance(error, NotAnImageError | NonImageDicomError):
                self.found.left_out.append(error)
            return False
        if header.is_dicom and header.study_uid:
            # Two patients under one Study Instance UID are never drafted as one.
            key = (header.study_uid, header.patient_id, header.patient_name, header.birth_date)
            if key not in self._dicom:
                self._dicom[key] = LooseStudy(header.study_uid, [])
                self.found.studies.append(self._dicom[key])
            self._dicom[key].images.append(path)
        elif was_named and not header.is_dicom:
            self._named_pictures.append(path)
        else:
            self.found.studies.append(LooseStudy(path.name, [path]))
        return True

    def finish(self) -> FoundStudies:
        pictures = self._named_pictures
        if len(pictures) > MOST_PICTURES_IN_A_STUDY:
            self.found.studies += [LooseStudy(path.name, [path]) for path in pictures]
            self.found.warnings.append(
                f"{len(pictures)} pictures are too many for one study, so each became its own."
            )
        elif pictures:
            self.found.studies.append(LooseStudy(pictures[0].name, pictures))
        return self.found
