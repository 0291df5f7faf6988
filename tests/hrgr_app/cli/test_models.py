"""`hrgr finetune` and `hrgr models`. The site's run has its checkpoints, so going on is quick."""

import json
import re
from pathlib import Path

import pytest
from sqlalchemy import update

from hrgr_app.services.models import open_registry
from hrgr_app.services.training.overview import read_overview
from hrgr_core.evaluation.promotion import Verdict
from hrgr_core.training.tuning import recipe
from hrgr_core.translation import Message
from hrgr_db.tables.models import ActivationRow
from tests.support.corrections import trail_problems
from tests.support.toy_site import NORMAL
from tests.support.tuned_site import damage


@pytest.fixture(autouse=True)
def _at_the_site(site, monkeypatch):
    monkeypatch.setenv("HRGR_WORKSPACE", str(site.folder))


def test_a_recommended_model_is_activated_drafts_and_is_rolled_back(hrgr, outcome, toy_collection):
    status, out, err = hrgr("finetune", "--activate", "--json", "--device", "cpu")
    result = json.loads(out)
    assert (status, result["verdict"], result["active"]) == (0, "better", outcome.model)
    assert (Path(result["model"]) / "model.json").is_file()
    assert "Going on with the unfinished run" in err
    assert "Device: CPU." in err
    film = toy_collection.with_name("40.png")
    assert json.loads(hrgr("draft", film, "--json")[1])["findings"] == NORMAL
    assert "Lungs clear. [Not assessed by the model: mass, edema," in hrgr("draft", film)[1]
    listed = [json.loads(line) for line in hrgr("models", "list", "--json")[1].splitlines()]
    assert [(m["origin"], m["active"]) for m in listed] == [("tuned", True), ("starter", False)]

    damage(Path(result["model"]) / "agent.safetensors")
    status, _, err = hrgr("draft", film)
    assert (status, "hrgr models rollback" in err) == (1, True)
    assert hrgr("models", "rollback")[1] == f"Model {outcome.parent} is in use again.\n"
    assert json.loads(hrgr("draft", film, "--json")[1])["findings"] not in ("", NORMAL)


def test_a_change_of_model_keeps_its_reason_and_a_rollback_ends_the_recommendation(
    hrgr, site, candidate
):
    def lines(*command):
        return [json.loads(line) for line in hrgr(*command, "--json")[1].splitlines()]

    assert lines("models", "list")[0]["recommended"]
    assert "at most 500" in hrgr("models", "activate", candidate.version, "--reason", "x" * 501)[2]
    hrgr("models", "activate", candidate.version)
    hrgr("models", "rollback", "--reason", "It misses\n气胸 {0}")
    reasons = [("activated", ""), ("rolled_back", "It misses 气胸 {0}")]
    assert [(each["act"], each["reason"]) for each in lines("models", "history")] == reasons
    assert [(each["act"], each["reason"]) for each in lines("audit")[-2:]] == reasons
    (listed,) = (each for each in lines("models", "list") if each["origin"] == "tuned")
    assert (listed["recommended"], listed["rolled_back"]) == (False, True)
    assert "It misses 气胸 {0}" in hrgr("models", "activate", candidate.version)[2]

    assert trail_problems(site) == ()
    with site.db.write() as tx:
        tx.execute(update(ActivationRow).filter_by(is_rollback=True).values(reason="A whim"))
    (problem,) = trail_problems(site)
    assert "change of model has been changed" in problem


def test_a_model_that_is_not_better_stays_out_of_use(hrgr, site, outcome, monkeypatch):
    monkeypatch.setattr(
        recipe, "decide_verdict", lambda _: (Verdict.WORSE, Message("It misses more."))
    )
    status, out, _ = hrgr("finetune", "--activate")
    assert status == 0
    assert f"not recommended, and model {outcome.parent} stays in use" in out
    (edits,) = (line for line in out.splitlines() if line.startswith("Edits per 100 words"))
    assert re.search(r"\d+ \(\d+ to \d+\) +\d+", edits), "the parent's score and the candidate's"
    assert open_registry(site).activations == ()
    assert "not recommended. It misses more." in hrgr("models", "activate", outcome.model)[2]


def test_other_options_begin_another_run_which_an_early_failure_does_not_leave_behind(hrgr, site):
    status, out, err = hrgr("finetune", "--seed", 1, "--device", "abacus")
    assert (status, out) == (1, "")
    assert "Fine-tuning model" in err
    assert "'abacus' is not available" in err
    assert read_overview(site).unfinished is None


def test_mistakes_get_one_sentence(hrgr, tmp_path):
    assert hrgr("finetune", "--signer", "Cy") == (1, "", "No report is signed by 'Cy'.\n")
    assert hrgr("models", "activate", "x") == (
        1,
        "",
        "There is no model 'x'; see `hrgr models list`.\n",
    )
    assert "no workspace here yet" in hrgr("finetune", "--workspace", tmp_path / "none")[2]
    assert not (tmp_path / "none").exists()


def test_a_local_model_that_holds_only_report_language_is_exported(hrgr, candidate, tmp_path):
    status, _, err = hrgr("models", "export", candidate.version, tmp_path / "model.zip")
    assert (status, err, (tmp_path / "model.zip").is_file()) == (0, "", True)


def test_a_study_is_excluded_by_its_name(hrgr, site):
    assert hrgr("models", "exclude", "s3")[:2] == (0, "Studies excluded: 1.\n")
    assert read_overview(site).examples.left_out == {"excluded": 1}
    hrgr("models", "exclude", "s3", "--undo")
    assert read_overview(site).examples.left_out == {}
    assert hrgr("models", "exclude", "s99")[0] == 1
