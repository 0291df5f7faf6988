"""Where a radiologist words their own normal report."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QVBoxLayout, QWidget

from hrgr_app.jobs.settings import Settings
from hrgr_app.services.settings import Setting
from hrgr_app.ui.common.widgets import text_label
from hrgr_app.ui.editor.completion import CompletionController, TemplateSuggestions
from hrgr_app.ui.editor.editor import plain, report_style
from hrgr_app.ui.editor.fields import FieldController
from hrgr_app.ui.editor.form import ReportForm
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.editor.sentence_menu import SentenceMenu
from hrgr_app.ui.reading.drafting import DraftController
from hrgr_app.ui.reading.findings import QuestionController
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_core.names import findings_in_words
from hrgr_core.nlp.language import Language
from hrgr_core.reports.editing import Edit, Sentence, insertion, removal, sentences_of, stated_in
from hrgr_core.reports.fields import fields_in
from hrgr_core.reports.impression import suggest_impression
from hrgr_core.reports.problems import IMPRESSION_SECTION, Problem, ProblemKind
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.redrafting import is_as_drafted, sentences_to_add, split_chained_clauses
from hrgr_core.reports.report import SuggestedImpression
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.translation import tr


# MERGED normal_dialog: Where a radiologist words their own normal report.
@dataclass(frozen=True)
class NormalReport:
    findings: str = ""
    impression: str = ""


NORMAL_REPORT = Setting("normal_report", NormalReport())


class NormalReportDialog(QDialog):
    def __init__(self, report: NormalReport, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("My normal report"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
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
        advice = tr("One key puts this in place of the draft, as your own text.")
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


# MERGED wording: The keys that write whole sections: an impression, and the radiologist's own normal report.
def _normal_in(language: Language) -> Setting[NormalReport]:
    """A reader has one for each language."""
    named = replace(NORMAL_REPORT, name=f"{NORMAL_REPORT.name}_{language.code}")
    return NORMAL_REPORT if language.code == "en" else named


class WritingController(QObject):
    """Neither key takes away anything that the radiologist wrote, or buries an open question."""

    def __init__(
        self,
        session: ReadingSession,
        form: ReportForm,
        settings: Settings,
        templates: TemplateStore,
        questions: QuestionController,
    ) -> None:
        super().__init__(form)
        self._session = session
        self._form = form
        self._settings = settings
        self._templates = templates
        self._questions = questions

    @property
    def _library(self) -> TemplateLibrary:
        return self._templates.library_in(self._form.language)

    def suggest_impression(self) -> None:
        self._form.commit_composition()
        if self._questions.insist():
            return
        findings = self._form.findings
        text = findings.sourced_text().text
        if fields := fields_in(text):
            findings.setFocus()
            findings.select(fields[0].start, fields[0].end)
            self._session.told.emit(tr("Fill in the findings' fields first."))
        elif impression := suggest_impression(text, self._form.language):
            self._put_impression(impression)
            self._form.impression.setFocus()
        else:
            self._session.told.emit(tr("There are no findings to draw an impression from."))

    def use_normal(self) -> None:
        normal = self._settings.get(_normal_in(self._form.language))
        if not normal.findings:
            self.edit_normal(then_use=True)
            return
        self._form.commit_composition()
        if self._questions.insist():
            return
        editor, language = self._form.findings, self._form.language
        text, edits, kept = editor.sourced_text(), [], []
        for sentence in reversed(self._form.sentences()):
            if self._is_the_models(sentence):
                edits.append(removal(text, sentence.start, sentence.end))
                text = edits[-1].applied_to(text)
            else:
                kept.append(sentence)
        own = SourcedText.typed(normal.findings)
        if kept:
            clauses = SourcedText.typed(split_chained_clauses(own.text, language))
            rest = sentences_to_add(kept, sentences_of(clauses, language))
            own = SourcedText.joined((each.content for each in rest), language)
        if own.text:
            edits.append(insertion(text, len(text.text), own, language))
        editor.apply(edits)
        editor.setFocus()
        if any(each.text not in normal.findings and not each.reading.is_normal for each in kept):
            self._session.told.emit(
                tr("Your findings were kept, so the normal impression was not used.")
            )
        elif normal.impression:
            self._put_impression(normal.impression)

    def outdated_impression(self) -> Problem | None:
        """An impression that a key wrote, left as it was although the findings are now others."""
        suggestion, place = self._form.suggestion, self._find_suggestion()
        changed = self._stated().symmetric_difference(suggestion.stated) if suggestion else None
        if not (place and changed):
            return None
        names = findings_in_words(sorted(changed))
        message = tr("The findings have changed since this impression was made: {}.")
        return Problem(ProblemKind.CONTRADICTION, IMPRESSION_SECTION, *place, message.format(names))

    def edit_normal(self, *, then_use: bool = False) -> None:
        setting = _normal_in(self._form.language)
        saved, case = self._settings.get(setting), self._session.case
        dialog = NormalReportDialog(
            saved if saved.findings else self._first_normal(), self._form.window()
        )

        def keep() -> None:
            self._settings.set(setting, dialog.report())
            now = self._session.case
            is_same_study = case and now and case.study.id == now.study.id
            if (
                then_use
                and is_same_study
                and self._session.is_editable
                and dialog.report().findings
            ):
                self.use_normal()

        dialog.accepted.connect(keep)
        dialog.open()

    def _first_normal(self) -> NormalReport:
        """A start for the radiologist to reword: the library's normal sentence for each topic."""
        library = self._library
        topics: frozenset[str] = frozenset()
        sentences = []
        for template in library.defaults:
            if topics.isdisjoint(library.parse(template).topics):
                topics |= library.parse(template).topics
                sentences.append(template.wording)
        findings = library.language.join(sentences)
        return NormalReport(findings, suggest_impression(findings, library.language))

    def _is_the_models(self, sentence: Sentence) -> bool:
        """A finding that was ticked is the radiologist's, whoever worded it."""
        is_ticked = any(self._form.ticks.get(finding) for finding in sentence.reading.stated)
        return not is_ticked and is_as_drafted(sentence, self._form.drafts, self._library)

    def _stated(self) -> frozenset[str]:
        return stated_in(self._form.findings.sourced_text(), self._form.language)

    def _find_suggestion(self) -> tuple[int, int] | None:
        """Where the last one is, if it still stands on lines of its own."""
        if (suggestion := self._form.suggestion) is None:
            return None
        start = f"\n{self._form.impression.sourced_text().text}\n".find(f"\n{suggestion.text}\n")
        return (start, start + len(suggestion.text)) if start >= 0 else None

    def _put_impression(self, new: str) -> None:
        """In place of the last suggestion, or else above what is there."""
        editor = self._form.impression
        written, place = editor.sourced_text().text, self._find_suggestion()
        self._form.suggestion = SuggestedImpression(new, tuple(sorted(self._stated())))
        self._form.edited.emit()  # To be saved even if the words come out the same.
        if place:
            edit = Edit(*place, SourcedText.typed(new))
        elif self._find_suggestion():
            return
        else:
            edit = Edit(0, 0, SourcedText.typed(f"{new}\n" if written.strip() else new))
        editor.apply([edit])
        editor.select(edit.start + len(new), edit.start + len(new))


# MERGED typing_aids: Fields, completion and the sentence menu, attached to the editors that have them.
class TypingAids(QObject):
    def __init__(
        self, panel: ReportPanel, drafting: DraftController, templates: TemplateStore
    ) -> None:
        super().__init__(panel)
        form = self._form = panel.form
        self._drafting = drafting
        self._suggestions = TemplateSuggestions(templates, self, lambda: form.language)
        editors = (form.findings, form.impression, panel.addenda.editor)
        self.fields = {editor: FieldController(editor, lambda: form.drafts) for editor in editors}
        self.completing = {
            e: CompletionController(e, self.fields[e], self._suggestions) for e in editors
        }
        self.sentence = SentenceMenu(form, self.fields[form.findings], self._suggestions)
        for change in (drafting.changed, templates.changed):
            change.connect(self._follow)
        self._follow()

    def list_templates(self) -> None:
        editor = next((e for e in self.completing if e.hasFocus()), self._form.findings)
        editor.setFocus()
        self.completing[editor].open()

    def _follow(self) -> None:
        draft = self._drafting.shown
        self._suggestions.chances = draft.template_chances if draft else {}
        self._form.language = self._suggestions.store.library.language
