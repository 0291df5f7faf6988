"""The order in which a draft goes through the anatomy."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from hrgr_app.ui.controls import named
from hrgr_app.ui.templates.words import TemplateWords
from hrgr_app.ui.widgets import text_label
from hrgr_core.templates.library import ANATOMY_ORDER
from hrgr_core.translation import tr

_KEY = Qt.ItemDataRole.UserRole


class OrderDialog(QDialog):
    def __init__(
        self, parent: QWidget, order: Sequence[str] | None, on_chosen: Callable[[list[str]], object]
    ) -> None:
        """`on_chosen` gets an empty list where the order is left to the model."""
        super().__init__(parent)
        self.setWindowTitle(tr("Order of anatomy"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.list = named(QListWidget(), self.windowTitle())
        self.list.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        words = TemplateWords(self)
        for anatomy in order or ANATOMY_ORDER:
            QListWidgetItem(words.anatomy(anatomy), self.list).setData(_KEY, anatomy)
        self.is_free = QCheckBox(tr("Leave the order to the &model"))
        self.is_free.setChecked(order is None)
        self.up = QPushButton(tr("Move &up"), autoDefault=False)
        self.down = QPushButton(tr("Move &down"), autoDefault=False)
        moves = QHBoxLayout()
        for button, step in ((self.up, -1), (self.down, 1)):
            button.clicked.connect(partial(self._move, step))
            moves.addWidget(button)
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Save | standard.Cancel)
        buttons.button(standard.Save).setProperty("role", "primary")
        column = QVBoxLayout(self)
        column.setContentsMargins(16, 16, 16, 16)
        column.addWidget(text_label(tr("Drafts follow this order"), "heading"))
        column.addWidget(self.list)
        column.addLayout(moves)
        column.addWidget(self.is_free)
        column.addWidget(buttons)
        self.resize(360, 470)
        self.ensurePolished()
        self.list.doItemsLayout()  # Else the rows keep the height that they had without the theme.
        self.list.setCurrentRow(0)
        self.list.model().rowsMoved.connect(lambda: self.is_free.setChecked(False))
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: on_chosen(self._order()))

    def _order(self) -> list[str]:
        rows = range(0 if self.is_free.isChecked() else self.list.count())
        return [self.list.item(row).data(_KEY) for row in rows]

    def _move(self, step: int) -> None:
        row = self.list.currentRow()
        if 0 <= row + step < self.list.count():
            self.list.insertItem(row + step, self.list.takeItem(row))
            self.list.setCurrentRow(row + step)
            self.is_free.setChecked(False)
