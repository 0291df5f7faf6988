"""Asking the draft's open questions, and writing their answers."""

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.drafting import Drafting
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_core.editing.fields import fields_in
from hrgr_core.editing.questions import AskedQuestion, spent_question_edits
from hrgr_core.editing.redrafting import Revision, Ticks
from hrgr_core.names import finding_label
from hrgr_core.translation import tr


class Questions(QObject):
    """Keeps one open question in sight, for the keys to answer.

    The keys are no letters or digits, so nothing that is dictated can answer a question.
    """

    changed = Signal()
    """Emitted when `current` is another question, or none."""

    def __init__(
        self,
        session: ReadingSession,
        panel: ReportPanel,
        drafting: Drafting,
        templates: TemplateStore,
    ) -> None:
        super().__init__(panel)
        self.current: AskedQuestion | None = None
        """The open question at the cursor, or else the first."""
        self._session = session
        self._panel = panel
        self._drafting = drafting
        self._templates = templates
        form = self._form = panel.form
        self._bar = form.legend.question
        self._bar.answered.connect(self.answer)
        # Qt is still inside the edit when it reports one, so the text is changed afterwards.
        self._after_edit = QTimer(self, singleShot=True, interval=0)
        self._after_edit.timeout.connect(self._follow_typing)
        form.findings.edited.connect(self._after_edit.start)
        form.findings.key_handled.connect(self._follow_typing)
        form.settling.connect(self._settle)
        for change in (form.shown, form.sentence_changed, drafting.changed, session.busy_changed):
            change.connect(self._show)

    def answer(self, is_present: bool | None) -> None:
        """Answer the current question. None leaves its finding out of the report."""
        form, editor, asked = self._form, self._form.findings, self.current
        form.commit_composition()
        if asked is None or asked not in form.open_questions() or not self._session.is_editable:
            return
        ticks = Ticks({asked.finding: bool(is_present)})
        library = self._templates.library_in(form.language)
        revision = Revision(editor.sourced_text(), form.drafts, library, ticks)
        if is_present is not None:
            revision.answer(asked.finding, form.answer_to(asked, is_present=is_present))
        editor.apply(revision.edits())
        form.record_ticks(ticks.findings)
        if is_present:
            self._go_to_fields(asked)

    def insist(self) -> bool:
        """Ask for the answer to an open question, if there is one, and return whether there is."""
        if self._form.open_questions():
            self._drafting.reveal()
        if self.current:
            message = tr("Answer the open question first: {}?")
            self._session.told.emit(message.format(finding_label(self.current.finding)))
        return self.current is not None

    def _go_to_fields(self, asked: AskedQuestion) -> None:
        """Select the answer's first field, such as its side, if it has one."""
        editor, origin = self._form.findings, asked.answer(is_present=True).spans[0].origin
        text = editor.sourced_text()
        for field in fields_in(text.text):
            if text.part(field.start, field.end).spans[0].origin == origin:
                editor.setFocus()
                editor.select(field.start, field.end)
                return

    def _follow_typing(self) -> None:
        # After an undo the question is wanted back, and an edit now would end the redo history.
        editor = self._form.findings
        if not (editor.composition() or editor.document().isRedoAvailable()):
            self._remove_spent(is_typing=True)

    def _settle(self) -> None:
        self._remove_spent(is_typing=False)

    def _remove_spent(self, *, is_typing: bool) -> None:
        form, editor = self._form, self._form.findings
        if editor.isReadOnly() or editor.is_untouched():
            return
        text = editor.sourced_text()
        if edits := spent_question_edits(form.questions, text, form.language, is_typing=is_typing):
            editor.apply(edits, joins_last=True)

    def _show(self) -> None:
        case, form = self._session.case, self._form
        is_asking = case is not None and not (case.is_closed or self._drafting.is_hidden)
        waiting = form.open_questions() if is_asking else []
        sentence = form.sentence_at_cursor()
        at_cursor = (q for q in waiting if sentence and q.finding == sentence.origin.question)
        before, self.current = self.current, next(at_cursor, waiting[0] if waiting else None)
        if self.current:
            self._bar.ask(
                tr("{}?").format(finding_label(self.current.finding)),
                self.current.answer(is_present=True).text,
                self.current.answer(is_present=False).text,
                others=len(waiting) - 1,
            )
            self._bar.setEnabled(self._session.is_editable)
        form.legend.show_question(self.current is not None)
        if self.current != before:
            self.changed.emit()
