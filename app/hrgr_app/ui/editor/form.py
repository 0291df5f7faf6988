"""The report's form: an editor for each section of the document, with its marks."""

from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from hrgr_app.ui.common.widgets import ElidedLabel, text_label
from hrgr_app.ui.editor.calls import CallBox
from hrgr_app.ui.editor.editor import ReportEditor
from hrgr_app.ui.editor.marks import Legend, MarkHighlighter
from hrgr_core.reports.changes import Change, State
from hrgr_core.reports.checks import contradictions_in
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.editing import Sentence
from hrgr_core.reports.questions import without_questions
from hrgr_core.reports.report import Section
from hrgr_core.translation import tr

_FINDINGS_SHARE, _IMPRESSION_SHARE = 7, 2
_CHARACTERS_A_SHARE = 50
_MARKED = (Section.FINDINGS, Section.IMPRESSION)


class ReportForm(QWidget):
    """Shows a report document, and knows which sentence the cursor or the mouse is on."""

    changed = Signal(object)
    """Emitted with each `Change` of the document, for the widgets that show it."""
    sentence_changed = Signal()
    """Emitted when the findings' cursor is in another sentence, or its sentence has changed."""

    def __init__(self, document: ReportDocument) -> None:
        super().__init__()
        self.document = document
        minor = partial(ReportEditor, document, is_minor=True)
        self.indication = minor(Section.INDICATION, tr("Indication"))
        self.technique = minor(Section.TECHNIQUE, tr("Technique"))
        self.comparison = minor(Section.COMPARISON, tr("Comparison"))
        self.findings = ReportEditor(document, Section.FINDINGS, tr("Findings"))
        self.impression = ReportEditor(document, Section.IMPRESSION, tr("Impression"))
        self.editors = (
            self.indication,
            self.technique,
            self.comparison,
            self.findings,
            self.impression,
        )
        self.communication = CallBox()
        self.normal_button = QPushButton()
        self.impression_button = QPushButton()
        self.recommend_button = QPushButton()
        self.legend = Legend()
        self._highlighters = {
            each.section: MarkHighlighter(each.document())
            for each in self.editors
            if each.section in _MARKED
        }
        for editor in (self.findings, self.impression):
            self._highlighters[editor.section].setParent(editor)
            editor.document_replaced.connect(self._highlighters[editor.section].setDocument)
        self.referral = ElidedLabel()
        self.referral.setAccessibleName(tr("Referred by"))
        self.referral.setContentsMargins(4, 0, 0, 0)
        self._sentence = ""
        self._column = QVBoxLayout(self)
        self._lay_out()
        self.impression.textChanged.connect(self._share_room)
        self.findings.cursorPositionChanged.connect(self._follow_cursor)
        # Through a signal, so that an error in one widget cannot keep a change from the others.
        document.observe(self.changed.emit)
        for editor in self.editors:
            self.changed.connect(editor.follow)
        self.changed.connect(self._show_marks)

    def sentence_at_cursor(self) -> Sentence | None:
        position = self.findings.selection()[0]
        return next((s for s in reversed(self.document.sentences()) if s.start <= position), None)

    def sentence_at(self, point: QPoint) -> Sentence | None:
        """Return the sentence that is drawn at a point of the findings' viewport."""
        position = self.findings.position_at(point)
        if position is None:
            return None
        return next((s for s in self.document.sentences() if s.start <= position <= s.end), None)

    def current_sentence(self) -> str:
        """Return the text of the sentence at the findings' cursor."""
        sentence = self.sentence_at_cursor()
        return sentence.text if sentence else ""

    def insert_sentence(self, text: str) -> None:
        """Insert a sentence after the cursor's, or at the end if the cursor was never moved."""
        self.findings.commit_composition()
        after = self.sentence_at_cursor() if self.findings.selection()[1] else None
        if place := self.document.insert_sentence(text, after).selection:
            self.findings.select(place.start, place.end)

    def select_sentence(self, text: str) -> bool:
        """Select a sentence of the findings, and return whether it is there."""
        start = self.document.findings.text.find(text) if text else -1
        if start >= 0:
            self.findings.select(start, start + len(text))
        return start >= 0

    def _show_marks(self, change: Change) -> None:
        if not change.touches(*_MARKED):
            return
        document, clashes = self.document, []
        if document.state not in (State.SIGNED, State.REMOVED):
            texts = {each.value: without_questions(document.text(each)) for each in _MARKED}
            clashes = contradictions_in(texts, document.language)
        for section, highlighter in self._highlighters.items():
            drafts = document.drafts if section is Section.FINDINGS else {}
            contradicted = [each.span for each in clashes if each.section == section]
            highlighter.show(drafts, document.text(section), contradicted)
        has_marks = any(not draft.declined for draft in document.drafts.values())
        self.legend.explain(clashes[0].message if clashes else "", has_marks=has_marks)
        self._follow_cursor()

    def _follow_cursor(self) -> None:
        before, self._sentence = self._sentence, self.current_sentence()
        if self._sentence != before:
            self.sentence_changed.emit()

    def _share_room(self) -> None:
        """Give a long impression room from the findings, so that none of it is signed unseen."""
        # By characters: lines would depend on the scroll bar, which depends on the room.
        findings, impression = (
            box.document().characterCount() for box in (self.findings, self.impression)
        )
        wanted = min(impression / _CHARACTERS_A_SHARE, _FINDINGS_SHARE * impression / findings)
        items = self.impression.document().blockCount()  # Each takes a line, however short.
        wanted = max(wanted, items + 1) if items > _IMPRESSION_SHARE else wanted
        share = min(max(round(wanted), _IMPRESSION_SHARE), _FINDINGS_SHARE)
        self._column.setStretchFactor(self.impression, share)

    def _lay_out(self) -> None:
        minor = QGridLayout()
        minor.setVerticalSpacing(0)
        # It keeps its row when empty, so that nothing moves when the images have been loaded.
        minor.addWidget(text_label(self.referral.accessibleName(), "muted"), 0, 0)
        minor.addWidget(self.referral, 0, 1)
        for row, editor in enumerate((self.indication, self.technique, self.comparison), start=1):
            label = text_label(editor.accessibleName(), "muted")
            label.setContentsMargins(0, 4, 0, 0)
            minor.addWidget(label, row, 0, Qt.AlignmentFlag.AlignTop)
            minor.addWidget(editor, row, 1)
        column = self._column
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        column.addLayout(minor)
        column.addLayout(_heading(self.findings, self.normal_button))
        column.addWidget(self.findings, _FINDINGS_SHARE)
        column.addWidget(self.legend)
        column.addLayout(_heading(self.impression, self.recommend_button, self.impression_button))
        column.addWidget(self.impression, _IMPRESSION_SHARE)
        column.addWidget(self.communication)
        for box, lines in ((self.findings, 3), (self.impression, 4.3)):
            box.setMinimumHeight(round(lines * self.fontMetrics().lineSpacing()))


def _heading(editor: ReportEditor, *buttons: QPushButton) -> QHBoxLayout:
    row = QHBoxLayout()
    row.addWidget(text_label(editor.accessibleName(), "section"), 1)
    for button in buttons:
        button.setProperty("role", "link")
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        row.addWidget(button)
    return row
