"""What the department's dialogs have in common."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget
from shiboken6 import isValid

from hrgr_app.jobs.network import NetworkJobs
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.ui.common.dialogs import TaskDialog
from hrgr_core.interop.network.transport import Cancellation

_Result = TypeVar("_Result")


class DepartmentDialog(TaskDialog):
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


def tick_box(text: str, is_checked: bool) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(is_checked)
    return box


class PortField(QLineEdit):
    def __init__(self, port: int) -> None:
        super().__init__(str(port))
        self.setValidator(QRegularExpressionValidator("[0-9]{0,5}", self))

    def value(self) -> int:
        return int(self.text() or 0)
