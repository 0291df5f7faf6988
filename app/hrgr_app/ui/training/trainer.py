"""What the Training page knows of the workspace, and its commands for a run."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from hrgr_app.jobs.model_process import ActiveModel
from hrgr_app.jobs.tuning import RunState, Tuning
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.training.overview import Advice, Overview, OverviewCache, read_overview
from hrgr_app.services.training.runs import discard_run
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.notices import PAGE_TOPIC, Level, Notifier
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_core.translation import tr


class Trainer(QObject):
    changed = Signal()
    """The overview or the run's state is another."""
    started_anew = Signal()

    def __init__(
        self,
        workspace: Workspace,
        events: WorkspaceEvents,
        active_model: ActiveModel,
        tuning: Tuning,
        notifier: Notifier,
        store: TemplateStore,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._notifier = notifier
        self.overview: Overview | None = None
        self.signer: str | None = None
        self._workspace = workspace
        self._tuning = tuning
        self._store = store
        self._stocktaker = OverviewCache()
        self._is_wanted = self._is_reading = self._is_due = False
        self._is_outdated = False
        """The overview is from before the last run ended, so it may not know of that run."""
        events.changed.connect(self.refresh)
        active_model.changed.connect(self.refresh)
        self._tuning.state_changed.connect(self._on_state_changed)
        self._tuning.failed.connect(self._on_failed)

    @property
    def is_idle(self) -> bool:
        return self._tuning.state is RunState.IDLE and not self._is_outdated

    @property
    def can_resume(self) -> bool:
        return self.is_idle and bool(self.overview and self.overview.unfinished)

    def commands(self) -> list[Command]:
        def is_running() -> bool:
            return self._tuning.state in (RunState.PREPARING, RunState.TRAINING)

        return [
            Command("fine_tune", tr("&Fine-tune, or resume"), self._go, ("F5",), self._can_go),
            Command("cancel_run", tr("&Cancel the run"), self._tuning.cancel, (), is_running),
            Command(
                "discard_run",
                tr("&Discard the unfinished run"),
                self._discard,
                enabled_when=lambda: self.can_resume,
            ),
        ]

    def set_wanted(self, is_wanted: bool) -> None:
        """Nothing is read while the page is out of sight."""
        self._is_wanted = is_wanted
        self.refresh()

    def choose_signer(self, signer: str | None) -> None:
        self.signer = signer
        self.refresh()

    def refresh(self) -> None:
        self._is_due = self._is_reading
        if self._is_wanted and not self._is_reading:
            self._is_reading = True
            read = partial(read_overview, self._workspace, self.signer, self._stocktaker)
            self._tuning.queue.submit(read, self._take, self._on_unread)

    def fail(self, error: Exception) -> None:
        self._notifier.alert(PAGE_TOPIC, Level.ERROR, describe_failure(error))

    def _take(self, overview: Overview) -> None:
        self.overview, self._is_reading = overview, False
        self._is_outdated &= self._is_due
        self.changed.emit()
        if self._is_due:
            self.refresh()

    def _on_unread(self, error: Exception) -> None:
        self._is_reading = self._is_outdated = False
        self.fail(error)
        self.changed.emit()

    def _can_go(self) -> bool:
        too_few = (Advice.TOO_FEW, Advice.TOO_FEW_PATIENTS)
        has_enough = self.overview is not None and self.overview.advice not in too_few
        return self.can_resume or (self.is_idle and has_enough)

    def _go(self) -> None:
        self._notifier.clear(PAGE_TOPIC)
        if self.can_resume:
            self._tuning.resume()
        else:
            self.started_anew.emit()
            self._tuning.start(self._store.author, self.signer)

    def _discard(self) -> None:
        self._notifier.clear(PAGE_TOPIC)
        self.started_anew.emit()
        discard = partial(discard_run, self._workspace)
        self._tuning.queue.submit(discard, lambda _: self.refresh(), self.fail)

    def _on_state_changed(self) -> None:
        if self._tuning.state is RunState.IDLE:
            self._is_outdated = True
            self.refresh()
        self.changed.emit()

    def _on_failed(self, message: str) -> None:
        text = tr("{} The model in use is unchanged.").format(message.rstrip(".") + ".")
        self._notifier.alert(PAGE_TOPIC, Level.ERROR, text)
