"""This station's receiver, kept in step with its settings."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from hrgr_app.services.pacs.connections import site_peers, this_station
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.interop.network.peers import Retrieval, Station
from hrgr_core.translation import tr

if TYPE_CHECKING:
    from hrgr_core.interop.network.receiver import Receiver


class CannotReceiveError(HrgrError):
    """The receiver is switched on, and could not start."""


class Reception:
    def __init__(self, workspace: Workspace, on_problem: Callable[[str], object]) -> None:
        """`on_problem` hears of callers and files that were turned away, on any thread."""
        self.listening_as: Station | None = None
        self._workspace = workspace
        self._on_problem = on_problem
        self._receiver: Receiver | None = None

    def follow_settings(self) -> None:
        """Starts, restarts or stops. If it cannot start it raises, and can be asked again."""
        station = this_station(self._workspace)
        if station != self.listening_as:
            self.close()
            if station.receives:
                self._start(station)

    def close(self) -> None:
        if self._receiver:
            self._receiver.close()
        self._receiver = self.listening_as = None

    def _start(self, station: Station) -> None:
        from hrgr_app.services.pacs.intake import take_in
        from hrgr_core.interop.network.receiver import Receiver

        store = partial(take_in, self._workspace, self._on_problem)
        try:
            self._receiver = Receiver(station, store, self._on_problem)
        except HrgrError as error:
            raise CannotReceiveError(tr("The receiver cannot start. {}").format(error)) from error
        self.listening_as = station


@contextmanager
def receiving_moves(workspace: Workspace, on_problem: Callable[[str], object]) -> Iterator[None]:
    """For a command that retrieves by C-MOVE. If the port is taken, a window may be receiving."""
    with closing(Reception(workspace, on_problem)) as reception:
        if any(peer.retrieval is Retrieval.MOVE for peer in site_peers(workspace)):
            with suppress(CannotReceiveError):
                reception.follow_settings()
        yield
