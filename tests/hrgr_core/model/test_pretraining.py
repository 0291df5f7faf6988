import json
import os
import subprocess
import sys

import pytest
import torch

from hrgr_core.datasets.loading import read_collection
from hrgr_core.errors import HrgrError
from hrgr_core.model.bundle import load_model
from hrgr_core.model.drafter import Drafter
from hrgr_core.training.augmentation import (
    random_framing,
    reprocessed,
    with_planted_lesions,
    with_planted_pneumothoraces,
    with_planted_tubes,
)
from hrgr_core.training.recipe import train_model
from tests.support.ports import free_port
from tests.support.toy_collection import QUICK, quick_settings


def test_two_processes_go_on_with_a_run_and_share_its_batches(toy_collection, tmp_path, request):
    collection, out = read_collection(toy_collection), tmp_path / "model"

    def stop_after_an_epoch(progress):
        if progress.note.startswith("epoch 1"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_model(collection, out, quick_settings(), on_progress=stop_after_an_epoch)

    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    command += ["--master-addr=127.0.0.1", f"--master-port={free_port()}"]
    command += ["-m", "tests.support.watched_training", tmp_path]
    command += ["train", toy_collection, "--out", out, "--device=cpu"]
    command += [f"--set={name}={value}" for name, value in QUICK.items()]
    loopback = {"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {}
    done = subprocess.run(
        command, cwd=request.config.rootpath, env=os.environ | loopback, capture_output=True
    )

    assert done.returncode == 0, done.stderr.decode()
    assert done.stdout.count(b"Model ") == 1
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in range(2))
    assert len(first["examples"]) == len(second["examples"]) == 18
    one_epoch = [n for notes in (first, second) for batch in notes["examples"][:6] for n in batch]
    assert sorted(one_epoch) == list(range(24))
    assert first["weights"] == second["weights"]
    assert len(set(first["weights"])) == 18
    drafter = Drafter(load_model(out))
    drafts = [drafter.draft([study.images[0].path]) for study in collection.split("test")]
    assert [draft.described for draft in drafts] == [(), ("cardiomegaly",)] * 4


def test_more_processes_than_a_batch_has_studies_are_refused(toy_collection, tmp_path, monkeypatch):
    for name, value in {"TORCHELASTIC_RUN_ID": "x", "RANK": "0", "WORLD_SIZE": "5"}.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(HrgrError, match=r"raise encoder\.batch_size"):
        train_model(read_collection(toy_collection), tmp_path / "model", quick_settings())


def test_reprocessing_changes_the_texture_and_keeps_the_anatomy():
    torch.manual_seed(0)
    picture = torch.linspace(0.1, 0.9, 256) + 0.015 * torch.randn(256, 256)
    copies = reprocessed(picture.expand(40, 1, 256, 256))[:, 0]
    roughness = [each.diff(dim=0).std() for each in (picture, *copies)]
    assert min(roughness) < 0.7 * roughness[0] < 1.3 * roughness[0] < max(roughness)
    assert all(torch.stack([c.flatten(), picture.flatten()]).corrcoef()[0, 1] > 0.9 for c in copies)


def test_a_planted_lesion_is_bright_and_its_outline_follows_it_through_any_framing():
    torch.manual_seed(0)
    films = torch.full((12, 1, 128, 128), 0.3)
    planted, outlines = with_planted_lesions(films, torch.arange(12) < 6)
    areas = outlines.sum((1, 2, 3))
    assert areas[:6].min() > areas[6:].max()
    framing = random_framing(12, films.device)
    added = framing.apply(planted - films, 128).flatten(1)
    outlines = framing.apply(outlines, 128, torch.arange(12)).flatten(1)
    assert (added.amax(1) > 0.03).all()
    assert (outlines.gather(1, added.argmax(1, keepdim=True)) > 0.5).all()


def test_a_planted_pneumothorax_is_darker_and_lies_at_the_edge_of_the_one_lung():
    torch.manual_seed(0)
    films, lungs = 0.4 + 0.1 * torch.rand(8, 1, 128, 128), torch.zeros(8, 1, 128, 128)
    lungs[:4, :, 16:100, 14:56] = lungs[4:, :, 16:100, 72:114] = 1
    planted, air = with_planted_pneumothoraces(films, lungs)

    assert ((planted - films) * air).sum((1, 2, 3)).max() < 0
    assert planted[:4, ..., 64:].equal(films[:4, ..., 64:])
    assert planted[4:, ..., :64].equal(films[4:, ..., :64])
    assert air[..., 17:19, :].amax((1, 2, 3)).min() > 0.5  # Over the apex.
    assert air[..., 60:80, 50:78].max() < 0.1  # Not at the hilum.


def test_a_planted_tube_is_thin_and_bright():
    torch.manual_seed(0)
    films = torch.full((8, 1, 128, 128), 0.4)
    added = with_planted_tubes(films) - films
    shares = (added > 0.02).float().mean((1, 2, 3))
    assert added.min() >= 0
    assert 0 < shares.min() <= shares.max() < 0.05
