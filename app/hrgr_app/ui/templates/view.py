"""The Templates view."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hrgr_app.jobs.background import Background
from hrgr_app.ui.actions import Command
from hrgr_app.ui.reader import Reader
from hrgr_app.ui.templates.store import TemplateStore


class TemplatesView(QWidget):
    study_chosen = Signal(int)

    def __init__(self, background: Background, store: TemplateStore, reader: Reader) -> None:
        super().__init__()

    def commands(self) -> list[Command]:
        return []
