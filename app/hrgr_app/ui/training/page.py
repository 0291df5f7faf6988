"""The Training page as the window holds it."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from hrgr_app.jobs.background import Background
from hrgr_app.jobs.tuning import RunState
from hrgr_app.ui.actions import Command
from hrgr_app.ui.lazy_page import LazyPage
from hrgr_app.ui.reader import Reader
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_app.ui.training.exclusions import Exclusions
from hrgr_core.translation import tr

if TYPE_CHECKING:
    from hrgr_app.ui.training.keeper import Keeper
    from hrgr_app.ui.training.trainer import Trainer
    from hrgr_app.ui.training.view import TrainingView


class TrainingPage(LazyPage):
    study_chosen = Signal(int)
    headline_changed = Signal(str)
    """A word for the page's tab, while there is a run or news of one."""

    def __init__(self, background: Background, store: TemplateStore, reader: Reader) -> None:
        super().__init__()
        self.background, self.reader = background, reader
        self._store = store
        self.exclusions = Exclusions(background, store, self)
        self.view: TrainingView | None = None
        tuning = background.tuning
        tuning.state_changed.connect(self._show_headline)
        tuning.kept.connect(lambda: self._show_headline(tr("done")))
        tuning.failed.connect(lambda: self._show_headline(tr("failed")))

    @cached_property
    def trainer(self) -> "Trainer":
        from hrgr_app.ui.training.trainer import Trainer

        trainer = Trainer(self.background, self._store, self)
        self.exclusions.changed.connect(trainer.refresh)
        return trainer

    @cached_property
    def keeper(self) -> "Keeper":
        from hrgr_app.ui.training.keeper import Keeper

        return Keeper(self.background, self._store, self.trainer, self)

    def commands(self) -> list[Command]:
        excluded = Command(
            "excluded_studies",
            tr("Excluded &studies…"),
            self.exclusions.show,
            starts_group=True,
        )
        return [*self.trainer.commands(), *self.keeper.commands(), excluded]

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.background.tuning.find_device()
        self.trainer.set_wanted(True)
        self._show_headline()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.view:
            self.trainer.set_wanted(False)

    def _make_content(self) -> QWidget:
        from hrgr_app.ui.training.view import TrainingView

        self.view = TrainingView(self)
        return self.view

    def _show_headline(self, news: str = "") -> None:
        if self.background.tuning.state is not RunState.IDLE:
            self.headline_changed.emit(tr("running"))
        else:
            self.headline_changed.emit("" if self.isVisible() else news)
