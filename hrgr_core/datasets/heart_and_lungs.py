"""Frontal films with masks of the heart and lungs, which teach the model its anatomy."""

from hrgr_core.datasets.assembly import assemble_collection, row_split, rows_by
from hrgr_core.datasets.collection import Collection, CollectionImage, CollectionStudy
from hrgr_core.imaging.views import View
from hrgr_core.io.tables import Table
from hrgr_core.translation import tr

COLUMNS = ("film", "cardiothoracic ratio")


def read(table: Table) -> Collection:
    """Read a table whose films lie in images/, and their masks in masks/, under the same stems."""
    folder = table.path.parent
    images, masks = ({f.stem: f for f in folder.glob(f"{name}/*")} for name in ("images", "masks"))
    studies = []
    for film, row in rows_by(table, "film").items():
        if film not in masks:
            raise row.error(tr("names a film that has no picture in the folder masks"))
        path = images.get(film, folder / "images" / film)
        image = CollectionImage(path, View.FRONTAL, "PA", masks=masks[film])
        studies.append(CollectionStudy(film, film, row_split(row), (image,)))
    return assemble_collection(table.path, studies)
