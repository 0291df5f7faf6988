"""Training, resuming, fine-tuning and drafting, held to the rules of CUDA and of MPS."""

import numpy as np
import pytest
import torch

from hrgr_core.datasets.loading import read_collection
from hrgr_core.errors import HrgrError
from hrgr_core.evaluation.baselines import evaluate_model
from hrgr_core.imaging.sample import sample_study
from hrgr_core.imaging.views import View
from hrgr_core.model.bundle import load_model, load_to_draft
from hrgr_core.model.devices import on_device
from hrgr_core.model.drafter import Drafter
from hrgr_core.model.encoders import Encoder
from hrgr_core.model.image_model import ImageModel
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.training import loop
from hrgr_core.training.checkpoint import Checkpoint
from hrgr_core.training.data import PLANE_SIDE, Film
from hrgr_core.training.pretraining import ImageObjective, LabelledFilm
from hrgr_core.training.recipe import train_model
from hrgr_resources import STARTER_MODEL
from tests.support.simulated_gpu import simulated_gpu
from tests.support.toy_collection import quick_settings, write_toy_collection

TINY = {
    "encoder.backbone": "test_resnet",
    "encoder.epoch_sizes": "64,96",
    "encoder.average_decay": 0.9,
    "input_check.steps": 2,
    "input_check.batch_size": 14,
    "agent.grid": 4,
    "agent.max_sentences": 3,
    "agent.min_word_frequency": 1,
    "cross_entropy.epochs": 2,
    "reinforce.epochs": 2,
}
STAGES = ("Training the image model", "Training the input check", "Cross-entropy", "Reinforcement")


@pytest.fixture(params=["cuda", "mps"])
def gpu(request, monkeypatch):
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_REPORTS", 0)
    with simulated_gpu(request.param) as simulated:
        yield simulated


def waits_within_steps(gpu):
    """Return where a training step waited for CUDA. Copies to MPS always wait."""
    within = (names for names in gpu.waits if "compute" in names and gpu.kind == "cuda")
    # Sampling a report applies the rules to each sentence, in Python.
    return {names[-1] for names in within if "write_reports" not in names}


def has_many_films(name, first):
    return name == "conv2d" and len(first) > 2


def test_every_stage_trains_and_resumes_in_little_memory(gpu, tmp_path, monkeypatch):
    collection = read_collection(write_toy_collection(tmp_path, train=4, val=3, test=2))
    settings, out, stops, notes = quick_settings(TINY), tmp_path / "model", list(STAGES), []
    monkeypatch.setattr(Checkpoint, "save_if_due", lambda checkpoint, seconds: checkpoint.save())
    monkeypatch.setattr("hrgr_core.training.recipe._MOST_BORROWED_MASKS", 1)
    gpu.runs_out = has_many_films

    def listen(progress):
        notes.append(progress.note)
        if stops and progress.stage.startswith(stops[0]):
            assert progress.done < progress.total
            stops.pop(0)
            raise KeyboardInterrupt

    for _ in STAGES:
        with pytest.raises(KeyboardInterrupt):
            train_model(collection, out, settings, device=gpu.device, on_progress=listen)
    train_model(collection, out, settings, device=gpu.device, cache=tmp_path / "cache")
    assert any(note.startswith("Out of memory; going on with 2") for note in notes)
    assert waits_within_steps(gpu) == set()
    assert evaluate_model(load_model(out, gpu.device), collection, "test").studies == 2


def test_outlines_masks_and_planted_findings_are_learned_with_one_wait(gpu):
    torch.manual_seed(0)
    plane = np.pad(np.full((64, 64), 255, np.uint8), (PLANE_SIDE - 64) // 2)
    film = Film(plane, View.FRONTAL, regions={"mass": plane}, masks=np.stack([plane] * 3))
    views = [LabelledFilm(film, np.zeros(len(FINDINGS), "f4"), np.zeros(1, "f4"), 0)] * 3
    model = ImageModel(Encoder("test_resnet", 64), FINDINGS, 64)
    objective = on_device(ImageObjective(model, views, planted=1.0), gpu.device)
    gpu.waits.clear()
    objective.train()(views, 64).backward()
    assert gpu.kind == "mps" or gpu.waits == {("forward", "_plant"): 1}
    assert model.finding_head.weight.grad[FINDINGS.index("pneumothorax")].any()
    assert all(p.grad.isfinite().all() for p in objective.parameters())


@pytest.fixture(scope="module")
def cpus_draft():
    return Drafter(load_model(STARTER_MODEL)).draft([sample_study()], ["effusion", "nodule"])


def test_a_draft_is_the_cpus_and_moves_there_when_memory_runs_out(gpu, cpus_draft):
    model = load_to_draft(STARTER_MODEL, gpu.device)
    for failing, device in (("", gpu.kind), ("conv2d", "cpu"), ("gru_cell", "cpu")):
        gpu.runs_out = lambda name, first, failing=failing: name == failing
        drafter = Drafter(model)
        draft = drafter.draft([sample_study()], ["effusion", "nodule"])
        assert (draft.sentences, draft.regions) == (cpus_draft.sentences, cpus_draft.regions)
        assert drafter.evidence([sample_study()], ["effusion"])[0]
        assert (drafter.model.device.type, model.device) == (device, gpu.device)


@pytest.mark.parametrize("gpu", ["cuda"], indirect=True)
def test_a_gpu_without_room_for_the_model_drafts_on_the_cpu_and_cannot_train(
    gpu, toy_model, toy_collection, tmp_path
):
    gpu.runs_out = lambda name, first: name == "to"
    assert load_to_draft(toy_model, gpu.device).device.type == "cpu"
    collection = read_collection(toy_collection)
    with pytest.raises(HrgrError, match="The GPU has too little free memory"):
        train_model(
            collection, tmp_path / "m", quick_settings(), images_from=toy_model, device=gpu.device
        )
