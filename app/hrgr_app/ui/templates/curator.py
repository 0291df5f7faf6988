"""The way of every change from the page to the library: in turn, and past its warnings."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.failures import describe_failure
from hrgr_app.ui.notices import PAGE_TOPIC, Level, Notifier
from hrgr_app.ui.templates.confirm_dialog import ConfirmDialog
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.templates.patches import LibraryEdit
from hrgr_core.translation import tr
from hrgr_db.templates import TemplateChange

Operation = Callable[[TemplateLibrary], LibraryEdit]


@dataclass(frozen=True)
class _Request:
    start: Callable[[], object]
    on_end: Callable[[bool], object] = lambda is_made: None


class Curator(QObject):
    """Keys can come faster than the database answers, so each change waits for the last."""

    def __init__(
        self, database: TaskQueue, notifier: Notifier, store: TemplateStore, page: QWidget
    ) -> None:
        super().__init__(page)
        self._notifier = notifier
        self.store = store
        self.page = page
        self._database = database
        self._requests: deque[_Request] = deque()

    @property
    def is_busy(self) -> bool:
        return bool(self._requests)

    def do(self, operation: Operation, on_end: Callable[[bool], object] = _Request.on_end) -> None:
        """`on_end` is told whether the change was made."""
        self._add(_Request(partial(self._prepare, operation), on_end))

    def undo(self) -> None:
        self._add(_Request(lambda: self._reverse(self.store.curation.next_undo(self.store.author))))

    def redo(self) -> None:
        self._add(_Request(lambda: self._reverse(self.store.curation.next_redo(self.store.author))))

    def reverse(self, change: TemplateChange) -> None:
        self._add(_Request(partial(self._reverse, change)))

    def _add(self, request: _Request) -> None:
        self._requests.append(request)
        if len(self._requests) == 1:
            request.start()

    def _prepare(self, operation: Operation) -> None:
        library = self.store.curation.library
        self._database.submit(
            partial(operation, library),
            partial(self._confirm, library),
            lambda error: self._end(describe_failure(error)),
        )

    def _confirm(self, library: TemplateLibrary, edit: LibraryEdit) -> None:
        commit = partial(self.store.commit, library, edit, self._end)
        if not edit.warnings:
            commit()
            return
        title, button = tr("Read this first"), tr("Do it anyway")
        dialog = ConfirmDialog(self.page, title, button, edit.warnings)
        dialog.accepted.connect(commit)
        dialog.rejected.connect(self._give_up)
        dialog.open()

    def _reverse(self, change: TemplateChange | None) -> None:
        if change:
            self.store.reverse(change.id, self._end)
        else:
            self._end("")

    def _give_up(self) -> None:
        """Whatever was asked for behind a warning was asked without knowing of it."""
        while self._requests:
            self._requests.popleft().on_end(False)

    def _end(self, failure: str) -> None:
        if failure:
            self._notifier.alert(PAGE_TOPIC, Level.ERROR, failure)
        self._requests.popleft().on_end(not failure)
        if self._requests:
            self._requests[0].start()
