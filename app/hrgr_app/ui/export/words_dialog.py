"""The words that are masked in what leaves the workspace, of which the user can approve some."""

from functools import partial
from threading import Event

from PySide6.QtWidgets import QAbstractItemView, QTabWidget, QWidget
from shiboken6 import isValid

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.approved_words import (
    UnlistedWord,
    change_approved_words,
    unlisted_in_reports,
    workspace_allowlist,
)
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.dialogs import TaskDialog, button
from hrgr_app.ui.common.widgets import Table, text_label
from hrgr_core.interop.deidentification.allowlist import Allowlist
from hrgr_core.translation import tr

_MOST_LISTED = 2000


class WordsDialog(TaskDialog):
    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        exporter: TaskQueue,
        events: WorkspaceEvents,
        parent: QWidget,
    ) -> None:
        super().__init__(database, "", parent)
        self._workspace = workspace
        self._exporter = exporter
        self._events = events
        self.setWindowTitle(tr("Masked words"))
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
        self._read_reports()

    def _read_reports(self) -> None:
        self.tell(tr("Reading the signed reports…"))
        closed, closing = self._closed, self._events.closing
        self._exporter.submit(
            partial(
                unlisted_in_reports,
                self._workspace,
                lambda: closed.is_set() or closing.is_set(),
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
        for each in waiting[:_MOST_LISTED]:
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
        words = _selected(self.masked)
        change = partial(change_approved_words, self._workspace, approve=words)
        self.ask_database(change, self._on_changed)

    def _withdraw(self) -> None:
        words = _selected(self.approved)
        change = partial(change_approved_words, self._workspace, withdraw=words)
        self.ask_database(change, self._on_withdrawn)

    def _on_withdrawn(self, allowlist: Allowlist) -> None:
        self._on_changed(allowlist)
        self._read_reports()

    def _on_changed(self, allowlist: Allowlist) -> None:
        self._show_approved(allowlist)
        self._events.changed.emit()  # The suggested templates follow.


def _selected(table: Table) -> list[str]:
    return [row.text(0) for row in table.selectedItems()]
