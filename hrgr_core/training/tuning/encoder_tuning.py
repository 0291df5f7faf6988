"""With many studies, the encoder's feature pyramid and the classifier learn too.

The backbone stays as it is, because the gate reads it, and a site has no pictures of what the
gate must decline.
"""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from hrgr_core.imaging.model_input import MODEL_SIDE, to_model_input
from hrgr_core.imaging.reading import read_image
from hrgr_core.model.format1 import ImageModel, resized, view_owners
from hrgr_core.model.settings import TuningSettings
from hrgr_core.stored_files import check_unchanged
from hrgr_core.training.augmentation import augmented
from hrgr_core.training.tuning.descent import Descent, Measured
from hrgr_core.training.tuning.detection import teachable
from hrgr_core.training.tuning.events import TUNING_ENCODER, Advanced, OnAdvance


def tune_encoder(
    image: ImageModel,
    studies: Sequence[Sequence[Path]],
    probabilities: Tensor,
    truth: Tensor,
    settings: TuningSettings,
    checkpoint_path: Path,
    on_advance: OnAdvance,
) -> None:
    """A finding that the site has seldom seen is held to the parent's `probabilities`."""
    device = image.device
    targets = torch.where(teachable(truth), truth.float(), probabilities.cpu()).to(device)
    image.requires_grad_(False)
    for part in (image.encoder.laterals, image.encoder.merge, image.classifier):
        part.requires_grad_(True)
    ends = np.cumsum([len(paths) for paths in studies])
    with tempfile.TemporaryFile(dir=checkpoint_path.parent) as scratch:
        pictures = np.memmap(scratch, np.uint8, "w+", shape=(ends[-1], MODEL_SIDE, MODEL_SIDE))
        for index, path in enumerate(path for paths in studies for path in paths):
            check_unchanged(path)
            pictures[index] = to_model_input(read_image(path).bone_white())
            on_advance(Advanced(TUNING_ENCODER, 0, 1))

        def measure(batch: Sequence[int]) -> Measured:
            views = [pictures[ends[i] - len(studies[i]) : ends[i]] for i in batch]
            pixels = resized(torch.from_numpy(np.concatenate(views)).to(device), image.side)
            unmirrored = torch.zeros(len(pixels), dtype=torch.bool, device=device)
            features = image.encoder(augmented(pixels, unmirrored, torch.default_generator))
            owners = view_owners([len(each) for each in views], device)
            scores = image.study_logits(features, owners) * image.slope + image.intercept
            loss = binary_cross_entropy_with_logits(scores, targets[list(batch)], reduction="sum")
            return Measured(loss / len(batch), loss.detach() / len(batch))

        Descent(image, settings, on_advance).run(
            TUNING_ENCODER,
            measure,
            range(len(studies)),
            settings.encoder_epochs,
            settings.encoder_learning_rate,
            checkpoint_path,
        )
