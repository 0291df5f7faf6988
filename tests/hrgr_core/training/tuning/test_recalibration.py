from dataclasses import replace

import numpy as np
import pytest

from hrgr_core.evaluation.detection import Calls
from hrgr_core.evaluation.finding_results import CASES_TO_RULE_OUT, FindingChange, FindingResult
from hrgr_core.model.manifest import FindingRecord
from hrgr_core.training.tuning.judging import unlearned_findings
from hrgr_core.training.tuning.recalibration import NEVER, proven_rule_out, recalibrate
from hrgr_core.training.tuning.studies import LabelTable

GRAVE = FindingRecord("effusion", 0.3, True, 70, 0.9, 0.6, 0.8, rule_out=0.05)
PLAIN = FindingRecord("cardiomegaly", 0.3, True, 70, 0.9, 0.6, 0.8)
CONTROLS = 300


def calibrated(record, cases, case_logit, control_logit=-3.5, *, drafted=False, patients=None):
    """Return the change, and the calls of the old and the new thresholds on a ramp of scores."""
    random = np.random.default_rng(0)
    truth = (np.arange(cases + CONTROLS) < cases)[:, None]
    logits = np.where(truth, case_logit, control_logit) + random.normal(size=truth.shape)
    rows = np.arange(len(truth))
    labels = LabelTable(
        truth.astype(np.int8),
        np.ones(truth.shape, np.float32),
        truth & (not drafted),
        rows if patients is None else rows % patients,
        rows % 4,
    )
    active = Calls.of(1 / (1 + np.exp(-logits)), [record])
    result = recalibrate([record], logits, logits, labels, active)
    ramp = np.linspace(-9, 6, 500)[:, None]
    old = Calls.of(1 / (1 + np.exp(-ramp)), [record])
    return result.changes[0], old, Calls.of(result.probabilities(ramp), result.records)


def denies_more(old, new):
    return bool((old.noticed & ~new.noticed).any())


def test_a_learned_finding_that_a_later_run_has_too_few_cases_of_is_named_as_lost():
    base = FindingRecord("hiatal_hernia", NEVER, False, 0, 0.5, 0, 0)
    learned, rows = replace(base, threshold=0.3, assessed=True), np.arange(CONTROLS)
    truth, logits = (rows < 3)[:, None], np.linspace(-4, 0, CONTROLS)[:, None]
    labels = LabelTable(truth.astype(np.int8), np.ones(truth.shape), truth, rows, rows % 4)
    active = Calls.of(1 / (1 + np.exp(-logits)), [learned])
    (change,) = recalibrate([base], logits, logits, labels, active).changes
    results = [FindingResult(base.name, change, False, 3, CONTROLS - 3, 15)]
    assert unlearned_findings([learned], results) == [base.name]
    assert unlearned_findings([base], results) == []


def test_a_rule_out_is_proved_by_59_cases_and_no_fewer():
    assert proven_rule_out(np.arange(CASES_TO_RULE_OUT - 1.0)) is None
    # The sizes of Wilks's one-sided 95/95 tolerance limits.
    assert [proven_rule_out(np.arange(float(n))) for n in (59, 92, 93, 124)] == [0, 0, 1, 2]


@pytest.mark.parametrize("record", [GRAVE, PLAIN])
def test_normal_reports_alone_change_nothing(record):
    change, old, new = calibrated(record, 0, 0, control_logit=-1)
    assert change is FindingChange.NO_CASES
    assert (old.stated == new.stated).all()
    assert (old.noticed == new.noticed).all()


@pytest.mark.parametrize(
    ("record", "cases", "options"),
    [
        (GRAVE, 58, {}),
        (GRAVE, 100, {"drafted": True}),
        (GRAVE, 100, {"patients": 30}),
        (PLAIN, 14, {}),
    ],
)
def test_a_few_obvious_cases_never_make_a_wrong_normal_easier(record, cases, options):
    _, old, new = calibrated(record, cases, 4, control_logit=-1.5, **options)
    assert not denies_more(old, new)


def test_enough_cases_do_let_the_model_ask_less():
    _, old, new = calibrated(GRAVE, 100, 4, control_logit=-2.5)
    assert denies_more(old, new)


def test_a_finding_that_was_stated_on_most_films_is_stated_less():
    _, old, new = calibrated(PLAIN, 60, 1.5, control_logit=0)
    assert new.stated.sum() < old.stated.sum()


def test_cases_that_were_denied_lower_both_thresholds():
    change, old, new = calibrated(GRAVE, 25, -3, control_logit=-6)
    assert change is FindingChange.RECALIBRATED
    assert new.noticed.sum() > old.noticed.sum()
    assert new.stated.sum() > old.stated.sum()


@pytest.mark.parametrize("record", [GRAVE, PLAIN])
def test_a_demoted_finding_is_no_longer_stated_but_no_more_often_denied(record):
    change, old, new = calibrated(record, 150, -2.2, control_logit=-2)
    assert change is FindingChange.DEMOTED
    assert not new.stated.any()
    assert not denies_more(old, new)


@pytest.mark.parametrize(
    ("name", "cases", "logit", "change"),
    [
        ("scoliosis", 14, 2, FindingChange.TOO_FEW_CASES),
        ("scoliosis", 15, 2, FindingChange.PROMOTED),
        ("scoliosis", 40, -2.8, FindingChange.NOT_SEEN),
        ("mass", 58, 2, FindingChange.TOO_FEW_CASES),
        ("mass", 59, 2, FindingChange.PROMOTED),
        ("mass", 80, -1.9, FindingChange.NOT_RULED_OUT),
    ],
)
def test_what_a_finding_needs_to_be_promoted(name, cases, logit, change):
    given, _, new = calibrated(FindingRecord(name, NEVER, False, 0, None, 0, 0), cases, logit)
    assert (given, new.stated.any()) == (change, change is FindingChange.PROMOTED)
