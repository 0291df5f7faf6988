"""Reopening a report in the seconds after it was signed."""

from functools import partial
from math import ceil

from PySide6.QtCore import QDeadlineTimer, QObject, Qt, QTimer
from PySide6.QtWidgets import QPushButton

from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.reading import Case, open_case, reopen_report
from hrgr_app.services.settings import REOPEN_SECONDS
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.commands import key_names
from hrgr_app.ui.common.notices import Level, Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.common.study_text import study_title
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.translation import tr
from hrgr_db.records import User
from hrgr_db.reopenings import CannotReopenError

REOPEN_KEY = "Ctrl+Shift+J"
_TICK_MS = 500


class ReopeningController(QObject):
    """Counts down the time in which this window's last reports can be reopened, and reopens one.

    The database has the last word, since a report may have left in the meantime.
    """

    def __init__(
        self,
        workspace: Workspace,
        settings: Settings,
        events: WorkspaceEvents,
        notifier: Notifier,
        session: ReadingSession,
        reader: Reader,
    ) -> None:
        super().__init__(session)
        self._workspace = workspace
        self._settings = settings
        self._events = events
        self._notifier = notifier
        self._session = session
        self._reader = reader
        self._signed: dict[int, tuple[User | None, QDeadlineTimer]] = {}
        """By study id, in the order of signing: the signer, and when their time runs out."""
        self.button = QPushButton()
        self.button.setProperty("role", "flat")
        self.button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.button.setToolTip(key_names(REOPEN_KEY))
        self.button.clicked.connect(self.reopen)
        self.button.hide()
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._count_down)
        session.opened.connect(self._on_opened)

    @property
    def waiting(self) -> list[int]:
        """Return the ids of the studies whose time for reopening has not run out."""
        return [each for each, (_, deadline) in self._signed.items() if not deadline.hasExpired()]

    @property
    def target(self) -> int | None:
        """Return the study to reopen: the open one if it can be, or else the reader's last."""
        own = [each for each in self.waiting if self._signed[each][0] == self._reader.user]
        case = self._session.case
        return case.study.id if case and case.study.id in own else next(reversed(own), None)

    def note_signed(self, study_id: int) -> None:
        """Start the countdown for a report that has just been signed."""
        seconds = self._settings.get(REOPEN_SECONDS)
        self._signed[study_id] = self._reader.user, QDeadlineTimer(1000 * seconds)
        self._timer.start()
        self._count_down()

    def reopen(self) -> None:
        """Save the report on screen, and show the signed one in its place, editable again."""
        study_id, reader, workspace = self.target, self._reader.user, self._workspace
        if study_id is None or reader is None:
            return

        def reopened() -> Case:
            reopen_report(workspace, study_id, reader)
            return open_case(workspace, study_id)

        self._notifier.clear("reopening")
        self._session.switch(reopened, partial(self._on_refused, study_id))

    def _on_refused(self, study_id: int, error: Exception) -> None:
        if isinstance(error, CannotReopenError):
            text = tr("The report was not reopened. {} To correct it, add an addendum.")
            action = tr("Open the study"), partial(self._open, study_id)
            self._notifier.alert("reopening", Level.WARNING, text.format(error), action)

    def _open(self, study_id: int) -> None:
        self._notifier.clear("reopening")
        self._session.open(study_id)

    def _on_opened(self, case: Case) -> None:
        if case.signature is None and case.study.id in self._signed:
            del self._signed[case.study.id]
            text = tr("Reopened, and to be signed again: {}.")
            self._notifier.show_status(text.format(study_title(case.study)))
            self._events.look_soon()
        self._count_down()

    def _count_down(self) -> None:
        self._signed = {each: self._signed[each] for each in self.waiting}
        if (study_id := self.target) is not None:
            seconds = ceil(self._signed[study_id][1].remainingTime() / 1000)
            self.button.setText(tr("Reopen the signed report ({} s)").format(seconds))
        self.button.setVisible(study_id is not None)
        if not self._signed:
            self._timer.stop()
