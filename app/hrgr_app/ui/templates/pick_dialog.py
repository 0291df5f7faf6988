"""Picking one of many, by typing and Enter."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLineEdit,
    QListWidget,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from hrgr_app.ui.controls import named
from hrgr_app.ui.widgets import text_label
from hrgr_core.translation import tr


class PickDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        button: str,
        choices: Mapping[str, str],
        on_picked: Callable[[str], object],
    ) -> None:
        """`choices` are texts by the key that `on_picked` gets."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._choices = choices
        self._listed: list[str] = []
        self.search = named(QLineEdit(placeholderText=tr("Search")), tr("Search"))
        self.list = named(QListWidget(), title)
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._button = QPushButton(button, default=True)
        self._button.setProperty("role", "primary")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(self._button, QDialogButtonBox.ButtonRole.AcceptRole)
        column = QVBoxLayout(self)
        column.setContentsMargins(16, 16, 16, 16)
        for widget in (text_label(title, "heading"), self.search, self.list, buttons):
            column.addWidget(widget)
        self.resize(680, 480)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.list.itemDoubleClicked.connect(self.accept)
        self.search.textChanged.connect(self._narrow)
        self.accepted.connect(lambda: on_picked(self._listed[self.list.currentRow()]))
        self._narrow("")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.search.hasFocus():
            step = 1 if event.key() == Qt.Key.Key_Down else -1
            self.list.setCurrentRow(
                min(max(self.list.currentRow() + step, 0), self.list.count() - 1)
            )
        else:
            super().keyPressEvent(event)

    def _narrow(self, query: str) -> None:
        words = query.casefold().split()
        self._listed = [
            key for key, text in self._choices.items() if all(w in text.casefold() for w in words)
        ]
        self.list.clear()
        self.list.addItems([self._choices[key] for key in self._listed])
        self.list.setCurrentRow(0)
        self._button.setEnabled(bool(self._listed))
