import json
import os
import shutil
from pathlib import Path

import pytest

from hrgr_core.imaging.sample import sample_study
from hrgr_core.model.manifest import read_manifest
from tests.support.images import cut_short, phantom, write_dicom
from tests.support.toy_collection import QUICK


def lines(out):
    return [json.loads(line) for line in out.splitlines()]


def test_the_sample_is_drafted_by_the_starter_and_nothing_is_left_behind(hrgr):
    code, out, err = hrgr("draft", sample_study(), "--json")
    (draft,) = lines(out)
    assert code == 0
    assert draft["study"].startswith("1.3.6.1.4.1.5962")
    assert draft["findings"] == " ".join(sentence["text"] for sentence in draft["sentences"])
    for sentence in draft["sentences"]:
        assert (sentence["template"] is None) == (sentence["source"] == "generated")
    assert 0 < draft["probabilities"]["cardiomegaly"] < 1
    assert any("cannot assess" in warning for warning in draft["warnings"])
    assert "radiologist's review" in err
    assert not Path(os.environ["HRGR_WORKSPACE"]).exists()


def test_a_collections_split_is_drafted_under_its_own_ids(hrgr, toy_model, toy_collection):
    code, out, _ = hrgr("draft", toy_collection, "--split", "test", "--model", toy_model, "--json")
    assert code == 0
    assert [draft["study"] for draft in lines(out)] == [f"s{n}" for n in range(40, 48)]
    assert ["enlarged" in draft["findings"] for draft in lines(out)] == [False, True] * 4


def test_findings_can_be_asked_for(hrgr, toy_model, toy_collection):
    big_heart = (toy_collection.parent / "41.png", "--model", toy_model)
    assert "enlarged" in hrgr("draft", *big_heart)[1]
    assert "enlarged" not in hrgr("draft", *big_heart, "--finding", "none")[1]
    out = hrgr("draft", *big_heart, "--finding", "pneumothorax", "--finding", "Scoliosis")[1]
    assert "There is a pneumothorax." in out
    assert "There is scoliosis." in out


def test_files_are_grouped_by_study_and_never_across_patients(
    hrgr, toy_model, toy_collection, tmp_path
):
    for seed, (study, patient) in enumerate([("1.1", "A"), ("1.1", "A"), ("1.1", "B")]):
        path = tmp_path / "disc" / f"{seed}.dcm"
        write_dicom(path, phantom(seed=seed), StudyInstanceUID=study, PatientID=patient)
    (tmp_path / "disc" / "README").write_text("Not an image.")
    for name in ("0.png", "1.png"):
        shutil.copy(toy_collection.parent / name, tmp_path / "disc")
    named = [toy_collection.parent / name for name in ("2.png", "4.png")]
    code, out, _ = hrgr("draft", tmp_path / "disc", *named, "--model", toy_model, "--json")
    assert code == 0
    assert sorted((draft["study"], len(draft["views"])) for draft in lines(out)) == [
        *(("0.png", 1), ("1.1", 1), ("1.1", 2), ("1.png", 1), ("2.png", 2))
    ]


def test_an_unreadable_file_is_named_and_the_rest_are_drafted(
    hrgr, toy_model, toy_collection, tmp_path
):
    paths = (cut_short(write_dicom(tmp_path / "cut.dcm")), tmp_path / "gone.png")
    good = toy_collection.parent / "40.png"
    code, out, err = hrgr("draft", *paths, good, "--model", toy_model, "--json")
    assert code == 1
    assert [bool(draft["findings"]) for draft in lines(out)] == [False, True]
    assert "cut.dcm: " in err
    assert "gone.png: there is no such file" in err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--split", "test"), "needs a collection"),
        (("--finding", "dragon"), "no finding 'dragon'"),
        (("--language", "xx"), "'xx'"),
        (("--model", "nowhere"), "not a model folder"),
    ],
)
def test_a_wrong_option_to_draft_gets_one_sentence(hrgr, toy_collection, options, cause):
    code, out, err = hrgr("draft", toy_collection.parent / "40.png", *options)
    assert (code, out, len(err.splitlines())) == (1, "", 1)
    assert cause in err


def test_train_then_evaluate(hrgr, toy_model, toy_collection, tmp_path):
    quick = [f"--set={name}={value}" for name, value in QUICK.items() if "encoder" not in name]
    options = ("--images-from", toy_model, "--seed", 3, "--variant", "hrg", *quick)
    code, out, err = hrgr("train", toy_collection, "--out", tmp_path / "new", *options)
    manifest = read_manifest(tmp_path / "new")
    assert (code, manifest.settings.seed, manifest.settings.reinforce.epochs) == (0, 3, 0)
    assert manifest.version in out
    assert "Cross-entropy: epoch 1" in err

    code, out, _ = hrgr("evaluate", toy_collection, "--model", tmp_path / "new", "--json")
    systems = json.loads(out)["systems"]
    assert list(systems) == ["model", "constant", "nearest_neighbour", "shuffled_images"]
    assert systems["model"]["scores"]["finding_f1"] == {"value": 1, "low": 1, "high": 1}
    table = hrgr("evaluate", toy_collection, "--model", tmp_path / "new")[1]
    assert "finding_f1  " in table
    assert "not assessed" in table


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--preset", "best"), "no preset 'best'"),
        (("--set", "agent.hidden=wide"), "not valid"),
        (("--labels", "codes"), "has no codes"),
        (("--device", "abacus"), "not available"),
    ],
)
def test_a_wrong_option_to_train_gets_one_sentence(hrgr, toy_collection, tmp_path, options, cause):
    code, _, err = hrgr("train", toy_collection, "--out", tmp_path / "new", *options)
    assert code == 1
    assert cause in err.splitlines()[-1]
    assert not (tmp_path / "new").exists()
