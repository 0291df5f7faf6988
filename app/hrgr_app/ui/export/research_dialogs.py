"""The dialogs of the research export, and of the words that are masked in it."""

from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path
from threading import Event

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QAbstractItemView,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QProgressBar,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)
from shiboken6 import isValid

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.approved_words import (
    UnlistedWord,
    change_approved_words,
    unlisted_in_reports,
    workspace_allowlist,
)
from hrgr_app.services.export.research import RESEARCH_WARNING, ResearchResult, export_collection
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import vbox
from hrgr_app.ui.common.dialogs import TaskDialog, button, file_dialog, show_text
from hrgr_app.ui.common.notices import Level, Notice, NoticeList
from hrgr_app.ui.common.widgets import Table, text_label
from hrgr_core.interop.deidentification.allowlist import Allowlist
from hrgr_core.progress import Progress
from hrgr_core.translation import tr

_MAX_LISTED = 2000

_Role = QDialogButtonBox.ButtonRole


class ResearchDialog(QDialog):
    """Explains and runs the research export, while the reader goes on reading."""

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
            lambda: MaskedWordsDialog(workspace, database, exporter, events, self).open()
        )
        self.stop_button = buttons.addButton(tr("&Stop"), _Role.ActionRole)
        self.stop_button.clicked.connect(self._stop.set)
        about = tr(
            "Writes every signed study to a new folder: its images, the model's draft, the signed "
            "report and the annotations. Names, IDs, UIDs and file names are replaced, and each "
            "patient's dates are moved. The app can import the folder's table, and train on it."
        )
        column = vbox(parent=self, margins=(22, 20, 22, 18), spacing=10)
        column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        column.addStrut(520)
        for widget in (text_label(about, wraps=True), self.notices, self._bar, buttons):
            column.addWidget(widget)
        self._show_running(False)

    def export_into(self, parent: Path) -> None:
        """Start an export into a new folder, named by the date, within `parent`."""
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
        dialog = file_dialog(self, tr("Where to put the export's folder"), self.export_into)
        dialog.setDirectory(str(Path.home()))
        dialog.setFileMode(QFileDialog.FileMode.Directory)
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


class MaskedWordsDialog(TaskDialog):
    """Lists the words that are masked in the site's reports, so that some can be approved."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        exporter: TaskQueue,
        events: WorkspaceEvents,
        parent: QWidget,
    ) -> None:
        super().__init__(database, tr("Masked words"), parent)
        self._workspace = workspace
        self._exporter = exporter
        self._events = events
        self.resize(860, 560)
        self._unlisted: list[UnlistedWord] = []
        self._approved: frozenset[str] = frozenset()
        self._closed = Event()
        self.finished.connect(self._closed.set)
        self.masked, self.approved = Table(), Table()
        columns = {tr("Word"): 20, tr("Reports"): 8, tr("Example"): 0}
        self.masked.set_columns(tr("Masked"), columns, [1])
        self.approved.set_columns(tr("Approved"), {tr("Word"): 0})
        self.tabs = QTabWidget()
        for table in (self.masked, self.approved):
            table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
            table.itemSelectionChanged.connect(self._update_buttons)
            self.tabs.addTab(table, table.accessibleName())
        self.approve_button = button(tr("&Approve"), self._approve)
        self.withdraw_button = button(tr("&Mask again"), self._withdraw)
        self.tabs.currentChanged.connect(self._update_buttons)
        about = tr(
            "Research exports, suggested templates and models keep only words that are known to be "
            "report language. These words of your signed reports are not. Approve those that name "
            "no person or place."
        )
        self.column.addWidget(text_label(about, wraps=True))
        self.column.addWidget(self.tabs, 1)
        self.column.addWidget(self.outcome)
        close = button(tr("Close"), self.reject, is_default=True)
        self.add_buttons([self.approve_button, self.withdraw_button], [close])
        self._update_buttons()
        self.ask_database(partial(workspace_allowlist, workspace), self._show_approved)
        self._scan_reports()

    def _scan_reports(self) -> None:
        self.tell(tr("Searching the signed reports…"))
        closed, closing = self._closed, self._events.closing
        self._exporter.submit(
            partial(
                unlisted_in_reports, self._workspace, lambda: closed.is_set() or closing.is_set()
            ),
            lambda found: self._show_unlisted(found) if isValid(self) else None,
            lambda error: self.warn(describe_failure(error)) if isValid(self) else None,
        )

    def _show_unlisted(self, found: list[UnlistedWord]) -> None:
        self._unlisted = found
        self._fill_masked()

    def _show_approved(self, allowlist: Allowlist) -> None:
        self._approved = allowlist.approved
        self.approved.clear()
        for word in sorted(self._approved):
            self.approved.add_row(word)
        if self._unlisted:
            self._fill_masked()

    def _fill_masked(self) -> None:
        waiting = [each for each in self._unlisted if each.word not in self._approved]
        place = self.masked.selected_rows()
        self.masked.clear()
        for each in waiting[:_MAX_LISTED]:
            self.masked.add_row(each.word, each.reports, each.example)
        if place and waiting:
            self.masked.go_to(place[0])
        self.tell(tr("Masked words: {}.").format(len(waiting)))

    def _update_buttons(self) -> None:
        pairs = ((self.approve_button, self.masked), (self.withdraw_button, self.approved))
        for each, table in pairs:
            each.setVisible(self.tabs.currentWidget() is table)
            each.setEnabled(bool(table.selectedItems()))

    def _approve(self) -> None:
        words = _selected_words(self.masked)
        change = partial(change_approved_words, self._workspace, approve=words)
        self.ask_database(change, self._on_changed)

    def _withdraw(self) -> None:
        words = _selected_words(self.approved)
        change = partial(change_approved_words, self._workspace, withdraw=words)
        self.ask_database(change, self._on_withdrawn)

    def _on_withdrawn(self, allowlist: Allowlist) -> None:
        self._on_changed(allowlist)
        self._scan_reports()

    def _on_changed(self, allowlist: Allowlist) -> None:
        self._show_approved(allowlist)
        self._events.changed.emit()  # The suggested templates follow.


def _selected_words(table: Table) -> list[str]:
    return [row.text(0) for row in table.selectedItems()]
