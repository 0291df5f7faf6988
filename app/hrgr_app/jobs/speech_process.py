"""The window's clients of the child processes that transcribe speech and download its model."""

from pathlib import Path

import msgspec
from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.child_process import ChildProcess
from hrgr_app.services.child_processes import child_command
from hrgr_app.services.failures import log_exit
from hrgr_core.speech import protocol
from hrgr_core.translation import tr

_TIMEOUT_MS = 180_000  # A first start, under a virus scanner, can take a minute.


class SpeechProcess(QObject):
    """Has Whisper transcribe recordings in order. After a crash, it asks again on the CPU."""

    heard = Signal(object)
    """Emitted with the `protocol.Heard` that answers a request."""
    failed = Signal(str)
    """Emitted with the reason when the process cannot work. Its requests have been dropped."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._folder: Path | None = None
        """The model of the process that is running, if one is."""
        self._requests: list[protocol.Request] = []
        self._is_ready = self._has_crashed = False
        self._device = "auto"
        self._process = ChildProcess(protocol.decode_reply, self)
        self._process.received.connect(self._on_reply)
        self._process.exited.connect(self._on_exit)
        self._process.failed_to_start.connect(self._give_up)
        self._watchdog = QTimer(self, singleShot=True, interval=_TIMEOUT_MS)
        self._watchdog.timeout.connect(self._process.kill)

    @property
    def is_ready(self) -> bool:
        return self._is_ready

    @property
    def process_id(self) -> int:
        return self._process.process_id

    def start(self, folder: Path) -> None:
        """Load the model in this folder, unless it is the one in use."""
        if folder != self._folder:
            self._end()
            self._folder = folder
            self._watchdog.start()
            self._process.start(child_command("serve-speech", folder, self._device))

    def ask(self, folder: Path, request: protocol.Request) -> None:
        self._requests.append(request)
        self.start(folder)
        if len(self._requests) == 1:
            self._send()

    def stop(self) -> None:
        """End the process, and drop its requests."""
        self._requests, self._has_crashed = [], False
        self._end()

    def _end(self) -> None:
        self._folder, self._is_ready = None, False  # First, so that `_on_exit` sees no crash.
        self._watchdog.stop()
        self._process.stop()

    def _send(self) -> None:
        if self._is_ready and self._requests:
            self._watchdog.start()
            self._process.write(msgspec.json.encode(self._requests[0]) + b"\n")

    def _on_reply(self, reply: protocol.Reply) -> None:
        if self._folder is None:
            return
        self._watchdog.stop()
        if isinstance(reply, protocol.Failed):
            self._give_up(reply.message)
        elif isinstance(reply, protocol.Heard):
            self._requests, self._has_crashed = self._requests[1:], False
            self._send()
            self.heard.emit(reply)
        else:
            self._is_ready = True
            self._send()

    def _on_exit(self, status: int) -> None:
        if (folder := self._folder) is None:
            return
        log_exit("speech", status)
        self._end()
        self._device = "cpu"  # A GPU's driver can crash or hang a process, and would do so again.
        if self._requests and self._has_crashed:
            self._give_up()
        elif self._requests:
            self._has_crashed = True
            self.start(folder)

    def _give_up(self, message: str = "") -> None:
        self.stop()
        self.failed.emit(message or tr("The speech model has stopped."))


class ModelDownload(QObject):
    """Downloads a speech model in a child process, which can be stopped at once."""

    progressed = Signal(object)
    finished = Signal(str)
    """Emitted with the reason for a failure, or with "" after success. Not after `stop`."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.is_running = False
        self._failure = ""
        self._process = ChildProcess(protocol.decode_reply, self)
        self._process.received.connect(self._on_reply)
        self._process.exited.connect(self._on_exit)
        self._process.failed_to_start.connect(lambda: self._on_exit(1))

    def start(self, name: str) -> None:
        self.is_running, self._failure = True, tr("The download has stopped. Try again.")
        self._process.start(child_command("download-speech-model", name))

    def stop(self) -> None:
        """Stop. The next download goes on from where this one was."""
        self.is_running = False
        self._process.stop()

    def _on_reply(self, reply: protocol.Reply) -> None:
        if isinstance(reply, protocol.Failed):
            self._failure = reply.message
        elif isinstance(reply, protocol.Downloading) and self.is_running:
            self.progressed.emit(reply.progress)

    def _on_exit(self, status: int) -> None:
        if self.is_running:
            self.is_running = False
            self.finished.emit(self._failure if status else "")
