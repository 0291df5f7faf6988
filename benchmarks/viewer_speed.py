"""Times one window/level or pan step on a 3000 x 3000 view that carries six annotations.

    python -m benchmarks.viewer_speed

A step is a mouse move through the real viewer, and the repaint that it causes, into the window's
backing store. Each figure is the median of 40 steps. No display is needed.
"""

import os
import statistics
import sys
import time
from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from benchmarks.figures import at_most, report
from hrgr_app.ui.viewer.canvas import Canvas, ShownView
from hrgr_app.ui.viewer.study_viewer import StudyViewer
from hrgr_core.annotations import Annotation, AnnotationKind
from hrgr_core.imaging.header import ImageHeader, PixelSpacing
from hrgr_core.imaging.radiograph import Radiograph, build_radiograph
from hrgr_core.imaging.views import View

TARGET_MS = 16
SIDE = 3000
STEPS = 40
SCREENS = ((1100, 900), (2600, 2000))
POSES = {
    "fitted": (),
    "rotated": ("rotate_right",),
    "1:1, rotated and flipped": ("actual_size", "rotate_right", "flip"),
    "zoomed to 144%": ("actual_size", "zoom_in", "zoom_in"),
}
DRAGS = {"window": Qt.MouseButton.LeftButton, "pan": Qt.MouseButton.MiddleButton}


def film() -> Radiograph:
    spacing = PixelSpacing(0.14, 0.14, at_detector=True)
    header = ImageHeader(is_dicom=True, rows=SIDE, columns=SIDE, pixel_spacing=spacing)
    pixels = np.random.default_rng(0).integers(0, 2**14, (SIDE, SIDE), np.uint16)
    return build_radiograph(header, pixels, pixel_hash="")


def sample_annotations() -> Iterator[Annotation]:
    for index, kind in enumerate(AnnotationKind):
        y = 1000 + 130 * index
        points = ((1100, y), (1900, y + 100), (1300, y + 200), (1700, y + 250))
        yield Annotation(1, kind, points[: kind.point_count], label=kind.value)


def step_ms(canvas: Canvas, button: Qt.MouseButton) -> float:
    def send(kind: QMouseEvent.Type, x: float, held: Qt.MouseButton) -> None:
        at, keys = QPointF(x, 20), Qt.KeyboardModifier.NoModifier
        QApplication.sendEvent(canvas, QMouseEvent(kind, at, at, button, held, keys))
        QApplication.processEvents()

    send(QMouseEvent.Type.MouseButtonPress, 20, button)
    seconds = []
    for step in range(STEPS):
        started = time.perf_counter()
        send(QMouseEvent.Type.MouseMove, 20 if step % 2 else 30, button)
        seconds.append(time.perf_counter() - started)
    send(QMouseEvent.Type.MouseButtonRelease, 20, Qt.MouseButton.NoButton)
    return 1000 * statistics.median(seconds)


def figures() -> Iterator[tuple[str, float]]:
    viewer = StudyViewer()
    viewer.show_views([ShownView(1, film(), view=View.FRONTAL)])
    viewer.panel.grid.annotations.load(sample_annotations())
    viewer.show()
    canvas = viewer.panel.grid.viewports[0].canvas
    assert canvas
    for width, height in SCREENS:
        viewer.resize(width, height)
        for pose, actions in POSES.items():
            for action in ("reset", *actions):
                viewer.panel.perform(action)
            QApplication.processEvents()
            while not canvas.renderer.is_sharp:
                time.sleep(0.02)
                QApplication.processEvents()
            for drag, button in DRAGS.items():
                yield f"{width}x{height}, {pose}, {drag}", step_ms(canvas, button)


def main() -> int:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    status = report(at_most(name, step, TARGET_MS, "ms") for name, step in figures())
    application.quit()
    return status


if __name__ == "__main__":
    sys.exit(main())
