"""A report's sentences, and the edits that remove, add and move one without spoiling the rest."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.reports.fields import Field
from hrgr_core.reports.provenance import Origin, SourcedText
from hrgr_core.templates.wordings import without_fields

# MERGED sentences: A report's sentences, and the edits that remove, add and move one without spoiling the rest.
_CHAINING_COMMA = "，"  # What follows it is a clause of its own.


@dataclass(frozen=True)
class Edit:
    """Of several, each counts its code points in the text that the one before it left."""

    start: int
    end: int
    text: SourcedText

    def applied_to(self, old: SourcedText) -> SourcedText:
        parts = (old.part(0, self.start), self.text, old.part(self.end, len(old.text)))
        return SourcedText.from_pieces(piece for part in parts for piece in part.pieces())


@dataclass(frozen=True)
class Sentence:
    start: int
    end: int
    content: SourcedText
    reading: ParsedSentence

    @property
    def text(self) -> str:
        return self.content.text

    @property
    def origin(self) -> Origin:
        """Of its first part that is from a draft or a template, if any is."""
        origins = [span.origin for span in self.content.spans]
        return next((o for o in origins if o.sentence is not None or o.template), origins[0])


@lru_cache(maxsize=4)  # After each key, several parts of the window ask about the same text.
def sentences_of(report: SourcedText, language: Language) -> tuple[Sentence, ...]:
    """Return the report's sentences. An open question is one of its own, which says nothing."""
    found, position = [], 0
    for span in (each for each in report.spans if each.origin.question):
        found += _sentences_between(position, span.start, report, language)
        question = report.part(span.start, span.end)
        found.append(Sentence(span.start, span.end, question, language.parse("")))
        position = span.end
    return (*found, *_sentences_between(position, len(report.text), report, language))


def _sentences_between(
    first: int, last: int, report: SourcedText, language: Language
) -> list[Sentence]:
    spans = ((first + a, first + b) for a, b in language.sentence_spans(report.text[first:last]))
    return [
        Sentence(
            start, end, report.part(start, end), parse_wording(report.text[start:end], language)
        )
        for start, end in spans
    ]


def parse_wording(wording: str, language: Language) -> ParsedSentence:
    text = without_fields(wording)[0]
    return language_of(text, language).parse(text)


def stated_in(report: SourcedText, language: Language) -> frozenset[str]:
    return frozenset().union(*(each.reading.stated for each in sentences_of(report, language)))


def removal(report: SourcedText, start: int, end: int) -> Edit:
    """With the space beside it, and its line if it has one to itself."""
    text = report.text
    end = len(text) - len(text[end:].lstrip(" "))
    if text[end : end + 1] in ("", "\n"):
        start = len(text[:start].rstrip(" "))
        if start == 0:
            end = min(end + 1, len(text))
        elif text[start - 1] == "\n":
            start -= 1
    return Edit(start, end, SourcedText())


def insertion(report: SourcedText, position: int, new: SourcedText, language: Language) -> Edit:
    """With the gaps that keep it a sentence of its own."""
    before, after, gap = report.text[:position], report.text[position:], language.join(["", ""])
    lead = gap if before[-1:].strip() else ""
    count = len(language.sentence_spans(before + lead + "X"))
    is_closed = before.endswith((_CHAINING_COMMA, "？]"))
    if count == len(language.sentence_spans(before)) and not is_closed:
        lead = "\n"  # It would run on from a sentence that has no full stop.
    trail = gap if after[:1].strip() and new.text[-1:].strip() else ""
    between = Origin(new.spans[0].origin.source)
    pieces = [(lead, between), *new.pieces(), (trail, between)]
    return Edit(position, position, SourcedText.from_pieces(pieces))


def swap_edits(first: Sentence, second: Sentence, language: Language) -> list[Edit]:
    """`second` is the later. If it has no full stop it gets one, lest the two become one."""
    moved = second.content
    runs_on = len(language.sentence_spans(second.text + language.join(["", ""]) + first.text)) == 1
    if runs_on and not second.origin.question:
        stop = SourcedText.typed(language.normalise(second.text)[-1])
        moved = Edit(len(second.text), len(second.text), stop).applied_to(moved)
    return [Edit(second.start, second.end, first.content), Edit(first.start, first.end, moved)]


def field_edit(report: SourcedText, field: Field, value: str) -> Edit:
    """The value stays part of its sentence. An empty one leaves the field out."""
    origin = report.part(field.start, field.end).spans[0].origin
    edit = Edit(field.start, field.end, SourcedText.from_pieces([(value, origin)]))
    if value:
        return edit
    before, after = report.text[: field.start], report.text[field.end :]
    if (
        field.choices
        and field.choices[0][:1].isupper()
        and after[:1] == " "
        and after[1:2].islower()
    ):
        return Edit(
            field.start, field.end + 2, SourcedText.from_pieces([(after[1].upper(), origin)])
        )
    if after[:1] == " ":
        return replace(edit, end=field.end + 1)
    return replace(edit, start=len(before.rstrip(" ")))


# MERGED articles: Keeping "a" and "an" right in front of a field that has just been filled.
# A capital only where a sentence starts: "hepatitis A" has no article.
_ARTICLE_LAST = re.compile(r"(?:(?<!\S)(an?)|(?:^|[.!?] +)(An?)) \Z", re.MULTILINE)
_VOWEL_SOUND = re.compile(r"[aeio]|u(?!ni)|8|1[18](?!\d)", re.IGNORECASE)


def article_edits(report: SourcedText, position: int) -> list[Edit]:
    """What makes the article before `position` fit the word that starts there, if anything."""
    match = _ARTICLE_LAST.search(report.text, 0, position)
    if match is None or not report.text[position : position + 1].isalnum():
        return []
    article = match[1] or match[2]
    fitting = article[0] + ("n" if _VOWEL_SOUND.match(report.text, position) else "")
    if fitting == article:
        return []
    start, end = position - 1 - len(article), position - 1
    origin = report.part(start, end).spans[0].origin
    return [Edit(start, end, SourcedText.from_pieces([(fitting, origin)]))]


def with_article(report: SourcedText, edit: Edit) -> list[Edit]:
    """The edit, and then whatever it calls for in front of it."""
    return [edit, *article_edits(edit.applied_to(report), edit.start)]
