"""The findings of a whole report."""

from collections.abc import Iterable

from hrgr_core.text.catalogue import FINDINGS
from hrgr_core.text.language import Language
from hrgr_core.text.languages import language_of, sentences_by_language
from hrgr_core.text.statements import Status

_WEAKEST_FIRST = (Status.ABSENT, Status.UNCERTAIN, Status.PRESENT)


def label(text: str, language: Language) -> dict[str, Status]:
    """Each finding that the text speaks of. One that is both stated and denied counts as stated."""
    sentences = (text[start:end] for start, end, _ in sentences_by_language(text, language))
    return label_sentences(sentences, language)


def label_sentences(sentences: Iterable[str], language: Language) -> dict[str, Status]:
    """A sentence in another language is read in that one."""
    labels: dict[str, Status] = {}
    for sentence in sentences:
        for mention in language_of(sentence, language).read(sentence).mentions:
            earlier = labels.get(mention.finding, Status.ABSENT)
            labels[mention.finding] = max(earlier, mention.status, key=_WEAKEST_FIRST.index)
    return {finding: labels[finding] for finding in FINDINGS if finding in labels}


def stated_findings(text: str, language: Language) -> frozenset[str]:
    """The findings that the text states or suspects."""
    return frozenset().union(*(language.read(s).stated for s in language.sentences(text)))
