"""Times a warm draft against its encoder, and an RL epoch against a cross-entropy epoch.

    python -m benchmarks.model_speed IU_XRAY_FOLDER

A draft runs from the files to the text, with nothing cached. The epochs are over the same studies,
start from the model's own weights, and include their validation and checkpoint.
"""

import argparse
import copy
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch

from benchmarks.figures import Figure, at_most, report
from hrgr_core.datasets.collection import Collection
from hrgr_core.datasets.loading import read_collection
from hrgr_core.model.bundle import Model, load_model
from hrgr_core.model.drafter import Drafter
from hrgr_core.progress import ignore_progress
from hrgr_core.training.agent_training import examples
from hrgr_core.training.cross_entropy import imitation_loss, minimise
from hrgr_core.training.data import load_corpus
from hrgr_core.training.recipe import reported_studies
from hrgr_core.training.reinforce import train_reinforce
from hrgr_resources import STARTER_MODEL

DRAFTS = 60


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_megabytes() -> float:
    import resource  # Windows lacks it, and the other figures do without.

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def draft_and_encoder(model: Model, collection: Collection) -> tuple[float, float]:
    pairs = [[i.path for i in s.images] for s in collection.split("val") if len(s.images) == 2]
    torch.set_num_threads(max(torch.get_num_threads() // 2, 1))  # As the model's process does.
    drafter, images = Drafter(model), torch.rand(2, 1, model.image.side, model.image.side)
    with torch.no_grad():
        times = [
            (seconds(partial(drafter.draft, pair)), seconds(partial(model.image.encoder, images)))
            for pair in pairs[: DRAFTS + 1]
        ]
    drafts, passes = zip(*times[1:], strict=True)
    return statistics.mean(drafts), statistics.mean(passes)


def epochs(model: Model, collection: Collection, cache: Path | None) -> tuple[float, float]:
    settings, action_space = model.manifest.settings, model.action_space
    with tempfile.TemporaryDirectory() as scratch:
        corpus = load_corpus(
            [collection],
            action_space.language,
            "auto",
            model.image.side,
            Path(scratch),
            ignore_progress,
        )
        train, val = (
            examples(
                reported_studies(studies, model.image, model.manifest.findings, settings, cache),
                action_space,
                settings,
            )
            for studies in (corpus.train, corpus.val)
        )
    imitating, reinforced = copy.deepcopy(model.agent), copy.deepcopy(model.agent)
    imitation = partial(imitation_loss, imitating, action_space)
    stages = (
        partial(
            minimise, imitating, imitation, train, val, replace(settings.cross_entropy, epochs=1)
        ),
        partial(
            train_reinforce,
            *(reinforced, action_space, train, val, model.frequencies),
            replace(settings.reinforce, epochs=1),
        ),
    )
    with tempfile.TemporaryDirectory() as folder:
        first, second = (
            seconds(
                partial(
                    stage, seed=0, checkpoint_path=Path(folder, str(n)), on_progress=ignore_progress
                )
            )
            for n, stage in enumerate(stages)
        )
    return first, second


def figures(
    model: Model, collection: Collection, cache: Path | None, only: str | None
) -> Iterator[Figure]:
    if only != "epochs":
        draft, encoder = draft_and_encoder(model, collection)
        yield at_most("A warm two-view draft", 1000 * draft, 500, "ms")
        yield at_most("The process at its largest", peak_megabytes(), 1500, "MB")
        note = f"{1000 * encoder:.0f} ms"
        yield at_most("The draft against its encoder", draft / encoder, 1.5, "times", note)
    if only != "draft":
        imitation, reinforcement = epochs(model, collection, cache)
        name = "An epoch of REINFORCE against one of cross-entropy"
        note = f"{reinforcement:.1f} s, {imitation:.1f} s"
        yield at_most(name, reinforcement / imitation, 3, "times", note)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("collection", type=Path)
    parser.add_argument("--model", type=Path, default=STARTER_MODEL)
    parser.add_argument("--cache", type=Path, help="image features for the epochs")
    parser.add_argument("--only", choices=("draft", "epochs"))
    options = parser.parse_args()
    model, collection = load_model(options.model), read_collection(options.collection)
    return report(figures(model, collection, options.cache, options.only))


if __name__ == "__main__":
    sys.exit(main())
