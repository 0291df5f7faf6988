"""The window's copy of the workspace's templates."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from hrgr_app.jobs.model_process import ActiveModel
from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.settings import REPORT_LANGUAGE, report_language
from hrgr_app.services.templates import (
    Curation,
    library_version,
    make_change,
    open_library,
    reverse_change,
)
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.common.template_dialogs import TemplateDialog
from hrgr_core.errors import FileError
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language
from hrgr_core.templates.library import TemplateLibrary
from hrgr_core.templates.patches import LibraryEdit
from hrgr_core.translation import tr
from hrgr_db.errors import DatabaseUnreachableError

_POLL_INTERVAL_MS = 1000

_OnOutcome = Callable[[str], object]
"""Called with the reason for a failure, or with "" after success."""


class TemplateStore(QObject):
    """Holds the library, stores changes to it, and keeps it and the model up to date."""

    changed = Signal()
    """Emitted when `library` or the model has changed, once the model has been sent the library."""
    updated = Signal()
    """Emitted when `curation` has changed, if only in its history."""
    committed = Signal()
    """Emitted when a change made in this window has been stored."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        settings: Settings,
        active_model: ActiveModel,
        reader: Reader,
    ) -> None:
        super().__init__(database)
        self.curation = Curation(TemplateLibrary((), language("en")))
        self.is_loaded = False
        self._workspace = workspace
        self._database = database
        self._active_model = active_model
        self._reader = reader
        self._timer = QTimer(self, interval=_POLL_INTERVAL_MS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()
        settings.changed.connect(self._on_setting_changed)
        self._is_polling = False
        self._loaded_version: tuple[object, ...] | None = None
        """The library's version when it was last loaded. Only the database's thread touches it."""
        # First in the database's queue, so the model has the library before any study is open.
        self.reload()

    @property
    def library(self) -> TemplateLibrary:
        """The library that new reports are drafted and written with."""
        return self.curation.for_reports

    def library_in(self, language: Language) -> TemplateLibrary:
        """Return the library for a report, which may not be in the workspace's language."""
        return self.curation.for_reports_in(language)

    @property
    def author(self) -> str:
        return self._reader.user.name if self._reader.user else tr("Unnamed reader")

    def is_learned(self, template_id: str) -> bool:
        """Return whether the model can choose the template."""
        return template_id in self.curation.learned

    def save_as_template(self, sentence: str, parent: QWidget) -> None:
        """Open the dialog that makes a new template of a sentence."""
        TemplateDialog(lambda: self.curation.library, self.commit, parent, wording=sentence).open()

    def commit(self, seen: TemplateLibrary, edit: LibraryEdit, on_outcome: _OnOutcome) -> None:
        """Store an edit that was made on the library `seen`."""
        self._write(partial(make_change, self._workspace, seen, edit, self.author), on_outcome)

    def reverse(self, change_id: int, on_outcome: _OnOutcome) -> None:
        """Undo or redo a change of the history."""
        self._write(partial(reverse_change, self._workspace, change_id, self.author), on_outcome)

    def _poll(self) -> None:
        """Load any change that another window or the command line has made."""
        if not self._is_polling:
            self._is_polling = True
            self._database.submit(self._load, self._on_polled, self._on_poll_failed)

    def reload(self) -> None:
        """Load the library even if its version is the same, as after a model is repaired."""
        self._database.submit(partial(self._load, is_forced=True), self._set_curation)

    def _on_setting_changed(self, name: str) -> None:
        if name == REPORT_LANGUAGE.name:
            self.reload()

    def _on_polled(self, curation: Curation | None) -> None:
        self._is_polling = False
        self._set_curation(curation)

    def _on_poll_failed(self, error: Exception) -> None:
        self._is_polling = False
        if not isinstance(error, DatabaseUnreachableError):  # The window has one notice for that.
            self._database.failed.emit(describe_failure(error))

    def _load(self, *, is_forced: bool = False) -> Curation | None:
        workspace = self._workspace
        with workspace.db.read() as tx:
            written_in = report_language(tx)
        version = (*library_version(workspace), written_in)
        if version == self._loaded_version and not is_forced:
            return None
        try:
            curation: Curation | None = open_library(workspace)
        except FileError as error:
            if not error.path.is_relative_to(workspace.models):
                raise
            curation = None  # The model process fails on it too, and the way back is offered then.
        self._loaded_version = version
        return curation

    def _write(self, task: Callable[[], Curation], on_outcome: _OnOutcome) -> None:
        def succeed(curation: Curation) -> None:
            self._set_curation(curation)
            self.committed.emit()
            on_outcome("")

        def fail(error: Exception) -> None:
            self._poll()
            on_outcome(describe_failure(error))

        self._database.submit(task, succeed, fail)

    def _set_curation(self, curation: Curation | None) -> None:
        if curation is None:
            return
        # Here, so that a model never drafts with the templates of another.
        is_new_model = curation.model is not None and self._active_model.use(curation.model)
        is_same = not is_new_model and _for_drafts(curation) == _for_drafts(self.curation)
        if self.is_loaded and curation.revision == self.curation.revision and is_same:
            return
        self.curation, self.is_loaded = curation, True
        if not is_same:
            self._active_model.process.use_templates(self.library, curation.others)
            self.changed.emit()
        self.updated.emit()


def _for_drafts(curation: Curation) -> object:
    libraries = (curation.for_reports, *curation.others)
    templates = [(each.language, list(each), each.anatomy_order) for each in libraries]
    return templates, curation.findings
