"""Tables in xlsx workbooks, read as their CSV would be."""

import csv
import io
import warnings
import zipfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import openpyxl

from hrgr_core.errors import FileError
from hrgr_core.tables import NoHeaderError, Table, parse_table

_MOST_UNPACKED_BYTES = 200 * 2**20

_Sheet = list[tuple[object, ...]]


def read_workbook(path: Path, *layouts: Sequence[str]) -> Table:
    """The one sheet whose header has every column of one of the layouts."""
    tables: dict[str, Table] = {}
    misses: list[NoHeaderError] = []
    for title, text in _sheets_as_text(path).items():
        try:
            tables[title] = parse_table(path, text, *layouts)
        except NoHeaderError as error:
            misses.append(error)
    if len(tables) > 1:
        raise FileError(path, f"the sheets {' and '.join(tables)} each hold a table; keep only one")
    if not tables:
        raise misses[0] if misses else FileError(path, "is empty")
    return next(iter(tables.values()))


def _sheets_as_text(path: Path) -> dict[str, str]:
    try:
        data = path.read_bytes()
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > _MOST_UNPACKED_BYTES:
            raise FileError(path, f"unpacks to more than {_MOST_UNPACKED_BYTES // 2**20} MB")
        shown, typed = _cells(data, computed=True), _cells(data, computed=False)
    except FileError:
        raise
    except OSError as error:
        raise FileError(path, f"cannot be read ({error.strerror or error})") from error
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        cause = "is damaged, has a password, or is not an xlsx workbook; save it again as xlsx"
        raise FileError(path, cause) from error
    return {title: _as_text(shown[title], typed[title]) for title in shown}


def _cells(data: bytes, *, computed: bool) -> dict[str, _Sheet]:
    with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=computed)
        with closing(book):
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                # Some programs record a size that is too small, which would cut rows off.
                sheet.reset_dimensions()
            return {sheet.title: list(sheet.iter_rows(values_only=True)) for sheet in sheets}


def _as_text(shown: _Sheet, typed: _Sheet) -> str:
    """A formula that no spreadsheet has computed is text that happens to begin with `=`."""
    text = io.StringIO()
    table = csv.writer(text, delimiter="\t", lineterminator="\n")
    width = max(map(len, shown), default=0)
    for values, formulas in zip(shown, typed, strict=True):
        cells = [f if value is None else value for value, f in zip(values, formulas, strict=True)]
        table.writerow([*cells, *[""] * (width - len(cells))])
    return text.getvalue()
