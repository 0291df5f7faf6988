import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from hrgr_core.evaluation.ranking import roc_auc


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4)), max_size=20))
def test_auc_equals_scikit_learn_with_ties(studies):
    truth, scores = zip(*studies, (True, 2), (False, 2), strict=True)
    assert roc_auc(truth, scores) == pytest.approx(roc_auc_score(truth, scores))


def test_auc_is_undefined_for_studies_of_one_kind():
    assert roc_auc([True, True], [0.1, 0.9]) is None
