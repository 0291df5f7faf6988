"""This station's own end: its AE title, its receiver and its certificates."""

from functools import partial

from PySide6.QtWidgets import (
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from hrgr_app.jobs.network import NetworkJobs
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.pacs.nodes import save_local_node
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.dialogs import button
from hrgr_app.ui.common.widgets import paragraph, text_label
from hrgr_app.ui.pacs.forms import DepartmentDialog, PortField, tick_box
from hrgr_core.interop.network.nodes import AllowedCaller, LocalNode
from hrgr_core.translation import tr


class StationDialog(DepartmentDialog):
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
        self.receives = tick_box(tr("&Receive studies"), station.receives)
        self.address, self.port = QLineEdit(station.address), PortField(station.port)
        self.callers = QPlainTextEdit("\n".join(map(str, station.callers)), tabChangesFocus=True)
        self.callers.setFixedHeight(4 * self.fontMetrics().lineSpacing() + 12)
        self.callers.setPlaceholderText(tr("One a line: TITLE, or TITLE@IP-ADDRESS"))
        self.tls = tick_box(tr("Only over T&LS"), station.receives_over_tls)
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
