"""The window's side of the model process: start it, ask it, and start it again if it dies."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject, QProcess, QTimer, Signal

from hrgr_core.drafts import Draft
from hrgr_core.ml import protocol

RESTART_LIMIT = 3
"""Restarts in a row without an answer, after which the question at hand is given up."""
_PATIENCE_MS = 180_000  # A first start, under a virus scanner, can take a minute.


class ModelState(Enum):
    STOPPED = auto()
    STARTING = auto()
    READY = auto()
    RESTARTING = auto()
    FAILED = auto()


@dataclass(frozen=True)
class _Question:
    request: protocol.DraftRequest
    on_draft: Callable[[Draft], object]
    on_failure: Callable[[str], object]


def worker_command(model: Path, cache: Path) -> list[str]:
    # -P: a stray .py file in the folder that the app was started from must not be imported.
    return [sys.executable, "-P", "-m", "hrgr_core.ml.worker", str(model), "--cache", str(cache)]


class ModelProcess(QObject):
    """Only the latest question is answered: the reader has moved on from any before it."""

    state_changed = Signal()

    def __init__(self, command: Sequence[str], parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.state = ModelState.STOPPED
        self.version = ""
        self._numbers = count(1)
        self._question: _Question | None = None
        self._is_answering = False
        self._deaths = 0
        self._process = QProcess(self)
        self._process.setProgram(command[0])
        self._process.setArguments(list(command[1:]))
        self._process.setStandardErrorFile(QProcess.nullDevice())
        self._process.readyReadStandardOutput.connect(self._read_replies)
        self._process.finished.connect(self._on_exit)
        self._process.errorOccurred.connect(self._on_error)
        self._watchdog = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._watchdog.timeout.connect(self._process.kill)

    @property
    def process_id(self) -> int:
        return self._process.processId()

    def start(self) -> None:
        if self.state in (ModelState.STOPPED, ModelState.FAILED):
            self._launch(ModelState.STARTING)

    def ask(
        self,
        study: str,
        images: Sequence[Path],
        on_draft: Callable[[Draft], object],
        on_failure: Callable[[str], object],
    ) -> None:
        request = protocol.DraftRequest(next(self._numbers), study, tuple(map(str, images)))
        self._question = _Question(request, on_draft, on_failure)
        self.start()
        self._send()

    def cancel(self) -> None:
        self._question = None

    def stop(self) -> None:
        self.cancel()
        self._end(ModelState.STOPPED)

    def _launch(self, state: ModelState) -> None:
        self._is_answering = False
        self._set_state(state)
        self._watchdog.start()
        self._process.start()

    def _end(self, state: ModelState) -> None:
        """The state comes first: it is how `_on_exit` tells this from a crash."""
        self._set_state(state)
        self._watchdog.stop()
        if self._process.state() != QProcess.ProcessState.NotRunning:
            self._process.kill()
            self._process.waitForFinished()

    def _send(self) -> None:
        if self._question and self.state is ModelState.READY and not self._is_answering:
            self._is_answering = True
            self._watchdog.start()
            self._process.write(protocol.encode(self._question.request))

    def _read_replies(self) -> None:
        while self._process.canReadLine():
            try:
                reply = protocol.decode_reply(bytes(self._process.readLine().data()))
            except ValueError:
                continue  # A library printed something of its own.
            if self.state not in (ModelState.STOPPED, ModelState.FAILED):
                self._watchdog.stop()
                self._take(reply)
                self._send()

    def _take(self, reply: protocol.Reply) -> None:
        if isinstance(reply, protocol.Ready):
            self.version = reply.model
            self._set_state(ModelState.READY)
        elif isinstance(reply, protocol.LoadFailed):
            self._give_up(reply.message)
        elif isinstance(reply, protocol.Drafted | protocol.RequestFailed):
            self._is_answering = False
            self._deaths = 0
            self._deliver(reply)

    def _deliver(self, reply: protocol.Drafted | protocol.RequestFailed) -> None:
        question = self._question
        if question is None:
            return
        if (reply.request, reply.study) != (question.request.request, question.request.study):
            return
        self._question = None
        if isinstance(reply, protocol.Drafted):
            question.on_draft(reply.draft)
        else:
            question.on_failure(reply.message)

    def _on_exit(self) -> None:
        if self.state in (ModelState.STOPPED, ModelState.FAILED):
            return
        self._deaths += 1
        if self._deaths > RESTART_LIMIT:
            self._give_up(self.tr("The model stopped again each time that it was restarted."))
        else:
            self._launch(ModelState.RESTARTING)

    def _on_error(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart and self.state is not ModelState.STOPPED:
            self._give_up(self.tr("The model could not be started."))

    def _give_up(self, message: str) -> None:
        question, self._question = self._question, None
        self._end(ModelState.FAILED)
        if question:
            question.on_failure(message)

    def _set_state(self, state: ModelState) -> None:
        self.state = state
        self.state_changed.emit()
