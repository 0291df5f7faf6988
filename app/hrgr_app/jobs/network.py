"""The DICOM receiver, the outbox and requests to a PACS, each off the window's thread."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from threading import Timer
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakSet

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.pacs.nodes import remote_nodes
from hrgr_app.services.pacs.outbox import end_sending_delay, has_due_entry, outbox_counts
from hrgr_app.services.pacs.receiving import CannotReceiveError, ReceiverController
from hrgr_app.services.workspace import Workspace
from hrgr_core.interop.network.nodes import LocalNode, NodeKind, RemoteNode
from hrgr_core.interop.network.transport import Cancellation
from hrgr_db.outbox import OutboxCounts

if TYPE_CHECKING:
    from hrgr_app.services.export.reports import PdfWriter

_POLL_MS = 3000
_LAST_SEND_SECONDS = 2
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class NetworkStatus:
    """The remote nodes, the outbox's counts and the receiver's state, at one moment."""

    nodes: tuple[RemoteNode, ...] = ()
    outbox: OutboxCounts = field(default_factory=OutboxCounts)
    listening_as: LocalNode | None = None
    receiver_failure: str = ""

    @property
    def archives(self) -> list[RemoteNode]:
        return [node for node in self.nodes if node.kind is NodeKind.PACS]

    @property
    def sends_reports(self) -> bool:
        return any(node.takes_reports for node in self.nodes)


class NetworkJobs(QObject):
    """Keeps the receiver running, sends what is due in the outbox, and runs requests to a PACS."""

    changed = Signal()
    """Emitted when the status has changed."""
    refreshed = Signal()
    """Emitted after each poll, since any station may have changed an entry of the outbox."""
    refused = Signal(str)
    """Emitted with the reason when the receiver refuses a caller or a file."""
    _send_attempted = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.status = NetworkStatus()
        self._workspace = workspace
        self._write_pdf: PdfWriter | None = None
        self._receiver = ReceiverController(workspace, self.refused.emit)
        self._watcher = TaskQueue("network", self)
        self._sender = TaskQueue("outbox", self)
        self._asker = TaskQueue("pacs", self)
        # A retrieval can take minutes, and a search must not wait behind it.
        self._fetcher = TaskQueue("retrieval", self)
        self._sending = Cancellation()
        self._requests: WeakSet[Cancellation] = WeakSet()
        self._is_refreshing = self._is_stale = self._is_sending = False
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self.refresh)
        self._send_attempted.connect(self.refresh)

    def start(self, write_pdf: "PdfWriter") -> None:
        """Start polling. `write_pdf` lays out the reports that are sent as PDF."""
        self._write_pdf = write_pdf
        self._timer.start()
        self.refresh()

    def refresh(self) -> None:
        """Apply the network settings, refresh the status, and send what is due."""
        self._is_stale = self._is_refreshing
        if not self._is_refreshing:
            self._is_refreshing = True
            # Others report an unreachable database, so this only tries again later.
            self._watcher.submit(self._read_status, self._on_status, lambda _: self._end_refresh())

    def ask(
        self,
        task: Callable[[Cancellation], _Result],
        on_result: Callable[[_Result], object],
        on_failure: Callable[[str], object],
        *,
        is_long: bool = False,
    ) -> Cancellation:
        """Run a request to a remote node, and return the means to cancel it."""
        cancellation = Cancellation()
        self._requests.add(cancellation)
        queue = self._fetcher if is_long else self._asker
        queue.submit(
            partial(task, cancellation),
            on_result,
            lambda error: on_failure(describe_failure(error)),
        )
        return cancellation

    def close(self, just_signed: Collection[int] = ()) -> None:
        """Stop all network work.

        The reports of the studies `just_signed` get a moment to leave, since nobody is left to
        reopen them. After that they wait for the next start.
        """
        self._timer.stop()
        for request in list(self._requests):
            request.cancel()
        if self.status.sends_reports:
            if just_signed:
                end_delay = partial(end_sending_delay, self._workspace, just_signed)
                self._sender.submit(end_delay, lambda _: None)
            self._sender.submit(self._send, lambda _: None)
        deadline = Timer(_LAST_SEND_SECONDS, self._sending.cancel)
        deadline.start()
        for queue in (self._watcher, self._asker, self._fetcher, self._sender):
            queue.close()
        deadline.cancel()
        self._receiver.close()

    def _read_status(self) -> tuple[NetworkStatus, bool]:
        workspace, failure = self._workspace, ""
        try:
            self._receiver.follow_settings()
        except CannotReceiveError as error:
            failure = str(error)
        nodes = tuple(remote_nodes(workspace))
        counts = outbox_counts(workspace) if nodes else OutboxCounts()
        status = NetworkStatus(nodes, counts, self._receiver.listening_as, failure)
        return status, bool(counts.unsent) and has_due_entry(workspace)

    def _on_status(self, result: tuple[NetworkStatus, bool]) -> None:
        status, is_due = result
        if status != self.status:
            self.status = status
            self.changed.emit()
        if is_due and not self._is_sending:
            self._is_sending = True
            self._sender.submit(self._send, self._end_send, self._end_send)
        self.refreshed.emit()
        self._end_refresh()

    def _end_refresh(self) -> None:
        self._is_refreshing = False
        if self._is_stale:
            self.refresh()

    def _send(self) -> None:
        if has_due_entry(self._workspace):
            from hrgr_app.services.pacs.sending import send_due

            send_due(self._workspace, self._sending, self._write_pdf, self._send_attempted.emit)

    def _end_send(self, _outcome: object) -> None:
        self._is_sending = False
