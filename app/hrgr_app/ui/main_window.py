"""The window: the worklist beside the open study."""

from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import (
    QMainWindow,
    QMessageBox,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from hrgr_app.jobs.background import Background
from hrgr_app.ui.empty_state import EmptyState
from hrgr_app.ui.importer import Importer
from hrgr_app.ui.menus import Menus
from hrgr_app.ui.notices import Level, Notice, NoticeList
from hrgr_app.ui.reader import Reader
from hrgr_app.ui.reading.view import ReadingView
from hrgr_app.ui.status_bar import StatusBar
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_app.ui.theme import icon
from hrgr_app.ui.top_bar import TopBar
from hrgr_app.ui.worklist.panel import WorklistPanel
from hrgr_app.workflows.importing.result import ImportResult
from hrgr_app.workflows.workspace import Workspace

_AWAIT_IMPORT_MS = 5000


class MainWindow(QMainWindow):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        # The title names no patient: task bars and activity logs keep window titles.
        self.setWindowTitle(self.tr("HRGR chest X-ray reporting"))
        self.setWindowIcon(icon("mdi6.lungs", "info"))
        self.setAcceptDrops(True)
        self.background = Background(workspace, self)
        self.notices = NoticeList()
        self.reader = Reader(self.background, self)
        self.importer = Importer(self.background, self.notices, self)
        self.worklist = WorklistPanel(self.background)
        self.templates = TemplateStore(self.background, self.reader)
        self.reading = ReadingView(self.background, self.reader, self.templates)
        self.empty_state = EmptyState()
        self.status = StatusBar(self.background.model, self.importer)
        menus = Menus(self, self.importer, self.reader, self.worklist, self.reading)
        self.commands = menus.actions
        self.top_bar = TopBar(self.reader, menus.bar)
        self._pages = QStackedWidget()
        self._may_lose_text = False
        self._awaiting_import = QTimer(self, singleShot=True, interval=_AWAIT_IMPORT_MS)
        self._lay_out()
        self._connect()
        self.commands.update_enabled()

    def start(self, paths: list[Path]) -> None:
        """Import the paths and open the first of them; with none, open the next unread study."""
        self.reader.identify()
        self.background.look_for_changes()
        self.background.model.start()
        if paths:
            self.importer.start(paths)
        else:
            self.reading.session.open_next_unread()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_paths(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # A move would delete the originals.
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.importer.offer(_local_paths(event.mimeData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.reading.panel.form.commit_composition()
        autosave = self.reading.session.autosave
        if autosave.is_idle or self._may_lose_text:
            self.background.close()
        else:
            event.ignore()
            autosave.flush(lambda is_saved: self.close() if is_saved else self._ask_to_lose_text())

    def _lay_out(self) -> None:
        self._pages.addWidget(self.empty_state)
        self._pages.addWidget(self.reading)
        sides = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
        sides.addWidget(self.worklist)
        sides.addWidget(self._pages)
        sides.setSizes([250, 1100])
        sides.setStretchFactor(1, 1)
        self.notices.setContentsMargins(6, 6, 6, 6)
        centre = QWidget()
        column = QVBoxLayout(centre)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.notices)
        column.addWidget(sides, 1)
        self.setCentralWidget(centre)
        self.setMenuWidget(self.top_bar)
        self.setStatusBar(self.status)

    def _connect(self) -> None:
        session, sign_button = self.reading.session, self.reading.panel.sign_button
        self.commands.bind(self.empty_state.sample_button, "sample")
        self.commands.bind(self.empty_state.files_button, "import_files")
        self.commands.bind(self.empty_state.folder_button, "import_folder")
        self.commands.bind(sign_button, "sign")
        key = self.commands["sign"].shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        sign_button.setText(self.tr("Sign ({})").format(key))
        self.worklist.study_chosen.connect(session.open)
        self.worklist.model.loaded.connect(self._describe_emptiness)
        session.opened.connect(self._on_opened)
        session.autosave.saved.connect(self.background.look_for_changes)
        session.told.connect(self.status.tell)
        session.busy_changed.connect(self.commands.update_enabled)
        self.reading.drafting.settled.connect(self.commands.update_enabled)
        self.reading.signing.signed.connect(self._on_signed)
        self.importer.started.connect(self._awaiting_import.start)
        self.importer.finished.connect(self._on_imported)
        for moved_on in (session.opened, self.reading.panel.form.edited):
            moved_on.connect(self._awaiting_import.stop)
        self.background.database.failed.connect(self._on_database_failed)

    def _on_opened(self) -> None:
        if case := self.reading.session.case:
            self._pages.setCurrentWidget(self.reading)
            self.worklist.show_open(case.study.id)
            self.reading.panel.form.findings.setFocus()

    def _on_signed(self) -> None:
        self.status.tell(self.tr("Signed: {}.").format(self.reading.banner.name.text()))
        self.background.look_for_changes()

    def _on_imported(self, result: ImportResult) -> None:
        """A long import must not swap the patient under someone who is reading."""
        session = self.reading.session
        if result.first_study and (session.case is None or self._awaiting_import.isActive()):
            session.open(result.first_study)

    def _on_database_failed(self, message: str) -> None:
        notice = Notice(
            Level.ERROR, message, self.tr("Dismiss"), lambda: self.notices.put("storage")
        )
        self.notices.put("storage", notice)

    def _describe_emptiness(self) -> None:
        model = self.worklist.model
        self.empty_state.describe(has_studies=bool(model.rowCount() or model.search))

    def _ask_to_lose_text(self) -> None:
        question = self.tr(
            "The report is not saved. If you quit now, your latest changes are lost."
        )
        box = QMessageBox(QMessageBox.Icon.Warning, self.tr("Not saved"), question, parent=self)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setDefaultButton(box.addButton(self.tr("Stay"), QMessageBox.ButtonRole.RejectRole))
        leave = box.addButton(self.tr("Quit anyway"), QMessageBox.ButtonRole.DestructiveRole)
        leave.clicked.connect(self._quit_anyway, Qt.ConnectionType.QueuedConnection)
        box.open()

    def _quit_anyway(self) -> None:
        self._may_lose_text = True
        self.close()


def _local_paths(dropped: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in dropped.urls() if url.isLocalFile()]
