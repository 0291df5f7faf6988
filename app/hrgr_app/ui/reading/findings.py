"""The checklist of the open study, and the redraft that a tick asks for."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QTimer, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent
from PySide6.QtWidgets import QToolTip

from hrgr_app.jobs.background import Background
from hrgr_app.jobs.model_process import ModelState
from hrgr_app.services.reading import record_redraft
from hrgr_app.ui.common.notices import Level, Notice
from hrgr_app.ui.common.widgets import plain_tooltip
from hrgr_app.ui.editor.checklist import ChecklistItem
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.drafting import DraftController
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_core.drafts import Draft
from hrgr_core.names import finding_label, findings_in_words
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.reports.editing import Sentence
from hrgr_core.reports.fields import fields_in
from hrgr_core.reports.provenance import retained_sentences
from hrgr_core.reports.questions import AskedQuestion, answered_question_edits
from hrgr_core.reports.redrafting import TickEditor, Ticks
from hrgr_core.reports.report import StoredDraft
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.translation import tr

# MERGED ticking: The checklist of the open study, and the redraft that a tick asks for.
_PATIENCE_MS = 1500
_MOST_TEMPLATES = 60


class ChecklistController(QObject):
    """A tick is never lost. If the model cannot answer in time, the library's template is used."""

    def __init__(
        self,
        background: Background,
        session: ReadingSession,
        panel: ReportPanel,
        drafting: DraftController,
        templates: TemplateStore,
    ) -> None:
        super().__init__(panel)
        self._background = background
        self._session = session
        self._panel = panel
        self._form = panel.form
        self._drafting = drafting
        self._templates = templates
        self._pending: Ticks | None = None
        """What was ticked and is not yet in the text. An answer to any earlier state is dropped."""
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._settle)
        self._form.settling.connect(self._settle)
        panel.checklist.toggled.connect(self._toggle)
        self._form.loading.connect(self._forget)
        session.opened.connect(self._list_entries)
        for change in (drafting.changed, templates.changed, self._form.language_changed):
            change.connect(self._list_entries)
        self._form.shown.connect(self._show_ticks)
        self._form.edited.connect(self._clear_notice)

    @property
    def is_waiting(self) -> bool:
        return self._pending is not None

    @property
    def _library(self) -> TemplateLibrary:
        return self._templates.library_in(self._form.language)

    def _forget(self) -> None:
        self._pending = None
        self._clear_notice()

    def _toggle(self, entry: ChecklistItem, is_on: bool) -> None:
        case, draft = self._session.case, self._drafting.shown
        if case is None or not self._session.is_editable:
            return
        tick = (
            Ticks(templates={entry.key: is_on}) if entry.is_template else Ticks({entry.key: is_on})
        )
        ticks = self._pending = (self._pending or Ticks()) | tick
        if (
            draft is None
            or ticks.findings.keys() & self._form.questions.keys()  # The draft has the answer.
            or self._drafting.is_waiting
            or self._background.model.state is not ModelState.READY
        ):
            self._settle()
            return
        self._show_ticks()
        self._patience.start()
        workspace = self._background.workspace
        wanted = sorted(self._revision(ticks).wanted.intersection(draft.probabilities))

        def give_up(_: object) -> None:
            self._land(ticks, None)

        def record(redraft: Draft) -> None:
            if ticks is self._pending:
                store = partial(record_redraft, workspace, case.study, redraft, wanted)
                self._background.database.submit(store, partial(self._land, ticks), give_up)

        files = [workspace.image_file(image) for image in case.images]
        language = self._form.language.code
        self._background.model.ask(str(case.study.id), files, record, give_up, wanted, language)

    def _settle(self) -> None:
        if self._pending:
            self._land(self._pending, None)

    def _land(self, ticks: Ticks, redraft: StoredDraft | None) -> None:
        """On the text as it is now, which may have been typed in since the tick."""
        if ticks is not self._pending:
            return
        self._pending = None
        self._patience.stop()
        editor = self._form.findings
        editor.commit_composition()
        if redraft and redraft.draft.language != self._form.language.code:
            redraft = None
        if redraft:
            self._form.redrafts[redraft.id] = redraft.draft
        revision = self._revision(ticks)
        for finding, asked in self._form.questions.items():
            if ticks.findings.get(finding) and not self._drafting.is_hidden:
                revision.answer(finding, self._form.answer_to(asked, is_present=True))
        edits = revision.edits(redraft.draft, redraft.id) if redraft else revision.edits()
        editor.apply(edits)
        self._form.record_ticks(ticks.findings)
        if edits and not editor.hasFocus():
            editor.select(edits[-1].start, edits[-1].start)  # So that Tab reaches its fields.
        self._explain(ticks)

    def _revision(self, ticks: Ticks) -> TickEditor:
        return TickEditor(
            self._form.findings.sourced_text(), self._form.drafts, self._library, ticks
        )

    def _explain(self, ticks: Ticks) -> None:
        """Says where a tick could not do all that it should."""
        sentences, notices = self._form.sentences(), []
        for finding, is_on in ticks.findings.items():
            name = finding_label(finding)
            stating = [s for s in sentences if finding in s.reading.stated]
            against = [s for s in sentences if finding in s.reading.denied] if is_on else stating
            if is_on and not stating:
                text = tr("{}: no template describes it. Write it in your own words.")
                notices.append(Notice(Level.WARNING, text.format(name)))
            elif against:
                text = tr("{}: your own sentence says otherwise, and was left: “{}”")
                notices.append(Notice(Level.WARNING, text.format(name, against[0].text)))
        self._panel.notices.put("ticking", *notices)

    def _clear_notice(self) -> None:
        self._panel.notices.put("ticking")

    def _list_entries(self) -> None:
        draft, library = self._drafting.shown, self._library
        chances = (
            {}
            if draft is None
            else {f: p for f, p in draft.probabilities.items() if f not in draft.not_assessed}
        )
        assessed = [
            ChecklistItem(
                finding,
                finding_label(finding),
                chances[finding],
                bool(draft and finding in (*draft.likely, *draft.open)),
            )
            for finding in sorted(chances, key=lambda finding: -chances[finding])
        ]
        others = [
            ChecklistItem(finding, finding_label(finding))
            for finding in FINDINGS
            if finding not in chances
        ]
        new = [t for t in library.in_use if not (t.manual or self._templates.is_learned(t.id))]
        unlearned = [
            ChecklistItem(t.id, t.wording, is_template=True) for t in new[-_MOST_TEMPLATES:]
        ]
        self._panel.checklist.show_groups(
            [
                (tr("Assessed by the model"), assessed),
                (
                    tr("Not assessed: look for these yourself")
                    if draft
                    else tr("Tick what you see"),
                    others,
                ),
                (tr("Templates that the model has not learned yet"), unlearned),
            ]
        )
        self._show_ticks()

    def _show_ticks(self) -> None:
        sentences, pending = self._form.sentences(), self._pending or Ticks()
        findings = {f: True for s in sentences for f in s.reading.stated} | dict(pending.findings)
        used = {s.origin.template or "": True for s in sentences} | dict(pending.templates)
        checklist = self._panel.checklist
        checklist.show_ticks(
            {e for e in checklist.entries if e and (used if e.is_template else findings).get(e.key)}
        )


# MERGED questions: Asking the draft's open questions, and writing their answers.
class QuestionController(QObject):
    """Keeps one open question in sight, for the keys to answer.

    The keys are no letters or digits, so nothing that is dictated can answer a question.
    """

    changed = Signal()
    """Emitted when `current` is another question, or none."""

    def __init__(
        self,
        session: ReadingSession,
        panel: ReportPanel,
        drafting: DraftController,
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
        revision = TickEditor(editor.sourced_text(), form.drafts, library, ticks)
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
        if edits := answered_question_edits(
            form.questions, text, form.language, is_typing=is_typing
        ):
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


# MERGED focus: Which findings the radiologist is attending to, for the viewer to show where they are.
class FindingsInFocus(QObject):
    """Emits the panel's `findings_in_focus` for the keys and `findings_hovered` for the mouse."""

    def __init__(
        self, panel: ReportPanel, drafting: DraftController, questions: QuestionController
    ) -> None:
        super().__init__(panel)
        self._panel = panel
        self._form = panel.form
        self._drafting = drafting
        self._questions = questions
        self._in_focus: tuple[str, ...] = ()
        self._hovered: tuple[str, ...] = ()
        self._text_area = panel.form.findings.viewport()
        self._chip_area = panel.checklist.viewport()
        self._bar = panel.form.legend.question
        for change in (
            panel.form.sentence_changed,
            panel.checklist.currentRowChanged,
            drafting.changed,
            questions.changed,
        ):
            change.connect(self._announce)
        for change in (panel.form.shown, drafting.changed):
            change.connect(self._end_hover)
        for area in (self._text_area, self._chip_area, self._bar):
            area.setMouseTracking(True)
            area.installEventFilter(self)
        for widget in (panel.checklist, panel.form.findings):
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.FocusIn:
            self._announce()
        elif kind == QEvent.Type.Leave:
            self._end_hover()
        elif kind == QEvent.Type.MouseMove and isinstance(event, QMouseEvent):
            if watched in (self._text_area, self._chip_area, self._bar):
                self._hover(self._named_at(watched, event.position().toPoint()))
        elif isinstance(event, QHelpEvent) and watched is self._text_area:
            QToolTip.showText(event.globalPos(), self._tooltip(event.pos()), self._text_area)
            return True
        return False

    def _announce(self) -> None:
        findings = self._known(self._named_at_cursor())
        if findings != self._in_focus:
            self._in_focus = findings
            self._panel.findings_in_focus.emit(findings)

    def _hover(self, named: Collection[str]) -> None:
        findings = self._known(named)
        if findings != self._hovered:
            self._hovered = findings
            self._panel.findings_hovered.emit(findings)

    def _end_hover(self) -> None:
        self._hover(())

    def _known(self, named: Collection[str]) -> tuple[str, ...]:
        """Return those that the model knows, or none while its draft is hidden."""
        draft = self._drafting.shown
        return tuple(f for f in draft.probabilities if f in named) if draft else ()

    def _named_at_cursor(self) -> Collection[str]:
        if self._panel.checklist.hasFocus():
            return _named_by_chip(self._panel.checklist.current())
        sentence = self._form.sentence_at_cursor()
        # The cursor starts in the first sentence without anyone having put it there.
        is_attended = sentence and sentence.reading.stated and self._form.findings.selection()[1]
        return _named_by(sentence) if is_attended else self._asked() or _named_by(sentence)

    def _named_at(self, area: QObject, point: QPoint) -> Collection[str]:
        if area is self._chip_area:
            return _named_by_chip(self._panel.checklist.entry_at(point))
        return self._asked() if area is self._bar else _named_by(self._form.sentence_at(point))

    def _asked(self) -> Collection[str]:
        return [self._questions.current.finding] if self._questions.current else []

    def _tooltip(self, point: QPoint) -> str:
        sentence, text = self._form.sentence_at(point), self._form.findings.sourced_text()
        left = (
            retained_sentences(self._form.drafts, text).get(sentence.origin) if sentence else None
        )
        if not (left and left.not_assessed):
            return ""
        words = tr("Not the model's reading: it cannot assess {}. Check this yourself.")
        return plain_tooltip(words.format(findings_in_words(left.not_assessed)))


def _named_by(sentence: Sentence | None) -> Collection[str]:
    if sentence is None:
        return []
    if sentence.origin.question:
        return [sentence.origin.question]
    return sentence.reading.stated or sentence.reading.denied


def _named_by_chip(entry: ChecklistItem | None) -> Collection[str]:
    return [entry.key] if entry and not entry.is_template else []
