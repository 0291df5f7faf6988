"""Offering the text that an earlier window could not save."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.unsaved import left_unsaved
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.dialogs import show_text
from hrgr_app.ui.notices import Level, Notice, Notifier
from hrgr_core.translation import tr


class LeftUnsaved(QObject):
    def __init__(
        self, workspace: Workspace, lister: TaskQueue, notifier: Notifier, window: QWidget
    ) -> None:
        super().__init__(window)
        self._workspace = workspace
        self._lister = lister
        self._notifier = notifier
        self._window = window

    def look(self) -> None:
        find = partial(left_unsaved, self._workspace)
        self._lister.submit(find, self._offer_all)

    def _offer_all(self, texts: dict[Path, str]) -> None:
        for file, text in texts.items():
            self._offer(file, text)

    def _offer(self, file: Path, text: str, *, was_seen: bool = False) -> None:
        """It cannot be discarded unseen."""
        words = tr("Text that could not be saved was kept for {}. Copy it into that report.")
        notice = Notice(
            Level.WARNING,
            words.format(text.partition("\n")[0]),
            tr("Show it"),
            partial(self._show, file, text),
            (tr("Discard"), partial(self._discard, file)) if was_seen else None,
        )
        self._notifier.put(str(file), notice)

    def _show(self, file: Path, text: str) -> None:
        show_text(self._window, tr("Text that could not be saved"), text)
        self._offer(file, text, was_seen=True)

    def _discard(self, file: Path) -> None:
        discard = partial(file.unlink, missing_ok=True)
        self._lister.submit(discard, lambda _: self._notifier.clear(str(file)))
