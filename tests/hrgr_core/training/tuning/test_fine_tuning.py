import os
import subprocess
import sys
from dataclasses import replace

import pytest
import torch

from hrgr_core.errors import HrgrError
from hrgr_core.evaluation.promotion import Verdict
from hrgr_core.model.bundle import load_model
from hrgr_core.model.conditioning import Conditioning
from hrgr_core.model.decoding import log_probabilities
from hrgr_core.model.drafter import Drafter
from hrgr_core.model.manifest import read_manifest
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.training.agent_training import ReportedStudy
from hrgr_core.training.cross_entropy import demonstrate
from hrgr_core.training.tuning import agent_tuning, events
from hrgr_core.training.tuning.agent_tuning import (
    replayed_reports,
    resized_action_space,
    resized_agent,
)
from hrgr_core.training.tuning.recipe import fine_tune
from hrgr_core.training.tuning.site_library import site_library
from hrgr_core.training.tuning.snapshot import SignedStudy, Snapshot, is_held_out, write_snapshot
from hrgr_core.translation import Message
from tests.support import toy_collection as toy
from tests.support.toy_site import BIG_HEART, NORMAL, QUICK_TUNING, site_report


@pytest.fixture(scope="module")
def root(toy_collection):
    return toy_collection.parent


@pytest.fixture(scope="module")
def snapshot(toy_model):
    studies = (SignedStudy(f"s{n}", f"p{n}", (f"{n}.png",), site_report(n)) for n in range(40))
    templates = tuple(load_model(toy_model).action_space.library)
    return Snapshot(str(toy_model), tuple(studies), templates, settings=QUICK_TUNING)


@pytest.fixture(scope="module")
def tuned(snapshot, root, tmp_path_factory):
    run = tmp_path_factory.mktemp("run")
    return fine_tune(snapshot, run, root), run / events.CANDIDATE


def text_of(draft):
    return " ".join(sentence.text for sentence in draft.sentences)


def test_the_candidate_writes_as_the_site_does_and_is_recommended(tuned, root, toy_model):
    outcome, folder = tuned
    drafter = Drafter(load_model(folder))
    assert [text_of(drafter.draft([root / f"{n}.png"])) for n in (40, 41)] == [NORMAL, BIG_HEART]
    assert outcome.verdict == Verdict.BETTER
    assert "detects findings as before" in str(Message.decode(outcome.reason))
    manifest, parent = read_manifest(folder), read_manifest(toy_model)
    assert (manifest.version, manifest.parent) == (outcome.model, parent.version)
    old, new = (load_model(each).image.state_dict() for each in (toy_model, folder))
    assert {name for name in old if not old[name].equal(new[name])} == {"slope", "intercept"}
    assert "Fine-tuned" in (folder / "CARD.md").read_text(encoding="utf-8")


def test_it_still_describes_what_the_site_never_saw(tuned, root):
    drafter = Drafter(load_model(tuned[1]))
    for finding in drafter.model.action_space.findings:
        assert drafter.draft([root / "40.png"], [finding]).described == (finding,)


def test_held_out_patients_are_judged_and_never_learned_from(tuned):
    outcome, _ = tuned
    held_out = {f"s{n}" for n in range(40) if is_held_out(f"p{n}")}
    assert {pair.study for pair in outcome.drafts} == held_out
    assert set(outcome.learned_from) == {f"s{n}" for n in range(40)} - held_out


def test_the_rule_for_holding_out_never_changes():
    assert [n for n in range(16) if is_held_out(f"p{n}")] == [10, 13]


def test_a_run_interrupted_in_each_stage_ends_in_the_same_model(
    tuned, snapshot, root, tmp_path, monkeypatch
):
    monkeypatch.setattr(agent_tuning, "_SECONDS_BETWEEN_SAVES", 0)
    stops, steps = [(events.IMITATING, 11), (events.REINFORCING, 1)], []

    def listen(event):
        if event.stage == events.IMITATING:
            steps.append(event.done)
        if stops and (event.stage, event.done) == stops[0]:
            stops.pop(0)
            raise KeyboardInterrupt

    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            fine_tune(snapshot, tmp_path, root, on_advance=listen)
    assert fine_tune(snapshot, tmp_path, root, on_advance=listen).model == tuned[0].model
    assert steps == list(range(1, len(steps) + 1))


def test_out_of_memory_it_takes_fewer_at_a_time(snapshot, root, tmp_path, monkeypatch):
    real, heard = agent_tuning.imitation_loss, []

    def small_gpu(agent, action_space, batch):
        if len(batch) > 5:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return real(agent, action_space, batch)

    monkeypatch.setattr(agent_tuning, "imitation_loss", small_gpu)
    assert fine_tune(snapshot, tmp_path, root, on_advance=heard.append).verdict == Verdict.BETTER
    assert any("Out of memory" in event.note for event in heard)
    assert any(event.reward for event in heard)


def test_what_cannot_be_used_is_counted_and_too_few_reports_are_refused(snapshot, root, tmp_path):
    useless = (
        SignedStudy("a", "a", ("0.png",), "HISTORY: Cough."),
        SignedStudy("b", "b", ("0.png", "gone.png"), NORMAL),
        SignedStudy("c", "c", (), NORMAL),
        SignedStudy("d", "d", ("0.png",), "Kein Pleuraerguss."),
    )
    with pytest.raises(
        HrgrError, match=r"at least 10 signed reports .* there are 9\. Left out: 1 "
    ):
        fine_tune(replace(snapshot, studies=snapshot.studies[:9] + useless), tmp_path, root)
    settings = replace(QUICK_TUNING, min_steps=0)
    enough = replace(snapshot, studies=snapshot.studies[:10] + useless, settings=settings)
    outcome = fine_tune(enough, tmp_path, root)
    assert outcome.skipped == {
        "without findings": 1,
        "with an unreadable image": 2,
        "with findings that the model cannot read, as in another language": 1,
    }
    assert len(outcome.learned_from) == 10


def test_a_grown_agent_gives_old_reports_nearly_their_old_likelihood(toy_model):
    model = load_model(toy_model)
    before, settings = model.action_space, model.manifest.settings.agent
    reports = ["Two views were taken. Quaint heart enlargement."] * 3
    library = site_library(before.library, ["Two views were taken."] * 3, set(), set())
    after = resized_action_space(before, library, reports, settings)
    assert after.template_ids[:-1] == before.template_ids
    assert after.vocabulary.words[: len(before.vocabulary.words)] == before.vocabulary.words
    assert "quaint" in after.vocabulary.words
    maps = torch.rand(1, settings.grid**2, 256, generator=torch.Generator().manual_seed(0))
    report = [demonstrate(toy.BIG_HEART, before, settings)]
    old = log_probabilities(model.agent, before, maps, report)
    new = log_probabilities(
        resized_agent(model.agent, before, after, settings), after, maps, report
    )
    assert torch.allclose(old.words, new.words, atol=0.01)
    assert torch.allclose(old.decisions, new.decisions, atol=0.06)


def test_a_new_template_that_an_old_one_was_merged_into_needs_no_new_output(toy_model):
    model = load_model(toy_model)
    before, settings = model.action_space, model.manifest.settings.agent
    merged = (replace(t, merged_into="own") if t.id == "lungs-clear" else t for t in before.library)
    library = TemplateLibrary([*merged, Template("own", "Clear lungs.")], before.language)
    after = resized_action_space(before, library, [], settings)
    assert after.action_of["own"] == before.action_of["lungs-clear"]
    assert resized_agent(model.agent, before, after, settings).policy.out_features == before.actions


@pytest.mark.parametrize(("reports", "rehearsed"), [(19, True), (20, False)])
def test_only_findings_that_the_site_has_seldom_seen_are_rehearsed(toy_model, reports, rehearsed):
    model = load_model(toy_model)
    maps = torch.zeros(model.manifest.settings.agent.grid**2, 256)
    studies = [ReportedStudy(maps, BIG_HEART, Conditioning())] * reports
    made = replayed_reports(
        model.agent, model.action_space, model.manifest.findings, studies, 48, 0
    )
    stated = {
        f for study in made for f in stated_findings(study.report, model.action_space.language)
    }
    assert stated | {"cardiomegaly"} == set(model.action_space.findings)
    assert ("cardiomegaly" in stated) == rehearsed


def test_the_process_tells_its_device_its_progress_and_its_outcome(snapshot, root, tuned, tmp_path):
    write_snapshot(snapshot, tmp_path)
    command = [sys.executable, "-m", "hrgr_app.child", "fine-tune", tmp_path, "--root", root]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        command, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}, **pipes
    ) as process:
        started, *middle, finished = map(events.decode, process.stdout)
        assert process.wait() == 0
    assert started.device == "cpu"
    assert {event.stage for event in middle} == set(events.STAGES) - set(events.IMAGE_STAGES)
    assert finished.outcome.drafts == tuned[0].drafts


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
def test_fine_tuning_on_a_gpu(snapshot, root, tmp_path):
    outcome = fine_tune(snapshot, tmp_path, root, device="cuda")
    assert (outcome.verdict, outcome.device) == (Verdict.BETTER, "cuda")
