"""NIH's ChestX-ray8 and ChestX-ray14: labelled frontal images without reports."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

import msgspec

from hrgr_core.datasets.assembly import assemble_collection, files_by_name, row_split, rows_by
from hrgr_core.datasets.collection import Collection, CollectionImage, CollectionStudy, Outline
from hrgr_core.errors import FileError, unreadable
from hrgr_core.imaging.views import View
from hrgr_core.io.tables import Row, Table, read_table
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.translation import tr

FILE_PATTERN = "data_entry*.csv"
COLUMNS = ("image index", "finding labels", "patient id")
CREDIT = (
    'ChestX-ray8: Wang et al., "ChestX-ray8: Hospital-scale Chest X-ray Database and Benchmarks on '
    'Weakly-Supervised Classification and Localization of Common Thorax Diseases", CVPR 2017. '
    "Provided by the NIH Clinical Center."
)
_OUTLINES_CREDIT = (
    "The ChestX-Det outlines are the work of Deepwise's radiologists: Lian et al., IEEE TMI 2021 "
    "(Apache-2.0)."
)
_EXPERTS_CREDIT = (
    "Thresholds were chosen with the radiologists' readings of Nabulsi et al., Scientific Reports "
    "2021; no weight was fitted to them."
)
_NORMAL = "no finding"
_FINDINGS = {
    "atelectasis": "atelectasis",
    "cardiomegaly": "cardiomegaly",
    "consolidation": "opacity",
    "edema": "edema",
    "effusion": "effusion",
    "fibrosis": "scarring",
    "hernia": "hiatal_hernia",
    "mass": "mass",
    "nodule": "nodule",
    "pleural thickening": "pleural_thickening",
    "pneumonia": "opacity",
    "pneumothorax": "pneumothorax",
}
# The labels were mined from reports. `Emphysema` is often gas in the chest wall, and `Infiltration`
# is too often wrong to teach opacity, so each only keeps a finding from being learned as absent.
_VAGUE = {"emphysema": "hyperinflation", "infiltration": "opacity"}
_BY_RADIOLOGISTS = _FINDINGS | {
    "calcification": "granuloma",
    "diffuse nodule": "nodule",
    "fracture": "fracture",
    "infiltrate": "opacity",
    "infiltration": "opacity",
}
_NOT_IN_CHESTX_DET = frozenset({"edema", "hiatal_hernia"})
_BOX_COLUMNS = ("image index", "finding label", "bbox [x", "y", "w", "h]")
_BOXES_SIDE = 1024


@dataclass(frozen=True)
class _Region:
    """One line of regions.jsonl."""

    film: str
    source: str
    label: str
    box: tuple[float, float, float, float]
    polygon: tuple[tuple[float, float], ...] | None = None


def read(table: Table) -> Collection:
    """Read the table, with the outlines and the radiologists' labels that lie beside it."""
    folder = table.path.parent
    # NIH's archives all unpack into images/; the Kaggle copy keeps one folder for each.
    named = files_by_name([folder / "images", *sorted(folder.glob("images*/images")), folder])
    # A copy may hold the films in another format, under the same stems.
    files = {PurePath(name).stem: file for name, file in named.items()} | named
    outlines, experts = _read_outlines(named), _read_expert_labels(named)
    studies = []
    for name, row in rows_by(table, "image index").items():
        film = PurePath(name).stem
        image = files.get(name.lower()) or files.get(film.lower(), folder / "images" / name)
        studies.append(_study(row, image, outlines.get(film, ()), experts.get(film, {})))
    has_chestx_det = any(o.complete for each in outlines.values() for o in each)
    credits = [CREDIT, _OUTLINES_CREDIT * has_chestx_det, _EXPERTS_CREDIT * bool(experts)]
    return assemble_collection(table.path, studies, " ".join(filter(None, credits)))


def _study(
    row: Row, image: Path, outlines: Sequence[Outline], experts: Mapping[str, bool]
) -> CollectionStudy:
    labels = _labels(row)
    mined = {_FINDINGS[label] for label in labels & _FINDINGS.keys()}
    doubtful = {_VAGUE[label] for label in labels & _VAGUE.keys()}
    present = {outline.finding for outline in outlines}
    known = set(_FINDINGS.values())
    if row["chestx det"] == "1":
        # Radiologists outlined all that they saw, so a mined label that they left out is in doubt.
        # A mined pneumothorax that they left out is absent: such a film shows only its drain.
        # They drew most atelectasis as consolidation.
        known |= set(_BY_RADIOLOGISTS.values())
        present |= mined & (_NOT_IN_CHESTX_DET | {"atelectasis"})
        doubtful |= (mined - {"pneumothorax"}) | (
            {"atelectasis"} if "opacity" in present else set()
        )
    else:
        present |= mined
    projection = row["view position"].upper()
    return CollectionStudy(
        id=PurePath(row["image index"]).stem,
        patient=str(row.whole_number("patient id")),
        split=row_split(row),
        images=(CollectionImage(image, View.FRONTAL, projection, tuple(outlines)),),
        coded_findings=frozenset(present) if labels else None,
        code_terms=labels,
        unknown_findings=frozenset(FINDINGS) - (known - doubtful) - present,
        expert_labels=tuple(sorted(experts.items())),
    )


def _labels(row: Row) -> frozenset[str]:
    names = row["finding labels"].lower().replace("_", " ").split("|")
    labels = frozenset(" ".join(name.split()) for name in names) - {""}
    # Dropping a label would teach the model that the image is normal.
    if unknown := labels - _FINDINGS.keys() - _VAGUE.keys() - {_NORMAL}:
        raise row.error(
            tr("has the label {}, which is not one of ChestX-ray8's").format(repr(min(unknown)))
        )
    return labels


def _read_outlines(files: Mapping[str, Path]) -> dict[str, list[Outline]]:
    """Return each film's outlines, from regions.jsonl or else from NIH's own list of boxes."""
    regions: list[_Region] = []
    if path := files.get("regions.jsonl"):
        try:
            regions = msgspec.json.Decoder(_Region).decode_lines(path.read_bytes())
        except OSError as error:
            raise unreadable(path, error) from error
        except msgspec.DecodeError as error:
            raise FileError(path, tr("the file is damaged ({})").format(error)) from error
    elif path := files.get("bbox_list_2017.csv"):
        regions = [_box(row) for row in read_table(path, _BOX_COLUMNS).rows]
    outlines = defaultdict(list)
    for region in regions:
        if finding := _BY_RADIOLOGISTS.get(region.label.lower()):
            left, top, right, bottom = region.box
            corners = region.polygon or ((left, top), (right, top), (right, bottom), (left, bottom))
            outlines[region.film].append(Outline(finding, corners, region.source == "chestx-det"))
    return outlines


def _box(row: Row) -> _Region:
    try:
        x, y, width, height = (float(row[name]) / _BOXES_SIDE for name in _BOX_COLUMNS[2:])
    except ValueError:
        raise row.error(tr("has a box that is not four numbers")) from None
    film = PurePath(row["image index"]).stem
    return _Region(film, "nih", row["finding label"], (x, y, x + width, y + height))


def _read_expert_labels(files: Mapping[str, Path]) -> dict[str, dict[str, bool]]:
    path = files.get("expert_labels.csv")
    labels: dict[str, dict[str, bool]] = defaultdict(dict)
    for row in read_table(path, ("image id", "abnormal")).rows if path else ():
        seen = labels[PurePath(row["image id"]).stem]
        for name, finding in _BY_RADIOLOGISTS.items():
            if answer := row[name].upper():
                seen[finding] = seen.get(finding, False) or answer == "YES"
    return labels
