"""Closing the window without losing an annotation unawares."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from hrgr_app.ui.image_tools.keeping import Keeping
from hrgr_app.ui.viewer.study_viewer import StudyViewer


class Closing(QObject):
    def __init__(self, viewer: StudyViewer, keeping: Keeping) -> None:
        super().__init__(viewer)
        self._viewer = viewer
        self._keeping = keeping
        self._may_lose = False

    def watch_window(self) -> None:
        """Once the viewer has been put in one."""
        self._viewer.window().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Close or not isinstance(watched, QWidget):
            return False
        self._viewer.room.finish_typing()
        if self._keeping.is_idle or self._may_lose:
            return False
        self._keeping.flush(lambda is_saved: watched.close() if is_saved else self._ask(watched))
        event.ignore()
        return True

    def _ask(self, window: QWidget) -> None:
        question = self.tr("An annotation is not saved. If you quit now, it is lost.")
        box = QMessageBox(QMessageBox.Icon.Warning, self.tr("Not saved"), question, parent=window)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setDefaultButton(box.addButton(self.tr("Stay"), QMessageBox.ButtonRole.RejectRole))
        leave = box.addButton(self.tr("Quit anyway"), QMessageBox.ButtonRole.DestructiveRole)
        leave.clicked.connect(self._quit_anyway, Qt.ConnectionType.QueuedConnection)
        box.open()

    def _quit_anyway(self) -> None:
        self._may_lose = True
        self._viewer.window().close()
