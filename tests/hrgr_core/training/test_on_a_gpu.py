"""Training, resuming, fine-tuning and drafting, held to the rules of CUDA and of MPS."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
import torch
from PIL import Image

from hrgr_core.annotations import AnnotationKind
from hrgr_core.datasets.loading import read_collection
from hrgr_core.errors import HrgrError
from hrgr_core.evaluation.baselines import evaluate_model
from hrgr_core.imaging.model_input import model_input
from hrgr_core.imaging.reading import read_image
from hrgr_core.imaging.sample import sample_study
from hrgr_core.imaging.views import View
from hrgr_core.model.bundle import load_model, load_to_draft
from hrgr_core.model.devices import on_device
from hrgr_core.model.drafter import Drafter
from hrgr_core.model.encoders import Encoder
from hrgr_core.model.image_model import ImageModel
from hrgr_core.model.settings import TuningSettings
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.training import loop, recipe
from hrgr_core.training.checkpoint import Checkpoint
from hrgr_core.training.data import PLANE_SIDE, Film
from hrgr_core.training.pretraining import ImageObjective, LabelledFilm
from hrgr_core.training.recipe import train_model
from hrgr_core.training.tuning import detection, events, showings
from hrgr_core.training.tuning import recipe as tuning
from hrgr_core.training.tuning.mask_tuning import tune_masks
from hrgr_core.training.tuning.snapshot import Mark, SignedStudy, Snapshot, fold_of
from hrgr_core.training.tuning.studies import examine_studies
from hrgr_resources import STARTER_MODEL
from tests.support.simulated_gpu import simulated_gpu
from tests.support.site_findings import ring_shadow
from tests.support.toy_collection import quick_settings, write_toy_collection
from tests.support.toy_site import NORMAL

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
PLANE = np.pad(np.full((64, 64), 255, np.uint8), (PLANE_SIDE - 64) // 2)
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


def until_it_ends(run, stages):
    """Interrupt a run early in each of the stages, and then let it end. Return all that it said."""
    stops, heard = list(stages), []

    def listen(progress):
        heard.append(progress)
        if stops and progress.stage.startswith(stops[0]) and progress.done:
            assert progress.done < progress.total
            stops.pop(0)
            raise KeyboardInterrupt

    for _ in stages:
        with pytest.raises(KeyboardInterrupt):
            run(listen)
    return run(listen), heard


def test_every_stage_of_training_and_fine_tuning_resumes_in_little_memory(
    gpu, tmp_path, monkeypatch
):
    collection = read_collection(write_toy_collection(tmp_path, train=4, val=3, test=2))
    settings, out, features = quick_settings(TINY), tmp_path / "model", tmp_path / "cache"
    monkeypatch.setattr(Checkpoint, "save_if_due", lambda checkpoint, seconds: checkpoint.save())
    monkeypatch.setattr(recipe, "_MOST_BORROWED_MASKS", 1)
    for module in (recipe, tuning):
        monkeypatch.setattr(module, "load_model", cache(load_model))
    gpu.runs_out = lambda name, first: name == "conv2d" and len(first) > 2

    # One checkpoint is restored as another is, so MPS is spared all but the first of each run.
    stops = slice(None if gpu.kind == "cuda" else 1)
    train = partial(train_model, collection, out, settings, device=gpu.device, cache=features)
    _, heard = until_it_ends(lambda listen: train(on_progress=listen), STAGES[stops])
    assert any(each.note.startswith("Out of memory; going on with 2") for each in heard)
    assert evaluate_model(load_model(out, gpu.device), collection, "test").studies == 2

    # So few films could not convince a run.
    monkeypatch.setattr(detection, "CASES_TO_LEARN", 2)
    monkeypatch.setattr(detection, "_sees_better", lambda *arguments: True)
    monkeypatch.setattr(showings, "_LEAST_TILED_REGIONS", 1)
    snapshot = site_snapshot(out)
    tune = partial(
        tuning.fine_tune, snapshot, tmp_path, tmp_path, cache=features, device=gpu.device
    )
    stages = (events.TUNING_MAPS, events.IMITATING, events.REINFORCING)
    outcome, heard = until_it_ends(lambda listen: tune(on_advance=listen), stages[stops])
    assert (outcome.device, len(outcome.drafts)) == (gpu.kind, 5)
    image = load_model(tmp_path / events.CANDIDATE).image
    assert (image.findings[-1], image.tuned[0].shares[-1]) == ("ring_shadow", 1)
    assert any(each.note.startswith("Out of memory") for each in heard)
    assert waits_within_steps(gpu) == set()
    assert any("_start_new_maps" in names and "cells_of" in names for names in gpu.waits)


def site_snapshot(parent):
    """Return five patients in each of two folds, with boxes and a finding of the site's own."""
    names = [f"p{number}" for number in range(99)]
    patients = [p for fold in (0, 1) for p in [n for n in names if fold_of(n) == fold][:5]]
    box = Mark(0, AnnotationKind.BOX, ((20, 40), (30, 50)), "ring_shadow")
    texts = (NORMAL, "There is a ring shadow in the right lung. Cardiomegaly.")
    studies = (
        SignedStudy(p, p, (f"{4 + n % 2}.png",), texts[n % 2], marks=(box,) * (n % 2))
        for n, p in enumerate(patients)
    )
    templates = tuple(load_model(parent).action_space.library)
    settings = TuningSettings(
        batch_size=5, epochs=1, min_steps=2, rehearsals=2, min_reinforce_steps=2
    )
    # Of five showings, three are films or three are mosaics, which is too many for the memory.
    settings = replace(settings, image_showings=10, image_batch_size=5)
    return Snapshot(
        str(parent), tuple(studies), templates, settings=settings, site_findings=(ring_shadow(),)
    )


def test_outlines_masks_and_planted_findings_are_learned_with_one_wait(gpu):
    torch.manual_seed(0)
    film = Film(PLANE, View.FRONTAL, regions={"mass": PLANE}, masks=np.stack([PLANE] * 3))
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
def test_in_a_batch_each_study_keeps_its_own_images_whatever_else_it_holds(gpu, tmp_path):
    chest, _ = model_input(read_image(sample_study()), 300)
    noise = np.random.default_rng(0).integers(256, size=(300, 300), dtype=np.uint8)
    for name, pixels in {"a": chest, "b": np.rot90(chest[20:]), "noise": noise}.items():
        Image.fromarray(pixels).save(tmp_path / f"{name}.png")
    names = (["noise", "b"], [], ["gone"], ["gone", "a"])
    studies = [[tmp_path / f"{name}.png" for name in own] for own in names]
    model, batches = load_model(STARTER_MODEL, gpu.device), []
    examiner = model.examiner()
    alone = [examiner.examine(study) for study in studies]
    assert [list(each.used) for each in alone] == [[1], [], [], [1]]
    assert alone[0].used[1].correction.quarter_turns == 1
    assert alone[0].probabilities != pytest.approx(alone[3].probabilities, abs=2e-3)

    model.image.register_forward_hook(lambda _, inputs, __: batches.append(len(inputs[0])))
    together = examiner.examine_each([*map(examiner.prepare, study)] for study in studies)
    for one, other in zip(alone, together, strict=True):
        for field in ("views", "orientations", "warnings", "ratio"):
            assert getattr(other, field) == getattr(one, field)
        assert other.probabilities == pytest.approx(one.probabilities, abs=1e-3)
    assert batches == [2]


def test_calipers_teach_the_masks_that_a_gpu_drew(gpu, tmp_path):
    model = load_model(STARTER_MODEL, gpu.device)
    points = ((200, 1400), (1650, 1400), (600, 1200), (1400, 1300))
    calipers = Mark(0, AnnotationKind.CARDIOTHORACIC, points)
    study = SignedStudy("s", "p", (str(sample_study()),), NORMAL, marks=(calipers,))
    examined, _ = examine_studies([study], model, tmp_path, None)
    assert examined[0].maps.is_cpu  # A large site's would fill the GPU.
    settings, folds = TuningSettings(image_showings=1), np.arange(2)
    anatomy, ratios = tune_masks(model.image, examined * 2, folds, settings, tmp_path.joinpath, id)
    assert not anatomy[-1].weight.cpu().equal(model.image.anatomy[-1].weight.cpu())
    assert ((ratios > 0.3) & (ratios < 0.7)).all()
    assert waits_within_steps(gpu) == set()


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
