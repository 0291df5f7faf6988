"""A site's own collection: one table of studies, their images and their reports."""

from pathlib import Path

from hrgr_core.datasets.assembly import assemble, rows_by
from hrgr_core.datasets.collection import Collection, CollectionImage, CollectionStudy
from hrgr_core.datasets.splits import stated_split
from hrgr_core.tables import Table

COLUMNS = ("study", "patient", "images", "findings")


def read(table: Table) -> Collection:
    studies = [
        CollectionStudy(
            id=study,
            patient=row.filled("patient"),
            split=stated_split(row),
            images=_images(table.path.parent, row["images"]),
            findings=row["findings"],
            impression=row["impression"],
            indication=row["indication"],
        )
        for study, row in rows_by(table, "study").items()
    ]
    return assemble(table.path, studies)


def _images(folder: Path, cell: str) -> tuple[CollectionImage, ...]:
    # Every system takes forward slashes, so a table written on Windows opens anywhere.
    names = dict.fromkeys(name.strip() for name in cell.replace("\\", "/").split(";"))
    return tuple(CollectionImage(folder / name) for name in names if name)
