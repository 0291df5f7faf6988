import pytest

from hrgr_app.services.training.runs import TimeLeft
from hrgr_core.training.tuning import events


def follow(stages):
    """Of (stage, first step, last step, total, seconds a step): the estimates, and the truth."""
    time_left, now, told = TimeLeft(), 0.0, []
    for stage, first, last, total, seconds in stages:
        for done in range(first, last + 1):
            now += seconds
            told.append((stage, time_left.after(events.Advanced(stage, done, total), now), now))
    return [(stage, estimate, now - then) for stage, estimate, then in told]


def run_of_50_reports(slowness):
    return [
        (events.EXAMINING, 1, 50, 50, 0.13 * slowness),
        (events.IMITATING, 1, 120, 120, 0.12 * slowness),
        (events.REINFORCING, 1, 12, 12, 0.32 * slowness),
        (events.COMPARING, 1, 11, 11, 0.3 * slowness),
    ]


def test_the_estimate_is_of_the_whole_run_from_the_first_stage_on():
    told = follow(run_of_50_reports(1))
    assert told[0][1] is None
    assert all(estimate for _, estimate, _ in told[20:])
    for _, estimate, truth in told[20:]:
        assert estimate.seconds == pytest.approx(truth, abs=3)
        assert not estimate.is_lower_bound


def test_a_slow_machine_lengthens_the_stages_still_to_come():
    told = [each for each in follow(run_of_50_reports(10)) if each[0] == events.IMITATING]
    _, estimate, truth = told[-1]
    assert truth < estimate.seconds < 1.4 * truth


def test_a_resumed_stage_is_timed_from_where_it_went_on():
    _, estimate, _ = follow([(events.REINFORCING, 500, 510, 600, 1.0)])[-1]
    assert estimate.seconds == pytest.approx(90, abs=3)


def test_only_a_least_time_is_given_until_the_maps_are_timed_or_skipped():
    told = follow(
        [
            (events.EXAMINING, 1, 4000, 4000, 0.01),
            (events.TUNING_MAPS, 0, 5, 370, 2.0),
            (events.IMITATING, 1, 5, 1100, 0.1),
        ]
    )
    least = {stage: estimate.is_lower_bound for stage, estimate, _ in told if estimate}
    assert least == {events.EXAMINING: True, events.TUNING_MAPS: False, events.IMITATING: False}
