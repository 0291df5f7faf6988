"""How the findings show where their text came from. No two marks differ by colour alone."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from PySide6.QtGui import QFont, QSyntaxHighlighter, QTextCharFormat, QTextDocument

from hrgr_app.ui.editor import document
from hrgr_app.ui.theme import colour
from hrgr_core.drafts import Source
from hrgr_core.editing.fields import fields_in
from hrgr_core.provenance import Drafts, Fate, Origin, Remnant, SourcedText, is_guessed, remnants

_STRETCH = 128


class Mark(Enum):
    TEMPLATE = auto()
    GENERATED = auto()
    DEFAULT = auto()
    CHANGED = auto()
    NOT_ASSESSED = auto()
    """A normal sentence that is not the model's reading, since it cannot see what is denied."""
    CONTRADICTED = auto()
    """It denies what another sentence states."""
    FIELD = auto()
    GUESS = auto()
    """The choice in a field that the model made."""
    QUESTION = auto()


_OF_SOURCE = {
    Source.TEMPLATE: Mark.TEMPLATE,
    Source.GENERATED: Mark.GENERATED,
    Source.DEFAULT: Mark.DEFAULT,
    Source.USER: Mark.CHANGED,
}


@dataclass(frozen=True)
class MarkedRange:
    start: int
    end: int
    marks: tuple[Mark, ...]


def marked_ranges(
    drafts: Drafts, text: SourcedText, contradicted: Iterable[tuple[int, int]] = ()
) -> list[MarkedRange]:
    """Later ranges are drawn over earlier ones."""
    ranges = []
    # With no model's text to tell it from, the radiologist's needs no mark.
    if any(not draft.declined for draft in drafts.values()):
        left = remnants(drafts, text)
        marked = ((span, _marks(span.origin, left.get(span.origin))) for span in text.spans)
        ranges = [MarkedRange(span.start, span.end, marks) for span, marks in marked if marks]
    ranges += [MarkedRange(start, end, (Mark.CONTRADICTED,)) for start, end in contradicted]
    for field in fields_in(text.text):
        is_question = text.part(field.start, field.end).spans[0].origin.question is not None
        ranges.append(
            MarkedRange(field.start, field.end, (Mark.QUESTION if is_question else Mark.FIELD,))
        )
        if is_guessed(drafts, text, field):
            end = field.start + 1 + len(field.choices[0])
            ranges.append(MarkedRange(field.start + 1, end, (Mark.FIELD, Mark.GUESS)))
    return ranges


def _marks(origin: Origin, remnant: Remnant | None) -> tuple[Mark, ...]:
    """What is left of an edited sentence counts as changed: it may now say the opposite."""
    if origin.sentence is None:
        return (
            (_OF_SOURCE[origin.source],) if origin.source is Source.USER or origin.template else ()
        )
    if remnant is None:
        return (Mark.CHANGED,)
    if remnant.fate is not Fate.KEPT:
        return (Mark.CHANGED, Mark.NOT_ASSESSED) if remnant.not_assessed else (Mark.CHANGED,)
    return (Mark.NOT_ASSESSED if remnant.not_assessed else _OF_SOURCE[origin.source],)


def mark_format(*marks: Mark) -> QTextCharFormat:
    text_format = QTextCharFormat()
    for mark in marks:
        match mark:
            case Mark.TEMPLATE:
                text_format.setBackground(colour("template_band"))
            case Mark.GENERATED:
                text_format.setBackground(colour("generated_band"))
                text_format.setFontItalic(True)
            case Mark.DEFAULT:
                text_format.setForeground(colour("default_text"))
                text_format.setFontItalic(True)
            case Mark.CHANGED:
                text_format.setForeground(colour("changed_text"))
                text_format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.SingleUnderline)
                text_format.setUnderlineColor(colour("changed_line"))
            case Mark.NOT_ASSESSED:
                # It has no band, as the model's own sentences do.
                if Mark.CHANGED not in marks:
                    text_format.setForeground(colour("default_text"))
                text_format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
                text_format.setUnderlineColor(colour("warning"))
            case Mark.CONTRADICTED:
                text_format.setBackground(colour("error_band").lighter(140))
                text_format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
                text_format.setUnderlineColor(colour("error"))
            case Mark.FIELD:
                text_format.setFontWeight(QFont.Weight.Medium)
                text_format.setBackground(colour("warning_band").lighter(150))
                text_format.setForeground(colour("unassessed_text"))
            case Mark.GUESS:
                text_format.setFontWeight(QFont.Weight.Bold)
            case Mark.QUESTION:
                text_format.setFontWeight(QFont.Weight.DemiBold)
                text_format.setBackground(colour("warning"))
                text_format.setForeground(colour("backdrop"))
    return text_format


class MarkPainter(QSyntaxHighlighter):
    """Paints the marks over a document, without touching its text or its undo history."""

    def __init__(self, text_document: QTextDocument) -> None:
        super().__init__(text_document)
        self._ranges: list[tuple[int, int, QTextCharFormat]] = []
        self._by_stretch: dict[int, list[int]] = defaultdict(list)
        """Indexes into the ranges, so that a line of a long text need not look at them all."""

    def show(
        self, drafts: Drafts, text: SourcedText, contradicted: Iterable[tuple[int, int]]
    ) -> None:
        before, self._ranges = (
            self._ranges,
            [
                (
                    document.qt_length(text.text[: marked.start]),
                    document.qt_length(text.text[: marked.end]),
                    mark_format(*marked.marks),
                )
                for marked in marked_ranges(drafts, text, contradicted)
            ],
        )
        if self._ranges != before:
            self._by_stretch = defaultdict(list)
            for index, (start, end, _) in enumerate(self._ranges):
                for stretch in _stretches(start, end):
                    self._by_stretch[stretch].append(index)
            self.rehighlight()

    def highlightBlock(self, text: str) -> None:
        offset, length = self.currentBlock().position(), self.currentBlock().length()
        near = {i for each in _stretches(offset, offset + length) for i in self._by_stretch[each]}
        for start, end, text_format in (self._ranges[index] for index in sorted(near)):
            first, last = max(start - offset, 0), min(end - offset, length)
            if first < last:
                self.setFormat(first, last - first, text_format)


def _stretches(start: int, end: int) -> range:
    return range(start // _STRETCH, end // _STRETCH + 1)
