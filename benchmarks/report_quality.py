"""Scores a model's drafts of IU X-Ray, beside drafts that need no model.

    python -m benchmarks.report_quality IU_XRAY_FOLDER [--cache DIR]

The tables are printed as Markdown.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.figures import Figure, at_least, at_most, observed, report
from hrgr_app.cli.output import progress_bar
from hrgr_core.datasets.loading import read_collection
from hrgr_core.evaluation import baselines
from hrgr_core.evaluation.comparison import Comparison, SystemScores
from hrgr_core.evaluation.findings import FindingCounts
from hrgr_core.model.bundle import load_model
from hrgr_core.model.settings import Variant
from hrgr_resources import STARTER_MODEL

NAMES = {
    Variant.GENERATION: "Generation",
    Variant.HRG: "HRG",
    Variant.HRGR: "HRGR-Agent",
    Variant.RETRIEVAL: "Retrieval",
}
COLUMNS = {
    "bleu1": "BLEU-1",
    "bleu4": "BLEU-4",
    "rouge_l": "ROUGE-L",
    "cider": "CIDEr",
    "finding_f1": "Finding F1",
    "normals_left_clean": "Normals clean",
    "term_precision": "Term precision",
    "term_false_positives": "AFP",
}
MIN_GAINS = {"bleu4": 0.0}
# The targets for findings are set on these twelve, whether or not a model assesses them.
TARGET_FINDINGS = (
    *("cardiomegaly", "opacity", "atelectasis", "effusion", "edema", "low_volumes"),
    *("hyperinflation", "aorta", "granuloma", "degenerative", "scarring", "device"),
)


def score_table(comparisons: Sequence[Comparison]) -> str:
    """Return each system's scores as Markdown. They are means, if it was compared several times."""
    rows = [["Model", *COLUMNS.values(), "Retrieved", "Distinct"]]
    for name in comparisons[0].systems:
        runs = [each.systems[name] for each in comparisons]
        scores = [f"{fmean(run.scores[key].value for run in runs):.3f}" for key in COLUMNS]
        shares = [run.retrieval_share for run in runs if run.retrieval_share is not None]
        distinct = f"{fmean(run.distinct_drafts for run in runs):.0f}"
        rows.append([name, *scores, f"{fmean(shares):.0%}" if shares else "", distinct])
    return _markdown(rows)


def finding_table(system: SystemScores, not_assessed: Sequence[str]) -> str:
    rows = [["Finding", "Studies", "AUC", "Precision", "Recall"]]
    for name, counts in system.by_finding.items():
        auc = f"{system.auc[name]:.2f}" if name in system.auc else ""
        found = [f"{counts.precision:.2f}", f"{counts.recall:.2f}"]
        found = ["not assessed", ""] if name in not_assessed else found
        rows.append([name.replace("_", " "), str(counts.true), auc, *found])
    return _markdown(rows)


def against_targets(system: SystemScores, studies: int) -> Iterator[Figure]:
    for key, least in MIN_GAINS.items():
        gain = system.gains[key]
        interval = f"95% interval {gain.low:+.3f} to {gain.high:+.3f}"
        yield at_least(f"{COLUMNS[key]} over the constant report", gain.value, least, note=interval)
    yield at_least("Normals left clean", system.scores["normals_left_clean"].value, 0.84)
    yield at_most("Studies declined", 100 * system.declined / studies, 1, "%")
    counts = FindingCounts.pooled([system.by_finding[name] for name in TARGET_FINDINGS])
    yield at_least("Finding F1, over the twelve with targets", counts.f1, 0.46)
    aucs = [system.auc[name] for name in TARGET_FINDINGS if name in system.auc]
    yield at_least("Their mean AUC", fmean(aucs) if aucs else 0.0, 0.865)
    yield observed("Finding F1, over all findings", system.scores["finding_f1"].value)


def _markdown(rows: list[list[str]]) -> str:
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("collection", type=Path)
    parser.add_argument("--cache", type=Path, help="keeps the image features for later runs")
    parser.add_argument("--model", type=Path, default=STARTER_MODEL)
    parser.add_argument("--split", default="test")
    options = parser.parse_args()
    collection, model = read_collection(options.collection), load_model(options.model)
    with progress_bar() as on_progress:
        ours = baselines.evaluate_model(
            model, collection, options.split, cache=options.cache, on_progress=on_progress
        )
    scores = ours.systems[baselines.MODEL]
    print(score_table([ours]), end="\n\n")
    print(finding_table(scores, model.manifest.not_assessed), end="\n\n")
    return report(against_targets(scores, ours.studies))


if __name__ == "__main__":
    sys.exit(main())
