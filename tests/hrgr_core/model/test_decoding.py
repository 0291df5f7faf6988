"""The rules must hold whatever the weights are, so most of these agents are untrained."""

from dataclasses import replace
from itertools import combinations

import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hrgr_core.drafts import Source
from hrgr_core.model.agent import GENERATE, study_maps
from hrgr_core.model.conditioning import Conditioning, ReportSoFar, conditioning_for
from hrgr_core.model.decoding import (
    Action,
    Trajectory,
    beam_search,
    sample_sentences,
    write_reports,
)
from hrgr_core.model.drafter import draft_sentences
from hrgr_core.model.manifest import FindingRecord
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.languages import language
from hrgr_core.templates.library import ANATOMY_ORDER, Template, TemplateLibrary

read = language("en").parse
NOTHING = Conditioning(frozenset())


def draft(agent, action_space, conditioning, not_assessed=frozenset(), **options):
    (trajectory,) = write_reports(
        agent, action_space, torch.ones(1, 4, 256), [conditioning], **options
    )
    return draft_sentences(trajectory, conditioning, action_space, not_assessed)


def favour(agent, action_space, **logits):
    with torch.no_grad():
        agent.policy.weight.zero_()
        agent.policy.bias.fill_(-30)
        for name, logit in logits.items():
            agent.policy.bias[action_space.action_of.get(name.replace("_", "-"), GENERATE)] = logit
    return agent


def edited(action_space, template_id, **changes):
    templates = [replace(t, **changes) if t.id == template_id else t for t in action_space.library]
    return action_space.with_library(TemplateLibrary(templates, action_space.language))


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.frozensets(st.sampled_from(FINDINGS), max_size=12), st.integers(0, 99), st.booleans())
def test_a_draft_states_exactly_its_findings_and_never_repeats_or_contradicts_itself(
    new_agent, action_space, wanted, seed, sample
):
    sentences = draft(new_agent(seed), action_space, Conditioning(wanted), sample=sample)
    readings = [read(sentence.text) for sentence in sentences]
    assert frozenset().union(*(reading.stated for reading in readings)) == wanted
    assert not any(reading.denied & wanted or reading.compares for reading in readings)
    assert not any(one.topics & other.topics for one, other in combinations(readings, 2))


@pytest.mark.parametrize("seed", range(10))
def test_an_agent_without_a_brief_does_not_contradict_itself(new_agent, action_space, seed):
    sentences = draft(new_agent(seed, conditioned=False), action_space, Conditioning(), sample=True)
    readings = [read(sentence.text) for sentence in sentences]
    assert readings
    assert not any(one.stated & other.denied for one in readings for other in readings)


def test_views_are_averaged():
    views = torch.stack([torch.zeros(256, 16, 16), torch.full((256, 16, 16), 2.0)])
    assert torch.equal(study_maps(views, 4), torch.ones(16, 256))


def test_stop_control_ends_the_report(new_agent, action_space):
    agent, lengths = new_agent(max_sentences=3), []
    for bias in (50, -50):
        agent.sentence_decoder.stop.bias.data.fill_(bias)
        (report,) = write_reports(
            agent, action_space, torch.ones(1, 4, 256), [NOTHING], generates=False
        )
        lengths.append(len(report.actions))
    assert lengths == [1, 3]


def test_a_masked_generator_writes_nothing(new_agent, action_space):
    agent = favour(new_agent(), action_space, generate=30)
    for generates in (True, False):
        (report,) = write_reports(
            agent, action_space, torch.ones(1, 4, 256), [NOTHING], generates=generates
        )
        assert any(move.index == GENERATE for move in report.actions) == generates


@pytest.mark.parametrize(
    ("sentence", "admitted"),
    [
        ("There is a small effusion.", True),
        ("The soft tissues are normal.", True),
        ("There is a stable effusion.", False),
        ("There is a XXXX effusion.", False),
        ("There is an effusion and a mass.", False),
        ("There is an effusion, but no effusion.", False),
        ("There is a small pneumothorax.", False),
        ("There is kyphosis.", False),
        ("Clear pleural effusion.", False),
        ("Bilateral effusion on the right.", False),
        ("No effusion.", False),
        ("No nodule.", False),
    ],
)
def test_what_the_generator_may_say(sentence, admitted):
    wanted, blind = frozenset({"effusion", "pneumothorax"}), frozenset({"pneumothorax"})
    said = ReportSoFar(Conditioning(wanted, suspected=frozenset({"nodule"}), templates_only=blind))
    assert said.admits_generated(read(sentence)) == admitted


@pytest.mark.parametrize(
    "sentence",
    [
        "Normal study.",
        "No significant findings.",
        "No focal lung lesion.",
        "Heart size is satisfactory and there is no pneumothorax.",
        "Kein Pleuraerguss.",
    ],
)
def test_a_sentence_that_is_not_understood_never_stands_beside_a_finding(sentence):
    assert ReportSoFar(NOTHING).admits(read(sentence))
    some = frozenset({"mass", "cardiomegaly"})
    for conditioning in (Conditioning(some), Conditioning(frozenset(), suspected=some)):
        assert not ReportSoFar(conditioning).admits(read(sentence))


def test_a_wording_of_two_sentences_is_read_as_two():
    assert not ReportSoFar(NOTHING).admits(read("No effusion. Cardiomegaly."))


def test_otherwise_excuses_only_its_own_part_of_a_sentence():
    said = ReportSoFar(Conditioning(frozenset({"cardiomegaly", "atelectasis"})))
    said.add(read("The heart is enlarged, with basilar atelectasis."))
    assert not said.admits(read("Otherwise the lungs are clear and heart size is normal."))


def test_ticking_one_finding_does_not_bring_back_the_denial_of_a_suspected_one():
    records = [FindingRecord(name, 0.3, False, 0, None, 0, 0) for name in ("pneumothorax", "mass")]
    conditioning = conditioning_for(records, [0.9, 0.9], conditioned=True, findings={"mass"})
    assert conditioning.suspected == {"pneumothorax"}


def test_lungs_that_are_hyperexpanded_but_clear_have_been_called_clear():
    sentence = read("The lungs are hyperexpanded but clear.")
    assert not ReportSoFar(Conditioning(frozenset({"hyperinflation", "opacity"}))).admits(sentence)
    said = ReportSoFar(Conditioning(frozenset({"hyperinflation"})))
    assert said.admits_generated(sentence)
    said.add(sentence)
    assert not said.admits(read("The lungs are clear."))


def test_lungs_are_otherwise_clear_only_after_a_finding_in_them():
    said = ReportSoFar(Conditioning(frozenset({"atelectasis"})))
    clear, otherwise = read("The lungs are clear."), read("The lungs are otherwise clear.")
    assert (said.admits(clear), said.admits(otherwise)) == (False, False)
    said.add(read("Basilar atelectasis."))
    assert (said.admits(clear), said.admits(otherwise)) == (False, True)
    assert not ReportSoFar(NOTHING).admits(otherwise)


def test_a_part_is_not_called_normal_when_that_only_sums_up_the_denials():
    said = ReportSoFar(NOTHING)
    said.add(read("There is no focal consolidation or pneumothorax."))
    assert said.admits(read("The pleural spaces are clear."))
    said.add(read("There is no pleural effusion."))
    assert not said.admits(read("The pleural spaces are clear."))
    assert said.admits(read("The lungs are clear.")), "It also rules out nodules and edema."


def test_defaults_fill_topics_left_out_but_never_against_a_likely_finding(action_space):
    def added(**conditioning):
        sentences = draft_sentences(Trajectory(None), Conditioning(**conditioning), action_space)
        assert {sentence.source for sentence in sentences} == {Source.DEFAULT}
        return [sentence.template for sentence in sentences]

    assert added() == ["heart-mediastinum-normal", "no-consolidation", "no-effusion-pneumothorax"]
    assert added(likely=frozenset({"cardiomegaly", "effusion", "opacity"})) == ["no-pneumothorax"]


def test_denying_what_the_model_cannot_assess_is_marked(action_space):
    clear = Trajectory(None, [Action(action_space.action_of["lungs-clear"], "", frozenset())])
    sentences = draft_sentences(clear, Conditioning(), action_space, {"pneumothorax", "nodule"})
    marks = {sentence.template: sentence.not_assessed for sentence in sentences}
    assert marks["no-effusion-pneumothorax"] == ("pneumothorax",)
    assert marks["lungs-clear"] == ("nodule",)
    assert marks["heart-mediastinum-normal"] == ()
    assert "no-consolidation" not in marks  # Clear lungs have said that already.


def first_chosen(agent, action_space):
    return next(s for s in draft(agent, action_space, NOTHING) if s.source != Source.DEFAULT)


def test_rewording_retiring_and_merging_need_no_training(new_agent, action_space):
    agent = new_agent(max_sentences=1)
    favour(agent, action_space, trachea_midline=1.0, no_effusion=0.6, no_large_effusion=0.5)
    chosen = first_chosen(agent, action_space)
    assert chosen.template == "trachea-midline"
    assert [a.template for a in chosen.alternatives[:2]] == ["no-effusion", "no-large-effusion"]

    reworded = edited(action_space, "trachea-midline", wording="Midline trachea.")
    assert first_chosen(agent, reworded).text == "Midline trachea."
    retired = edited(action_space, "trachea-midline", retired=True)
    assert first_chosen(agent, retired).template == "no-effusion"
    merged = edited(action_space, "no-effusion", merged_into="no-large-effusion")
    assert first_chosen(agent, merged).template == "no-large-effusion"


def test_a_normal_sentence_in_words_that_nobody_knows_keeps_its_place_and_its_mark(action_space):
    reworded = (
        replace(t, wording="Pleurae: NAD.") if t.id == "no-effusion-pneumothorax" else t
        for t in action_space.library
    )
    curated = action_space.with_library(TemplateLibrary(reworded, action_space.language))

    def marks(finding):
        conditioning = Conditioning(frozenset({finding}))
        sentences = draft_sentences(Trajectory(None), conditioning, curated, {"pneumothorax"})
        return {sentence.text: sentence.not_assessed for sentence in sentences}

    assert marks("cardiomegaly")["Pleurae: NAD."] == ("pneumothorax",)
    assert "Pleurae: NAD." not in marks("effusion")


def test_a_template_newer_than_the_model_still_describes_its_finding(new_agent, action_space):
    library = TemplateLibrary(
        [Template("new", "A [left|right] mass.", "lungs")], action_space.language
    )
    conditioning = Conditioning(frozenset({"mass"}), templates_only=frozenset({"mass"}))
    (sentence,) = draft(
        new_agent(), action_space.with_library(library), conditioning, generates=False
    )
    assert (sentence.template, sentence.text) == ("new", "A mass.")
    assert sentence.guesses[0].choices == ("left", "right")


def test_the_generator_keeps_to_runs_of_words_that_it_was_trained_on(new_agent, action_space):
    agent, vocabulary = favour(new_agent(), action_space, generate=30), action_space.vocabulary
    reports = write_reports(
        agent, action_space, torch.ones(20, 4, 256), [Conditioning()] * 20, sample=True
    )
    written = [
        (0, 0, 0, 0, *move.words) for report in reports for move in report.actions if move.words
    ]
    assert len(set(written)) > 1
    runs = {ids[at : at + 5] for ids in written for at in range(len(ids) - 4)}
    assert runs <= set(vocabulary.runs)


def test_a_wide_beam_holds_every_sentence_that_can_be_sampled(new_agent, action_space):
    agent, vocabulary = new_agent(beam_width=30), action_space.vocabulary
    image, topic = torch.ones(1, 4, 32), torch.ones(1, 32)
    with torch.no_grad():
        (candidates,) = beam_search(agent, vocabulary, image, topic)
        sampled = sample_sentences(agent, vocabulary, image.expand(99, 4, 32), topic.expand(99, 32))
    assert set(candidates) == {words for (words,) in sampled}


def test_the_order_of_anatomy_is_the_librarys(new_agent, action_space):
    library = TemplateLibrary(action_space.library, action_space.language, ANATOMY_ORDER[::-1])
    sentences = draft(new_agent(), action_space.with_library(library), NOTHING, generates=False)
    ranks = [ANATOMY_ORDER.index(library.resolve(s.template).anatomy) for s in sentences]
    assert len(set(ranks)) > 1
    assert ranks == sorted(ranks, reverse=True)
