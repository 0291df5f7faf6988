import math

import pytest

from hrgr_core.evaluation.bootstrap import intervals, paired_differences
from hrgr_core.evaluation.findings import FindingStatistics


def finding_edema(found, studies=400):
    stated = [{"edema"}] * found + [set()] * (studies - found)
    return FindingStatistics(stated, [{"edema"}] * studies, ["edema"])


def test_the_interval_of_a_proportion_matches_the_normal_approximation():
    recall = intervals(finding_edema(200))["finding_recall"]
    margin = 1.96 * math.sqrt(0.25 / 400)
    assert recall.value == 0.5
    assert (recall.low, recall.high) == pytest.approx((0.5 - margin, 0.5 + margin), abs=0.008)


def test_the_seed_fixes_the_result():
    first, again, other = (intervals(finding_edema(200), resamples=50, seed=s) for s in (1, 1, 2))
    assert first == again != other


def test_pairing_shows_a_gain_that_separate_intervals_hide():
    better, worse = finding_edema(210), finding_edema(200)
    assert intervals(better)["finding_recall"].low < worse.scores()["finding_recall"]
    gain = paired_differences(better, worse)["finding_recall"]
    assert gain.value == pytest.approx(0.025)
    assert 0 < gain.low < gain.value < gain.high


def test_samples_that_do_not_define_a_score_do_not_widen_its_interval():
    findings = [set(), {"edema"}, {"edema"}]
    clean = intervals(FindingStatistics(findings, findings, ["edema"]))["normals_left_clean"]
    assert (clean.low, clean.high) == (1, 1)


def test_pairing_needs_the_same_studies():
    with pytest.raises(ValueError, match="same studies"):
        paired_differences(finding_edema(1, studies=2), finding_edema(1, studies=3))
