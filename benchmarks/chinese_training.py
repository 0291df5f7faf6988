"""Trains the paper's four variants on COV-CTR, and scores them beside the commonest report.

    python -m benchmarks.chinese_training COV_CTR/reports.csv --work DIR [--split val]

All four get one small encoder and the same early stopping, and are as the paper has them: mined
templates, no findings to go by, and CIDEr as the only reward. An interrupted run goes on from the
checkpoints in DIR, and a finished one only drafts again.
"""

import argparse
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from benchmarks.figures import judged, report
from benchmarks.report_quality import NAMES, score_table
from hrgr_app.cli.output import progress_bar
from hrgr_core.datasets.collection import Collection
from hrgr_core.datasets.loading import read_collection
from hrgr_core.evaluation.baselines import as_system, constant_report, studies_with_findings
from hrgr_core.evaluation.comparison import System, compare
from hrgr_core.model.bundle import Model, load_model
from hrgr_core.model.devices import fingerprint
from hrgr_core.model.drafter import Drafter
from hrgr_core.model.settings import (
    PRESETS,
    EncoderSettings,
    Variant,
    as_variant,
    for_language,
    overridden,
)
from hrgr_core.progress import OnProgress
from hrgr_core.training.agent_training import train_agent
from hrgr_core.training.checkpoint import RunFolder
from hrgr_core.training.data import load_corpus
from hrgr_core.training.recipe import reported_studies, train_model

# The paper's settings, shrunk to a quarter of an hour on one CPU core.
SETTINGS = overridden(
    replace(
        for_language(PRESETS["paper"], "zh"),
        encoder=EncoderSettings(epoch_sizes=(128,) * 4, average_decay=0.9),
    ),
    {
        "templates.min_frequency": 10,
        "agent.hidden": 128,
        "agent.grid": 4,
        "cross_entropy.epochs": 10,
        "cross_entropy.learning_rate": 4e-3,
        "cross_entropy.patience": 3,
        "reinforce.epochs": 4,
        "reinforce.learning_rate": 3e-4,
    },
)
COMMONEST, CONSTANT = "Commonest report", "Constant report"
TO_BEAT_ON = {"cider": "CIDEr", "bleu4": "BLEU-4"}


def shared_encoder(collection: Collection, work: Path, on_progress: OnProgress) -> Model:
    """Train the shared encoder, in a model whose agent is barely trained and never used."""
    if not (folder := work / "encoder").exists():
        settings = overridden(SETTINGS, {"cross_entropy.epochs": 1, "reinforce.epochs": 0})
        train_model(collection, folder, settings, cache=work, on_progress=on_progress)
    return load_model(folder)


def variant_drafters(
    model: Model, collection: Collection, work: Path, on_progress: OnProgress
) -> dict[str, Drafter]:
    run = RunFolder(work / "runs")
    run.path.mkdir(exist_ok=True)
    language = model.action_space.language
    corpus = load_corpus([collection], language, "auto", model.image.side, work, on_progress)
    train, val = (
        reported_studies(each, model.image, model.manifest.findings, SETTINGS, work)
        for each in (corpus.train, corpus.val)
    )
    drafters, findings, features_id = {}, model.action_space.findings, fingerprint(model.image)
    for variant, name in NAMES.items():
        settings = as_variant(SETTINGS, variant)
        trained = train_agent(train, val, findings, settings, run, features_id, on_progress)
        manifest = replace(model.manifest, settings=settings)
        own = replace(
            model, manifest=manifest, agent=trained.agent, action_space=trained.action_space
        )
        drafters[name] = Drafter(own, work)
    return drafters


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("collection", type=Path)
    parser.add_argument("--work", type=Path, required=True, help="for features and checkpoints")
    parser.add_argument("--split", default="test")
    options = parser.parse_args()
    collection = read_collection(options.collection)
    with progress_bar() as on_progress:
        model = shared_encoder(collection, options.work, on_progress)
        drafters = variant_drafters(model, collection, options.work, on_progress)

    language = model.action_space.language
    studies = studies_with_findings(collection, options.split, language)
    images = [[image.path for image in study.images] for study in studies]
    systems = {
        name: as_system(list(map(drafter.draft, images)), language)
        for name, drafter in drafters.items()
    }
    reports = [study.findings for study in studies_with_findings(collection, "train", language)]
    systems[COMMONEST] = System([Counter(reports).most_common(1)[0][0]] * len(studies))
    systems[CONSTANT] = System([constant_report(reports, language)] * len(studies))
    comparison = compare(systems, studies, language, against=COMMONEST)
    print(f"{len(studies)} {options.split} studies\n\n{score_table([comparison])}\n")
    gains = comparison.systems[NAMES[Variant.HRGR]].gains
    return report(
        judged(
            f"HRGR-Agent's {title} over the commonest report",
            f"{gains[key].value:+.3f}",
            "> 0",
            gains[key].value > 0,
            f"[{gains[key].low:+.3f}, {gains[key].high:+.3f}]",
        )
        for key, title in TO_BEAT_ON.items()
    )


if __name__ == "__main__":
    sys.exit(main())
