"""Completing the radiologist's own findings from a whole report that was written without them."""

from collections.abc import Collection, Iterable, Sequence

from hrgr_core.editing.sentences import Sentence
from hrgr_core.nlp.language import Language


def unchained(text: str, language: Language) -> str:
    """Each unit as a sentence, so that one finding does not rule out a whole chain of clauses."""
    units = language.units(text)
    is_chained = len(units) > len(language.sentences(text))
    return language.join(map(language.tidy, units)) if is_chained else text


def left_to_say(
    written: Sequence[Sentence], offered: Iterable[Sentence], still_open: Collection[str] = ()
) -> list[Sentence]:
    """The offered sentences that neither repeat the written ones nor deny what they state.

    A finding that the written ones deny is kept: that is a second opinion, not a stale normal.
    Of the offered questions, those on the findings in `still_open` are kept.
    """
    stated = frozenset().union(*(each.reading.stated for each in written))
    topics = frozenset().union(*(each.reading.topics for each in written))

    def adds(new: Sentence) -> bool:
        reading = new.reading
        if new.origin.question:
            return new.origin.question in still_open
        if reading.vouched_for & stated and not reading.excepts:
            return False
        if reading.stated:
            return not reading.stated <= stated
        is_repeat = any(new.text == each.text for each in written)
        return not (is_repeat or (reading.topics and reading.topics <= topics))

    return list(filter(adds, offered))
