"""The Training page as the window holds it. Its widgets are made when it is first shown."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from hrgr_app.jobs.background import Background
from hrgr_app.jobs.tuning import RunState
from hrgr_app.ui.actions import Command
from hrgr_app.ui.reader import Reader
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_app.ui.training.exclusions import Exclusions
from hrgr_app.ui.training.keeper import Keeper
from hrgr_app.ui.training.trainer import Trainer

if TYPE_CHECKING:
    from hrgr_app.ui.training.view import TrainingView


class TrainingPage(QWidget):
    study_chosen = Signal(int)
    headline_changed = Signal(str)
    """A word for the page's tab, while there is a run or news of one."""

    def __init__(self, background: Background, store: TemplateStore, reader: Reader) -> None:
        super().__init__()
        self.background, self.reader = background, reader
        self.trainer = Trainer(background, store, self)
        self.keeper = Keeper(background, store, self.trainer, self)
        self.exclusions = Exclusions(background, store, self)
        self.view: TrainingView | None = None
        self.exclusions.changed.connect(self.trainer.refresh)
        tuning = background.tuning
        tuning.state_changed.connect(self._show_headline)
        tuning.kept.connect(lambda: self._show_headline(self.tr("done")))
        tuning.failed.connect(lambda: self._show_headline(self.tr("failed")))

    def commands(self) -> list[Command]:
        excluded = Command(
            "excluded_studies",
            self.tr("Excluded &studies…"),
            self.exclusions.show,
            starts_group=True,
        )
        return [*self.trainer.commands(), *self.keeper.commands(), excluded]

    def showEvent(self, event: QShowEvent) -> None:
        if self.view is None:
            from hrgr_app.ui.training.view import TrainingView

            self.view = TrainingView(self)
            column = QVBoxLayout(self)
            column.setContentsMargins(0, 0, 0, 0)
            column.addWidget(self.view)
            self.view.show()
        self.background.tuning.find_device()
        self.trainer.set_wanted(True)
        self._show_headline()

    def hideEvent(self, event: QHideEvent) -> None:
        self.trainer.set_wanted(False)

    def _show_headline(self, news: str = "") -> None:
        if self.background.tuning.state is not RunState.IDLE:
            self.headline_changed.emit(self.tr("running"))
        else:
            self.headline_changed.emit("" if self.isVisible() else news)
