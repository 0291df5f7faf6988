"""The research export: what it holds, its warning, and its progress. Reading goes on meanwhile."""

from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path
from threading import Event

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QProgressBar,
    QVBoxLayout,
    QWidget,
)

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.export.research import RESEARCH_WARNING, ResearchResult, export_collection
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.dialogs import show_text
from hrgr_app.ui.common.notices import Level, Notice, NoticeList
from hrgr_app.ui.common.widgets import text_label
from hrgr_app.ui.export.words_dialog import WordsDialog
from hrgr_core.progress import Progress
from hrgr_core.translation import tr

_Role = QDialogButtonBox.ButtonRole


class ResearchDialog(QDialog):
    _progressed = Signal(object)

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        exporter: TaskQueue,
        events: WorkspaceEvents,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Export for research"))
        self._workspace = workspace
        self._exporter = exporter
        self._events = events
        self._stop = Event()
        self.notices = NoticeList()
        self.notices.put("warning", Notice(Level.WARNING, tr(RESEARCH_WARNING)))
        self._bar = QProgressBar(textVisible=False)
        self._progressed.connect(self._show_progress)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.start_button = buttons.addButton(tr("Choose a &folder…"), _Role.ActionRole)
        self.start_button.clicked.connect(self._choose_folder)
        self.words_button = buttons.addButton(tr("Masked &words…"), _Role.ActionRole)
        self.words_button.clicked.connect(
            lambda: WordsDialog(workspace, database, exporter, events, self).open()
        )
        self.stop_button = buttons.addButton(tr("&Stop"), _Role.ActionRole)
        self.stop_button.clicked.connect(self._stop.set)
        about = tr(
            "Writes every signed study to a new folder: its images, the model's draft, the signed "
            "report and the annotations. Names, IDs, UIDs and file names are replaced, and each "
            "patient's dates are moved. The app can import the folder's table, and train on it."
        )
        column = QVBoxLayout(self)
        column.setContentsMargins(22, 20, 22, 18)
        column.setSpacing(10)
        column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        column.addStrut(520)
        for widget in (text_label(about, wraps=True), self.notices, self._bar, buttons):
            column.addWidget(widget)
        self._show_running(False)

    def export_into(self, parent: Path) -> None:
        stem = f"hrgr-research-{datetime.now().astimezone():%Y-%m-%d}"
        names = (parent / (stem if number == 1 else f"{stem}-{number}") for number in count(1))
        folder = next(name for name in names if not name.exists())
        stop, closing = self._stop, self._events.closing
        stop.clear()
        export = partial(
            export_collection,
            self._workspace,
            folder,
            on_progress=self._progressed.emit,
            should_stop=lambda: stop.is_set() or closing.is_set(),
        )
        self.notices.put("outcome")
        self._bar.setRange(0, 0)
        self._show_running(True)
        self._exporter.submit(export, partial(self._on_done, folder), self._on_failed)

    def _choose_folder(self) -> None:
        dialog = QFileDialog(self, tr("Where to put the export's folder"), str(Path.home()))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.fileSelected.connect(lambda name: self.export_into(Path(name)))
        dialog.open()

    def _show_progress(self, progress: Progress) -> None:
        self._bar.setRange(0, progress.total)
        self._bar.setValue(progress.done)

    def _show_running(self, is_running: bool) -> None:
        self._bar.setVisible(is_running)
        self.stop_button.setVisible(is_running)
        self.start_button.setVisible(not is_running)
        self.words_button.setVisible(not is_running)

    def _on_done(self, folder: Path, result: ResearchResult) -> None:
        done = tr("Studies: {}. Images: {}. They are in {}")
        outcome = [Notice(Level.INFO, done.format(result.studies, result.images, folder))]
        if result.left_out:
            text = tr("Studies that were left out: {}.").format(len(result.left_out))
            show = partial(show_text, self, tr("Left out"), "\n".join(result.left_out))
            outcome.append(Notice(Level.WARNING, text, tr("Details"), show))
        self._end(*outcome)

    def _on_failed(self, error: Exception) -> None:
        self._end(
            Notice(Level.INFO if self._stop.is_set() else Level.ERROR, describe_failure(error))
        )

    def _end(self, *outcome: Notice) -> None:
        self._show_running(False)
        self.notices.put("outcome", *outcome)
        # It may have been closed, and must not take the keys from someone who is typing a report.
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.show()
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating, False)
