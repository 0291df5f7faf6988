"""The marks on a report's templates and on what needs action, and the legend below them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import (
    QFont,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QSyntaxHighlighter,
    QTextCharFormat,
    QTextDocument,
    QTextLayout,
)
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QSizePolicy, QStackedLayout, QWidget

from hrgr_app.ui.common.commands import key_names
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import ElidedLabel, plain_tooltip
from hrgr_app.ui.editor import editor
from hrgr_core.drafts import Source
from hrgr_core.nlp.headings import headed_parts
from hrgr_core.nlp.languages import language_of
from hrgr_core.reports.arranging import unassessed_in_default
from hrgr_core.reports.editing import sentences_of
from hrgr_core.reports.fields import fields_in
from hrgr_core.reports.provenance import (
    Drafts,
    Fate,
    Origin,
    RetainedSentence,
    SourcedText,
    is_guessed,
    retained_sentences,
)
from hrgr_core.translation import tr

_BUCKET_LENGTH = 128
YES_KEY, NO_KEY, LEAVE_OUT_KEY = "F7", "F8", "Shift+F8"


class Mark(Enum):
    """A style of text. No two differ by colour alone.

    All but `TEMPLATE` and `HEADING` call for action.
    """

    TEMPLATE = auto()
    """A template's sentence that the model offered, as long as nobody has edited it."""
    NOT_ASSESSED = auto()
    """A normal sentence that denies a finding which the model cannot assess."""
    CONTRADICTED = auto()
    """A sentence that denies what another states."""
    FIELD = auto()
    GUESS = auto()
    """The choice in a field that the model made."""
    QUESTION = auto()
    CARRIED = auto()
    """A sentence from a prior's report that is still to be confirmed."""
    HEADING = auto()


@dataclass(frozen=True)
class MarkedRange:
    """A range of text, in code points, with its marks."""

    start: int
    end: int
    marks: tuple[Mark, ...]


def marked_ranges(
    drafts: Drafts, text: SourcedText, contradicted: Iterable[tuple[int, int]] = ()
) -> list[MarkedRange]:
    """Return the marks of a text. Later ranges are drawn over earlier ones."""
    ranges = []
    # With no model's text to tell it from, the radiologist's needs no mark.
    if any(not draft.declined for draft in drafts.values()):
        left = retained_sentences(drafts, text)
        marked = ((span, _marks(span.origin, left.get(span.origin))) for span in text.spans)
        ranges = [MarkedRange(span.start, span.end, marks) for span, marks in marked if marks]
        ranges += _unassessed_templates(drafts, text)
    if any(span.origin.from_layout for span in text.spans):
        sentences = sentences_of(text, language_of(text.text))
        unassessed = (each for each in sentences if unassessed_in_default(each, drafts))
        ranges += [MarkedRange(each.start, each.end, (Mark.NOT_ASSESSED,)) for each in unassessed]
    ranges += [MarkedRange(p.start, p.body_start, (Mark.HEADING,)) for p in headed_parts(text.text)]
    carried = (span for span in text.spans if span.origin.is_unconfirmed)
    ranges += [MarkedRange(span.start, span.end, (Mark.CARRIED,)) for span in carried]
    ranges += [MarkedRange(start, end, (Mark.CONTRADICTED,)) for start, end in contradicted]
    for field in fields_in(text.text):
        is_question = text.origin_at(field.start).question is not None
        ranges.append(
            MarkedRange(field.start, field.end, (Mark.QUESTION if is_question else Mark.FIELD,))
        )
        if is_guessed(drafts, text, field):
            end = field.start + 1 + len(field.choices[0])
            ranges.append(MarkedRange(field.start + 1, end, (Mark.FIELD, Mark.GUESS)))
    return ranges


def mark_format(*marks: Mark) -> QTextCharFormat:
    """Return the character format that draws these marks."""
    text_format = QTextCharFormat()
    for mark in marks:
        match mark:
            case Mark.TEMPLATE:
                text_format.setBackground(colour("template_band"))
            case Mark.NOT_ASSESSED:
                text_format.setForeground(colour("unassessed_text"))
                text_format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DotLine)
                text_format.setUnderlineColor(colour("warning"))
            case Mark.CONTRADICTED:
                text_format.setBackground(colour("error_band").lighter(140))
                text_format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
                text_format.setUnderlineColor(colour("error"))
            case Mark.CARRIED:
                text_format.setBackground(colour("warning_band"))
                text_format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.DashUnderline)
                text_format.setUnderlineColor(colour("warning"))
            case Mark.FIELD:
                text_format.setFontWeight(QFont.Weight.Medium)
                text_format.setBackground(colour("warning_band").lighter(150))
                text_format.setForeground(colour("unassessed_text"))
            case Mark.GUESS:
                text_format.setFontWeight(QFont.Weight.Bold)
                text_format.setUnderlineStyle(QTextCharFormat.UnderlineStyle.SingleUnderline)
            case Mark.HEADING:
                text_format.setFontWeight(QFont.Weight.Bold)
            case Mark.QUESTION:
                text_format.setFontWeight(QFont.Weight.DemiBold)
                text_format.setBackground(colour("warning"))
                text_format.setForeground(colour("backdrop"))
    return text_format


class MarkHighlighter(QSyntaxHighlighter):
    """Paints the marks over a document, without touching its text or its undo history."""

    def __init__(self, text_document: QTextDocument) -> None:
        super().__init__(text_document)
        self._ranges: list[tuple[int, int, QTextCharFormat]] = []
        self._by_bucket: dict[int, list[int]] = defaultdict(list)
        """Indexes into the ranges, so that a line of a long text need not look at them all."""

    def show(
        self, drafts: Drafts, text: SourcedText, contradicted: Iterable[tuple[int, int]]
    ) -> None:
        before, self._ranges = (
            self._ranges,
            [
                (
                    editor.qt_length(text.text[: marked.start]),
                    editor.qt_length(text.text[: marked.end]),
                    mark_format(*marked.marks),
                )
                for marked in marked_ranges(drafts, text, contradicted)
            ],
        )
        if self._ranges != before:
            self._by_bucket = defaultdict(list)
            for index, (start, end, _) in enumerate(self._ranges):
                for bucket in _buckets(start, end):
                    self._by_bucket[bucket].append(index)
            self.rehighlight()

    def highlightBlock(self, text: str) -> None:
        offset, length = self.currentBlock().position(), self.currentBlock().length()
        near = {i for each in _buckets(offset, offset + length) for i in self._by_bucket[each]}
        for start, end, text_format in (self._ranges[index] for index in sorted(near)):
            first, last = max(start - offset, 0), min(end - offset, length)
            if first < last:
                self.setFormat(first, last - first, text_format)


class Legend(QWidget):
    """The line under the findings: an open question, a contradiction, or the key to the marks.

    It always takes one line, shown or not, so that nothing moves under someone who is typing.
    """

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setObjectName("legend")
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        policy.setRetainSizeWhenHidden(True)
        self.setSizePolicy(policy)
        self._has_marks = self._has_question = False
        entries = {
            Mark.TEMPLATE: (tr("Template"), tr("Chosen from your templates")),
            Mark.NOT_ASSESSED: (
                tr("Not assessed"),
                tr("The model cannot assess this. Check it yourself."),
            ),
        }
        self.contradiction = ElidedLabel(role="error")
        self.question = QuestionBar()
        self._pages = QStackedLayout(self)
        self._pages.addWidget(swatches := QWidget())
        self._pages.addWidget(self.contradiction)
        self._pages.addWidget(self.question)
        row = QHBoxLayout(swatches)
        row.setContentsMargins(2, 0, 2, 0)
        row.setSpacing(8)
        for mark, (name, meaning) in entries.items():
            swatch = _Swatch(mark, name)
            swatch.setToolTip(meaning)
            swatch.setAccessibleName(name)
            swatch.setAccessibleDescription(meaning)
            row.addWidget(swatch)
        row.addStretch()

    def explain(self, contradiction: str, *, has_marks: bool) -> None:
        """Show a contradiction if there is one, or else the key if the text has marks."""
        self._has_marks = has_marks
        if contradiction != self.contradiction.text():
            self.contradiction.setText(contradiction)
        self._show_page()

    def show_question(self, is_open: bool) -> None:
        self._has_question = is_open
        self._show_page()

    def _show_page(self) -> None:
        page = 2 if self._has_question else int(bool(self.contradiction.text()))
        self._pages.setCurrentIndex(page)
        self.setVisible(bool(page) or self._has_marks)


class QuestionBar(QFrame):
    """Names the open question that the keys would answer, with a button for each answer."""

    answered = Signal(object)
    """Emitted with True for yes, False for no, and None to leave the finding out."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("question")
        self.title = ElidedLabel()
        self.yes = self._button(tr("Yes ({})").format(key_names(YES_KEY)), True)
        self.no = self._button(tr("No ({})").format(key_names(NO_KEY)), False)
        self.leave_out = self._button(tr("Leave out"), None)
        self.leave_out.setToolTip(tr("Say nothing of it ({})").format(key_names(LEAVE_OUT_KEY)))
        row = QHBoxLayout(self)
        row.setContentsMargins(6, 1, 1, 1)
        row.setSpacing(3)
        row.addWidget(self.title, 1)
        for button in (self.yes, self.no, self.leave_out):
            row.addWidget(button)

    def ask(self, question: str, if_present: str, if_absent: str, *, others: int) -> None:
        """Show a question, with the sentence that each answer would write as its tooltip."""
        self.title.setText(f"{question}  (+{others})" if others else question)
        self.yes.setToolTip(plain_tooltip(if_present))
        self.no.setToolTip(plain_tooltip(if_absent))

    def _button(self, text: str, answer: bool | None) -> QPushButton:
        button = SingleClickButton(text)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.clicked.connect(lambda: self.answered.emit(answer))
        return button


def _marks(origin: Origin, retained: RetainedSentence | None) -> tuple[Mark, ...]:
    """Return a span's marks. An edited template is one no longer, as it may say the opposite."""
    if retained and retained.not_assessed:
        return (Mark.NOT_ASSESSED,)
    is_template = origin.template is not None and origin.source is not Source.USER
    is_kept = origin.sentence is None or (retained is not None and retained.fate is Fate.KEPT)
    return (Mark.TEMPLATE,) if is_template and is_kept else ()


def _unassessed_templates(drafts: Drafts, text: SourcedText) -> Iterator[MarkedRange]:
    """Mark the unassessed denials that the library supplied, as for the rest of a drafted one."""
    unassessed = {finding for draft in drafts.values() for finding in draft.not_assessed}
    for span in text.spans:
        origin, wording = span.origin, text.text[span.start : span.end]
        if origin.source is Source.TEMPLATE and origin.template and origin.sentence is None:
            parsed = language_of(wording).parse(wording)
            if parsed.is_normal and parsed.assumed_absent & unassessed:
                yield MarkedRange(span.start, span.end, (Mark.NOT_ASSESSED,))


def _buckets(start: int, end: int) -> range:
    return range(start // _BUCKET_LENGTH, end // _BUCKET_LENGTH + 1)


class SingleClickButton(QPushButton):
    """A button for the current one of several questions."""

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore the second click, which would answer the next question unread."""


class _Swatch(QWidget):
    """A mark's name, drawn with the very format that the editor uses."""

    def __init__(self, mark: Mark, name: str) -> None:
        super().__init__()
        self._mark = mark
        self._name = name

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self._name) + 3, metrics.height() + 5)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        marked = QTextLayout.FormatRange()
        marked.start, marked.length, marked.format = 0, len(self._name), mark_format(self._mark)
        layout = QTextLayout(self._name, self.font())
        layout.setFormats([marked])
        layout.beginLayout()
        layout.createLine()
        layout.endLayout()
        with QPainter(self) as painter:
            layout.draw(painter, QPointF(0, 1))
