"""The main window. It is the only class that knows all the parts of the interface."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMenuBar, QWidget

from hrgr_app.jobs.lookahead import DraftPreparer, ImagePrefetcher
from hrgr_app.jobs.window_jobs import WindowJobs
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.training.findings import StudyToBox
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.accounts.commands import account_commands, is_offered
from hrgr_app.ui.accounts.lock import LockController
from hrgr_app.ui.accuracy.page import AccuracyPage
from hrgr_app.ui.backups import BackupController
from hrgr_app.ui.common.boxes import vbox
from hrgr_app.ui.common.close_guard import CloseGuard
from hrgr_app.ui.common.commands import Command, CommandMenus, edit_commands
from hrgr_app.ui.common.notices import Level, Notice, NoticeList, Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.common.template_store import TemplateStore
from hrgr_app.ui.corrections.controller import CorrectionController
from hrgr_app.ui.dictation.controller import DictationController
from hrgr_app.ui.export.controller import ExportController
from hrgr_app.ui.pacs.controller import PacsController
from hrgr_app.ui.reading.unsaved import RecoveryCopy
from hrgr_app.ui.reading.view import ReadingView
from hrgr_app.ui.settings import SettingsDialog
from hrgr_app.ui.shell.bars import StatusBar, TopBar
from hrgr_app.ui.shell.help import KeyGroup, help_commands, key_groups
from hrgr_app.ui.shell.importing import ImportController
from hrgr_app.ui.shell.pages import EmptyState, LayoutMemory, Pages
from hrgr_app.ui.templates.page import TemplatesPage, TemplatesView
from hrgr_app.ui.training.controllers import DamagedModelNotice
from hrgr_app.ui.training.page import TrainingPage
from hrgr_app.ui.viewer_controllers.assembly import ViewerControllers
from hrgr_app.ui.worklist.panel import StudyCommands, WorklistPanel
from hrgr_app.ui.worklist.reminders import Reminders
from hrgr_core.translation import tr

_AWAIT_IMPORT_MS = 5000
"""How long after an import begins its first study may still replace the open one."""
_STORAGE, _DAMAGE = "storage", "damaged database"


class MainWindow(QMainWindow):
    """Builds every part of the window, gives each the collaborators it uses, and connects them."""

    uncaught = Signal(str)
    """Emitted from any thread with the description of an error that nothing caught."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        # The title names no patient: task bars and activity logs keep window titles.
        self.setWindowTitle(tr("HRGR chest X-ray reporting"))
        self.setAcceptDrops(True)
        self.jobs = jobs = WindowJobs(workspace, self)
        database, lister, settings, events = jobs.database, jobs.lister, jobs.settings, jobs.events
        self.notices = NoticeList()
        self.notifier = notifier = Notifier(self.notices)
        self.reader = reader = Reader(workspace, database, settings, self)
        self.importer = ImportController(
            workspace, database, jobs.importer, settings, events, notifier, self
        )
        self.worklist = WorklistPanel(workspace, database, lister, settings, events)
        self.templates = store = TemplateStore(
            workspace, database, settings, jobs.active_model, reader
        )
        self.preparer = DraftPreparer(
            workspace, database, lister, settings, events, jobs.active_model
        )
        prefetch = ImagePrefetcher(workspace, lister, jobs.prefetcher, settings, events, self)
        self.reading = reading = ReadingView(
            workspace,
            database,
            jobs.decoder,
            settings,
            events,
            jobs.model,
            notifier,
            prefetch,
            reader,
            store,
        )
        self.dictation = DictationController(
            workspace,
            events,
            notifier.for_area(reading.panel.notices),
            reading.session,
            reading.panel,
            reader,
        )
        self.viewer_controllers = ViewerControllers(
            workspace,
            database,
            lister,
            jobs.decoder,
            settings,
            events,
            jobs.model,
            notifier,
            reading.session,
            reading.viewer,
            reading.images,
            reading.panel,
            reading.drafting,
            reading.priors,
            reader,
        )
        self.pacs = PacsController(
            workspace, database, events, jobs.network, notifier, reading.session, self
        )
        templates_page = TemplatesPage(
            lambda: TemplatesView(
                workspace, database, lister, settings, events, notifier, store, reader
            )
        )
        self.training = TrainingPage(
            workspace, database, events, jobs.active_model, jobs.tuning, notifier, store, reader
        )
        self.accuracy = AccuracyPage(workspace, lister, events, notifier, reader)
        self._damaged_model = DamagedModelNotice(
            workspace, jobs.model, jobs.tuning, store, notifier
        )
        self.empty_state = EmptyState()
        self.setCentralWidget(centre := QWidget())
        self.pages = Pages(
            settings,
            self.worklist,
            self.empty_state,
            reading,
            templates_page,
            self.training,
            self.accuracy,
            centre,
        )
        self.reminders = Reminders(workspace, lister, events, reader)
        self.lock = LockController(
            workspace, database, events, reader, reading.session.autosave, self
        )
        menu_bar = QMenuBar()
        self.commands = CommandMenus(menu_bar, self, partial(is_offered, reader))
        self._add_menus()
        self.top_bar = TopBar(reader, menu_bar, self.commands, self.reminders)
        self.status = StatusBar(jobs.model, notifier, self.importer)
        self.status.addPermanentWidget(reading.reopening.button)
        self.status.addPermanentWidget(self.pacs.status_buttons)
        loss = tr("The report is not saved. If you quit now, your latest changes are lost.")
        self.recovery_copy = RecoveryCopy(workspace, events, reading.session, reading.panel)
        self._close_guard = CloseGuard(self, reading.session.autosave, loss, self.recovery_copy)
        self._awaiting_import = QTimer(self, singleShot=True, interval=_AWAIT_IMPORT_MS)
        self._lay_out(centre)
        self.layout_memory = LayoutMemory(self, settings)
        self._connect()
        self._report_failures()
        self.commands.update_enabled()

    def start(self, paths: list[Path]) -> None:
        """Import the paths and open the first of them; with none, open the next unread study."""
        self.reader.identify()
        self.jobs.events.look_for_changes()
        self.jobs.model.start()
        self.pacs.start()
        if paths:
            self.reader.when_unlocked(partial(self.importer.offer, paths))
        else:
            self.reader.when_unlocked(self.reading.session.open_next_unread)

    def key_groups(self) -> list[KeyGroup]:
        """Return every keyboard shortcut, for the help."""
        report_keys = (self.dictation.key_help(), *self.reading.other_keys)
        return key_groups(self.commands.menus.values(), report_keys)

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
        if not self.reading.document.inputs.puts_off(self.close) and self._close_guard.may_close():
            self.layout_memory.store()
            self.hide()  # The last writes may each wait for a lock.
            self.jobs.close(self.reading.reopening.waiting)
        else:
            event.ignore()

    def _add_menus(self) -> None:
        jobs, pages, reading = self.jobs, self.pages, self.reading
        study = StudyCommands(self.worklist, reading.session, reading.trail, pages.show_worklist)
        exclude = self.training.exclusions.command_for(reading.session)
        corrections = CorrectionController(
            jobs.workspace,
            jobs.database,
            jobs.lister,
            jobs.events,
            self.notifier,
            self.reader,
            reading,
            study.chosen,
            self,
        )
        self.worklist.menu_opening.connect(corrections.extend_menu)
        reading.warnings.return_wanted.connect(corrections.reinstate)
        reset = Command("reset_layout", tr("Reset the &layout"), lambda: self.layout_memory.reset())
        add = self.commands.add_menu
        add(tr("&File"), self._file_commands())
        editing = [*edit_commands(self), *self.dictation.commands()]
        add(tr("&Edit"), [*editing, *reading.preferences.commands()], pages.reading_page)
        add(tr("&View"), [*pages.commands(), reset])
        of_study = [*study.commands(), exclude, *self.reminders.commands(), *corrections.commands()]
        add(tr("&Study"), of_study, pages.reading_page)
        add(tr("&Report"), reading.commands(), pages.reading_page)
        add(tr("&Images"), self.viewer_controllers.commands(), pages.reading_page)
        templates, training = pages.templates_page, self.training
        self.commands.add_page_menu(tr("&Templates"), templates.commands, templates)
        self.commands.add_page_menu(tr("Tr&aining"), training.commands, training)
        self.commands.add_page_menu(tr("A&ccuracy"), self.accuracy.commands, self.accuracy)
        add(tr("&Department"), [*self.pacs.commands(), corrections.whole_trail_command()])
        add(tr("&Help"), help_commands(self, self.key_groups))
        # The images can be in a window of their own, from which there must be a way back.
        panes = ("focus_worklist", "focus_images", "focus_report", "next_pane", "previous_pane")
        self.commands.share(reading.viewer.panel, (*panes, "next", "previous", "box_next", "keys"))

    def _file_commands(self) -> list[Command]:
        jobs, importer = self.jobs, self.importer
        backups = BackupController(jobs.workspace, jobs.backups, self.notifier, self)
        exporter = ExportController(
            jobs.workspace,
            jobs.database,
            jobs.lister,
            jobs.exporter,
            jobs.settings,
            jobs.events,
            self.notifier,
            self.reading,
            self.viewer_controllers.annotations,
            self,
        )
        return [
            Command("import_files", tr("&Import files…"), importer.choose_files, ("Ctrl+O",)),
            Command(
                "import_folder",
                tr("Import a &folder…"),
                importer.choose_folder,
                ("Ctrl+Shift+O",),
            ),
            Command("import_archive", tr("Import an archi&ve…"), importer.choose_archive),
            Command("sample", tr("Open the &sample study"), importer.import_sample),
            *exporter.commands(),
            backups.command(),
            *account_commands(jobs.workspace, jobs.database, self.reader, self),
            self.lock.command(),
            Command(
                "settings",
                tr("Se&ttings…"),
                lambda: SettingsDialog(jobs.settings, self).open(),
                ("Ctrl+,",),
            ),
            Command("quit", tr("&Quit"), self.close, ("Ctrl+Q",), starts_group=True),
        ]

    def _lay_out(self, centre: QWidget) -> None:
        self.notices.setContentsMargins(6, 6, 6, 6)
        self._column = vbox(self.notices, (self.pages, 1), parent=centre, margins=0, spacing=0)
        self.setMenuWidget(self.top_bar)
        self.setStatusBar(self.status)

    def _connect(self) -> None:
        session, sign_button = self.reading.session, self.reading.panel.sign_button
        self.commands.bind(self.empty_state.sample_button, "sample")
        self.commands.bind(self.empty_state.files_button, "import_files")
        self.commands.bind(self.empty_state.folder_button, "import_folder")
        self.commands.bind(sign_button, "sign")
        self.reminders.cosigning_wanted.connect(self.worklist.filters.show_to_cosign)
        self.reminders.cosigning_wanted.connect(self.pages.show_worklist)
        self.worklist.study_chosen.connect(session.open)
        pages = self.pages.templates_page, self.training, self.accuracy
        for page in (*pages, self.pacs, self.reminders):
            page.study_chosen.connect(self._open_from_page)
        self.training.findings.boxing_wanted.connect(self._box_studies)
        self.viewer_controllers.boxing.finished.connect(self._on_boxed)
        self.training.headline_changed.connect(self.top_bar.show_training)
        self.jobs.tuning.kept.connect(self._on_tuned)
        self._damaged_model.recovered.connect(self._draft_if_failed)
        self.pages.turned.connect(self.commands.update_enabled)
        self.pages.turned.connect(self._place_notices)
        for cause in (self.worklist.model.loaded, self.importer.started, self.importer.finished):
            cause.connect(self._describe_worklist)
        session.opened.connect(self._on_opened)
        session.autosave.saved.connect(self.jobs.events.look_soon)
        self.jobs.network.changed.connect(self.commands.update_enabled)
        for cause in (session.state_changed, self.reading.drafting.settled):
            cause.connect(self._update_commands)
        self.reading.signing.signed.connect(self._on_signed)
        self.importer.started.connect(self._awaiting_import.start)
        self.importer.finished.connect(self._on_imported)
        self.importer.finished.connect(self.reading.images.retry)
        self.importer.finished.connect(self.reading.drafting.retry_unreadable)
        for moved_on in (session.opened, session.edited):
            moved_on.connect(self._awaiting_import.stop)
        self.jobs.events.recovered.connect(self._draft_if_failed)
        for cause in (self.reader.changed, self.reader.unlocked):
            cause.connect(self.commands.update_enabled)
        self.reader.locked.connect(self.reading.viewer.panel.finish_typing)
        self.reader.changed.connect(self.worklist.filters.read_signers)
        self.importer.redecoded.connect(self._on_redecoded)

    def _report_failures(self) -> None:
        """Tell the reader of failures that belong to no one part of the window."""
        events, notifier = self.jobs.events, self.notifier
        outage = events.outage
        outage.began.connect(lambda text: notifier.put(_STORAGE, Notice(Level.ERROR, text)))
        outage.damage_found.connect(lambda text: notifier.put(_DAMAGE, Notice(Level.ERROR, text)))
        outage.task_failed.connect(lambda text: notifier.alert(_STORAGE, Level.ERROR, text))
        events.recovered.connect(lambda: notifier.clear(_STORAGE))
        events.stalled.connect(lambda: notifier.show_status(tr("Waiting for the database…")))
        # Queued, as the error may have been raised in the middle of a paint.
        self.uncaught.connect(self._on_uncaught, Qt.ConnectionType.QueuedConnection)
        if warning := self.jobs.workspace.warning:
            notifier.alert("workspace location", Level.WARNING, warning)

    def _on_uncaught(self, message: str) -> None:
        advice = tr("{} Check that your last step took effect, and start HRGR again soon.")
        self.notifier.alert("uncaught", Level.ERROR, advice.format(message))

    def _place_notices(self) -> None:
        """Put the window's notices beside the study's, or else above the page."""
        if self.reading.isVisibleTo(self):
            self.reading.host_notices(self.notices)
        else:
            self._column.insertWidget(0, self.notices)

    def _on_opened(self) -> None:
        if case := self.reading.session.case:
            self.pages.show_open_study()
            self.worklist.table.show_open(case.study.id)
            self.preparer.follow(case.study.id)

    def _update_commands(self) -> None:
        """Update the commands, but not between studies. Each checks for itself before it runs."""
        if not (self.reading.session.is_busy or self.reading.session.is_opening):
            self.commands.update_enabled()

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

    def _box_studies(self, studies: list[StudyToBox]) -> None:
        self.pages.show_reading()
        self.viewer_controllers.boxing.start(studies)

    def _on_boxed(self) -> None:
        """Go back to the Training page, once the last box is stored for it to count."""
        self.viewer_controllers.annotations.flush(lambda _: self.pages.show_training())

    def _on_redecoded(self, changed: int) -> None:
        self.notifier.show_status(tr("Studies whose names were decoded again: {}.").format(changed))

    def _on_signed(self) -> None:
        self.notifier.show_status(tr("Signed: {}.").format(self.reading.banner.name.text()))
        self.jobs.events.look_soon()

    def _on_imported(self, result: ImportResult) -> None:
        """Open the imported study, unless the reader has moved on while the import ran."""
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
