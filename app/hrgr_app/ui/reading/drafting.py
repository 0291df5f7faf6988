"""Getting a draft for the open study, and putting it only where it costs nobody their text."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal

from hrgr_app.jobs.background import Background
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.priors import Prior, priors_of
from hrgr_app.services.reading import Case, record_draft
from hrgr_app.services.settings import READ_FIRST
from hrgr_app.ui.common.notices import Level, Notice
from hrgr_app.ui.editor.editor import ReportEditor
from hrgr_app.ui.editor.form import ReportForm
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.autosave import SaveState
from hrgr_app.ui.reading.images import ImageLoader
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.drafts import Draft, WarningKind
from hrgr_core.imaging.views import ImageKind
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import StoredDraft
from hrgr_core.reports.sections import comparison, technique
from hrgr_core.translation import tr
from hrgr_db.records import Status


# MERGED drafting: Getting a draft for the open study, and putting it only where it costs nobody their text.
class DraftController(QObject):
    settled = Signal()
    """The model is done with the open study, with a draft or without."""
    changed = Signal()
    """The draft may be another, or be hidden or shown."""

    def __init__(self, background: Background, session: ReadingSession, panel: ReportPanel) -> None:
        super().__init__(panel)
        self._background = background
        self._session = session
        self._form = panel.form
        self._asked: Case | None = None
        """The case whose images were last sent; an answer for any other is dropped."""
        self._asked_in = ""
        self._image_revision: int | None = None
        self._offer: StoredDraft | None = None
        self.failure = ""
        self._is_offer_new = False
        self._revealed: int | None = None
        """The open study's id, once its draft has been asked for."""
        self._has_new_templates = False
        background.settings.changed.connect(self._on_setting_changed)
        session.opened.connect(self.begin)
        session.updated.connect(self._on_updated)
        session.busy_changed.connect(self._place)
        self._form.language_changed.connect(self._on_updated, Qt.ConnectionType.QueuedConnection)

    @property
    def is_waiting(self) -> bool:
        return self._asked is not None and self._offer is None and not self.failure

    @property
    def answer(self) -> Draft | None:
        """For the study's present images, even if the model declined them."""
        return self._offer.draft if self._offer else None

    @property
    def offered(self) -> Draft | None:
        """The model's latest word on the open study, whether or not it is hidden."""
        stored = self._offer or self._form.draft
        return stored.draft if stored and not stored.draft.declined else None

    @property
    def shown(self) -> Draft | None:
        return None if self.is_hidden else self.offered

    @property
    def is_not_chest(self) -> bool:
        draft = self.answer
        return bool(
            draft
            and draft.declined
            and any(w.kind is WarningKind.NOT_CHEST for w in draft.warnings)
        )

    @property
    def is_hidden(self) -> bool:
        """The radiologist reads first, and has not yet asked for this study's draft."""
        case = self._session.case
        if case is None or case.signature or case.study.id == self._revealed:
            return False
        is_in_use = self._form.draft is not None and not self._form.draft.draft.declined
        return self._background.settings.get(READ_FIRST) and not is_in_use

    def on_templates_changed(self) -> None:
        """The stored draft is now stale, and an untouched one on screen is to be redone."""
        self._has_new_templates = True
        self._session.refresh()

    def begin(self) -> None:
        case = self._session.case
        self._form.settling.emit()
        self._has_new_templates = False
        if case is None or case.study.id != self._revealed:
            self._revealed = None
        self._background.model.cancel()
        self._asked, self._offer, self.failure = None, None, ""
        self._form.offer = None
        self._image_revision = case.study.image_revision if case else None
        if case and not case.is_closed and case.images:
            # A copy, so that an answer in the language asked for before is dropped too.
            self._asked, self._asked_in = replace(case), self._language()
            if case.offer and case.offer.draft.language == self._asked_in:
                self._take(self._asked, case.offer)
            else:
                self._ask(self._asked)
        self.changed.emit()

    def retry_lacking(self) -> None:
        """An image that the model could not read may have been imported again."""
        if self.answer and any(
            warning.kind is WarningKind.UNREADABLE_IMAGE for warning in self.answer.warnings
        ):
            self.begin()

    def can_insert(self) -> bool:
        """A second whole draft would only repeat the first."""
        in_use = self._form.draft
        has_room = in_use is None or in_use.draft.declined
        has_draft = self._offer is not None and not self._offer.draft.declined
        return has_draft and has_room and self._session.is_editable

    def insert(self) -> None:
        """To look at a hidden draft's probabilities leaves written text as it is."""
        self._form.commit_composition()
        if not (self._offer and self._session.case and self.can_insert()):
            return
        was_hidden, self._revealed = self.is_hidden, self._session.case.study.id
        if self._may_replace():
            self._form.start_from(self._offer)
        elif not (was_hidden or self._form.append(self._offer)):
            self._session.told.emit(tr("The draft has nothing to add to your text."))
        self.changed.emit()

    def reveal(self) -> None:
        """Show a hidden draft's probabilities, regions and questions, but not its text."""
        if self.is_hidden and self._session.case:
            self._revealed = self._session.case.study.id
            self.changed.emit()

    def _may_replace(self) -> bool:
        """Whoever marked a report preliminary took its text as their own, changed or not."""
        case = self._session.case
        is_released = case is not None and case.study.status is Status.PRELIMINARY
        return not is_released and self._form.has_untouched_findings()

    def _language(self) -> str:
        """A report that someone has begun stays in its language when the workspace's changes."""
        case, form = self._session.case, self._form
        is_saved = case is not None and case.study.status.has_report
        is_begun = is_saved or self._session.autosave.state is not SaveState.UNTOUCHED
        return (form.language if is_begun else form.usual_language).code

    def _is_in_wrong_language(self) -> bool:
        return self._asked is not None and self._asked_in != self._language()

    def _on_updated(self) -> None:
        case = self._session.case
        has_new_view = case is not None and case.study.image_revision != self._image_revision
        if has_new_view or self._is_in_wrong_language():
            self.begin()
        elif case and self._has_new_templates and self._offer and case.offer is None:
            self._has_new_templates = False
            if self._may_replace():
                self.begin()

    def _on_setting_changed(self, name: str) -> None:
        if name != READ_FIRST.name or not self._session.is_editable:
            return
        is_unsaved = self._session.case is not None and self._session.case.report.draft_id is None
        if self._background.settings.get(READ_FIRST) and is_unsaved and self._may_replace():
            self._revealed = None
            self._form.start_from(None)
        self._is_offer_new = True
        self._place()
        self.changed.emit()

    def _ask(self, case: Case) -> None:
        workspace = self._background.workspace
        on_failure = partial(self._on_failure, case)

        def record(draft: Draft) -> None:
            # It is stored before it is shown, so whatever was offered is on record.
            self._background.database.submit(
                partial(record_draft, workspace, case, draft),
                partial(self._take, case),
                lambda error: on_failure(describe_failure(error)),
            )

        files = [workspace.image_file(image) for image in case.images]
        self._background.model.ask(
            str(case.study.id), files, record, on_failure, language=self._asked_in
        )

    def _take(self, asked: Case, offer: StoredDraft) -> None:
        if asked is not self._asked:
            return
        self._offer, self._is_offer_new = offer, True
        self._form.offer = offer
        self._place()
        if offer is not asked.offer:
            self._session.refresh()  # The model may have told frontal from lateral.
        self.settled.emit()

    def _place(self) -> None:
        """Waits while the session is busy: the text that is being signed must not change."""
        offer = self._offer
        if not (offer and self._is_offer_new and self._session.is_editable):
            return
        if self._is_in_wrong_language():
            self.begin()
            return
        self._is_offer_new = False
        is_in_use = self._form.draft is not None and self._form.draft.id == offer.id
        if not (is_in_use or self.is_hidden) and self._may_replace():
            self._form.start_from(offer)
        self.changed.emit()

    def _on_failure(self, asked: Case, message: str) -> None:
        if asked is self._asked:
            self.failure = message
            self.changed.emit()
            self.settled.emit()


# MERGED draft_status: Telling the radiologist where the open study's draft stands.
# The checklist and the fields show these in their own place.
_SHOWN_ELSEWHERE = (WarningKind.NOT_ASSESSED, WarningKind.GUESSED)


class DraftStatus(QObject):
    def __init__(self, drafting: DraftController, panel: ReportPanel) -> None:
        super().__init__(panel)
        self._drafting = drafting
        self._panel = panel
        drafting.changed.connect(self._show)

    def _show(self) -> None:
        is_due = self._drafting.is_waiting and not self._drafting.is_hidden
        self._panel.form.findings.setPlaceholderText(
            tr("The draft is on its way. You can start typing.") if is_due else ""
        )
        self._panel.draft_status.setText(self._status())
        self._panel.notices.put("draft", *self._notices())

    def _status(self) -> str:
        drafting, in_use = self._drafting, self._panel.form.draft
        if drafting.is_waiting:
            return tr("Drafting…")
        if drafting.is_hidden and drafting.offered:
            return tr("Draft hidden")
        if in_use and not in_use.draft.declined:
            return tr("Drafted by model {}").format(in_use.draft.model)
        if drafting.answer and drafting.answer.declined:
            return tr("The model offers no draft")
        return ""

    def _notices(self) -> list[Notice]:
        drafting = self._drafting
        if drafting.failure:
            text = tr("No draft. {}").format(drafting.failure)
            return [Notice(Level.ERROR, text, tr("Try again"), drafting.begin)]
        if drafting.answer is None:
            return []
        if drafting.is_hidden and drafting.offered:
            text = tr("You read first. The draft is ready.")
            return [Notice(Level.INFO, text, tr("Show it"), drafting.insert)]
        warnings = (w for w in drafting.answer.warnings if w.kind not in _SHOWN_ELSEWHERE)
        notices = [Notice(Level.WARNING, warning.message) for warning in warnings]
        if drafting.can_insert():
            text = tr("A draft is ready. Your text was kept.")
            notices.append(Notice(Level.INFO, text, tr("Add it below"), drafting.insert))
        return notices


# MERGED sections: Filling in technique and comparison from the headers and the priors.
class PrefillController(QObject):
    """In a report that nobody had saved when it was opened, and never over typed text."""

    def __init__(
        self,
        background: Background,
        session: ReadingSession,
        form: ReportForm,
        images: ImageLoader,
        drafting: DraftController,
    ) -> None:
        super().__init__(form)
        self.has_prior = False
        self._background = background
        self._session = session
        self._form = form
        self._images = images
        self._drafting = drafting
        self._new_study: int | None = None
        self._lacks_comparison = False
        """A move has cleared it, and the right patient's priors are to take its place."""
        session.opened.connect(self._on_opened)
        session.updated.connect(self._ask_for_priors)
        form.language_changed.connect(self._ask_for_priors)
        for change in (images.shown, session.busy_changed, drafting.settled, form.language_changed):
            change.connect(self._fill_technique)

    def _on_opened(self) -> None:
        case = self._session.case
        self.has_prior = False
        self._new_study = case.study.id if case and not case.study.status.has_report else None
        self._lacks_comparison = bool(
            case and case.is_begun_for_another and not case.report.comparison
        )
        self._ask_for_priors()

    def _ask_for_priors(self) -> None:
        if case := self._session.case:
            find = partial(priors_of, self._background.workspace, case.study.id)
            self._background.database.submit(find, partial(self._fill_comparison, case.study.id))

    def _fill_comparison(self, study_id: int, priors: list[Prior]) -> None:
        if self._session.case and self._session.case.study.id == study_id:
            self.has_prior = bool(priors)
            self._fill(
                self._form.comparison, comparison((p.date for p in priors), self._form.language)
            )

    def _fill_technique(self) -> None:
        case, decoded = self._session.case, self._images.radiographs
        if case and self._images.is_complete:
            # The stored view is the one on screen, which the radiologist may have corrected.
            headers = [
                replace(decoded[i.id].header, view=i.instance.view)
                for i in case.images
                if i.id in decoded
            ]
            # A raw twin or a dual-energy image is no further view.
            headers = [each for each in headers if each.kind is ImageKind.ORDINARY] or headers
            # Its wording is a chest film's, whatever the header says.
            text = "" if self._drafting.is_not_chest else technique(headers, self._form.language)
            self._fill(self._form.technique, text)

    def _fill(self, editor: ReportEditor, text: str) -> None:
        case = self._session.case
        is_new = case is not None and case.study.id == self._new_study
        is_new |= editor is self._form.comparison and self._lacks_comparison
        is_ours = is_new and self._session.is_editable and editor.is_untouched()
        if is_ours and editor.sourced_text().text != text:
            editor.load(SourcedText.typed(text))
            if self._session.autosave.state is not SaveState.UNTOUCHED:
                self._form.edited.emit()  # The report is already being saved, so this must be too.
