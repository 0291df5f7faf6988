from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from hrgr_core.drafts import Draft, DraftSentence, Source
from hrgr_core.reports.editing import Edit
from hrgr_core.reports.provenance import (
    TYPED,
    Fate,
    SourcedText,
    retained_sentences,
)
from tests.support.drafts import fates_of

DRAFT = Draft(
    "m",
    (
        DraftSentence("The 𠮷 heart is normal.", Source.TEMPLATE, "heart"),
        DraftSentence("The aorta is tortuous.", Source.GENERATED),
        DraftSentence("No pneumothorax.", Source.DEFAULT, "air", ("pneumothorax",)),
    ),
)
# Nothing that is typed can put a deleted letter back.
EDITS = st.lists(
    st.tuples(st.integers(0, 70), st.integers(0, 25), st.text("qz .结𠀀\n", max_size=4)), max_size=5
)


def characters(text):
    return [(character, origin) for piece, origin in text.pieces() for character in piece]


@given(EDITS)
def test_origins_and_fates_follow_any_edits(edits):
    text = SourcedText.from_draft(DRAFT)
    expected = characters(text)
    for position, length, typed in edits:
        start = min(position, len(expected))
        end = min(start + length, len(expected))
        assert characters(text.part(start, end)) == expected[start:end]
        text = Edit(start, end, SourcedText.typed(typed)).applied_to(text)
        expected[start:end] = [(character, TYPED) for character in typed]
    assert characters(text) == expected
    assert all(a.end == b.start and a.origin != b.origin for a, b in pairwise(text.spans))

    fates = fates_of(DRAFT, text)
    for index, (sentence, fate) in enumerate(zip(DRAFT.sentences, fates, strict=True)):
        places = [at for at, (_, origin) in enumerate(expected) if origin.sentence == index]
        assert (fate is Fate.DELETED) == (not any(text.text[at].isalnum() for at in places))
        if fate is Fate.KEPT:
            assert text.text[places[0] : places[-1] + 1] == sentence.text
    if fates[2] is not Fate.EDITED:
        left = retained_sentences({None: DRAFT}, text).values()
        assert any(each.not_assessed for each in left) == (fates[2] is Fate.KEPT)
    assert edits or fates == [Fate.KEPT] * 3
