"""Importing from the window: choosing paths, running in the background, saying what happened.

The readers of files and collections are loaded on the importer's thread, when it first needs them.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from threading import Event

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.folders import MOST_PICTURES_IN_A_STUDY, picture_paths
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.settings import FALLBACK_ENCODING
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.notices import Level, Notifier, ProblemList
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.sample import sample_study
from hrgr_core.translation import tr

_PSEUDONYMS = "pseudonyms"


class ImportController(QObject):
    started = Signal()
    progressed = Signal(object)
    """A `Progress`, sent from the importer's thread."""
    finished = Signal(object)
    """An `ImportResult`; an empty one where the import failed."""
    reread = Signal(int)
    """How many studies read differently in the fallback character set that was just chosen."""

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
        self._unread = ProblemList(notifier, window, "import", tr("Import problems"), summary)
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

    def import_sample(self) -> None:
        try:
            self.start([sample_study()])
        except HrgrError as error:
            self._report([str(error)])

    def offer(self, paths: Sequence[Path]) -> None:
        """Pictures name no patient, so the user is asked before any are put together."""
        count = len(picture_paths(paths))
        if not 1 < count <= MOST_PICTURES_IN_A_STUDY:
            self.start(paths)
            return
        question = tr("Are these {} pictures views of one patient's study?").format(count)
        box = QMessageBox(QMessageBox.Icon.NoIcon, tr("Import"), question, parent=self._window)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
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
        if not paths:
            return
        stop, closing = self._stop, self._events.closing

        def run() -> ImportResult:
            from hrgr_app.services.importing.paths import import_paths

            return import_paths(
                self._workspace,
                paths,
                pictures_together=pictures_together,
                has_pseudonyms=has_pseudonyms,
                on_progress=self.progressed.emit,
                should_stop=lambda: stop.is_set() or closing.is_set(),
            )

        def on_done(result: ImportResult) -> None:
            self._finish(result, problems := self._problems(result))
            if result.may_have_pseudonyms:
                again = partial(
                    self.start, paths, pictures_together=pictures_together, has_pseudonyms=True
                )
                self._offer_pseudonyms(again, problems)

        self._notifier.clear(_PSEUDONYMS)
        self._importer.submit(run, on_done, self._on_failed)
        self._running += 1
        self.started.emit()

    def stop(self) -> None:
        """Stops the imports started so far, and keeps what they have brought in."""
        self._stop.set()
        self._stop = Event()

    def _offer_pseudonyms(self, import_again: Callable[[], object], said: list[str]) -> None:
        """Ask whether the table's ids are pseudonyms, and import it again if so.

        `said` has the problems of the first attempt, which the second one replaces.
        """

        def accept() -> None:
            self._unread.show([each for each in self._unread.problems if each not in said])
            import_again()

        text = tr(
            "The table's ids are not those in its DICOM files. Import it only if they are "
            "pseudonyms, and each row names the right files."
        )
        self._notifier.alert(_PSEUDONYMS, Level.WARNING, text, (tr("They are pseudonyms"), accept))

    def _on_setting_changed(self, name: str) -> None:
        def reread() -> int:
            from hrgr_app.services.importing.redecoding import redecode_names

            return redecode_names(self._workspace, self._events.closing.is_set)

        if name == FALLBACK_ENCODING.name:
            # Behind the task that stores the setting.
            self._database.submit(
                lambda: None,
                lambda _: self._importer.submit(reread, self._on_reread, self._on_not_reread),
            )

    def _on_reread(self, changed: int) -> None:
        self._events.look_for_changes()
        self.reread.emit(changed)

    def _on_not_reread(self, error: Exception) -> None:
        self._report([tr("Names were not all read again. {}").format(describe_failure(error))])

    def _problems(self, result: ImportResult) -> list[str]:
        problems = [tr("Left out {}").format(error) for error in result.left_out]
        if result.found_nothing:
            problems += [tr("Passed over {}").format(error) for error in result.passed_over]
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
        """They stay until dismissed: a file that was left out is a study that nobody reads."""
        self._unread.show(self._unread.problems + problems)
