"""The steps that every collection's loader shares: splits, report sections and missing images."""

import hashlib
import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from hrgr_core.datasets.collection import SPLITS, Collection, CollectionStudy
from hrgr_core.errors import FileError
from hrgr_core.io.tables import ColumnAliases, Row, Table, read_table
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.sections import MAX_REPORT_CHARACTERS, split_report
from hrgr_core.translation import tr

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_MAX_MISSING_NAMED = 20
_SPLIT_ALIASES = {
    "training": "train",
    "dev": "val",
    "valid": "val",
    "validate": "val",
    "validation": "val",
    "testing": "test",
    "训练": "train",
    "训练集": "train",
    "验证": "val",
    "验证集": "val",
    "测试": "test",
    "测试集": "test",
}
_MAX_STUDIES_NAMED = 3


def assemble_collection(
    path: Path, studies: Sequence[CollectionStudy], credit: str = "", warnings: Sequence[str] = ()
) -> Collection:
    """Build a collection: give every study a split, and set aside images that are not on disk."""
    _check_report_lengths(path, studies)
    checked = tuple(_without_missing_images(study) for study in _complete_splits(studies))
    missing = [file for study in checked for file in study.missing_images]
    notes = (*warnings, *_split_warnings(studies), *missing_image_warnings(missing))
    return Collection(path, checked, notes, credit)


def read_table_file(
    path: Path, *layouts: Sequence[str], other_names: ColumnAliases | None = None
) -> Table:
    """Read a table from a workbook or a CSV file, according to the file's suffix."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        from hrgr_core.io.workbooks import read_workbook  # Keeps openpyxl out of the launch.

        return read_workbook(path, *layouts, other_names=other_names)
    return read_table(path, *layouts, other_names=other_names)


def rows_by(
    table: Table, column: str, read_id: Callable[[Row, str], object] = Row.filled
) -> dict[str, Row]:
    """Return the rows by their id, in order.

    An exact repeat is dropped, and a repeated id with other contents is an error.
    """
    rows: dict[str, Row] = {}
    for row in table.rows:
        first = rows.setdefault(str(read_id(row, column)), row)
        if first.cells != row.cells:
            raise row.error(
                tr("has the same {} as row {}, but other contents").format(column, first.number)
            )
    return rows


def files_by_name(folders: Iterable[Path]) -> dict[str, Path]:
    """Return the contents of the folders by lower-case name. Earlier folders win."""
    files: dict[str, Path] = {}
    for folder in folders:
        for file in folder.glob("*"):
            files.setdefault(file.name.lower(), file)
    return files


def missing_image_warnings(missing: Sequence[Path]) -> list[str]:
    """Return warnings that name the first missing images and count the rest."""
    notes = [tr("{}: the image is missing").format(file) for file in missing[:_MAX_MISSING_NAMED]]
    if len(missing) > len(notes):
        notes.append(tr("Other images that are missing: {}.").format(len(missing) - len(notes)))
    return notes


def patient_split(patient: str) -> str:
    """Assign a split, 7:1:2, by the patient alone, so that nobody moves as a collection grows."""
    tenth = int.from_bytes(hashlib.sha256(patient.encode()).digest()[:8]) % 10
    return "train" if tenth < 7 else "val" if tenth < 8 else "test"


def parse_split(word: str) -> str:
    """Return the split that a word names, or an empty string."""
    typed = unicodedata.normalize("NFKC", word).lower()
    return typed if typed in SPLITS else _SPLIT_ALIASES.get(typed, "")


def row_split(row: Row) -> str:
    """Return the split that a row gives, or an empty string if it gives none."""
    name = parse_split(row["split"])
    if row["split"] and not name:
        raise row.error(tr("has the split {}; use train, val or test").format(repr(row["split"])))
    return name


def divide_into_sections(
    path: Path, studies: Sequence[CollectionStudy]
) -> tuple[list[CollectionStudy], list[str]]:
    """Divide whole reports in the findings column into their sections.

    Return the studies, and a warning if any has text under other headings.
    """
    _check_report_lengths(path, studies)
    divided = [_divide_report(study) for study in studies]
    doubtful = [study.id for study in divided if study.other_text]
    if not doubtful:
        return divided, []
    warning = tr(
        "{}: studies with text under other headings, which is taken for neither findings nor "
        "impression: {}, such as {}"
    )
    return divided, [warning.format(path, len(doubtful), ", ".join(doubtful[:_MAX_STUDIES_NAMED]))]


def _check_report_lengths(path: Path, studies: Sequence[CollectionStudy]) -> None:
    for study in studies:
        if len(study.findings + study.impression + study.indication) > MAX_REPORT_CHARACTERS:
            cause = tr("the report of study {} is longer than the limit of {} characters")
            raise FileError(path, cause.format(study.id, f"{MAX_REPORT_CHARACTERS:,}"))


def _without_missing_images(study: CollectionStudy) -> CollectionStudy:
    # Path.is_file raises where a name is too long, as when a cell holds a report by mistake.
    missing = tuple(i.path for i in study.images if not os.path.isfile(i.path))  # noqa: PTH113
    absent = set(missing)
    present = tuple(image for image in study.images if image.path not in absent)
    return replace(study, images=present, missing_images=missing)


def _complete_splits(studies: Sequence[CollectionStudy]) -> list[CollectionStudy]:
    """Give each study without a split that of its patient's other studies, or else a new one."""
    stated = {study.patient: study.split for study in studies if study.split}
    return [
        replace(study, split=stated.get(study.patient) or patient_split(study.patient))
        if not study.split
        else study
        for study in studies
    ]


def _split_warnings(studies: Sequence[CollectionStudy]) -> list[str]:
    """Return warnings about missing splits, and about patients who are in several."""
    warnings = []
    unstated = sum(not study.split for study in studies)
    if 0 < unstated < len(studies):
        warnings.append(
            tr("Studies without a split, which were given one by patient: {}.").format(unstated)
        )
    splits = defaultdict(set)
    for study in studies:
        if study.split:
            splits[study.patient].add(study.split)
    if leaked := sum(len(names) > 1 for names in splits.values()):
        warnings.append(
            tr("Patients in more than one split, which flatters the scores: {}.").format(leaked)
        )
    return warnings


def _divide_report(study: CollectionStudy) -> CollectionStudy:
    if not study.findings:
        return study
    language = language_of(study.findings)
    report = split_report(study.findings, language)
    sections = report.sections
    opening = text_before_headings(study.findings, sections.get("findings", ""), language)
    return replace(
        study,
        findings=sections.get("findings", ""),
        impression=_merge_section(study.impression, sections.get("impression", "")),
        indication=_merge_section(study.indication, sections.get("indication", "")),
        technique=sections.get("technique", ""),
        comparison=sections.get("comparison", ""),
        other_text="\n".join(filter(None, (opening, *report.set_aside))),
    )


def text_before_headings(text: str, findings: str, language: Language) -> str:
    """Return any title or alert that precedes the first heading and is not the findings."""
    if findings == text:
        return ""
    heading = next(name for name, of in language.phrasebook.headings.items() if of == "findings")
    with_opening = split_report(f"{heading}:\n{text}", language).sections.get("findings", "")
    return with_opening.removesuffix(findings).strip()


def _merge_section(own_column: str, from_text: str) -> str:
    if " ".join(from_text.split()) in " ".join(own_column.split()):
        return own_column
    return "\n".join(filter(None, (own_column, from_text)))
