"""How the findings show where their text came from. No two marks differ by colour alone."""

from dataclasses import dataclass
from enum import Enum, auto

from PySide6.QtGui import QSyntaxHighlighter, QTextCharFormat, QTextDocument

from hrgr_app.ui.report import document
from hrgr_app.ui.theme import colour
from hrgr_core.drafts import Draft, Source
from hrgr_core.provenance import TYPED, Fate, SourcedText, sentence_fates


class Mark(Enum):
    TEMPLATE = auto()
    GENERATED = auto()
    DEFAULT = auto()
    CHANGED = auto()
    NOT_ASSESSED = auto()
    """Drawn on top of one of the others."""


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


def marked_ranges(draft: Draft | None, text: SourcedText) -> list[MarkedRange]:
    """What is left of an edited sentence counts as changed: it may now say the opposite."""
    if draft is None or draft.declined:
        return []  # With no model's text to tell it from, the radiologist's needs no mark.
    fates = sentence_fates(draft, text)
    ranges = []
    for span in text.spans:
        index = span.origin.sentence
        marks: tuple[Mark, ...] = (Mark.CHANGED,) if span.origin == TYPED else ()
        if index is not None:
            marks = (_OF_SOURCE[span.origin.source] if fates[index] is Fate.KEPT else Mark.CHANGED,)
            if draft.sentences[index].not_assessed and fates[index] is not Fate.DELETED:
                marks += (Mark.NOT_ASSESSED,)
        if marks:
            ranges.append(MarkedRange(span.start, span.end, marks))
    return ranges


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
                text_format.setForeground(colour("unassessed_text"))
                text_format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
                text_format.setUnderlineColor(colour("warning"))
    return text_format


class MarkPainter(QSyntaxHighlighter):
    """Paints the marks over a document, without touching its text or its undo history."""

    def __init__(self, text_document: QTextDocument) -> None:
        super().__init__(text_document)
        self._ranges: list[tuple[int, int, QTextCharFormat]] = []

    def show(self, draft: Draft | None, text: SourcedText) -> None:
        self._ranges = [
            (
                document.qt_length(text.text[: marked.start]),
                document.qt_length(text.text[: marked.end]),
                mark_format(*marked.marks),
            )
            for marked in marked_ranges(draft, text)
        ]
        self.rehighlight()

    def highlightBlock(self, text: str) -> None:
        offset, length = self.currentBlock().position(), self.currentBlock().length()
        for start, end, text_format in self._ranges:
            first, last = max(start - offset, 0), min(end - offset, length)
            if first < last:
                self.setFormat(first, last - first, text_format)
