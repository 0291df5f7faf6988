"""Filing what arrives over the network, and telling its sender the truth about it."""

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
from hrgr_core.interop.network.association import StoreStatus
from hrgr_core.interop.network.nodes import LocalNode, RetrieveMethod
from hrgr_core.translation import tr
from hrgr_db import studies, worklist
from hrgr_db.records import Status

if TYPE_CHECKING:
    from hrgr_core.interop.network.storage_scp import StorageScp


# MERGED intake: Filing what arrives over the network, and telling its sender the truth about it.
def store_received_file(
    workspace: Workspace,
    on_problem: Callable[[str], object],
    content: bytes,
    *,
    is_asked_for: bool = False,
) -> StoreStatus:
    """Store one file. With `is_asked_for`, the retrieval itself tells of a removed study."""
    try:
        result = receive_instance(workspace, content, encoding=fallback_encoding(workspace))
        if not (result.new_studies or result.new_reports):
            _put_on_worklist(workspace, result.studies)
    except Exception as error:
        if isinstance(error, FileError) and error.path.name != DATABASE_NAME:
            on_problem(tr("A file that arrived was refused: {}.").format(error.cause))
            return StoreStatus.NOT_UNDERSTOOD
        words = tr("A file that arrived could not be stored, and its sender was told so. {}")
        on_problem(words.format(describe_failure(error)))
        return StoreStatus.OUT_OF_RESOURCES
    for alert in result.alerts:
        on_problem(tr("A file that arrived needs attention: {}.").format(alert))
    for uid in () if is_asked_for else result.removed.values():
        words = tr("The study {} was sent again. It was removed here, and can be brought back.")
        on_problem(words.format(uid))
    return StoreStatus.STORED


def _put_on_worklist(workspace: Workspace, study_ids: Collection[int]) -> None:
    """A prior whose images are now sent here is sent to be read."""
    with workspace.db.read() as tx:
        priors = [each for each in study_ids if studies.get_study(tx, each).status is Status.PRIOR]
    if priors:
        with workspace.db.write() as tx:
            worklist.change_status(tx, priors, Status.PRIOR, Status.UNREAD)


# MERGED receiving: This station's receiver, kept in step with its settings.
class CannotReceiveError(HrgrError):
    """The receiver is switched on, and could not start."""


class ReceiverController:
    def __init__(self, workspace: Workspace, on_problem: Callable[[str], object]) -> None:
        """`on_problem` hears of callers and files that were turned away, on any thread."""
        self.listening_as: LocalNode | None = None
        self._workspace = workspace
        self._on_problem = on_problem
        self._receiver: StorageScp | None = None

    def follow_settings(self) -> None:
        """Starts, restarts or stops. If it cannot start it raises, and can be asked again."""
        station = local_node(self._workspace)
        if station != self.listening_as:
            self.close()
            if station.receives:
                self._start(station)

    def close(self) -> None:
        if self._receiver:
            self._receiver.close()
        self._receiver = self.listening_as = None

    def _start(self, station: LocalNode) -> None:
        pass
        from hrgr_core.interop.network.storage_scp import StorageScp

        store = partial(store_received_file, self._workspace, self._on_problem)
        try:
            self._receiver = StorageScp(station, store, self._on_problem)
        except HrgrError as error:
            raise CannotReceiveError(tr("The receiver cannot start. {}").format(error)) from error
        self.listening_as = station


@contextmanager
def move_destination(workspace: Workspace, on_problem: Callable[[str], object]) -> Iterator[None]:
    """For a command that retrieves by C-MOVE. If the port is taken, a window may be receiving."""
    with closing(ReceiverController(workspace, on_problem)) as reception:
        if any(peer.retrieval is RetrieveMethod.MOVE for peer in remote_nodes(workspace)):
            with suppress(CannotReceiveError):
                reception.follow_settings()
        yield
