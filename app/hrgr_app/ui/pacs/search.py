"""The PACS search dialog, and retrievals that run while the reader goes on reading."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QGridLayout, QLineEdit, QWidget

from hrgr_app.jobs.network import NetworkJobs
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.pacs.retrieval import (
    RetrieveResult,
    retrieve_priors,
    retrieve_studies,
    search_pacs,
)
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.dialogs import button, choice
from hrgr_app.ui.common.notices import Notifier
from hrgr_app.ui.common.widgets import Table, text_label
from hrgr_app.ui.pacs.connections import NetworkDialog, check_box
from hrgr_core.interop.network.nodes import RemoteNode
from hrgr_core.interop.network.queries import QueryResult, StudyMatch, StudyQuery
from hrgr_core.interop.network.transport import Cancellation
from hrgr_core.translation import tr


class RetrievalController(QObject):
    """Runs retrievals in the background, and reports their outcome."""

    busy_changed = Signal()
    finished = Signal(object, object)
    """Emitted with the token that `retrieve` returned, and a `RetrieveResult`."""
    failed = Signal(str)
    """Emitted with each problem of a retrieval."""

    def __init__(
        self,
        workspace: Workspace,
        events: WorkspaceEvents,
        network: NetworkJobs,
        notifier: Notifier,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._notifier = notifier
        self._workspace = workspace
        self._events = events
        self._network = network
        self._running: list[Cancellation] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._running)

    def retrieve(self, node: RemoteNode, uids: Sequence[str]) -> object:
        """Start retrieving studies, and return a token by which to know their `finished`."""

        def announce(result: RetrieveResult) -> None:
            self._notifier.show_status(tr("Studies retrieved: {}.").format(len(result.studies)))

        return self._start(partial(retrieve_studies, self._workspace, node, uids), announce)

    def retrieve_priors(self, study_id: int, patient: str) -> None:
        """Start retrieving priors. The outcome names the patient, who may no longer be open."""
        run = partial(retrieve_priors, self._workspace, study_id)
        self._start(run, partial(self._announce_priors, patient))

    def stop(self) -> None:
        """Cancel every retrieval."""
        for request in self._running:
            request.cancel()

    def _start(
        self,
        run: Callable[[Cancellation], RetrieveResult],
        announce: Callable[[RetrieveResult], None],
    ) -> Cancellation:
        def finish(result: RetrieveResult) -> None:
            self._running.remove(request)
            self._events.look_for_changes()
            if request.is_cancelled:
                self._notifier.show_status(tr("The retrieval was stopped."))
            else:
                announce(result)
                for problem in result.problems:
                    self.failed.emit(problem)
            self.busy_changed.emit()
            self.finished.emit(request, result)

        request = self._network.ask(
            run, finish, lambda failure: finish(RetrieveResult(problems=[failure])), is_long=True
        )
        self._running.append(request)
        self.busy_changed.emit()
        return request

    def _announce_priors(self, patient: str, result: RetrieveResult) -> None:
        if result.studies:
            text = tr("Priors fetched for {}: {}.")
            self._notifier.show_status(text.format(patient, len(result.studies)))
        elif not result.problems:
            text = tr("The PACS has no earlier X-ray under the ID and issuer of {}.")
            self._notifier.show_status(text.format(patient))


class SearchDialog(NetworkDialog):
    """Searches a PACS, and retrieves the studies that the user selects."""

    study_chosen = Signal(int)
    """Emitted with a retrieved study's id, but only while open, lest a reader's patient change."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        network: NetworkJobs,
        retrievals: RetrievalController,
        parent: QWidget,
    ) -> None:
        super().__init__(workspace, database, network, tr("Search the PACS"), parent)
        self.resize(1060, 580)
        self._retrievals = retrievals
        self._archives = {node.name: node for node in network.status.archives}
        self._found: list[tuple[RemoteNode, StudyMatch]] = []
        self._awaited: object = None
        self.archive = choice({name: name for name in self._archives}, next(iter(self._archives)))
        self.name, self.patient_id, self.accession = QLineEdit(), QLineEdit(), QLineEdit()
        periods = {
            "": tr("Any date"),
            "0": tr("Today"),
            "1": tr("Since yesterday"),
            "6": tr("The last 7 days"),
            "29": tr("The last 30 days"),
        }
        self.period = choice(periods, "")
        self.radiographs_only = check_box(tr("&X-rays only"), True)
        self.search_button = button(tr("&Search"), self._search, is_default=True)
        self.retrieve_button = button(tr("&Retrieve"), self._retrieve)
        self.table = Table()
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self._lay_out()
        self.table.itemSelectionChanged.connect(self._enable)
        self.table.itemActivated.connect(self._retrieve)
        retrievals.finished.connect(self._on_retrieved)
        self._enable()
        self.name.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Ignore Return in the table, where it retrieves and must not also search again."""
        if not (self.table.hasFocus() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        fields: dict[str, QWidget] = {
            tr("&Name"): self.name,
            tr("Patient &ID"): self.patient_id,
            tr("&Accession"): self.accession,
            tr("&Date"): self.period,
            tr("&PACS"): self.archive,
        }
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        for column, (title, field) in enumerate(fields.items()):
            label = text_label(title, "muted")
            label.setBuddy(field)
            grid.addWidget(label, 0, column)
            grid.addWidget(field, 1, column)
        grid.addWidget(self.radiographs_only, 1, len(fields))
        grid.addWidget(self.search_button, 1, len(fields) + 1)
        self.column.addLayout(grid)
        columns = {
            tr("Patient"): 24,
            tr("ID"): 16,
            tr("Born"): 10,
            tr("Performed"): 15,
            tr("Modality"): 8,
            tr("Description"): 0,
            tr("Accession"): 16,
        }
        self.table.set_columns(tr("Studies in the PACS"), columns)
        self.column.addWidget(self.table, 1)
        self.column.addWidget(self.outcome)
        self.add_buttons([], [button(tr("Close"), self.reject), self.retrieve_button])

    def _search(self) -> None:
        days, today = self.period.currentData(), datetime.now().astimezone().date()
        query = StudyQuery(
            name=self.name.text(),
            patient_id=self.patient_id.text().strip(),
            accession=self.accession.text().strip(),
            since=today - timedelta(days=int(days)) if days else None,
            radiographs_only=self.radiographs_only.isChecked(),
        )
        node = self._archives[self.archive.currentData()]
        self.table.clear()
        self.tell(tr("Searching…"))
        ask = partial(search_pacs, self._workspace, node, query)
        self.ask_remote_node(ask, partial(self._show, node))

    def _show(self, node: RemoteNode, result: QueryResult) -> None:
        self._found = [(node, study) for study in result.studies]
        for study in result.studies:
            self.table.add_row(
                study.name,
                f"{study.patient_id} ({study.issuer})" if study.issuer else study.patient_id,
                str(study.birth_date or ""),
                study.performed,
                " ".join(study.modalities),
                study.description,
                study.accession,
            )
        count = len(result.studies)
        if result.is_cut_short:
            text = tr("There are more studies than these {}; narrow the search.")
            self.tell(text.format(count), "warning")
        else:
            self.tell(tr("Studies found: {}.").format(count))
        if count:
            self.table.go_to(0)

    def _enable(self) -> None:
        self.retrieve_button.setEnabled(bool(self.table.selected_rows()) and not self._awaited)

    def _retrieve(self) -> None:
        if self.retrieve_button.isEnabled():
            chosen = [self._found[row] for row in self.table.selected_rows()]
            self._awaited = self._retrievals.retrieve(chosen[0][0], [s.uid for _, s in chosen])
            self.tell(tr("Retrieving… You can close this and go on reading."))
            self._enable()

    def _on_retrieved(self, request: object, result: RetrieveResult) -> None:
        if request is not self._awaited or not self.isVisible():
            return
        self._awaited = None
        self._enable()
        if result.problems:
            self.warn(" ".join(result.problems[:3]))
        elif result.studies:
            self.accept()
            self.study_chosen.emit(result.studies[0])
