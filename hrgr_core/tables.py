"""CSV tables as people save them: any separator, letter case, title rows and empty rows."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from hrgr_core.errors import FileError
from hrgr_core.text_files import read_text_file

# Tab comes first, so that in a table of one column commas and semicolons stay text.
_SEPARATORS = "\t,;|"
_MAX_TITLE_ROWS = 50


class NoHeaderError(FileError):
    """No row names the columns that were asked for."""


@dataclass(frozen=True)
class Row:
    path: Path
    number: int
    """As a spreadsheet numbers it."""
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        """The cell without outer spaces; empty where the table has no such column."""
        return self.cells.get(column, "")

    def filled(self, column: str) -> str:
        if not self[column]:
            raise self.error(f"has no {column}")
        return self[column]

    def whole_number(self, column: str) -> int:
        """Also as spreadsheets write one: `12.0`, `1.2E+01`."""
        with suppress(ValueError):
            if (number := float(self.filled(column))).is_integer():
                return int(number)
        raise self.error(f"has the {column} {self[column]!r}, which is not a whole number")

    def error(self, cause: str) -> FileError:
        return FileError(self.path, f"row {self.number} {cause}")


@dataclass(frozen=True)
class Table:
    path: Path
    columns: tuple[str, ...]
    """In lower case, with spaces for underscores and hyphens."""
    rows: tuple[Row, ...]

    def has(self, columns: Sequence[str]) -> bool:
        return set(columns) <= set(self.columns)


@dataclass(frozen=True)
class _Header:
    separator: str
    number: int
    columns: tuple[str, ...]


def read_table(path: Path, *layouts: Sequence[str]) -> Table:
    """Reads the table whose header has every column of one of the layouts, and any others."""
    return parse_table(path, read_text_file(path), *layouts)


def parse_table(path: Path, text: str, *layouts: Sequence[str]) -> Table:
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    header = _find_header(path, text, layouts)
    for column in filter(None, header.columns):
        if header.columns.count(column) > 1:
            raise FileError(path, f'row {header.number} names the column "{column}" twice')
    records = [
        (number, cells)
        for number, cells in _records(path, text, header)
        if any(cells) and _column_names(cells) != header.columns
    ]
    _check_widths(path, header, records)
    rows = (Row(path, n, dict(zip(header.columns, cells, strict=False))) for n, cells in records)
    return Table(path, tuple(filter(None, header.columns)), tuple(rows))


def _find_header(path: Path, text: str, layouts: Sequence[Sequence[str]]) -> _Header:
    if not text.strip():
        raise NoHeaderError(path, "is empty")
    candidates = [
        (header, [column for column in layout if column not in header.columns], layout)
        for header in _first_rows(text)
        for layout in layouts
    ]
    if complete := [header for header, missing, _ in candidates if not missing]:
        return min(complete, key=lambda header: (header.number, -len(header.columns)))
    cause = f"has no header row with the columns {', '.join(layouts[0])}"
    for header, missing, layout in sorted(candidates, key=lambda c: len(c[1]) - len(c[2]))[:1]:
        if len(missing) <= len(layout) / 2:
            cause = f"the header in row {header.number} has no column named {' or '.join(missing)}"
    raise NoHeaderError(path, cause)


def _first_rows(text: str) -> Iterator[_Header]:
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            for number, cells in enumerate(islice(reader, _MAX_TITLE_ROWS + 1), 1):
                yield _Header(separator, number, _column_names(cells))


def _column_names(cells: Sequence[str]) -> tuple[str, ...]:
    return tuple(re.sub(r"[\s_-]+", " ", cell).strip().lower() for cell in cells)


def _records(path: Path, text: str, header: _Header) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text)
    titles = csv.reader(lines, delimiter=header.separator, skipinitialspace=True)
    number = len(list(islice(titles, header.number)))
    # Strict, because a quotation mark left open would swallow the next patients' rows.
    body = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    try:
        for cells in body:
            number += 1
            yield number, [cell.strip() for cell in cells]
    except csv.Error as error:
        cause = f"row {number + 1} has a quotation mark that does not close at the end of its cell"
        raise FileError(path, cause) from error


def _check_widths(path: Path, header: _Header, records: list[tuple[int, list[str]]]) -> None:
    """Refuses a row that is too long: an unquoted separator has moved its text to other columns."""
    width = len(header.columns)
    all_padded = len({len(cells) for _, cells in records}) == 1
    for number, cells in records:
        if len(cells) > width and (any(cells[width:]) or not all_padded):
            raise FileError(
                path,
                f"row {number} has {len(cells)} cells under {width} columns; "
                f"put quotation marks around text that holds {header.separator!r}",
            )
