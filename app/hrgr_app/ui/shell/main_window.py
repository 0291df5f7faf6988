"""The window: its parts, and what joins them."""

from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenuBar, QMessageBox, QTextEdit, QVBoxLayout, QWidget

from hrgr_app.jobs.background import Background
from hrgr_app.jobs.lookahead import DraftPreparer, ImagePrefetcher
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.backups import BackupController
from hrgr_app.ui.common.close_guard import CloseGuard
from hrgr_app.ui.common.commands import Command, CommandMenus, key_names
from hrgr_app.ui.common.notices import Level, Notice, NoticeList, Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.corrections.controller import CorrectionController
from hrgr_app.ui.export.controller import ExportController
from hrgr_app.ui.pacs.controller import PacsController
from hrgr_app.ui.reading.unsaved import RecoveryCopy
from hrgr_app.ui.reading.view import ReadingView
from hrgr_app.ui.settings import SettingsDialog
from hrgr_app.ui.shell.bars import StatusBar, TopBar
from hrgr_app.ui.shell.help import KeyGroup, ShortcutsDialog, menu_keys
from hrgr_app.ui.shell.importing import ImportController
from hrgr_app.ui.shell.pages import EmptyState, LayoutMemory, Pages
from hrgr_app.ui.templates.page import TemplatesPage
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_app.ui.training.controllers import DamagedModelNotice
from hrgr_app.ui.training.page import TrainingPage
from hrgr_app.ui.viewer.actions import ACTIONS, IMAGE_KEYS
from hrgr_app.ui.viewer_controllers.assembly import ViewerControllers
from hrgr_app.ui.worklist.panel import StudyCommands, WorklistPanel
from hrgr_core.translation import tr

if TYPE_CHECKING:
    from hrgr_app.ui.templates.page import TemplatesView
if TYPE_CHECKING:
    pass


# MERGED main_window: The window: its parts, and what joins them.
_AWAIT_IMPORT_MS = 5000
_STORAGE, _DAMAGE = "storage", "damaged database"


class MainWindow(QMainWindow):
    uncaught = Signal(str)
    """Emitted from any thread with the description of an error that nothing caught."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        # The title names no patient: task bars and activity logs keep window titles.
        self.setWindowTitle(tr("HRGR chest X-ray reporting"))
        self.setAcceptDrops(True)
        self.background = jobs = Background(workspace, self)
        self.notices = NoticeList()
        self.notifier = notifier = Notifier(self.notices)
        self.reader = Reader(jobs.workspace, jobs.database, jobs.settings, self)
        self.importer = ImportController(
            jobs.workspace, jobs.database, jobs.importer, jobs.settings, jobs.events, notifier, self
        )
        self.worklist = WorklistPanel(
            jobs.workspace, jobs.database, jobs.lister, jobs.settings, jobs.events
        )
        self.templates = TemplateStore(
            jobs.workspace, jobs.database, jobs.settings, jobs.active_model, self.reader
        )
        prefetch = ImagePrefetcher(
            jobs.workspace, jobs.lister, jobs.prefetcher, jobs.settings, jobs.events, self
        )
        self.reading = reading = ReadingView(
            jobs.workspace,
            jobs.database,
            jobs.decoder,
            jobs.settings,
            jobs.events,
            jobs.model,
            notifier,
            prefetch,
            self.reader,
            self.templates,
        )
        self.viewer_controllers = ViewerControllers(
            jobs.workspace,
            jobs.database,
            jobs.lister,
            jobs.decoder,
            jobs.settings,
            jobs.events,
            jobs.model,
            notifier,
            reading.session,
            reading.viewer,
            reading.images,
            reading.panel,
            reading.drafting,
            self.reader,
        )
        self.empty_state = EmptyState()
        self.department = PacsController(
            jobs.workspace,
            jobs.database,
            jobs.events,
            jobs.department,
            notifier,
            self.reading.session,
            self,
        )
        self.status = StatusBar(jobs.model, notifier, self.importer)
        self.status.add_sign(self.department.status_buttons)
        templates_page = TemplatesPage(
            jobs.workspace,
            jobs.database,
            jobs.lister,
            jobs.settings,
            jobs.events,
            notifier,
            self.templates,
            self.reader,
        )
        self.training = TrainingPage(
            jobs.workspace,
            jobs.database,
            jobs.events,
            jobs.active_model,
            jobs.tuning,
            notifier,
            self.templates,
            self.reader,
        )
        self._rescue = DamagedModelNotice(
            jobs.workspace, jobs.model, jobs.tuning, self.templates, notifier
        )
        settings = jobs.settings
        self.setCentralWidget(centre := QWidget())
        pages = (self.reading, templates_page, self.training)
        self.pages = Pages(settings, self.worklist, self.empty_state, *pages, centre)
        self.preparer = DraftPreparer(
            jobs.workspace,
            jobs.database,
            jobs.lister,
            jobs.settings,
            jobs.events,
            jobs.active_model,
        )
        self.menus = Menus(self)
        self.commands = self.menus.actions
        self.top_bar = TopBar(self.reader, self.menus.bar, self.commands)
        loss = tr("The report is not saved. If you quit now, your latest changes are lost.")
        self.spare_copy = RecoveryCopy(jobs.workspace, jobs.events, reading.session, reading.panel)
        self._quitting = CloseGuard(self, self.reading.session.autosave, loss, self.spare_copy)
        self._awaiting_import = QTimer(self, singleShot=True, interval=_AWAIT_IMPORT_MS)
        self._lay_out(centre)
        self.layout_memory = LayoutMemory(self, settings)
        self._connect()
        self._report_failures()
        self.commands.update_enabled()

    @property
    def templates_view(self) -> "TemplatesView":
        return self.pages.templates_page.view

    def start(self, paths: list[Path]) -> None:
        """Import the paths and open the first of them; with none, open the next unread study."""
        self.reader.identify()
        self.background.events.look_for_changes()
        self.background.model.start()
        self.department.start()
        if paths:
            self.importer.offer(paths)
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
        self.reading.document.settle()
        if self._quitting.may_close():
            self.layout_memory.store()
            self.hide()  # The last writes may each wait for a lock.
            self.background.close()
        else:
            event.ignore()

    def _lay_out(self, centre: QWidget) -> None:
        self.notices.setContentsMargins(6, 6, 6, 6)
        column = self._column = QVBoxLayout(centre)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.notices)
        column.addWidget(self.pages, 1)
        self.setMenuWidget(self.top_bar)
        self.setStatusBar(self.status)

    def _connect(self) -> None:
        session, sign_button = self.reading.session, self.reading.panel.sign_button
        self.commands.bind(self.empty_state.sample_button, "sample")
        self.commands.bind(self.empty_state.files_button, "import_files")
        self.commands.bind(self.empty_state.folder_button, "import_folder")
        self.commands.bind(sign_button, "sign")
        key = self.commands["sign"].shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        sign_button.setText(tr("Sign ({})").format(key))
        self.worklist.study_chosen.connect(session.open)
        for page in (self.pages.templates_page, self.training, self.department):
            page.study_chosen.connect(self._open_from_page)
        self.training.headline_changed.connect(self.top_bar.show_training)
        self.background.tuning.kept.connect(self._on_tuned)
        self._rescue.recovered.connect(self._draft_if_failed)
        self.pages.turned.connect(self.commands.update_enabled)
        self.pages.turned.connect(self._place_notices)
        for cause in (self.worklist.model.loaded, self.importer.started, self.importer.finished):
            cause.connect(self._describe_worklist)
        session.opened.connect(self._on_opened)
        session.autosave.saved.connect(self.background.events.look_soon)
        self.background.department.changed.connect(self.commands.update_enabled)
        session.state_changed.connect(self.commands.update_enabled)
        self.reading.drafting.settled.connect(self.commands.update_enabled)
        self.reading.signing.signed.connect(self._on_signed)
        self.importer.started.connect(self._awaiting_import.start)
        self.importer.finished.connect(self._on_imported)
        self.importer.finished.connect(self.reading.images.retry)
        self.importer.finished.connect(self.reading.drafting.retry_unreadable)
        for moved_on in (session.opened, session.edited):
            moved_on.connect(self._awaiting_import.stop)
        self.background.events.recovered.connect(self._draft_if_failed)
        self.reader.changed.connect(self.worklist.filters.read_signers)
        self.importer.redecoded.connect(self._on_reread)

    def _report_failures(self) -> None:
        """Tell the reader of failures that belong to no one part of the window."""
        events, notifier = self.background.events, self.notifier
        outage = events.outage
        outage.began.connect(lambda text: notifier.put(_STORAGE, Notice(Level.ERROR, text)))
        outage.damage_found.connect(lambda text: notifier.put(_DAMAGE, Notice(Level.ERROR, text)))
        outage.task_failed.connect(lambda text: notifier.alert(_STORAGE, Level.ERROR, text))
        events.recovered.connect(lambda: notifier.clear(_STORAGE))
        events.stalled.connect(lambda: notifier.show_status(tr("Waiting for the database…")))
        # Queued, as the error may have been raised in the middle of a paint.
        self.uncaught.connect(self._on_uncaught, Qt.ConnectionType.QueuedConnection)
        if warning := self.background.workspace.warning:
            notifier.alert("workspace location", Level.WARNING, warning)

    def _on_uncaught(self, message: str) -> None:
        advice = tr("{} Check that your last step took effect, and start HRGR again soon.")
        self.notifier.alert("uncaught", Level.ERROR, advice.format(message))

    def _place_notices(self) -> None:
        if self.reading.isVisibleTo(self):
            self.reading.host_notices(self.notices)
        else:
            self._column.insertWidget(0, self.notices)

    def _on_opened(self) -> None:
        if case := self.reading.session.case:
            self.pages.show_open_study()
            self.worklist.table.show_open(case.study.id)
            self.preparer.follow(case.study.id)

    def _on_tuned(self) -> None:
        self.notifier.show_status(
            tr("Fine-tuning has finished. Its verdict is on the Training page.")
        )

    def _draft_if_failed(self) -> None:
        if self.reading.drafting.failure:
            self.reading.drafting.begin()

    def _open_from_page(self, study_id: int) -> None:
        self.reading.session.open(study_id)
        self.pages.show_reading()

    def _on_reread(self, changed: int) -> None:
        self.notifier.show_status(tr("Studies whose names were read anew: {}.").format(changed))

    def _on_signed(self) -> None:
        self.notifier.show_status(tr("Signed: {}.").format(self.reading.banner.name.text()))
        self.background.events.look_soon()

    def _on_imported(self, result: ImportResult) -> None:
        """A long import must not swap the patient under someone who is reading."""
        session = self.reading.session
        if result.first_study and (session.case is None or self._awaiting_import.isActive()):
            session.open(result.first_study)

    def _describe_worklist(self) -> None:
        model = self.worklist.model
        has_studies = bool(model.rowCount() or model.query.is_narrowed)
        self.empty_state.describe(has_studies=has_studies, is_importing=self.importer.is_running)
        self.top_bar.show_urgent(model.urgent)


def _local_paths(dropped: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in dropped.urls() if url.isLocalFile()]


# MERGED menus: The window's commands, menu by menu.
_Key = QKeySequence.StandardKey


class Menus(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self.bar = QMenuBar()
        self.actions = CommandMenus(self.bar, window)
        pages, reading, add = window.pages, window.reading, self.actions.add_menu
        study = StudyCommands(window.worklist, reading.session, pages.show_worklist)
        add(tr("&File"), self._file())
        add(tr("&Edit"), self._edit(), pages.reading_page)
        add(tr("&View"), [*pages.commands(), self._reset_layout()])
        exclude = window.training.exclusions.command_for(reading.session)
        corrections = CorrectionController(
            window.background.workspace,
            window.background.database,
            window.background.lister,
            window.background.events,
            window.notifier,
            window.reader,
            reading,
            study.chosen,
            window,
        )
        window.worklist.menu_opening.connect(corrections.extend_menu)
        reading.warnings.return_wanted.connect(corrections.reinstate)
        add(tr("&Study"), [*study.commands(), exclude, *corrections.commands()], pages.reading_page)
        add(tr("&Report"), reading.commands(), pages.reading_page)
        add(tr("&Images"), window.viewer_controllers.commands(), pages.reading_page)
        templates, training = pages.templates_page, window.training
        self.actions.add_page_menu(tr("&Templates"), templates.commands, templates)
        self.actions.add_page_menu(tr("Tr&aining"), training.commands, training)
        add(tr("&Department"), window.department.commands())
        add(tr("&Help"), self._help())
        # The images can be in a window of their own, from which there must be a way back.
        panes = ("focus_worklist", "focus_images", "focus_report", "next_pane", "previous_pane")
        self.actions.share(reading.viewer.panel, (*panes, "next", "keys"))

    def key_groups(self) -> list[KeyGroup]:
        """Those of the page in sight come first."""
        in_list = (
            (key_names("Up", "Down"), tr("Move through the studies")),
            (key_names("Return"), tr("Open the study; from the search box, go to the results")),
            (key_names("Esc"), tr("Clear the search")),
        )
        on_images = tuple((each.keys, each.title) for each in ACTIONS if each.shortcut)
        menus = self.actions.menus.values()
        of_page = [menu for menu in menus if menu.page and menu.is_live]
        return [
            *menu_keys(of_page),
            KeyGroup(tr("In the report"), self._window.reading.other_keys),
            KeyGroup(tr("In the worklist"), in_list),
            KeyGroup(tr("On the images, after {}").format(key_names(IMAGE_KEYS)), on_images),
            *menu_keys(menu for menu in menus if menu not in of_page),
        ]

    def _file(self) -> list[Command]:
        window, importer = self._window, self._window.importer
        backups = BackupController(
            window.background.workspace, window.background.backups, window.notifier, window
        )
        exporter = ExportController(
            window.background.workspace,
            window.background.database,
            window.background.lister,
            window.background.exporter,
            window.background.settings,
            window.background.events,
            window.notifier,
            window.reading,
            window.viewer_controllers.annotations,
            window,
        )
        return [
            Command("import_files", tr("&Import files…"), importer.choose_files, ("Ctrl+O",)),
            Command(
                "import_folder",
                tr("Import a &folder…"),
                importer.choose_folder,
                ("Ctrl+Shift+O",),
            ),
            Command("sample", tr("Open the &sample study"), importer.import_sample),
            *exporter.commands(),
            backups.command(),
            Command("switch_user", tr("Switch &user…"), window.reader.ask, starts_group=True),
            Command(
                "settings",
                tr("Se&ttings…"),
                lambda: SettingsDialog(window.background.settings, window).open(),
                ("Ctrl+,",),
            ),
            Command("quit", tr("&Quit"), window.close, ("Ctrl+Q",), starts_group=True),
        ]

    def _edit(self) -> list[Command]:
        """A text field that has the focus takes these keys first; the menu is for the mouse."""

        def on_editor(name: str, title: str, key: _Key, *, starts_group: bool = False) -> Command:
            def is_possible() -> bool:
                editor = self._window.focusWidget()
                return isinstance(editor, QTextEdit) and (name == "copy" or not editor.isReadOnly())

            def run() -> None:
                getattr(self._window.focusWidget(), name)()

            return Command(name, title, run, (key,), is_possible, starts_group)

        return [
            on_editor("undo", tr("&Undo"), _Key.Undo),
            on_editor("redo", tr("&Redo"), _Key.Redo),
            on_editor("cut", tr("Cu&t"), _Key.Cut, starts_group=True),
            on_editor("copy", tr("&Copy"), _Key.Copy),
            on_editor("paste", tr("&Paste"), _Key.Paste),
        ]

    def _reset_layout(self) -> Command:
        title = tr("Reset the &dividers")
        return Command("reset_layout", title, lambda: self._window.layout_memory.reset())

    def _help(self) -> list[Command]:
        def show_keys() -> None:
            ShortcutsDialog(self.key_groups(), self._window).open()

        return [
            Command("keys", tr("&Keys"), show_keys, ("F1",)),
            Command("about", tr("&About"), self._about),
        ]

    def _about(self) -> None:
        text = tr(
            "HRGR {}\n\nChest X-ray reporting with drafts from HRGR-Agent (Li, Liang, Hu and Xing, "
            "NeurIPS 2018).\n\nDrafts can be wrong, and need a radiologist's review. "
            "This is not a certified medical device."
        ).format(version("hrgr"))
        box = QMessageBox(QMessageBox.Icon.NoIcon, tr("About"), text, parent=self._window)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()
