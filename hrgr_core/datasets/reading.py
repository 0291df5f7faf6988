"""Reads a collection, whichever of the known layouts it has."""

from fnmatch import fnmatchcase
from pathlib import Path

from hrgr_core.datasets import chestxray8, iu_xray, site_table
from hrgr_core.datasets.collection import Collection
from hrgr_core.errors import FileError
from hrgr_core.tables import read_table

_READERS = {
    site_table.COLUMNS: site_table.read,
    iu_xray.COLUMNS: iu_xray.read,
    chestxray8.COLUMNS: chestxray8.read,
}


def is_collection(path: Path) -> bool:
    """Goes by names alone, so that a damaged table reaches the reader and gets its cause named."""
    if path.is_dir():
        return _public_table(path) is not None
    return path.suffix.lower() in (".csv", ".tsv")


def read_collection(path: Path) -> Collection:
    """Reads a collection's table, or the folder of a public collection."""
    file = _public_table(path) if path.is_dir() else path
    if file is None:
        raise FileError(
            path,
            "holds neither indiana_reports.csv nor Data_Entry_2017.csv; "
            "for a collection of your own, name its CSV file",
        )
    table = read_table(file, *_READERS)
    if not table.rows:
        raise FileError(file, "has a header but no studies")
    return next(read(table) for columns, read in _READERS.items() if table.has(columns))


def _public_table(folder: Path) -> Path | None:
    """Of several editions, such as Data_Entry_2017_v2020.csv beside the first, the last by name."""
    patterns = (iu_xray.FILE_PATTERN, chestxray8.FILE_PATTERN)
    tables = (f for f in folder.glob("*") if any(fnmatchcase(f.name.lower(), p) for p in patterns))
    return max(tables, default=None)
