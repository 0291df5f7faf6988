"""The record of who was told of a critical finding, and when."""

from collections.abc import Mapping
from datetime import UTC, datetime

from PySide6.QtCore import QDateTime, QPoint, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QDateTimeEdit,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from hrgr_app.ui.common.widgets import text_label
from hrgr_app.ui.editor.editor import ReportEditor
from hrgr_app.ui.editor.marks import Legend, MarkHighlighter
from hrgr_core.drafts import Draft
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language
from hrgr_core.reports.checks import contradictions_in
from hrgr_core.reports.document import language_of_report
from hrgr_core.reports.editing import Sentence, insertion, sentences_of, stated_in
from hrgr_core.reports.problems import FINDINGS_SECTION, IMPRESSION_SECTION
from hrgr_core.reports.provenance import TYPED, Drafts, SourcedText
from hrgr_core.reports.questions import (
    AskedQuestion,
    draft_with_questions,
    open_questions,
    questions_in,
    questions_of,
    without_questions,
)
from hrgr_core.reports.redrafting import sentences_to_add
from hrgr_core.reports.report import Communication, Report, StoredDraft, SuggestedImpression
from hrgr_core.translation import tr


# MERGED told: The record of who was told of a critical finding, and when.
class CommunicationRow(QWidget):
    """Out of sight until it is asked for, or holds a record."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("told")
        self.person = QLineEdit(placeholderText=tr("Name, and how"))
        self.person.setAccessibleName(tr("Who was told"))
        self.time = QDateTimeEdit(displayFormat="yyyy-MM-dd HH:mm")
        self.time.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.time.setAccessibleName(tr("When they were told"))
        self.person.textChanged.connect(self.edited)
        self.time.dateTimeChanged.connect(self.edited)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 2, 0, 0)
        row.addWidget(text_label(tr("Told"), "section"))
        row.addWidget(self.person, 1)
        row.addWidget(self.time)
        self.hide()

    def record(self) -> Communication | None:
        at = datetime.fromtimestamp(self.time.dateTime().toSecsSinceEpoch(), UTC)
        person = self.person.text().strip()
        return Communication(person, at) if person else None

    def load(self, record: Communication | None) -> None:
        self.blockSignals(True)
        self.person.setText(record.person if record else "")
        at = record.at if record else datetime.now(UTC)
        self.time.setDateTime(QDateTime.fromSecsSinceEpoch(int(at.timestamp())))
        self.blockSignals(False)
        self.setVisible(record is not None)

    def ask(self) -> None:
        if self.record() is None:
            self.load(None)  # For the time, which is now.
        self.show()
        self.person.setFocus()

    def commit_composition(self) -> None:
        if self.person.hasFocus():
            QGuiApplication.inputMethod().commit()

    def set_editable(self, editable: bool) -> None:
        self.person.setReadOnly(not editable)
        self.time.setReadOnly(not editable)


# MERGED boxes: The boxes that a report is written in, laid out.
_FINDINGS_SHARE, _IMPRESSION_SHARE = 7, 2
_CHARACTERS_A_SHARE = 50


class ReportBoxes(QWidget):
    edited = Signal()
    settling = Signal()
    """The text is about to be saved, signed or left. Whatever is on its way must land now."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.indication = ReportEditor(tr("Indication"), is_minor=True)
        self.technique = ReportEditor(tr("Technique"), is_minor=True)
        self.comparison = ReportEditor(tr("Comparison"), is_minor=True)
        self.findings = ReportEditor(tr("Findings"))
        self.impression = ReportEditor(tr("Impression"))
        self.sections = {
            "indication": self.indication,
            "technique": self.technique,
            "comparison": self.comparison,
            "findings": self.findings,
            "impression": self.impression,
        }
        self.editors = tuple(self.sections.values())
        self.told = CommunicationRow()
        self.normal_button = QPushButton()
        self.impression_button = QPushButton()
        self.legend = Legend()
        self._column = QVBoxLayout(self)
        self._lay_out()
        self.impression.textChanged.connect(self._share_room)
        for editor in self.editors:
            editor.edited.connect(self.edited)
        self.told.edited.connect(self.edited)

    def commit_composition(self) -> None:
        for editor in self.editors:
            editor.commit_composition()
        self.told.commit_composition()
        self.settling.emit()

    def set_editable(self, editable: bool) -> None:
        self.commit_composition()
        self.told.set_editable(editable)
        for editor in self.editors:
            editor.setReadOnly(not editable)

    def _share_room(self) -> None:
        """A long impression gets room from the findings, so that none of it is signed unseen."""
        # By characters: lines would depend on the scroll bar, which depends on the room.
        findings, impression = (
            box.document().characterCount() for box in (self.findings, self.impression)
        )
        wanted = min(impression / _CHARACTERS_A_SHARE, _FINDINGS_SHARE * impression / findings)
        share = min(max(round(wanted), _IMPRESSION_SHARE), _FINDINGS_SHARE)
        self._column.setStretchFactor(self.impression, share)

    def _lay_out(self) -> None:
        minor = QGridLayout()
        minor.setVerticalSpacing(0)
        for row, editor in enumerate((self.indication, self.technique, self.comparison)):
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
        column.addLayout(_heading(self.impression, self.impression_button))
        column.addWidget(self.impression, _IMPRESSION_SHARE)
        column.addWidget(self.told)
        for box, lines in ((self.findings, 3), (self.impression, 4.3)):
            box.setMinimumHeight(round(lines * self.fontMetrics().lineSpacing()))


def _heading(editor: ReportEditor, button: QPushButton) -> QHBoxLayout:
    button.setProperty("role", "link")
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    row = QHBoxLayout()
    row.addWidget(text_label(editor.accessibleName(), "section"), 1)
    row.addWidget(button)
    return row


# MERGED form: The report in its boxes: its language, its marks, and the drafts that its findings refer to.
class ReportForm(ReportBoxes):
    loading = Signal()
    """Emitted before another report is loaded. What was meant for the last must be dropped."""
    replaced = Signal()
    """The app filled a section in, which is no edit and needs no saving."""
    shown = Signal()
    """The findings may be others, for whatever reason."""
    sentence_changed = Signal()
    """The findings' cursor is in another sentence, or its sentence has changed."""
    language_changed = Signal()
    """While the same report is open."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.draft: StoredDraft | None = None
        """The one that the findings were begun from."""
        self.offer: StoredDraft | None = None
        """The model's latest draft of the study, whose questions count even if it is not in use."""
        self.redrafts: dict[int, Draft] = {}
        self.ticks: dict[str, bool] = {}
        """Each finding's last tick, even one that was undone, since it can be redone."""
        self.suggestion: SuggestedImpression | None = None
        self.is_signed = False
        self.usual_language = language("en")
        """Of a report whose text does not yet show its own."""
        self._written_in: Language | None = None
        self._painters = {
            name: MarkHighlighter(self.sections[name].document())
            for name in (FINDINGS_SECTION, IMPRESSION_SECTION)
        }
        self._sentence = ""
        self.edited.connect(self._follow_text)
        self.findings.cursorPositionChanged.connect(self._follow_cursor)

    @property
    def language(self) -> Language:
        """That of the report's text, so that a change of the workspace's leaves it checked."""
        return self._written_in or self.usual_language

    @language.setter
    def language(self, usual: Language) -> None:
        before, self.usual_language = self.language, usual
        if self.language is not before:
            self.language_changed.emit()

    @property
    def drafts(self) -> Drafts:
        first: Drafts = {None: self.draft.draft} if self.draft else {}
        return {**first, **dict(self.redrafts.items())}

    @property
    def questions(self) -> dict[str, AskedQuestion]:
        """Return every question that the model has asked about this study, by finding."""
        drafts: dict[int | None, Draft] = {None: self.draft.draft} if self.draft else {}
        if self.offer and not (self.draft and self.draft.id == self.offer.id):
            drafts[self.offer.id] = self.offer.draft
        return questions_of(drafts)

    def open_questions(self) -> list[AskedQuestion]:
        text = self.findings.sourced_text()
        return open_questions(self.questions, text, self.ticks, self.language)

    def answer_to(self, asked: AskedQuestion, *, is_present: bool) -> SourcedText:
        """Return a question's answer, and keep its draft among those that the text refers to."""
        if asked.redraft is not None:
            self.redrafts[asked.redraft] = asked.draft
        return asked.answer(is_present=is_present)

    def record_ticks(self, ticks: Mapping[str, bool]) -> None:
        """Keep ticks that the text now bears out. They are saved even if it has not changed."""
        self.ticks |= ticks
        self.edited.emit()

    def checked_sections(self) -> dict[str, str]:
        """Return the sections as the checks are to read them: an open question says nothing."""
        return {name: without_questions(box.sourced_text()) for name, box in self.sections.items()}

    def report(self) -> Report:
        stated = stated_in(self.findings.sourced_text(), self.language)
        return Report(
            indication=self.indication.sourced_text().text,
            findings=self.findings.sourced_text(),
            impression=self.impression.sourced_text().text,
            draft_id=self.draft.id if self.draft else None,
            technique=self.technique.sourced_text().text,
            comparison=self.comparison.sourced_text().text,
            told=self.told.record(),
            ticks={name: is_on for name, is_on in self.ticks.items() if is_on == (name in stated)},
            suggestion=self.suggestion,
        )

    def load(
        self, report: Report, draft: StoredDraft | None, redrafts: Mapping[int, Draft]
    ) -> None:
        self.loading.emit()
        self.offer = None
        for name, editor in self.sections.items():
            is_findings = editor is self.findings
            editor.load(
                report.findings if is_findings else SourcedText.typed(report.sections[name])
            )
        self.told.load(report.told)
        self.draft, self.redrafts = draft, dict(redrafts)
        self.ticks, self.suggestion = dict(report.ticks), report.suggestion
        self._read_language()
        self._show_state()

    def has_untouched_findings(self) -> bool:
        """Whether a new draft could replace the findings and cost the radiologist nothing."""
        offered = draft_with_questions(self.draft.draft) if self.draft else SourcedText()
        return self.findings.sourced_text() == offered and self.findings.is_untouched()

    def start_from(self, draft: StoredDraft | None) -> None:
        self.findings.load(draft_with_questions(draft.draft) if draft else SourcedText())
        self.draft = draft
        self._follow_text()
        self.replaced.emit()

    def append(self, draft: StoredDraft) -> bool:
        """What it adds to the radiologist's text, below that, as an edit that can be undone."""
        self.commit_composition()
        offered = sentences_of(draft_with_questions(draft.draft), self.language)
        still_open = [each.finding for each in self.open_questions()]
        added = [each.content for each in sentences_to_add(self.sentences(), offered, still_open)]
        if added:
            self.draft = draft
            written = self.findings.sourced_text().text
            gap = "\n" if written and not written.endswith("\n") else ""
            pieces = [(gap, TYPED), *SourcedText.joined(added, self.language).pieces()]
            self.findings.replace(len(written), len(written), SourcedText.from_pieces(pieces))
        return bool(added)

    def sentences(self) -> tuple[Sentence, ...]:
        return sentences_of(self.findings.sourced_text(), self.language)

    def sentence_at_cursor(self) -> Sentence | None:
        position = self.findings.selection()[0]
        return next((s for s in reversed(self.sentences()) if s.start <= position), None)

    def sentence_at(self, point: QPoint) -> Sentence | None:
        """Return the sentence that is drawn at a point of the findings' viewport."""
        position = self.findings.position_at(point)
        if position is None:
            return None
        return next((s for s in self.sentences() if s.start <= position <= s.end), None)

    def current_sentence(self) -> str:
        sentence = self.sentence_at_cursor()
        return sentence.text if sentence else ""

    def insert_sentence(self, text: str) -> None:
        """As the radiologist's: after the cursor's sentence, or last if the cursor is unmoved."""
        if self.findings.isReadOnly() or not text:
            return
        self.findings.commit_composition()
        written, sentence = self.findings.sourced_text(), self.sentence_at_cursor()
        position = sentence.end if sentence and self.findings.selection()[1] else len(written.text)
        edit = insertion(written, position, SourcedText.typed(text), self.language)
        self.findings.apply([edit])
        end = edit.start + len(edit.text.text.rstrip())
        self.findings.select(end, end)

    def select_sentence(self, text: str) -> bool:
        start = self.findings.sourced_text().text.find(text) if text else -1
        if start >= 0:
            self.findings.select(start, start + len(text))
        return start >= 0

    def _read_language(self) -> None:
        texts = (editor.sourced_text().text for editor in (self.findings, self.impression))
        self._written_in = language_of_report(*texts)

    def _follow_text(self) -> None:
        before = self.language
        for finding in questions_in(self.findings.sourced_text()):
            if self.ticks.get(finding) is False:  # That answer has been undone.
                del self.ticks[finding]
        self._read_language()
        self._show_state()
        if self.language is not before:
            self.language_changed.emit()

    def _show_state(self) -> None:
        texts = {name: self.sections[name].sourced_text() for name in self._painters}
        plain = {name: without_questions(text) for name, text in texts.items()}
        clashes = [] if self.is_signed else contradictions_in(plain, self.language)
        for name, painter in self._painters.items():
            drafts = self.drafts if name == FINDINGS_SECTION else {}
            painter.show(drafts, texts[name], [c.span for c in clashes if c.section == name])
        has_marks = any(not draft.declined for draft in self.drafts.values())
        self.legend.explain(clashes[0].message if clashes else "", has_marks=has_marks)
        self.shown.emit()
        self._follow_cursor()

    def _follow_cursor(self) -> None:
        before, self._sentence = self._sentence, self.current_sentence()
        if self._sentence != before:
            self.sentence_changed.emit()
