"""Text that knows where each of its characters came from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from hrgr_core.drafts import Draft, Source
from hrgr_core.text import languages


@dataclass(frozen=True)
class Origin:
    source: Source = Source.USER
    template: str | None = None
    sentence: int | None = None
    """An index into the draft's sentences; None for the space between two, and for typed text."""
    redraft: int | None = None
    """The id of the later draft that it is from; None for the one the report was begun from."""
    alternative: int | None = None
    """An index into that sentence's alternatives, where one was swapped in."""


TYPED = Origin()


@dataclass(frozen=True)
class Span:
    start: int
    end: int
    """Code points."""
    origin: Origin


@dataclass(frozen=True)
class SourcedText:
    """The spans cover the text in order, and neighbours differ in origin."""

    text: str = ""
    spans: tuple[Span, ...] = ()

    @classmethod
    def from_pieces(cls, pieces: Iterable[tuple[str, Origin]]) -> "SourcedText":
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
        return cls.from_pieces([(text, TYPED)])

    @classmethod
    def from_draft(cls, draft: Draft) -> "SourcedText":
        joined = languages.language(draft.language).join([s.text for s in draft.sentences])
        pieces: list[tuple[str, Origin]] = []
        end = 0
        for index, sentence in enumerate(draft.sentences):
            start = joined.index(sentence.text, end)
            pieces.append((joined[end:start], Origin(sentence.source)))
            pieces.append((sentence.text, Origin(sentence.source, sentence.template, index)))
            end = start + len(sentence.text)
        return cls.from_pieces(pieces)

    def pieces(self) -> Iterator[tuple[str, Origin]]:
        return ((self.text[span.start : span.end], span.origin) for span in self.spans)


class Fate(StrEnum):
    """What the radiologist did with a sentence of the draft."""

    KEPT = "kept"
    EDITED = "edited"
    DELETED = "deleted"


def sentence_fates(draft: Draft, report: SourcedText) -> list[Fate]:
    """One for each of the draft's sentences."""
    remains: dict[int | None, list[Span]] = defaultdict(list)
    for span in report.spans:
        remains[span.origin.sentence].append(span)
    bounds = languages.language(draft.language).sentence_spans(report.text)
    return [
        _fate(sentence.text, remains[index], report, bounds)
        for index, sentence in enumerate(draft.sentences)
    ]


def _fate(
    offered: str, spans: list[Span], report: SourcedText, bounds: Iterable[tuple[int, int]]
) -> Fate:
    if not any(_has_words(report.text[span.start : span.end]) for span in spans):
        return Fate.DELETED
    start, end = spans[0].start, spans[-1].end
    if report.text[start:end] != offered:
        return Fate.EDITED
    # "No " typed in front of a sentence leaves its own characters alone, and reverses it.
    for first, last in bounds:
        if first < start < last and _has_typed_words(report, first, start):
            return Fate.EDITED
    return Fate.KEPT


def _has_typed_words(report: SourcedText, start: int, end: int) -> bool:
    return any(
        span.origin == TYPED
        and _has_words(report.text[max(span.start, start) : min(span.end, end)])
        for span in report.spans
    )


def _has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)


def denials_not_assessed(draft: Draft, report: SourcedText) -> tuple[str, ...]:
    """The findings that what is left of the draft denies, although the model cannot see them."""
    fates = sentence_fates(draft, report)
    findings = (
        finding
        for sentence, fate in zip(draft.sentences, fates, strict=True)
        if fate is not Fate.DELETED
        for finding in sentence.not_assessed
    )
    return tuple(dict.fromkeys(findings))
