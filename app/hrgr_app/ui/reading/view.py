"""The open study: its patient above, its images and its report side by side."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from hrgr_app.jobs.background import Background
from hrgr_app.ui.actions import Command
from hrgr_app.ui.image_tools.tools import ImageTools
from hrgr_app.ui.notices import NoticeList
from hrgr_app.ui.reader import Reader
from hrgr_app.ui.reading.banner import Banner
from hrgr_app.ui.reading.drafting import Drafting
from hrgr_app.ui.reading.flags import StudyFlags
from hrgr_app.ui.reading.images import ImageFeed
from hrgr_app.ui.reading.save_status import SaveStatus
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.reading.signing import Signing
from hrgr_app.ui.report.panel import ReportPanel
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_app.ui.viewer.study_viewer import StudyViewer


class ReadingView(QWidget):
    def __init__(self, background: Background, reader: Reader, templates: TemplateStore) -> None:
        super().__init__()
        self.banner = Banner()
        self.notices = NoticeList()
        self.viewer = StudyViewer()
        self.panel = ReportPanel()
        self.session = ReadingSession(background, self.panel.form, reader)
        self.session.opened.connect(self._on_opened)
        self.session.updated.connect(self._show_banner)
        self.images = ImageFeed(background, self.session, self.viewer)
        self.image_tools = ImageTools(
            background, self.session, self.viewer, self.images, self.panel, reader
        )
        self.drafting = Drafting(background, self.session, self.panel)
        self.signing = Signing(background, self.session, self.panel, self.images, reader)
        self.save_status = SaveStatus(self.session, self.panel)
        StudyFlags(self.session, self.notices)

        self.notices.setContentsMargins(6, 6, 6, 6)
        sides = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
        sides.addWidget(self.viewer)
        sides.addWidget(self.panel)
        report_width = min(max(self.screen().size().width() * 3 // 10, 410), 580)
        sides.setSizes([report_width, report_width])
        sides.setStretchFactor(0, 1)
        sides.setStretchFactor(1, 0)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.banner)
        column.addWidget(self.notices)
        column.addWidget(sides, 1)

    def commands(self) -> list[Command]:
        session, drafting = self.session, self.drafting
        return [
            Command(
                "insert_draft",
                self.tr("Add the &draft below my text"),
                drafting.insert,
                ("Ctrl+D",),
                enabled_when=lambda: session.is_editable and drafting.can_insert(),
            ),
            Command(
                "sign",
                self.tr("&Sign and open the next"),
                self.signing.request,
                ("Ctrl+Enter", "Ctrl+Return"),
                enabled_when=lambda: session.case is not None and session.case.signature is None,
            ),
        ]

    def _on_opened(self) -> None:
        self._show_banner()
        if self.session.case:
            self.panel.show_signature(self.session.case.signature)

    def _show_banner(self) -> None:
        if self.session.case:
            self.banner.show_study(self.session.case.study)
