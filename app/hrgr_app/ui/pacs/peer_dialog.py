"""One connection to a PACS or a RIS."""

from functools import partial

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from hrgr_app.jobs.network import NetworkJobs
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.pacs.nodes import save_remote_node, verify_remote_node
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.dialogs import button, choice
from hrgr_app.ui.common.widgets import paragraph
from hrgr_app.ui.pacs.forms import DepartmentDialog, PortField, tick_box
from hrgr_core.interop.network.nodes import CharacterSet, NodeKind, RemoteNode, RetrieveMethod
from hrgr_core.translation import tr


class PeerDialog(DepartmentDialog):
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
        self.tls = tick_box(tr("Use T&LS"), peer.uses_tls)
        self.reports = tick_box(tr("Send signed &reports here"), peer.takes_reports)
        self.pdf = tick_box(tr("Also as a P&DF"), peer.takes_pdf)
        self.annotations = tick_box(tr("With their a&nnotations"), peer.takes_annotations)
        unchecked = tr("Send reports &unchecked if it answers no search")
        self.unchecked = tick_box(unchecked, peer.sends_unchecked)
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
