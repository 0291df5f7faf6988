"""Recognition and loading of a collection in any of the known layouts."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from hrgr_core.datasets import chestxray8, heart_and_lungs, iu_xray, r2gen, site_table
from hrgr_core.datasets.assembly import WORKBOOK_SUFFIXES, read_table_file
from hrgr_core.datasets.collection import Collection
from hrgr_core.errors import FileError
from hrgr_core.io.tables import NoHeaderError, Table
from hrgr_core.io.unpacking import ScratchFolder, Unpacked, is_archive, process_scratch
from hrgr_core.translation import tr

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls")
# In order of preference. The collection's other files are found from the one that matches.
_PUBLIC_NAMES = (
    iu_xray.FILE_PATTERN,
    "indiana_reports.xlsx",
    chestxray8.FILE_PATTERN,
    "ecgen-radiology",
    "nlmcxr_reports",
    "nlmcxr_reports*.tgz",
    "nlmcxr_reports*.tar*",
    "annotation.json",
)


def read_collection(path: Path, scratch: ScratchFolder | None = None) -> Collection:
    """Read a collection's table, the folder of a public collection, or an archive of either.

    An archive is unpacked into `scratch`; by default its images last until the process ends.
    """
    scratch = scratch or process_scratch()
    if is_archive(path) and not is_open_i_archive(path):
        found = read_packed_collection(scratch.unpack(path), scratch)
    else:
        source = public_source(path) if path.is_dir() else path
        found = _read(source, scratch) if source else None
    if found is None:
        cause = tr(
            "holds no collection of a known layout; for a collection of your own, name its CSV file"
        )
        raise FileError(path, cause)
    return found


def is_collection(path: Path) -> bool:
    """Return whether the path's name is that of a collection.

    Going by the name lets a damaged table reach its loader, which then names the fault. What an
    archive other than Open-i's holds is known only once it is unpacked.
    """
    if path.is_dir():
        return public_source(path) is not None
    if is_archive(path):
        return is_open_i_archive(path)
    return path.suffix.lower() in (*TABLE_SUFFIXES, ".json", ".xml")


def read_packed_collection(unpacked: Unpacked, scratch: ScratchFolder) -> Collection | None:
    """Read the collection at the top of an unpacked archive, or return None if there is none."""
    top = innermost_folder(unpacked.folder)
    sources = [public] if (public := public_source(top)) else site_tables_in(top)
    if not sources:
        return None
    if len(sources) > 1:
        cause = tr("it holds several tables of studies; unpack it, then name one of them")
        raise FileError(scratch.origin(unpacked.folder), cause)
    if unpacked.renamed:
        cause = tr("the archive has two files of this name, so a report could get the wrong one")
        raise FileError(scratch.origin(unpacked.renamed[0]), cause)
    try:
        collection = _read(sources[0], scratch)
        _check_is_inside(collection, scratch)
    except FileError as error:
        raise scratch.with_origin(error) from error
    warnings = tuple(map(scratch.with_origins, collection.warnings))
    return replace(collection, path=scratch.origin(collection.path), warnings=warnings)


def public_source(folder: Path) -> Path | None:
    """Return the file or folder from which a public collection in this folder is read, if any.

    Of several editions, such as Data_Entry_2017_v2020.csv beside the first, the last by name wins.
    """
    if folder.resolve().name.lower() == "ecgen-radiology":
        return folder
    entries = list(folder.glob("*"))
    for pattern in _PUBLIC_NAMES:
        matches = (entry for entry in entries if fnmatchcase(entry.name.lower(), pattern))
        if found := max(matches, default=None):
            if found.is_dir():
                return public_source(found) or found
            if pattern != "annotation.json" or _is_r2gen(found):
                return found
    return None


def site_tables_in(folder: Path) -> list[Path]:
    """Return the tables that have a site collection's header, or are too damaged to tell."""
    tables = []
    for file in sorted(folder.glob("*")):
        is_table = file.suffix.lower() in (".csv", ".tsv", *WORKBOOK_SUFFIXES)
        if is_table and not file.name.startswith((".", "~$")) and _may_be_site_table(file):
            tables.append(file)
    return tables


def is_open_i_archive(path: Path) -> bool:
    """Return whether the name is that of Open-i's archive of reports."""
    return path.name.lower().startswith("nlmcxr_reports")


def innermost_folder(folder: Path) -> Path:
    """Descend through folders that hold only one folder, which zipping a folder leaves on top."""
    while len(entries := [e for e in folder.glob("*") if not e.name.startswith(".")]) == 1:
        if not entries[0].is_dir():
            break
        folder = entries[0]
    return folder


def _check_is_inside(collection: Collection, scratch: ScratchFolder) -> None:
    """Refuse images outside the archive, so that no report lands on an unrelated local image."""
    for study in collection.studies:
        if not all(scratch.holds(Path(os.path.normpath(each.path))) for each in study.images):
            cause = tr("study {} names an image outside the archive, which was not opened")
            raise FileError(collection.path, cause.format(study.id))


def _may_be_site_table(file: Path) -> bool:
    with suppress(FileError):
        try:
            read_table_file(file, site_table.COLUMNS, other_names=site_table.ALIASES)
        except NoHeaderError:
            return False
    return True


def _read(source: Path, scratch: ScratchFolder) -> Collection:
    if source.is_dir() or is_archive(source) or source.suffix.lower() == ".xml":
        return iu_xray.read_open_i(source, scratch)
    if source.suffix.lower() == ".json":
        return r2gen.read(source, scratch)
    readers: dict[tuple[str, ...], Callable[[Table], Collection]] = {
        site_table.COLUMNS: partial(site_table.read, is_packed=scratch.holds(source)),
        iu_xray.COLUMNS: iu_xray.read_kaggle,
        chestxray8.COLUMNS: chestxray8.read,
        heart_and_lungs.COLUMNS: heart_and_lungs.read,
    }
    table = read_table_file(source, *readers, other_names=site_table.ALIASES)
    if not table.rows:
        raise FileError(source, tr("has a header but no studies"))
    return next(read(table) for columns, read in readers.items() if table.has(columns))


def _is_r2gen(file: Path) -> bool:
    """Return whether an annotation.json is R2Gen's, and not that of some labelling tool."""
    try:
        with file.open("rb") as opened:
            return b'"image_path"' in opened.read(2**16).replace(b"\0", b"").lower()
    except OSError:
        return False
