"""The findings of a whole report."""

from collections.abc import Iterable

from hrgr_core.nlp.catalogue import FINDINGS
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.passages import passages
from hrgr_core.nlp.statements import Status

_WEAKEST_FIRST = (Status.ABSENT, Status.UNCERTAIN, Status.PRESENT)


def label(text: str, language: Language) -> dict[str, Status]:
    """Each finding that the text speaks of. One that is both stated and denied counts as stated."""
    return label_sections([text], language)


def label_sections(sections: Iterable[str], language: Language) -> dict[str, Status]:
    """Label several texts as one report. A sentence in another language is read in that one."""
    labels: dict[str, Status] = {}
    for passage in (each for text in sections for each in passages(text, language)):
        for mention in passage.reading.mentions:
            earlier = labels.get(mention.finding, Status.ABSENT)
            labels[mention.finding] = max(earlier, mention.status, key=_WEAKEST_FIRST.index)
    return {finding: labels[finding] for finding in FINDINGS if finding in labels}


def stated_findings(text: str, language: Language) -> frozenset[str]:
    """The findings that the text states or suspects."""
    return frozenset().union(*(passage.reading.stated for passage in passages(text, language)))
