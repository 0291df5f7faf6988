"""The dialog in which any user enters the password or token of a DICOMweb PACS."""

from functools import partial

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from hrgr_app.jobs.network import NetworkJobs
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.pacs.nodes import sign_in_to_pacs
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.dialogs import button, choice
from hrgr_app.ui.pacs.connections import NetworkDialog
from hrgr_core.interop.network.nodes import Login
from hrgr_core.translation import tr


class PacsSignInDialog(NetworkDialog):
    """Tests a password or token, and keeps it at this station if the PACS accepts it."""

    def __init__(
        self, workspace: Workspace, database: TaskQueue, network: NetworkJobs, parent: QWidget
    ) -> None:
        super().__init__(workspace, database, network, tr("Sign in to the PACS"), parent)
        self.setMinimumWidth(560)
        self._nodes = {node.name: node for node in network.status.archives if node.needs_secret}
        titles = {name: f"{name} ({node.url})" for name, node in self._nodes.items()}
        self.archive = choice(titles, next(iter(titles)))
        self.user = QLineEdit(readOnly=True)
        self.secret = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.sign_in_button = button(tr("Sign in"), self._sign_in, is_default=True)
        self._form = form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setSpacing(10)
        form.addRow(tr("&PACS"), self.archive)
        form.addRow(tr("U&ser name"), self.user)
        form.addRow(tr("Pass&word or token"), self.secret)
        self.column.addLayout(form)
        self.column.addWidget(self.outcome, 1)
        self.add_buttons([], [button(tr("Close"), self.reject), self.sign_in_button])
        self.archive.currentIndexChanged.connect(self._show_user)
        self._show_user()
        self.secret.setFocus()

    def _show_user(self) -> None:
        """Show whose password is wanted, since readers would otherwise type their own."""
        node = self._nodes[self.archive.currentData()]
        self.user.setText(node.user)
        self._form.setRowVisible(self.user, node.login is Login.PASSWORD)

    def _sign_in(self) -> None:
        node = self._nodes[self.archive.currentData()]
        self.tell(tr("Testing…"))
        sign_in = partial(sign_in_to_pacs, self._workspace, node, self.secret.text())
        self.ask_remote_node(sign_in, self._on_signed_in)

    def _on_signed_in(self, warning: str) -> None:
        self.secret.clear()
        self._network.refresh()
        accepted = tr("The PACS accepted it, and it is in this computer's keyring.")
        self.tell(warning or accepted, "warning" if warning else "success")
