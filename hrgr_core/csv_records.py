"""The records of a CSV text, read within limits."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from hrgr_core.errors import FileError
from hrgr_core.translation import tr

MAX_ROWS = 1_000_000
MAX_CELLS = 20_000_000
MAX_ROW_CHARACTERS = 1_000_000
_LINE = re.compile(rf"[^\n]{{1,{MAX_ROW_CHARACTERS}}}\n?|\n")


class CsvText:
    """Each reader goes on where the last one stopped. Unlike a StringIO, it copies no text."""

    def __init__(self, path: Path, text: str, separator: str) -> None:
        self._path = path
        self._lines = _LINE.finditer(text)
        self._separator = separator
        self._row_length = 0

    def records(self, *, strict: bool = False) -> Iterator[list[str]]:
        """Raises csv.Error as its reader does."""
        lines = map(self._counted, self._lines)
        reader = csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=strict)
        for cells in reader:
            self._row_length = 0
            yield cells

    def _counted(self, line: re.Match[str]) -> str:
        self._row_length += line.end() - line.start()
        if self._row_length >= MAX_ROW_CHARACTERS:
            cause = tr("a row is longer than the limit of {} characters")
            raise FileError(self._path, cause.format(f"{MAX_ROW_CHARACTERS:,}"))
        return line[0]


def check_table_size(path: Path, text: str, separator: str, most_rows: int) -> None:
    """Before any row is kept. Empty rows, which spreadsheets add by the million, count as cells."""
    lines = text.count("\n")
    if lines < most_rows and lines + text.count(separator) < MAX_CELLS:
        return
    check_cells(path, lines)
    rows, cells = -1, 0  # One is the header.
    for record in CsvText(path, text, separator).records():
        rows += any(record)
        cells += len(record)
        if rows > most_rows:
            raise too_many_rows(path, most_rows)
        check_cells(path, cells)


def check_cells(path: Path, count: int) -> None:
    if count > MAX_CELLS:
        cause = tr("has more than the limit of {} million cells").format(MAX_CELLS // 10**6)
        raise FileError(path, cause)


def too_many_rows(path: Path, most_rows: int) -> FileError:
    return FileError(path, tr("has more than the limit of {} rows").format(f"{most_rows:,}"))
