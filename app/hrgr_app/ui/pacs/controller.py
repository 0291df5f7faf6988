"""The PACS and RIS commands of the window, with their notices and status bar buttons."""

from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from hrgr_app.jobs.network import NetworkJobs, NetworkStatus
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.pacs.outbox import queue_signed_report
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import hbox
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.notices import Level, Notice, Notifier, ProblemList
from hrgr_app.ui.common.study_text import study_title
from hrgr_app.ui.common.theme import colour, icon
from hrgr_app.ui.common.widgets import plain_tooltip
from hrgr_app.ui.export.pdf import write_pdf
from hrgr_app.ui.pacs.connections import ConnectionsDialog
from hrgr_app.ui.pacs.outbox import OutboxDialog
from hrgr_app.ui.pacs.search import RetrievalController, SearchDialog
from hrgr_app.ui.pacs.sign_in import PacsSignInDialog
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.translation import tr

_MAX_PROBLEMS = 200


class PacsController(QObject):
    """Opens the network dialogs, and tells the reader of failures in sending or receiving."""

    study_chosen = Signal(int)
    """Emitted with the id of a study that the user wants opened."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        events: WorkspaceEvents,
        network: NetworkJobs,
        notifier: Notifier,
        session: ReadingSession,
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self._workspace = workspace
        self._database = database
        self._network = network
        self._session = session
        self._notifier = notifier
        self._window = window
        summary = tr("Problems with studies from the network: {}.")
        self._problems = ProblemList(notifier, window, "arrivals", tr("Network problems"), summary)
        self.retrievals = RetrievalController(workspace, events, network, notifier, self)
        self.status_buttons = PacsStatusButtons()
        self.status_buttons.receiver.clicked.connect(self.show_connections)
        self.status_buttons.outbox.clicked.connect(self.show_outbox)
        self.status_buttons.retrieval.clicked.connect(self.retrievals.stop)
        self.retrievals.busy_changed.connect(self._show_retrieval)
        self.retrievals.failed.connect(self._add_problem)
        self._network.refused.connect(self._add_problem)
        self._network.changed.connect(self._show_status)
        events.changed.connect(self._send_what_was_signed)

    def start(self) -> None:
        """Start the receiver and the outbox."""
        self._network.start(write_pdf)

    def commands(self) -> list[Command]:
        """Return the PACS and RIS commands for the menu."""
        return [
            Command(
                "search_pacs",
                tr("&Search the PACS…"),
                self.show_search,
                ("Ctrl+Shift+D",),
                lambda: bool(self._network.status.archives),
            ),
            Command(
                "fetch_priors",
                tr("Fetch &priors"),
                self._retrieve_priors,
                ("Ctrl+Shift+R",),
                lambda: bool(self._session.case and self._network.status.archives),
            ),
            Command(
                "pacs_sign_in",
                tr("Si&gn in to the PACS…"),
                self._show_sign_in,
                (),
                lambda: any(node.needs_secret for node in self._network.status.archives),
            ),
            Command("outbox", tr("&Outbox…"), self.show_outbox, starts_group=True),
            Command("send_report", tr("Send this &report"), self._send_report, (), self._may_send),
            Command("connections", tr("&Connections…"), self.show_connections, starts_group=True),
        ]

    def show_connections(self) -> None:
        ConnectionsDialog(self._workspace, self._database, self._network, self._window).open()

    def show_search(self) -> None:
        dialog = SearchDialog(
            self._workspace, self._database, self._network, self.retrievals, self._window
        )
        dialog.study_chosen.connect(self.study_chosen)
        dialog.open()

    def show_outbox(self) -> None:
        dialog = OutboxDialog(self._workspace, self._database, self._network, self._window)
        dialog.study_chosen.connect(self.study_chosen)
        dialog.open()

    def _show_sign_in(self) -> None:
        PacsSignInDialog(self._workspace, self._database, self._network, self._window).open()

    def _retrieve_priors(self) -> None:
        if case := self._session.case:
            self.retrievals.retrieve_priors(case.study.id, study_title(case.study))

    def _may_send(self) -> bool:
        case = self._session.case
        is_signed_here = case and case.signature and case.signature.signer
        return bool(is_signed_here) and self._network.status.sends_reports

    def _send_report(self) -> None:
        def on_queued(count: int) -> None:
            already = tr("This report has been sent, or is on its way.")
            self._notifier.show_status(tr("The report is in the outbox.") if count else already)
            self._network.refresh()

        if case := self._session.case:
            queue = partial(queue_signed_report, self._workspace, case.study.id)
            self._database.submit(
                queue, on_queued, lambda error: self._add_problem(describe_failure(error))
            )

    def _send_what_was_signed(self) -> None:
        if self._network.status.sends_reports:
            self._network.refresh()

    def _show_retrieval(self) -> None:
        self.status_buttons.retrieval.setVisible(self.retrievals.is_busy)

    def _show_status(self) -> None:
        """Show notices of failed sending and receiving.

        They cannot be dismissed, since somebody is waiting for that report or study.
        """
        status, notices = self._network.status, []
        self.status_buttons.show_status(status)
        if status.outbox.failing:
            text = tr("A signed report could not be delivered. Waiting in the outbox: {}.")
            text = text.format(status.outbox.unsent)
            notices.append(Notice(Level.ERROR, text, tr("Open the outbox"), self.show_outbox))
        if failure := status.receiver_failure:
            notices.append(Notice(Level.WARNING, failure, tr("Connections"), self.show_connections))
        self._notifier.put("network", *notices)

    def _add_problem(self, problem: str) -> None:
        """Add a problem to the list, only once however often its sender tries again."""
        if problem not in self._problems.problems:
            self._problems.show([*self._problems.problems, problem][-_MAX_PROBLEMS:])


class PacsStatusButtons(QWidget):
    """The status bar's buttons for retrieval, the receiver and the outbox, each shown if in use."""

    def __init__(self) -> None:
        super().__init__()
        self._row = hbox(parent=self, margins=0, spacing=0)
        self.retrieval, self.receiver, self.outbox = (self._add_button() for _ in range(3))
        self.retrieval.setText(tr("Stop retrieving"))

    def show_status(self, status: NetworkStatus) -> None:
        if local := status.listening_as:
            self._set(self.receiver, tr("Receiving"), "mdi6.download-network", "muted")
            where = tr("{} at {}, port {}").format(local.ae_title, local.address, local.port)
            self.receiver.setToolTip(plain_tooltip(where))
        elif status.receiver_failure:
            self._set(self.receiver, tr("Not receiving"), "mdi6.alert", "error")
            self.receiver.setToolTip(plain_tooltip(status.receiver_failure))
        else:
            self.receiver.hide()
        counts = status.outbox
        if counts.failing:
            text = tr("Not sent: {}").format(counts.unsent)
            self._set(self.outbox, text, "mdi6.alert", "error")
        elif counts.unsent:
            text = tr("To send: {}").format(counts.unsent)
            self._set(self.outbox, text, "mdi6.tray-arrow-up", "warning")
        elif status.sends_reports:
            self._set(self.outbox, tr("Outbox empty"), "mdi6.check", "muted")
        else:
            self.outbox.hide()

    def _add_button(self) -> QPushButton:
        button = QPushButton()
        button.setProperty("role", "flat")
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._row.addWidget(button)
        button.hide()
        return button

    def _set(self, button: QPushButton, text: str, glyph: str, colour_name: str) -> None:
        button.setText(text)
        button.setIcon(icon(glyph, colour_name))
        button.setStyleSheet(f"QPushButton {{ color: {colour(colour_name).name()}; }}")
        button.show()
