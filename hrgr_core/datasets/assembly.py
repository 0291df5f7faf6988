"""The steps that are the same for every layout of a collection."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from hrgr_core.datasets.collection import Collection, CollectionStudy
from hrgr_core.datasets.splits import complete_splits, split_warnings
from hrgr_core.errors import FileError
from hrgr_core.nlp.sections import MAX_REPORT_CHARACTERS
from hrgr_core.tables import Row, Table
from hrgr_core.translation import tr

_MAX_MISSING_NAMED = 20


def rows_by(
    table: Table, column: str, read_id: Callable[[Row, str], object] = Row.filled
) -> dict[str, Row]:
    """The rows by their id, in order. An exact repeat is dropped; any other is a conflict."""
    rows: dict[str, Row] = {}
    for row in table.rows:
        first = rows.setdefault(str(read_id(row, column)), row)
        if first.cells != row.cells:
            raise row.error(
                tr("has the same {} as row {}, but other contents").format(column, first.number)
            )
    return rows


def files_by_name(folders: Iterable[Path]) -> dict[str, Path]:
    """The contents of those folders that exist, by lower-case name; earlier folders win."""
    files: dict[str, Path] = {}
    for folder in folders:
        for file in folder.glob("*"):
            files.setdefault(file.name.lower(), file)
    return files


def assemble(
    path: Path, studies: Sequence[CollectionStudy], credit: str = "", warnings: Sequence[str] = ()
) -> Collection:
    """Gives every study a split, and sets aside the images that are not on disk."""
    check_report_lengths(path, studies)
    checked = tuple(_without_missing_images(study) for study in complete_splits(studies))
    missing = [file for study in checked for file in study.missing_images]
    notes = (*warnings, *split_warnings(studies), *missing_image_warnings(missing))
    return Collection(path, checked, notes, credit)


def check_report_lengths(path: Path, studies: Sequence[CollectionStudy]) -> None:
    for study in studies:
        if len(study.findings + study.impression + study.indication) > MAX_REPORT_CHARACTERS:
            cause = tr("the report of study {} is longer than the limit of {} characters")
            raise FileError(path, cause.format(study.id, f"{MAX_REPORT_CHARACTERS:,}"))


def missing_image_warnings(missing: Sequence[Path]) -> list[str]:
    notes = [tr("{}: the image is missing").format(file) for file in missing[:_MAX_MISSING_NAMED]]
    if len(missing) > len(notes):
        notes.append(tr("Other images that are missing: {}.").format(len(missing) - len(notes)))
    return notes


def _without_missing_images(study: CollectionStudy) -> CollectionStudy:
    # Path.is_file raises where a name is too long, as when a cell holds a report by mistake.
    missing = tuple(i.path for i in study.images if not os.path.isfile(i.path))  # noqa: PTH113
    absent = set(missing)
    present = tuple(image for image in study.images if image.path not in absent)
    return replace(study, images=present, missing_images=missing)
