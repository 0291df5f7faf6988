"""An inverted index of signed findings: the studies that hold each sentence, or used a template."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from pyroaring import BitMap, FrozenBitMap

from hrgr_core.drafts import Draft, DraftSentence
from hrgr_core.nlp.headings import headed_parts
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.mentions import Meaning, ParsedSentence
from hrgr_core.nlp.sections import findings_as_sentences
from hrgr_core.reports.arranging import draft_as_offered
from hrgr_core.reports.provenance import Fate, SourcedText
from hrgr_core.templates.mining import minable_sentences
from hrgr_core.templates.wordings import field_expansions, wording_key

StudyIds = FrozenBitMap
"""A set of studies' ids, in rising order. A hundred thousand are joined in microseconds."""
_Sources = set[tuple[int | None, int]]


class TermKind(StrEnum):
    """What a term says of a report. The values are stored."""

    REPORT = "report"
    """Every report has this term."""
    MEANING = "meaning"
    """It has a sentence whose meaning is the subject."""
    WORDING = "wording"
    """It says the subject, a meaning, in the words of the text."""
    SENTENCE = "sentence"
    """It has the subject, a wording, in any case and spacing."""
    FATE = "fate"
    """Its draft offered the subject, a template, worded as in the detail. The text is the fate."""
    REWRITE = "rewrite"
    """As for a fate, but the text is what the template was rewritten as."""


class Term(NamedTuple):
    """One thing that is true of a report. Terms are looked up by their kind and subject."""

    kind: TermKind
    subject: str = ""
    detail: str = ""
    text: str = ""


@dataclass
class Usage:
    """The counts of what became of a template in the drafts that offered it."""

    fates: Counter[Fate] = field(default_factory=Counter)
    rewrites: Counter[str] = field(default_factory=Counter)

    @property
    def retrieved(self) -> int:
        return self.fates.total()

    @property
    def edited_or_deleted(self) -> int:
        return self.fates[Fate.EDITED] + self.fates[Fate.DELETED]

    def update(self, other: "Usage") -> None:
        self.fates.update(other.fates)
        self.rewrites.update(other.rewrites)


class ReportIndex:
    """An index of one language's signed reports, by sentence and by template.

    This one is in memory. A workspace's extends it, and loads the terms that are asked for.
    """

    def __init__(self, language: Language) -> None:
        self.language = language
        self._terms: defaultdict[tuple[TermKind, str], dict[Term, BitMap]] = defaultdict(dict)

    def add(self, study: int, findings: SourcedText, drafts: Mapping[int | None, Draft]) -> None:
        """Index a signed report's findings, and what it made of its drafts."""
        for term in _terms_of(findings, drafts, self.language):
            own = self._terms[term.kind, term.subject]
            if term not in own:
                own[term] = BitMap()
            own[term].add(study)

    def postings(self) -> dict[Term, BitMap]:
        """Return every term with its studies."""
        return {term: studies for own in self._terms.values() for term, studies in own.items()}

    def prefetch(self, kind: TermKind, subjects: Iterable[str]) -> None:
        """Say that these terms will be asked for, so that a stored index loads them together."""

    def common_meanings(self, fewest: int) -> list[str]:
        """Return the keys of the meanings that so many reports have, the commonest first."""
        counts = {
            t.subject: len(s) for t, s in self.postings().items() if t.kind is TermKind.MEANING
        }
        common = (key for key, count in counts.items() if count >= fewest)
        return sorted(common, key=lambda key: (-counts[key], key))

    def frequency(self, wording: str) -> int:
        """Return the number of reports that hold the wording, however its fields were filled."""
        keys = sentence_keys(wording, self.language)
        return sum(len(self._studies(TermKind.SENTENCE, [key])) for key in keys)

    def wordings_of(self, key: str) -> list[tuple[str, int]]:
        """Return a meaning's wordings with their numbers of reports, the commonest first."""
        return [(term.text, len(studies)) for term, studies in self._ranked(TermKind.WORDING, key)]

    def usage_of(self, template_id: str) -> Mapping[str, Usage]:
        """Return a template's usage, by the `wording_key` of the text in which it was offered."""
        found: defaultdict[str, Usage] = defaultdict(Usage)
        for term, studies in self._look_up(TermKind.FATE, template_id).items():
            found[term.detail].fates[Fate(term.text)] = len(studies)
        for term, studies in self._ranked(TermKind.REWRITE, template_id):
            found[term.detail].rewrites[term.text] = len(studies)
        return dict(found)

    def studies_saying(self, keys: Iterable[str]) -> StudyIds:
        """Return the studies whose report has a sentence of any of these meanings."""
        return self._studies(TermKind.MEANING, keys)

    def studies_offering(self, template_ids: Iterable[str]) -> StudyIds:
        """Return the studies whose draft held any of the templates."""
        return self._studies(TermKind.FATE, template_ids)

    def _look_up(self, kind: TermKind, subject: str) -> Mapping[Term, BitMap]:
        self.prefetch(kind, [subject])
        return self._terms.get((kind, subject), {})

    def _ranked(self, kind: TermKind, subject: str) -> list[tuple[Term, BitMap]]:
        """Return a subject's terms, the commonest first, and of equals the one that came first."""
        found = self._look_up(kind, subject).items()
        return sorted(found, key=lambda pair: (-len(pair[1]), pair[1].min(), pair[0].text))

    def _studies(self, kind: TermKind, subjects: Iterable[str]) -> StudyIds:
        each = (s for subject in subjects for s in self._look_up(kind, subject).values())
        return StudyIds(BitMap().union(*each))


@lru_cache(maxsize=50_000)
def meaning_key(meaning: Meaning) -> str:
    """Return the short text by which the index knows a meaning."""
    return _digest(";".join(sorted(f"{s.status}:{','.join(sorted(s.concepts))}" for s in meaning)))


def sentence_keys(wording: str, language: Language) -> set[str]:
    """Return the keys of the sentences that a wording can be, once its fields are filled."""
    return {_sentence_key(language.normalise(each)) for each in field_expansions(wording)}


@lru_cache(maxsize=50_000)
def _sentence_key(sentence: str) -> str:
    return _digest(wording_key(sentence))


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=10).hexdigest()


def _terms_of(
    findings: SourcedText, drafts: Mapping[int | None, Draft], language: Language
) -> Iterator[Term]:
    yield Term(TermKind.REPORT)
    # An imported report may hold other sections under their headings.
    text = findings_as_sentences(findings.text, language)
    minable = minable_sentences(text, language)
    for sentence, meaning in minable:
        yield Term(TermKind.WORDING, meaning_key(meaning), text=sentence)
    for sentence, meaning in (*minable, *_compound_sentences(text, language)):
        yield Term(TermKind.MEANING, meaning_key(meaning))
        yield Term(TermKind.SENTENCE, _sentence_key(sentence))
    own = {id_: draft for id_, draft in drafts.items() if draft.language == language.code}
    yield from _outcomes(own, findings, language)


def _compound_sentences(text: str, language: Language) -> list[tuple[str, Meaning]]:
    """Return the sentences of several clauses. Mining splits them, but a template may not."""
    compound = (s for s in language.sentences(text) if len(language.unit_spans(s)) > 1)
    return [(s, language.parse(s).meaning) for s in map(language.normalise, compound)]


def _outcomes(
    drafts: Mapping[int | None, Draft], signed: SourcedText, language: Language
) -> Iterator[Term]:
    """Yield the fate of each template in the drafts, and what it was rewritten as.

    The drafts are keyed by `Origin.redraft`. Of a redraft, only what reached the report counts. Nor
    does a sentence count that the layout's default text stood in for.
    """
    text = signed.text
    for part in headed_parts(text):
        text = text[: part.start].ljust(part.body_start) + text[part.body_start :]
    offered = draft_as_offered(drafts[None], signed).spans if None in drafts else ()
    shown = {(None, span.origin.sentence) for span in offered}
    written = [
        (language.normalise(text[start:end]), _sources(signed, start, end))
        for start, end in (language.unit_spans(text) if drafts else ())
    ]
    counted: set[str] = set()
    for redraft, draft in drafts.items():
        for index, sentence in enumerate(draft.sentences):
            descendants = [unit for unit, sources in written if (redraft, index) in sources]
            if (
                sentence.template
                and sentence.template not in counted
                and (descendants or (redraft, index) in shown)
            ):
                counted.add(sentence.template)
                fate, rewritten_as = _fate(sentence, descendants, written, language)
                wording = wording_key(sentence.text)
                yield Term(TermKind.FATE, sentence.template, wording, fate.value)
                if rewritten_as:
                    yield Term(TermKind.REWRITE, sentence.template, wording, rewritten_as)


def _fate(
    offered: DraftSentence,
    descendants: list[str],
    written: list[tuple[str, _Sources]],
    language: Language,
) -> tuple[Fate, str]:
    """Return a drafted sentence's fate, and the text that it was rewritten as.

    Filling in a field is no edit. Deleting a sentence to write on its topic is one.
    """
    candidates = [language.join(descendants), *(text for text, _ in written)]
    if offered.text in candidates or any(
        _only_filled_in(offered, text, language) for text in candidates
    ):
        return Fate.KEPT, ""
    parsed = language.parse(offered.text)
    own = (text for text, sources in written if not sources)
    typed = [text for text in own if _takes_the_place_of(language.parse(text), parsed)]
    if descendants or typed:
        return Fate.EDITED, language.join(descendants or typed)
    return Fate.DELETED, ""


def _takes_the_place_of(typed: ParsedSentence, offered: ParsedSentence) -> bool:
    reverses = typed.stated & offered.assumed_absent or typed.denied & offered.stated
    return bool(reverses or typed.topics & offered.topics)


def _sources(signed: SourcedText, start: int, end: int) -> _Sources:
    """Return the drafts' sentences that have left words between the offsets."""
    return {
        (span.origin.redraft, span.origin.sentence)
        for span in signed.spans
        if span.origin.sentence is not None
        and any(map(str.isalnum, signed.text[max(span.start, start) : min(span.end, end)]))
    }


def _only_filled_in(offered: DraftSentence, written: str, language: Language) -> bool:
    options = " ".join(word for guess in offered.guesses for word in (*guess.choices, guess.unit))
    free = set(language.words(options))
    measures = any(not guess.choices for guess in offered.guesses)

    def fixed_words(text: str) -> list[str]:
        words = language.words(text)
        return [word for word in words if word not in free and not (measures and word[0].isdigit())]

    return fixed_words(offered.text) == fixed_words(written)
