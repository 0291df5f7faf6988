"""Receiving studies: this station's storage SCP, and the import of each file that arrives."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from hrgr_app.services.failures import describe_failure
from hrgr_app.services.importing.receiving import receive_instance
from hrgr_app.services.pacs.nodes import local_node, remote_nodes
from hrgr_app.services.settings import fallback_encoding
from hrgr_app.services.workspace import DATABASE_NAME, Workspace
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.interop.network.nodes import LocalNode
from hrgr_core.interop.network.queries import StoreStatus
from hrgr_core.translation import tr
from hrgr_db import studies, worklist
from hrgr_db.records import Status

if TYPE_CHECKING:
    from hrgr_core.interop.network.storage_scp import StorageScp


class CannotReceiveError(HrgrError):
    """Raised when the receiver is switched on and cannot start."""


class ReceiverController:
    """Keeps the storage SCP in step with the station's settings.

    `on_problem` is called, on any thread, for each caller or file that is turned away.
    """

    def __init__(self, workspace: Workspace, on_problem: Callable[[str], object]) -> None:
        self.listening_as: LocalNode | None = None
        self._workspace = workspace
        self._on_problem = on_problem
        self._scp: StorageScp | None = None

    def follow_settings(self) -> None:
        """Start, restart or stop the SCP.

        If it cannot start this raises, and can be called again.
        """
        local = local_node(self._workspace)
        if local != self.listening_as:
            self.close()
            if local.receives:
                self._start(local)

    def close(self) -> None:
        if self._scp:
            self._scp.close()
        self._scp = self.listening_as = None

    def _start(self, local: LocalNode) -> None:
        from hrgr_core.interop.network.storage_scp import StorageScp  # Loads pynetdicom.

        store = partial(store_received_file, self._workspace, self._on_problem)
        try:
            self._scp = StorageScp(local, store, self._on_problem)
        except HrgrError as error:
            raise CannotReceiveError(tr("The receiver cannot start. {}").format(error)) from error
        self.listening_as = local


@contextmanager
def move_destination(workspace: Workspace, on_problem: Callable[[str], object]) -> Iterator[None]:
    """Run the SCP for a command that retrieves by C-MOVE.

    A port that is in use is no error, since a window may be receiving on it.
    """
    with closing(ReceiverController(workspace, on_problem)) as receiver:
        if any(remote.needs_receiver for remote in remote_nodes(workspace)):
            with suppress(CannotReceiveError):
                receiver.follow_settings()
        yield


def store_received_file(
    workspace: Workspace,
    on_problem: Callable[[str], object],
    content: bytes,
    *,
    is_retrieved: bool = False,
) -> StoreStatus:
    """Import one file, and return the status for its sender.

    With `is_retrieved`, a removed study is not reported here, since the retrieval reports it.
    """
    try:
        result = receive_instance(workspace, content, encoding=fallback_encoding(workspace))
        if not (result.new_studies or result.new_reports):
            _put_on_worklist(workspace, result.studies)
    except Exception as error:
        if isinstance(error, FileError) and error.path.name != DATABASE_NAME:
            on_problem(tr("A file that arrived was refused: {}.").format(error.cause))
            return StoreStatus.NOT_UNDERSTOOD
        problem = (
            tr("A file that arrived could not be stored. {}")
            if is_retrieved
            else tr("A file that arrived could not be stored, and its sender was told so. {}")
        )
        on_problem(problem.format(describe_failure(error)))
        return StoreStatus.OUT_OF_RESOURCES
    for alert in result.alerts:
        on_problem(tr("A file that arrived needs attention: {}.").format(alert))
    for uid in () if is_retrieved else result.removed.values():
        problem = tr("The study {} was sent again. It was removed here, and can be brought back.")
        on_problem(problem.format(uid))
    return StoreStatus.STORED


def _put_on_worklist(workspace: Workspace, study_ids: Collection[int]) -> None:
    """Make unread any prior whose images were sent here, since they are sent to be read."""
    with workspace.db.read() as tx:
        priors = [each for each in study_ids if studies.get_study(tx, each).status is Status.PRIOR]
    if priors:
        with workspace.db.write() as tx:
            worklist.change_status(tx, priors, Status.PRIOR, Status.UNREAD)
