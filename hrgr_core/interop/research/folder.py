"""The folder of a research export, which appears whole or not at all."""

import csv
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from hrgr_core.errors import FileError, system_cause
from hrgr_core.io.atomic import rename, sync_file, sync_folder, write_whole
from hrgr_core.templates.files import to_cell
from hrgr_core.translation import mark, tr

REPORTS, ANNOTATIONS = "reports.csv", "annotations.csv"
WARNING = mark(
    "The text keeps only known report language, and XXXX stands for all else. The pixels are not "
    "read: look at the images before you share them, since a name can be burned into one whose "
    "file does not say so."
)
_REPORT_COLUMNS = (
    *("study", "patient", "images", "findings", "impression", "indication", "technique"),
    *("comparison", "addenda", "draft", "model", "language", "views", "study_date", "signer"),
)
_ANNOTATION_COLUMNS = (
    "study",
    "image",
    "kind",
    "points",
    "label",
    "measurement",
    "sentence",
    "author",
)

Row = Mapping[str, str]


class ResearchFolder:
    def __init__(self, path: Path) -> None:
        self._path = path
        (path / "images").mkdir(mode=0o700)
        write_whole(path / "README.txt", f"{tr(WARNING)}\n".encode())
        for name, columns in ((REPORTS, _REPORT_COLUMNS), (ANNOTATIONS, _ANNOTATION_COLUMNS)):
            # With the mark by which spreadsheets know UTF-8.
            write_whole(path / name, (",".join(columns) + "\r\n").encode("utf-8-sig"))

    def add(self, report: Row, annotations: Sequence[Row], images: Mapping[str, bytes]) -> None:
        """`images` are by their paths within the folder."""
        for name, content in images.items():
            write_whole(self._path / name, content)
        self._append(REPORTS, _REPORT_COLUMNS, [report])
        self._append(ANNOTATIONS, _ANNOTATION_COLUMNS, annotations)

    def _append(self, name: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
        with (self._path / name).open("a", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([to_cell(row[each]) for each in columns] for row in rows)


@contextmanager
def research_folder(path: Path) -> Iterator[ResearchFolder]:
    """It is filled under a hidden name beside `path`, and renamed when the block ends."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise FileError(path, tr("something is there already; name a new or empty folder"))
    partial = path.resolve().parent / f".{uuid.uuid4().hex}.partial"
    try:
        partial.mkdir(mode=0o700)
        yield ResearchFolder(partial)
        for name in (REPORTS, ANNOTATIONS):
            with (partial / name).open("ab") as file:
                sync_file(file)
        if path.exists():
            path.resolve().rmdir()
        rename(partial, path.resolve())
        sync_folder(partial.parent)
    except OSError as error:
        cause = tr("the folder cannot be written ({})").format(system_cause(error))
        raise FileError(path, cause) from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)
