"""Work that should start only once the reader sees what has just changed."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QTimer


def after_paint(context: QObject, begin: Callable[[], object]) -> None:
    def paint_and_begin() -> None:
        # A timer of 0 ms alone can fire before the repaint that is due.
        for kind in (QEvent.Type.LayoutRequest, QEvent.Type.UpdateRequest):
            QCoreApplication.sendPostedEvents(None, kind)
        begin()

    QTimer.singleShot(0, context, paint_and_begin)
