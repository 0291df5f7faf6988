from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.cider.cider import Cider

from hrgr_core.evaluation.text import CiderReference
from hrgr_core.nlp.ngrams import DocumentFrequencies

CORPUS = [
    text.split()
    for text in (
        "the heart is normal . no effusion . no edema .",
        "the heart is large . no effusion .",
        "small effusion . the lungs are clear .",
        "心影 增大 .",
    )
]
FREQUENCIES = DocumentFrequencies.from_corpus(CORPUS)
PIECES = st.lists(st.lists(st.sampled_from([*CORPUS[0], "unseen"]), max_size=5), max_size=6)


def pycocoevalcap_score(draft):
    true = {i: [" ".join(tokens)] for i, tokens in enumerate(CORPUS)}
    return Cider().compute_score(true, true | {0: [" ".join(draft)]})[1][0]


@given(PIECES)
def test_deltas_add_up_to_the_score_of_every_prefix(pieces):
    deltas = CiderReference(CORPUS[0], FREQUENCIES).deltas(pieces)
    expected = [pycocoevalcap_score(prefix) for prefix in accumulate(pieces)]
    assert list(accumulate(deltas)) == pytest.approx(expected, abs=1e-9)


def test_one_report_scores_by_the_corpus_and_scoring_leaves_no_trace():
    reference = CiderReference(CORPUS[0], FREQUENCIES)
    assert 0 < reference.score(CORPUS[1]) < 10
    assert reference.score(CORPUS[0]) == pytest.approx(10)


def test_a_wrong_last_sentence_earns_a_negative_reward():
    assert CiderReference(CORPUS[0], FREQUENCIES).deltas([CORPUS[0], CORPUS[3]])[1] < 0


def test_an_empty_reference_scores_zero():
    assert CiderReference([], FREQUENCIES).score(CORPUS[0]) == 0


def test_frequencies_survive_json_even_with_spaces_in_tokens():
    frequencies = DocumentFrequencies.from_corpus([["[# mm]", "结节", '"']] * 2 + CORPUS)
    assert DocumentFrequencies.from_json(frequencies.to_json()) == frequencies


def test_words_of_a_single_report_are_not_stored():
    assert "effusion" in FREQUENCIES.to_json()
    assert "edema" not in FREQUENCIES.to_json()


@pytest.mark.parametrize(
    "text",
    [
        FREQUENCIES.to_json()[:-9],
        '{"documents": 0, "tokens": [], "ngrams": []}',
        '{"documents": 3, "tokens": ["a"], "ngrams": [[2, 1]]}',
        '{"documents": 3, "tokens": ["a"], "ngrams": [[0, 0]]}',
    ],
)
def test_damaged_frequencies_are_refused(text):
    with pytest.raises(ValueError, match="damaged"):
        DocumentFrequencies.from_json(text)
