"""The report's three sections, and the draft that its findings were begun from."""

from PySide6.QtCore import QSizeF, Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from hrgr_app.ui.report.editor import ReportEditor
from hrgr_app.ui.report.legend import Legend
from hrgr_app.ui.report.marks import MarkPainter
from hrgr_app.ui.widgets import text_label
from hrgr_core.drafts import WarningKind
from hrgr_core.provenance import TYPED, SourcedText, denials_not_assessed
from hrgr_db.report_records import Report, StoredDraft


class ReportForm(QWidget):
    edited = Signal()
    sentence_changed = Signal()
    replaced = Signal()
    """A draft took the place of the findings, which is no edit and needs no saving."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.draft: StoredDraft | None = None
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(4)
        self.indication = self._add_section(self.tr("Indication"), stretch=0)
        self.findings = self._add_section(self.tr("Findings"), stretch=7)
        self._legend = Legend()
        self._column.addWidget(self._legend)
        self._blind_spots = text_label(role="caption", wraps=True)
        self._column.addWidget(self._blind_spots)
        self.impression = self._add_section(self.tr("Impression"), stretch=3)
        self.indication.document().documentLayout().documentSizeChanged.connect(
            self._fit_indication
        )
        self.editors = (self.indication, self.findings, self.impression)
        self._painter = MarkPainter(self.findings.document())
        self.findings.edited.connect(self._paint_marks)

    def report(self) -> Report:
        return Report(
            indication=self.indication.sourced_text().text,
            findings=self.findings.sourced_text(),
            impression=self.impression.sourced_text().text,
            draft_id=self.draft.id if self.draft else None,
        )

    def load(self, report: Report, draft: StoredDraft | None) -> None:
        self.indication.load(SourcedText.typed(report.indication))
        self.impression.load(SourcedText.typed(report.impression))
        self._load_findings(report.findings, draft)

    def has_untouched_findings(self) -> bool:
        """Whether a new draft could replace the findings and cost the radiologist nothing."""
        offered = SourcedText.from_draft(self.draft.draft) if self.draft else SourcedText()
        history = self.findings.document()
        has_history = history.isUndoAvailable() or history.isRedoAvailable()
        is_as_offered = self.findings.sourced_text() == offered
        return is_as_offered and not has_history and not self.findings.composition()

    def start_from(self, draft: StoredDraft) -> None:
        self._load_findings(SourcedText.from_draft(draft.draft), draft)
        self.replaced.emit()

    def append(self, draft: StoredDraft) -> None:
        """Below the radiologist's text, as an edit that can be undone."""
        self.findings.commit_composition()
        self.draft = draft
        written = self.findings.sourced_text().text
        gap = "\n" if written and not written.endswith("\n") else ""
        pieces = [(gap, TYPED), *SourcedText.from_draft(draft.draft).pieces()]
        self.findings.replace(len(written), len(written), SourcedText.from_pieces(pieces))

    def denials_not_assessed(self) -> tuple[str, ...]:
        findings = self.findings.sourced_text()
        return denials_not_assessed(self.draft.draft, findings) if self.draft else ()

    def commit_composition(self) -> None:
        for editor in self.editors:
            editor.commit_composition()

    def set_editable(self, editable: bool) -> None:
        self.commit_composition()
        for editor in self.editors:
            editor.setReadOnly(not editable)

    def _load_findings(self, findings: SourcedText, draft: StoredDraft | None) -> None:
        self.findings.load(findings)
        self.draft = draft
        self._paint_marks()

    def _paint_marks(self) -> None:
        draft = self.draft.draft if self.draft else None
        self._painter.show(draft, self.findings.sourced_text())
        self._legend.setVisible(draft is not None and not draft.declined)
        # The same for every study, so it stays below, and the notices above keep their force.
        warnings = draft.warnings if draft and not draft.declined else ()
        blind_spots = " ".join(w.message for w in warnings if w.kind is WarningKind.NOT_ASSESSED)
        self._blind_spots.setText(blind_spots)
        self._blind_spots.setVisible(bool(blind_spots))

    def _fit_indication(self, text_size: QSizeF) -> None:
        """Usually one line, which leaves a small screen's height to the findings."""
        most = 5 * self.indication.fontMetrics().lineSpacing()
        self.indication.setFixedHeight(min(int(text_size.height()), most) + 4)

    def _add_section(self, title: str, stretch: int) -> ReportEditor:
        editor = ReportEditor()
        editor.setAccessibleName(title)
        editor.edited.connect(self.edited)
        if self._column.count():
            self._column.addSpacing(6)
        self._column.addWidget(text_label(title, "section"))
        self._column.addWidget(editor, stretch)
        return editor
