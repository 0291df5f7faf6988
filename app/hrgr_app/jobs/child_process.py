"""A child process that the window talks to in JSON lines, without waiting for it."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, Signal

from hrgr_app.services.child_processes import real_program
from hrgr_core.this_computer import lower_priority


class ChildProcess(QObject):
    """Runs one command at a time, and emits each line of its output, decoded.

    Standard error is discarded, since a traceback may quote patient data.
    """

    received = Signal(object)
    exited = Signal(int)
    """Emitted with the exit status, after the last line. A killed process emits it too."""
    failed_to_start = Signal()

    def __init__(
        self,
        decode: Callable[[bytes], object],
        parent: QObject,
        *,
        low_priority: bool = False,
        variables: Mapping[str, str] = {},
    ) -> None:
        """`decode` raises ValueError on a line to skip. `variables` extend the environment."""
        super().__init__(parent)
        self._decode = decode
        self._variables = variables
        self._process = QProcess(self)
        self._process.setStandardErrorFile(QProcess.nullDevice())
        self._process.readyReadStandardOutput.connect(self._read_lines)
        self._process.finished.connect(self._on_finished)
        self._process.errorOccurred.connect(self._on_error)
        if low_priority:
            self._process.started.connect(lambda: lower_priority(self.process_id))

    @property
    def process_id(self) -> int:
        """The operating system's id of the process, or 0 while none runs."""
        return self._process.processId()

    def start(self, command: Sequence[str]) -> None:
        program, variables = real_program(command[0])
        environment = QProcessEnvironment.systemEnvironment()
        for name, value in {**self._variables, **variables}.items():
            environment.insert(name, value)
        self._process.setProcessEnvironment(environment)
        self._process.start(program, list(command[1:]))

    def write(self, line: bytes) -> None:
        self._process.write(line)

    def kill(self) -> None:
        """Kill the process without waiting for it to go."""
        self._process.kill()

    def stop(self) -> None:
        """Kill the process, and wait until it has gone."""
        if self._process.state() != QProcess.ProcessState.NotRunning:
            self._process.kill()
            self._process.waitForFinished()

    def _read_lines(self) -> None:
        while self._process.canReadLine():
            try:
                value = self._decode(bytes(self._process.readLine().data()))
            except ValueError:
                continue  # Python or a library printed something of its own.
            self.received.emit(value)

    def _on_finished(self, status: int) -> None:
        self._read_lines()
        self.exited.emit(status)

    def _on_error(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self.failed_to_start.emit()
