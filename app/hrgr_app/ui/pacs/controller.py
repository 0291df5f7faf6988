"""In the status bar: the receiver, retrievals and the outbox, each only when there is one."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from hrgr_app.jobs.network import NetworkJobs, NetworkStatus
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.pacs.outbox import queue_signed_report
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.notices import Level, Notice, Notifier, ProblemList
from hrgr_app.ui.common.study_text import StudyWords
from hrgr_app.ui.common.theme import colour, icon
from hrgr_app.ui.common.widgets import plain_tooltip
from hrgr_app.ui.pacs.search import RetrievalController
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.translation import tr

if TYPE_CHECKING:
    from hrgr_core.interop.key_images import PrintableReport


# MERGED signs: In the status bar: the receiver, retrievals and the outbox, each only when there is one.
class PacsStatusButtons(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setSpacing(0)
        self.retrieval, self.receiver, self.outbox = self._sign(), self._sign(), self._sign()
        self.retrieval.setText(tr("Stop retrieving"))

    def show_situation(self, situation: NetworkStatus) -> None:
        if station := situation.listening_as:
            self._set(self.receiver, tr("Receiving"), "mdi6.download-network", "muted")
            where = tr("{} at {}, port {}").format(station.ae_title, station.address, station.port)
            self.receiver.setToolTip(plain_tooltip(where))
        elif situation.receiver_failure:
            self._set(self.receiver, tr("Not receiving"), "mdi6.alert", "error")
            self.receiver.setToolTip(plain_tooltip(situation.receiver_failure))
        else:
            self.receiver.hide()
        counts = situation.outbox
        if counts.failing:
            text = tr("Not sent: {}").format(counts.unsent)
            self._set(self.outbox, text, "mdi6.alert", "error")
        elif counts.unsent:
            text = tr("To send: {}").format(counts.unsent)
            self._set(self.outbox, text, "mdi6.tray-arrow-up", "warning")
        elif situation.sends_reports:
            self._set(self.outbox, tr("Outbox empty"), "mdi6.check", "muted")
        else:
            self.outbox.hide()

    def _sign(self) -> QPushButton:
        sign = QPushButton()
        sign.setProperty("role", "flat")
        sign.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._row.addWidget(sign)
        sign.hide()
        return sign

    def _set(self, sign: QPushButton, text: str, glyph: str, colour_name: str) -> None:
        sign.setText(text)
        sign.setIcon(icon(glyph, colour_name))
        sign.setStyleSheet(f"QPushButton {{ color: {colour(colour_name).name()}; }}")
        sign.show()


# MERGED desk: The department's commands and notices in the window. Its dialogs load when they are opened.
_MOST_KEPT = 200


class PacsController(QObject):
    study_chosen = Signal(int)

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        events: WorkspaceEvents,
        department: NetworkJobs,
        notifier: Notifier,
        session: ReadingSession,
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self._workspace = workspace
        self._database = database
        self._department = department
        self._session = session
        self._notifier = notifier
        self._window = window
        summary = tr("Problems with studies from the network: {}.")
        self._unread = ProblemList(notifier, window, "arrivals", tr("Network problems"), summary)
        self.retrievals = RetrievalController(workspace, events, department, notifier, self)
        self.signs = PacsStatusButtons()
        self.signs.receiver.clicked.connect(self.show_connections)
        self.signs.outbox.clicked.connect(self.show_outbox)
        self.signs.retrieval.clicked.connect(self.retrievals.stop)
        self.retrievals.busy_changed.connect(self._show_retrieval)
        self.retrievals.failed.connect(self._report)
        self._department.turned_away.connect(self._report)
        self._department.changed.connect(self._show_situation)
        events.changed.connect(self._send_what_was_signed)

    def start(self) -> None:
        self._department.start(_write_pdf)

    def commands(self) -> list[Command]:
        return [
            Command(
                "search_pacs",
                tr("&Search the PACS…"),
                self.show_search,
                ("Ctrl+Shift+D",),
                lambda: bool(self._department.situation.archives),
            ),
            Command(
                "fetch_priors",
                tr("Fetch &priors"),
                self._fetch_priors,
                ("Ctrl+Shift+R",),
                lambda: bool(self._session.case and self._department.situation.archives),
            ),
            Command("outbox", tr("&Outbox…"), self.show_outbox, starts_group=True),
            Command("send_report", tr("Send this &report"), self._send_report, (), self._may_send),
            Command("connections", tr("&Connections…"), self.show_connections, starts_group=True),
        ]

    def show_connections(self) -> None:
        from hrgr_app.ui.pacs.connections import ConnectionsDialog

        ConnectionsDialog(self._workspace, self._database, self._department, self._window).open()

    def show_search(self) -> None:
        from hrgr_app.ui.pacs.search import SearchDialog

        dialog = SearchDialog(
            self._workspace, self._database, self._department, self.retrievals, self._window
        )
        dialog.study_chosen.connect(self.study_chosen)
        dialog.open()

    def show_outbox(self) -> None:
        from hrgr_app.ui.pacs.outbox import OutboxDialog

        dialog = OutboxDialog(self._workspace, self._database, self._department, self._window)
        dialog.study_chosen.connect(self.study_chosen)
        dialog.open()

    def _fetch_priors(self) -> None:
        if case := self._session.case:
            self.retrievals.fetch_priors(case.study.id, StudyWords(self).title(case.study))

    def _may_send(self) -> bool:
        case = self._session.case
        is_signed_here = case and case.signature and case.signature.signer
        return bool(is_signed_here) and self._department.situation.sends_reports

    def _send_report(self) -> None:
        def on_entered(count: int) -> None:
            already = tr("This report has been sent, or is on its way.")
            self._notifier.show_status(tr("The report is in the outbox.") if count else already)
            self._department.look()

        if case := self._session.case:
            enter = partial(queue_signed_report, self._workspace, case.study.id)
            self._database.submit(
                enter, on_entered, lambda error: self._report(describe_failure(error))
            )

    def _send_what_was_signed(self) -> None:
        if self._department.situation.sends_reports:
            self._department.look()

    def _show_retrieval(self) -> None:
        self.signs.retrieval.setVisible(self.retrievals.is_busy)

    def _show_situation(self) -> None:
        """These cannot be dismissed, only mended: somebody is waiting for that report or study."""
        situation, notices = self._department.situation, []
        self.signs.show_situation(situation)
        if situation.outbox.failing:
            text = tr("A signed report could not be delivered. Waiting in the outbox: {}.")
            text = text.format(situation.outbox.unsent)
            notices.append(Notice(Level.ERROR, text, tr("Open the outbox"), self.show_outbox))
        if failure := situation.receiver_failure:
            notices.append(Notice(Level.WARNING, failure, tr("Connections"), self.show_connections))
        self._notifier.put("department", *notices)

    def _report(self, problem: str) -> None:
        """A sender that tries again and again is named once."""
        if problem not in self._unread.problems:
            self._unread.show([*self._unread.problems, problem][-_MOST_KEPT:])


def _write_pdf(document: "PrintableReport") -> bytes:
    """Loaded on first use, which keeps it out of the window's start."""
    from hrgr_app.ui.export.pdf import write_pdf

    return write_pdf(document)
