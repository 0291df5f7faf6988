"""The images in a window of their own: whose they are, and where that window was left."""

from PySide6.QtCore import QByteArray, QEvent, QObject, QTimer

from hrgr_app.jobs.settings import Settings
from hrgr_app.services.settings import Setting
from hrgr_app.ui.reading.banner import PatientBanner
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.viewer.study_viewer import StudyViewer

IS_DETACHED = Setting("images.is_detached", False)
_GEOMETRY = Setting("images.window", b"")
_SETTLE_MS = 400


class OwnWindow(QObject):
    def __init__(self, settings: Settings, session: ReadingSession, viewer: StudyViewer) -> None:
        super().__init__(viewer)
        self._settings = settings
        self._session = session
        self._viewer = viewer
        self._is_restored = False
        # The corner text cannot stand in: it can be hidden, and a PNG has none.
        self.banner = PatientBanner()
        self.banner.hide()
        viewer.panel.put_on_top(self.banner)
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(self._store_geometry)
        session.opened.connect(self._name_patient)
        session.updated.connect(self._name_patient)
        viewer.moved.connect(self._on_moved)
        viewer.installEventFilter(self)
        viewer.panel.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Show and isinstance(watched, StudyViewer) and not self._is_restored:
            self._is_restored = True
            QTimer.singleShot(0, self, self._restore)
        elif kind in (QEvent.Type.Move, QEvent.Type.Resize):
            self._settle.start()
        return False

    def _restore(self) -> None:
        self._viewer.place = QByteArray(self._settings.get(_GEOMETRY))
        # Away from the second monitor, the images would open on top of their report.
        if self._settings.get(IS_DETACHED) and self._viewer.other_screen():
            self._viewer.detach(takes_focus=False)

    def _name_patient(self) -> None:
        if self._session.case:
            self.banner.show_study(self._session.case.study)

    def _on_moved(self) -> None:
        self.banner.setVisible(self._viewer.panel.isWindow())
        self._settings.set(IS_DETACHED, self._viewer.panel.isWindow())

    def _store_geometry(self) -> None:
        viewer_panel = self._viewer.panel
        if viewer_panel.isWindow() and viewer_panel.isVisible():
            self._settings.set(_GEOMETRY, bytes(viewer_panel.saveGeometry().data()))
