"""What the other processes do under `torchrun`, while the leader runs the whole recipe."""

import tempfile
from pathlib import Path

import torch

from hrgr_core.datasets.collection import Collection
from hrgr_core.ml.settings import Settings
from hrgr_core.ml.training.corpus import load_corpus
from hrgr_core.ml.training.image_stages import pretrained_image_model
from hrgr_core.ml.training.run_folder import RunFolder
from hrgr_core.progress import ignore_progress
from hrgr_core.text.languages import language


def assist_pretraining(
    collection: Collection, out: Path, settings: Settings, device: torch.device
) -> None:
    """Takes a share of each of the encoder's batches, and keeps nothing."""
    run, tongue = RunFolder(out), language(settings.language)
    run.path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=run.path.parent) as scratch:
        corpus = load_corpus(collection, tongue, settings.encoder.labels, scratch, ignore_progress)
    pretrained_image_model(corpus, settings, run, device, ignore_progress)
