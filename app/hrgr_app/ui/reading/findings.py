"""The controllers that work by finding: the checklist, open questions, denials and the focus."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QTimer, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent
from PySide6.QtWidgets import QToolTip

from hrgr_app.jobs.model_process import ModelProcess, ModelState
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.reading import Case, record_redraft
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.commands import key_names
from hrgr_app.ui.common.notices import Level, Notice, Notifier
from hrgr_app.ui.common.template_store import TemplateStore
from hrgr_app.ui.common.widgets import plain_tooltip
from hrgr_app.ui.editor.checklist import ChecklistItem
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.drafting import DraftController
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.drafts import Draft
from hrgr_core.names import finding_label, findings_in_words
from hrgr_core.nlp.findings import all_findings, is_site_finding
from hrgr_core.reports.arranging import unassessed_in_default
from hrgr_core.reports.changes import Aspect, Change
from hrgr_core.reports.denials import DenialRemover
from hrgr_core.reports.editing import Sentence
from hrgr_core.reports.provenance import retained_sentences
from hrgr_core.reports.questions import AskedQuestion
from hrgr_core.reports.redrafting import Ticks
from hrgr_core.reports.report import Section
from hrgr_core.translation import tr

_REDRAFT_TIMEOUT_MS = 1500
_MAX_TEMPLATES = 60


class ChecklistController(QObject):
    """Lists the findings to tick, and asks the model to redraft for each tick.

    A tick is never lost. If the model cannot answer in time, the library's template is used.
    """

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        model: ModelProcess,
        notifier: Notifier,
        session: ReadingSession,
        panel: ReportPanel,
        drafting: DraftController,
        templates: TemplateStore,
    ) -> None:
        super().__init__(panel)
        self._workspace = workspace
        self._database = database
        self._model = model
        self._notifier = notifier
        self._session = session
        self._panel = panel
        self._drafting = drafting
        self._templates = templates
        self._document = session.document
        self._timeout = QTimer(self, singleShot=True, interval=_REDRAFT_TIMEOUT_MS)
        self._timeout.timeout.connect(self._stop_waiting)
        panel.checklist.toggled.connect(self._toggle)
        session.changed.connect(self._on_changed)
        for cause in (session.ready, drafting.changed, templates.changed):
            cause.connect(self._list_items)

    @property
    def is_waiting(self) -> bool:
        """Return whether a tick is waiting for its redraft."""
        return self._document.pending_ticks is not None

    def _toggle(self, item: ChecklistItem, is_on: bool) -> None:
        document, case, draft = self._document, self._session.case, self._drafting.shown
        tick = Ticks(templates={item.key: is_on}) if item.is_template else Ticks({item.key: is_on})
        if (
            case is None
            or draft is None
            or tick.findings.keys() & document.questions.keys()  # The draft has the answer.
            or self._drafting.is_waiting
            or self._model.state is not ModelState.READY
        ):
            document.tick(tick, uses_answers=not self._drafting.is_hidden)
        elif document.hold_ticks(tick) and (ticks := document.pending_ticks):
            self._ask_for_redraft(
                case, ticks, document.findings_to_redraft() & {*draft.probabilities}
            )

    def _ask_for_redraft(self, case: Case, ticks: Ticks, findings: Collection[str]) -> None:
        document, wanted = self._document, sorted(findings)

        def give_up(_: object) -> None:
            document.apply_redraft(ticks, None)

        def record(redraft: Draft) -> None:
            if ticks is document.pending_ticks:
                store = partial(record_redraft, self._workspace, case.study, redraft, wanted)
                self._database.submit(store, partial(document.apply_redraft, ticks), give_up)

        self._timeout.start()
        files = [self._workspace.image_file(image) for image in case.images]
        self._model.ask(str(case.study.id), files, record, give_up, wanted, document.language.code)

    def _stop_waiting(self) -> None:
        if ticks := self._document.pending_ticks:
            self._document.apply_redraft(ticks, None)

    def _on_changed(self, change: Change) -> None:
        if Aspect.LANGUAGE in change.aspects:
            self._list_items()
        elif Aspect.TICKS in change.aspects or change.touches(Section.FINDINGS):
            self._show_ticks()
        if Aspect.TICKS in change.aspects:
            self._notifier.put("ticks", *(Notice(Level.WARNING, each) for each in change.remarks))
            editor = self._panel.form.findings
            if (place := change.selection) and not editor.hasFocus():
                editor.select(place.start, place.end)  # So that Tab reaches its fields.
        elif change.needs_saving or Aspect.REPORT in change.aspects:
            self._notifier.clear("ticks")

    def _list_items(self) -> None:
        if self._session.is_opening:
            return
        draft, assessed = self._drafting.shown, {}
        if draft:
            for name, probability in sorted(draft.probabilities.items(), key=lambda each: -each[1]):
                if name not in draft.not_assessed and name in all_findings():
                    is_likely = name in (*draft.likely, *draft.open)
                    assessed[name] = ChecklistItem(
                        name, finding_label(name), probability, is_likely
                    )
        own_first = sorted(all_findings(), key=is_site_finding, reverse=True)
        others = [ChecklistItem(f, finding_label(f)) for f in own_first if f not in assessed]
        own = [
            ChecklistItem(each.id, each.wording, is_template=True)
            for each in self._document.library.in_use
            if not (each.manual or each.site_finding or self._templates.is_learned(each.id))
        ]
        advice = tr("Not assessed: look for these yourself") if draft else tr("Tick what you see")
        self._panel.checklist.show_groups(
            [
                (tr("Assessed by the model"), list(assessed.values())),
                (advice, others),
                (tr("Your own templates"), own[-_MAX_TEMPLATES:]),
            ]
        )
        self._show_ticks()

    def _show_ticks(self) -> None:
        if self._session.is_opening:
            return
        sentences, pending = self._document.sentences(), self._document.pending_ticks or Ticks()
        findings = {f: True for s in sentences for f in s.parsed.stated} | dict(pending.findings)
        used = {s.origin.template or "": True for s in sentences} | dict(pending.templates)
        checklist = self._panel.checklist
        checklist.show_ticks(
            {e for e in checklist.chips if e and (used if e.is_template else findings).get(e.key)}
        )


class QuestionController(QObject):
    """Keeps one open question in sight, for the keys to answer.

    The keys are no letters or digits, so nothing that is dictated can answer a question.
    """

    changed = Signal()
    """Emitted when `current` is another question, or none."""

    def __init__(
        self,
        notifier: Notifier,
        session: ReadingSession,
        panel: ReportPanel,
        drafting: DraftController,
    ) -> None:
        super().__init__(panel)
        self._notifier = notifier
        self._session = session
        self._panel = panel
        self._drafting = drafting
        self.current: AskedQuestion | None = None
        """The open question at the cursor, or else the first."""
        self._document = session.document
        self._form = panel.form
        self._bar = panel.form.legend.question
        self._bar.answered.connect(self.answer)
        # Qt is still inside the edit when it reports one, so the text is changed afterwards.
        self._after_edit = QTimer(self, singleShot=True, interval=0)
        self._after_edit.timeout.connect(self._remove_answered)
        panel.form.findings.key_handled.connect(self._remove_answered)
        session.changed.connect(self._on_changed)
        for cause in (session.ready, panel.form.sentence_changed, drafting.changed):
            cause.connect(self._show)

    def answer(self, is_present: bool | None) -> None:
        """Answer the current question. None leaves its finding out of the report."""
        if self.current:
            change = self._document.answer(self.current.finding, is_present)
            if change.selection:
                self._panel.go_to(change.selection)

    def ask_for_answer(self) -> None:
        """Tell the reader to answer the current question, revealing a hidden draft's first."""
        self._drafting.reveal()
        if self.current:
            message = tr("Answer the open question first: {}?")
            self._notifier.show_status(message.format(finding_label(self.current.finding)))

    def _on_changed(self, change: Change) -> None:
        if Section.FINDINGS in change.edits:
            self._after_edit.start()
        self._show()

    def _remove_answered(self) -> None:
        # After an undo the question is wanted back, and an edit now would end the redo history.
        editor = self._form.findings
        if not (editor.composition() or editor.document().isRedoAvailable()):
            self._document.remove_answered_questions(is_typing=True)

    def _show(self) -> None:
        if self._session.is_opening:
            return
        case, form = self._session.case, self._form
        is_asking = case is not None and not (case.is_closed or self._drafting.is_hidden)
        waiting = self._document.open_questions() if is_asking else []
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


class DenialController(QObject):
    """Removes a drafted denial once the reader has written the opposite, and says so."""

    def __init__(self, notifier: Notifier, session: ReadingSession, panel: ReportPanel) -> None:
        super().__init__(panel)
        self._notifier = notifier
        self._document = session.document
        self._editor = panel.form.findings
        self._remover = DenialRemover(session.document)
        # Qt is still inside the edit when it reports one, so the text is changed afterwards.
        self._after_edit = QTimer(self, singleShot=True, interval=0)
        self._after_edit.timeout.connect(self._remove)
        self._editor.key_handled.connect(self._remove)
        self._editor.cursorPositionChanged.connect(self._after_edit.start)

    def _remove(self) -> None:
        editor = self._editor
        if self._document.is_untouched(Section.FINDINGS) or editor.composition():
            return
        # After an undo, an edit would end the redo history.
        if not editor.document().isRedoAvailable() and (
            removed := self._remover.remove(editor.selection()[1])
        ):
            text = tr("Taken out: “{}” To bring it back, press {}.")
            sentences = self._document.language.join(removed)
            self._notifier.show_status(text.format(sentences, key_names("Ctrl+Z")))


class FindingsInFocus(QObject):
    """Emits the panel's `findings_in_focus` for the keys and `findings_hovered` for the mouse."""

    def __init__(
        self,
        session: ReadingSession,
        panel: ReportPanel,
        drafting: DraftController,
        questions: QuestionController,
    ) -> None:
        super().__init__(panel)
        self._session = session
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
            session.ready,
            panel.form.sentence_changed,
            panel.checklist.currentRowChanged,
            drafting.changed,
            questions.changed,
        ):
            change.connect(self._announce)
        for change in (panel.form.changed, drafting.changed):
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
        if self._session.is_opening:
            return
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
        is_attended = sentence and sentence.parsed.stated and self._form.findings.selection()[1]
        return _named_by(sentence) if is_attended else self._asked() or _named_by(sentence)

    def _named_at(self, area: QObject, point: QPoint) -> Collection[str]:
        if area is self._chip_area:
            return _named_by_chip(self._panel.checklist.chip_at(point))
        return self._asked() if area is self._bar else _named_by(self._form.sentence_at(point))

    def _asked(self) -> Collection[str]:
        return [self._questions.current.finding] if self._questions.current else []

    def _tooltip(self, point: QPoint) -> str:
        sentence, document = self._form.sentence_at(point), self._form.document
        if sentence is None:
            return ""
        retained = retained_sentences(document.drafts, document.findings).get(sentence.origin)
        in_default = unassessed_in_default(sentence, document.drafts)
        if not (not_assessed := retained.not_assessed if retained else in_default):
            return ""
        names = findings_in_words(not_assessed)
        return plain_tooltip(tr("The model cannot assess {}. Check this yourself.").format(names))


def _named_by(sentence: Sentence | None) -> Collection[str]:
    if sentence is None:
        return []
    if sentence.origin.question:
        return [sentence.origin.question]
    return sentence.parsed.stated or sentence.parsed.denied


def _named_by_chip(chip: ChecklistItem | None) -> Collection[str]:
    return [chip.key] if chip and not chip.is_template else []
