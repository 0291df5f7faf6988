"""CSV tables as people save them: any separator, letter case, title rows and empty rows."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path

from hrgr_core.errors import FileError
from hrgr_core.io.text_files import read_text_file
from hrgr_core.translation import tr

MAX_ROWS = 1_000_000
MAX_CELLS = 20_000_000
MAX_ROW_CHARACTERS = 1_000_000
MAX_TITLE_ROWS = 50
ColumnAliases = Mapping[str, Sequence[str]]
"""For each column, other names that a header may give it, the likeliest first."""
SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|REF!|VALUE!|NUM!|NULL!|DIV/0!|SPILL!|#{3,})")
_LINE = re.compile(rf"[^\n]{{1,{MAX_ROW_CHARACTERS}}}\n?|\n")
# Tab comes first, so that in a table of one column commas and semicolons stay text.
_SEPARATORS = "\t,;|"
# A point does not group digits here: 1.001 may be an id beside 1.002.
_GROUPED = re.compile(r"[0-9]+|[1-9][0-9]{0,2}(?:[, ][0-9]{3})+")
_SCIENTIFIC = re.compile(r"\d(?:[.,](?P<decimals>\d+))?E\+(?P<exponent>\d\d)", re.IGNORECASE)
_AS_FORMULA = re.compile(r'="([^"]*)"')


class NoHeaderError(FileError):
    """No row of the file names the required columns."""


@dataclass(frozen=True)
class Row:
    """One row of a table, with its cells by column name."""

    path: Path
    number: int
    """The row's number as a spreadsheet shows it."""
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        """Return the cell without outer spaces, or an empty string if there is no such column."""
        return self.cells.get(column, "")

    def filled(self, column: str) -> str:
        """Return the cell, or raise FileError if it is empty."""
        if not self[column]:
            raise self.error(tr("has no {}").format(column))
        return self[column]

    def whole_number(self, column: str) -> int:
        """Return the cell as an integer, accepting `12.0`, `1.2E+01` and `1,200` too."""
        with suppress(ValueError):
            if (number := float(plain_digits(self.filled(column)))).is_integer():
                return int(number)
        raise self.error(
            tr("has the {} {}, which is not a whole number").format(column, repr(self[column]))
        )

    def error(self, cause: str) -> FileError:
        """Return an error that names the file and this row."""
        return FileError(self.path, tr("row {} {}").format(self.number, cause))


@dataclass(frozen=True)
class Table:
    """A table's header and its rows that are not blank."""

    path: Path
    columns: tuple[str, ...]
    """The names in lower case, with spaces for underscores and hyphens."""
    rows: tuple[Row, ...]

    def has(self, columns: Sequence[str]) -> bool:
        return set(columns) <= set(self.columns)


def read_table(
    path: Path, *layouts: Sequence[str], other_names: ColumnAliases | None = None
) -> Table:
    """Read the table whose header has every column of one of the layouts, and any others."""
    return parse_table(path, read_text_file(path), *layouts, other_names=other_names)


def parse_table(
    path: Path,
    text: str,
    *layouts: Sequence[str],
    other_names: ColumnAliases | None = None,
    most_rows: int = MAX_ROWS,
) -> Table:
    """Parse decoded text as `read_table` does. `path` is only named in errors."""
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    header = _find_header(path, text, layouts, other_names or {})
    for column, count in Counter(filter(None, header.columns)).items():
        if count > 1:
            raise FileError(
                path, tr('row {} names the column "{}" twice').format(header.number, column)
            )
    with suppress(csv.Error):  # Reading the rows will name its place.
        check_table_size(path, text, header.separator, most_rows)
    records = [
        (number, cells)
        for number, cells in _records(path, text, header)
        if not _is_blank(cells) and _column_names(cells) != header.written
    ]
    _check_widths(path, header, records)
    rows = (Row(path, n, dict(zip(header.columns, cells, strict=False))) for n, cells in records)
    return Table(path, tuple(filter(None, header.columns)), tuple(rows))


def plain_digits(cell: str) -> str:
    """Return a whole number without grouping or full-width digits, and other text unchanged."""
    narrow = unicodedata.normalize("NFKC", cell)
    return re.sub(r"\D", "", narrow) if _GROUPED.fullmatch(narrow) else cell


def plain_id(cell: str) -> str | None:
    """Return an id without a spreadsheet's quoting, grouping or scientific notation.

    It is None if that notation has rounded digits away.
    """
    if number := _SCIENTIFIC.fullmatch(cell):
        is_rounded = len(number["decimals"] or "") < int(number["exponent"])
        return None if is_rounded else f"{Decimal(cell.replace(',', '.')).normalize():f}"
    wrapped = _AS_FORMULA.fullmatch(cell)
    return wrapped[1] if wrapped else plain_digits(cell)


def column_name(written: str) -> str:
    """Return a column's name as `Table.columns` has it."""
    return re.sub(r"[\s_-]+", " ", written).strip().lower()


class CsvText:
    """A CSV text that is read record by record, with a limit on the length of a row.

    Each reader continues where the last one stopped. Unlike a StringIO, it copies no text.
    """

    def __init__(self, path: Path, text: str, separator: str) -> None:
        self._path = path
        self._lines = _LINE.finditer(text)
        self._separator = separator
        self._row_length = 0

    def records(self, *, strict: bool = False) -> Iterator[list[str]]:
        """Yield the remaining records. It passes on csv.Error."""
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
    """Refuse a table with too many rows or cells, before any row is kept in memory.

    Empty rows, which spreadsheets add by the million, count only as cells.
    """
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
    """Raise FileError if the number of cells is over the limit."""
    if count > MAX_CELLS:
        cause = tr("has more than the limit of {} million cells").format(MAX_CELLS // 10**6)
        raise FileError(path, cause)


def too_many_rows(path: Path, most_rows: int) -> FileError:
    """Return the error for a table with more rows than the limit."""
    return FileError(path, tr("has more than the limit of {} rows").format(f"{most_rows:,}"))


@dataclass(frozen=True)
class _Header:
    separator: str
    number: int
    columns: tuple[str, ...]
    written: tuple[str, ...]
    """The names as they were written, before aliases were resolved."""


def _is_blank(cells: Sequence[str]) -> bool:
    """Return whether a row is empty, or is the dashes that database tools put under a header."""
    return not "".join(cells).strip("-–—")


def _find_header(
    path: Path, text: str, layouts: Sequence[Sequence[str]], other_names: ColumnAliases
) -> _Header:
    if not text or text.isspace():
        raise NoHeaderError(path, tr("is empty"))
    candidates = [
        (header, [column for column in layout if column not in header.columns], layout)
        for header in _first_rows(path, text, layouts, other_names)
        for layout in layouts
    ]
    if complete := [header for header, missing, _ in candidates if not missing]:
        # A row with a single name is a title, unless there is no other.
        return min(
            complete, key=lambda h: (sum(map(bool, h.columns)) < 2, h.number, -len(h.columns))
        )
    cause = tr("has no header row with the columns {}").format(", ".join(layouts[0]))
    for header, missing, layout in sorted(candidates, key=lambda c: len(c[1]) - len(c[2]))[:1]:
        if len(missing) <= len(layout) / 2:
            cause = tr("the header in row {} has no column named {}")
            cause = cause.format(header.number, ", ".join(missing))
    raise NoHeaderError(path, cause)


def _first_rows(
    path: Path, text: str, layouts: Sequence[Sequence[str]], other_names: ColumnAliases
) -> Iterator[_Header]:
    for separator in _SEPARATORS:
        reader = CsvText(path, text, separator).records()
        with suppress(csv.Error):
            for number, cells in enumerate(islice(reader, MAX_TITLE_ROWS + 1), 1):
                written = _column_names(cells)
                yield _Header(
                    separator, number, _resolve_aliases(written, layouts, other_names), written
                )


def _resolve_aliases(
    written: tuple[str, ...], layouts: Sequence[Sequence[str]], other_names: ColumnAliases
) -> tuple[str, ...]:
    # A layout that is there as written keeps its names.
    kept = {name for layout in layouts if set(layout) <= set(written) for name in layout}
    renamed = {
        next((name for name in (column, *others) if name in written), column): column
        for column, others in other_names.items()
    }
    return tuple(name if name in kept else renamed.get(name, name) for name in written)


def _column_names(cells: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(column_name, cells))


def _records(path: Path, text: str, header: _Header) -> Iterator[tuple[int, list[str]]]:
    lines = CsvText(path, text, header.separator)
    number = len(list(islice(lines.records(), header.number)))
    try:
        # Strict, because a quotation mark left open would swallow the next patients' rows.
        for cells in lines.records(strict=True):
            number += 1
            yield number, [cell.strip() for cell in cells]
    except csv.Error as error:
        cause = tr("row {} has a quotation mark that does not close at the end of its cell")
        if "field limit" in str(error):
            cause = tr(
                "row {} has a quotation mark that does not close, "
                "or a cell over the limit of {} characters"
            )
        raise FileError(path, cause.format(number + 1, f"{csv.field_size_limit():,}")) from error


def _check_widths(path: Path, header: _Header, records: list[tuple[int, list[str]]]) -> None:
    """Refuse a row that is too long, since an unquoted separator has shifted its cells."""
    width = len(header.columns)
    all_padded = len({len(cells) for _, cells in records}) == 1
    for number, cells in records:
        if len(cells) > width and (any(cells[width:]) or not all_padded):
            cause = tr(
                "row {} has {} cells under {} columns; "
                "put quotation marks around text that holds {!r}"
            )
            raise FileError(path, cause.format(number, len(cells), width, header.separator))
