"""Loading the open study's images."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from hrgr_app.jobs.lookahead import ImagePrefetcher
from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.corrections import with_corrected_header
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.image_store import read_stored_image
from hrgr_app.services.reading import Case, choose_view
from hrgr_app.services.settings import FALLBACK_ENCODING
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.viewer.canvas import ShownView
from hrgr_app.ui.viewer.study_viewer import StudyViewer
from hrgr_core.errors import FileError
from hrgr_core.imaging.header import Referral
from hrgr_core.imaging.radiograph import Radiograph
from hrgr_core.imaging.views import View
from hrgr_core.translation import Message, tr
from hrgr_db.corrections import Correction
from hrgr_db.records import Image, Study, ViewBasis

_Decoded = Radiograph | str
"""A picture, or why there is none."""


class ImageLoader(QObject):
    """Decodes the open study's images off the window's thread, and hands them to the viewer."""

    shown = Signal()
    """Emitted when the viewer has been given all of the open study's views."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        decoder: TaskQueue,
        settings: Settings,
        events: WorkspaceEvents,
        prefetch: ImagePrefetcher,
        session: ReadingSession,
        viewer: StudyViewer,
    ) -> None:
        super().__init__(viewer)
        self._workspace = workspace
        self._database = database
        self._decoder = decoder
        self._settings = settings
        self._events = events
        self._session = session
        self._viewer = viewer
        self.prefetch = prefetch
        self._study_id: int | None = None
        self._images: tuple[Image, ...] = ()
        self._missing: tuple[Image, ...] = ()
        self._corrections: tuple[Correction, ...] = ()
        self._decoded: dict[int, _Decoded | None] = {}
        """Each image's result by its id, or None until the decoder is done."""
        settings.changed.connect(self._on_setting_changed)
        session.opened.connect(self._follow)
        session.updated.connect(self._follow)
        viewer.view_corrected.connect(self._on_view_corrected)

    @property
    def is_complete(self) -> bool:
        """Return whether every image of the open study is shown, or has failed to load."""
        return self._study_id is not None and None not in self._decoded.values()

    @property
    def radiographs(self) -> dict[int, Radiograph]:
        """Return the open study's decoded images by their ids."""
        decoded = self._decoded.items()
        return {id_: each for id_, each in decoded if each and not isinstance(each, str)}

    @property
    def unseen(self) -> tuple[Image, ...]:
        """Return the open study's views that cannot be shown."""
        failed = (i for i in self._images if isinstance(self._decoded.get(i.id), str))
        return (*failed, *self._missing)

    @property
    def referral(self) -> str:
        """Return the referrer, their telephone and the patient's ward, as far as the files say."""
        if not (self.is_complete and (case := self._session.case)):
            return ""
        # A moved study's files carry another patient's order.
        shown = (
            () if case.study.is_moved else map(self.radiographs.get, (i.id for i in case.images))
        )
        found = Referral.of([each.header for each in shown if each])
        return str(replace(found, referrer=found.referrer or tr("Not given")))

    def retry(self) -> None:
        """Load again the files that could not be read, since they may have been repaired."""
        for image in self.unseen:
            if image in self._images:
                self._request(image)

    def _follow(self, case: Case) -> None:
        latest = case.images, case.missing, case.corrections
        if case.study.id != self._study_id:
            ready = self.prefetch.take()
            self._study_id = case.study.id
            self._decoded = {
                image.id: ready[image.id] for image in case.images if image.id in ready
            }
            self._viewer.clear()
            if len(self._decoded) < len(case.images):
                self._viewer.show_loading()
        elif latest == (self._images, self._missing, self._corrections):
            return
        self._images, self._missing, self._corrections = latest
        for image in case.images:
            if image.id not in self._decoded:
                self._decoded[image.id] = None
                self._request(image)
        self._show_when_complete()

    def _on_setting_changed(self, name: str) -> None:
        if name == FALLBACK_ENCODING.name:
            self.prefetch.take()
            for image in self._images:
                self._request(image)

    def _request(self, image: Image) -> None:
        self._decoder.submit(
            partial(self._decode, image, self._settings.get(FALLBACK_ENCODING)),
            partial(self._on_decoded, image),
            partial(self._on_failed, image),
        )

    def _decode(self, image: Image, encoding: str) -> _Decoded | None:
        """Decode an image, unless its study has been left. This runs on the decoder's thread."""
        if image.study_id != self._study_id or self._events.closing.is_set():
            return None
        try:
            return read_stored_image(self._workspace, image, encoding)
        except FileError as error:
            return error.cause

    def _on_decoded(self, image: Image, decoded: _Decoded | None) -> None:
        if decoded is not None and image.id in self._decoded:
            self._decoded[image.id] = decoded
            self._show_when_complete()

    def _on_failed(self, image: Image, error: Exception) -> None:
        self._on_decoded(image, describe_failure(error))

    def _show_when_complete(self) -> None:
        case = self._session.case
        if case is None or self._study_id is None or not self.is_complete:
            return
        views = [_shown_view(image, self._decoded[image.id], case.study) for image in self._images]
        views += [
            _shown_view(image, str(Message.decode(image.instance.problem or "")), case.study)
            for image in self._missing
        ]
        self._viewer.show_views(views)
        self.prefetch.begin_after(self._study_id)
        self.shown.emit()

    def _on_view_corrected(self, image_id: int, view: View) -> None:
        correct = partial(choose_view, self._workspace, image_id, view)
        self._database.submit(correct, lambda _: self._session.refresh())


def _shown_view(image: Image, decoded: _Decoded | None, study: Study) -> ShownView:
    instance, picture = image.instance, None if isinstance(decoded, str) else decoded
    return ShownView(
        image_id=image.id,
        radiograph=picture and with_corrected_header(picture, study),
        problem=f"{instance.file_name}: {decoded}" if isinstance(decoded, str) else "",
        view=instance.view,
        is_guess=instance.view_basis is ViewBasis.GUESS,
    )
