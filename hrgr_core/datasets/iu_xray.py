"""The Indiana University chest X-ray collection, in the layout of its Kaggle copy."""

from collections import defaultdict
from pathlib import Path, PurePath

from hrgr_core.datasets import mesh
from hrgr_core.datasets.assembly import assemble, files_by_name, rows_by
from hrgr_core.datasets.collection import Collection, CollectionImage, CollectionStudy
from hrgr_core.datasets.iu_pictures import IuPictures
from hrgr_core.datasets.splits import stated_split
from hrgr_core.datasets.table_files import read_table_file
from hrgr_core.imaging.views import View
from hrgr_core.tables import Row, Table
from hrgr_core.translation import tr

FILE_PATTERN = "indiana_reports.csv"
COLUMNS = ("uid", "mesh", "findings", "impression")
CREDIT = (
    'Indiana University chest X-ray collection: Demner-Fushman et al., "Preparing a collection of '
    'radiology examinations for distribution and retrieval", JAMIA 2016. From Open-i, U.S. '
    "National Library of Medicine. Licence: CC BY-NC-ND 4.0 (non-commercial)."
)
_VIEWS = {"frontal": View.FRONTAL, "lateral": View.LATERAL}


def read(reports: Table) -> Collection:
    folder = reports.path.parent
    projections = _table_beside(folder, "indiana_projections") or folder / "indiana_projections.csv"
    images = _images_by_study(projections)
    splits = splits_beside(folder)
    rows = rows_by(reports, "uid", Row.whole_number)
    studies = [
        CollectionStudy(
            id=uid,
            patient=uid,
            split=splits.get(uid, ""),
            images=tuple(images.get(uid, ())),
            findings=row["findings"],
            impression=row["impression"],
            indication=row["indication"],
            coded_findings=mesh.coded_findings(row["mesh"]),
            code_terms=mesh.code_terms(row["mesh"]),
        )
        for uid, row in rows.items()
    ]
    warnings = []
    if orphans := images.keys() - rows.keys():
        warnings.append(
            tr("{}: studies left out for want of a report: {}").format(projections, len(orphans))
        )
    return assemble(folder, studies, CREDIT, warnings)


def _images_by_study(path: Path) -> dict[str, list[CollectionImage]]:
    table = read_table_file(path, ("uid", "filename", "projection"))
    folder = path.parent / "images"
    files = files_by_name([folder / "images_normalized", folder, path.parent / "images_normalized"])
    pictures, images = IuPictures(path.parent), defaultdict(list)
    for name, row in rows_by(table, "filename").items():
        # Smaller copies of the collection keep its tables, but store the pictures as JPEG.
        jpeg = f"{PurePath(name).stem}.jpg"
        file = files.get(name.lower()) or files.get(jpeg.lower()) or pictures.named(name)
        view = _VIEWS.get(row["projection"].lower(), View.UNKNOWN)
        images[str(row.whole_number("uid"))].append(CollectionImage(file or folder / name, view))
    return images


def splits_beside(folder: Path) -> dict[str, str]:
    """By uid, from the optional split.csv."""
    if not (path := _table_beside(folder, "split")):
        return {}
    rows = rows_by(read_table_file(path, ("uid", "split")), "uid", Row.whole_number)
    return {uid: stated_split(row) for uid, row in rows.items()}


def _table_beside(folder: Path, stem: str) -> Path | None:
    files = files_by_name([folder])
    return files.get(f"{stem}.csv") or files.get(f"{stem}.xlsx")
