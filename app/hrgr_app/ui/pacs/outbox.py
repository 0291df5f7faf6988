"""The outbox dialog, which shows the reports that were sent, those that were not, and why."""

from collections.abc import Callable
from datetime import datetime
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractItemView, QWidget

from hrgr_app.jobs.network import NetworkJobs
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.pacs.outbox import (
    outbox_entries,
    release_held_entry,
    retry_entries,
    withdraw_entries,
)
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.dialogs import button
from hrgr_app.ui.common.study_text import study_title
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import Table
from hrgr_app.ui.pacs.connections import NetworkDialog
from hrgr_core.translation import Message, tr
from hrgr_db.outbox import UNSENT, OutboxEntry
from hrgr_db.records import DeliveryState

_STATE_COLUMN = 5


class OutboxDialog(NetworkDialog):
    """Lists the outbox's entries, and lets the user retry, release or withdraw them."""

    study_chosen = Signal(int)
    """Emitted with the id of a study that the user wants opened."""

    def __init__(
        self, workspace: Workspace, database: TaskQueue, network: NetworkJobs, parent: QWidget
    ) -> None:
        super().__init__(workspace, database, network, tr("Outbox"), parent)
        self.resize(1060, 520)
        self.entries: list[OutboxEntry] = []
        self.table = Table()
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        columns = {
            tr("Patient"): 20,
            tr("ID"): 12,
            tr("Version"): 12,
            tr("Destination"): 12,
            tr("Queued"): 15,
            tr("State"): 0,
        }
        self.table.set_columns(tr("Outbox"), columns)
        self.retry_button = button(tr("&Retry now"), self._retry)
        self.release_button = button(tr("The patient is right: &send"), self._release)
        self.withdraw_button = button(tr("&Withdraw"), self._withdraw)
        self.open_button = button(tr("&Open the study"), self._open_study)
        self.column.addWidget(self.table, 1)
        self.column.addWidget(self.outcome)
        actions = [self.retry_button, self.open_button, self.withdraw_button, self.release_button]
        self.add_buttons(actions, [button(tr("Close"), self.reject)])
        self.table.itemSelectionChanged.connect(self._on_selected)
        network.refreshed.connect(self._load)
        self._on_selected()
        self._load()

    def _load(self) -> None:
        self.ask_database(partial(outbox_entries, self._workspace), self._show)

    def _show(self, entries: list[OutboxEntry]) -> None:
        if entries == self.entries:
            return
        is_first, selected = not self.entries, {entry.id for entry in self._selected()}
        scrolled = self.table.verticalScrollBar().value()
        self.table.clear()
        self.entries = entries
        for entry in entries:
            addendum = tr("Addendum {}").format(entry.version - 1)
            report = tr("Report") if entry.version else tr("Preliminary")
            state, colour_name = self._state(entry)
            row = self.table.add_row(
                study_title(entry.study),
                entry.study.patient.identity.patient_id,
                addendum if entry.version > 1 else report,
                entry.node.name,
                _local_time(entry.queued_at),
                state,
            )
            row.setForeground(_STATE_COLUMN, colour(colour_name))
            row.setSelected(entry.id in selected)
        self.table.verticalScrollBar().setValue(scrolled)
        if is_first:
            self.table.go_to(0)

    def _state(self, entry: OutboxEntry) -> tuple[str, str]:
        """Return an entry's state as text, with the name of its colour."""
        if entry.state is DeliveryState.SENT and entry.sent_at:
            return tr("Sent {}").format(_local_time(entry.sent_at)), "success"
        if entry.state is DeliveryState.WITHDRAWN:
            return tr("Withdrawn"), "muted"
        if entry.state is DeliveryState.HELD:
            return tr("Held: check who the patient is"), "error"
        if entry.state is DeliveryState.REFUSED:
            return tr("Refused: retry or withdraw it"), "error"
        if not entry.node.takes_reports:
            return tr("Paused: sending there is switched off"), "warning"
        if entry.not_before:
            return tr("Goes at {}").format(f"{entry.not_before.astimezone():%X}"), "text"
        if entry.failure:
            return tr("Failed; next try at {}").format(f"{entry.due_at.astimezone():%X}"), "error"
        return tr("Waiting"), "text"

    def _selected(self, *states: DeliveryState) -> list[OutboxEntry]:
        chosen = (self.entries[row] for row in self.table.selected_rows())
        return [entry for entry in chosen if not states or entry.state in states]

    def _on_selected(self) -> None:
        is_one = len(self._selected()) == 1
        self.retry_button.setEnabled(
            bool(self._selected(DeliveryState.WAITING, DeliveryState.REFUSED))
        )
        self.withdraw_button.setEnabled(bool(self._selected(*UNSENT)))
        self.open_button.setEnabled(is_one)
        # Held entries are released one at a time, since each needs its own check.
        self.release_button.setVisible(is_one and bool(self._selected(DeliveryState.HELD)))
        failures = (entry.failure for entry in self._selected(*UNSENT) if entry.failure)
        self.warn(str(Message.decode(next(failures, ""))))

    def _retry(self) -> None:
        self._change(retry_entries, self._selected(DeliveryState.WAITING, DeliveryState.REFUSED))

    def _release(self) -> None:
        for entry in self._selected(DeliveryState.HELD):
            release = partial(release_held_entry, self._workspace, entry)
            self.ask_database(release, lambda _: self._network.refresh())

    def _withdraw(self) -> None:
        entries = self._selected(*UNSENT)
        question = tr("A withdrawn report is not delivered. Withdraw those selected ({})?")
        run = partial(self._change, withdraw_entries, entries)
        self.confirm(question.format(len(entries)), tr("Withdraw"), run)

    def _change(self, action: Callable[..., object], entries: list[OutboxEntry]) -> None:
        change = partial(action, self._workspace, [entry.id for entry in entries])
        self.ask_database(change, lambda _: self._network.refresh())

    def _open_study(self) -> None:
        self.study_chosen.emit(self._selected()[0].study.id)
        self.accept()


def _local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"
