"""Closing the window without losing an annotation unawares."""

from PySide6.QtCore import QEvent, QObject

from hrgr_app.ui.common.close_guard import CloseGuard
from hrgr_app.ui.image_tools.keeping import Keeping
from hrgr_app.ui.viewer.study_viewer import StudyViewer
from hrgr_core.translation import tr


class Closing(QObject):
    def __init__(self, viewer: StudyViewer, keeping: Keeping) -> None:
        super().__init__(viewer)
        self._viewer = viewer
        question = tr("An annotation is not saved. If you quit now, it is lost.")
        self._quitting = CloseGuard(viewer, keeping, question)

    def watch_window(self) -> None:
        """Once the viewer has been put in one."""
        self._viewer.window().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Close:
            return False
        self._viewer.panel.finish_typing()
        if self._quitting.may_close():
            return False
        event.ignore()
        return True
