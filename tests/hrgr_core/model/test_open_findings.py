from itertools import product

import msgspec
import numpy as np
import pytest
import torch

from hrgr_core.model.conditioning import conditioning_for
from hrgr_core.model.decoding import write_reports
from hrgr_core.model.drafter import draft_sentences, question
from hrgr_core.model.manifest import GRAVE, FindingRecord
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.languages import language
from hrgr_core.templates.multilingual import library_in_language
from hrgr_core.training.calibration import assess_findings, fit_platt_scaling

RECORDS = [
    FindingRecord(name, 0.4, True, 50, 0.9, 0.5, 0.5, rule_out=0.05 if name in GRAVE else None)
    for name in FINDINGS
]
RULED_OUT, OPEN, STATED = 0.01, 0.2, 0.9


def conditioning(levels, **options):
    probabilities = [levels.get(name, RULED_OUT) for name in FINDINGS]
    return conditioning_for(RECORDS, probabilities, **{"conditioned": True} | options)


@pytest.mark.parametrize("code", ["en", "zh"])
@pytest.mark.parametrize("conditioned", [True, False])
def test_no_agent_denies_a_grave_finding_that_is_not_ruled_out(
    new_agent, action_space, code, conditioned
):
    space = action_space.with_library(library_in_language(action_space.library, language(code)))
    cases = [
        dict(zip(GRAVE, each, strict=True)) for each in product((RULED_OUT, OPEN, STATED), repeat=5)
    ]
    asked = [conditioning(levels, conditioned=conditioned) for levels in cases]
    agent = new_agent(conditioned=conditioned)
    reports = write_reports(agent, space, torch.ones(len(cases), 4, 256), asked, sample=True)
    for levels, one, report in zip(cases, asked, reports, strict=True):
        readings = [space.language.parse(s.text) for s in draft_sentences(report, one, space)]
        stated = {name for reading in readings for name in reading.stated}
        vouched_for = {name for reading in readings for name in reading.assumed_absent} - stated
        assert all(levels[name] == RULED_OUT for name in vouched_for.intersection(GRAVE))
        if conditioned:
            assert stated == {name for name in GRAVE if levels[name] == STATED}


def test_a_lateral_view_alone_rules_nothing_out():
    assert conditioning({}, has_frontal_view=False).suspected == set(GRAVE)


def test_a_heart_that_measures_large_is_not_called_normal():
    assert conditioning({}, ratio=0.58).suspected == {"cardiomegaly"}
    assert not conditioning({}, ratio=0.5).suspected


def test_a_pneumothorax_that_is_wrong_more_often_than_right_is_asked_about_and_not_stated():
    truth = np.zeros((400, len(FINDINGS)), np.int8)
    truth[:40, 0] = 1
    probabilities = np.full(truth.shape, 0.002)
    probabilities[:110, 0] = 0.35
    record = assess_findings(probabilities, [truth], truth)[0]
    assert (record.name, record.assessed) == ("pneumothorax", True)
    assert record.rule_out < 0.35 < record.threshold


def test_a_reader_who_clears_a_finding_settles_it_but_leaves_the_other_questions():
    asked = conditioning({"mass": STATED, "effusion": OPEN, "edema": OPEN}, findings={"edema"})
    assert (asked.wanted, asked.suspected) == ({"edema"}, {"effusion"})


@pytest.mark.parametrize("code", ["en", "zh"])
@pytest.mark.parametrize("name", GRAVE)
def test_each_answer_speaks_of_its_own_finding_alone(action_space, code, name):
    library = library_in_language(action_space.library, language(code))
    asked = question(name, [], library, None)
    yes, no = (library.language.parse(s.text) for s in (asked.if_present, asked.if_absent))
    assert (yes.stated, yes.assumed_absent, no.stated, no.assumed_absent) == (
        {name},
        set(),
        set(),
        {name},
    )


def test_calibration_undoes_overconfidence_and_learns_nothing_from_unknown_labels():
    torch.manual_seed(0)
    true_logits = torch.randn(6000, 2) * 2 - 1
    labels = true_logits.sigmoid().bernoulli()
    labels[::3] = -1
    slope, intercept, _ = fit_platt_scaling(3 * true_logits + 3, labels, torch.zeros(6000, 2))
    assert slope.tolist() == pytest.approx([1 / 3] * 2, abs=0.04)
    assert intercept.tolist() == pytest.approx([-1] * 2, abs=0.15)


def test_a_finding_is_assessed_only_if_common_ranked_well_and_actually_found():
    random = np.random.default_rng(0)
    seen, rare, guessed, faint = map(FINDINGS.index, ("effusion", "aorta", "device", "scarring"))
    rates = np.zeros(len(FINDINGS))
    rates[[seen, rare, guessed, faint]] = 0.2, 0.01, 0.2, 0.2
    truth = (random.random((400, len(FINDINGS))) < rates).astype(np.int8)
    probabilities = np.where(truth, random.uniform(0.1, 0.9, truth.shape), 0.002)
    probabilities[:, guessed] = random.random(400)
    probabilities[:, faint] = np.where(truth[:, faint], 0.0002, 0.0001)
    records = assess_findings(probabilities, [truth], truth)
    assert [record.name for record in records if record.assessed] == ["effusion"]
    assert records[seen].precision == 1
    assert [record.name for record in records if record.rule_out] == ["effusion"]
    cases = probabilities[truth[:, seen] == 1, seen]
    assert (cases < records[seen].rule_out).mean() <= 0.1
    assert (
        msgspec.json.decode(msgspec.json.encode(records), type=tuple[FindingRecord, ...]) == records
    )
