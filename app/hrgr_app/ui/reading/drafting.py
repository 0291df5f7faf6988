"""The text that the app writes first: the model's draft, the technique and the comparison."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.model_process import ModelProcess
from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.reading import Case, load_images, record_draft, record_reworded
from hrgr_app.services.settings import OWN_WORDING, READ_FIRST
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.notices import Level, Notice, Notifier
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.images import ImageLoader
from hrgr_app.ui.reading.priors import OpenPriors
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.drafts import Draft, WarningKind
from hrgr_core.imaging.views import ImageKind
from hrgr_core.reports.changes import Aspect, Change
from hrgr_core.reports.report import Section, StoredDraft
from hrgr_core.reports.sections import comparison, dates_compared, technique
from hrgr_core.translation import tr
from hrgr_db.records import Image, Status

# The checklist and the fields show these in their own place.
_SHOWN_ELSEWHERE = (WarningKind.NOT_ASSESSED, WarningKind.GUESSED)


class DraftController(QObject):
    """Gets a draft of the open study, and applies it only where that costs nobody their text."""

    settled = Signal()
    """Emitted when the model is done with the open study, with a draft or without."""
    changed = Signal()
    """Emitted when the draft is asked for, arrives, fails, or is hidden or revealed."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        settings: Settings,
        model: ModelProcess,
        notifier: Notifier,
        session: ReadingSession,
        panel: ReportPanel,
    ) -> None:
        super().__init__(panel)
        self._workspace = workspace
        self._database = database
        self._settings = settings
        self._model = model
        self._notifier = notifier
        self._session = session
        self._panel = panel
        self.failure = ""
        """Why the open study has no draft, if asking for one failed."""
        self._document = session.document
        self._asked: Case | None = None
        """The case whose images were last sent. An answer for any other is dropped."""
        self._asked_in = ""
        """The code of the language that the draft was asked for in."""
        self._image_revision: int | None = None
        self._is_offer_new = False
        self._revealed: int | None = None
        """The open study's id, once the reader has asked to see its hidden draft."""
        self._has_new_templates = False
        settings.changed.connect(self._on_setting_changed)
        session.opened.connect(self.begin)
        session.updated.connect(self._on_updated)
        session.state_changed.connect(self._place)
        session.changed.connect(self._on_changed)
        self.changed.connect(self._show_status)

    @property
    def is_waiting(self) -> bool:
        """Return whether the model has been asked, and has neither answered nor failed."""
        return self._asked is not None and self._document.offer is None and not self.failure

    @property
    def answer(self) -> Draft | None:
        """Return the model's answer for the study's present images, even if it declined them."""
        return self._document.offer.draft if self._document.offer else None

    @property
    def shown(self) -> Draft | None:
        """Return the model's latest draft of the study, unless it is hidden or was declined."""
        return None if self.is_hidden else self._document.latest_draft

    @property
    def is_not_chest(self) -> bool:
        """Return whether the model declined the study as not a chest X-ray."""
        warnings = self.answer.warnings if self.answer and self.answer.declined else ()
        return any(warning.kind is WarningKind.NOT_CHEST for warning in warnings)

    @property
    def is_hidden(self) -> bool:
        """Return whether the radiologist reads first, and has not yet asked for this draft."""
        case = self._session.case
        if case is None or case.signature or case.study.id == self._revealed:
            return False
        return self._settings.get(READ_FIRST) and not self._is_draft_in_use()

    def on_templates_changed(self) -> None:
        """Draft again if the draft on screen is untouched, since it used the old templates."""
        self._has_new_templates = True
        self._session.refresh()

    def begin(self) -> None:
        """Take the open study's stored draft if it is current, or else ask the model."""
        case = self._session.case
        self._document.settle()
        self._has_new_templates = False
        if case is None or case.study.id != self._revealed:
            self._revealed = None
        self._model.cancel()
        self._asked, self.failure = None, ""
        self._document.set_offer(None)
        self._image_revision = case.study.image_revision if case else None
        if case and not case.is_closed and case.images:
            # A copy, so that an answer in the language asked for before is dropped too.
            self._asked, self._asked_in = replace(case), self._language()
            offer = case.offer
            if not offer or offer.draft.language != self._asked_in or _lacks_image(offer.draft):
                self._ask(self._asked)
            elif reworded := case.reworded_offer:
                self._record(
                    self._asked, partial(record_reworded, self._workspace, case.study, reworded)
                )
            else:
                self._take(offer)
        self.changed.emit()

    def retry_unreadable(self) -> None:
        """Draft again if the model could not read an image, which may have been imported anew."""
        if self.answer and _lacks_image(self.answer):
            self.begin()

    def can_insert(self) -> bool:
        """Return whether a draft is on offer and none is in use, which it would only repeat."""
        has_offer = self.answer is not None and not self.answer.declined
        return has_offer and not self._is_draft_in_use() and self._session.is_editable

    def insert(self) -> None:
        """Use the draft on offer. If it was hidden and there is typed text, only reveal it."""
        self._document.settle()
        offer = self._document.offer
        if not (offer and self._session.case and self.can_insert()):
            return
        was_hidden, self._revealed = self.is_hidden, self._session.case.study.id
        if self._may_replace():
            self._document.apply_draft(offer)
        elif not was_hidden:
            for remark in self._document.append_draft(offer).remarks:
                self._notifier.show_status(remark)
        self.changed.emit()

    def reveal(self) -> None:
        """Show a hidden draft's probabilities, regions and questions, but not its text."""
        if self.is_hidden and self._session.case:
            self._revealed = self._session.case.study.id
            self.changed.emit()

    def _may_replace(self) -> bool:
        """Return whether the findings are untouched. A preliminary report's count as edited."""
        case = self._session.case
        is_released = case is not None and case.study.status is Status.PRELIMINARY
        return not is_released and self._document.has_untouched_findings()

    def _is_draft_in_use(self) -> bool:
        return self._document.draft is not None and not self._document.draft.draft.declined

    def _language(self) -> str:
        """Return the language to draft in. A begun report keeps its own if the default changes."""
        case, document = self._session.case, self._document
        is_begun = document.is_edited or (case is not None and case.study.status.has_report)
        return (document.language if is_begun else document.default_language).code

    def _on_changed(self, change: Change) -> None:
        if Aspect.LANGUAGE in change.aspects and Aspect.REPORT not in change.aspects:
            QTimer.singleShot(0, self, self._on_updated)  # Qt may still be inside the edit.

    def _is_in_wrong_language(self) -> bool:
        return self._asked is not None and self._asked_in != self._language()

    def _on_updated(self) -> None:
        case = self._session.case
        has_new_view = case is not None and case.study.image_revision != self._image_revision
        if has_new_view or self._is_in_wrong_language():
            self.begin()
        elif case and self._has_new_templates and self._document.offer and case.offer is None:
            self._has_new_templates = False
            if self._may_replace():
                self.begin()
        elif case and case.reworded_offer and self._document.offer and self._may_replace():
            self.begin()

    def _on_setting_changed(self, name: str) -> None:
        if name == OWN_WORDING.name:
            self._session.refresh()
        if name != READ_FIRST.name or not self._session.is_editable:
            return
        is_unsaved = self._session.case is not None and self._session.case.report.draft_id is None
        if self._settings.get(READ_FIRST) and is_unsaved and self._may_replace():
            self._revealed = None
            self._document.apply_draft(None)
        self._is_offer_new = True
        self._place()
        self.changed.emit()

    def _ask(self, case: Case) -> None:
        workspace, on_failure = self._workspace, partial(self._on_failure, case)

        def record(draft: Draft) -> None:
            self._record(case, partial(record_draft, workspace, case, draft))

        files = [workspace.image_file(image) for image in case.images]
        self._model.ask(str(case.study.id), files, record, on_failure, language=self._asked_in)

    def _record(self, case: Case, store: Callable[[], StoredDraft]) -> None:
        """Store a draft before it is shown, so that whatever was offered is on record."""
        self._database.submit(
            lambda: (store(), load_images(self._workspace, case.study)),
            lambda stored: self._on_recorded(case, *stored),
            lambda error: self._on_failure(case, describe_failure(error)),
        )

    def _on_recorded(self, asked: Case, offer: StoredDraft, images: tuple[Image, ...]) -> None:
        if asked is self._asked:
            self._session.note_draft(offer, images)
        if asked is self._asked:  # The updated case may have called for another draft.
            self._take(offer)

    def _take(self, offer: StoredDraft) -> None:
        self._is_offer_new = True
        self._document.set_offer(offer)
        self._place()
        self.settled.emit()

    def _place(self) -> None:
        """Apply a new offer, once the report is editable. Text being signed must not change."""
        offer = self._document.offer
        if not (offer and self._is_offer_new and self._session.is_editable):
            return
        if self._is_in_wrong_language():
            self.begin()
            return
        self._is_offer_new = False
        is_in_use = self._document.draft is not None and self._document.draft.id == offer.id
        if not (is_in_use or self.is_hidden) and self._may_replace():
            self._document.apply_draft(offer)
        self.changed.emit()

    def _on_failure(self, asked: Case, message: str) -> None:
        if asked is self._asked:
            self.failure = message
            self.changed.emit()
            self.settled.emit()

    def _show_status(self) -> None:
        is_due = self.is_waiting and not self.is_hidden
        placeholder = tr("The draft is on its way. You can start typing.") if is_due else ""
        self._panel.form.findings.setPlaceholderText(placeholder)
        self._panel.draft_status.setText(self._status())
        self._notifier.put("draft", *self._notices())

    def _status(self) -> str:
        if self.is_waiting:
            return tr("Drafting…")
        if self.is_hidden and self._document.latest_draft:
            return tr("Draft hidden")
        if self._is_draft_in_use():
            is_own = self._document.draft and self._document.draft.draft.unworded
            return (
                tr("Drafted by the model, in your wording")
                if is_own
                else tr("Drafted by the model")
            )
        return tr("The model offers no draft") if self.answer and self.answer.declined else ""

    def _notices(self) -> list[Notice]:
        if self.failure:
            text = tr("No draft. {}").format(self.failure)
            return [Notice(Level.ERROR, text, tr("Try again"), self.begin)]
        if self.answer is None:
            return []
        if self.is_hidden and self._document.latest_draft:
            text = tr("The draft is ready, and hidden until you ask for it.")
            return [Notice(Level.INFO, text, tr("Show it"), self.insert)]
        warnings = (each for each in self.answer.warnings if each.kind not in _SHOWN_ELSEWHERE)
        notices = [Notice(Level.WARNING, warning.message) for warning in warnings]
        if self.can_insert():
            text = tr("A draft is ready. Your text was kept.")
            notices.append(Notice(Level.INFO, text, tr("Add it below"), self.insert))
        return notices


class PrefillController(QObject):
    """Fills in the technique from the headers, and the comparison from the priors shown."""

    def __init__(
        self,
        session: ReadingSession,
        images: ImageLoader,
        drafting: DraftController,
        priors: OpenPriors,
    ) -> None:
        super().__init__(session)
        self._session = session
        self._images = images
        self._drafting = drafting
        self._priors = priors
        self._document = session.document
        self._wanted: set[Section] = set()
        """The sections to fill in. A report that was saved before keeps what its reader wrote."""
        self._cited: list[date] = []
        """The dates in the saved comparison, whose priors were shown at an earlier sitting."""
        priors.changed.connect(self._fill_comparison)
        session.changed.connect(self._on_changed)
        for signal in (images.shown, session.state_changed, drafting.settled):
            signal.connect(self._fill_technique)

    def _on_changed(self, change: Change) -> None:
        if (case := self._session.case) is None:
            return
        if Aspect.REPORT in change.aspects:
            # Not on `opened`, because prefetched images are shown before that reaches us.
            cited = dates_compared(case.report.comparison, self._document.language)
            self._wanted, self._cited = set(), cited or []
            if not case.study.status.has_report:
                self._wanted = {Section.TECHNIQUE, Section.COMPARISON}
            elif case.is_begun_for_another and not case.report.comparison:
                self._wanted = {Section.COMPARISON}  # The move to this patient cleared it.
            elif cited is not None and case.study.status is Status.IN_PROGRESS:
                self._wanted = {Section.COMPARISON}
        elif Aspect.LANGUAGE in change.aspects:
            QTimer.singleShot(0, self, self._fill_comparison)  # Qt may still be inside the edit.
            self._fill_technique()

    def _fill_comparison(self) -> None:
        case, priors = self._session.case, self._priors
        is_current = case is not None and case.study.id == priors.study_id and priors.is_settled
        if is_current and Section.COMPARISON in self._wanted:
            dates = [*self._cited, *(each.date for each in priors.shown)]
            self._document.prefill(Section.COMPARISON, comparison(dates, self._document.language))

    def _fill_technique(self) -> None:
        case, decoded = self._session.case, self._images.radiographs
        if not (case and self._images.is_complete and Section.TECHNIQUE in self._wanted):
            return
        # The stored view is the one on screen, which the radiologist may have chosen.
        headers = [
            replace(decoded[image.id].header, view=image.instance.view)
            for image in case.images
            if image.id in decoded
        ]
        # A raw twin or a dual-energy image is no further view.
        headers = [each for each in headers if each.kind is ImageKind.ORDINARY] or headers
        # The wording is a chest film's, so any other film gets none.
        text = "" if self._drafting.is_not_chest else technique(headers, self._document.language)
        self._document.prefill(Section.TECHNIQUE, text)


def _lacks_image(draft: Draft) -> bool:
    """Return whether the model could not read one of the images, which may be back by now."""
    return any(warning.kind is WarningKind.UNREADABLE_IMAGE for warning in draft.warnings)
