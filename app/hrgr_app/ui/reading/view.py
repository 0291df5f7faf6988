"""The open study: its patient above, its images and its report side by side."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton, QSplitter, QVBoxLayout, QWidget

from hrgr_app.jobs.background import Background
from hrgr_app.services.history import history_of
from hrgr_app.ui.actions import Command
from hrgr_app.ui.editor.history_dialog import HistoryDialog
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.help_sheet import native
from hrgr_app.ui.image_tools.tools import ImageTools
from hrgr_app.ui.notices import NoticeList
from hrgr_app.ui.reader import Reader
from hrgr_app.ui.reading.addenda import Addenda
from hrgr_app.ui.reading.banner import Banner
from hrgr_app.ui.reading.checking import Checking
from hrgr_app.ui.reading.commands import ReportCommands
from hrgr_app.ui.reading.dictation import DictationRouter
from hrgr_app.ui.reading.draft_status import DraftStatus
from hrgr_app.ui.reading.drafting import Drafting
from hrgr_app.ui.reading.flags import StudyFlags
from hrgr_app.ui.reading.focus import FindingsInFocus
from hrgr_app.ui.reading.holder_notice import HolderNotice
from hrgr_app.ui.reading.images import ImageFeed
from hrgr_app.ui.reading.late_text import LateText
from hrgr_app.ui.reading.questions import Questions
from hrgr_app.ui.reading.save_status import SaveStatus
from hrgr_app.ui.reading.sections import Sections
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.reading.signing import Signing
from hrgr_app.ui.reading.ticking import Ticking
from hrgr_app.ui.reading.typing_aids import TypingAids
from hrgr_app.ui.reading.viewings import Viewings
from hrgr_app.ui.reading.wording import Wording
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_app.ui.viewer.study_viewer import StudyViewer
from hrgr_core.translation import tr


class ReadingView(QWidget):
    def __init__(self, background: Background, reader: Reader, templates: TemplateStore) -> None:
        super().__init__()
        self._background = background
        self.banner = Banner()
        self.notices = NoticeList()
        self._notice_area = QWidget()
        self._notice_column = QVBoxLayout(self._notice_area)
        # Made in place: each change of parent would style a whole tree of widgets again.
        sides = self._lay_out()
        self.viewer = StudyViewer(sides)
        self.panel = ReportPanel(sides)
        report_width = min(max(self.screen().size().width() * 3 // 10, 410), 580)
        sides.setSizes([report_width, report_width])
        sides.setStretchFactor(0, 1)
        sides.setStretchFactor(1, 0)
        self._place_notices()
        self.viewer.moved.connect(self._place_notices)
        self.session = ReadingSession(background, self.panel.form, reader)
        self.session.opened.connect(self._on_opened)
        self.session.updated.connect(self._show_banner)
        Viewings(background, self.session, reader)
        self.images = ImageFeed(background, self.session, self.viewer)
        self.drafting = Drafting(background, self.session, self.panel)
        self.image_tools = ImageTools(
            background, self.session, self.viewer, self.images, self.panel, self.drafting, reader
        )
        DraftStatus(self.drafting, self.panel)
        templates.changed.connect(self.drafting.on_templates_changed)
        session, panel, drafting = self.session, self.panel, self.drafting
        self.aids = TypingAids(panel, drafting, templates)
        self.ticking = Ticking(background, session, panel, drafting, templates)
        self.questions = Questions(session, panel, drafting, templates)
        self.wording = Wording(session, panel.form, background.settings, templates, self.questions)
        sections = Sections(background, session, panel.form, self.images, drafting)
        checking = Checking(session, panel, self.images, drafting, sections, self.wording)
        self.addenda = Addenda(background, session, panel, reader, checking)
        self.signing = Signing(background, session, panel, self.images, reader, checking)
        DictationRouter(panel, self.viewer.room)
        FindingsInFocus(panel, drafting, self.questions)
        commands = ReportCommands(self)
        self._commands, self.other_keys = commands.all(), commands.other_keys()
        panel.more_button.clicked.connect(self._show_more)
        self._bind(panel.form.normal_button, "normal", tr("My normal"))
        self._bind(panel.form.impression_button, "impression", tr("Suggest"))
        self.save_status = SaveStatus(self.session, self.panel)
        HolderNotice(self.session, self.panel)
        LateText(self.session, self.panel.notices, self.show_history)
        self.flags = StudyFlags(self.session, self.images, self.notices)

    def commands(self) -> list[Command]:
        return self._commands

    def host_notices(self, notices: NoticeList) -> None:
        """Show the window's notices with the study's, where they cannot move the report."""
        self._notice_column.insertWidget(0, notices)

    def show_history(self) -> None:
        if case := self.session.case:
            patient, with_drafts = self.banner.name.text(), not self.drafting.is_hidden
            read = partial(
                history_of, self._background.workspace, case.study.id, with_drafts=with_drafts
            )
            self._background.database.submit(
                read, lambda events: HistoryDialog(patient, events, self.window()).open()
            )

    def _lay_out(self) -> QSplitter:
        """Returns the place of the images and the report."""
        self.notices.setContentsMargins(6, 6, 6, 6)
        self._notice_column.setContentsMargins(0, 0, 0, 0)
        self._notice_column.setSpacing(0)
        self._notice_column.addWidget(self.notices)
        sides = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.banner)
        column.addWidget(sides, 1)
        return sides

    def _place_notices(self) -> None:
        if self.viewer.room.isWindow():
            self.panel.host_notices(self._notice_area)
        else:
            self.viewer.put_above_images(self._notice_area)

    def _bind(self, button: QPushButton, command_id: str, title: str) -> None:
        command = next(each for each in self._commands if each.id == command_id)
        button.setText(f"{title} ({_key_of(command)})")
        button.clicked.connect(lambda: _run(command))

    def _show_more(self) -> None:
        """The Report menu again, where the mouse already is."""
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.session.opened.connect(menu.close)
        for command in self._commands:
            if command.starts_group:
                menu.addSeparator()
            if command.enabled_when():
                action = menu.addAction(f"{command.title}\t{_key_of(command)}")
                action.triggered.connect(lambda _=False, chosen=command: _run(chosen))
        button = self.panel.more_button
        menu.popup(button.mapToGlobal(button.rect().bottomLeft()))

    def _on_opened(self) -> None:
        self._show_banner()
        if self.session.case:
            self.panel.show_signature(self.session.case.signature)

    def _show_banner(self) -> None:
        if self.session.case:
            self.banner.show_study(self.session.case.study)


def _key_of(command: Command) -> str:
    return native(*command.keys[:1])


def _run(command: Command) -> None:
    if command.enabled_when():
        command.run()
