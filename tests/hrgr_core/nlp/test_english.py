import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrgr_core.errors import HrgrError
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.nlp.languages import language

ENGLISH = language("en")


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (
            "A 1.5 cm nodule lies beside T11. No effusion.Heart size is normal",
            ["A 1.5 cm nodule lies beside T11.", "No effusion.", "Heart size is normal"],
        ),
        ("Discussed with Dr. Lee at 3 p.m. today.", None),
        ("Discussed with Dr. J. Lee, e.g. by phone.", None),
        ("Communicated to J. Smith.", None),
        ("Shift to R. No edema.", ["Shift to R.", "No edema."]),
        ("Told at 3 p.m. No effusion.", ["Told at 3 p.m.", "No effusion."]),
        ("1. Small effusion. 2. No edema.", ["Small effusion.", "No edema."]),
        ("1. Small effusion 2. No edema", ["Small effusion", "No edema"]),
        ("1) Effusion\n2) Edema\n- Scarring", ["Effusion", "Edema", "Scarring"]),
        ("It measures 2. No edema.", ["It measures 2.", "No edema."]),
        ("2.5 cm mass. A .5 cm nodule.", ["2.5 cm mass.", "A .5 cm nodule."]),
        ("Atelectasis vs. pneumonia.", None),
        ("Right base opacity, ?pneumonia.", None),
        ("A long line that was\nwrapped.", None),
        ("Heart normal\r\nLungs clear", ["Heart normal", "Lungs clear"]),
        ("no effusion.heart normal..", ["no effusion.", "heart normal.."]),
        (" . \n", []),
    ],
)
def test_sentences(text, sentences):
    assert ENGLISH.sentences(text) == ([text] if sentences is None else sentences)


@given(st.text(st.sampled_from(list("abDr pm1.2?!\n-)𠮷é")), max_size=60))
def test_splitting_keeps_every_letter_in_order(text):
    spans = ENGLISH.sentence_spans(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    kept = "".join(text[start:end] for start, end in spans)
    assert list(filter(str.isalpha, kept)) == list(filter(str.isalpha, text))


def test_tokens_make_the_sentence_again():
    sentence = "There is a well-defined 1.5 cm opacity, likely scarring and/or atelectasis."
    assert ENGLISH.detokenise(ENGLISH.tokenise(sentence)) == sentence


def test_scored_tokens_end_each_sentence_with_a_stop():
    assert ENGLISH.scored_tokens("Well-aerated, clear. No PTX") == [
        *("well", "aerated", "clear", "."),
        *("no", "ptx", "."),
    ]


@pytest.mark.parametrize(
    ("sentence", "without"),
    [
        ("Stable mild cardiomegaly.", "Mild cardiomegaly."),
        ("There is stable scarring.", "There is scarring."),
        ("A granuloma is again seen.", "A granuloma is seen."),
        ("Mild cardiomegaly, unchanged.", "Mild cardiomegaly."),
        ("The heart is stable in size.", "The heart is stable in size."),
    ],
)
def test_comparisons_are_dropped_only_where_a_sentence_remains(sentence, without):
    assert ENGLISH.without_comparison(sentence) == without


def test_sides_and_sizes_of_findings_are_guesses():
    sentence = "Small effusion at the left base."
    guesses = ENGLISH.guesses(sentence)
    assert [sentence[g.start : g.end] for g in guesses] == ["Small", "left"]
    assert guesses[1].choices == ("left", "right", "bilateral")
    assert ENGLISH.guesses("No large effusion.") == ()


def test_an_unknown_language_is_refused():
    with pytest.raises(HrgrError, match="'xx' is not supported"):
        language("xx")


@pytest.mark.parametrize(
    ("text", "count", "stated"),
    [
        ("Pneumothorax:\nNone.", 1, set()),
        ("Pneumothorax: \r\n  Not seen", 1, set()),
        ("Pneumothorax:\nSmall, on the right.", 1, {"pneumothorax"}),
        ("Heart:\nEnlarged.\nEffusion:\nNo", 2, {"cardiomegaly"}),
        ("Heart:\nIt is enlarged.", 1, {"cardiomegaly"}),
        ("Lungs:\nThe lungs are clear.", 2, set()),
        ("Pleura:\nThere is no effusion.", 2, set()),
        ("Pneumothorax:\nEffusion: None.", 2, {"pneumothorax"}),
        ("Pneumothorax:\n\nNone.", 2, {"pneumothorax"}),
        ("FINDINGS:\nNo effusion.", 2, set()),
    ],
)
def test_a_fragment_under_a_label_belongs_to_it(text, count, stated):
    assert (len(ENGLISH.sentences(text)), stated_findings(text, ENGLISH)) == (count, stated)
