"""Judges a model's drafts against radiologists: findings, denials, places, the ratio and stability.

    python -m benchmarks.film_quality --nih FOLDER --iu FOLDER --masks FILMS.csv [--split val]

Each collection is optional. On NIH, the truth is the radiologists' labels and outlines that lie
beside its table. Everything but the AUC and the peak is judged by the draft's text, as the labeller
reads it.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from benchmarks.figures import Figure, at_least, at_most, observed, report
from hrgr_core.datasets.collection import CollectionStudy
from hrgr_core.datasets.loading import read_collection
from hrgr_core.drafts import Draft
from hrgr_core.evaluation.findings import roc_auc
from hrgr_core.io.tables import read_table
from hrgr_core.model.bundle import load_model
from hrgr_core.model.drafter import Drafter
from hrgr_core.model.manifest import GRAVE
from hrgr_resources import STARTER_MODEL

# Those that the radiologists labelled often enough. Edema is counted, but has too few for an AUC.
JUDGED = ("pneumothorax", "mass", "nodule", "effusion", "opacity", "atelectasis", "cardiomegaly")
LEAST_AUCS = {"pneumothorax": 0.92, "mass": 0.89, "nodule": 0.72}
FILMS_TO_CHANGE = 100
Greys = NDArray[np.uint8]
CHANGES: dict[str, Callable[[Greys], Greys]] = {
    "a black border": lambda film: np.pad(film, len(film) // 5),
    "a white border": lambda film: np.pad(film, len(film) // 8, constant_values=255),
    "a mirror": np.fliplr,
    "a quarter turn": np.rot90,
}


def draft_of(drafter: Drafter, study: CollectionStudy) -> Draft:
    return drafter.draft([image.path for image in study.images])


def against_labels(
    drafter: Drafter, read: Sequence[tuple[CollectionStudy, Draft]]
) -> Iterator[Figure]:
    truths = [{name for name, seen in study.expert_labels if seen} for study, _ in read]
    drafts, counted = [draft for _, draft in read], {*JUDGED, "edema"}
    aucs = {
        name: roc_auc([name in t for t in truths], [d.probabilities.get(name, 0) for d in drafts])
        or 0.0
        for name in JUDGED
    }
    yield at_least(f"NIH: mean AUC on {len(read)} films", fmean(aucs.values()), 0.885)
    for name, auc in aucs.items():
        title = f"NIH: AUC of {name}"
        yield at_least(title, auc, LEAST_AUCS[name]) if name in LEAST_AUCS else observed(title, auc)
    pairs = [(t & counted, counted & {*d.described}) for t, d in zip(truths, drafts, strict=True)]
    hits = sum(len(true & said) for true, said in pairs)
    yield at_least("NIH: finding F1", 2 * hits / sum(len(t) + len(s) for t, s in pairs), 0.62)
    normal = [draft for truth, draft in zip(truths, drafts, strict=True) if not truth]
    yield at_least(
        "NIH: normals clean", fmean(counted.isdisjoint(d.described) for d in normal), 0.85
    )
    yield observed("NIH: normals with no question", fmean(not d.open for d in normal))
    denied = [
        any(name in drafter.language.parse(each.text).assumed_absent for each in draft.sentences)
        and name not in draft.described
        for truth, draft in zip(truths, drafts, strict=True)
        for name in truth.intersection(GRAVE)
    ]
    yield at_most("NIH: grave findings denied", fmean(denied), 0.1, note=f"of {len(denied)}")


def against_outlines(
    drafter: Drafter, drafted: Sequence[tuple[CollectionStudy, Draft]]
) -> Iterator[Figure]:
    inside, sides = [], []
    for study, draft in drafted:
        for name in set(JUDGED) - {"cardiomegaly"}:
            shapes = [np.array(o.polygon) for o in study.images[0].outlines if o.finding == name]
            if not shapes:
                continue
            for region in (each for each in draft.regions if each.finding == name):
                peak = np.array([region.x, region.y])
                inside.append(any(((s.min(0) <= peak) & (peak <= s.max(0))).all() for s in shapes))
            centres = [(shape[:, 0].min() + shape[:, 0].max()) / 2 for shape in shapes]
            true = "right" if max(centres) < 0.45 else "left" if min(centres) > 0.55 else None
            if true and name in draft.described:
                mentions = (
                    m for s in draft.sentences for m in drafter.language.parse(s.text).mentions
                )
                said = {side for m in mentions if m.finding == name for side in m.sides}
                sides.append(said == {true} if said in ({"left"}, {"right"}) else None)
    given = [is_right for is_right in sides if is_right is not None]
    yield at_least(
        "NIH: peak inside the outline", fmean(inside or [0]), 0.7, note=f"of {len(inside)}"
    )
    yield at_least(
        "NIH: side given", len(given) / max(len(sides), 1), 0.65, note=f"of {len(sides)}"
    )
    yield at_least("NIH: side right", fmean(given or [0]), 0.9)


def stability(
    drafter: Drafter, drafted: Sequence[tuple[CollectionStudy, Draft]]
) -> Iterator[Figure]:
    chosen = drafted[:: max(len(drafted) // FILMS_TO_CHANGE, 1)][:FILMS_TO_CHANGE]
    with tempfile.TemporaryDirectory() as folder:
        for name, change in CHANGES.items():
            same = []
            for study, draft in chosen:
                path = Path(folder, f"{study.id} {name}.png")
                with Image.open(study.images[0].path) as film:
                    Image.fromarray(change(np.asarray(film.convert("L")))).save(path)
                changed = drafter.draft([path])
                same.append(
                    (changed.described, changed.declined) == (draft.described, draft.declined)
                )
            yield at_least(
                f"The same findings with {name}", fmean(same), 0.9, note=f"of {len(same)}"
            )


def on_nih(drafter: Drafter, folder: Path, split: str) -> Iterator[Figure]:
    studies = read_collection(folder).split(split)
    judged = (s for s in studies if s.images and (s.expert_labels or s.images[0].outlines))
    drafted = [(study, draft_of(drafter, study)) for study in judged]
    yield from against_labels(drafter, [pair for pair in drafted if pair[0].expert_labels])
    yield from against_outlines(drafter, drafted)
    yield from stability(drafter, drafted)


def on_iu(drafter: Drafter, folder: Path, split: str) -> Iterator[Figure]:
    studies = [s for s in read_collection(folder).split(split) if s.coded_findings is not None]
    drafted = [(study, draft_of(drafter, study)) for study in studies]
    settled = [not draft.open for study, draft in drafted if study.code_terms == {"normal"}]
    yield at_least("IU: normals with no question", fmean(settled), 0.8, note=f"of {len(settled)}")
    measured = [
        ("cardiomegaly" in (study.coded_findings or ()), draft.cardiothoracic_ratio.ratio)
        for study, draft in drafted
        if draft.cardiothoracic_ratio
    ]
    auc = (roc_auc(*zip(*measured, strict=True)) if measured else None) or 0.0
    note = f"measured on {len(measured)} of {len(drafted)}"
    yield at_least("IU: AUC of the ratio for cardiomegaly", auc, 0.9, note=note)


def on_masks(drafter: Drafter, table: Path, split: str) -> Iterator[Figure]:
    rows = read_table(table, ("film", "cardiothoracic ratio")).rows
    truth = {row["film"]: float(row["cardiothoracic ratio"]) for row in rows}
    studies = read_collection(table).split(split)
    ratios = ((study, draft_of(drafter, study).cardiothoracic_ratio) for study in studies)
    errors = [abs(ratio.ratio - truth[study.id]) for study, ratio in ratios if ratio]
    note = f"measured on {len(errors)} of {len(studies)}"
    yield at_most("The ratio's mean error", fmean(errors or [1]), 0.02, note=note)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parts = {"nih": on_nih, "iu": on_iu, "masks": on_masks}
    for name in parts:
        parser.add_argument(f"--{name}", type=Path)
    parser.add_argument("--model", type=Path, default=STARTER_MODEL)
    parser.add_argument("--split", default="test")
    parser.add_argument("--cache", type=Path, help="for image features")
    options = parser.parse_args()
    drafter = Drafter(load_model(options.model), options.cache)
    given = ((part, getattr(options, name)) for name, part in parts.items())
    return report(f for part, path in given if path for f in part(drafter, path, options.split))


if __name__ == "__main__":
    sys.exit(main())
