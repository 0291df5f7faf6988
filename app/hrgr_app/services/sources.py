"""Finding the files and collections to import in files, folders, archives and discs."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from hrgr_app.services.folders import files_in, is_dicomdir, named_folder, normalised_disc_name
from hrgr_core.datasets.collection import Collection
from hrgr_core.datasets.loading import (
    is_collection,
    read_collection,
    read_packed_collection,
    site_tables_in,
)
from hrgr_core.errors import FileError, system_cause
from hrgr_core.imaging.dicomdir import read_dicomdir
from hrgr_core.imaging.errors import ImageFileError
from hrgr_core.imaging.reading import may_be_dicom, read_header
from hrgr_core.io.unpacking import ScratchFolder, is_archive
from hrgr_core.translation import Message, mark, tr


@dataclass(frozen=True)
class ExpectedImage:
    """An image that a disc's index or a damaged archive says a study has.

    If it cannot be read, the study shows a missing view.
    """

    path: Path
    study_uid: str
    patient_id: str
    instance_uid: str


@dataclass(frozen=True)
class SourceFile:
    """A file to import."""

    path: Path
    was_named: bool = False
    """Whether the user named this very file, and not a folder or archive that holds it."""
    is_listed: bool = False
    """Whether a disc's index lists it, so that it is never skipped as a stray file."""


@dataclass
class Sources:
    """What was found in the paths, and what could not be used."""

    found: list[SourceFile | Collection] = field(default_factory=list)
    expected: list[ExpectedImage] = field(default_factory=list)
    left_out: list[FileError] = field(default_factory=list)
    passed_over: list[FileError] = field(default_factory=list)
    """What was skipped because it is no image, such as a disc's viewer."""
    warnings: list[str] = field(default_factory=list)


def find_sources(
    paths: Sequence[Path],
    scratch: ScratchFolder,
    *,
    encoding: str | None = None,
    excluding: Path | None = None,
) -> Sources:
    """Return what the paths hold outside the folder `excluding`. Archives go into `scratch`."""
    search = _Search(scratch, encoding, excluding)
    for path in dict.fromkeys(paths):
        search.add(path)
    return search.sources


class _Search:
    """Collects the sources of one path after another."""

    def __init__(
        self, scratch: ScratchFolder, encoding: str | None, excluding: Path | None
    ) -> None:
        self.sources = Sources()
        self._scratch = scratch
        self._encoding = encoding
        self._excluding = excluding

    def add(self, path: Path) -> None:
        try:
            if not path.exists():
                raise FileError(path, tr("there is no such file or folder"))
            if is_collection(path):
                self.sources.found.append(read_collection(path, self._scratch))
            elif is_archive(path):
                self._add_archive(path)
            elif folder := named_folder(path):
                if not self._add_folder(folder):
                    raise FileError(folder, tr("there are no files to import in this folder"))
            else:
                self.sources.found.append(SourceFile(path, was_named=True))
        except FileError as error:
            self.sources.left_out.append(error)
        except OSError as error:
            self._leave_out(error, path)

    def _add_archive(self, archive: Path) -> None:
        unpacked = self._scratch.unpack(archive)
        self.sources.left_out += unpacked.left_out
        if collection := read_packed_collection(unpacked, self._scratch):
            self.sources.found.append(collection)
            return
        for member, remains in unpacked.damaged.items():
            with suppress(FileError):
                if (header := read_header(remains, fallback_encoding=self._encoding)).instance_uid:
                    names = header.study_uid, header.patient_id, header.instance_uid
                    self.sources.expected.append(ExpectedImage(member, *names))
        if not self._add_folder(unpacked.folder, is_unpacked=True) and not unpacked.left_out:
            raise FileError(archive, tr("there are no files to import in this archive"))

    def _add_folder(self, folder: Path, *, is_unpacked: bool = False) -> bool:
        """Add a folder's files, and return whether it held anything to import or to report."""
        sources = self.sources
        files = files_in(folder, self._leave_out, excluding=self._excluding)
        errors_before = len(sources.left_out)
        indexes = [file for file in files if is_dicomdir(file)]
        listed = {file for index in indexes for file in self._check_dicomdir(index, files)}
        files = self._without_disc_extras(files, indexes, listed)
        has_content = bool(files) or len(sources.left_out) > errors_before
        for file in files:
            if not is_archive(file):
                sources.found.append(SourceFile(file, is_listed=file in listed))
            elif is_unpacked:
                cause = tr("an archive inside another is not opened; unpack the outer one first")
                sources.left_out.append(FileError(file, cause))
            else:
                self.add(file)
        if not is_unpacked:
            advice = tr("{}: this table was not read; name it to import its studies and reports")
            sources.warnings += [advice.format(table) for table in site_tables_in(folder)]
        return has_content

    def _check_dicomdir(self, index: Path, files: Sequence[Path]) -> set[Path]:
        """Return the files that a disc's index lists, and report those that are missing.

        The index never causes a file to be opened: its names are only compared with `files`.
        """
        sources, listed = self.sources, set[Path]()
        try:
            records = read_dicomdir(index, self._encoding)
        except FileError:
            warning = tr(
                "{}: this index is damaged, so a file missing from the disc would go unnoticed"
            )
            sources.warnings.append(warning.format(index))
            return listed
        top = index.parent.parts
        present = {_key(f.parts[len(top) :]): f for f in files if f.parts[: len(top)] == top}
        for record in records:
            parts = [part.strip() for part in re.split(r"[\\/]", record.name)]
            if ".." in parts or not parts[0] or ":" in record.name:
                cause = mark("it names a file outside its folder, which was not opened: {}")
                sources.left_out.append(ImageFileError(index, Message(cause, (record.name,))))
                path = index
            elif found := present.get(_key(parts)):
                listed.add(path := found)
            else:
                path = index.parent.joinpath(*parts)
                missing = Message("the disc's index names it, but it is missing")
                sources.left_out.append(ImageFileError(path, missing))
            if record.is_image and record.study_uid and record.instance_uid:
                names = record.study_uid, record.patient_id, record.instance_uid
                sources.expected.append(ExpectedImage(path, *names))
        return listed

    def _without_disc_extras(
        self, files: Sequence[Path], indexes: Sequence[Path], listed: set[Path]
    ) -> list[Path]:
        """Return the files to import: on a disc its DICOM files, and elsewhere every file."""
        discs = {index.parent for index in indexes}
        above = {folder for index in indexes for folder in index.parents}
        discs |= {
            file.parent for file in files if normalised_disc_name(file.name) == "autorun.inf"
        } & above
        wanted, extras = [], Counter[Path]()
        for file in (each for each in files if not is_dicomdir(each)):
            disc = next((folder for folder in file.parents if folder in discs), None)
            # A disc's pictures are its viewer's icons, or copies of images that name no patient.
            if disc and file not in listed and not may_be_dicom(file):
                extras[disc] += 1
            else:
                wanted.append(file)
        cause = tr("files on this disc that are not DICOM, such as its viewer and web pages: {}")
        self.sources.passed_over += [FileError(disc, cause.format(n)) for disc, n in extras.items()]
        return wanted

    def _leave_out(self, error: OSError, path: Path) -> None:
        self.sources.left_out.append(FileError(path, system_cause(error)))


def _key(parts: Iterable[str]) -> tuple[str, ...]:
    """Return a path in the form in which it is compared with an index.

    People add `.dcm` to a disc's files so that other programs open them.
    """
    return tuple(
        normalised_disc_name(part).removesuffix(".dcm") for part in parts if part not in ("", ".")
    )
