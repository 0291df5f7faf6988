"""The site's connections, and the way to this station's own settings."""

from functools import partial

from PySide6.QtWidgets import QDialog, QHBoxLayout, QWidget

from hrgr_app.jobs.network import NetworkJobs
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.pacs.nodes import local_node, remove_remote_node, verify_remote_node
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.dialogs import button
from hrgr_app.ui.common.widgets import Table, paragraph, text_label
from hrgr_app.ui.pacs.forms import DepartmentDialog
from hrgr_app.ui.pacs.peer_dialog import PeerDialog
from hrgr_app.ui.pacs.station_dialog import StationDialog
from hrgr_core.interop.network.nodes import DEFAULT_PORTS, LocalNode, NodeKind, RemoteNode
from hrgr_core.names import join_list
from hrgr_core.translation import tr


class ConnectionsDialog(DepartmentDialog):
    def __init__(
        self, workspace: Workspace, database: TaskQueue, department: NetworkJobs, parent: QWidget
    ) -> None:
        super().__init__(database, department, "", parent)
        self._workspace = workspace
        self.setWindowTitle(tr("Connections"))
        self.resize(820, 500)
        self._peers: tuple[RemoteNode, ...] = ()
        self.table = Table()
        columns = {tr("Connection"): 16, tr("Kind"): 6, tr("Address"): 0}
        self.table.set_columns(tr("Connections"), columns | {tr("Reports go as"): 22})
        self.add_pacs = button(tr("Add a &PACS…"), partial(self._add, NodeKind.PACS))
        self.add_ris = button(tr("Add a R&IS…"), partial(self._add, NodeKind.RIS))
        self.test_button = button(tr("&Test"), self._test)
        self.edit_button = button(tr("&Edit…"), self._edit)
        self.remove_button = button(tr("&Remove"), self._confirm_removal)
        self.station_button = button(tr("&Set up…"), self._set_up_station)
        self.receiver = paragraph()
        self._lay_out()
        self.table.itemSelectionChanged.connect(self._on_selected)
        self.table.itemActivated.connect(self._edit)
        department.changed.connect(self._show)
        self._show()

    def _lay_out(self) -> None:
        self.column.addWidget(text_label(tr("For everyone in this workspace"), "heading"))
        self.column.addWidget(self.table, 1)
        of_one = [self.test_button, self.edit_button, self.remove_button]
        self.add_buttons([self.add_pacs, self.add_ris], of_one)
        self.column.addWidget(self.outcome)
        self.column.addWidget(text_label(tr("This station"), "heading"))
        row = QHBoxLayout()
        row.addWidget(self.receiver, 1)
        row.addWidget(self.station_button)
        self.column.addLayout(row)
        self.column.addSpacing(10)
        self.add_buttons([], [button(tr("Close"), self.reject)])

    def _show(self) -> None:
        situation = self._department.situation
        if station := situation.listening_as:
            words = tr("Receiving as {} at {}, port {}, from {}.")
            callers = join_list([str(caller) for caller in station.callers])
            self.receiver.setText(
                words.format(station.ae_title, station.address, station.port, callers)
            )
        else:
            self.receiver.setText(situation.receiver_failure or tr("The receiver is off."))
        if situation.peers != self._peers:
            is_longer = 0 < len(self._peers) < len(situation.peers)
            row = len(self._peers) if is_longer else next(iter(self.table.selected_rows()), 0)
            self.table.clear()
            self._peers = situation.peers
            for peer in self._peers:
                self.table.add_row(peer.name, peer.kind.upper(), peer.address, self._forms(peer))
            self.table.go_to(row)
        self._enable()

    def _forms(self, peer: RemoteNode) -> str:
        if not peer.takes_reports:
            return tr("Not sent")
        if peer.kind is NodeKind.RIS:
            return "HL7"
        extras = {"PDF": peer.takes_pdf, tr("annotations"): peer.takes_annotations}
        return join_list(["SR", *(name for name, is_on in extras.items() if is_on)])

    def _selected(self) -> RemoteNode:
        return self._peers[self.table.selected_rows()[0]]

    def _on_selected(self) -> None:
        self.drop_question()
        self.tell("")
        self._enable()

    def _enable(self) -> None:
        for each in (self.test_button, self.edit_button, self.remove_button):
            each.setEnabled(bool(self.table.selected_rows()))

    def _add(self, kind: NodeKind) -> None:
        peer = RemoteNode(name=kind.upper(), kind=kind, host="", port=DEFAULT_PORTS[kind])
        self._open(
            PeerDialog(self._workspace, self._database, self._department, peer, self, is_new=True)
        )

    def _edit(self) -> None:
        if self.table.selected_rows():
            self._open(
                PeerDialog(
                    self._workspace,
                    self._database,
                    self._department,
                    self._selected(),
                    self,
                    is_new=False,
                )
            )

    def _set_up_station(self) -> None:
        def open_on(station: LocalNode) -> None:
            self._open(
                StationDialog(self._workspace, self._database, self._department, station, self)
            )

        self.ask_database(partial(local_node, self._workspace), open_on)

    def _open(self, dialog: QDialog) -> None:
        dialog.accepted.connect(self._department.look)
        dialog.open()

    def _test(self) -> None:
        self.tell(tr("Calling…"))
        call = partial(verify_remote_node, self._workspace, self._selected())
        self.ask_peer(call, lambda answer: self.tell(answer, "success"))

    def _confirm_removal(self) -> None:
        name = self._selected().name
        question = tr("Remove {} for every station of this workspace?").format(name)
        remove = partial(remove_remote_node, self._workspace, name)
        run = partial(self.ask_database, remove, lambda _: self._department.look())
        self.confirm(question, tr("Remove"), run)
