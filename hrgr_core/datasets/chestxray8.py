"""NIH's ChestX-ray8 and ChestX-ray14: labelled frontal images without reports."""

from pathlib import Path, PurePath

from hrgr_core.datasets.assembly import assemble, files_by_name, rows_by
from hrgr_core.datasets.collection import Collection, CollectionImage, CollectionStudy
from hrgr_core.datasets.splits import stated_split
from hrgr_core.imaging.views import View
from hrgr_core.tables import Row, Table
from hrgr_core.translation import tr

FILE_PATTERN = "data_entry*.csv"
COLUMNS = ("image index", "finding labels", "patient id")
CREDIT = (
    'ChestX-ray8: Wang et al., "ChestX-ray8: Hospital-scale Chest X-ray Database and Benchmarks on '
    'Weakly-Supervised Classification and Localization of Common Thorax Diseases", CVPR 2017. '
    "Provided by the NIH Clinical Center."
)
_NORMAL = "no finding"
_FINDINGS = {
    "atelectasis": "atelectasis",
    "cardiomegaly": "cardiomegaly",
    "consolidation": "opacity",
    "edema": "edema",
    "effusion": "effusion",
    "emphysema": "hyperinflation",
    "fibrosis": "interstitial",
    "hernia": "hiatal_hernia",
    "infiltration": "opacity",
    "mass": "mass",
    "nodule": "nodule",
    "pleural thickening": "pleural_thickening",
    "pneumonia": "opacity",
    "pneumothorax": "pneumothorax",
}


def read(table: Table) -> Collection:
    folder = table.path.parent
    # NIH's archives all unpack into images/; the Kaggle copy keeps one folder for each.
    files = files_by_name([folder / "images", *sorted(folder.glob("images*/images")), folder])
    studies = [
        _study(row, files.get(name.lower(), folder / "images" / name))
        for name, row in rows_by(table, "image index").items()
    ]
    return assemble(table.path, studies, CREDIT)


def _study(row: Row, image: Path) -> CollectionStudy:
    labels = _labels(row)
    findings = frozenset(_FINDINGS[label] for label in labels - {_NORMAL})
    return CollectionStudy(
        id=PurePath(row["image index"]).stem,
        patient=str(row.whole_number("patient id")),
        split=stated_split(row),
        images=(CollectionImage(image, View.FRONTAL),),
        coded_findings=findings if labels else None,
        code_terms=labels,
    )


def _labels(row: Row) -> frozenset[str]:
    names = row["finding labels"].lower().replace("_", " ").split("|")
    labels = frozenset(" ".join(name.split()) for name in names) - {""}
    # Dropping a label would teach the model that the image is normal.
    if unknown := labels - _FINDINGS.keys() - {_NORMAL}:
        raise row.error(
            tr("has the label {}, which is not one of ChestX-ray8's").format(repr(min(unknown)))
        )
    return labels
