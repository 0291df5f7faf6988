"""A report's sentences, and the edits that remove, add, move and fill in one cleanly."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from hrgr_core.nlp.findings import SiteCatalogue, site_catalogue
from hrgr_core.nlp.headings import headed_parts
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.reports.fields import Field
from hrgr_core.reports.provenance import Carried, Origin, SourcedText
from hrgr_core.templates.wordings import with_fields_masked, without_fields

_CHAINING_COMMA = "，"  # What follows it is a clause of its own.
# A capital only where a sentence starts: "hepatitis A" has no article.
_ARTICLE_LAST = re.compile(r"(?:(?<!\S)(an?)|(?:^|[.!?] +)(An?)) \Z", re.MULTILINE)
_VOWEL_SOUND = re.compile(r"[aeio]|u(?!ni)|8|1[18](?!\d)", re.IGNORECASE)


@dataclass(frozen=True)
class Edit:
    """The replacement of a range of text.

    In a list of edits, each counts its code points in the text that the one before it left.
    """

    start: int
    end: int
    text: SourcedText

    def applied_to(self, old: SourcedText) -> SourcedText:
        parts = (old.part(0, self.start), self.text, old.part(self.end, len(old.text)))
        return SourcedText.from_pieces(piece for part in parts for piece in part.pieces())


def edited(text: SourcedText, edits: Iterable[Edit]) -> SourcedText:
    """Return the text with the edits applied in order."""
    for edit in edits:
        text = edit.applied_to(text)
    return text


@dataclass(frozen=True)
class Sentence:
    """A sentence of a report, with its place, its origins and its meaning."""

    start: int
    end: int
    content: SourcedText
    parsed: ParsedSentence
    heading: str = ""
    """The title of the heading that it stands under."""

    @property
    def text(self) -> str:
        return self.content.text

    @property
    def origin(self) -> Origin:
        """Return the origin of its first part from a draft or a template, or else its first."""
        origins = [span.origin for span in self.content.spans]
        return next((o for o in origins if o.sentence is not None or o.template), origins[0])

    @property
    def carried(self) -> Carried | None:
        """Return the record of any part that came from a prior, an unconfirmed part first."""
        records = [span.origin.carried for span in self.content.spans if span.origin.carried]
        return min(records, key=lambda each: each.progress is not None, default=None)


def sentences_of(report: SourcedText, language: Language) -> tuple[Sentence, ...]:
    """Return the report's sentences, which leave out its headings.

    An open question is a sentence of its own, which says nothing.
    """
    return _sentences_of(report, language, site_catalogue())


@lru_cache(maxsize=4)  # After each key, several parts of the window ask about the same text.
def _sentences_of(
    report: SourcedText, language: Language, _site: SiteCatalogue
) -> tuple[Sentence, ...]:
    breaks = [(part.start, part.body_start, part.title) for part in headed_parts(report.text)]
    breaks += [(span.start, span.end, "") for span in report.spans if span.origin.question]
    found, position, heading = [], 0, ""
    for start, end, title in sorted(breaks):
        found += _sentences_between(position, start, heading, report, language)
        if not title:
            found.append(Sentence(start, end, report.part(start, end), language.parse(""), heading))
        position, heading = end, title or heading
    return (*found, *_sentences_between(position, len(report.text), heading, report, language))


def parse_wording(wording: str, language: Language) -> ParsedSentence:
    """Parse a sentence without its fields, in the language that it is written in."""
    text = without_fields(wording)[0]
    return language_of(text, language).parse(text)


def shifted(position: int, edits: Iterable[Edit]) -> int:
    """Return where a position in a text is after the edits."""
    for edit in edits:
        if edit.start < position:
            position = max(position + len(edit.text.text) - (edit.end - edit.start), edit.start)
    return position


def stated_in(report: SourcedText, language: Language) -> frozenset[str]:
    """Return the findings that the text states."""
    return frozenset().union(*(each.parsed.stated for each in sentences_of(report, language)))


def removal(report: SourcedText, start: int, end: int) -> Edit:
    """Return the edit that removes a range, the space beside it, and any line that it empties."""
    text = report.text
    end = len(text) - len(text[end:].lstrip(" "))
    if text[end : end + 1] in ("", "\n"):
        if any(part.body_start == start for part in headed_parts(text)):
            return Edit(start, end, SourcedText())  # The heading keeps its space.
        start = len(text[:start].rstrip(" "))
        if start == 0:
            end = min(end + 1, len(text))
        elif text[start - 1] == "\n":
            start -= 1
    return Edit(start, end, SourcedText())


def insertion(report: SourcedText, position: int, new: SourcedText, language: Language) -> Edit:
    """Return the edit that inserts a sentence, with the gaps that keep it a sentence of its own."""
    before, after, gap = report.text[:position], report.text[position:], language.join(["", ""])
    lead = gap if before[-1:].strip() else ""
    count = len(language.sentence_spans(before + lead + "X"))
    is_closed = before.endswith((_CHAINING_COMMA, "？]"))
    is_closed |= any(part.body_start == position for part in headed_parts(report.text))
    if count == len(language.sentence_spans(before)) and not is_closed:
        lead = "\n"  # It would run on from a sentence that has no full stop.
    trail = gap if after[:1].strip() and new.text[-1:].strip() else ""
    between = Origin(new.spans[0].origin.source)
    pieces = [(lead, between), *new.pieces(), (trail, between)]
    return Edit(position, position, SourcedText.from_pieces(pieces))


def swap_edits(first: Sentence, second: Sentence, language: Language) -> list[Edit]:
    """Return the edits that swap two sentences. The second gets a full stop if it needs one."""
    moved = second.content
    runs_on = len(language.sentence_spans(second.text + language.join(["", ""]) + first.text)) == 1
    if runs_on and not second.origin.question:
        stop = SourcedText.typed(language.normalise(second.text)[-1])
        moved = Edit(len(second.text), len(second.text), stop).applied_to(moved)
    return [Edit(second.start, second.end, first.content), Edit(first.start, first.end, moved)]


def field_edit(report: SourcedText, field: Field, value: str) -> Edit:
    """Return the edit that fills in a field, as part of its sentence. An empty value removes it."""
    origin = report.origin_at(field.start)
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


def article_edits(report: SourcedText, position: int) -> list[Edit]:
    """Return the edit, if any, that makes "a" or "an" fit the word that starts at `position`."""
    match = _ARTICLE_LAST.search(report.text, 0, position)
    if match is None or not report.text[position : position + 1].isalnum():
        return []
    article = match[1] or match[2]
    fitting = article[0] + ("n" if _VOWEL_SOUND.match(report.text, position) else "")
    if fitting == article:
        return []
    start, end = position - 1 - len(article), position - 1
    origin = report.origin_at(start)
    return [Edit(start, end, SourcedText.from_pieces([(fitting, origin)]))]


def with_article(report: SourcedText, edit: Edit) -> list[Edit]:
    """Return the edit, followed by any that makes the article before it fit."""
    return [edit, *article_edits(edit.applied_to(report), edit.start)]


def _sentences_between(
    first: int, last: int, heading: str, report: SourcedText, language: Language
) -> list[Sentence]:
    """Return the sentences in a range. The first may need its heading: "HEART: Normal."."""
    found, label = [], f"{heading}: " if heading else ""
    for a, b in language.sentence_spans(with_fields_masked(report.text[first:last])):
        content = report.part(first + a, first + b)
        parsed = parse_wording(label + content.text, language)
        found.append(Sentence(first + a, first + b, content, parsed, heading))
        label = ""
    return found
