"""The base classes of dialogs, and small helpers for dialogs. None blocks."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QMessageBox,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)
from shiboken6 import isValid

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.failures import describe_failure
from hrgr_app.ui.common.boxes import STRETCH, hbox, vbox
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import page_style, paragraph

_Result = TypeVar("_Result")


class Dialog(QDialog):
    """A dialog that is deleted when it closes."""

    def __init__(self, title: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)


class TaskDialog(Dialog):
    """A dialog that stays open while its database tasks run, and shows their outcome."""

    def __init__(self, database: TaskQueue, title: str, parent: QWidget) -> None:
        super().__init__(title, parent)
        self.setStyleSheet(page_style())
        self._database = database
        self.column = vbox(parent=self, margins=(22, 20, 22, 18), spacing=10)
        self.outcome = paragraph()
        self.outcome.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.outcome.setMinimumHeight(2 * self.fontMetrics().lineSpacing())

    def tell(self, text: str, colour_name: str = "muted") -> None:
        """Show an outcome under the dialog's fields."""
        self.outcome.setText(text)
        self.outcome.setStyleSheet(f"color: {colour(colour_name).name()};")

    def warn(self, text: str) -> None:
        """Show a failure under the dialog's fields."""
        self.tell(text, "error")

    def ask_database(
        self, task: Callable[[], _Result], on_result: Callable[[_Result], object]
    ) -> None:
        """Run a task on the database's queue. Its result is dropped if the dialog has closed."""
        self._database.submit(
            task,
            lambda result: isValid(self) and on_result(result),
            lambda error: self.warn(describe_failure(error)) if isValid(self) else None,
        )

    def confirm(self, question: str, verb: str, then: Callable[[], object]) -> None:
        """Ask a question, and call `then` if the reader presses the button named `verb`."""
        box = message_box(self, self.windowTitle(), question)
        box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
        box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole).clicked.connect(lambda: then())
        box.open()

    def add_buttons(self, left: list[QPushButton], right: list[QPushButton]) -> None:
        self.column.addLayout(hbox(*left, STRETCH, *right))


def button(text: str, on_click: Callable[[], object], *, is_default: bool = False) -> QPushButton:
    """Return a dialog's button. Only the default one answers to Enter."""
    made = QPushButton(text, autoDefault=False, default=is_default)
    made.setProperty("role", "primary" if is_default else "")
    made.clicked.connect(lambda: on_click())
    return made


def choice(titles: Mapping[str, str], chosen: str) -> QComboBox:
    """Return a combo box of titles by their values, with the value `chosen` selected.

    A stored value that is not among them is added.
    """
    combo = QComboBox()
    for value, title in {**titles, chosen: titles.get(chosen, chosen)}.items():
        combo.addItem(title, str(value))
    combo.setCurrentIndex(combo.findData(str(chosen)))
    return combo


def message_box(parent: QWidget, title: str, text: str) -> QMessageBox:
    """Return a box of plain text, which is deleted when it closes."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def file_dialog(parent: QWidget, title: str, on_chosen: Callable[[Path], object]) -> QFileDialog:
    """Return a dialog that passes the chosen path on, and is deleted when it closes."""
    dialog = QFileDialog(parent, title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda name: on_chosen(Path(name)))
    return dialog


def show_text(parent: QWidget, title: str, text: str) -> None:
    """Open a dialog with a long text that can be scrolled and copied."""
    dialog = Dialog(title, parent)
    dialog.resize(820, 440)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    vbox(QPlainTextEdit(text, readOnly=True), buttons, parent=dialog)
    dialog.open()
