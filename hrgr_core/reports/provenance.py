"""Text that knows where each of its characters came from, and how it differs from its draft."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import Enum, StrEnum, auto

from hrgr_core.drafts import Draft, DraftSentence, Source
from hrgr_core.nlp import languages
from hrgr_core.nlp.language import Language
from hrgr_core.reports.fields import Field, is_filled_from, with_fields

Drafts = Mapping[int | None, Draft]
"""The drafts that a text refers to, by `Origin.redraft`."""
_LINE_BREAK = re.compile("(\r\n|[\n\r\u2028\u2029])")
# Ideographs are written without spaces, so each is compared by itself. A field is one word.
_TOKEN = re.compile(r"\s*(?:\[[^\[\]\n]*\]|[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+|\S)")


class IntervalChange(StrEnum):
    """How a finding has changed since the prior."""

    UNCHANGED = "unchanged"
    BETTER = "better"
    WORSE = "worse"
    GONE = "gone"


@dataclass(frozen=True)
class Carried:
    """The record of a sentence that was carried from a prior's report."""

    study: int
    """The prior's id."""
    addenda: int
    """How many addenda the prior had at the time."""
    wording: str
    """The sentence as it was carried."""
    progress: IntervalChange | None = None
    """None until the reader has confirmed it."""


@dataclass(frozen=True)
class Origin:
    """Where a span of text came from."""

    source: Source = Source.USER
    template: str | None = None
    sentence: int | None = None
    """An index into the draft's sentences, counting on through each question's two answers.

    It is None for the space between two sentences, and for typed text.
    """
    redraft: int | None = None
    """The id of the later draft that it is from; None for the one the report was begun from."""
    alternative: int | None = None
    """An index into that sentence's alternatives, where one was swapped in."""
    question: str | None = None
    """The finding that this text asks about, if it is an open question."""
    from_layout: bool = False
    carried: Carried | None = None

    @property
    def is_unconfirmed(self) -> bool:
        """Return whether the text was carried from a prior, and is still to be confirmed."""
        return self.carried is not None and self.carried.progress is None


TYPED = Origin()
DEFAULT_TEXT = Origin(Source.DEFAULT, from_layout=True)
"""The origin of a layout's default text, which is from no draft and no template."""
STRUCTURE = Origin(Source.DEFAULT)
"""The origin of a layout's headings and blanks, which belong to no sentence."""


@dataclass(frozen=True)
class Span:
    """A range of a text whose characters have one origin."""

    start: int
    end: int
    """Offsets in code points."""
    origin: Origin


@dataclass(frozen=True)
class SourcedText:
    """A text with its origins. The spans cover it in order, and neighbours differ in origin."""

    text: str = ""
    spans: tuple[Span, ...] = ()

    def __hash__(self) -> int:
        return hash(self.text)  # It keys caches many times for each key, and spans are slow.

    @classmethod
    def from_pieces(cls, pieces: Iterable[tuple[str, Origin]]) -> "SourcedText":
        """Concatenate strings, each with its origin."""
        text = ""
        spans: list[Span] = []
        for piece, origin in pieces:
            if not piece:
                continue
            start = spans.pop().start if spans and spans[-1].origin == origin else len(text)
            text += piece
            spans.append(Span(start, len(text), origin))
        return cls(text, tuple(spans))

    @classmethod
    def typed(cls, text: str) -> "SourcedText":
        """Return the text as the radiologist's own."""
        return cls.from_pieces([(text, TYPED)])

    @classmethod
    def from_draft(cls, draft: Draft) -> "SourcedText":
        """Return the draft's sentences, without its questions."""
        sentences = [cls.from_sentence(draft, index) for index in range(len(draft.sentences))]
        return cls.joined(sentences, languages.language(draft.language))

    @classmethod
    def from_sentence(cls, draft: Draft, index: int, redraft: int | None = None) -> "SourcedText":
        """Return one sentence of a draft, with a field for each word that the model guessed."""
        sentence = _sentence_at(draft, index)
        origin = Origin(sentence.source, sentence.template, index, redraft)
        return cls.from_pieces([(with_fields(sentence), origin)])

    @classmethod
    def joined(cls, sentences: Iterable["SourcedText"], language: Language) -> "SourcedText":
        """Join sentences with the gap that the language puts between them."""
        pieces: list[tuple[str, Origin]] = []
        for sentence in sentences:
            if pieces:
                pieces.append((language.join(["", ""]), Origin(sentence.spans[0].origin.source)))
            pieces += sentence.pieces()
        return cls.from_pieces(pieces)

    def part(self, start: int, end: int) -> "SourcedText":
        first = bisect_right(self.spans, start, key=lambda span: span.end)
        last = bisect_left(self.spans, end, key=lambda span: span.start)
        return self.from_pieces(
            (self.text[max(span.start, start) : min(span.end, end)], span.origin)
            for span in self.spans[first:last]
        )

    def origin_at(self, position: int) -> Origin:
        """Return the origin of the character at a position."""
        return self.spans[bisect_right(self.spans, position, key=lambda span: span.end)].origin

    def with_plain_line_breaks(self) -> "SourcedText":
        """Return the text with each line break as a typed "\\n", since it is in no sentence."""
        return self.from_pieces(
            ("\n", TYPED) if index % 2 else (part, origin)
            for text, origin in self.pieces()
            for index, part in enumerate(_LINE_BREAK.split(text))
        )

    def pieces(self) -> Iterator[tuple[str, Origin]]:
        return ((self.text[span.start : span.end], span.origin) for span in self.spans)


class Fate(StrEnum):
    """What the radiologist did with a drafted sentence. Filling in its fields keeps it."""

    KEPT = "kept"
    EDITED = "edited"
    DELETED = "deleted"


@dataclass(frozen=True)
class RetainedSentence:
    """What is left in a report of a sentence that the model offered."""

    fate: Fate
    not_assessed: tuple[str, ...]
    """The findings that it still denies, although the model cannot see them."""


def retained_sentences(drafts: Drafts, report: SourcedText) -> dict[Origin, RetainedSentence]:
    """Return the drafted sentences that have not been deleted, by their origins."""
    return {
        origin: RetainedSentence(fate, _not_assessed(drafts[origin.redraft], origin, fate, report))
        for origin, fate in _fates(drafts, report).items()
        if fate is not Fate.DELETED
    }


def offered_wording(drafts: Drafts, origin: Origin) -> str:
    """Return the sentence that text of this origin began as, with its fields."""
    sentence = offered_sentence(drafts[origin.redraft], origin)
    if origin.alternative is None:
        return with_fields(sentence)
    return sentence.alternatives[origin.alternative].text


def offered_sentence(draft: Draft, origin: Origin) -> DraftSentence:
    """Return the draft's sentence that an origin refers to."""
    if origin.sentence is None:
        raise ValueError("This text is from no draft.")
    return _sentence_at(draft, origin.sentence)


def is_guessed(drafts: Drafts, report: SourcedText, field: Field) -> bool:
    """Return whether the field's first choice is a word that the model wrote there."""
    origin = report.origin_at(field.start)
    if origin.sentence is None or origin.alternative is not None or origin.redraft not in drafts:
        return False
    sentence = offered_sentence(drafts[origin.redraft], origin)
    return any((sentence.text[g.start : g.end],) == field.choices[:1] for g in sentence.guesses)


class DiffKind(Enum):
    """How a run of words differs between two texts."""

    SAME = auto()
    REMOVED = auto()
    ADDED = auto()


def word_diff(offered: str, written: str) -> list[tuple[DiffKind, str]]:
    """Compare a report with its draft word by word, and return the runs of words in order."""
    old, new = _TOKEN.findall(offered), _TOKEN.findall(written)
    matcher = SequenceMatcher(None, [t.strip() for t in old], [t.strip() for t in new], False)
    runs = []
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            runs.append((DiffKind.REMOVED, "".join(old[old_start:old_end])))
        runs.append(
            (DiffKind.SAME if kind == "equal" else DiffKind.ADDED, "".join(new[new_start:new_end]))
        )
    return [run for run in runs if run[1]]


def _sentence_at(draft: Draft, index: int) -> DraftSentence:
    if index < len(draft.sentences):
        return draft.sentences[index]
    number, is_absent = divmod(index - len(draft.sentences), 2)
    question = draft.questions[number]
    return question.if_absent if is_absent else question.if_present


def _not_assessed(draft: Draft, origin: Origin, fate: Fate, report: SourcedText) -> tuple[str, ...]:
    language, sentence = languages.language(draft.language), offered_sentence(draft, origin)
    denied = sentence.not_assessed
    if origin.alternative is not None:
        vouched_for = language.parse(sentence.alternatives[origin.alternative].text).assumed_absent
        denied = tuple(finding for finding in draft.not_assessed if finding in vouched_for)
    if fate is Fate.KEPT or not denied:
        return denied
    # Deleting its "no" turns a denial into the radiologist's own finding.
    start = next(span.start for span in report.spans if span.origin == origin)
    now = next((report.text[a:b] for a, b in language.sentence_spans(report.text) if b > start), "")
    parsed = language.parse(now)
    return tuple(f for f in denied if f in parsed.assumed_absent or f not in parsed.stated)


def _fates(drafts: Drafts, report: SourcedText) -> dict[Origin, Fate]:
    remains: dict[Origin, list[Span]] = defaultdict(list)
    for span in report.spans:
        if span.origin.sentence is not None and span.origin.redraft in drafts:
            remains[span.origin].append(span)
    if not remains:
        return {}
    bounds = languages.language(next(iter(drafts.values())).language).sentence_spans(report.text)
    return {
        origin: _fate(offered_wording(drafts, origin), spans, report, bounds)
        for origin, spans in remains.items()
    }


def _fate(
    offered: str, spans: list[Span], report: SourcedText, bounds: Iterable[tuple[int, int]]
) -> Fate:
    if not any(_has_words(report.text[span.start : span.end]) for span in spans):
        return Fate.DELETED
    start, end = spans[0].start, spans[-1].end
    if not is_filled_from(offered, report.text[start:end]):
        return Fate.EDITED
    # "No " typed in front of a sentence leaves its own characters alone, and reverses it.
    for first, last in bounds:
        if first < start < last and _has_typed_words(report, first, start):
            return Fate.EDITED
    return Fate.KEPT


def _has_typed_words(report: SourcedText, start: int, end: int) -> bool:
    pieces = report.part(start, end).pieces()
    return any(origin.source is Source.USER and _has_words(text) for text, origin in pieces)


def _has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)
