"""A fine-tuning run as the window has it: prepared on a thread, trained in a process of its own.

Every window has one, so what only a run needs is imported when there is one.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QProcess, Signal

from hrgr_app.jobs.child_process import lower_priority
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.child_processes import device_command, tuning_command
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr
from hrgr_db.models import ModelRecord

if TYPE_CHECKING:
    from hrgr_app.services.training.runs import Run
    from hrgr_core.training.tuning import events


class RunState(Enum):
    IDLE = auto()
    PREPARING = auto()
    TRAINING = auto()
    STOPPING = auto()
    KEEPING = auto()


class Tuning(QObject):
    state_changed = Signal()
    device_found = Signal()
    advanced = Signal(object)
    """An `events.Advanced`."""
    kept = Signal(object)
    """The candidate's `ModelRecord`."""
    failed = Signal(str)

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.state = RunState.IDLE
        self.device: events.Started | None = None
        self.queue = TaskQueue("models", self)
        """For all that copies, checks or lists models, which can take seconds."""
        self._workspace = workspace
        self._run: Run | None = None
        """Only the queue's thread touches it."""
        self._ending: events.Finished | events.Failed | None = None
        self._process, self._probe = self._new_process(), self._new_process()
        self._process.started.connect(lambda: lower_priority(self.process_id))
        self._process.finished.connect(self._on_exit)
        self._process.errorOccurred.connect(self._on_error)

    @property
    def process_id(self) -> int:
        return self._process.processId()

    def find_device(self) -> None:
        """Once. Only torch can tell, so a process is started to ask it."""
        if not (self.device or self._probe.program()):
            _start(self._probe, device_command())

    def start(self, author: str, signer: str | None) -> None:
        self._prepare(lambda run: run.start(author, signer))

    def resume(self) -> None:
        def check(run: Run) -> None:
            if run.unfinished() is None:
                raise HrgrError(
                    tr("The run cannot go on, as its model or its studies have changed.")
                )

        self._prepare(check)

    def cancel(self) -> None:
        """At once: the process may be killed at any moment, and its checkpoints stay."""
        if self.state in (RunState.PREPARING, RunState.TRAINING):
            self._set_state(RunState.STOPPING)
            self._process.kill()

    def close(self) -> None:
        self.state = RunState.IDLE
        for process in (self._process, self._probe):
            process.kill()
            process.waitForFinished()
        self.queue.close()
        self._release()

    def _new_process(self) -> QProcess:
        process = QProcess(self)
        process.setStandardErrorFile(QProcess.nullDevice())
        process.readyReadStandardOutput.connect(lambda: self._read(process))
        return process

    def _prepare(self, make_ready: Callable[[Run], object]) -> None:
        def prepare() -> list[str]:
            from hrgr_app.services.training.runs import Run

            self._run = Run(self._workspace)
            self._run.recover()
            make_ready(self._run)
            return tuning_command(self._run.folder, self._workspace.folder, self._workspace.cache)

        if self.state is RunState.IDLE:
            self._set_state(RunState.PREPARING)
            self.queue.submit(prepare, self._launch, lambda e: self._end(describe_failure(e)))

    def _launch(self, command: list[str]) -> None:
        if self.state is RunState.STOPPING:
            self._end()
        else:
            self._ending = None
            self._set_state(RunState.TRAINING)
            _start(self._process, command)

    def _read(self, process: QProcess) -> None:
        from hrgr_core.training.tuning import events

        while process.canReadLine():
            try:
                event = events.decode(bytes(process.readLine().data()))
            except ValueError:
                continue  # A library printed something of its own.
            if isinstance(event, events.Started):
                self.device = event
                self.device_found.emit()
            elif isinstance(event, events.Advanced):
                self.advanced.emit(event)
            else:
                self._ending = event

    def _on_exit(self) -> None:
        from hrgr_core.training.tuning import events

        if self.state is RunState.IDLE:
            return
        self._read(self._process)
        if isinstance(ending := self._ending, events.Finished):
            self._set_state(RunState.KEEPING)
            self._end(last_step=lambda run: run.finish(ending.outcome))
        elif isinstance(ending, events.Failed):
            self._end(ending.message, lambda run: run.discard_unless_resumable())
        elif self.state is RunState.STOPPING:
            self._end()
        else:
            self._end(tr("The training process stopped; it may have run out of memory."))

    def _on_error(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self._end(tr("The training process could not be started."))

    def _end(
        self, failure: str = "", last_step: Callable[[Run], ModelRecord | None] = lambda _: None
    ) -> None:
        def finish() -> ModelRecord | None:
            try:
                return last_step(self._run) if self._run else None
            finally:
                self._release()

        self.queue.submit(
            finish, partial(self._tell, failure), lambda e: self._tell(describe_failure(e), None)
        )

    def _tell(self, failure: str, model: ModelRecord | None) -> None:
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


def _start(process: QProcess, command: list[str]) -> None:
    process.start(command[0], command[1:])
