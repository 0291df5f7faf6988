"""Reading and writing a library's file, in the format that its name and content show."""

import re
from pathlib import Path

from hrgr_core.errors import FileError, unwritable
from hrgr_core.io.atomic import write_whole
from hrgr_core.tables import NoHeaderError, parse_table
from hrgr_core.templates.exchange import documents, tabular
from hrgr_core.templates.exchange.records import (
    MAX_WORDINGS,
    GroupRecord,
    LibraryFile,
    check_wordings,
)
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.text_files import read_text_file
from hrgr_core.translation import tr

MAX_LIBRARY_BYTES = 50 * 2**20
_LIST_MARK = re.compile(r"^\s*(?:\d{1,4}[.)]|[-•*])\s+")


def read_library_file(path: Path) -> LibraryFile:
    file = _read(path)
    if not file.groups:
        raise FileError(path, tr("holds no templates"))
    return file


def write_library_file(library: TemplateLibrary, path: Path) -> None:
    """A file that is there already stays whole if the writing fails."""
    if path.suffix.lower() == ".json":
        content = documents.as_json(library).encode()
    elif path.suffix.lower() == ".csv":
        content = tabular.as_csv(library).encode("utf-8-sig")  # By the mark Excel knows UTF-8.
    else:
        raise FileError(path, tr("templates are exported to a name that ends in .csv or .json"))
    try:
        write_whole(path, content)
    except OSError as error:
        raise unwritable(path, error) from error


def _read(path: Path) -> LibraryFile:
    suffix = path.suffix.lower()
    if path.is_file() and path.stat().st_size > MAX_LIBRARY_BYTES:
        raise FileError(path, tr("is larger than {} MB").format(MAX_LIBRARY_BYTES // 2**20))
    if suffix in (".xlsx", ".xlsm"):
        from hrgr_core.workbooks import read_workbook  # openpyxl is slow to import.

        return tabular.from_table(read_workbook(path, tabular.LAYOUT, most_rows=MAX_WORDINGS))
    text = read_text_file(path)
    if suffix in (".json", ".jsonl") or re.match(r'\s*(\[\s*)?\{\s*"', text):
        return documents.from_json(path, text)
    try:
        return tabular.from_table(parse_table(path, text, tabular.LAYOUT, most_rows=MAX_WORDINGS))
    except NoHeaderError:
        if suffix not in (".txt", ".text", ""):
            raise
    return _from_lines(path, text)


def _from_lines(path: Path, text: str) -> LibraryFile:
    if text.startswith(("{\\rtf", "%PDF")):
        raise FileError(path, tr("is a formatted document; save it as plain text"))
    check_wordings(path, text.count("\n") // 2)  # There may be an empty line after each.
    lines = (_LIST_MARK.sub("", line).strip() for line in text.split("\n"))
    groups = []
    for number, line in enumerate(lines, 1):
        if "\t" in line:
            raise FileError(
                path,
                tr(
                    "line {} has several columns; put a header above them that names one of "
                    "them text"
                ).format(number),
            )
        if any(map(str.isalnum, line)):
            groups.append(GroupRecord(tr("line {}").format(number), [line]))
    check_wordings(path, len(groups))
    return LibraryFile(path, groups)
