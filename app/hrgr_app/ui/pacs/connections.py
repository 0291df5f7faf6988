"""What the department's dialogs have in common."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)
from shiboken6 import isValid

from hrgr_app.jobs.network import NetworkJobs
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.pacs.nodes import (
    local_node,
    remove_remote_node,
    save_local_node,
    save_remote_node,
    verify_remote_node,
)
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.dialogs import TaskDialog, button, choice
from hrgr_app.ui.common.widgets import Table, paragraph, text_label
from hrgr_core.interop.network.nodes import (
    DEFAULT_PORTS,
    AllowedCaller,
    CharacterSet,
    LocalNode,
    NodeKind,
    RemoteNode,
    RetrieveMethod,
)
from hrgr_core.interop.network.transport import Cancellation
from hrgr_core.names import join_list
from hrgr_core.translation import tr

# MERGED forms: What the department's dialogs have in common.
_Result = TypeVar("_Result")


class NetworkDialog(TaskDialog):
    """A peer's answer that comes after a newer question is dropped too."""

    def __init__(
        self, database: TaskQueue, department: NetworkJobs, title: str, parent: QWidget
    ) -> None:
        super().__init__(database, title, parent)
        self._department = department
        self._question: Cancellation | None = None
        self.finished.connect(self.drop_question)

    def ask_peer(
        self, task: Callable[[Cancellation], _Result], on_result: Callable[[_Result], object]
    ) -> None:
        def if_wanted(show: Callable[..., object]) -> Callable[[object], object]:
            return lambda answer: isValid(self) and not question.is_cancelled and show(answer)

        self.drop_question()
        question = self._department.ask(task, if_wanted(on_result), if_wanted(self.warn))
        self._question = question

    def drop_question(self) -> None:
        if self._question:
            self._question.cancel()


def check_box(text: str, is_checked: bool) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(is_checked)
    return box


class PortField(QLineEdit):
    def __init__(self, port: int) -> None:
        super().__init__(str(port))
        self.setValidator(QRegularExpressionValidator("[0-9]{0,5}", self))

    def value(self) -> int:
        return int(self.text() or 0)


# MERGED peer_dialog: One connection to a PACS or a RIS.
class RemoteNodeDialog(NetworkDialog):
    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        department: NetworkJobs,
        peer: RemoteNode,
        parent: QWidget,
        *,
        is_new: bool,
    ) -> None:
        super().__init__(database, department, peer.kind.upper(), parent)
        self._workspace = workspace
        self.setMinimumWidth(560)
        self._kind, self._replacing = peer.kind, None if is_new else peer.name
        self.name, self.host = QLineEdit(peer.name, maxLength=40), QLineEdit(peer.host)
        self.port = PortField(peer.port)
        self.ae_title = QLineEdit(peer.ae_title, maxLength=16)
        self.application, self.facility = QLineEdit(peer.application), QLineEdit(peer.facility)
        ways = {
            RetrieveMethod.GET.value: tr("C-GET (needs no receiver)"),
            RetrieveMethod.MOVE.value: tr("C-MOVE (to this station's receiver)"),
        }
        self.retrieval = choice(ways, peer.retrieval)
        sets = {each.value: each.upper() for each in CharacterSet}
        self.characters = choice(sets, peer.query_characters)
        self.message_characters = choice(sets, peer.message_characters)
        self.tls = check_box(tr("Use T&LS"), peer.uses_tls)
        self.reports = check_box(tr("Send signed &reports here"), peer.takes_reports)
        self.pdf = check_box(tr("Also as a P&DF"), peer.takes_pdf)
        self.annotations = check_box(tr("With their a&nnotations"), peer.takes_annotations)
        unchecked = tr("Send reports &unchecked if it answers no search")
        self.unchecked = check_box(unchecked, peer.sends_unchecked)
        self.unchecked.setToolTip(
            tr(
                "A report could then be filed under the wrong patient. "
                "This choice enters the audit trail."
            )
        )
        for extra in (self.pdf, self.annotations):
            extra.setEnabled(peer.takes_reports)
            self.reports.toggled.connect(extra.setEnabled)
        self.test_button = button(tr("&Test"), self._test)
        self.save_button = button(tr("Save"), self._save, is_default=True)
        self._lay_out()

    def peer(self) -> RemoteNode:
        return RemoteNode(
            name=self.name.text().strip(),
            kind=self._kind,
            host=self.host.text().strip(),
            port=self.port.value(),
            uses_tls=self.tls.isChecked(),
            takes_reports=self.reports.isChecked(),
            ae_title=self.ae_title.text().strip(),
            retrieval=RetrieveMethod(self.retrieval.currentData()),
            query_characters=CharacterSet(self.characters.currentData()),
            takes_pdf=self.pdf.isChecked(),
            takes_annotations=self.annotations.isChecked(),
            sends_unchecked=self.unchecked.isChecked(),
            message_characters=CharacterSet(self.message_characters.currentData()),
            application=self.application.text().strip(),
            facility=self.facility.text().strip(),
        )

    def _lay_out(self) -> None:
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setSpacing(10)
        form.addRow(tr("Na&me"), self.name)
        form.addRow(tr("&Host"), self.host)
        form.addRow(tr("&Port"), self.port)
        if self._kind is NodeKind.PACS:
            form.addRow(tr("Its &AE title"), self.ae_title)
            form.addRow(tr("Retrieve &by"), self.retrieval)
            form.addRow(tr("Search &in"), self.characters)
            boxes = [self.tls, self.reports, self.pdf, self.annotations, self.unchecked]
        else:
            form.addRow(tr("Receiving &application"), self.application)
            form.addRow(tr("Receiving &facility"), self.facility)
            form.addRow(tr("Send &in"), self.message_characters)
            boxes = [self.tls, self.reports]
        for box in boxes:
            form.addRow("", box)
        self.column.addLayout(form)
        note = paragraph("muted")
        note.setText(tr("Only reports that are signed from now on are sent, by any station."))
        self.column.addWidget(note)
        self.column.addWidget(self.outcome, 1)
        cancel = button(tr("Cancel"), self.reject)
        self.add_buttons([self.test_button], [cancel, self.save_button])

    def _test(self) -> None:
        self.tell(tr("Calling…"))
        call = partial(verify_remote_node, self._workspace, self.peer())
        self.ask_peer(call, lambda answer: self.tell(answer, "success"))

    def _save(self) -> None:
        save = partial(save_remote_node, self._workspace, self.peer(), self._replacing)
        self.ask_database(save, lambda _: self.accept())


# MERGED station_dialog: This station's own end: its AE title, its receiver and its certificates.
class LocalNodeDialog(NetworkDialog):
    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        department: NetworkJobs,
        station: LocalNode,
        parent: QWidget,
    ) -> None:
        super().__init__(database, department, "", parent)
        self._workspace = workspace
        self.setWindowTitle(tr("This station"))
        self.setMinimumWidth(620)
        self.ae_title = QLineEdit(station.ae_title, maxLength=16)
        self.receives = check_box(tr("&Receive studies"), station.receives)
        self.address, self.port = QLineEdit(station.address), PortField(station.port)
        self.callers = QPlainTextEdit("\n".join(map(str, station.callers)), tabChangesFocus=True)
        self.callers.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 12)
        self.callers.setPlaceholderText(tr("One a line: TITLE, or TITLE@IP-ADDRESS"))
        self.tls = check_box(tr("Only over T&LS"), station.receives_over_tls)
        self.certificate = QLineEdit(station.certificate)
        self.private_key = QLineEdit(station.private_key)
        self.authority = QLineEdit(station.authority)
        self.save_button = button(tr("Save"), self._save, is_default=True)
        self._form = QFormLayout()
        self._lay_out()

    def station(self) -> LocalNode:
        lines = filter(str.strip, self.callers.toPlainText().splitlines())
        return LocalNode(
            ae_title=self.ae_title.text().strip(),
            receives=self.receives.isChecked(),
            address=self.address.text().strip(),
            port=self.port.value(),
            callers=tuple(map(AllowedCaller.parse, lines)),
            receives_over_tls=self.tls.isChecked(),
            certificate=self.certificate.text().strip(),
            private_key=self.private_key.text().strip(),
            authority=self.authority.text().strip(),
        )

    def _lay_out(self) -> None:
        form = self._form
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setSpacing(8)
        form.addRow(tr("&AE title"), self.ae_title)
        form.addRow(text_label(tr("Receiver"), "heading"))
        form.addRow("", self.receives)
        form.addRow(tr("L&isten at"), self.address)
        self._add_note(tr("127.0.0.1 is this computer only; 0.0.0.0 is the whole network."))
        form.addRow(tr("&Port"), self.port)
        form.addRow(tr("&Callers"), self.callers)
        form.addRow("", self.tls)
        form.addRow(text_label(tr("TLS files (PEM)"), "heading"))
        self._add_file(tr("Certificate"), self.certificate)
        self._add_file(tr("Private key"), self.private_key)
        self._add_file(tr("Authority"), self.authority)
        self._add_note(tr("With an authority, callers too must show a certificate from it."))
        self.column.addLayout(form)
        self.column.addWidget(self.outcome, 1)
        self.add_buttons([], [button(tr("Cancel"), self.reject), self.save_button])

    def _add_note(self, text: str) -> None:
        note = paragraph("caption")
        note.setText(text)
        self._form.addRow("", note)

    def _add_file(self, title: str, field: QLineEdit) -> None:
        def choose() -> None:
            field.setText(QFileDialog.getOpenFileName(self, title, field.text())[0] or field.text())

        field.setAccessibleName(title)
        row = QHBoxLayout()
        row.addWidget(field)
        row.addWidget(button(tr("Choose…"), choose))
        self._form.addRow(title, row)

    def _save(self) -> None:
        save = partial(save_local_node, self._workspace, self.station())
        self.ask_database(save, lambda _: self.accept())


# MERGED connections_dialog: The site's connections, and the way to this station's own settings.
class ConnectionsDialog(NetworkDialog):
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
            RemoteNodeDialog(
                self._workspace, self._database, self._department, peer, self, is_new=True
            )
        )

    def _edit(self) -> None:
        if self.table.selected_rows():
            self._open(
                RemoteNodeDialog(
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
                LocalNodeDialog(self._workspace, self._database, self._department, station, self)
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
