"""Saying so when the active model is damaged, with the way back."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from hrgr_app.jobs.model_process import ModelProcess, ModelState
from hrgr_app.jobs.tuning import Tuning
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.models import folder_in_use, model_damage, recover
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.notices import Level, Notice, Notifier
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_core.translation import tr

_TOPIC = "damaged model"


class Rescue(QObject):
    recovered = Signal()
    """A model runs again."""

    def __init__(
        self,
        workspace: Workspace,
        model: ModelProcess,
        tuning: Tuning,
        store: TemplateStore,
        notifier: Notifier,
    ) -> None:
        super().__init__(notifier)
        self._workspace = workspace
        self._model = model
        self._tuning = tuning
        self._store, self._notifier = store, notifier
        self._has_failed = False
        model.state_changed.connect(self._on_state_changed)

    def _on_state_changed(self) -> None:
        if self._model.state is ModelState.FAILED:
            workspace = self._workspace
            self._tuning.queue.submit(lambda: model_damage(folder_in_use(workspace)), self._offer)
        elif self._model.state is ModelState.READY and self._has_failed:
            self._has_failed = False
            self._notifier.clear(_TOPIC)
            self.recovered.emit()

    def _offer(self, damage: str) -> None:
        if damage:
            self._has_failed = True
            text = tr("The active model is damaged, so there are no drafts ({}). Reports are safe.")
            button = tr("Go back to a sound model")
            self._notifier.put(
                _TOPIC, Notice(Level.ERROR, text.format(damage), button, self._go_back)
            )

    def _go_back(self) -> None:
        self._notifier.clear(_TOPIC)
        self._tuning.queue.submit(
            partial(recover, self._workspace, self._store.author),
            lambda _: self._store.reload(),
            lambda error: self._offer(describe_failure(error)),
        )
