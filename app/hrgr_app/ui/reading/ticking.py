"""The checklist of the open study, and the redraft that a tick asks for."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from hrgr_app.jobs.background import Background
from hrgr_app.jobs.model_process import ModelState
from hrgr_app.services.reading import record_redraft
from hrgr_app.ui.editor.chips import Entry
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.notices import Level, Notice
from hrgr_app.ui.reading.drafting import Drafting
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_core.drafts import Draft
from hrgr_core.editing.redrafting import Revision, Ticks
from hrgr_core.names import finding_label
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.reports.report import StoredDraft
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.translation import tr

_PATIENCE_MS = 1500
_MOST_TEMPLATES = 60


class Ticking(QObject):
    """A tick is never lost. If the model cannot answer in time, the library's template is used."""

    def __init__(
        self,
        background: Background,
        session: ReadingSession,
        panel: ReportPanel,
        drafting: Drafting,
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

    def _toggle(self, entry: Entry, is_on: bool) -> None:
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

    def _revision(self, ticks: Ticks) -> Revision:
        return Revision(self._form.findings.sourced_text(), self._form.drafts, self._library, ticks)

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
            Entry(
                finding,
                finding_label(finding),
                chances[finding],
                bool(draft and finding in (*draft.likely, *draft.open)),
            )
            for finding in sorted(chances, key=lambda finding: -chances[finding])
        ]
        others = [
            Entry(finding, finding_label(finding)) for finding in FINDINGS if finding not in chances
        ]
        new = [t for t in library.in_use if not (t.manual or self._templates.is_learned(t.id))]
        unlearned = [Entry(t.id, t.wording, is_template=True) for t in new[-_MOST_TEMPLATES:]]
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
