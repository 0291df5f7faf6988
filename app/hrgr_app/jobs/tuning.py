"""Fine-tuning from the window: a run is prepared on a thread, and trained in a child process."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QObject, Signal

from hrgr_app.jobs.child_process import ChildProcess
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.child_processes import device_command, tuning_command
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.training.device import prefer_device, preferred_device
from hrgr_app.services.training.runs import Run
from hrgr_app.services.workspace import Workspace
from hrgr_core.training.tuning import events
from hrgr_core.translation import tr
from hrgr_db.models import ModelRecord


class RunState(Enum):
    """The stage that a run has reached. In `KEEPING`, its model is being stored."""

    IDLE = auto()
    PREPARING = auto()
    TRAINING = auto()
    STOPPING = auto()
    KEEPING = auto()


class Tuning(QObject):
    """Starts, resumes and cancels the window's one fine-tuning run."""

    state_changed = Signal()
    device_changed = Signal()
    advanced = Signal(object)
    """Emitted with an `events.Advanced` at each step."""
    kept = Signal(object)
    """Emitted with the `ModelRecord` of the new model, once it is stored."""
    failed = Signal(str)

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.state = RunState.IDLE
        self.preferred_device = preferred_device()
        self.device: events.Started | None = None
        """Where a run trains, once a child has said so."""
        self.gpus: tuple[str, ...] = ()
        self.has_probe_failed = False
        """Whether the child that looked for a device ended without an answer."""
        self.queue = TaskQueue("models", self)
        """The thread for all that copies, checks or lists models, which can take seconds."""
        self._workspace = workspace
        self._run: Run | None = None
        """The run under way. Only the queue's thread touches it."""
        self._ending: events.Finished | events.Failed | None = None
        self._process = ChildProcess(events.decode, self, low_priority=True)
        self._process.received.connect(self._on_event)
        self._process.exited.connect(self._on_exit)
        self._process.failed_to_start.connect(
            lambda: self._end(tr("The training process could not be started."))
        )
        self._probe = ChildProcess(events.decode, self)
        self._probe.received.connect(self._on_probed)
        self._probe.exited.connect(self._on_probe_ended)
        self._probe.failed_to_start.connect(self._on_probe_ended)
        self._has_probed = False

    @property
    def process_id(self) -> int:
        return self._process.process_id

    def find_device(self) -> None:
        """Find, once, the device that a run would use. That takes torch, so a child is asked."""
        if not self._has_probed:
            self._has_probed = True
            self._probe.start(device_command(self.preferred_device))

    def choose_device(self, name: str) -> None:
        """Train on this device from the next run on, and find out whether it can be used."""
        prefer_device(name)
        self._probe.stop()
        self.preferred_device, self.device, self._has_probed = name, None, False
        self.has_probe_failed = False
        self.device_changed.emit()
        self.find_device()

    def start(self, author: str, signer: str | None) -> None:
        """Start a new run, on one signer's reports or on everyone's."""
        self._prepare(lambda run: run.start(author, signer))

    def resume(self) -> None:
        """Continue the unfinished run from its last checkpoint."""
        self._prepare(Run.check_may_resume)

    def cancel(self) -> None:
        """Stop the run at once. Its checkpoints stay, so it can be resumed."""
        if self.state in (RunState.PREPARING, RunState.TRAINING):
            self._set_state(RunState.STOPPING)
            self._process.kill()

    def close(self) -> None:
        self.state = RunState.IDLE
        self._process.stop()
        self._probe.stop()
        self.queue.close()
        self._release()

    def _prepare(self, make_ready: Callable[[Run], object]) -> None:
        def prepare() -> list[str]:
            self._run = Run(self._workspace)
            self._run.recover()
            make_ready(self._run)
            root, cache = self._workspace.folder, self._workspace.cache
            return tuning_command(self._run.folder, root, cache, self.preferred_device)

        if self.state is RunState.IDLE:
            self._set_state(RunState.PREPARING)
            self.queue.submit(prepare, self._launch, lambda e: self._end(describe_failure(e)))

    def _launch(self, command: list[str]) -> None:
        if self.state is RunState.STOPPING:
            self._end()
        else:
            self._ending = None
            self._set_state(RunState.TRAINING)
            self._process.start(command)

    def _on_probed(self, event: events.Started) -> None:
        # A run that began meanwhile has said where it does train.
        self.gpus, self.device = event.gpus, self.device or event
        self.device_changed.emit()

    def _on_probe_ended(self) -> None:
        self.has_probe_failed = self.device is None
        self.device_changed.emit()

    def _on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Started):
            self.device = event
            self.device_changed.emit()
        elif isinstance(event, events.Advanced):
            self.advanced.emit(event)
        else:
            self._ending = event

    def _on_exit(self) -> None:
        if self.state is RunState.IDLE:
            return
        if isinstance(ending := self._ending, events.Finished):
            self._set_state(RunState.KEEPING)
            self._end(last_step=lambda run: run.finish(ending.outcome))
        elif isinstance(ending, events.Failed):
            self._end(ending.message, lambda run: run.discard_unless_resumable())
        elif self.state is RunState.STOPPING:
            self._end()
        else:
            self._end(tr("The training process stopped; it may have run out of memory."))

    def _end(
        self, failure: str = "", last_step: Callable[[Run], ModelRecord | None] = lambda _: None
    ) -> None:
        """Take the run's last step on the queue's thread, release it, and announce the outcome."""

        def finish() -> ModelRecord | None:
            try:
                return last_step(self._run) if self._run else None
            finally:
                self._release()

        self.queue.submit(
            finish,
            partial(self._on_ended, failure),
            lambda e: self._on_ended(describe_failure(e), None),
        )

    def _on_ended(self, failure: str, model: ModelRecord | None) -> None:
        self._set_state(RunState.IDLE)
        if model:
            self.kept.emit(model)
        elif failure:
            self.failed.emit(failure)

    def _release(self) -> None:
        if self._run:
            self._run.release()
        self._run = None

    def _set_state(self, state: RunState) -> None:
        self.state = state
        self.state_changed.emit()
