"""Trains the paper's variants and baselines on one encoder, and scores them beside a model.

    python -m benchmarks.report_quality IU_XRAY_FOLDER --work DIR

All of them get the model's feature maps, the same sizes, and the same early stopping. The variants
are as the paper has them: mined templates, no findings to go by, and CIDEr as the only reward.
An interrupted run goes on from the checkpoints in DIR. The tables are printed as Markdown.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from benchmarks.captioners.networks import CAPTIONERS
from benchmarks.captioners.training import captioner_drafts
from benchmarks.figures import Figure, at_least, at_most, observed, report
from hrgr_app.cli.output import progress_bar
from hrgr_core.datasets.collection import Collection
from hrgr_core.datasets.loading import read_collection
from hrgr_core.evaluation import baselines
from hrgr_core.evaluation.comparison import Comparison, System, SystemScores, compare
from hrgr_core.evaluation.findings import FindingCounts
from hrgr_core.model.bundle import Model, load_model
from hrgr_core.model.devices import fingerprint
from hrgr_core.model.drafter import Drafter
from hrgr_core.model.settings import PRESETS, Variant, as_variant, overridden
from hrgr_core.progress import OnProgress
from hrgr_core.training.agent_training import train_agent
from hrgr_core.training.checkpoint import RunFolder
from hrgr_core.training.data import load_corpus
from hrgr_core.training.recipe import reported_studies
from hrgr_resources import STARTER_MODEL

# The paper's settings, shrunk to what two CPU cores can train in half an hour.
SETTINGS = overridden(
    PRESETS["paper"],
    {
        "agent.hidden": 256,
        "agent.grid": 4,
        "cross_entropy.epochs": 6,
        "cross_entropy.learning_rate": 2e-3,
        "cross_entropy.patience": 2,
        "reinforce.epochs": 3,
        "reinforce.learning_rate": 2e-4,
    },
)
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


def paper_systems(
    model: Model, collection: Collection, split: str, work: Path, on_progress: OnProgress
) -> dict[str, System]:
    language, records = model.action_space.language, model.manifest.findings
    run = RunFolder(work / "runs")
    run.path.mkdir(parents=True, exist_ok=True)
    scored = baselines.studies_with_findings(collection, split, language)
    # A corpus never holds the test split, so the studies to draft come in as a second one's val.
    to_draft = replace(collection, studies=tuple(replace(s, split="val") for s in scored))
    corpus, to_draft_corpus = (
        load_corpus([each], language, "auto", model.image.side, work, on_progress)
        for each in (collection, to_draft)
    )
    drafted = to_draft_corpus.val
    train, val, test = (
        reported_studies(studies, model.image, records, SETTINGS, work, on_progress=on_progress)
        for studies in (corpus.train, corpus.val, drafted)
    )
    features_id, systems = fingerprint(model.image), {}
    for name, kind in CAPTIONERS.items():
        path = run.checkpoint(name, features_id, SETTINGS)
        texts = captioner_drafts(kind, train, val, test, SETTINGS, path, on_progress)
        by_study = {study.study.id: text for study, text in zip(drafted, texts, strict=True)}
        systems[name] = System([by_study.get(study.id, "") for study in scored])
    for variant, name in NAMES.items():
        settings, findings = as_variant(SETTINGS, variant), model.action_space.findings
        trained = train_agent(train, val, findings, settings, run, features_id, on_progress)
        manifest = replace(model.manifest, settings=settings)
        drafter = Drafter(
            replace(
                model, manifest=manifest, agent=trained.agent, action_space=trained.action_space
            ),
            work,
        )
        drafts = [drafter.draft([image.path for image in study.images]) for study in scored]
        systems[name] = baselines.as_system(drafts, language)
    return systems


def score_table(comparisons: Sequence[Comparison]) -> str:
    rows = [["Model", *COLUMNS.values(), "Retrieved", "Distinct"]]
    for name, system in (item for each in comparisons for item in each.systems.items()):
        scores = [f"{system.scores[key].value:.3f}" for key in COLUMNS]
        share = "" if system.retrieval_share is None else f"{system.retrieval_share:.0%}"
        rows.append([name, *scores, share, str(system.distinct_drafts)])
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
    parser.add_argument("--work", type=Path, required=True, help="for features and checkpoints")
    parser.add_argument("--model", type=Path, default=STARTER_MODEL)
    parser.add_argument("--split", default="test")
    options = parser.parse_args()
    collection, model = read_collection(options.collection), load_model(options.model)
    language = model.action_space.language
    with progress_bar() as on_progress:
        systems = paper_systems(model, collection, options.split, options.work, on_progress)
        ours = baselines.evaluate_model(
            model, collection, options.split, cache=options.work, on_progress=on_progress
        )
    studies = baselines.studies_with_findings(collection, options.split, language)
    papers = compare(systems, studies, language, against=NAMES[Variant.HRGR], resamples=1)
    scores = ours.systems[baselines.MODEL]
    print(score_table([papers, ours]), end="\n\n")
    print(finding_table(scores, model.manifest.not_assessed), end="\n\n")
    return report(against_targets(scores, ours.studies))


if __name__ == "__main__":
    sys.exit(main())
