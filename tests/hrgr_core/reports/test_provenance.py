import pytest

from hrgr_core.drafts import Draft, DraftSentence, Source
from hrgr_core.reports.provenance import (
    TYPED,
    Fate,
    Origin,
    SourcedText,
    retained_sentences,
)
from tests.support.drafts import a_draft, fates_of

DRAFT = a_draft()
HEART = Origin(Source.TEMPLATE, "heart", 0)
AIR = Origin(Source.DEFAULT, "no-air", 2)


def test_a_draft_is_joined_with_each_sentence_under_its_own_origin():
    text = SourcedText.from_draft(DRAFT)
    assert text.text == "The heart is normal in size. The aorta is tortuous. No pneumothorax."
    sentences = [(piece, origin) for piece, origin in text.pieces() if origin.sentence is not None]
    assert sentences == [
        ("The heart is normal in size.", HEART),
        ("The aorta is tortuous.", Origin(Source.GENERATED, None, 1)),
        ("No pneumothorax.", AIR),
    ]
    assert fates_of(DRAFT, text) == [Fate.KEPT] * 3


def test_a_repeated_sentence_keeps_two_places():
    twice = Draft("m", (DraftSentence("Clear.", Source.GENERATED),) * 2)
    assert [span.origin.sentence for span in SourcedText.from_draft(twice).spans] == [0, None, 1]


def test_neighbours_of_one_origin_are_one_span():
    text = SourcedText.from_pieces([("a", TYPED), ("", HEART), ("b", TYPED)])
    assert text == SourcedText.typed("ab")


@pytest.mark.parametrize(
    ("pieces", "fate"),
    [
        ([("The heart is normal in size.", HEART), (" Small nodule.", TYPED)], Fate.KEPT),
        ([("Small nodule. ", TYPED), ("The heart is normal in size.", HEART)], Fate.KEPT),
        ([("The heart is ", HEART), ("not ", TYPED), ("normal in size.", HEART)], Fate.EDITED),
        ([("The heart is normal.", HEART)], Fate.EDITED),
        ([("I doubt that ", TYPED), ("The heart is normal in size.", HEART)], Fate.EDITED),
        ([("Large heart", TYPED), (".", HEART)], Fate.DELETED),
        ([], Fate.DELETED),
    ],
)
def test_what_became_of_a_sentence(pieces, fate):
    assert fates_of(DRAFT, SourcedText.from_pieces(pieces))[0] is fate


def test_a_denial_stays_unassessed_until_it_is_deleted():
    edited = SourcedText.from_pieces([("No ", AIR), ("left ", TYPED), ("pneumothorax.", AIR)])
    assert retained_sentences({None: DRAFT}, edited)[AIR].not_assessed == ("pneumothorax",)
    assert retained_sentences({None: DRAFT}, SourcedText.typed("No pneumothorax.")) == {}
