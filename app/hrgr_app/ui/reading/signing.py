"""Signing the report on screen or setting it aside, and signing an addendum."""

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
    save_addendum,
    sign_addendum,
    sign_report,
)
from hrgr_app.services.settings import REOPEN_SECONDS
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.notices import Level, Notice, Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.editor.panel import ReportPanel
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
_Write = Callable[[Workspace, Study, Report, User], object]
_AddendumKey = tuple[int, User]
"""A study's id, and the author."""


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
        session.opened.connect(self._disarm)
        images.shown.connect(self._disarm)
        reader.changed.connect(self._withdraw)

    def request(self, *, is_final: bool = True) -> None:
        """Check the report, and sign it or else mark it preliminary if the checks find nothing."""
        if self.is_armed:
            self._is_final = is_final
            self._sign(())
        else:
            self._quiet.start()
            self._notifier.show_status(tr("Not signed: this report has only just appeared."))

    def park(self) -> None:
        """Store the report as unfinished, and open the next study."""
        if self._reader.user is None:
            self._reader.ask()
        elif self._session.is_editable:
            self._document.set_state(State.SIGNING)
            self._store(park_report, partial(self._tell, tr("The report is parked.")))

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
        )

    def _on_changed(self, change: Change) -> None:
        if Aspect.DRAFT in change.aspects and Section.FINDINGS in change.filled:
            self._disarm()
        elif change.needs_saving:
            self._withdraw()

    def _withdraw(self) -> None:
        """Take back a confirmation or a refusal, which was about what was on screen before."""
        self._panel.withdraw_confirmation()
        self._notifier.clear("signing")

    def _disarm(self) -> None:
        self._withdraw()
        self.is_armed = False
        self._quiet.start()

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
            sign = partial(sign_report, acknowledged=problems, reopenable_for=delay)
            self._store(sign, self.signed.emit)
        else:
            tell = partial(self._tell, tr("The report is marked preliminary."))
            self._store(partial(mark_preliminary, acknowledged=problems), tell)

    def _store(self, write: _Write, announce: Callable[[int], object]) -> None:
        """Save and write the locked report, and then open the next study."""
        author = self._reader.user

        def on_written(study_id: int) -> None:
            self._disarm()
            announce(study_id)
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
            self._database.submit(task, lambda _: on_written(seen.id), self._on_failed)

        self._session.autosave.flush(on_flushed)

    def _tell(self, text: str, _study_id: int) -> None:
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


class AddendumController(QObject):
    """Saves an addendum as it is typed, for its own study and author, and signs it."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        notifier: Notifier,
        session: ReadingSession,
        panel: ReportPanel,
        signing: SigningController,
        reader: Reader,
    ) -> None:
        super().__init__(panel)
        self._workspace = workspace
        self._database = database
        self._notifier = notifier
        self._session = session
        self._panel = panel
        self._signing = signing
        self._reader = reader
        self._document = session.document
        self._box = panel.addenda
        self._key: _AddendumKey | None = None
        self._typed: dict[_AddendumKey, str] = {}
        """What each reader has typed since the study was opened, for one who comes back."""
        panel.confirmation.confirmed.connect(self._on_confirmed)
        self._box.button.clicked.connect(self._on_clicked)
        session.changed.connect(self._on_changed)
        session.opened.connect(self._on_opened)
        session.updated.connect(self._show_signed)
        reader.changed.connect(self._load)

    @property
    def is_possible(self) -> bool:
        """Return whether the open study takes an addendum. A removed one does not."""
        return self._session.case is not None and self._session.case.study.status is Status.SIGNED

    @property
    def is_writing(self) -> bool:
        return self.is_possible and not self._box.editor.isHidden()

    def begin(self) -> None:
        """Show the addendum's editor, and give it the focus."""
        if self._reader.user is None:
            self._reader.ask()
        elif self.is_possible:
            self._box.set_writing(True)
            self._box.editor.setFocus()

    def sign(self, acknowledged: Sequence[Problem] = ()) -> None:
        """Check the addendum and sign it. The study stays open until that has gone through."""
        session, key = self._session, self._key
        if key is None or session.case is None or self._document.state is not State.SIGNED:
            return
        (study_id, author), patient = key, session.case.study.patient
        problems = self._document.sign(self._signing.study_context(), acknowledged).problems

        def on_flushed(is_saved: bool) -> None:
            if not is_saved:
                session.end_signing(moves_on=False)
                return
            text = self._document.text(Section.ADDENDUM).text
            write = partial(sign_addendum, self._workspace, study_id, text, author, problems)
            self._database.submit(
                partial(write, patient_id=patient.id),
                lambda _: self._on_signed(key),
                self._on_refused,
            )

        if session.is_busy:
            session.autosave.flush(on_flushed)
        else:
            self._panel.ask_to_confirm(problems)

    def _on_confirmed(self) -> None:
        if self.is_writing and not self._panel.confirmation.isHidden():
            self._panel.withdraw_confirmation()
            self.sign(self._panel.confirmation.problems)

    def _on_clicked(self) -> None:
        if self.is_writing:
            self.sign()
        else:
            self.begin()

    def _on_changed(self, change: Change) -> None:
        if Section.ADDENDUM in change.edits and (key := self._key):
            text = self._typed[key] = self._document.text(Section.ADDENDUM).text
            write = partial(save_addendum, self._workspace, key[0], text, key[1])
            self._session.autosave.note_addendum(key, write)
            self._notifier.clear("addendum")

    def _on_opened(self) -> None:
        self._typed.clear()
        self._load()

    def _load(self) -> None:
        case, user = self._session.case, self._reader.user
        self._document.settle()  # What is still being composed is the last reader's.
        self._key, text = None, ""
        if case and case.signature and user:
            self._key = case.study.id, user
            text = self._typed.get(self._key, case.working_addenda.get(user.id, ""))
        self._document.load_addendum(text)
        self._box.set_writing(bool(text))
        self._notifier.clear("addendum")
        self._show_signed()

    def _show_signed(self) -> None:
        case, user = self._session.case, self._reader.user
        self._box.show_addenda(case.addenda if case else ())
        self._box.button.setEnabled(self.is_possible)
        is_anothers = case and user and case.working_addenda.keys() - {user.id}
        text = tr("Another reader has begun an addendum, and has not signed it.")
        self._notifier.put("other addenda", *[Notice(Level.INFO, text)] if is_anothers else ())

    def _on_signed(self, key: _AddendumKey) -> None:
        self._typed[key] = ""
        self._panel.form.findings.setFocus()
        self._load()
        self._session.end_signing(moves_on=False)
        self._notifier.show_status(tr("The addendum is signed."))

    def _on_refused(self, error: Exception) -> None:
        self._session.end_signing(moves_on=False)
        text = tr("Not signed. {}").format(describe_failure(error))
        if isinstance(error, CommitInDoubtError):
            text = tr("{} Once it is back, look for the addendum before you sign again.")
            text = text.format(error)
        self._notifier.put("addendum", Notice(Level.ERROR, text))
        self._notifier.show_status(text)  # The notice goes as soon as the study changes on screen.
