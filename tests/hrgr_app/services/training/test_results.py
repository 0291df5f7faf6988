"""The scores as they are shown, and the blind comparison."""

import pytest

from hrgr_app.services.training.examples import set_excluded
from hrgr_app.services.training.results import VoteTally, blind_pairs, score_rows, tally_of, vote
from hrgr_core.evaluation.bootstrap import Interval
from hrgr_db.records import Preference
from tests.support.accounts import reader_named


def test_fewer_corrections_and_fewer_false_alarms_count_as_better(outcome):
    rows = {row.key: row for row in score_rows(outcome)}
    edits, alarms = rows["word_edits"], rows["false_alarms"]
    assert (edits.direction, rows["cider"].direction, alarms.less_is_better) == (1, 1, True)
    assert edits.gain.value == pytest.approx(edits.candidate.value - edits.parent.value)
    clean = outcome.evidence.comparison.systems["candidate"].scores["normals_left_clean"]
    assert alarms.candidate.value == pytest.approx(100 * (1 - clean.value))
    assert rows["distinct_drafts"].shown(rows["distinct_drafts"].candidate) == "2"
    assert rows["word_edits"].shown(Interval(5, 2, 9)) == "5 (2 to 9)"
    assert rows["word_edits"].shown(Interval(0, 0, 0)) == "0"


def test_each_side_is_credited_to_the_model_that_wrote_it(site, candidate, outcome):
    voters = [reader_named(site, name) for name in ("Ann", "Bo", "Cy", "Di")]
    pairs = [pair for voter in voters for pair in blind_pairs(site, candidate.version, voter)]
    written = {int(pair.study): (pair.active, pair.candidate) for pair in outcome.drafts}
    for pair in pairs:
        by = dict(zip(pair.authors, pair.drafts, strict=True))
        assert (by[Preference.PARENT], by[Preference.CANDIDATE]) == written[pair.study]
    assert len({pair.authors for pair in pairs}) == 2


def test_everyone_has_one_vote_a_study_and_none_on_an_excluded_one(site, candidate):
    ann, bo, version = reader_named(site, "Ann"), reader_named(site, "Bo"), candidate.version
    first, second, *rest = blind_pairs(site, version, ann)
    vote(site, version, ann, first.study, Preference.PARENT)
    vote(site, version, ann, first.study, Preference.CANDIDATE)
    vote(site, version, bo, first.study, Preference.NEITHER)
    set_excluded(site, second.study, True, "Ann")
    assert blind_pairs(site, version, ann) == rest
    assert tally_of(site, version) == VoteTally(candidate=1, parent=0, neither=1)


def test_the_preference_rate_has_wilsons_interval():
    rate = VoteTally(8, 2, 5).rate
    assert (rate.value, rate.low, rate.high) == pytest.approx((0.8, 0.4902, 0.9433), abs=1e-4)
    assert VoteTally(0, 0, 5).rate is None
