"""A site's own collection: one table of studies, their images and their reports."""

import re
from dataclasses import replace
from decimal import Decimal

from hrgr_core.datasets.assembly import assemble, rows_by
from hrgr_core.datasets.collection import Collection, CollectionImage, CollectionStudy
from hrgr_core.datasets.image_paths import ImagePaths, names_in
from hrgr_core.datasets.sections import in_sections
from hrgr_core.datasets.splits import stated_split
from hrgr_core.tables import Row, Table, plain_digits
from hrgr_core.templates.files import from_cell
from hrgr_core.translation import tr

COLUMNS = ("study", "patient", "images", "findings")
OTHER_NAMES = {
    "study": ("study id", "studyid", "accession", "accession number", "检查号", "检查编号"),
    "patient": ("patient id", "patientid", "mrn", "患者id", "患者编号", "病人id", "病人编号"),
    "images": ("image paths", "image path", "图像路径", "影像路径", "图像"),
    "findings": ("检查所见", "影像所见", "影像表现", "report text", "report", "报告内容"),
    "impression": ("impressions", "conclusion", "诊断意见", "影像诊断", "印象"),
    "indication": ("indications", "clinical history", "临床诊断", "临床病史"),
}

_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|REF!|VALUE!|NUM!|NULL!|DIV/0!|SPILL!|#{3,})")
_SCIENTIFIC = re.compile(r"\d(?:[.,](?P<decimals>\d+))?E\+(?P<exponent>\d\d)", re.IGNORECASE)
_AS_FORMULA = re.compile(r'="([^"]*)"')
_WHOLE_FLOAT = re.compile(r"\d+\.0")


def read(table: Table, *, is_packed: bool = False) -> Collection:
    for row in table.rows:
        _check_for_errors(row)
    table = _with_plain_ids(_with_plain_ids(table, "study"), "patient")
    rows = rows_by(table, "study")
    names = {study: names_in(from_cell(row["images"])) for study, row in rows.items()}
    every = [name for each in names.values() for name in each]
    paths = ImagePaths(table.path, every, is_packed=is_packed)
    studies = [
        CollectionStudy(
            id=study,
            patient=row.filled("patient"),
            split=stated_split(row),
            images=tuple(CollectionImage(paths.find(name)) for name in names[study]),
            findings=from_cell(row["findings"]),
            impression=from_cell(row["impression"]),
            indication=from_cell(row["indication"]),
        )
        for study, row in rows.items()
    ]
    studies, warnings = in_sections(table.path, studies)
    return assemble(table.path, studies, warnings=[*paths.warnings, *warnings])


def _check_for_errors(row: Row) -> None:
    """`#N/A` would pool patients, and `#NAME?` is what is left of a report that began with `-`."""
    for column in OTHER_NAMES:
        if _SPREADSHEET_ERROR.fullmatch(row[column]):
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
    """Without the wrappings that keep it text, and in digits where it has become a number."""
    cell = row[column]
    if number := _SCIENTIFIC.fullmatch(cell):
        if len(number["decimals"] or "") < int(number["exponent"]):
            cause = tr(
                "has the {} {}, which a spreadsheet has rounded; "
                "export the table again, with that column as text"
            )
            raise row.error(cause.format(column, cell))
        return f"{Decimal(cell.replace(',', '.')).normalize():f}"
    wrapped = _AS_FORMULA.fullmatch(cell)
    return wrapped[1] if wrapped else from_cell(plain_digits(cell))
