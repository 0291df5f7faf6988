"""Decoding the next study's images while this one is being read."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import AFTER_PAINT_MS, TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.image_store import read_stored_image, upcoming_images
from hrgr_app.services.settings import FALLBACK_ENCODING
from hrgr_app.services.workspace import Workspace
from hrgr_db.records import Image

if TYPE_CHECKING:
    from hrgr_core.imaging.radiograph import Radiograph

MOST_BYTES = 128 * 2**20
"""Seven views of 3000 x 3000. Any beyond it are decoded when their study is opened."""


def _bytes_of(image: Radiograph) -> int:
    return image.levels.nbytes + (0 if image.overlaid is image.levels else image.overlaid.nbytes)


class Prefetch(QObject):
    """Holds one study at most."""

    settled = Signal()
    """All that can be fetched ahead has been."""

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
        """By image id."""
        self._workspace = workspace
        self._lister = lister
        self._prefetcher = prefetcher
        self._settings = settings
        self._after: int | None = None
        self._wanted: tuple[Image, ...] = ()
        self._due: list[Image] = []
        self._is_decoding = False
        self._soon = QTimer(self, singleShot=True, interval=AFTER_PAINT_MS)
        self._soon.timeout.connect(self._look)
        events.changed.connect(self._look)
        events.query_changed.connect(self._soon.start)

    def begin_after(self, open_study: int) -> None:
        self._after = open_study
        self._soon.start()

    def take(self) -> dict[int, Radiograph]:
        """By image id. Nothing more is fetched until `begin_after`."""
        taken = self.held
        self.held, self._wanted, self._due, self._after = {}, (), [], None
        return taken

    def _look(self) -> None:
        if self._after is not None:
            find = partial(upcoming_images, self._workspace, self._after)
            self._lister.submit(find, partial(self._want, self._after))

    def _want(self, after: int, images: tuple[Image, ...]) -> None:
        if after == self._after and images != self._wanted:
            self._wanted = images
            self.held = {i.id: self.held[i.id] for i in images if i.id in self.held}
            self._due = [image for image in images if image.id not in self.held]
            self._decode_next()

    def _decode_next(self) -> None:
        if self._is_decoding:
            return
        if not self._due:
            self.settled.emit()
            return
        self._is_decoding = True
        image = self._due.pop(0)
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
            if size <= MOST_BYTES:
                self.held[image.id] = radiograph
            else:
                self._due = []
        self._decode_next()
