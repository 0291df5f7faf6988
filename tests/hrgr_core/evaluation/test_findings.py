import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from hrgr_core.evaluation.findings import FindingCounts, FindingStatistics, TermStatistics, roc_auc

NAMES = ["edema", "effusion", "opacity"]
FINDINGS = st.sets(st.sampled_from([*NAMES, "unscored"]))


@given(st.lists(st.tuples(FINDINGS, FINDINGS), min_size=1, max_size=8))
def test_scores_equal_scikit_learn(studies):
    stated, true = zip(*studies, strict=True)
    scores = FindingStatistics(stated, true, NAMES).scores()
    marks = [[[name in found for name in NAMES] for found in side] for side in (true, stated)]
    for average, suffix in (("micro", ""), ("macro", "_macro")):
        expected = precision_recall_fscore_support(*marks, average=average, zero_division=0)[:3]
        ours = [scores[f"finding_{name}{suffix}"] for name in ("precision", "recall", "f1")]
        assert ours == pytest.approx(expected)


def test_counts_by_finding():
    statistics = FindingStatistics([{"edema"}, {"edema"}], [{"edema"}, {"opacity"}], NAMES)
    assert statistics.by_finding() == {
        "edema": FindingCounts(stated=2, true=1, hits=1),
        "effusion": FindingCounts(stated=0, true=0, hits=0),
        "opacity": FindingCounts(stated=0, true=1, hits=0),
    }


def test_normals_left_clean_counts_only_normal_studies():
    stated, true = [set(), {"edema"}, set()], [set(), set(), {"unscored"}]
    assert FindingStatistics(stated, true, NAMES).scores()["normals_left_clean"] == 0.5
    told = FindingStatistics(stated, true, NAMES, normal=[True, False, False])
    assert told.scores()["normals_left_clean"] == 1
    assert "normals_left_clean" not in told.scores([1, 2])


def test_term_scores_use_the_ten_commonest_true_terms():
    common = set("abcdefghij")
    statistics = TermStatistics(
        stated=[{"a"}, {"b"}, {"a", "c", "rare"}, {"rare"}],
        true=[common, common, {"rare"}, set()],
    )
    assert set(statistics.terms) == common
    assert statistics.scores() == {"term_precision": 1.5 / 10, "term_false_positives": 2 / 4}


def test_term_scores_are_undefined_without_abnormal_reports():
    assert TermStatistics([{"edema"}], [set()]).scores() == {}


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4)), max_size=20))
def test_auc_equals_scikit_learn_with_ties(studies):
    truth, scores = zip(*studies, (True, 2), (False, 2), strict=True)
    assert roc_auc(truth, scores) == pytest.approx(roc_auc_score(truth, scores))


def test_auc_is_undefined_for_studies_of_one_kind():
    assert roc_auc([True, True], [0.1, 0.9]) is None
