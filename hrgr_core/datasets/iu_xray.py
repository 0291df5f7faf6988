"""The Indiana University chest X-ray collection, in the layout of its Kaggle copy."""

from collections import defaultdict
from pathlib import Path, PurePath

from hrgr_core.datasets import mesh
from hrgr_core.datasets.assembly import assemble, files_by_name, rows_by
from hrgr_core.datasets.collection import Collection, CollectionImage, CollectionStudy
from hrgr_core.datasets.splits import stated_split
from hrgr_core.imaging.views import View
from hrgr_core.tables import Row, Table, read_table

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
    beside = files_by_name([folder])
    projections = beside.get("indiana_projections.csv", folder / "indiana_projections.csv")
    images = _images_by_study(projections)
    splits = _splits_by_study(beside["split.csv"]) if "split.csv" in beside else {}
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
        warnings.append(f"{projections}: studies left out for want of a report: {len(orphans)}")
    return assemble(folder, studies, CREDIT, warnings)


def _images_by_study(path: Path) -> dict[str, list[CollectionImage]]:
    table = read_table(path, ("uid", "filename", "projection"))
    folder = path.parent / "images"
    files = files_by_name([folder / "images_normalized", folder, path.parent / "images_normalized"])
    images = defaultdict(list)
    for name, row in rows_by(table, "filename").items():
        # Smaller copies of the collection keep its tables, but store the pictures as JPEG.
        jpeg = f"{PurePath(name).stem}.jpg"
        file = files.get(name.lower()) or files.get(jpeg.lower()) or folder / name
        view = _VIEWS.get(row["projection"].lower(), View.UNKNOWN)
        images[str(row.whole_number("uid"))].append(CollectionImage(file, view))
    return images


def _splits_by_study(path: Path) -> dict[str, str]:
    rows = rows_by(read_table(path, ("uid", "split")), "uid", Row.whole_number)
    return {uid: stated_split(row) for uid, row in rows.items()}
