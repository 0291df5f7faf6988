"""Signing the report on screen or setting it aside, and moving on to the next study."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.background import Background
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.reading import check_not_empty, mark_preliminary, park_report, sign_report
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.notices import Level, Notice
from hrgr_app.ui.reader import Reader
from hrgr_app.ui.reading.checking import Checking
from hrgr_app.ui.reading.images import ImageFeed
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.errors import HrgrError
from hrgr_core.reports.problems import Problem
from hrgr_core.reports.report import Report
from hrgr_core.translation import tr
from hrgr_db.errors import CommitInDoubtError
from hrgr_db.records import Study, User

_QUIET_MS = 1000
_Write = Callable[[Workspace, Study, Report, User], object]


class Signing(QObject):
    """After a study, a view or a draft arrives, signing needs a quiet second with all in view.

    A press within that second starts it again, so a key that is held or hammered signs once, and
    a draft that lands under a falling finger is not signed unseen.
    """

    signed = Signal(int)
    """The report of the study with this id is on disk."""

    def __init__(
        self,
        background: Background,
        session: ReadingSession,
        panel: ReportPanel,
        images: ImageFeed,
        reader: Reader,
        checking: Checking,
    ) -> None:
        super().__init__(panel)
        self.is_armed = True
        self._background = background
        self._session = session
        self._panel = panel
        self._images = images
        self._reader = reader
        self._checking = checking
        self._is_final = True
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(self._arm)
        panel.confirmation.confirmed.connect(self._on_confirmed)
        panel.confirmation.dismissed.connect(panel.withdraw_question)
        form = panel.form
        for change in (session.opened, images.shown, form.replaced, form.edited, reader.changed):
            change.connect(self._withdraw)
        for arrival in (session.opened, images.shown, form.replaced):
            arrival.connect(self._disarm)

    def request(self, *, is_final: bool = True) -> None:
        """A preliminary report goes through the same checks."""
        if not self.is_armed:
            self._quiet.start()
            self._session.told.emit(tr("Not signed: this report has only just appeared."))
        elif self._session.is_editable and self._may_sign():
            self._is_final = is_final
            if problems := self._checking.problems():
                self._panel.ask_to_confirm(problems, is_final=is_final)
            else:
                self._sign(())

    def park(self) -> None:
        if self._reader.user is None:
            self._reader.ask()
        elif self._session.is_editable:
            self._hand_in(park_report, partial(self._tell, tr("The report is parked.")))

    def _withdraw(self) -> None:
        """A question or a refusal was about what was on screen before."""
        self._panel.withdraw_question()
        self._panel.notices.put("signing")

    def _disarm(self) -> None:
        self.is_armed = False
        self._quiet.start()

    def _arm(self) -> None:
        if self._images.is_complete and not self._session.is_busy:
            self.is_armed = True
        else:
            self._quiet.start()

    def _may_sign(self) -> bool:
        self._panel.form.commit_composition()
        try:
            check_not_empty(self._panel.form.report())
        except HrgrError as error:
            self._refuse(error)
            return False
        if not self._images.is_complete:
            self._session.told.emit(tr("Not signed: the images are still loading."))
            return False
        if self._reader.user is None:
            self._reader.ask()
            return False
        return True

    def _on_confirmed(self) -> None:
        if self._panel.form.is_signed:
            return  # The problems were an addendum's.
        self._panel.form.commit_composition()
        was_asked = not self._panel.confirmation.isHidden()  # An edit withdraws the question.
        self._panel.withdraw_question()
        if not (was_asked and self._session.is_editable and self._may_sign()):
            return
        if self._checking.problems() != self._panel.confirmation.problems:
            self.request(is_final=self._is_final)  # The model answered while the question stood.
        else:
            self._sign(self._panel.confirmation.problems)

    def _sign(self, acknowledged: Sequence[Problem]) -> None:
        if self._is_final:
            self._hand_in(partial(sign_report, acknowledged=acknowledged), self.signed.emit)
        else:
            told = partial(self._tell, tr("The report is marked preliminary."))
            self._hand_in(partial(mark_preliminary, acknowledged=acknowledged), told)

    def _hand_in(self, write: _Write, announce: Callable[[int], object]) -> None:
        """The report takes no keys until it is on disk, and then the next study opens."""
        author = self._reader.user

        def on_written(study_id: int) -> None:
            self._disarm()
            announce(study_id)
            self._session.end_signing(moves_on=True)

        def on_flushed(is_saved: bool) -> None:
            seen = self._session.autosave.study
            if not (is_saved and seen and author):
                self._session.end_signing(moves_on=False)
                self._session.told.emit(
                    tr("This study stays open, because its report is not saved.")
                )
                return
            task = partial(
                write, self._background.workspace, seen, self._panel.form.report(), author
            )
            self._background.database.submit(task, lambda _: on_written(seen.id), self._on_failed)

        self._session.begin_signing()
        self._session.autosave.flush(on_flushed)

    def _tell(self, text: str, _study_id: int) -> None:
        self._session.told.emit(text)
        self._background.look_for_changes()

    def _on_failed(self, error: Exception) -> None:
        self._session.end_signing(moves_on=False)
        self._refuse(error)

    def _refuse(self, error: Exception) -> None:
        text = tr("Not signed. {}").format(describe_failure(error))
        if isinstance(error, CommitInDoubtError):
            text = tr("{} Once it is back, you will see whether the report is signed.")
            text = text.format(error)
        self._panel.notices.put("signing", Notice(Level.ERROR, text))
        self._session.told.emit(text)  # The notice goes as soon as the study changes on screen.
