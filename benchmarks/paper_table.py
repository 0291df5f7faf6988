"""Repeats the paper's table on IU X-Ray, with its encoder, its baselines and its variants.

    python -m benchmarks.paper_table IU_XRAY_FOLDER NIH_FOLDER --work DIR [--seeds 3] [ROW...]

All rows get the same feature maps, 512 units, and the epoch that is best on val. The variants are
as the paper has them: mined templates, no findings to go by, and CIDEr as the only reward. An
interrupted run goes on from what is in DIR. Once that holds the features, one process can take the
baselines' rows while another takes the variants'. The table is printed as Markdown.
"""

import argparse
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec
import torch
from safetensors.torch import load_file

from benchmarks.figures import Figure, observed, report
from benchmarks.paper import encoder
from benchmarks.paper.baselines import BASELINES, SeenStudy, Splits, baseline_drafts
from benchmarks.report_quality import COLUMNS, NAMES, score_table
from hrgr_app.cli.output import progress_bar
from hrgr_core.datasets.collection import Collection, CollectionStudy
from hrgr_core.datasets.loading import read_collection
from hrgr_core.drafts import Draft, Source
from hrgr_core.evaluation.baselines import as_system, constant_report, studies_with_findings
from hrgr_core.evaluation.comparison import System, compare
from hrgr_core.interop.deidentification.allowlist import Allowlist
from hrgr_core.io.atomic import atomic_write
from hrgr_core.model.conditioning import Conditioning
from hrgr_core.model.decoding import write_reports
from hrgr_core.model.devices import fingerprint
from hrgr_core.model.drafter import draft_sentences
from hrgr_core.model.image_model import ImageModel
from hrgr_core.model.settings import PRESETS, Settings, Variant, as_variant, overridden
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.languages import language
from hrgr_core.progress import OnProgress
from hrgr_core.training.agent_training import ReportedStudy, train_agent
from hrgr_core.training.calibration import observe
from hrgr_core.training.checkpoint import RunFolder, checkpoint_name, save_tensors
from hrgr_core.training.device_choice import choose_device

# With larger batches and rates than the paper's, a CPU converges in a third of its epochs.
SETTINGS = overridden(
    PRESETS["paper"],
    {
        "agent.grid": 4,
        "cross_entropy.epochs": 10,
        "cross_entropy.batch_size": 32,
        "cross_entropy.learning_rate": 1.5e-3,
        "reinforce.batch_size": 32,
        "reinforce.learning_rate": 1e-4,
        "reinforce.patience": 3,
    },
)
ENGLISH = language("en")
BARE_HRG, CONSTANT = "HRG, without post-processing", "Constant report"
ROWS = (*BASELINES, *NAMES.values(), BARE_HRG, CONSTANT)
QUESTIONS = {
    "Retrieval helps": (BARE_HRG, NAMES[Variant.GENERATION]),
    "Reinforcement helps": (NAMES[Variant.HRGR], NAMES[Variant.HRG]),
    "Generation helps": (NAMES[Variant.HRGR], NAMES[Variant.RETRIEVAL]),
}
"""Each is answered by the gain of one row over another."""


def seen_studies(
    model: ImageModel, iu: Collection, split: str, work: Path, on_progress: OnProgress
) -> list[SeenStudy]:
    """Return a split's studies that have findings, with their maps, which are kept in `work`."""
    studies, grid = studies_with_findings(iu, split, ENGLISH), SETTINGS.agent.grid
    path = work / checkpoint_name("maps", fingerprint(model), grid, [s.id for s in studies])
    if not path.exists():
        examples = encoder.examples_of(iu, studies, work, on_progress)
        seen = observe(model, examples, fast=True, grid=grid, on_progress=on_progress)
        pairs = zip(examples, seen, strict=True)
        save_tensors({e.study.id: o.maps for e, o in pairs if o.maps is not None}, path)
    maps, mask = load_file(path), Allowlist().mask
    return [SeenStudy(maps[s.id], mask(s.findings), s.code_terms) for s in studies]


def variant_drafts(
    row: str,
    splits: Splits,
    settings: Settings,
    run: RunFolder,
    features_id: str,
    on_progress: OnProgress,
) -> System:
    """Train one of the agent's variants, and return its drafts.

    Post-processing adds templates, so the two rows that show what retrieval gains are without it.
    """
    variant = next((each for each, name in NAMES.items() if name == row), Variant.HRG)
    settings, free = as_variant(settings, variant), Conditioning()
    train, val = ([ReportedStudy(s.maps, s.report, free) for s in own] for own in splits[:2])
    trained = train_agent(train, val, FINDINGS, settings, run, features_id, on_progress)
    maps, space = torch.stack([study.maps for study in splits.scored]), trained.action_space
    reports = write_reports(
        trained.agent, space, maps, [free] * len(maps), generates=settings.agent.generates
    )
    is_bare = row in QUESTIONS["Retrieval helps"]
    kept = {Source.TEMPLATE, Source.GENERATED} if is_bare else set(Source)
    drafts = (
        Draft(
            "", sentences=tuple(s for s in draft_sentences(each, free, space) if s.source in kept)
        )
        for each in reports
    )
    return replace(as_system(list(drafts), ENGLISH), probabilities=())


def drafts_of(
    row: str, seed: int, splits: Splits, features_id: str, work: Path, on_progress: OnProgress
) -> System:
    """Return one row's drafts for one seed, which are kept in `work`."""
    settings, run = replace(SETTINGS, seed=seed), RunFolder(work / "runs")
    run.path.mkdir(exist_ok=True)
    scored = [study.report for study in splits.scored]
    path = run.checkpoint("drafts", row, features_id, settings, scored).with_suffix(".json")
    if not path.exists():
        print(f"{row}, seed {seed}", file=sys.stderr)
        if row == CONSTANT:
            reports = [study.report for study in splits.train]
            system = System([constant_report(reports, ENGLISH)] * len(scored))
        elif row in BASELINES:
            checkpoint = run.checkpoint(
                row, features_id, seed, settings.agent, settings.cross_entropy
            )
            system = System(baseline_drafts(row, splits, settings, checkpoint, on_progress))
        else:
            system = variant_drafts(row, splits, settings, run, features_id, on_progress)
        atomic_write(path, msgspec.json.encode(system))
    return msgspec.json.decode(path.read_bytes(), type=System)


def answers(
    by_seed: Sequence[Mapping[str, System]], studies: Sequence[CollectionStudy]
) -> Iterator[Figure]:
    """Yield each seed's gain on each of `QUESTIONS`, with a paired 95% interval over studies."""
    for question, pair in QUESTIONS.items():
        if not by_seed[0].keys() >= set(pair):
            continue
        compared = (
            compare({name: systems[name] for name in pair}, studies, ENGLISH, against=pair[1])
            for systems in by_seed
        )
        gains = [each.systems[pair[0]].gains for each in compared]
        for key in ("cider", "bleu4", "finding_f1"):
            mean = sum(each[key].value for each in gains) / len(gains)
            note = "; ".join(f"{each[key].low:+.3f} to {each[key].high:+.3f}" for each in gains)
            yield observed(f"{question}? {COLUMNS[key]}", f"{mean:+.3f}", note=note)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("iu", type=Path)
    parser.add_argument("nih", type=Path)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"of {'; '.join(ROWS)}")
    parser.add_argument("--work", type=Path, required=True, help="for features and checkpoints")
    parser.add_argument("--split", default="test", help="`val` keeps the test splits unseen")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--device", default="auto", help="for the encoder")
    options = parser.parse_intermixed_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row {min(unknown)!r}")
    iu, nih, work = read_collection(options.iu), read_collection(options.nih), options.work
    work.mkdir(parents=True, exist_ok=True)
    with progress_bar() as on_progress:
        device = choose_device(options.device).device
        model = encoder.pretrained_densenet(nih, work, device, on_progress)
        names, features_id = ("train", "val", options.split), fingerprint(model)
        splits = Splits(*(seen_studies(model, iu, name, work, on_progress) for name in names))
        by_seed = [
            {
                row: drafts_of(row, seed, splits, features_id, work, on_progress)
                for row in options.rows or ROWS
            }
            for seed in range(options.seeds)
        ]
        aucs = [] if options.rows else [*encoder.aucs(model, nih, options.split, work, on_progress)]
    studies = studies_with_findings(iu, options.split, ENGLISH)
    compared = [compare(each, studies, ENGLISH, against=min(each), resamples=1) for each in by_seed]
    print(score_table(compared), end="\n\n")
    return report([*aucs, *answers(by_seed, studies)])


if __name__ == "__main__":
    sys.exit(main())
