"""The keys that write whole sections: an impression, and the radiologist's own normal report."""

from PySide6.QtCore import QObject

from hrgr_app.jobs.settings import Settings
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.report.form import ReportForm
from hrgr_app.ui.report.normal_dialog import NORMAL_REPORT, NormalDialog, NormalReport
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_core.editing.fields import fields_in
from hrgr_core.editing.redrafting import is_untouched
from hrgr_core.editing.sentences import Edit, insertion, removal
from hrgr_core.provenance import SourcedText
from hrgr_core.reporting.impression import suggest_impression


class Wording(QObject):
    """Neither key takes away anything that the radiologist wrote."""

    def __init__(
        self,
        session: ReadingSession,
        form: ReportForm,
        settings: Settings,
        templates: TemplateStore,
    ) -> None:
        super().__init__(form)
        self._session = session
        self._form = form
        self._settings = settings
        self._templates = templates
        self._suggested = ""
        session.opened.connect(self._forget)

    def suggest_impression(self) -> None:
        self._form.commit_composition()
        findings = self._form.findings
        text = findings.sourced_text().text
        if fields := fields_in(text):
            findings.setFocus()
            findings.select(fields[0].start, fields[0].end)
            self._session.told.emit(self.tr("Fill in the findings' fields first."))
        elif impression := suggest_impression(text, self._form.language):
            self._put_impression(impression)
            self._form.impression.setFocus()
        else:
            self._session.told.emit(self.tr("There are no findings to draw an impression from."))

    def use_normal(self) -> None:
        normal = self._settings.get(NORMAL_REPORT)
        if not normal.findings:
            self.edit_normal(then_use=True)
            return
        self._form.commit_composition()
        editor, library = self._form.findings, self._templates.library
        text, edits = editor.sourced_text(), []
        for sentence in reversed(self._form.sentences()):
            if is_untouched(sentence, self._form.drafts, library):
                edits.append(removal(text, sentence.start, sentence.end))
                text = edits[-1].applied_to(text)
        if text.text.strip() not in ("", normal.findings):
            self._session.told.emit(self.tr("The sentences that you wrote or changed were kept."))
        if normal.findings not in text.text:
            edits.append(
                insertion(
                    text, len(text.text), SourcedText.typed(normal.findings), library.language
                )
            )
        editor.apply(edits)
        if normal.impression:
            self._put_impression(normal.impression)
        editor.setFocus()

    def edit_normal(self, *, then_use: bool = False) -> None:
        saved, case = self._settings.get(NORMAL_REPORT), self._session.case
        dialog = NormalDialog(
            saved if saved.findings else self._first_normal(), self._form.window()
        )

        def keep() -> None:
            self._settings.set(NORMAL_REPORT, dialog.report())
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
        library = self._templates.library
        topics: frozenset[str] = frozenset()
        sentences = []
        for template in library.defaults:
            if topics.isdisjoint(library.reading(template).topics):
                topics |= library.reading(template).topics
                sentences.append(template.wording)
        findings = library.language.join(sentences)
        return NormalReport(findings, suggest_impression(findings, library.language))

    def _put_impression(self, new: str) -> None:
        """In place of the last suggestion if that stands on lines of its own, else on top."""
        editor = self._form.impression
        written = editor.sourced_text().text
        start = f"\n{written}\n".find(f"\n{self._suggested}\n") if self._suggested else -1
        if start >= 0:
            edit = Edit(start, start + len(self._suggested), SourcedText.typed(new))
        elif f"\n{new}\n" in f"\n{written}\n":
            return
        else:
            edit = Edit(0, 0, SourcedText.typed(f"{new}\n" if written.strip() else new))
        self._suggested = new
        editor.apply([edit])
        editor.select(edit.start + len(new), edit.start + len(new))

    def _forget(self) -> None:
        self._suggested = ""
