"""What the model process has been asked and has yet to answer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, QTimer, Signal

from hrgr_app.jobs.child_process import lower_priority
from hrgr_app.services.child_processes import worker_command
from hrgr_app.services.failures import log_exit
from hrgr_app.services.models import folder_in_use
from hrgr_app.services.workspace import Workspace
from hrgr_core.drafts import Draft, EvidenceMap
from hrgr_core.model import protocol
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.translation import tr

# MERGED questions: What the model process has been asked and has yet to answer.
_Request = protocol.DraftRequest | protocol.EvidenceRequest
_Answer = protocol.Drafted | protocol.Evidence | protocol.RequestFailed


@dataclass(frozen=True)
class _Pending:
    request: _Request
    on_answer: Callable[[Any], object]
    on_failure: Callable[[str], object]


class _PendingRequests:
    """Only the latest of each kind is kept: the reader has moved on from any before it."""

    def __init__(self) -> None:
        self._by_kind: dict[type[_Request], _Pending] = {}

    def put(self, question: _Pending) -> None:
        self._by_kind[type(question.request)] = question

    def drop(self, kind: type[_Request]) -> None:
        self._by_kind.pop(kind, None)

    def first(self) -> _Pending | None:
        """A draft goes before evidence."""
        kinds = self._by_kind
        return kinds.get(protocol.DraftRequest) or kinds.get(protocol.EvidenceRequest)

    def answer(self, reply: _Answer) -> None:
        """A reply that does not name a waiting question and its study is dropped."""
        for kind, question in self._by_kind.items():
            if (reply.request, reply.study) == (question.request.request, question.request.study):
                self.drop(kind)
                if isinstance(reply, protocol.RequestFailed):
                    question.on_failure(reply.message)
                elif isinstance(reply, protocol.Drafted):
                    question.on_answer(reply.draft)
                else:
                    question.on_answer(reply.maps)
                return

    def fail_all(self, message: str) -> None:
        questions, self._by_kind = self._by_kind, {}
        for question in questions.values():
            question.on_failure(message)


# MERGED model_process: The window's side of the model process: start it, ask it, and start it again if it dies.
RESTART_LIMIT = 3
"""Restarts in a row without an answer, after which the question at hand is given up."""
_PATIENCE_MS = 180_000  # A first start, under a virus scanner, can take a minute.


class ModelState(Enum):
    STOPPED = auto()
    STARTING = auto()
    READY = auto()
    RESTARTING = auto()
    FAILED = auto()


class ModelProcess(QObject):
    """Only the latest draft and the latest evidence that were asked for are answered."""

    state_changed = Signal()
    templates_changed = Signal(object)

    def __init__(
        self, command: Sequence[str], parent: QObject | None = None, *, yields: bool = False
    ) -> None:
        """A process that `yields` runs on one thread, and only on time that nothing else wants."""
        super().__init__(parent)
        self.state = ModelState.STOPPED
        self.version = ""
        self._numbers = count(1)
        self._questions = _PendingRequests()
        self._templates: protocol.UseTemplates | None = None
        """None leaves the model with the templates that it was trained on."""
        self._has_templates = False
        self._is_answering = False
        self._is_outdated = False
        self._deaths = 0
        self._command = list(command)
        self._process = QProcess(self)
        self._process.setStandardErrorFile(QProcess.nullDevice())
        self._process.readyReadStandardOutput.connect(self._read_replies)
        self._process.finished.connect(self._on_exit)
        self._process.errorOccurred.connect(self._on_error)
        if yields:
            environment = QProcessEnvironment.systemEnvironment()
            environment.insert("OMP_NUM_THREADS", "1")
            self._process.setProcessEnvironment(environment)
            self._process.started.connect(lambda: lower_priority(self.process_id))
        self._watchdog = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._watchdog.timeout.connect(self._process.kill)

    @property
    def process_id(self) -> int:
        return self._process.processId()

    def start(self) -> None:
        if self.state in (ModelState.STOPPED, ModelState.FAILED):
            self._end(self.state)  # One that was put to rest may not have gone yet.
            self._launch(ModelState.STARTING)

    def ask(
        self,
        study: str,
        images: Sequence[Path],
        on_draft: Callable[[Draft], object],
        on_failure: Callable[[str], object],
        findings: Iterable[str] | None = None,
        language: str | None = None,
    ) -> None:
        """`findings` are described in place of those that the model finds likely."""
        paths, wanted = tuple(map(str, images)), None if findings is None else tuple(findings)
        request = protocol.DraftRequest(next(self._numbers), study, paths, wanted, language)
        self._put(_Pending(request, on_draft, on_failure))

    def ask_evidence(
        self,
        study: str,
        images: Sequence[Path],
        findings: Iterable[str],
        on_maps: Callable[[list[EvidenceMap | None]], object],
    ) -> None:
        """`on_maps` gets a map or None for each image; where the model fails, all are None."""
        paths = tuple(map(str, images))
        request = protocol.EvidenceRequest(next(self._numbers), study, paths, tuple(findings))
        self._put(_Pending(request, on_maps, lambda _: on_maps([None] * len(paths))))

    def use_templates(
        self, library: TemplateLibrary, others: Iterable[TemplateLibrary] = ()
    ) -> None:
        """Every draft that is delivered from now on follows it, after a restart too.

        `others` are for the drafts that are asked for in another language.
        """
        by_language = {other.language.code: tuple(other) for other in others}
        self._templates = protocol.UseTemplates(
            tuple(library), library.anatomy_order, library.language.code, by_language
        )
        self._has_templates = False
        self._is_outdated = self._is_answering
        self._send()
        self.templates_changed.emit(library)

    def switch_to(self, command: Sequence[str]) -> None:
        """A process that is running gives way to the new one, which gets its questions."""
        self._command, self._deaths = list(command), 0
        if self.state not in (ModelState.STOPPED, ModelState.FAILED):
            self._end(ModelState.STOPPED)
            self._launch(ModelState.STARTING)

    def cancel(self) -> None:
        """Forgets the draft that was asked for."""
        self._questions.drop(protocol.DraftRequest)

    def rest(self) -> None:
        """Ends an idle process without waiting for it. The next question starts another."""
        self._set_state(ModelState.STOPPED)
        self._watchdog.stop()
        self._process.kill()

    def stop(self) -> None:
        self._questions = _PendingRequests()
        self._end(ModelState.STOPPED)

    def _put(self, question: _Pending) -> None:
        self._questions.put(question)
        self.start()
        self._send()

    def _launch(self, state: ModelState) -> None:
        self._is_answering = self._is_outdated = self._has_templates = False
        self._set_state(state)
        self._watchdog.start()
        self._process.start(self._command[0], self._command[1:])

    def _end(self, state: ModelState) -> None:
        """The state comes first: it is how `_on_exit` tells this from a crash."""
        self._set_state(state)
        self._watchdog.stop()
        if self._process.state() != QProcess.ProcessState.NotRunning:
            self._process.kill()
            self._process.waitForFinished()

    def _send(self) -> None:
        if self.state is not ModelState.READY or self._is_answering:
            return
        if self._templates is not None and not self._has_templates:
            self._has_templates = True
            self._process.write(protocol.encode(self._templates))
        if question := self._questions.first():
            self._is_answering = True
            self._watchdog.start()
            self._process.write(protocol.encode(question.request))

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
        else:
            is_outdated = self._is_outdated
            self._is_answering = self._is_outdated = False
            self._deaths = 0
            # An answer from before the templates changed leaves its question to be sent again.
            if not is_outdated:
                self._questions.answer(reply)

    def _on_exit(self, status: int) -> None:
        if self.state in (ModelState.STOPPED, ModelState.FAILED):
            return
        log_exit("model", status)
        self._deaths += 1
        if self._deaths > RESTART_LIMIT:
            self._give_up(
                tr("The model stopped again each time that it was restarted; run `hrgr doctor`.")
            )
        else:
            self._launch(ModelState.RESTARTING)

    def _on_error(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart and self.state is not ModelState.STOPPED:
            self._give_up(tr("The model could not be started; run `hrgr doctor`."))

    def _give_up(self, message: str) -> None:
        self._end(ModelState.FAILED)
        self._deaths = 0  # The next question gets its own restarts.
        self._questions.fail_all(message)

    def _set_state(self, state: ModelState) -> None:
        if state is not self.state or state is ModelState.RESTARTING:
            self.state = state
            self.state_changed.emit()


class ActiveModel(QObject):
    """Keeps two processes on the workspace's active model: the reader's own, and a spare.

    The spare drafts the studies that wait, so that the open study never queues behind them.
    """

    changed = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._cache = workspace.cache
        self._folder = folder_in_use(workspace)
        command = worker_command(self._folder, self._cache)
        self.process = ModelProcess(command, self)
        self.spare = ModelProcess(command, self, yields=True)
        self.process.templates_changed.connect(self.spare.use_templates)

    def use(self, folder: Path) -> bool:
        """Switch to the model in `folder`, and return whether it differs from the last one.

        The same model is started again if it had failed.
        """
        is_other, self._folder = folder != self._folder, folder
        if is_other:
            for process in (self.process, self.spare):
                process.switch_to(worker_command(folder, self._cache))
            self.changed.emit()
        if self.process.state is ModelState.FAILED:
            self.process.start()
        return is_other

    def stop(self) -> None:
        self.process.stop()
        self.spare.stop()
