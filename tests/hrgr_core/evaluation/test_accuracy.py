from datetime import date

import numpy as np
import pytest

from benchmarks.drift import simulated_site
from hrgr_core.evaluation.accuracy import Comparisons, Grouping, Measure, Result
from hrgr_core.evaluation.drift import find_drift

FINDINGS = ("effusion", "nodule", "fracture")
BLANK = {
    **{"study": 0, "day": 1, "reader": "Ann", "model": "m", "is_begun_from_draft": 1},
    **{"stated": "", "asked": "", "assessed": "effusion nodule", "present": "", "uncertain": ""},
    **{"edits": 0, "words": 0},
}


def compared(*changes):
    rows = [BLANK | each | {"study": n} for n, each in enumerate(changes, 1)]
    return Comparisons.of({name: [str(row[name]) for row in rows] for name in BLANK}, FINDINGS)


def test_asking_is_no_hit_and_what_is_not_assessed_is_no_miss():
    found = compared(
        {"stated": "effusion", "uncertain": "effusion"},
        {"stated": "effusion", "present": "nodule fracture retired"},
        {"asked": "effusion nodule", "present": "effusion"},
        {},
    )
    figures = found.figures
    assert (figures.reports, figures.counts) == (4, {each: 1 for each in Result if each})
    assert {measure: rate.value for measure, rate in figures.rates.items()} == {
        Measure.HITS: 1 / 3,
        Measure.MISSES: 1 / 3,
        Measure.FALSE_ALARMS: 1 / 2,
    }
    assert found.having([Result.MISS, Result.HIT]).studies.tolist() == [1, 2]
    by_finding = {key: own.studies.tolist() for key, own in found.groups(Grouping.FINDING)}
    assert by_finding == {"effusion": [1, 2, 3], "nodule": [2, 3], "fracture": [2]}


def test_no_reports_have_no_rates_no_groups_and_no_drift():
    nothing = compared()
    assert (nothing.figures.reports, nothing.figures.rates, find_drift(nothing)) == (0, {}, [])
    assert [list(nothing.groups(by)) for by in Grouping] == [[]] * 4


def test_periods_begin_on_the_first_and_on_mondays_and_a_range_includes_its_ends():
    days = [date(2027, 1, 4), date(2026, 12, 31), date(2027, 1, 3), date(2027, 1, 1)]
    found = compared(*({"day": day.toordinal()} for day in days))
    months = [(key, len(own)) for key, own in found.groups(Grouping.MONTH)]
    assert months == [("2026-12", 1), ("2027-01", 3)]
    weeks = [(day, len(own)) for day, own in found.periods("W")]
    assert weeks == [(date(2026, 12, 28), 3), (date(2027, 1, 4), 1)]
    assert found.between(days[3], days[2]).studies.tolist() == [4, 3]


def test_two_findings_that_always_go_together_count_as_one_in_the_interval():
    def interval(findings):
        reports = [{"stated": findings * (n < 8), "present": findings} for n in range(10)]
        return compared(*reports).figures.rates[Measure.HITS].interval

    assert interval("effusion") == pytest.approx((0.490, 0.943), abs=0.001)  # Wilson's, 8 of 10.
    assert interval("effusion nodule") == pytest.approx(interval("effusion"))


def test_the_interval_of_the_corrections_holds_the_true_rate_about_19_times_in_20():
    generator, held = np.random.default_rng(0), 0
    for _ in range(300):
        edits = generator.geometric(1 / 11, 40) - 1
        found = compared(*({"edits": int(each), "words": 40} for each in edits))
        low, high = found.figures.rates[Measure.EDITS].interval
        held += low <= 0.25 <= high
    assert 0.91 <= held / 300 <= 0.98
    assert compared({"edits": 3, "words": 9}).figures.rates[Measure.EDITS].interval is None


def test_drift_is_told_of_a_worse_finding_and_not_of_chance_or_of_a_better_one():
    assert [find_drift(simulated_site(seed, 210, 20)) for seed in range(15)] == [[]] * 15
    worse = simulated_site(0, 210, 40, since=180, miss_rate=0.7, of_findings=1)
    drift = next(each for each in find_drift(worse) if each.finding)
    assert (drift.measure, drift.finding, drift.reports) == (Measure.MISSES, "f0", 1200)
    assert (drift.earlier, drift.recent) == pytest.approx((0.25, 0.7), abs=0.1)
    assert find_drift(simulated_site(0, 210, 40, since=180, miss_rate=0.05)) == []


def test_a_strict_readers_turn_is_no_drift_but_a_new_models_fault_is():
    def reports(count, day, **others):
        return [{"day": day, "words": 40, "edits": 4 + n % 3} | others for n in range(count)]

    earlier = reports(180, 1) + reports(20, 1, reader="Bo", edits=20)
    assert find_drift(compared(*earlier, *reports(60, 90, reader="Bo", edits=20))) == []
    (drift,) = find_drift(compared(*earlier, *reports(60, 90, model="new", edits=20)))
    assert (drift.measure, drift.new_model) == (Measure.EDITS, "new")
    (drift,) = find_drift(compared(*earlier, *reports(60, 90, edits=20)))
    assert drift.new_model is None
    lately = reports(40, 90) + reports(20, 91, model="new", edits=30)
    assert [each.new_model for each in find_drift(compared(*earlier, *lately))] == ["new"]
