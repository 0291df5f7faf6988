"""Decoding the open study's images away from the window's thread, and handing them over."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from hrgr_app.jobs.background import Background
from hrgr_app.jobs.lookahead import ImagePrefetcher
from hrgr_app.services.corrections import with_corrected_header
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.image_store import read_stored_image
from hrgr_app.services.reading import choose_view
from hrgr_app.services.settings import FALLBACK_ENCODING
from hrgr_app.ui.after_paint import after_paint
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.viewer.canvas import ShownView
from hrgr_app.ui.viewer.study_viewer import StudyViewer
from hrgr_core.errors import FileError
from hrgr_core.imaging.views import View
from hrgr_core.translation import Message
from hrgr_db.corrections import Correction
from hrgr_db.records import Image, Study, ViewBasis

if TYPE_CHECKING:
    from hrgr_core.imaging.radiograph import Radiograph

    _Decoded = Radiograph | str
    """A picture, or why there is none."""


class ImageLoader(QObject):
    shown = Signal()

    def __init__(
        self, background: Background, session: ReadingSession, viewer: StudyViewer
    ) -> None:
        super().__init__(viewer)
        self._background = background
        self._session = session
        self._viewer = viewer
        self._study_id: int | None = None
        self._images: tuple[Image, ...] = ()
        self._missing: tuple[Image, ...] = ()
        self._corrections: tuple[Correction, ...] = ()
        self._decoded: dict[int, _Decoded | None] = {}
        """By image id; None until the decoder is done."""
        self.prefetch = ImagePrefetcher(
            background.workspace,
            background.lister,
            background.prefetcher,
            background.settings,
            background.events,
            self,
        )
        background.settings.changed.connect(self._on_setting_changed)
        session.opened.connect(self._follow)
        session.updated.connect(self._follow)
        viewer.view_corrected.connect(self._on_view_corrected)

    @property
    def is_complete(self) -> bool:
        """Every image of the open study is up, or has said why it is not."""
        return self._study_id is not None and None not in self._decoded.values()

    @property
    def radiographs(self) -> dict[int, Radiograph]:
        """By image id, those of the open study that have been decoded."""
        decoded = self._decoded.items()
        return {id_: each for id_, each in decoded if each and not isinstance(each, str)}

    @property
    def unseen(self) -> tuple[Image, ...]:
        """The open study's views that cannot be shown."""
        failed = (i for i in self._images if isinstance(self._decoded.get(i.id), str))
        return (*failed, *self._missing)

    def retry(self) -> None:
        """A file that could not be read may have been mended since."""
        for image in self.unseen:
            if image in self._images:
                self._ask_for(image)

    def _follow(self) -> None:
        case = self._session.case
        if case is None:
            return
        latest = case.images, case.missing, case.corrections
        if case.study.id != self._study_id:
            ready = self.prefetch.take()
            self._study_id = case.study.id
            self._decoded = {
                image.id: ready[image.id] for image in case.images if image.id in ready
            }
            self._viewer.show_loading()
        elif latest == (self._images, self._missing, self._corrections):
            return
        self._images, self._missing, self._corrections = latest
        for image in case.images:
            if image.id not in self._decoded:
                self._decoded[image.id] = None
                after_paint(self, partial(self._ask_for, image))
        self._hang()

    def _on_setting_changed(self, name: str) -> None:
        if name == FALLBACK_ENCODING.name:
            self.prefetch.take()
            for image in self._images:
                self._ask_for(image)

    def _ask_for(self, image: Image) -> None:
        self._background.decoder.submit(
            partial(self._decode, image, self._background.settings.get(FALLBACK_ENCODING)),
            partial(self._on_decoded, image),
            partial(self._on_failed, image),
        )

    def _decode(self, image: Image, encoding: str) -> _Decoded | None:
        """On the decoder's thread."""
        if image.study_id != self._study_id or self._background.closing.is_set():
            return None
        try:
            return read_stored_image(self._background.workspace, image, encoding)
        except FileError as error:
            return error.cause

    def _on_decoded(self, image: Image, decoded: _Decoded | None) -> None:
        if decoded is not None and image.id in self._decoded:
            self._decoded[image.id] = decoded
            self._hang()

    def _on_failed(self, image: Image, error: Exception) -> None:
        self._on_decoded(image, describe_failure(error))

    def _hang(self) -> None:
        case = self._session.case
        if case is None or self._study_id is None or not self.is_complete:
            return
        views = [_shown(image, self._decoded[image.id], case.study) for image in self._images]
        views += [
            _shown(image, str(Message.decode(image.instance.problem or "")), case.study)
            for image in self._missing
        ]
        self._viewer.show_views(views)
        self.prefetch.begin_after(self._study_id)
        self.shown.emit()

    def _on_view_corrected(self, image_id: int, view: View) -> None:
        correct = partial(choose_view, self._background.workspace, image_id, view)
        self._background.database.submit(correct, lambda _: self._session.refresh())


def _shown(image: Image, decoded: _Decoded | None, study: Study) -> ShownView:
    instance, picture = image.instance, None if isinstance(decoded, str) else decoded
    return ShownView(
        image_id=image.id,
        radiograph=picture and with_corrected_header(picture, study),
        problem=f"{instance.file_name}: {decoded}" if isinstance(decoded, str) else "",
        view=instance.view,
        is_guess=instance.view_basis is ViewBasis.GUESS,
    )
