"""The keys that write whole sections: an impression, and the radiologist's own normal report."""

from dataclasses import replace

from PySide6.QtCore import QObject

from hrgr_app.jobs.settings import Settings
from hrgr_app.services.settings import Setting
from hrgr_app.ui.editor.form import ReportForm
from hrgr_app.ui.editor.normal_dialog import NORMAL_REPORT, NormalDialog, NormalReport
from hrgr_app.ui.reading.questions import Questions
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_core.editing.fields import fields_in
from hrgr_core.editing.merging import left_to_say, unchained
from hrgr_core.editing.redrafting import is_untouched
from hrgr_core.editing.sentences import Edit, Sentence, insertion, removal, sentences_of, stated_in
from hrgr_core.names import findings_in_words
from hrgr_core.nlp.language import Language
from hrgr_core.provenance import SourcedText
from hrgr_core.reports.impression import suggest_impression
from hrgr_core.reports.problems import IMPRESSION_SECTION, Problem, ProblemKind
from hrgr_core.reports.report import SuggestedImpression
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.translation import tr


def _normal_in(language: Language) -> Setting[NormalReport]:
    """A reader has one for each language."""
    named = replace(NORMAL_REPORT, name=f"{NORMAL_REPORT.name}_{language.code}")
    return NORMAL_REPORT if language.code == "en" else named


class Wording(QObject):
    """Neither key takes away anything that the radiologist wrote, or buries an open question."""

    def __init__(
        self,
        session: ReadingSession,
        form: ReportForm,
        settings: Settings,
        templates: TemplateStore,
        questions: Questions,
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
            clauses = SourcedText.typed(unchained(own.text, language))
            rest = left_to_say(kept, sentences_of(clauses, language))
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
        dialog = NormalDialog(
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
            if topics.isdisjoint(library.reading(template).topics):
                topics |= library.reading(template).topics
                sentences.append(template.wording)
        findings = library.language.join(sentences)
        return NormalReport(findings, suggest_impression(findings, library.language))

    def _is_the_models(self, sentence: Sentence) -> bool:
        """A finding that was ticked is the radiologist's, whoever worded it."""
        is_ticked = any(self._form.ticks.get(finding) for finding in sentence.reading.stated)
        return not is_ticked and is_untouched(sentence, self._form.drafts, self._library)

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
