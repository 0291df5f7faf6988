"""Signing the report on screen or setting it aside."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.reading import (
    mark_preliminary,
    park_report,
    sign_report,
)
from hrgr_app.services.roles import Permission
from hrgr_app.services.settings import REOPEN_SECONDS
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.notices import Level, Notice, Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.calls import CallController
from hrgr_app.ui.reading.drafting import DraftController
from hrgr_app.ui.reading.images import ImageLoader
from hrgr_app.ui.reading.priors import OpenPriors
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.errors import HrgrError
from hrgr_core.reports.changes import Aspect, Change, State
from hrgr_core.reports.normal_study import write_default_impression
from hrgr_core.reports.problems import Problem
from hrgr_core.reports.report import Report, Section
from hrgr_core.reports.sides import AnnotatedSide
from hrgr_core.reports.signing import StudyContext
from hrgr_core.translation import tr
from hrgr_db.errors import CommitInDoubtError
from hrgr_db.records import Status, Study, User

_QUIET_MS = 1000
_Write = Callable[[Workspace, Study, Report, User], Status | None]
"""Stores a report. It returns the status that a signature has given it, if it signs."""


class SigningController(QObject):
    """Signs, parks or marks preliminary the open report, and then opens the next study.

    After a study, a view or a draft arrives, signing needs a quiet second with all in view. A press
    within that second starts it again, so a key that is held or hammered signs once, and a draft
    that lands under a falling finger is not signed unseen.
    """

    signed = Signal(int)
    """Emitted with a study's id once its signed report is stored."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        settings: Settings,
        events: WorkspaceEvents,
        notifier: Notifier,
        session: ReadingSession,
        panel: ReportPanel,
        images: ImageLoader,
        drafting: DraftController,
        priors: OpenPriors,
        calls: CallController,
        reader: Reader,
    ) -> None:
        super().__init__(panel)
        self._workspace = workspace
        self._database = database
        self._settings = settings
        self._events = events
        self._notifier = notifier
        self._session = session
        self._panel = panel
        self._images = images
        self._drafting = drafting
        self._priors = priors
        self._calls = calls
        self._reader = reader
        self.annotated_sides: Callable[[], Sequence[AnnotatedSide]] = tuple
        """Returns the sides that the viewer's linked annotations are on."""
        self.is_armed = True
        """Whether the quiet second has passed."""
        self._document = session.document
        self._is_final = True
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(self._arm)
        panel.confirmation.confirmed.connect(self._on_confirmed)
        session.changed.connect(self._on_changed)
        session.opened.connect(self.disarm)
        images.shown.connect(self.disarm)
        reader.changed.connect(self._withdraw)

    def request(self, *, is_final: bool = True) -> None:
        """Check the report, and sign it or else mark it preliminary if the checks find nothing.

        A resident's signature always makes it preliminary.
        """
        again = partial(self.request, is_final=is_final)
        if self.check_armed() and not self._calls.record_first(again):
            self._is_final = is_final and Permission.SIGN.allows(self._reader.user)
            self._sign(())

    def check_armed(self) -> bool:
        """Return whether the quiet second has passed. If not, say so and start it again."""
        if not self.is_armed:
            self._quiet.start()
            self._notifier.show_status(tr("Not signed: this report has only just appeared."))
        return self.is_armed

    def disarm(self) -> None:
        """Start the quiet second, because something new is on screen."""
        self._withdraw()
        self.is_armed = False
        self._quiet.start()

    def park(self) -> None:
        """Store the report as unfinished, and open the next study."""
        if self._reader.user is None:
            self._reader.ask()
        elif self._session.is_editable:
            self._document.set_state(State.SIGNING)
            self._store(park_report)

    def study_context(self) -> StudyContext:
        """Return what the checks need to know of the open study."""
        case = self._session.case
        return StudyContext(
            views_shown=len(self._images.radiographs),
            views_not_shown=len(self._images.unseen),
            has_prior=bool(self._priors.all if case and case.is_closed else self._priors.shown),
            priors=self._priors.reports,
            sex=case.study.patient.identity.sex if case else "",
            referral=case.study.exam.indication if case else "",
            former_prior_dates=case.former_prior_dates if case else (),
            performed_on=case.study.exam.performed_on if case else None,
            annotated_sides=self.annotated_sides(),
            critical=self._calls.record,
        )

    def _on_changed(self, change: Change) -> None:
        if Aspect.DRAFT in change.aspects and Section.FINDINGS in change.filled:
            self.disarm()
        elif change.needs_saving:
            self._withdraw()

    def _withdraw(self) -> None:
        """Take back a confirmation or a refusal, which was about what was on screen before."""
        self._panel.withdraw_confirmation()
        self._notifier.clear("signing")

    def _arm(self) -> None:
        if self._images.is_complete and not (self._priors.is_loading or self._session.is_busy):
            self.is_armed = True
        else:
            self._quiet.start()

    def _on_confirmed(self) -> None:
        if not self._session.is_editable:
            return  # The problems were an addendum's, or the report has been locked since.
        self._document.settle()
        if not self._panel.confirmation.isHidden():  # An edit withdraws it.
            self._panel.withdraw_confirmation()
            self._sign(self._panel.confirmation.problems)

    def _sign(self, acknowledged: Sequence[Problem]) -> None:
        if not self._session.is_editable:
            return
        if not self._images.is_complete:
            self._notifier.show_status(tr("Not signed: the images are still loading."))
            return
        if self._reader.user is None:
            self._reader.ask()
            return
        write_default_impression(self._document)
        try:
            problems = self._document.sign(self.study_context(), acknowledged).problems
        except HrgrError as error:
            self._refuse(error)
            return
        if self._document.state is not State.SIGNING:
            if self._document.open_questions():
                self._drafting.reveal()
            self._panel.ask_to_confirm(problems, is_final=self._is_final)
        elif self._is_final:
            delay = timedelta(seconds=self._settings.get(REOPEN_SECONDS))
            feedback = self._panel.review.feedback
            self._store(
                partial(sign_report, acknowledged=problems, reopenable_for=delay, feedback=feedback)
            )
        else:
            self._store(partial(mark_preliminary, acknowledged=problems))

    def _store(self, write: _Write) -> None:
        """Save and write the locked report, and then open the next study."""
        author = self._reader.user

        def on_written(study_id: int, status: Status | None) -> None:
            self.disarm()
            self._announce(study_id, status)
            self._session.end_signing(moves_on=True)

        def on_flushed(is_saved: bool) -> None:
            seen = self._session.autosave.study
            if not (is_saved and seen and author):
                self._session.end_signing(moves_on=False)
                self._notifier.show_status(
                    tr("This study stays open, because its report is not saved.")
                )
                return
            task = partial(write, self._workspace, seen, self._document.report(), author)
            self._database.submit(task, partial(on_written, seen.id), self._on_failed)

        self._session.autosave.flush(on_flushed)

    def _announce(self, study_id: int, status: Status | None) -> None:
        if status is Status.SIGNED:
            self.signed.emit(study_id)
            return
        if status is None:
            text = tr("The report is parked.")
        elif Permission.SIGN.allows(self._reader.user):
            text = tr("The report is marked preliminary.")
        else:
            text = tr("The report is preliminary, and waits for an attending.")
        self._notifier.show_status(text)
        self._events.look_for_changes()

    def _on_failed(self, error: Exception) -> None:
        self._session.end_signing(moves_on=False)
        self._refuse(error)

    def _refuse(self, error: Exception) -> None:
        text = tr("Not signed. {}").format(describe_failure(error))
        if isinstance(error, CommitInDoubtError):
            text = tr("{} Once it is back, you will see whether the report is signed.")
            text = text.format(error)
        self._notifier.put("signing", Notice(Level.ERROR, text))
        self._notifier.show_status(text)  # The notice goes as soon as the study changes on screen.
