"""Patient discs: what their index promises, and what is only their viewer."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from hrgr_app.services.folders import files_in, is_dicomdir, named_folder, plain_name
from hrgr_core.datasets.collection import Collection
from hrgr_core.datasets.loading import (
    is_collection,
    read_collection,
    read_packed_collection,
    site_tables_in,
)
from hrgr_core.errors import FileError, system_cause
from hrgr_core.imaging.reading import may_be_dicom, read_header
from hrgr_core.io.unpacking import ScratchFolder, is_archive
from hrgr_core.translation import tr


# MERGED discs: Patient discs: what their index promises, and what is only their viewer.
@dataclass(frozen=True)
class ExpectedImage:
    """One that its study should have. If it cannot be read, the study shows a missing view."""

    path: Path
    study_uid: str
    patient_id: str
    instance_uid: str


@dataclass
class Discs:
    files: list[Path] = field(default_factory=list)
    """Those to import: on a disc its DICOM files, listed or not, and elsewhere every file."""
    listed: set[Path] = field(default_factory=set)
    promised: list[ExpectedImage] = field(default_factory=list)
    left_out: list[FileError] = field(default_factory=list)
    passed_over: list[FileError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def sort_out_discs(files: Sequence[Path], encoding: str | None) -> Discs:
    """An index never opens a file: its names are only compared with `files`."""
    discs = Discs()
    indexes = [file for file in files if is_dicomdir(file)]
    for index in indexes:
        _check_dicomdir(index, files, encoding, discs)
    tops = {index.parent for index in indexes}
    above = {folder for index in indexes for folder in index.parents}
    tops |= {file.parent for file in files if plain_name(file.name) == "autorun.inf"} & above
    others: dict[Path, int] = {}
    for file in files:
        if is_dicomdir(file):
            continue
        top = next((folder for folder in file.parents if folder in tops), None) if tops else None
        # A disc's pictures are its viewer's icons, or copies of its images that name no patient.
        if top and file not in discs.listed and not may_be_dicom(file):
            others[top] = others.get(top, 0) + 1
        else:
            discs.files.append(file)
    cause = tr("files on this disc that are not DICOM, such as its viewer and web pages: {}")
    discs.passed_over = [FileError(top, cause.format(count)) for top, count in others.items()]
    return discs


def _check_dicomdir(index: Path, files: Sequence[Path], encoding: str | None, discs: Discs) -> None:
    from hrgr_core.imaging.dicom.dicomdir import read_dicomdir

    try:
        entries = read_dicomdir(index, encoding)
    except FileError:
        warning = tr(
            "{}: this index is damaged, so a file missing from the disc would go unnoticed"
        )
        discs.warnings.append(warning.format(index))
        return
    top = index.parent.parts
    present = {_key(f.parts[len(top) :]): f for f in files if f.parts[: len(top)] == top}
    for entry in entries:
        parts = [part.strip() for part in re.split(r"[\\/]", entry.name)]
        if ".." in parts or not parts[0] or ":" in entry.name:
            cause = tr("it names a file outside its folder, which was not opened: {}")
            discs.left_out.append(FileError(index, cause.format(entry.name)))
            path = index
        elif found := present.get(_key(parts)):
            discs.listed.add(path := found)
        else:
            path = index.parent.joinpath(*parts)
            discs.left_out.append(
                FileError(path, tr("the disc's index names it, but it is missing"))
            )
        if entry.is_image and entry.study_uid and entry.instance_uid:
            promise = ExpectedImage(path, entry.study_uid, entry.patient_id, entry.instance_uid)
            discs.promised.append(promise)


def _key(parts: Iterable[str]) -> tuple[str, ...]:
    """People add `.dcm` to a disc's files so that other programs open them."""
    return tuple(plain_name(part).removesuffix(".dcm") for part in parts if part not in ("", "."))


# MERGED sources: From the paths that a user names to the files and collections that they mean.
@dataclass(frozen=True)
class SourceFile:
    path: Path
    was_named: bool = False
    is_listed: bool = False
    """In a disc's index, so whatever it holds, it is no stray file."""


@dataclass
class Sources:
    found: list[SourceFile | Collection] = field(default_factory=list)
    promised: list[ExpectedImage] = field(default_factory=list)
    left_out: list[FileError] = field(default_factory=list)
    passed_over: list[FileError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def find_sources(
    paths: Sequence[Path],
    scratch: ScratchFolder,
    *,
    encoding: str | None = None,
    excluding: Path | None = None,
) -> Sources:
    """Archives are unpacked into `scratch`. The folder `excluding` is never entered."""
    search = _Search(scratch, encoding, excluding)
    for path in dict.fromkeys(paths):
        search.add(path)
    return search.sources


class _Search:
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
                    self.sources.promised.append(ExpectedImage(member, *names))
        if not self._add_folder(unpacked.folder, is_unpacked=True) and not unpacked.left_out:
            raise FileError(archive, tr("there are no files to import in this archive"))

    def _add_folder(self, folder: Path, *, is_unpacked: bool = False) -> bool:
        """Returns whether it has anything to import, or to complain of."""
        sources = self.sources
        walk = files_in(folder, self._leave_out, excluding=self._excluding, with_indexes=True)
        discs = sort_out_discs(list(walk), self._encoding)
        sources.promised += discs.promised
        sources.left_out += discs.left_out
        sources.passed_over += discs.passed_over
        sources.warnings += discs.warnings
        for file in discs.files:
            if not is_archive(file):
                sources.found.append(SourceFile(file, is_listed=file in discs.listed))
            elif is_unpacked:
                cause = tr("an archive inside another is not opened; unpack the outer one first")
                sources.left_out.append(FileError(file, cause))
            else:
                self.add(file)
        if not is_unpacked:
            advice = tr("{}: this table was not read; name it to import its studies and reports")
            sources.warnings += [advice.format(table) for table in site_tables_in(folder)]
        return bool(discs.files or discs.left_out)

    def _leave_out(self, error: OSError, path: Path | None = None) -> None:
        self.sources.left_out.append(FileError(path or Path(error.filename), system_cause(error)))
