"""Retrieving studies and priors while the reader goes on reading."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from hrgr_app.jobs.network import NetworkJobs
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.pacs.retrieval import RetrieveResult
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.notices import Notifier
from hrgr_core.interop.network.nodes import RemoteNode
from hrgr_core.interop.network.transport import Cancellation
from hrgr_core.translation import tr


class Retrievals(QObject):
    busy_changed = Signal()
    finished = Signal(object, object)
    """What `retrieve` returned, and a `RetrieveResult`."""
    failed = Signal(str)

    def __init__(
        self,
        workspace: Workspace,
        events: WorkspaceEvents,
        department: NetworkJobs,
        notifier: Notifier,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._notifier = notifier
        self._workspace = workspace
        self._events = events
        self._department = department
        self._running: list[Cancellation] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    def retrieve(self, peer: RemoteNode, uids: Sequence[str]) -> object:
        def run(cancellation: Cancellation) -> RetrieveResult:
            from hrgr_app.services.pacs.retrieval import retrieve_studies

            return retrieve_studies(self._workspace, peer, uids, cancellation)

        def tell(fetched: RetrieveResult) -> None:
            self._notifier.show_status(tr("Studies retrieved: {}.").format(len(fetched.studies)))

        return self._start(run, tell)

    def fetch_priors(self, study_id: int, patient: str) -> None:
        """The outcome names the patient, since another may be open by then."""

        def run(cancellation: Cancellation) -> RetrieveResult:
            from hrgr_app.services.pacs.retrieval import retrieve_priors

            return retrieve_priors(self._workspace, study_id, cancellation)

        self._start(run, partial(self._tell_of_priors, patient))

    def stop(self) -> None:
        for request in self._running:
            request.cancel()

    def _start(
        self, run: Callable[[Cancellation], RetrieveResult], tell: Callable[[RetrieveResult], None]
    ) -> Cancellation:
        def finish(fetched: RetrieveResult) -> None:
            self._running.remove(request)
            self._events.look_for_changes()
            if request.is_cancelled:
                self._notifier.show_status(tr("The retrieval was stopped."))
            else:
                tell(fetched)
                for problem in fetched.problems:
                    self.failed.emit(problem)
            self.busy_changed.emit()
            self.finished.emit(request, fetched)

        request = self._department.ask(
            run, finish, lambda failure: finish(RetrieveResult(problems=[failure])), is_long=True
        )
        self._running.append(request)
        self.busy_changed.emit()
        return request

    def _tell_of_priors(self, patient: str, fetched: RetrieveResult) -> None:
        if fetched.studies:
            words = tr("Earlier studies fetched for {}: {}.")
            self._notifier.show_status(words.format(patient, len(fetched.studies)))
        elif not fetched.problems:
            words = tr("The PACS has no earlier X-ray under the ID and issuer of {}.")
            self._notifier.show_status(words.format(patient))
