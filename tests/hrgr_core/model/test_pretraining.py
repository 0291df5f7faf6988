import json
import os
import subprocess
import sys

import numpy as np
import pytest

from hrgr_core.datasets.reading import read_collection
from hrgr_core.errors import HrgrError
from hrgr_core.model.bundle import load_model
from hrgr_core.model.drafter import Drafter
from hrgr_core.training.augmentation import reprocessed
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
    command += ["--set=encoder.kept_laterals=1"]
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
    random = np.random.default_rng(0)
    picture = (np.linspace(20, 220, 256) + random.normal(0, 4, (256, 256))).astype(np.uint8)
    copies = [reprocessed(picture, random) for _ in range(40)]
    roughness = [np.diff(each.astype(float), axis=0).std() for each in (picture, *copies)]
    assert min(roughness) < 0.7 * roughness[0] < 1.3 * roughness[0] < max(roughness)
    assert all(np.corrcoef(copy.ravel(), picture.ravel())[0, 1] > 0.98 for copy in copies)
