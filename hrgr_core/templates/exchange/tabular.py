"""A library as a table: one row for each wording."""

import csv
import io
import re
import unicodedata
from dataclasses import replace

from hrgr_core.errors import HrgrError
from hrgr_core.tables import Row, Table
from hrgr_core.templates.exchange.cells import from_cell, to_cell
from hrgr_core.templates.exchange.records import GroupRecord, LibraryFile, is_serial_number
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.templates.wordings import clean_wording
from hrgr_core.translation import tr

LAYOUT = ("text",)
_OF_GROUP = ("anatomy", "shortcut", "language", "id", "merged into")
_NUMBERS = ("frequency", "default rank")
_ORDER = "anatomy order"
_FLAGS = ("manual", "retired")
_COLUMNS = ("text", "group", *_OF_GROUP, *_FLAGS, *_NUMBERS, _ORDER)
_FAILED_FORMULA = re.compile(r"#(?:NAME\?|(?:VALUE|REF|NUM|NULL|DIV/0|ERROR)!|N/A)|Err:\d{3}")
_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|合计|总计)[:：]?", re.IGNORECASE)
_TRUTHS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


def as_csv(library: TemplateLibrary) -> str:
    """A group's settings stand on the row of its leading wording, the order on the first row."""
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
            _ORDER: "" if number else " ".join(library.anatomy_order or ()),
        }
        table.writerow({"text": to_cell(t.wording), **common, **settings})
        table.writerows({"text": to_cell(variant), **common} for variant in t.variants)
    return text.getvalue()


def from_table(table: Table) -> LibraryFile:
    groups: dict[object, list[Row]] = {}
    totals = [row for row in table.rows[-1:] if _is_totals(row)]
    for row in table.rows[: len(table.rows) - len(totals)]:
        label = _label(row)
        key = (label, row["language"].lower()) if label else row.number
        unnumbered = replace(row, cells={**row.cells, "id": ""})
        groups.setdefault(key, []).append(unnumbered if is_serial_number(row["id"]) else row)
    _join_rows_without_language(groups)
    order = next((row[_ORDER] for row in table.rows if row[_ORDER]), "")
    unread = [column for column in table.columns if column not in _COLUMNS]
    warnings = [tr("These columns are not read: {}.").format(", ".join(unread))] if unread else []
    warnings += [tr("Row {} is a total, and is not read.").format(row.number) for row in totals]
    records = [_record(table, rows) for rows in groups.values()]
    return LibraryFile(table.path, records, tuple(re.findall(r"\w+", order.lower())), warnings)


def _is_totals(row: Row) -> bool:
    return not (row["group"] or row["id"]) and bool(_TOTAL.fullmatch(row["text"]))


def _label(row: Row) -> str:
    """Typed on each row, so its case, width and closing stop vary."""
    label = unicodedata.normalize("NFKC", row["group"] or row["id"]).casefold()
    return label.rstrip(".。") or label


def _join_rows_without_language(groups: dict[object, list[Row]]) -> None:
    """People name the language on a group's first row alone."""
    for key in list(groups):
        if isinstance(key, tuple) and key[1] and (key[0], "") in groups:
            groups[key] = sorted(groups[key] + groups.pop((key[0], "")), key=lambda r: r.number)


def _record(table: Table, rows: list[Row]) -> GroupRecord:
    # The row with the id leads, however the spreadsheet has been sorted since.
    rows = sorted(rows, key=lambda row: not row["id"])
    given = {column: _row_giving(column, rows) for column in (*_OF_GROUP, *_FLAGS, *_NUMBERS)}

    def text(column: str) -> str | None:
        row = given[column]
        return from_cell(row[column]) if row else None

    def number(column: str) -> int | None:
        row = given[column]
        return row.whole_number(column) if row else None

    def flag(column: str) -> bool | None:
        row = given[column]
        if row and row[column].lower() not in _TRUTHS:
            raise row.error(tr("has {!r} under {}; write yes or no").format(row[column], column))
        return _TRUTHS[row[column].lower()] if row else None

    # In an export, an empty cell says that the group has none.
    emptied = {column: "" if text("id") and table.has([column]) else None for column in _OF_GROUP}
    return GroupRecord(
        tr("row {}").format(rows[0].number),
        [_wording(row) for row in rows],
        is_grouped=len(rows) > 1,
        id=text("id"),
        anatomy=text("anatomy"),
        shortcut=text("shortcut") or emptied["shortcut"],
        language=text("language"),
        frequency=number("frequency"),
        manual=flag("manual"),
        default_rank=number("default rank"),
        gives_rank=bool(text("id")) and table.has(["default rank"]),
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


def _wording(row: Row) -> str:
    text = from_cell(row.filled("text"))
    if _FAILED_FORMULA.fullmatch(text):
        raise row.error(
            tr("holds {}, as a spreadsheet took its text for a formula; type it again").format(text)
        )
    try:
        return clean_wording(text)
    except HrgrError as error:
        raise row.error(tr("cannot be used. {}").format(error)) from error
