"""The supplement's encoder: a DenseNet-121 with pyramid layers, pretrained on ChestX-ray8 alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from safetensors.torch import load_file

from benchmarks.figures import Figure, observed
from hrgr_core.datasets.collection import Collection, CollectionStudy
from hrgr_core.model.devices import on_device, stored_weights
from hrgr_core.model.encoders import Encoder
from hrgr_core.model.image_model import ImageModel
from hrgr_core.model.settings import EncoderSettings
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.languages import language
from hrgr_core.progress import OnProgress
from hrgr_core.training.calibration import mean_auc, observe
from hrgr_core.training.checkpoint import checkpoint_name, save_tensors
from hrgr_core.training.data import Example, load_corpus
from hrgr_core.training.pretraining import train_image_model

# The supplement's 30 epochs at full size would take a CPU core a day.
SETTINGS = EncoderSettings(
    backbone="densenet121",
    weights="timm/densenet121.tv_in1k",
    epoch_sizes=(128,) * 4 + (192,) * 2 + (256,) * 2,
    planted_lesions=0.0,
)
SIDE = SETTINGS.epoch_sizes[-1]


def pretrained_densenet(
    nih: Collection, work: Path, device: torch.device, on_progress: OnProgress
) -> ImageModel:
    """Return the encoder that is kept in `work`, and train it first if it is not there."""
    path = work / checkpoint_name("densenet", SETTINGS)
    if not path.exists():
        corpus = load_corpus([nih], language("en"), "auto", SIDE, work, on_progress)
        trained = train_image_model(
            corpus,
            SETTINGS,
            seed=0,
            device=device,
            checkpoint_path=work / checkpoint_name("encoder", SETTINGS, corpus.digest()),
            on_progress=on_progress,
        )
        save_tensors(stored_weights(trained), path)
    model = ImageModel(Encoder(SETTINGS.backbone, SIDE), FINDINGS, SIDE)
    model.load_state_dict(load_file(path))
    return on_device(model, device).eval()


def examples_of(
    collection: Collection, studies: Sequence[CollectionStudy], work: Path, on_progress: OnProgress
) -> list[Example]:
    """Read the studies' films, whatever their split. Those without a readable one are left out."""
    # A corpus never holds the test split, so all come in as val.
    as_val = replace(collection, studies=tuple(replace(s, split="val") for s in studies))
    return load_corpus([as_val], language("en"), "auto", SIDE, work, on_progress).val


def aucs(
    model: ImageModel, nih: Collection, split: str, work: Path, on_progress: OnProgress
) -> Iterator[Figure]:
    """Yield the mean AUC of the findings that have ten cases or more in a split of NIH."""
    examples = examples_of(nih, nih.split(split), work, on_progress)
    seen = observe(model, examples, fast=True, on_progress=on_progress)
    unread = [replace(each, study=replace(each.study, expert_labels=())) for each in examples]
    note = "the supplement has 0.78"
    yield observed("DenseNet-121: mean AUC against NIH's labels", mean_auc(unread, seen), note=note)
    if any(each.study.expert_labels for each in examples):
        yield observed("  against the radiologists' readings", mean_auc(examples, seen))
