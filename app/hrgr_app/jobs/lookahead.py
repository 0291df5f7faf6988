"""Work done before the reader needs it: decoding the next study, and drafting."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.model_process import ActiveModel, ModelState
from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import AFTER_PAINT_MS, TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.image_store import read_stored_image, upcoming_images
from hrgr_app.services.settings import FALLBACK_ENCODING, PREPARE_DRAFTS
from hrgr_app.services.triage import Preparation, next_to_prepare, rate_study, store_prepared_draft
from hrgr_app.services.workspace import Workspace
from hrgr_core.drafts import Draft
from hrgr_core.imaging.radiograph import Radiograph
from hrgr_db.records import Image

MAX_PREFETCH_BYTES = 128 * 2**20
"""Enough for seven views of 3000 x 3000. Any more are decoded when the study opens."""
_SPARE_IDLE_MS = 120_000
_PAUSE_AFTER_CRASH_MS = 30_000


class ImagePrefetcher(QObject):
    """Decodes the next study's images while the open one is being read."""

    settled = Signal()
    """Emitted when everything that can be decoded ahead has been."""

    def __init__(
        self,
        workspace: Workspace,
        lister: TaskQueue,
        prefetcher: TaskQueue,
        settings: Settings,
        events: WorkspaceEvents,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self.held: dict[int, Radiograph] = {}
        """The decoded images of one study, by image id."""
        self._workspace = workspace
        self._lister = lister
        self._prefetcher = prefetcher
        self._settings = settings
        self._after: int | None = None
        self._wanted: tuple[Image, ...] = ()
        self._queued: list[Image] = []
        self._is_decoding = False
        self._soon = QTimer(self, singleShot=True, interval=AFTER_PAINT_MS)
        self._soon.timeout.connect(self._look)
        events.changed.connect(self._look)
        events.query_changed.connect(self._soon.start)

    def begin_after(self, open_study: int) -> None:
        """Start on the study that will follow the open one."""
        self._after = open_study
        self._soon.start()

    def take(self) -> dict[int, Radiograph]:
        """Hand over the decoded images by id, and fetch no more until `begin_after`."""
        taken = self.held
        self.held, self._wanted, self._queued, self._after = {}, (), [], None
        return taken

    def _look(self) -> None:
        if self._after is not None:
            find = partial(upcoming_images, self._workspace, self._after)
            self._lister.submit(find, partial(self._want, self._after))

    def _want(self, after: int, images: tuple[Image, ...]) -> None:
        if after == self._after and images != self._wanted:
            self._wanted = images
            self.held = {i.id: self.held[i.id] for i in images if i.id in self.held}
            self._queued = [image for image in images if image.id not in self.held]
            self._decode_next()

    def _decode_next(self) -> None:
        if self._is_decoding:
            return
        if not self._queued:
            self.settled.emit()
            return
        self._is_decoding = True
        image = self._queued.pop(0)
        encoding = self._settings.get(FALLBACK_ENCODING)
        self._prefetcher.submit(
            partial(read_stored_image, self._workspace, image, encoding),
            partial(self._on_decoded, image),
            lambda _: self._on_decoded(image, None),  # Its study says why when it is opened.
        )

    def _on_decoded(self, image: Image, radiograph: Radiograph | None) -> None:
        self._is_decoding = False
        if radiograph and image in self._wanted:
            size = sum(map(_bytes_of, (*self.held.values(), radiograph)))
            if size <= MAX_PREFETCH_BYTES:
                self.held[image.id] = radiograph
            else:
                self._queued = []
        self._decode_next()


class DraftPreparer(QObject):
    """Drafts and rates the waiting studies, one at a time, on the spare model process."""

    caught_up = Signal()
    """Emitted when nothing is left to prepare."""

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
        """The studies whose draft failed. Whoever opens one is told why."""
        self._is_busy = False
        self._is_stale = False
        # An idle model holds several hundred megabytes.
        self._idle_timer = QTimer(self, singleShot=True, interval=_SPARE_IDLE_MS)
        self._idle_timer.timeout.connect(active_model.spare.stop_idle)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_AFTER_CRASH_MS)
        self._pause.timeout.connect(self._continue)
        self._soon = QTimer(self, singleShot=True, interval=AFTER_PAINT_MS)
        self._soon.timeout.connect(self._look)
        events.changed.connect(self._look)
        active_model.changed.connect(self._failed.clear)
        active_model.process.state_changed.connect(self._look)
        active_model.process.templates_changed.connect(self._look)
        for choice in (events.query_changed, settings.changed):
            choice.connect(lambda: self._soon.start())  # After the worklist has shown its effect.

    def follow(self, open_study: int) -> None:
        """Note which study is open, so that the one after it is drafted first."""
        self._open_study = open_study
        self._soon.start()

    def _look(self) -> None:
        self._is_stale = self._is_busy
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
            if self._is_stale:
                self._look()
            else:
                self.caught_up.emit()
            return
        case = work.case
        if case.offer or not case.images:
            draft = case.offer.draft if case.offer else None
            rate = partial(rate_study, self._workspace, case, draft)
            self._lister.submit(rate, lambda _: self._continue(), lambda _: self._pause.start())
        else:
            self._idle_timer.stop()
            files = [self._workspace.image_file(image) for image in case.images]
            on_draft, on_failure = partial(self._store, work), partial(self._on_failure, work)
            self._active_model.spare.ask(str(case.study.id), files, on_draft, on_failure)

    def _store(self, work: Preparation, draft: Draft) -> None:
        def on_stored(is_usable: bool) -> None:
            if not is_usable:
                self._failed.add(work.case.study.id)
            self._continue()

        self._idle_timer.start()
        store = partial(store_prepared_draft, self._workspace, work, draft)
        # In line with edits of the templates, which make an earlier draft stale.
        self._database.submit(store, on_stored, lambda _: self._pause.start())

    def _on_failure(self, work: Preparation, _message: str) -> None:
        self._idle_timer.start()
        self._failed.add(work.case.study.id)
        if self._active_model.spare.state is ModelState.FAILED:
            self._pause.start()
        else:
            self._continue()

    def _continue(self) -> None:
        self._is_busy = False
        self._look()


def _bytes_of(image: Radiograph) -> int:
    return image.levels.nbytes + (0 if image.overlaid is image.levels else image.overlaid.nbytes)
