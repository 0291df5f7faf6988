"""Keeps the page's figures and suggestions up to date, away from the window's thread."""

from PySide6.QtCore import QObject, Signal

from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.templates import THRESHOLD, MiningResult, TemplateMiner
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.templates.store import TemplateStore

_INTERIM_GROWTH, _FIRST_INTERIM = 4, 1000


class Miner(QObject):
    """Works only while the page is in sight, so it can borrow the worklist's thread."""

    reviewed = Signal(object)
    progressed = Signal()
    """`is_busy` or `reports_read` may have changed."""
    failed = Signal(str)

    def __init__(
        self,
        workspace: Workspace,
        lister: TaskQueue,
        settings: Settings,
        events: WorkspaceEvents,
        store: TemplateStore,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self.is_busy = False
        self.reports_read = 0
        self.review: MiningResult | None = None
        self._workspace = workspace
        self._lister = lister
        self._settings = settings
        self._store = store
        self._surveyor: TemplateMiner | None = None
        self._is_wanted = self._is_outdated = False
        store.updated.connect(self.refresh)
        events.changed.connect(self.refresh)
        settings.changed.connect(self.refresh)

    def set_wanted(self, is_wanted: bool) -> None:
        self._is_wanted = is_wanted
        self.refresh()

    def refresh(self) -> None:
        self._is_outdated = True
        if not self.is_busy:
            self._step()

    def _step(self) -> None:
        self.is_busy = self._is_wanted and self._is_outdated and self._store.is_loaded
        self.progressed.emit()
        if not self.is_busy:
            return
        self._is_outdated = False
        curation, threshold = self._store.curation, self._settings.get(THRESHOLD)
        language = curation.library.language
        if self._surveyor is None or self._surveyor.language is not language:
            self._surveyor = TemplateMiner(self._workspace, language)
        surveyor, shown = self._surveyor, self.review

        def work() -> tuple[bool, int, MiningResult | None]:
            has_more = surveyor.index_more()
            # An edit shows at once, with the figures so far. Those alone wait for the end, or
            # until they rest on many more reports: a hospital's take minutes to read.
            is_due = (
                shown is None
                or shown.curation is not curation
                or shown.threshold != threshold
                or shown.approved_words != surveyor.allowlist.approved
                or (shown.reports != surveyor.reports and not has_more)
                or surveyor.reports >= max(_INTERIM_GROWTH * shown.reports, _FIRST_INTERIM)
            )
            review = surveyor.result(curation, threshold) if is_due else None
            return has_more, surveyor.reports, review

        self._lister.submit(work, self._on_worked, self._on_error)

    def _on_worked(self, result: tuple[bool, int, MiningResult | None]) -> None:
        has_more, self.reports_read, review = result
        self._is_outdated |= has_more
        if review and review.curation is self._store.curation:
            self.review = review
            self.reviewed.emit(review)
        self._step()

    def _on_error(self, error: Exception) -> None:
        self.is_busy = False
        self.progressed.emit()
        self.failed.emit(describe_failure(error))
