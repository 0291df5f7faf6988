"""Tables in xlsx workbooks, read as their CSV would be."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import zip_longest
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.escape import unescape

from hrgr_core.errors import FileError, unreadable
from hrgr_core.io.archives import open_zip
from hrgr_core.io.safe_xml import check_xml
from hrgr_core.io.tables import (
    MAX_ROWS,
    MAX_TITLE_ROWS,
    ColumnAliases,
    NoHeaderError,
    Table,
    check_cells,
    parse_table,
    too_many_rows,
)
from hrgr_core.io.text_files import check_text_size
from hrgr_core.translation import tr

MAX_UNPACKED_BYTES = 200 * 2**20
_ROWS_OF_A_SHEET = 2**20
_EXACT_BELOW = 10**15  # A spreadsheet keeps 15 digits of a number.
_Sheet = list[list[str | None]]


def read_workbook(
    path: Path,
    *layouts: Sequence[str],
    other_names: ColumnAliases | None = None,
    most_rows: int = MAX_ROWS,
) -> Table:
    """Read the one sheet whose header has every column of one of the layouts."""
    tables: dict[str, Table] = {}
    misses: list[NoHeaderError] = []
    for title, text in _sheets_as_text(path).items():
        try:
            tables[title] = parse_table(
                path, text, *layouts, other_names=other_names, most_rows=most_rows
            )
        except NoHeaderError as error:
            misses.append(error)
    if len(tables) > 1:
        cause = tr("the sheets {} and {} each hold a table; keep only one")
        raise FileError(path, cause.format(*tables))
    if not tables:
        raise misses[0] if misses else NoHeaderError(path, tr("is empty"))
    return next(iter(tables.values()))


def _sheets_as_text(path: Path) -> dict[str, str]:
    try:
        check_text_size(path, path.stat().st_size, MAX_UNPACKED_BYTES)
        data = path.read_bytes()
        _check_parts(path, data)
        shown, typed = _cells(path, data, computed=True), _cells(path, data, computed=False)
    except FileError:
        raise
    except OSError as error:
        raise unreadable(path, error) from error
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        cause = tr("is damaged, has a password, or is not an xlsx workbook; save it again as xlsx")
        raise FileError(path, cause) from error
    return {title: _as_text(shown[title], typed[title]) for title in shown}


def _check_parts(path: Path, data: bytes) -> None:
    with open_zip(path, io.BytesIO(data)) as archive:
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            cause = tr("unpacks to more than {} MB").format(MAX_UNPACKED_BYTES // 2**20)
            raise FileError(path, cause)
        if any(p.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for p in parts):
            raise zipfile.BadZipFile
        xml = [p for p in parts if p.file_size and p.filename.lower().endswith((".xml", ".rels"))]
        check_cells(path, sum(_count_cells(archive, part) for part in xml))
        for part in xml:
            with archive.open(part) as content:
                check_xml(path, content)


def _count_cells(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> int:
    """Estimate the number of cells, in a hundredth of the time that parsing them takes."""
    with archive.open(part) as content:
        chunks = iter(lambda: content.read(2**20), b"")
        return sum(chunk.count(tag) for chunk in chunks for tag in (b"<c ", b"<c>", b"<c/"))


def _cells(path: Path, data: bytes, *, computed: bool) -> dict[str, _Sheet]:
    sheets: dict[str, _Sheet] = {}
    count = 0
    with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=computed)
        with closing(book):
            for sheet in (each for each in book.worksheets if each.sheet_state == "visible"):
                rows = sheets[sheet.title] = []
                for row in _rows(path, sheet):
                    check_cells(path, count := count + (len(row) or 1))
                    rows.append(_row_texts(row))
    return sheets


def _rows(path: Path, sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # Some programs record a size that is too small, which cuts rows off.
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > _ROWS_OF_A_SHEET:
            raise too_many_rows(path, MAX_ROWS)
        yield row


def _row_texts(row: tuple[Any, ...]) -> list[str | None]:
    cells = [None if cell is EMPTY_CELL else _cell_text(cell) for cell in row]
    while cells and cells[-1] is None:
        cells.pop()
    return cells


def _cell_text(cell: Any) -> str | None:
    """Return a cell's text as the spreadsheet shows it.

    An id that was typed as `0042` has become the number 42, at best with the format `0000`.
    """
    value = cell.value
    if value is None:
        return "" if cell.data_type == "str" else None  # A formula that gave the empty text.
    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n").replace("\r", "\n")
    if type(value) not in (int, float) or value % 1:
        return str(value)
    if abs(value) >= _EXACT_BELOW:
        return f"{value:.14E}"
    width = len(cell.number_format) if re.fullmatch("0+", cell.number_format or "") else 0
    return str(int(value)).zfill(width)


def _as_text(shown: _Sheet, typed: _Sheet) -> str:
    """Return a sheet as tab-separated text.

    A formula that no spreadsheet has computed is taken for text that happens to begin with `=`.
    """
    rows = [
        [(f if value is None else value) or "" for value, f in zip_longest(values, formulas)]
        for values, formulas in zip(shown, typed, strict=True)
    ]
    text = io.StringIO()
    table = csv.writer(text, delimiter="\t", lineterminator="\n")
    width = max(map(len, rows), default=0)
    # Pad every row that may be the header, so that a note in the margin is not taken for a shift.
    for number, row in enumerate(rows):
        table.writerow(row + [""] * (width - len(row)) if number <= MAX_TITLE_ROWS else row)
    return text.getvalue()
