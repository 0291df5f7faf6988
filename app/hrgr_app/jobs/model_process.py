"""The window's client of the model's process, which it starts, asks for drafts and restarts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.child_process import ChildProcess
from hrgr_app.services.child_processes import worker_command
from hrgr_app.services.failures import log_exit
from hrgr_app.services.models import folder_in_use
from hrgr_app.services.workspace import Workspace
from hrgr_core.drafts import Draft, EvidenceMap
from hrgr_core.model import protocol
from hrgr_core.nlp.findings import site_findings
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.translation import tr

_Request = protocol.DraftRequest | protocol.EvidenceRequest
_Answer = protocol.Drafted | protocol.Evidence | protocol.RequestFailed
RESTART_LIMIT = 3
"""How many restarts in a row may pass without an answer before the waiting requests fail."""
_TIMEOUT_MS = 180_000  # A first start, under a virus scanner, can take a minute.


class ModelState(Enum):
    """The state of the model's process."""

    STOPPED = auto()
    STARTING = auto()
    READY = auto()
    RESTARTING = auto()
    FAILED = auto()


class ModelProcess(QObject):
    """Runs a model in a child process. Only the latest request of each kind is answered."""

    state_changed = Signal()
    templates_changed = Signal(object)

    def __init__(
        self, command: Sequence[str], parent: QObject | None = None, *, low_priority: bool = False
    ) -> None:
        """With `low_priority`, the process runs on one thread, and only on idle processor time."""
        super().__init__(parent)
        self.state = ModelState.STOPPED
        self.version = ""
        self._numbers = count(1)
        self._requests = _PendingRequests()
        self._templates: protocol.UseTemplates | None = None
        """The templates to draft with. None leaves the model those that it was trained on."""
        self._has_templates = False
        self._is_answering = False
        self._is_outdated = False
        self._crashes = 0
        self._command = list(command)
        self._process = ChildProcess(
            protocol.decode_reply,
            self,
            low_priority=low_priority,
            variables={"OMP_NUM_THREADS": "1"} if low_priority else {},
        )
        self._process.received.connect(self._on_reply)
        self._process.exited.connect(self._on_exit)
        self._process.failed_to_start.connect(self._on_failed_start)
        self._watchdog = QTimer(self, singleShot=True, interval=_TIMEOUT_MS)
        self._watchdog.timeout.connect(self._process.kill)

    @property
    def process_id(self) -> int:
        return self._process.process_id

    def start(self) -> None:
        """Start the process, unless it is running."""
        if not self._is_running:
            self._end(self.state)  # A process killed by `stop_idle` may not have gone yet.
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
        """Ask for a study's draft. `findings` replace those that the model finds likely."""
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
        """Ask for a map of the findings on each image. If the model fails, every map is None."""
        paths = tuple(map(str, images))
        request = protocol.EvidenceRequest(next(self._numbers), study, paths, tuple(findings))
        self._put(_Pending(request, on_maps, lambda _: on_maps([None] * len(paths))))

    def use_templates(
        self, library: TemplateLibrary, others: Iterable[TemplateLibrary] = ()
    ) -> None:
        """Make every draft delivered from now on follow this library, after a restart too.

        `others` are for drafts that are asked for in another language.
        """
        by_language = {other.language.code: tuple(other) for other in others}
        self._templates = protocol.UseTemplates(
            tuple(library),
            library.anatomy_order,
            library.language.code,
            by_language,
            site_findings(),
        )
        self._has_templates = False
        self._is_outdated = self._is_answering
        self._send()
        self.templates_changed.emit(library)

    def switch_to(self, command: Sequence[str]) -> None:
        """Use another command. A running process is replaced, and its requests are asked again."""
        self._command, self._crashes = list(command), 0
        if self._is_running:
            self._end(ModelState.STOPPED)
            self._launch(ModelState.STARTING)

    def cancel(self) -> None:
        """Forget the draft that was asked for."""
        self._requests.drop(protocol.DraftRequest)

    def stop_idle(self) -> None:
        """Kill an idle process without waiting for it. The next request starts another."""
        self._set_state(ModelState.STOPPED)
        self._watchdog.stop()
        self._process.kill()

    def stop(self) -> None:
        """End the process, and drop its requests."""
        self._requests = _PendingRequests()
        self._end(ModelState.STOPPED)

    @property
    def _is_running(self) -> bool:
        return self.state not in (ModelState.STOPPED, ModelState.FAILED)

    def _put(self, pending: "_Pending") -> None:
        self._requests.put(pending)
        self.start()
        self._send()

    def _launch(self, state: ModelState) -> None:
        self._is_answering = self._is_outdated = self._has_templates = False
        self._set_state(state)
        self._watchdog.start()
        self._process.start(self._command)

    def _end(self, state: ModelState) -> None:
        """Stop the process. The state is set first, so that `_on_exit` does not see a crash."""
        self._set_state(state)
        self._watchdog.stop()
        self._process.stop()

    def _send(self) -> None:
        if self.state is not ModelState.READY or self._is_answering:
            return
        if self._templates is not None and not self._has_templates:
            self._has_templates = True
            self._process.write(protocol.encode(self._templates))
        if pending := self._requests.first():
            self._is_answering = True
            self._watchdog.start()
            self._process.write(protocol.encode(pending.request))

    def _on_reply(self, reply: protocol.Reply) -> None:
        if self._is_running:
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
            self._crashes = 0
            # An answer from before the templates changed leaves its request to be sent again.
            if not is_outdated:
                self._requests.answer(reply)

    def _on_exit(self, status: int) -> None:
        if not self._is_running:
            return
        log_exit("model", status)
        self._crashes += 1
        if self._crashes > RESTART_LIMIT:
            self._give_up(
                tr("The model stopped again each time that it was restarted; run `hrgr doctor`.")
            )
        else:
            self._launch(ModelState.RESTARTING)

    def _on_failed_start(self) -> None:
        if self.state is not ModelState.STOPPED:
            self._give_up(tr("The model could not be started; run `hrgr doctor`."))

    def _give_up(self, message: str) -> None:
        self._end(ModelState.FAILED)
        self._crashes = 0  # The next request gets its own restarts.
        self._requests.fail_all(message)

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
        self.spare = ModelProcess(command, self, low_priority=True)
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


@dataclass(frozen=True)
class _Pending:
    """A request that has not been answered, with its callbacks."""

    request: _Request
    on_answer: Callable[[Any], object]
    on_failure: Callable[[str], object]


class _PendingRequests:
    """Keeps the latest request of each kind, since the reader has moved on from earlier ones."""

    def __init__(self) -> None:
        self._by_kind: dict[type[_Request], _Pending] = {}

    def put(self, pending: _Pending) -> None:
        self._by_kind[type(pending.request)] = pending

    def drop(self, kind: type[_Request]) -> None:
        self._by_kind.pop(kind, None)

    def first(self) -> _Pending | None:
        """Return the request to send next. A draft goes before evidence."""
        kinds = self._by_kind
        return kinds.get(protocol.DraftRequest) or kinds.get(protocol.EvidenceRequest)

    def answer(self, reply: _Answer) -> None:
        """Deliver a reply. One that does not name a waiting request and its study is dropped."""
        for kind, pending in self._by_kind.items():
            if (reply.request, reply.study) == (pending.request.request, pending.request.study):
                self.drop(kind)
                if isinstance(reply, protocol.RequestFailed):
                    pending.on_failure(reply.message)
                elif isinstance(reply, protocol.Drafted):
                    pending.on_answer(reply.draft)
                else:
                    pending.on_answer(reply.maps)
                return

    def fail_all(self, message: str) -> None:
        waiting, self._by_kind = self._by_kind, {}
        for pending in waiting.values():
            pending.on_failure(message)
