"""The dialogs that set up the site's remote nodes (PACS and RIS) and this station's local node."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFileDialog,
    QFormLayout,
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
from hrgr_app.services.pacs.secrets import keep_secret, secret_of
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import hbox
from hrgr_app.ui.common.dialogs import TaskDialog, button, choice
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import Table, paragraph, text_label
from hrgr_core.errors import HrgrError
from hrgr_core.interop.network.nodes import (
    DEFAULT_PORTS,
    AllowedCaller,
    CharacterSet,
    LocalNode,
    Login,
    NodeKind,
    RemoteNode,
    RetrieveMethod,
)
from hrgr_core.interop.network.transport import Cancellation
from hrgr_core.names import join_list
from hrgr_core.translation import tr

_Result = TypeVar("_Result")
_DIMSE, _DICOMWEB = "dimse", "dicomweb"


class NetworkDialog(TaskDialog):
    """A dialog that asks a remote node in the background, one request at a time."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        network: NetworkJobs,
        title: str,
        parent: QWidget,
    ) -> None:
        super().__init__(database, title, parent)
        self._workspace, self._network = workspace, network
        self._request: Cancellation | None = None
        self.finished.connect(self.cancel_request)

    def ask_remote_node(
        self, task: Callable[[Cancellation], _Result], on_result: Callable[[_Result], object]
    ) -> None:
        """Start a request, and cancel any earlier one, whose result is then dropped."""

        def if_wanted(show: Callable[..., object]) -> Callable[[object], object]:
            return lambda answer: isValid(self) and not request.is_cancelled and show(answer)

        self.cancel_request()
        request = self._network.ask(task, if_wanted(on_result), if_wanted(self.warn))
        self._request = request

    def test_node(self, node: RemoteNode, secret: str = "") -> None:
        self.tell(tr("Testing…"))
        verify = partial(verify_remote_node, self._workspace, node, secret=secret)
        self.ask_remote_node(verify, lambda answer: self.tell(answer, "success"))

    def cancel_request(self) -> None:
        if self._request:
            self._request.cancel()


class ConnectionsDialog(NetworkDialog):
    """Lists the remote nodes and the receiver's state, and opens the dialogs that edit them."""

    def __init__(
        self, workspace: Workspace, database: TaskQueue, network: NetworkJobs, parent: QWidget
    ) -> None:
        super().__init__(workspace, database, network, tr("Connections"), parent)
        self._services = workspace, database, network
        self.resize(820, 500)
        self._nodes: tuple[RemoteNode, ...] = ()
        self.table = Table()
        columns = {tr("Connection"): 16, tr("Kind"): 6, tr("Address"): 0}
        self.table.set_columns(tr("Connections"), columns | {tr("Reports sent as"): 22})
        self.add_pacs = button(tr("Add a &PACS…"), partial(self._add, NodeKind.PACS))
        self.add_ris = button(tr("Add a R&IS…"), partial(self._add, NodeKind.RIS))
        self.test_button = button(tr("&Test"), lambda: self.test_node(self._selected()))
        self.edit_button = button(tr("&Edit…"), self._edit)
        self.remove_button = button(tr("&Remove"), self._confirm_removal)
        self.local_node_button = button(tr("&Set up…"), self._edit_local_node)
        self.receiver = paragraph()
        self.warning = paragraph()
        self.warning.setStyleSheet(f"color: {colour('warning').name()};")
        self._lay_out()
        self.table.itemSelectionChanged.connect(self._on_selected)
        self.table.itemActivated.connect(self._edit)
        network.changed.connect(self._show)
        self._show()

    def _lay_out(self) -> None:
        self.column.addWidget(text_label(tr("For everyone in this workspace"), "heading"))
        self.column.addWidget(self.table, 1)
        for_selection = [self.test_button, self.edit_button, self.remove_button]
        self.add_buttons([self.add_pacs, self.add_ris], for_selection)
        self.column.addWidget(self.warning)
        self.warning.hide()
        self.column.addWidget(self.outcome)
        self.column.addWidget(text_label(tr("This station"), "heading"))
        self.column.addLayout(hbox((self.receiver, 1), self.local_node_button))
        self.column.addSpacing(10)
        self.add_buttons([], [button(tr("Close"), self.reject)])

    def _show(self) -> None:
        status = self._network.status
        if local := status.listening_as:
            text = tr("Receiving as {} at {}, port {}, from {}.")
            callers = join_list([str(caller) for caller in local.callers])
            self.receiver.setText(text.format(local.ae_title, local.address, local.port, callers))
        else:
            self.receiver.setText(status.receiver_failure or tr("The receiver is off."))
        if status.nodes != self._nodes:
            is_longer = 0 < len(self._nodes) < len(status.nodes)
            row = len(self._nodes) if is_longer else next(iter(self.table.selected_rows()), 0)
            self.table.clear()
            self._nodes = status.nodes
            for node in self._nodes:
                self.table.add_row(node.name, node.kind.upper(), node.address, self._formats(node))
            self.table.go_to(row)
        self._enable()

    def _formats(self, node: RemoteNode) -> str:
        if not node.takes_reports:
            return tr("Not sent")
        if node.kind is NodeKind.RIS:
            return "HL7"
        extras = {"PDF": node.takes_pdf, tr("annotations"): node.takes_annotations}
        return join_list(["SR", *(name for name, is_on in extras.items() if is_on)])

    def _selected(self) -> RemoteNode:
        return self._nodes[self.table.selected_rows()[0]]

    def _on_selected(self) -> None:
        self.cancel_request()
        self.tell("")
        self._enable()

    def _enable(self) -> None:
        for each in (self.test_button, self.edit_button, self.remove_button):
            each.setEnabled(bool(self.table.selected_rows()))

    def _add(self, kind: NodeKind) -> None:
        node = RemoteNode(name=kind.upper(), kind=kind, host="", port=DEFAULT_PORTS[kind])
        self._edit_remote_node(node, is_new=True)

    def _edit(self) -> None:
        if self.table.selected_rows():
            self._edit_remote_node(self._selected(), is_new=False)

    def _edit_remote_node(self, node: RemoteNode, *, is_new: bool) -> None:
        dialog = RemoteNodeDialog(*self._services, node, self, is_new=is_new)
        dialog.warned.connect(self._set_warning)
        self._open(dialog)

    def _set_warning(self, warning: str) -> None:
        """Show a warning, which stays while the table fills and its selection moves."""
        self.warning.setText(warning)
        self.warning.setVisible(bool(warning))

    def _edit_local_node(self) -> None:
        self.ask_database(
            partial(local_node, self._workspace),
            lambda local: self._open(LocalNodeDialog(*self._services, local, self)),
        )

    def _open(self, dialog: QDialog) -> None:
        dialog.accepted.connect(self._network.refresh)
        dialog.open()

    def _confirm_removal(self) -> None:
        name = self._selected().name
        question = tr("Remove {} for every station of this workspace?").format(name)
        remove = partial(remove_remote_node, self._workspace, name)
        run = partial(self.ask_database, remove, lambda _: self._network.refresh())
        self.confirm(question, tr("Remove"), run)


class RemoteNodeDialog(NetworkDialog):
    """Edits and tests the connection to one PACS or RIS."""

    warned = Signal(str)
    """Emitted on saving, with a warning about the password or token, or with ""."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        network: NetworkJobs,
        node: RemoteNode,
        parent: QWidget,
        *,
        is_new: bool,
    ) -> None:
        super().__init__(workspace, database, network, node.kind.upper(), parent)
        self.setMinimumWidth(560)
        self._kind, self._replacing = node.kind, None if is_new else node.name
        self.name, self.host = QLineEdit(node.name, maxLength=40), QLineEdit(node.host)
        self.port = _PortField(DEFAULT_PORTS[node.kind] if node.uses_dicomweb else node.port)
        protocols = {_DIMSE: tr("DIMSE (host, port and AE title)"), _DICOMWEB: tr("DICOMweb (URL)")}
        self.protocol = choice(protocols, _DICOMWEB if node.uses_dicomweb else _DIMSE)
        self.url = QLineEdit(node.url if node.uses_dicomweb else "")
        self.url.setPlaceholderText(tr("Such as https://pacs.example.org/dicom-web"))
        self._unencrypted = paragraph(
            "caption", tr("With http://, patient data crosses the network unencrypted.")
        )
        logins = {
            Login.NONE.value: tr("Nothing, or this station's certificate"),
            Login.PASSWORD.value: tr("A user name and password"),
            Login.TOKEN.value: tr("A bearer token"),
        }
        self.login, self.user = choice(logins, node.login), QLineEdit(node.user)
        self.secret = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        if node.needs_secret:
            self.secret.setPlaceholderText(tr("Leave empty to keep this station's present one"))
        self._secret_note = paragraph(
            "caption",
            tr("It stays in this computer's keyring. Enter it at each other station too."),
        )
        self.ae_title = QLineEdit(node.ae_title, maxLength=16)
        self.application, self.facility = QLineEdit(node.application), QLineEdit(node.facility)
        methods = {
            RetrieveMethod.GET.value: tr("C-GET (needs no receiver)"),
            RetrieveMethod.MOVE.value: tr("C-MOVE (to this station's receiver)"),
        }
        self.retrieval = choice(methods, node.retrieval)
        character_sets = {each.value: each.upper() for each in CharacterSet}
        self.characters = choice(character_sets, node.query_characters)
        self.message_characters = choice(character_sets, node.message_characters)
        self.tls = check_box(tr("Use T&LS"), node.uses_tls)
        self.reports = check_box(tr("Send signed &reports here"), node.takes_reports)
        self.preliminary = check_box(tr("Prel&iminary reports too"), node.takes_preliminary)
        self.pdf = check_box(tr("Also as a P&DF"), node.takes_pdf)
        self.annotations = check_box(tr("With their a&nnotations"), node.takes_annotations)
        unchecked = tr("Send reports &even if this PACS cannot confirm the patient")
        self.unchecked = check_box(unchecked, node.sends_unchecked)
        self.unchecked.setToolTip(
            tr(
                "A report could then be filed under the wrong patient. "
                "This choice enters the audit trail."
            )
        )
        for extra in (self.preliminary, self.pdf, self.annotations):
            extra.setEnabled(node.takes_reports)
            self.reports.toggled.connect(extra.setEnabled)
        self.test_button = button(tr("&Test"), partial(self._with_node, self.test_node))
        save = partial(self._with_node, self._save)
        self.save_button = button(tr("Save"), save, is_default=True)
        self._form = QFormLayout()
        self._lay_out()

    def node(self) -> RemoteNode:
        """Return the settings that the fields now hold. Raise HrgrError if the URL is invalid."""
        node = RemoteNode(
            name=self.name.text().strip(),
            kind=self._kind,
            host=self.host.text().strip(),
            port=self.port.value(),
            uses_tls=self.tls.isChecked(),
            takes_reports=self.reports.isChecked(),
            takes_preliminary=self.preliminary.isChecked(),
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
        if self.protocol.currentData() == _DIMSE:
            return node
        login = Login(self.login.currentData())
        user = self.user.text().strip() if login is Login.PASSWORD else ""
        return replace(node.at_url(self.url.text()), login=login, user=user)

    def _lay_out(self) -> None:
        form = self._form
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setSpacing(10)
        form.addRow(tr("Na&me"), self.name)
        if self._kind is NodeKind.PACS:
            self._add_dicomweb_rows()
        form.addRow(tr("&Host"), self.host)
        form.addRow(tr("&Port"), self.port)
        if self._kind is NodeKind.PACS:
            form.addRow(tr("Its &AE title"), self.ae_title)
            form.addRow(tr("Retrieve &by"), self.retrieval)
            form.addRow(tr("&Character set"), self.characters)
            extras = [self.pdf, self.annotations, self.unchecked]
        else:
            form.addRow(tr("Receiving &application"), self.application)
            form.addRow(tr("Receiving &facility"), self.facility)
            form.addRow(tr("&Character set"), self.message_characters)
            extras = []
        for box in (self.tls, self.reports, self.preliminary, *extras):
            form.addRow("", box)
        self.column.addLayout(form)
        note = paragraph(
            "muted", tr("Only reports that are signed from now on are sent, by any station.")
        )
        self.column.addWidget(note)
        self.column.addWidget(self.outcome, 1)
        cancel = button(tr("Cancel"), self.reject)
        self.add_buttons([self.test_button], [cancel, self.save_button])
        if self._kind is NodeKind.PACS:
            self._show_rows()

    def _add_dicomweb_rows(self) -> None:
        form = self._form
        form.addRow(tr("Pr&otocol"), self.protocol)
        form.addRow(tr("&URL"), self.url)
        form.addRow("", self._unencrypted)
        form.addRow(tr("Si&gn in with"), self.login)
        form.addRow(tr("U&ser name"), self.user)
        form.addRow(tr("Pass&word or token"), self.secret)
        form.addRow("", self._secret_note)
        self.protocol.currentIndexChanged.connect(self._show_rows)
        self.login.currentIndexChanged.connect(self._show_rows)
        self.url.textChanged.connect(self._show_rows)

    def _show_rows(self) -> None:
        """Show the rows that belong to the chosen protocol and way of signing in."""
        is_web = self.protocol.currentData() == _DICOMWEB
        login = Login(self.login.currentData()) if is_web else Login.NONE
        dimse = (self.host, self.port, self.ae_title, self.retrieval, self.characters, self.tls)
        rows: dict[QWidget, bool] = {
            **dict.fromkeys(dimse, not is_web),
            **dict.fromkeys((self.url, self.login), is_web),
            self._unencrypted: is_web and self.url.text().strip().lower().startswith("http:"),
            self.user: login is Login.PASSWORD,
            **dict.fromkeys((self.secret, self._secret_note), login is not Login.NONE),
        }
        for field, is_shown in rows.items():
            self._form.setRowVisible(field, is_shown)

    def _with_node(self, act: Callable[[RemoteNode, str], None]) -> None:
        """Pass the settings and the typed secret to `act`, or else say what is wrong with them."""
        try:
            node = self.node()
        except HrgrError as error:
            self.warn(str(error))
        else:
            act(node, self.secret.text() if node.needs_secret else "")

    def _save(self, node: RemoteNode, secret: str) -> None:
        workspace, replacing = self._workspace, self._replacing

        def save() -> str:
            save_remote_node(workspace, node, replacing)
            if secret:
                return keep_secret(node, secret)
            missing = tr(
                "{} needs a password or token, which has not been entered at this station. "
                "Enter it with Department > Sign in to the PACS."
            )
            return missing.format(node.name) if node.needs_secret and not secret_of(node) else ""

        self.ask_database(save, self._on_saved)

    def _on_saved(self, warning: str) -> None:
        self.warned.emit(warning)
        self.accept()


class LocalNodeDialog(NetworkDialog):
    """Edits this station's AE title, receiver and TLS files."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        network: NetworkJobs,
        local: LocalNode,
        parent: QWidget,
    ) -> None:
        super().__init__(workspace, database, network, tr("This station"), parent)
        self.setMinimumWidth(620)
        self.ae_title = QLineEdit(local.ae_title, maxLength=16)
        self.receives = check_box(tr("&Receive studies"), local.receives)
        self.address, self.port = QLineEdit(local.address), _PortField(local.port)
        self.callers = QPlainTextEdit("\n".join(map(str, local.callers)), tabChangesFocus=True)
        self.callers.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 12)
        self.callers.setPlaceholderText(tr("One a line: TITLE, or TITLE@IP-ADDRESS"))
        self.tls = check_box(tr("Only over T&LS"), local.receives_over_tls)
        self.certificate = QLineEdit(local.certificate)
        self.private_key = QLineEdit(local.private_key)
        self.authority = QLineEdit(local.authority)
        self.save_button = button(tr("Save"), self._save, is_default=True)
        self._form = QFormLayout()
        self._lay_out()

    def node(self) -> LocalNode:
        """Return the settings that the fields now hold."""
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
        form.addRow(tr("Allowed &senders"), self.callers)
        form.addRow("", self.tls)
        form.addRow(text_label(tr("TLS files (PEM)"), "heading"))
        self._add_file(tr("Certificate"), self.certificate)
        self._add_file(tr("Private key"), self.private_key)
        self._add_file(tr("Certificate authority"), self.authority)
        self._add_note(tr("With an authority, senders too must show a certificate from it."))
        self.column.addLayout(form)
        self.column.addWidget(self.outcome, 1)
        self.add_buttons([], [button(tr("Cancel"), self.reject), self.save_button])

    def _add_note(self, text: str) -> None:
        self._form.addRow("", paragraph("caption", text))

    def _add_file(self, title: str, field: QLineEdit) -> None:
        def choose() -> None:
            field.setText(QFileDialog.getOpenFileName(self, title, field.text())[0] or field.text())

        field.setAccessibleName(title)
        self._form.addRow(title, hbox(field, button(tr("Choose…"), choose)))

    def _save(self) -> None:
        save = partial(save_local_node, self._workspace, self.node())
        self.ask_database(save, lambda _: self.accept())


def check_box(text: str, is_checked: bool) -> QCheckBox:
    """Return a check box in the given state."""
    box = QCheckBox(text)
    box.setChecked(is_checked)
    return box


class _PortField(QLineEdit):
    def __init__(self, port: int) -> None:
        super().__init__(str(port))
        self.setValidator(QRegularExpressionValidator("[0-9]{0,5}", self))

    def value(self) -> int:
        return int(self.text() or 0)
