"""A collection's table, whether it was saved as text or as a workbook."""

from collections.abc import Sequence
from pathlib import Path

from hrgr_core.tables import OtherNames, Table, read_table
from hrgr_core.workbooks import read_workbook

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")


def read_table_file(
    path: Path, *layouts: Sequence[str], other_names: OtherNames | None = None
) -> Table:
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return read_workbook(path, *layouts, other_names=other_names)
    return read_table(path, *layouts, other_names=other_names)
