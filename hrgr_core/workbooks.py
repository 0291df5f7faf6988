"""Tables in xlsx workbooks, read as their CSV would be."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Sequence
from contextlib import closing
from itertools import zip_longest
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from hrgr_core.errors import FileError, system_cause
from hrgr_core.safe_xml import check_xml
from hrgr_core.tables import MAX_TITLE_ROWS, NoHeaderError, OtherNames, Table, parse_table
from hrgr_core.text_files import check_text_size
from hrgr_core.translation import tr

MAX_UNPACKED_BYTES = 200 * 2**20
MAX_CELLS = 20_000_000
_EXACT_BELOW = 10**15  # A spreadsheet keeps 15 digits of a number.

_Sheet = list[list[str | None]]


def read_workbook(
    path: Path, *layouts: Sequence[str], other_names: OtherNames | None = None
) -> Table:
    """The one sheet whose header has every column of one of the layouts."""
    tables: dict[str, Table] = {}
    misses: list[NoHeaderError] = []
    for title, text in _sheets_as_text(path).items():
        try:
            tables[title] = parse_table(path, text, *layouts, other_names=other_names)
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
        raise FileError(path, tr("cannot be read ({})").format(system_cause(error))) from error
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        cause = tr("is damaged, has a password, or is not an xlsx workbook; save it again as xlsx")
        raise FileError(path, cause) from error
    return {title: _as_text(shown[title], typed[title]) for title in shown}


def _check_parts(path: Path, data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            cause = tr("unpacks to more than {} MB").format(MAX_UNPACKED_BYTES // 2**20)
            raise FileError(path, cause)
        for part in archive.infolist():
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile
            if part.file_size and part.filename.lower().endswith((".xml", ".rels")):
                with archive.open(part) as content:
                    check_xml(path, content)


def _cells(path: Path, data: bytes, *, computed: bool) -> dict[str, _Sheet]:
    with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=computed)
        with closing(book):
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: _rows(path, sheet) for sheet in sheets}


def _rows(path: Path, sheet: Any) -> _Sheet:
    sheet.reset_dimensions()  # Some programs record a size that is too small, which cuts rows off.
    rows, count = [], 0
    for row in sheet.iter_rows():
        count += len(row) or 1
        if count > MAX_CELLS:
            cause = tr("a sheet has more than the limit of {} million cells")
            raise FileError(path, cause.format(MAX_CELLS // 10**6))
        cells = [_shown(cell) for cell in row]
        while cells and cells[-1] is None:
            cells.pop()
        rows.append(cells)
    return rows


def _shown(cell: Any) -> str | None:
    """An id that was typed as `0042` has become the number 42, with the format `0000` at best."""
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
    """A formula that no spreadsheet has computed is text that happens to begin with `=`."""
    rows = [
        [(f if value is None else value) or "" for value, f in zip_longest(values, formulas)]
        for values, formulas in zip(shown, typed, strict=True)
    ]
    text = io.StringIO()
    table = csv.writer(text, delimiter="\t", lineterminator="\n")
    width = max(map(len, rows), default=0)
    # Wherever the header is, it is made the widest row: a note in the margin has moved no text.
    for number, row in enumerate(rows):
        table.writerow(row + [""] * (width - len(row)) if number <= MAX_TITLE_ROWS else row)
    return text.getvalue()
