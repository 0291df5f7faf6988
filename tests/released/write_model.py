"""How the first model in `workspace-0009.zip` was made: by this script, at commit 9cd822f.

PYTHONPATH=.:app:db:resources python write_model.py OUT.zip
"""

import shutil
import sys
import tempfile
from pathlib import Path

import torch
from hrgr_core.datasets.reading import read_collection
from hrgr_core.ml.training.recipe import train_model
from hrgr_core.ml.vision.encoder import Encoder

from tests.support.toy_collection import quick_settings, write_toy_collection

LIVE_CHANNELS = 8
_build = Encoder.__init__


@torch.no_grad()
def build_mostly_zero(encoder, *arguments):
    """A dead channel gets no gradient, so 24 MB of weights pack into very little."""
    _build(encoder, *arguments)
    for layer in encoder.modules():
        if isinstance(layer, torch.nn.Conv2d):
            layer.weight[LIVE_CHANNELS:] = layer.weight[:, LIVE_CHANNELS:] = 0
            if layer.bias is not None:
                layer.bias[LIVE_CHANNELS:] = 0


if __name__ == "__main__":
    Encoder.__init__ = build_mostly_zero
    with tempfile.TemporaryDirectory() as folder:
        collection = read_collection(write_toy_collection(Path(folder, "toy")))
        train_model(collection, Path(folder, "model"), quick_settings())
        shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", Path(folder, "model"))
