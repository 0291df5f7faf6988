"""Patient discs: what their index promises, and what is only their viewer."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hrgr_app.services.folders import is_dicomdir, plain_name
from hrgr_core.errors import FileError
from hrgr_core.imaging.reading import may_be_dicom
from hrgr_core.translation import tr


@dataclass(frozen=True)
class PromisedImage:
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
    promised: list[PromisedImage] = field(default_factory=list)
    left_out: list[FileError] = field(default_factory=list)
    passed_over: list[FileError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def sort_out_discs(files: Sequence[Path], encoding: str | None) -> Discs:
    """An index never opens a file: its names are only compared with `files`."""
    discs = Discs()
    indexes = [file for file in files if is_dicomdir(file)]
    for index in indexes:
        _follow_index(index, files, encoding, discs)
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


def _follow_index(index: Path, files: Sequence[Path], encoding: str | None, discs: Discs) -> None:
    from hrgr_core.imaging.dicom.directory import read_index

    try:
        entries = read_index(index, encoding)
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
            promise = PromisedImage(path, entry.study_uid, entry.patient_id, entry.instance_uid)
            discs.promised.append(promise)


def _key(parts: Iterable[str]) -> tuple[str, ...]:
    """People add `.dcm` to a disc's files so that other programs open them."""
    return tuple(plain_name(part).removesuffix(".dcm") for part in parts if part not in ("", "."))
