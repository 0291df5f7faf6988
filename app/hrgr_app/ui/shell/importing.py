"""The window's imports: choosing paths, importing in the background, and reporting problems."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from threading import Event

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.folders import MOST_PICTURES_IN_A_STUDY, picture_paths
from hrgr_app.services.importing.archive import import_archive
from hrgr_app.services.importing.archive_plan import ArchivePlan
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.importing.redecoding import redecode_names
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.settings import FALLBACK_ENCODING
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.dialogs import message_box
from hrgr_app.ui.common.notices import Level, Notifier, ProblemList
from hrgr_app.ui.shell.archive_dialog import ArchiveDialog
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.sample import sample_study
from hrgr_core.translation import tr

_PSEUDONYMS = "pseudonyms"


class ImportController(QObject):
    """Runs the window's imports, one after another."""

    started = Signal()
    progressed = Signal(object)
    """Emitted with a `Progress`, from the importer's thread."""
    finished = Signal(object)
    """Emitted with an `ImportResult`, which is empty if the import failed."""
    redecoded = Signal(int)
    """Emitted with the number of studies whose text a new fallback character set changed."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        importer: TaskQueue,
        settings: Settings,
        events: WorkspaceEvents,
        notifier: Notifier,
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self._workspace = workspace
        self._database = database
        self._importer = importer
        self._events = events
        self._window = window
        self._notifier = notifier
        self._stop = Event()
        summary = tr("The import met {} problems.")
        self._problem_list = ProblemList(notifier, window, "import", tr("Import problems"), summary)
        self._running = 0
        settings.changed.connect(self._on_setting_changed)

    @property
    def is_running(self) -> bool:
        return self._running > 0

    def choose_files(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self._window, tr("Import files"))
        self.offer([Path(name) for name in names])

    def choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self._window, tr("Import a folder")):
            self.start([Path(name)])

    def choose_archive(self) -> ArchiveDialog:
        dialog = ArchiveDialog(self._workspace, self._importer, self._events.closing, self._window)
        dialog.confirmed.connect(self._start_archive)
        dialog.open()
        return dialog

    def import_sample(self) -> None:
        try:
            self.start([sample_study()])
        except HrgrError as error:
            self._report([str(error)])

    def offer(self, paths: Sequence[Path]) -> None:
        """Import paths. Pictures name no patient, so first ask whether a few are one study."""
        count = len(picture_paths(paths))
        if not 1 < count <= MOST_PICTURES_IN_A_STUDY:
            self.start(paths)
            return
        question = tr("Are these {} pictures views of one patient's study?").format(count)
        box = message_box(self._window, tr("Import"), question)
        for text, together in ((tr("One study"), True), (tr("Separate studies"), False)):
            button = box.addButton(text, QMessageBox.ButtonRole.AcceptRole)
            button.clicked.connect(
                lambda _=False, t=together: self.start(paths, pictures_together=t)
            )
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.open()

    def start(
        self,
        paths: Sequence[Path],
        *,
        pictures_together: bool = False,
        has_pseudonyms: bool = False,
    ) -> None:
        """Queue an import of the paths."""
        if not paths:
            return
        run = partial(
            import_paths,
            self._workspace,
            paths,
            pictures_together=pictures_together,
            has_pseudonyms=has_pseudonyms,
        )

        def on_done(result: ImportResult) -> None:
            self._finish(result, problems := self._problems(result))
            if result.may_have_pseudonyms:
                again = partial(
                    self.start, paths, pictures_together=pictures_together, has_pseudonyms=True
                )
                self._offer_pseudonyms(again, problems)

        self._notifier.clear(_PSEUDONYMS)
        self._submit(run, on_done)

    def stop(self) -> None:
        """Stop the imports started so far. What they have imported stays."""
        self._stop.set()
        self._stop = Event()

    def _start_archive(self, plan: ArchivePlan) -> None:
        def on_done(result: ImportResult) -> None:
            self._finish(result, self._problems(result))

        self._submit(partial(import_archive, self._workspace, plan), on_done)

    def _submit(
        self, run: Callable[..., ImportResult], on_done: Callable[[ImportResult], None]
    ) -> None:
        stop, closing = self._stop, self._events.closing
        task = partial(
            run,
            on_progress=self.progressed.emit,
            should_stop=lambda: stop.is_set() or closing.is_set(),
        )
        self._importer.submit(task, on_done, self._on_failed)
        self._running += 1
        self.started.emit()

    def _offer_pseudonyms(
        self, import_again: Callable[[], object], first_problems: list[str]
    ) -> None:
        """Ask whether the table's ids are pseudonyms, and import it again if so.

        The second attempt's problems then replace `first_problems`.
        """

        def accept() -> None:
            self._problem_list.show(
                [each for each in self._problem_list.problems if each not in first_problems]
            )
            import_again()

        text = tr(
            "The table's ids are not those in its DICOM files. Import it only if they are "
            "pseudonyms, and each row names the right files."
        )
        self._notifier.alert(_PSEUDONYMS, Level.WARNING, text, (tr("They are pseudonyms"), accept))

    def _on_setting_changed(self, name: str) -> None:
        def redecode() -> int:
            return redecode_names(self._workspace, self._events.closing.is_set)

        if name == FALLBACK_ENCODING.name:
            # Wait for the task that stores the setting.
            self._database.submit(
                lambda: None,
                lambda _: self._importer.submit(
                    redecode, self._on_redecoded, self._on_redecoding_failed
                ),
            )

    def _on_redecoded(self, changed: int) -> None:
        self._events.look_for_changes()
        self.redecoded.emit(changed)

    def _on_redecoding_failed(self, error: Exception) -> None:
        self._report(
            [tr("Not all names could be decoded again. {}").format(describe_failure(error))]
        )

    def _problems(self, result: ImportResult) -> list[str]:
        problems = [tr("Left out {}").format(error) for error in result.left_out]
        if result.found_nothing:
            problems += [tr("Skipped {}").format(error) for error in result.passed_over]
        return problems + result.warnings

    def _on_failed(self, error: Exception) -> None:
        problem = tr("The import stopped. {}").format(describe_failure(error))
        self._finish(ImportResult(stopped=True), [problem])

    def _finish(self, result: ImportResult, problems: list[str]) -> None:
        self._running -= 1
        self._report(problems)
        self._events.look_for_changes()
        self.finished.emit(result)

    def _report(self, problems: list[str]) -> None:
        """Show problems until they are dismissed: a file left out is a study that nobody reads."""
        self._problem_list.show(self._problem_list.problems + problems)
