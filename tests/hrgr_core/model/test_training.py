import json
import shutil
from dataclasses import replace

import pytest
import torch

from hrgr_core.datasets.loading import read_collection
from hrgr_core.drafts import Source
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.model.bundle import load_model
from hrgr_core.model.drafter import Drafter
from hrgr_core.model.manifest import read_manifest
from hrgr_core.model.settings import PRESETS, Variant, as_variant, overridden, spread_sizes
from hrgr_core.nlp.languages import language
from hrgr_core.progress import ignore_progress
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.training.checkpoint import Checkpoint, RunFolder
from hrgr_core.training.data import load_corpus
from hrgr_core.training.recipe import train_model
from tests.support.toy_collection import quick_settings, write_toy_collection


def drafts_of_test_split(folder, collection):
    drafter = Drafter(load_model(folder))
    studies = read_collection(collection).split("test")
    return [drafter.draft([image.path for image in study.images]) for study in studies]


def test_the_model_learns_what_is_in_the_image_and_both_retrieves_and_generates(
    toy_model, toy_collection
):
    drafts = drafts_of_test_split(toy_model, toy_collection)
    assert [draft.described for draft in drafts] == [(), ("cardiomegaly",)] * 4
    generated, retrieved = drafts[1].sentences[:2]
    assert generated.text == "The heart is globular and enlarged."
    assert (generated.source, retrieved.source) == (Source.GENERATED, Source.TEMPLATE)
    assert "pneumothorax" in drafts[0].not_assessed
    assert not toy_model.with_name("model.partial").exists()


@pytest.mark.parametrize("retired", [False, True])
def test_a_template_that_is_not_learned_yet_stops_the_generator_only_once_retired(
    toy_model, toy_collection, retired
):
    drafter, sentence = Drafter(load_model(toy_model)), "The heart is globular and enlarged."
    library = drafter.model.action_space.library
    new = Template("new", sentence, "heart", retired=retired)
    drafter.use_library(TemplateLibrary([*library, new], library.language))
    draft = drafter.draft([toy_collection.parent / "41.png"])
    assert (sentence in [each.text for each in draft.sentences]) != retired
    assert draft.described == ("cardiomegaly",)


def test_a_run_interrupted_in_every_stage_ends_in_the_same_model(
    toy_model, toy_collection, tmp_path, monkeypatch
):
    collection, out = read_collection(toy_collection), tmp_path / "model"
    interruptions = [
        ("Training the image", 8),
        ("Training the input", 5),
        ("Cross-entropy", 20),
        ("Reinforcement", 1),
    ]
    first_steps, usual = [], Checkpoint.save_if_due

    def save_now(checkpoint, seconds):
        checkpoint.save()

    def listen(progress):
        if progress.stage == "Training the image model":
            first_steps.append(progress.done)
        if interruptions and progress.stage.startswith(interruptions[0][0]):
            # Saves in mid-epoch too, as a long epoch would.
            about_to = progress.done == interruptions[0][1] - 1
            monkeypatch.setattr(Checkpoint, "save_if_due", save_now if about_to else usual)
            if progress.done == interruptions[0][1]:
                interruptions.pop(0)
                raise KeyboardInterrupt

    for _ in range(4):
        with pytest.raises(KeyboardInterrupt):
            train_model(collection, out, quick_settings(), on_progress=listen)
        assert not out.exists()
    manifest = train_model(collection, out, quick_settings(), on_progress=listen)
    assert first_steps == list(range(1, 25))
    assert manifest.checksums == read_manifest(toy_model).checksums


@pytest.mark.parametrize(
    ("variant", "sources", "reinforced"),
    [
        (Variant.GENERATION, {Source.GENERATED}, False),
        (Variant.RETRIEVAL, {Source.TEMPLATE}, True),
        (Variant.HRG, {Source.GENERATED, Source.TEMPLATE}, False),
    ],
)
def test_variants(toy_model, toy_collection, tmp_path, variant, sources, reinforced):
    stages, settings = set(), as_variant(quick_settings({"cross_entropy.epochs": 20}), variant)
    manifest = train_model(
        read_collection(toy_collection),
        tmp_path / "model",
        settings,
        images_from=toy_model,
        on_progress=lambda progress: stages.add(progress.stage),
    )
    drafts = drafts_of_test_split(tmp_path / "model", toy_collection)
    assert {s.source for draft in drafts for s in draft.sentences} - {Source.DEFAULT} == sources
    assert ("Reinforcement learning" in stages) == reinforced
    assert manifest.parent == read_manifest(toy_model).version


def test_the_papers_preset_runs_with_an_encoder_from_chestxray8(tmp_path):
    table = write_toy_collection(tmp_path / "site", train=4, val=2, test=2)
    shutil.copytree(tmp_path / "site", tmp_path / "nih" / "images")
    rows = "".join(f"{n}.png,{'Cardiomegaly' if n % 2 else 'No Finding'},{n}\n" for n in range(8))
    (tmp_path / "nih" / "Data_Entry_2017.csv").write_text(
        f"Image Index,Finding Labels,Patient ID\n{rows}"
    )
    nih = read_collection(tmp_path / "nih")
    studies = [replace(s, split="val" if n < 2 else "train") for n, s in enumerate(nih.studies)]
    short = {"encoder.weights": "random", "encoder.epoch_sizes": "64", "templates.min_frequency": 2}
    short |= {"cross_entropy.epochs": 1, "reinforce.epochs": 1}
    short |= {"input_check.side": 64, "input_check.steps": 1, "input_check.weights": "random"}
    train_model(
        read_collection(table),
        tmp_path / "model",
        overridden(PRESETS["paper"], short),
        pretrain_on=[replace(nih, studies=tuple(studies))],
    )
    model = load_model(tmp_path / "model")
    assert model.agent.policy.weight.shape == (1 + 5, 512)
    assert nih.credit in model.manifest.credit
    assert all(parameter.isfinite().all() for parameter in model.image.parameters())


def test_training_counts_what_it_skips(toy_model, tmp_path):
    table = write_toy_collection(tmp_path / "site", train=4, val=2, test=0)
    (tmp_path / "site" / "0.png").write_bytes(b"")
    with table.open("a") as file:
        file.write("unread,q,train,1.png;2.png;3.png,\nno-images,r,train,,Normal heart.\n")
    notes = []
    train_model(
        read_collection(table),
        tmp_path / "model",
        quick_settings({"cross_entropy.epochs": 1}),
        images_from=toy_model,
        on_progress=lambda progress: notes.append(progress.note),
    )
    said = " ".join(notes)
    assert "0.png: the file is empty" in said
    assert "2 have no readable image" in said
    assert "1 have no findings section" in said


def test_text_under_other_headings_is_never_trained_on(toy_collection, tmp_path):
    whole = "HISTORY: Known mass. FINDINGS: Clear lungs. FNIDNIGS CT: Nodule. IMPRESSION: Normal."
    collection = read_collection(toy_collection)
    studies = tuple(replace(study, findings=whole) for study in collection.studies[:1])
    collections = [replace(collection, studies=studies)]
    (example,) = load_corpus(
        collections, language("en"), "auto", 64, tmp_path, ignore_progress
    ).train
    assert (example.study.findings, any(example.labels.values())) == ("Clear lungs.", False)


def test_training_refuses_to_overwrite_to_run_twice_or_to_do_without_val(
    toy_model, toy_collection, tmp_path
):
    collection = read_collection(toy_collection)
    with pytest.raises(FileError, match="already exists"):
        train_model(collection, toy_model, quick_settings())
    with RunFolder(tmp_path / "model"), pytest.raises(FileError, match="another run"):
        train_model(collection, tmp_path / "model", quick_settings())
    only_train = replace(collection, studies=tuple(collection.split("train")))
    with pytest.raises(FileError, match="no val study"):
        train_model(only_train, tmp_path / "model", quick_settings())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("agent.safetensors", b"cut", "agent.safetensors: the file is damaged"),
        ("templates.json", None, "templates.json: the file cannot be read"),
        ("model.json", b"{", "model.json: the file is damaged"),
        ("model.json", json.dumps({"format": 99}).encode(), "newer version"),
        ("model.json", None, "not a model folder"),
    ],
)
def test_a_damaged_model_is_named_with_its_cause(toy_model, tmp_path, name, content, message):
    path = shutil.copytree(toy_model, tmp_path / "copy") / name
    path.unlink() if content is None else path.write_bytes(content)
    with pytest.raises(FileError, match=message):
        load_model(tmp_path / "copy")


@pytest.mark.parametrize("change", [{"agent.size": 1}, {"agent": 1}, {"agent.hidden": "-3"}])
def test_a_wrong_setting_is_refused(change):
    with pytest.raises(HrgrError, match="setting"):
        overridden(PRESETS["standard"], change)


def test_fewer_epochs_still_end_at_full_size():
    assert spread_sizes((128, 160, 192, 256), 2) == (160, 256)
    assert spread_sizes((128, 256), 1) == (256,)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
def test_training_on_a_gpu(toy_collection, tmp_path):
    collection, out = read_collection(toy_collection), tmp_path / "model"
    train_model(collection, out, quick_settings(), device=torch.device("cuda"))
    assert drafts_of_test_split(out, toy_collection)[1].described == ("cardiomegaly",)
