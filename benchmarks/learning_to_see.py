"""Measures what fine-tuning learns to see, through the `hrgr` command. Linux or macOS.

    python -m benchmarks.learning_to_see IU_XRAY_FOLDER NIH_FOLDER --work DIR [PART...]

hospital: a parent that was trained on IU alone learns from 2,000 NIH train films. Their reports are
composed from their labels, and their outlines are boxes. The parent is trained first, in about ten
minutes, unless DIR/parent holds it.
shape, unboxed: the starter learns a faint shape that is planted on 40 of 160 normal NIH val films,
with boxes and without. It is scored on other patients' films.
shuffled, normal: that parent learns from NIH reports of the wrong patients, and from normal ones.
"""

import argparse
import random
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks import made_up_sites as made_up
from benchmarks.figures import Figure, at_least, at_most, judged, observed, report
from benchmarks.iu_site import Run, Site
from hrgr_core.datasets.collection import Collection, CollectionStudy
from hrgr_core.datasets.loading import read_collection
from hrgr_core.evaluation.findings import FindingStatistics, roc_auc
from hrgr_core.model.manifest import GRAVE
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.nlp.languages import language

ENGLISH = language("en")
PARENT_OPTIONS = (
    *("--set", "encoder.epoch_sizes=128,128,128,192", "--set", "encoder.average_decay=0.98"),
    *("--set", "input_check.steps=1", "--set", "input_check.learning_rate=0.0001"),
    *("--epochs", "3", "--rl-epochs", "0"),
)
SCORED = ("pneumothorax", "effusion", "opacity", "atelectasis", "cardiomegaly", "mass", "nodule")
"""The findings of which the radiologists' readings have enough cases."""
MIN_AUC_GAIN, MAX_F1_LOSS = 0.04, 0.02
MIN_RECALL, FALSE_ALARMS, MIN_PLACED, MAX_SECONDS = 0.8, 0.05, 0.9, 600


class OnNih(NamedTuple):
    """Scores against the majority of three radiologists."""

    auc: float
    f1: float
    denied: float
    """The share of the grave findings that a draft neither states nor asks about."""


class Bench:
    def __init__(self, iu: Collection, nih: Collection, options: argparse.Namespace) -> None:
        self._iu, self._nih, self._work = iu, nih, options.work
        self._split, self._shape, self._seed = options.split, options.shape, options.seed
        self._train = [s for s in nih.split("train") if s.coded_findings is not None]
        random.Random(self._seed).shuffle(self._train)
        self._read = [study for study in nih.split(self._split) if study.expert_labels]
        self._coded = [s for s in iu.split(self._split) if ENGLISH.sentences(s.findings)]

    def hospital(self) -> Iterator[Figure]:
        site, run = self._tuned("hospital", self._train[:2000])
        before, after = self._parent_on_nih, self._on_nih(site)
        note = f"{before.auc:.3f} to {after.auc:.3f}"
        yield at_least("NIH mean AUC, gain", after.auc - before.auc, MIN_AUC_GAIN, note=note)
        yield observed("  NIH finding F1", f"{before.f1:.3f} to {after.f1:.3f}")
        yield observed("  Grave findings passed over", f"{before.denied:.3f} to {after.denied:.3f}")
        (old, old_auc), (new, new_auc) = self._on_iu(self._parent_site), self._on_iu(site)
        yield at_most("IU finding F1, loss", old - new, MAX_F1_LOSS, note=f"{old:.3f} to {new:.3f}")
        yield observed("  IU mean AUC", f"{old_auc:.3f} to {new_auc:.3f}")
        yield judged("Verdict", run.verdict, "better", run.verdict == "better", run.reason)
        yield observed("  Processor time", run.processor_seconds, "s")
        yield observed("  Peak memory", run.peak_bytes / 1e9, "GB")

    def shape(self) -> Iterator[Figure]:
        run, found, placed = self._learn_shape(site := self._site("shape"), boxes=True)
        yield at_least("Planted shape with boxes: recall at 5% false", found[0], MIN_RECALL)
        yield observed(
            "  Stated in drafts: recall, false alarms", "{1:.3f}, {2:.3f}".format(*found)
        )
        yield at_least("  Stated with its peak in the box, and its side", placed, MIN_PLACED)
        yield observed("  Verdict", run.verdict, note=run.reason)
        before, after = self._on_nih(self._site("starter")), self._on_nih(site)
        yield observed("  NIH mean AUC of the others", f"{before.auc:.3f} to {after.auc:.3f}")
        yield observed("  Grave findings passed over", f"{before.denied:.3f} to {after.denied:.3f}")
        # What one core computes in this time, two do in no more.
        yield at_most("  Processor time", run.processor_seconds, MAX_SECONDS, "s")

    def unboxed(self) -> Iterator[Figure]:
        run, found, placed = self._learn_shape(self._site("unboxed"), boxes=False)
        yield observed("Planted shape from text alone: recall at 5% false", found[0])
        yield observed(
            "  Stated in drafts: recall, false alarms", "{1:.3f}, {2:.3f}".format(*found)
        )
        yield observed("  Stated with its peak in the box, and its side", placed)
        yield observed("  Verdict", run.verdict, note=run.reason)

    def shuffled(self) -> Iterator[Figure]:
        studies = self._train[:400]
        moved = [
            replace(other, id=s.id, patient=s.patient, images=(replace(s.images[0], outlines=()),))
            for s, other in zip(studies, studies[1:] + studies[:1], strict=True)
        ]
        yield self._not_made_worse("Shuffled reports", moved)

    def normal(self) -> Iterator[Figure]:
        normal = [s for s in self._train if s.code_terms == {"no finding"} and not s.coded_findings]
        yield self._not_made_worse("Only normal reports", normal[:400])

    def _not_made_worse(self, name: str, studies: Sequence[CollectionStudy]) -> Figure:
        site, run = self._tuned(name, studies)
        auc, f1, denied = np.subtract(self._on_nih(site), self._parent_on_nih)
        is_met = run.verdict == "worse" or (min(auc, f1) >= -0.005 and denied <= 0)
        note = f"AUC {auc:+.3f}, F1 {f1:+.3f}, passed over {denied:+.3f}. {run.reason}"
        return judged(name, run.verdict, "no loss, or worse", is_met, note)

    def _learn_shape(self, site: Site, *, boxes: bool) -> tuple[Run, tuple[float, ...], float]:
        """Return the run; the recall at 5% false and the drafts' own two rates; and the placed."""
        normal = [s for s in self._nih.split("val") if s.code_terms == {"no finding"}]
        sharp = list(filter(made_up.is_sharp, normal))
        random.Random(self._seed).shuffle(sharp)
        own = {study.patient for study in sharp[:160]}
        pool = filter(made_up.is_sharp, self._nih.split(self._split))
        others = [study for study in pool if study.patient not in own]
        films = self._work / f"{self._shape}-{self._seed}-{self._split}"
        signed = made_up.with_planted_shapes(sharp[:160], 40, self._shape, films, self._seed)
        unseen = made_up.with_planted_shapes(others[:300], 100, self._shape, films, self._seed + 1)
        site.hrgr("findings", "add", made_up.FINDING_NAME, "--sentence", made_up.FINDING_SENTENCE)
        site.sign(signed, boxes=boxes)
        site.activate(run := site.fine_tune())

        drafts = site.draft_records(unseen)
        truth = np.array([bool(study.images[0].outlines) for study in unseen])
        scores = np.array([draft["probabilities"].get(made_up.FINDING, 0) for draft in drafts])
        stated = np.array([made_up.FINDING_NAME in draft["findings"] for draft in drafts])
        recall = np.mean(scores[truth] > np.quantile(scores[~truth], 1 - FALSE_ALARMS))
        hits = np.flatnonzero(stated & truth)
        placed = sum(_is_placed(unseen[at], drafts[at]) for at in hits) / max(len(hits), 1)
        return run, (recall, stated[truth].mean(), stated[~truth].mean()), placed

    def _tuned(self, name: str, studies: Sequence[CollectionStudy]) -> tuple[Site, Run]:
        site = self._site(name, self._parent)
        site.sign([made_up.with_composed_report(study) for study in studies], boxes=True)
        site.activate(run := site.fine_tune())
        return site, run

    def _site(self, name: str, parent: Path | None = None) -> Site:
        folder = self._work / "sites" / name.replace(" ", "-")
        shutil.rmtree(folder, ignore_errors=True)
        site = Site(folder, self._work)
        if parent:
            site.use_model(parent)
        return site

    @cached_property
    def _parent(self) -> Path:
        folder: Path = self._work / "parent"
        if not folder.exists():
            command = [sys.executable, "-m", "hrgr_app.cli", "train", str(self._iu.path)]
            subprocess.run([*command, "--out", str(folder), *PARENT_OPTIONS], check=True)
        return folder

    @cached_property
    def _parent_site(self) -> Site:
        return self._site("parent", self._parent)

    @cached_property
    def _parent_on_nih(self) -> OnNih:
        return self._on_nih(self._parent_site)

    def _on_nih(self, site: Site) -> OnNih:
        drafts = site.draft_records(self._read, "nih")
        truth = [{f for f, is_there in s.expert_labels if is_there} for s in self._read]
        stated = [stated_findings(draft["findings"], ENGLISH) for draft in drafts]
        is_denied = [
            finding not in said and finding not in draft["open"]
            for true, said, draft in zip(truth, stated, drafts, strict=True)
            for finding in true.intersection(GRAVE)
        ]
        return OnNih(
            _mean_auc(drafts, truth),
            FindingStatistics(stated, truth, SCORED).scores()["finding_f1"],
            statistics.mean(is_denied),
        )

    def _on_iu(self, site: Site) -> tuple[float, float]:
        """Return the finding F1 and the mean AUC against the collection's codes."""
        drafts = site.draft_records(self._coded, "iu")
        stated = [stated_findings(draft["findings"], ENGLISH) for draft in drafts]
        truth = [study.coded_findings or frozenset() for study in self._coded]
        f1 = FindingStatistics(stated, truth, FINDINGS).scores()["finding_f1"]
        return f1, _mean_auc(drafts, truth)


def _mean_auc(drafts: Sequence[dict[str, Any]], truth: Sequence[Set[str]]) -> float:
    aucs = (
        roc_auc([f in t for t in truth], [draft["probabilities"].get(f, 0) for draft in drafts])
        for f in SCORED
    )
    return statistics.mean(auc for auc in aucs if auc is not None)


def _is_placed(study: CollectionStudy, draft: dict[str, Any]) -> bool:
    left, top, right, bottom = made_up.bounds(study.images[0].outlines[0])
    side = "left" if left > 0.5 else "right"
    return any(
        left <= region["x"] <= right and top <= region["y"] <= bottom and region["side"] == side
        for region in draft["regions"]
        if region["finding"] == made_up.FINDING
    )


def main() -> int:
    parts = ("hospital", "shape", "unboxed", "shuffled", "normal")
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("iu", type=Path)
    parser.add_argument("nih", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}")
    parser.add_argument("--work", type=Path, required=True, help="for features and workspaces")
    parser.add_argument("--split", default="test", help="`val` keeps the test splits unseen")
    parser.add_argument("--shape", choices=made_up.SHAPES, default="ring")
    parser.add_argument("--seed", type=int, default=0, help="for the choice of films")
    options = parser.parse_intermixed_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)!r}")
    bench = Bench(read_collection(options.iu), read_collection(options.nih), options)
    return report(figure for part in options.parts or parts for figure in getattr(bench, part)())


if __name__ == "__main__":
    sys.exit(main())
