"""A page that costs the window's start nothing."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget


class LazyPage(QWidget):
    """Its content is imported and made when it is first shown."""

    built = Signal(QWidget)

    def __init__(self) -> None:
        super().__init__()
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)

    def build(self) -> None:
        if not self._column.count():
            content = self._make_content()
            self._column.addWidget(content)
            self.built.emit(content)
            content.show()
            self._column.activate()

    def showEvent(self, event: QShowEvent) -> None:
        self.build()

    def _make_content(self) -> QWidget:
        raise NotImplementedError
