"""Loads a library from JSON, a table, RTF, XML or plain text, and writes one as JSON or CSV."""

import csv
import io
import json
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from hrgr_core.errors import FileError, HrgrError, unreadable, unwritable
from hrgr_core.io.atomic import atomic_write
from hrgr_core.io.tables import NoHeaderError, Row, Table, parse_table
from hrgr_core.io.text_files import check_json_size, decode_text_file
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.templates.macros import (
    RTF_SIGNATURE,
    Macro,
    convert_fields,
    rtf_rows,
    rtf_text,
    xml_macros,
)
from hrgr_core.templates.wordings import clean_shortcut, clean_wording, quoted
from hrgr_core.translation import tr

MAX_WORDINGS = 200_000
MAX_LIBRARY_BYTES = 50 * 2**20
_LIST_MARK = re.compile(r"^\s*(?:\d{1,4}[.)]|[-•*])\s+")
_JSON_FORMAT = 1
_JSON_SETTINGS = (
    "anatomy",
    "shortcut",
    "language",
    "frequency",
    "manual",
    "default_rank",
    "retired",
    "merged_into",
)
_REQUIRED_COLUMNS = ("text",)
_TEXT_COLUMNS = ("anatomy", "shortcut", "language", "id", "merged into")
_NUMBER_COLUMNS = ("frequency", "default rank")
_ORDER_COLUMN = "anatomy order"
_FLAG_COLUMNS = ("manual", "retired")
_COLUMNS = ("text", "group", *_TEXT_COLUMNS, *_FLAG_COLUMNS, *_NUMBER_COLUMNS, _ORDER_COLUMN)
_NAME_COLUMN = "name"
_OTHER_NAMES = {
    "text": ("macro text", "content text", "contenttext", "content", "body", "内容", "正文"),
    _NAME_COLUMN: ("macro name", "autotext name", "template name", "macro", "名称", "模板名称"),
}
_FAILED_FORMULA = re.compile(r"#(?:NAME\?|(?:VALUE|REF|NUM|NULL|DIV/0|ERROR)!|N/A)|Err:\d{3}")
_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|合计|总计)[:：]?", re.IGNORECASE)
_BOOLEANS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
# Formulas, and what a spreadsheet would turn into a number, a date or a truth value.
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_NOT_TEXT = re.compile(
    rf"'*(?:[=+\-@＝＋－＠]|[.($]?\d[^a-df-z]*(?:[ap]m)?$|(?:true|false)$|(?:{_MONTHS})[a-z]*\W?\d+$)",
    re.IGNORECASE,
)


@dataclass
class GroupRecord:
    """A template as a file describes it. What the file omits is None, and stays as it is."""

    location: str
    """Where the file has it, such as "row 7"."""
    wordings: list[str]
    """Its wordings, the leading one first."""
    is_grouped: bool = False
    """Whether the file chose the leading wording. If not, a known wording keeps its rank."""
    is_macro: bool = False
    """Whether the file names it as a macro. The name is then its `shortcut`."""
    id: str | None = None
    anatomy: str | None = None
    shortcut: str | None = None
    language: str | None = None
    frequency: int | None = None
    manual: bool | None = None
    default_rank: int | None = None
    has_rank: bool = False
    """Whether the file has a place for `default_rank`, so that None means that it has none."""
    retired: bool | None = None
    merged_into: str | None = None


@dataclass(frozen=True)
class LibraryFile:
    """The contents of a library's file, whatever its format."""

    path: Path
    groups: list[GroupRecord]
    anatomy_order: tuple[str, ...] = ()
    warnings: list[str] = field(default_factory=list)

    def error(self, location: str, cause: object) -> FileError:
        """Return the error that names the file, the location in it and the cause."""
        return FileError(self.path, f"{location}: {cause}")


def load_library_file(path: Path, *more: Path) -> LibraryFile:
    """Load a library's file, in the format that its name and content show.

    Several files, as when each holds one macro, are joined under the name of their folder.
    """
    files = [_load(each) for each in (path, *more)]
    for file in files:
        if not file.groups:
            raise FileError(file.path, " ".join([tr("holds no templates"), *file.warnings[:1]]))
    if not more:
        return files[0]
    return LibraryFile(
        path.absolute().parent,
        [replace(g, location=f"{f.path.name}, {g.location}") for f in files for g in f.groups],
        next((file.anatomy_order for file in files if file.anatomy_order), ()),
        [f"{file.path.name}: {warning}" for file in files for warning in file.warnings],
    )


def write_library_file(library: TemplateLibrary, path: Path) -> None:
    """Write the library as JSON or CSV, by the suffix. An existing file survives a failure."""
    if path.suffix.lower() == ".json":
        content = _to_json(library).encode()
    elif path.suffix.lower() == ".csv":
        content = _to_csv(library).encode("utf-8-sig")  # By the mark Excel knows UTF-8.
    else:
        raise FileError(path, tr("templates are exported to a name that ends in .csv or .json"))
    try:
        atomic_write(path, content)
    except OSError as error:
        raise unwritable(path, error) from error


def template_json(template: Template) -> dict[str, Any]:
    """Return the template as the JSON object that exports and `hrgr templates list` hold."""
    settings = {name: getattr(template, name) for name in _JSON_SETTINGS}
    return {"id": template.id, "text": template.wording, "variants": template.variants, **settings}


def to_cell(text: str) -> str:
    """Escape text that a spreadsheet would take for a formula, number, date or truth value."""
    return f"'{text}" if _NOT_TEXT.match(text) else text


def from_cell(cell: str) -> str:
    """Undo `to_cell`."""
    return cell[1:] if cell.startswith("'") and _NOT_TEXT.match(cell) else cell


def normalise_label(cell: str) -> str:
    """Return a name in lower case and half width, as a Chinese input method may not type it."""
    return unicodedata.normalize("NFKC", cell).strip(" .").lower()


def _load(path: Path) -> LibraryFile:
    suffix = path.suffix.lower()
    if path.is_file() and path.stat().st_size > MAX_LIBRARY_BYTES:
        raise FileError(path, tr("is larger than {} MB").format(MAX_LIBRARY_BYTES // 2**20))
    if suffix in (".xlsx", ".xlsm"):
        from hrgr_core.io.workbooks import read_workbook  # openpyxl is slow to import.

        return _from_table(
            read_workbook(path, _REQUIRED_COLUMNS, other_names=_OTHER_NAMES, most_rows=MAX_WORDINGS)
        )
    text = _read_text(path)
    if text.lstrip().startswith(RTF_SIGNATURE):
        return _from_rtf(path, text)
    if suffix == ".xml" or text.lstrip().startswith("<?xml"):
        return _from_macros(path, xml_macros(path, text))
    if suffix == ".rtf":
        raise FileError(path, tr("is not RTF; save it again as Rich Text Format"))
    if suffix in (".json", ".jsonl") or re.match(r'\s*(\[\s*)?\{\s*"', text):
        return _from_json(path, text)
    try:
        return _from_table_text(path, text)
    except NoHeaderError:
        if suffix not in (".txt", ".text", ""):
            raise
    return _from_lines(path, text)


def _read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from error
    is_rtf = data.startswith(RTF_SIGNATURE.encode())  # WordPad ends it with a zero byte.
    return decode_text_file(path, data.rstrip(b"\0") if is_rtf else data)


def _from_table_text(path: Path, text: str) -> LibraryFile:
    return _from_table(
        parse_table(path, text, _REQUIRED_COLUMNS, other_names=_OTHER_NAMES, most_rows=MAX_WORDINGS)
    )


def _from_rtf(path: Path, rtf: str) -> LibraryFile:
    """Load a table like a spreadsheet's, or else one macro that is named after the file."""
    table = io.StringIO()
    csv.writer(table, delimiter="\t", lineterminator="\n").writerows(rtf_rows(path, rtf))
    try:
        return _from_table_text(path, table.getvalue())
    except NoHeaderError:
        return _from_macros(path, [Macro(path.stem.replace("_", " "), rtf_text(path, rtf))])


def _from_macros(path: Path, macros: list[Macro]) -> LibraryFile:
    """Leave out, with a warning, each macro that cannot be used: nobody can edit such a file."""
    _check_wording_count(path, len(macros))
    groups, warnings = [], []
    for number, macro in enumerate(macros, 1):
        location = tr("macro {}").format(quoted(macro.name) if macro.name else number)
        try:
            clean_wording(convert_fields(macro.text))
            name = clean_shortcut(macro.name)
        except HrgrError as error:
            warnings.append(tr("The {} is left out. {}").format(location, error))
        else:
            groups.append(GroupRecord(location, [macro.text], is_macro=True, shortcut=name))
    return LibraryFile(path, groups, warnings=warnings)


def _from_lines(path: Path, text: str) -> LibraryFile:
    if text.startswith("%PDF"):
        raise FileError(path, tr("is a formatted document; save it as plain text"))
    _check_wording_count(path, text.count("\n") // 2)  # There may be an empty line after each.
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
    _check_wording_count(path, len(groups))
    return LibraryFile(path, groups)


def _check_wording_count(path: Path, count: int) -> None:
    if count > MAX_WORDINGS:
        cause = tr("holds more than the limit of {} wordings").format(f"{MAX_WORDINGS:,}")
        raise FileError(path, cause)


def _is_serial_number(given_id: str) -> bool:
    """Return whether the id only numbers a list, and so names no template of the library."""
    return given_id.isdigit()


def _to_json(library: TemplateLibrary) -> str:
    templates = [template_json(template) for template in library]
    document = {
        "format": _JSON_FORMAT,
        "anatomy_order": library.anatomy_order,
        "templates": templates,
    }
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"


def _from_json(path: Path, text: str) -> LibraryFile:
    """Parse an export, a bare list of templates or of sentences, or one template a line."""
    document = _decode_json(path, text)
    if isinstance(document, dict) and "text" in _by_plain_key(document):
        document = [document]
    whole = _by_plain_key(document) if isinstance(document, dict) else {"templates": document}
    try:
        if msgspec.convert(whole.get("format") or _JSON_FORMAT, int, strict=False) > _JSON_FORMAT:
            raise FileError(path, tr("is from a newer version of the app; update the app"))
        items = msgspec.convert(whole.get("templates"), list[Any])
        order = msgspec.convert(whole.get("anatomy_order") or (), tuple[str, ...])
    except msgspec.ValidationError as error:
        raise FileError(
            path, tr('is no template library with a list "templates" ({})').format(error)
        ) from error
    _check_wording_count(path, len(items))
    groups = [
        _json_record(path, tr("template {}").format(n), item) for n, item in enumerate(items, 1)
    ]
    _check_wording_count(path, sum(len(group.wordings) for group in groups))
    return LibraryFile(path, groups, order)


def _decode_json(path: Path, text: str) -> object:
    check_json_size(path, text)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        with suppress(RecursionError, ValueError):
            lines = islice(re.finditer(r"\S.*", text), MAX_WORDINGS + 1)
            return [json.loads(line[0]) for line in lines]
        raise FileError(
            path, tr("line {} is not valid JSON ({})").format(error.lineno, error.msg)
        ) from error
    except (RecursionError, ValueError) as error:
        raise FileError(path, tr("is nested too deeply, or holds too long a number")) from error


def _json_record(path: Path, location: str, item: object) -> GroupRecord:
    given = _by_plain_key(item) if isinstance(item, dict) else {"text": item}
    if not given.get("text"):
        raise FileError(path, tr("{} has no text").format(location))
    settings = {name: given.get(name) for name in ("id", *_JSON_SETTINGS)}
    if "merged_into" in given:
        settings["merged_into"] = given["merged_into"] or ""
    if _is_serial_number(str(settings["id"])):
        settings["id"] = None
    try:
        variants = msgspec.convert(given.get("variants") or [], list[str])
        fields = {"location": location, "wordings": [given["text"], *variants], **settings}
        fields |= {"is_grouped": bool(variants), "has_rank": "default_rank" in given}
        return msgspec.convert(fields, GroupRecord, strict=False)
    except msgspec.ValidationError as error:
        raise FileError(
            path, tr("{} has a value of the wrong kind ({})").format(location, error)
        ) from error


def _by_plain_key(item: dict[str, Any]) -> dict[str, Any]:
    return {re.sub(r"[\s-]+", "_", key.strip().lower()): value for key, value in item.items()}


def _to_csv(library: TemplateLibrary) -> str:
    """Return the library as CSV, with one row for each wording.

    A template's settings are on the row of its leading wording, and the order on the first row.
    """
    text = io.StringIO()
    table = csv.DictWriter(text, _COLUMNS, quoting=csv.QUOTE_ALL)
    table.writeheader()
    for number, t in enumerate(library):
        common = {"group": to_cell(t.id), "anatomy": t.anatomy, "language": t.language}
        settings = {
            "shortcut": to_cell(t.shortcut),
            "id": to_cell(t.id),
            "merged into": to_cell(t.merged_into or ""),
            "manual": "yes" if t.manual else "no",
            "retired": "yes" if t.retired else "no",
            "frequency": t.frequency,
            "default rank": t.default_rank,
            _ORDER_COLUMN: "" if number else " ".join(library.anatomy_order or ()),
        }
        table.writerow({"text": to_cell(t.wording), **common, **settings})
        table.writerows({"text": to_cell(variant), **common} for variant in t.variants)
    return text.getvalue()


def _from_table(table: Table) -> LibraryFile:
    groups: dict[object, list[Row]] = {}
    totals = [row for row in table.rows[-1:] if _is_totals(row)]
    for row in table.rows[: len(table.rows) - len(totals)]:
        label = "" if _macro_name(row) else _group_label(row)
        key = (label, row["language"].lower()) if label else row.number
        unnumbered = replace(row, cells={**row.cells, "id": ""})
        groups.setdefault(key, []).append(unnumbered if _is_serial_number(row["id"]) else row)
    _join_rows_without_language(groups)
    order = next((row[_ORDER_COLUMN] for row in table.rows if row[_ORDER_COLUMN]), "")
    unread = [column for column in table.columns if column not in (*_COLUMNS, _NAME_COLUMN)]
    warnings = [tr("These columns are not read: {}.").format(", ".join(unread))] if unread else []
    warnings += [tr("Row {} is a total, and is not read.").format(row.number) for row in totals]
    warnings += [
        tr("Row {} is found by its name, so its shortcut is not read.").format(row.number)
        for row in table.rows
        if _macro_name(row) and row["shortcut"]
    ]
    records = [_table_record(table, rows) for rows in groups.values()]
    return LibraryFile(table.path, records, tuple(re.findall(r"\w+", order.lower())), warnings)


def _macro_name(row: Row) -> str:
    """Return the name that makes a row a macro of its own, whatever its group or serial number."""
    return "" if row["id"] and not _is_serial_number(row["id"]) else from_cell(row[_NAME_COLUMN])


def _is_totals(row: Row) -> bool:
    return not (row["group"] or row["id"]) and bool(_TOTAL.fullmatch(row["text"]))


def _group_label(row: Row) -> str:
    """Return the row's group, normalised: it is typed on each row, so its case and width vary."""
    label = unicodedata.normalize("NFKC", row["group"] or row["id"]).casefold()
    return label.rstrip(".。") or label


def _join_rows_without_language(groups: dict[object, list[Row]]) -> None:
    """Join a group's rows that name no language to those that do, often only the first."""
    for key in list(groups):
        if isinstance(key, tuple) and key[1] and (key[0], "") in groups:
            groups[key] = sorted(groups[key] + groups.pop((key[0], "")), key=lambda r: r.number)


def _table_record(table: Table, rows: list[Row]) -> GroupRecord:
    # The row with the id leads, however the spreadsheet has been sorted since.
    rows = sorted(rows, key=lambda row: not row["id"])
    given = {
        column: _row_giving(column, rows)
        for column in (*_TEXT_COLUMNS, *_FLAG_COLUMNS, *_NUMBER_COLUMNS)
    }

    def text(column: str) -> str | None:
        row = given[column]
        return from_cell(row[column]) if row else None

    def number(column: str) -> int | None:
        row = given[column]
        return row.whole_number(column) if row else None

    def flag(column: str) -> bool | None:
        row = given[column]
        if row and row[column].lower() not in _BOOLEANS:
            raise row.error(tr("has {!r} under {}; write yes or no").format(row[column], column))
        return _BOOLEANS[row[column].lower()] if row else None

    # In an export, an empty cell says that the group has none.
    emptied = {
        column: "" if text("id") and table.has([column]) else None for column in _TEXT_COLUMNS
    }
    return GroupRecord(
        tr("row {}").format(rows[0].number),
        [_row_wording(row) for row in rows],
        is_grouped=len(rows) > 1,
        is_macro=bool(_macro_name(rows[0])),
        id=text("id"),
        anatomy=text("anatomy"),
        shortcut=_macro_name(rows[0]) or text("shortcut") or emptied["shortcut"],
        language=text("language"),
        frequency=number("frequency"),
        manual=flag("manual"),
        default_rank=number("default rank"),
        has_rank=bool(text("id")) and table.has(["default rank"]),
        retired=flag("retired"),
        merged_into=text("merged into") or emptied["merged into"],
    )


def _row_giving(column: str, rows: list[Row]) -> Row | None:
    first = next((row for row in rows if row[column]), None)
    for other in rows:
        if first and other[column] and other[column].casefold() != first[column].casefold():
            raise other.error(
                tr("has the {} {!r}, but row {} gives the same group {!r}").format(
                    column, other[column], first.number, first[column]
                )
            )
    return first


def _row_wording(row: Row) -> str:
    text = from_cell(row.filled("text"))
    if _FAILED_FORMULA.fullmatch(text):
        raise row.error(
            tr("holds {}, as a spreadsheet took its text for a formula; type it again").format(text)
        )
    try:
        return clean_wording(text)
    except HrgrError as error:
        raise row.error(tr("cannot be used. {}").format(error)) from error
