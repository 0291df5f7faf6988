"""What joins the viewer to the open study and its report."""

from PySide6.QtCore import QObject

from hrgr_app.jobs.background import Background
from hrgr_app.ui.actions import Command
from hrgr_app.ui.reader import Reader
from hrgr_app.ui.reading.images import ImageFeed
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.report.panel import ReportPanel
from hrgr_app.ui.viewer.study_viewer import StudyViewer


class ImageTools(QObject):
    def __init__(
        self,
        background: Background,
        session: ReadingSession,
        viewer: StudyViewer,
        images: ImageFeed,
        panel: ReportPanel,
        reader: Reader,
    ) -> None:
        super().__init__(viewer)

    def commands(self) -> list[Command]:
        return []
