import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from hrgr_core.datasets.loading import read_collection
from hrgr_core.evaluation.text import TextStatistics, word_edits

WORDS = st.sampled_from(["no", "effusion", "heart", "normal", ".", "肺"])
STUDIES = st.lists(
    st.tuples(st.lists(WORDS, max_size=14), st.lists(WORDS, min_size=1, max_size=14)),
    min_size=1,
    max_size=6,
)


def assert_equal_to_pycocoevalcap(drafts, references):
    said = {i: [" ".join(tokens)] for i, tokens in enumerate(drafts)}
    true = {i: [" ".join(tokens)] for i, tokens in enumerate(references)}
    bleu, _ = Bleu(4).compute_score(true, said, verbose=0)
    expected = {f"bleu{order}": score for order, score in enumerate(bleu, 1)}
    expected["rouge_l"] = Rouge().compute_score(true, said)[0]
    expected["cider"] = Cider().compute_score(true, said)[0]
    scores = TextStatistics(drafts, references).scores()
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-6)


@given(STUDIES)
def test_scores_equal_pycocoevalcap(studies):
    assert_equal_to_pycocoevalcap(*zip(*studies, strict=True))


def test_scores_equal_pycocoevalcap_on_real_reports(shared_data):
    studies = read_collection(shared_data / "iu-xray").split("val")
    reports = [re.findall(r"\w+|\.", s.findings.lower()) for s in studies if s.findings]
    assert_equal_to_pycocoevalcap(reports[1:], reports[:-1])


def test_a_sample_scores_like_a_corpus_of_those_studies():
    drafts = [["no", "effusion", "."], ["heart", "normal"], ["normal"]]
    references = [["no", "effusion", "seen", "."], ["heart", "is", "normal"], ["clear"]]
    sampled = TextStatistics(drafts, references).scores([0, 0, 2])
    direct = TextStatistics([drafts[i] for i in (0, 0, 2)], [references[i] for i in (0, 0, 2)])
    for name in ("bleu1", "bleu2", "rouge_l", "word_edits"):
        assert sampled[name] == pytest.approx(direct.scores()[name])


def test_word_edits_count_whole_words_per_word_of_the_references():
    assert word_edits(["small", "left", "effusion"], ["right", "effusion", "."]) == 3
    statistics = TextStatistics([["no", "effusion"], []], [["no", "edema", "."], ["clear"]])
    assert statistics.scores()["word_edits"] == 3 / 4


@pytest.mark.parametrize(("drafts", "cause"), [([], "no studies"), ([["no"]], "shorter")])
def test_no_studies_or_unequal_counts_are_refused(drafts, cause):
    with pytest.raises(ValueError, match=cause):
        TextStatistics(drafts, [])
