"""Retrieving studies and priors while the reader goes on reading."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QGridLayout, QLineEdit, QWidget

from hrgr_app.jobs.network import NetworkJobs
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.pacs.retrieval import RetrieveResult
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.dialogs import button, choice
from hrgr_app.ui.common.notices import Notifier
from hrgr_app.ui.common.widgets import Table, text_label
from hrgr_app.ui.pacs.connections import NetworkDialog, check_box
from hrgr_core.interop.network.dimse import QueryResult, StudyMatch, StudyQuery
from hrgr_core.interop.network.nodes import RemoteNode
from hrgr_core.interop.network.transport import Cancellation
from hrgr_core.translation import tr


# MERGED retrievals: Retrieving studies and priors while the reader goes on reading.
class RetrievalController(QObject):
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


# MERGED search_dialog: Searching a PACS, and retrieving what is found.
class SearchDialog(NetworkDialog):
    study_chosen = Signal(int)
    """Only while the dialog is open, so that no patient is swapped under a reader."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        department: NetworkJobs,
        retrievals: RetrievalController,
        parent: QWidget,
    ) -> None:
        super().__init__(database, department, "", parent)
        self._workspace = workspace
        self.setWindowTitle(tr("Search the PACS"))
        self.resize(1060, 580)
        self._retrievals = retrievals
        self._archives = {peer.name: peer for peer in department.situation.archives}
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
        self.films_only = check_box(tr("&X-rays only"), True)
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
        """In the table Return retrieves, and must not search again too."""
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
        grid.addWidget(self.films_only, 1, len(fields))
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
        search = StudyQuery(
            name=self.name.text(),
            patient_id=self.patient_id.text().strip(),
            accession=self.accession.text().strip(),
            since=today - timedelta(days=int(days)) if days else None,
            radiographs_only=self.films_only.isChecked(),
        )
        peer = self._archives[self.archive.currentData()]
        self.table.clear()
        self.tell(tr("Searching…"))
        ask = partial(_search, self._workspace, peer, search)
        self.ask_peer(ask, partial(self._show, peer))

    def _show(self, peer: RemoteNode, result: QueryResult) -> None:
        self._found = [(peer, study) for study in result.studies]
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
            words = tr("There are more studies than these {}; narrow the search.")
            self.tell(words.format(count), "warning")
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

    def _on_retrieved(self, request: object, fetched: RetrieveResult) -> None:
        if request is not self._awaited or not self.isVisible():
            return
        self._awaited = None
        self._enable()
        if fetched.problems:
            self.warn(" ".join(fetched.problems[:3]))
        elif fetched.studies:
            self.accept()
            self.study_chosen.emit(fetched.studies[0])


def _search(
    workspace: Workspace, peer: RemoteNode, search: StudyQuery, cancellation: Cancellation
) -> QueryResult:
    # Here, so that pynetdicom is loaded off the window's thread.
    from hrgr_app.services.pacs.retrieval import search_pacs

    return search_pacs(workspace, peer, search, cancellation)
