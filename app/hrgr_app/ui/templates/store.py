"""The workspace's templates, as the window holds them."""

from PySide6.QtCore import QObject, Signal

from hrgr_app.jobs.background import Background
from hrgr_app.ui.reader import Reader
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.templates.stock import stock_templates
from hrgr_core.text.languages import language


class TemplateStore(QObject):
    changed = Signal()

    def __init__(self, background: Background, reader: Reader) -> None:
        super().__init__(background)
        self.library = TemplateLibrary(stock_templates(language("en")), language("en"))
