"""Keeps the page's figures and suggestions up to date, away from the window's thread."""

from PySide6.QtCore import QObject, Signal

from hrgr_app.jobs.background import Background
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_app.workflows.failures import describe_failure
from hrgr_app.workflows.templates.surveying import THRESHOLD, Review, Surveyor


class Miner(QObject):
    """Works only while the page is in sight, a page of reports at a time."""

    reviewed = Signal(object)
    busy_changed = Signal(bool)
    failed = Signal(str)

    def __init__(self, background: Background, store: TemplateStore, parent: QObject) -> None:
        super().__init__(parent)
        self.is_busy = False
        self._background, self._store = background, store
        self._surveyor: Surveyor | None = None
        self._is_wanted = self._is_outdated = False
        self._shown: object = None
        store.updated.connect(self.refresh)
        background.workspace_changed.connect(self.refresh)
        background.settings.changed.connect(self._on_setting)

    def set_wanted(self, is_wanted: bool) -> None:
        self._is_wanted = is_wanted
        self.refresh()

    def refresh(self) -> None:
        self._is_outdated = True
        if not self.is_busy:
            self._step()

    def _on_setting(self, name: str) -> None:
        if name == THRESHOLD.name:
            self.refresh()

    def _step(self) -> None:
        self._set_busy(self._is_wanted and self._is_outdated and self._store.is_loaded)
        if not self.is_busy:
            return
        curation, threshold = self._store.curation, self._background.settings.get(THRESHOLD)
        self._is_outdated = False
        self._surveyor = surveyor = self._surveyor or Surveyor(
            self._background.workspace, curation.library.language
        )
        is_shown = self._shown is curation

        def work() -> tuple[bool, Review | None]:
            # An edit shows at once, with the figures so far; those alone can wait for the end.
            has_more = surveyor.read_more()
            return has_more, None if has_more and is_shown else surveyor.review(curation, threshold)

        self._background.miner.submit(work, self._on_worked, self._on_error)

    def _on_worked(self, result: tuple[bool, Review | None]) -> None:
        has_more, review = result
        self._is_outdated |= has_more
        if review and review.curation is self._store.curation:
            self._shown = review.curation
            self.reviewed.emit(review)
        self._step()

    def _on_error(self, error: Exception) -> None:
        self._set_busy(False)
        self.failed.emit(describe_failure(error))

    def _set_busy(self, is_busy: bool) -> None:
        if is_busy != self.is_busy:
            self.is_busy = is_busy
            self.busy_changed.emit(is_busy)
