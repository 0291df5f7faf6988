"""Running work off the window's thread, with its result delivered back on that thread."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from hrgr_app.services.failures import describe_failure, log_error

AFTER_PAINT_MS = 120
"""How long work that can wait gives way to a study that is being opened."""
_Result = TypeVar("_Result")


class TaskQueue(QObject):
    """One thread that runs tasks in order. Their callbacks come in that order too."""

    failed = Signal(str)
    """Emitted with a description when a task fails and has no error handler."""
    raised = Signal(object)
    """Emitted with the error of any task that fails, just before its error handler runs."""
    _returned = Signal(object)

    def __init__(self, name: str, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix=name)
        self._closed = False
        self._returned.connect(self._call_back, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        task: Callable[[], _Result],
        on_result: Callable[[_Result], object],
        on_error: Callable[[Exception], object] | None = None,
    ) -> None:
        """Queue a task. It must not touch a widget, but its callbacks may."""

        def run() -> None:
            try:
                self._returned.emit(partial(on_result, task()))
            except Exception as error:
                log_error(error)
                self._returned.emit(partial(self._fail, on_error or self._report, error))

        if not self._closed:
            self._thread.submit(run)

    def close(self) -> None:
        """Wait for the queued tasks to finish, and drop their callbacks."""
        self._closed = True
        self._thread.shutdown()

    def _call_back(self, callback: Callable[[], object]) -> None:
        if not self._closed:
            callback()

    def _fail(self, on_error: Callable[[Exception], object], error: Exception) -> None:
        self.raised.emit(error)
        on_error(error)

    def _report(self, error: Exception) -> None:
        self.failed.emit(describe_failure(error))
