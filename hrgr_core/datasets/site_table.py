"""A site's own collection: one table of studies, their images and their reports."""

import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from hrgr_core.datasets.annotation_table import with_annotations
from hrgr_core.datasets.assembly import (
    assemble_collection,
    divide_into_sections,
    row_split,
    rows_by,
)
from hrgr_core.datasets.collection import Collection, CollectionImage, CollectionStudy
from hrgr_core.io.tables import SPREADSHEET_ERROR, Row, Table, plain_id
from hrgr_core.templates.files import from_cell
from hrgr_core.translation import tr

COLUMNS = ("study", "patient", "images", "findings")
ALIASES = {
    "study": ("study id", "studyid", "accession", "accession number", "检查号", "检查编号"),
    "patient": ("patient id", "patientid", "mrn", "患者id", "患者编号", "病人id", "病人编号"),
    "images": ("image paths", "image path", "图像路径", "影像路径", "图像"),
    "findings": ("检查所见", "影像所见", "影像表现", "report text", "report", "报告内容"),
    "impression": ("impressions", "conclusion", "诊断意见", "影像诊断", "印象"),
    "indication": ("indications", "clinical history", "临床诊断", "临床病史"),
    "signer": ("signed by", "radiologist", "reader", "审核医生", "报告医生"),
}
_WHOLE_FLOAT = re.compile(r"\d+\.0")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_FILE_URL = re.compile(r"file://(?:/(?=[A-Za-z]:))?", re.IGNORECASE)
_SAMPLE = 200


def read(table: Table, *, is_packed: bool = False) -> Collection:
    """Read a site's table. `is_packed` says that it came out of an archive."""
    for row in table.rows:
        _check_for_errors(row)
    table = _with_plain_ids(_with_plain_ids(table, "study"), "patient")
    rows = rows_by(table, "study")
    names = {study: split_image_names(from_cell(row["images"])) for study, row in rows.items()}
    every = [name for each in names.values() for name in each]
    paths = ImagePaths(table.path, every, is_packed=is_packed)
    studies = [
        CollectionStudy(
            id=study,
            patient=row.filled("patient"),
            split=row_split(row),
            images=tuple(CollectionImage(paths.find(name)) for name in names[study]),
            findings=from_cell(row["findings"]),
            impression=from_cell(row["impression"]),
            indication=from_cell(row["indication"]),
            signer=" ".join(from_cell(row["signer"]).split()),
        )
        for study, row in rows.items()
    ]
    studies, warnings = divide_into_sections(table.path, studies)
    studies, left_out = with_annotations(
        table.path, studies, lambda cell: paths.find("".join(split_image_names(from_cell(cell))))
    )
    warnings = [*paths.warnings, *warnings, *left_out]
    return assemble_collection(table.path, studies, warnings=warnings)


def split_image_names(cell: str) -> list[str]:
    """Split a cell into image paths with forward slashes, which every system accepts.

    File URLs, and the quotation marks that "Copy as path" adds, are understood.
    """
    names = (name.strip().strip('"') for name in re.split(r"[;；\n]", cell.replace("\\", "/")))
    plain = (
        unquote(name[url.end() :]) if (url := _FILE_URL.match(name)) else name for name in names
    )
    return list(dict.fromkeys(filter(None, plain)))


class ImagePaths:
    """Finds the files that a table names, although it may have been written on another computer.

    The absolute paths of a table from an archive are never trusted: they may lead to other
    patients' files by now.
    """

    def __init__(self, table: Path, names: Sequence[str], *, is_packed: bool = False) -> None:
        self.warnings: list[str] = []
        self._folder = table.parent
        self._is_packed = is_packed
        self._listings: dict[Path, dict[str, Path | None]] = {}
        absolute = [name for name in names if _ABSOLUTE.match(name)]
        has_moved = bool(absolute) and (is_packed or not any(map(_is_file, absolute)))
        self._cut = self._former_folder(absolute) if has_moved else []
        if self._cut and not is_packed:
            warning = tr("{}: the images are not in {}, so those beside the table were taken")
            self.warnings.append(warning.format(table, "/".join(self._cut) + "/"))

    def find(self, name: str) -> Path:
        """Return the file, or the path at which it was expected if it is missing."""
        return self.locate(name) or (Path(name) if _ABSOLUTE.match(name) else self._folder / name)

    def locate(self, name: str) -> Path | None:
        """Return the file, or None if it is missing."""
        parts = name.split("/")
        if not _ABSOLUTE.match(name):
            return self._beside(parts)
        if self._cut:
            return self._beside(parts[len(self._cut) :])
        return Path(name) if _is_file(name) else None

    def _former_folder(self, names: Sequence[str]) -> list[str]:
        """Return the components of the folder that the table was in when it was written.

        One folder serves all rows, so two patients' `IM1` can never lead to the same file.
        """
        paths = [name.split("/") for name in names]
        levels = zip(*(map(_fold, parts[:-1]) for parts in paths), strict=False)
        shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))

        def found(cut: int) -> int:
            return sum(self._beside(parts[cut:]) is not None for parts in paths[:_SAMPLE])

        best = max(range(1, shared + 1), key=found, default=0)
        return paths[0][:best] if best and found(best) else []

    def _beside(self, parts: Sequence[str]) -> Path | None:
        """Find a file under the table's folder, ignoring letter case and how accents are stored."""
        exact = self._folder.joinpath(*parts)
        if self._is_packed:  # On Windows its folder has no length limit, and then takes no `..`.
            exact = Path(os.path.normpath(exact))
        if _is_file(exact):
            return exact
        path = self._folder
        for part in filter(None, parts):
            if os.path.lexists(path / part):
                path /= part
            elif alike := self._listing(path).get(_fold(part)):
                path = alike
            else:
                return None
        return path if _is_file(path) else None

    def _listing(self, folder: Path) -> dict[str, Path | None]:
        """Return a folder's entries by folded name, with None for a name that two files share."""
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            for entry in folder.glob("*"):
                listing[_fold(entry.name)] = None if _fold(entry.name) in listing else entry
        return self._listings[folder]


def _check_for_errors(row: Row) -> None:
    """Refuse a row that holds a spreadsheet's error value.

    `#N/A` would pool patients, and `#NAME?` is what is left of a report that began with `-`.
    """
    for column in ALIASES:
        if SPREADSHEET_ERROR.fullmatch(row[column]):
            cause = tr("has the spreadsheet error {} under {}; put the text back")
            raise row.error(cause.format(row[column], column))


def _with_plain_ids(table: Table, column: str) -> Table:
    ids = [_plain_id(row, column) for row in table.rows]
    # pandas writes a whole column so. Among other ids, 1.0 may be a neighbour of 1.1.
    if all(_WHOLE_FLOAT.fullmatch(each) for each in ids):
        ids = [each.removesuffix(".0") for each in ids]
    pairs = zip(table.rows, ids, strict=True)
    rows = (replace(row, cells={**row.cells, column: each}) for row, each in pairs)
    return replace(table, rows=tuple(rows))


def _plain_id(row: Row, column: str) -> str:
    if (plain := plain_id(row[column])) is None:
        cause = tr(
            "has the {} {}, which a spreadsheet has rounded; "
            "export the table again, with that column as text"
        )
        raise row.error(cause.format(column, row[column]))
    return from_cell(plain)


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _is_file(path: Path | str) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  Path.is_file raises where a name is too long.
