"""Moving a study to another patient, with both identities side by side."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget
from shiboken6 import isValid

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.corrections import MovePlan, plan_move
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.correcting.patient_picker import PatientPicker
from hrgr_app.ui.correcting.reason_dialog import ReasonDialog
from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr
from hrgr_db.records import Study


class MoveDialog(ReasonDialog):
    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        lister: TaskQueue,
        study: Study,
        parent: QWidget,
    ) -> None:
        super().__init__(database, study, parent)
        self._workspace = workspace
        self.set_titles(tr("Move this study to another patient"), tr("&Move the study"))
        self.plan: MovePlan | None = None
        """What is on screen, which is all that can be confirmed."""
        self._latest: object = None
        self._refusal = ""
        self.picker = PatientPicker(workspace, lister, study)
        self.keeps_order = QCheckBox(tr("&Keep the accession number and the indication"))
        self.keeps_order.setToolTip(tr("Only if the order was for the right patient"))
        choosing = QVBoxLayout()
        choosing.addWidget(self.picker, 1)
        choosing.addWidget(self.keeps_order)
        self.sides.insertLayout(0, choosing, 4)
        self.picker.changed.connect(self._ask)
        self.keeps_order.toggled.connect(self._ask)
        self.setTabOrder(self.keeps_order, self.reason)
        self.resize(1080, 640)
        self.picker.search.setFocus()
        self._ask()

    def refuse(self, why: str) -> None:
        """Show the refusal, and plan the move again, since the study may have changed."""
        super().refuse(why)
        self._plan(why)

    def _ask(self) -> None:
        self._plan("")

    def _plan(self, refusal: str) -> None:
        self._refusal = refusal
        asked = self._latest = object()
        self.plan = None
        self.set_possible(False)
        try:
            target = self.picker.chosen()
        except HrgrError as error:
            self._answer(asked, error)
            return
        if target is None:
            self._answer(asked, None)
            return
        workspace, keeps = self._workspace, self.keeps_order.isChecked()
        plan = partial(plan_move, workspace, self.study.id, target, keeps_order=keeps)
        answer = partial(self._answer, asked)
        self._database.submit(plan, answer, answer)

    def _answer(self, asked: object, answer: MovePlan | Exception | None) -> None:
        if not isValid(self) or asked is not self._latest:
            return
        if isinstance(answer, MovePlan):
            self.plan, self.study = answer, answer.study
            self.particulars.show_studies(answer.study, answer.outcome)
            self.warn(self._refusal)
        else:
            self.particulars.show_studies(self.study)
            if answer is None:
                self.tell(tr("Choose the patient whom these images show."))
            else:
                self.warn(describe_failure(answer))
        self.show_consequences(self.plan.consequences if self.plan else ())
        self.set_possible(self.plan is not None)
