"""Help with writing: fields, completion, the impression and the reader's own normal report."""

from dataclasses import replace

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QDialogButtonBox, QPlainTextEdit, QVBoxLayout, QWidget

from hrgr_app.jobs.settings import Settings
from hrgr_app.services.settings import Setting
from hrgr_app.ui.common.commands import key_names
from hrgr_app.ui.common.dialogs import Dialog
from hrgr_app.ui.common.notices import Notifier
from hrgr_app.ui.common.template_store import TemplateStore
from hrgr_app.ui.common.widgets import text_label
from hrgr_app.ui.editor.completion import CompletionController, TemplateSuggestions
from hrgr_app.ui.editor.editor import plain, report_style
from hrgr_app.ui.editor.fields import FieldController
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.editor.sentence_menu import SentenceMenu
from hrgr_app.ui.reading.drafting import DraftController
from hrgr_app.ui.reading.findings import QuestionController
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.nlp.language import Language
from hrgr_core.reports.arranging import arranged_draft, example_draft
from hrgr_core.reports.changes import Change
from hrgr_core.reports.impression import suggest_impression
from hrgr_core.reports.report import NormalReport
from hrgr_core.translation import tr

NORMAL_KEY = "Ctrl+Shift+N"
NORMAL_REPORT = Setting("normal_report", NormalReport())


class WritingController(QObject):
    """Attaches the typing aids to the editors, and runs the commands that write whole sections."""

    def __init__(
        self,
        settings: Settings,
        notifier: Notifier,
        session: ReadingSession,
        panel: ReportPanel,
        drafting: DraftController,
        questions: QuestionController,
        templates: TemplateStore,
    ) -> None:
        super().__init__(panel)
        self._settings = settings
        self._notifier = notifier
        self._session = session
        self._panel = panel
        self._drafting = drafting
        self._questions = questions
        self._templates = templates
        self._document = session.document
        self._suggestions = TemplateSuggestions(session.document, templates, self)
        form = panel.form
        editors = (form.findings, form.impression, panel.addenda.editor)
        self.fields = {editor: FieldController(editor) for editor in editors}
        self.completions = {
            editor: CompletionController(editor, fields, self._suggestions)
            for editor, fields in self.fields.items()
        }
        self.sentence_menu = SentenceMenu(
            form, self.fields[form.findings], self._suggestions, templates
        )
        drafting.changed.connect(self._rank_templates)
        templates.changed.connect(self._follow_language)
        self._follow_language()

    def list_templates(self) -> None:
        """Open the completions in the editor that has the focus, or else in the findings."""
        editor = next((e for e in self.completions if e.hasFocus()), self._panel.form.findings)
        editor.setFocus()
        self.completions[editor].open()

    def suggest_impression(self) -> None:
        change = self._document.make_impression()
        self._explain(change)
        if change.selection:
            self._panel.go_to(change.selection)

    def use_normal(self) -> None:
        """Apply the reader's normal report, asking for its wording first if they have none."""
        normal = self._settings.get(_normal_in(self._document.language))
        if not normal.findings:
            self.edit_normal(then_use=True)
            return
        change = self._document.use_normal(normal)
        self._explain(change)
        if place := change.selection:
            self._panel.editors[place.section].select(place.start, place.end)
        if change:
            self._panel.form.findings.setFocus()

    def edit_normal(self, *, then_use: bool = False) -> None:
        """Open the dialog for the reader's normal report in the report's language."""
        setting = _normal_in(self._document.language)
        saved, case = self._settings.get(setting), self._session.case
        normal = saved if saved.findings else self._first_normal()
        dialog = NormalReportDialog(normal, self._panel.window())

        def keep() -> None:
            self._settings.set(setting, dialog.report())
            now = self._session.case
            is_same_study = case and now and case.study.id == now.study.id
            if then_use and is_same_study and dialog.report().findings:
                self.use_normal()

        dialog.accepted.connect(keep)
        dialog.open()

    def _explain(self, change: Change) -> None:
        if change.problems:
            self._questions.ask_for_answer()
        for remark in change.remarks:
            self._notifier.show_status(remark)

    def _rank_templates(self) -> None:
        draft = self._drafting.shown
        self._suggestions.probabilities = draft.template_chances if draft else {}

    def _follow_language(self) -> None:
        self._document.set_default_language(self._templates.library.language)

    def _first_normal(self) -> NormalReport:
        """Return a start for the reader to reword: the layout's default text, or the library's."""
        library = self._document.library
        topics: frozenset[str] = frozenset()
        sentences = []
        for template in library.defaults:
            if topics.isdisjoint(library.parse(template).topics):
                topics |= library.parse(template).topics
                sentences.append(template.wording)
        findings, layout = library.language.join(sentences), self._document.layout
        if layout.headings:
            findings = arranged_draft(example_draft(library), library, layout).text
        return NormalReport(findings, suggest_impression(findings, library.language))


class NormalReportDialog(Dialog):
    """Lets a radiologist word their own normal report."""

    def __init__(self, report: NormalReport, parent: QWidget) -> None:
        super().__init__(tr("My normal report"), parent)
        self.setStyleSheet(report_style())
        self.resize(560, 380)
        self.findings = QPlainTextEdit(report.findings, tabChangesFocus=True)
        self.impression = QPlainTextEdit(report.impression, tabChangesFocus=True)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        advice = tr("{} puts this in place of the draft, as your own text.").format(
            key_names(NORMAL_KEY)
        )
        column.addWidget(text_label(advice, wraps=True))
        for title, editor, share in (
            (tr("Findings"), self.findings, 3),
            (tr("Impression"), self.impression, 1),
        ):
            editor.setAccessibleName(title)
            column.addWidget(text_label(title, "section"))
            column.addWidget(editor, share)
        column.addWidget(buttons)

    def report(self) -> NormalReport:
        return NormalReport(
            *(plain(e.toPlainText()).strip() for e in (self.findings, self.impression))
        )


def _normal_in(language: Language) -> Setting[NormalReport]:
    """Return the setting that holds a reader's normal report in a language."""
    named = replace(NORMAL_REPORT, name=f"{NORMAL_REPORT.name}_{language.code}")
    return NORMAL_REPORT if language.code == "en" else named
