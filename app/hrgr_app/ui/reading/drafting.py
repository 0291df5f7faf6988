"""Getting a draft for the open study, and putting it only where it costs nobody their text."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal

from hrgr_app.jobs.background import Background
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.reading import Case, record_draft
from hrgr_app.services.settings import READ_FIRST
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.autosave import SaveState
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.drafts import Draft, WarningKind
from hrgr_core.reports.report import StoredDraft
from hrgr_core.translation import tr
from hrgr_db.records import Status


class Drafting(QObject):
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
