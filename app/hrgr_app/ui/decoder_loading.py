"""Loading the image decoders once the first report is on screen, and before its images."""

import gc
from importlib import import_module
from threading import Event

from hrgr_app.jobs.background import Background
from hrgr_app.ui.after_paint import after_paint
from hrgr_app.ui.reading.session import ReadingSession

_DECODERS = ("hrgr_core.imaging.dicom.header", "hrgr_core.imaging.dicom.pixels")
_LONGEST_WAIT_SECONDS = 3
"""An import may bring no study to open."""


def load_decoders_after_first_paint(background: Background, session: ReadingSession) -> None:
    painted = Event()

    def load() -> None:
        painted.wait(_LONGEST_WAIT_SECONDS)
        if background.closing.is_set():
            return
        for name in _DECODERS:
            import_module(name)
        # Else every full collection walks these modules, and holds up all threads meanwhile.
        # The viewer has no image yet, which freezing could keep for ever.
        gc.freeze()

    def on_busy_changed() -> None:
        if not (session.is_busy or painted.is_set()):
            after_paint(session, painted.set)

    session.busy_changed.connect(on_busy_changed)
    background.about_to_close.connect(painted.set)
    background.decoder.submit(load, lambda _: None)
