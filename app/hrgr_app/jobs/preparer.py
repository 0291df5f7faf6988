"""Drafting and rating the studies that wait, one at a time, on the spare model process."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.model_process import ActiveModel, ModelState
from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import AFTER_PAINT_MS, TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.settings import PREPARE_DRAFTS
from hrgr_app.services.triage import Preparation, keep_prepared, next_to_prepare, rate_study
from hrgr_app.services.workspace import Workspace
from hrgr_core.drafts import Draft

_KEEP_SPARE_MS = 120_000
_PAUSE_AFTER_CRASH_MS = 30_000


class Preparer(QObject):
    caught_up = Signal()
    """Nothing is left to prepare."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        lister: TaskQueue,
        settings: Settings,
        events: WorkspaceEvents,
        active_model: ActiveModel,
    ) -> None:
        super().__init__(active_model)
        self._workspace = workspace
        self._database = database
        self._lister = lister
        self._settings = settings
        self._active_model = active_model
        self._open_study = 0
        self._failed: set[int] = set()
        """Left for whoever opens them, who is then told why."""
        self._is_busy = False
        self._must_look_again = False
        # An idle model holds several hundred megabytes.
        self._rest = QTimer(self, singleShot=True, interval=_KEEP_SPARE_MS)
        self._rest.timeout.connect(active_model.spare.rest)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_AFTER_CRASH_MS)
        self._pause.timeout.connect(self._go_on)
        self._soon = QTimer(self, singleShot=True, interval=AFTER_PAINT_MS)
        self._soon.timeout.connect(self._look)
        events.changed.connect(self._look)
        active_model.changed.connect(self._failed.clear)
        active_model.process.state_changed.connect(self._look)
        active_model.process.templates_changed.connect(self._look)
        for choice in (events.query_changed, settings.changed):
            choice.connect(lambda: self._soon.start())  # After the worklist has shown its effect.

    def follow(self, open_study: int) -> None:
        self._open_study = open_study
        self._soon.start()

    def _look(self) -> None:
        self._must_look_again = self._is_busy
        # The reader's own model starts first, and shows that this one can.
        may_run = self._active_model.process.state is ModelState.READY
        if self._is_busy or not (may_run and self._settings.get(PREPARE_DRAFTS)):
            return
        self._is_busy = True
        find = partial(next_to_prepare, self._workspace, self._open_study, set(self._failed))
        self._lister.submit(find, self._prepare, lambda _: self._pause.start())

    def _prepare(self, work: Preparation | None) -> None:
        if work is None:
            self._is_busy = False
            if self._must_look_again:
                self._look()
            else:
                self.caught_up.emit()
            return
        case = work.case
        if case.offer or not case.images:
            draft = case.offer.draft if case.offer else None
            rate = partial(rate_study, self._workspace, case, draft)
            self._lister.submit(rate, lambda _: self._go_on(), lambda _: self._pause.start())
        else:
            self._rest.stop()
            files = [self._workspace.image_file(image) for image in case.images]
            on_draft, on_failure = partial(self._keep, work), partial(self._on_failure, work)
            self._active_model.spare.ask(str(case.study.id), files, on_draft, on_failure)

    def _keep(self, work: Preparation, draft: Draft) -> None:
        def on_kept(is_usable: bool) -> None:
            if not is_usable:
                self._failed.add(work.case.study.id)
            self._go_on()

        self._rest.start()
        keep = partial(keep_prepared, self._workspace, work, draft)
        # In line with edits of the templates, which make an earlier draft stale.
        self._database.submit(keep, on_kept, lambda _: self._pause.start())

    def _on_failure(self, work: Preparation, _message: str) -> None:
        self._rest.start()
        self._failed.add(work.case.study.id)
        if self._active_model.spare.state is ModelState.FAILED:
            self._pause.start()
        else:
            self._go_on()

    def _go_on(self) -> None:
        self._is_busy = False
        self._look()
