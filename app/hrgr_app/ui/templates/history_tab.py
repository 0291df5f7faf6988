"""The History tab: who changed the library and when, and what each change did."""

from functools import partial

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.templates import describe_change
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import vbox
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import ButtonRow, SideBySide, Table
from hrgr_app.ui.templates.controllers import EditController
from hrgr_app.ui.templates.labels import change_title
from hrgr_core.translation import tr
from hrgr_db.templates import TemplateChange

_PAGE = 200


class HistoryTab(SideBySide):
    """The list of changes beside the details of the selected one, which can be reversed."""

    def __init__(self, workspace: Workspace, lister: TaskQueue, controller: EditController) -> None:
        super().__init__("HistoryTab")
        self._workspace = workspace
        self._lister = lister
        self._controller = controller
        self._changes: tuple[TemplateChange, ...] = ()
        self.table = Table()
        columns = {tr("When"): 16, tr("Who"): 16, tr("What"): 0}
        self.table.set_columns(tr("History"), columns)
        self.details = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.details.setAccessibleName(tr("What the change did"))
        self.details.setPlaceholderText(tr("Every change to the library is recorded here."))
        self.buttons = ButtonRow()
        self._reverse = Command(
            "reverse_change",
            tr("Reverse the selected &change"),
            self._reverse_selected,
            enabled_when=self._can_reverse,
            starts_group=True,
        )
        self.buttons.add(self._reverse, tr("Reverse this change"))
        self.place(_padded(self.table, self.buttons), _padded(self.details))
        self.setFocusProxy(self.table)
        self.table.itemSelectionChanged.connect(self._show_selection)
        self.table.verticalScrollBar().valueChanged.connect(self._list_more_if_at_end)

    def commands(self) -> list[Command]:
        return [self._reverse]

    def show_changes(self, changes: tuple[TemplateChange, ...]) -> None:
        if changes != self._changes:
            self._changes = ()
            self.table.clear()
            self._changes = changes
            self._list_more()
            self.table.go_to(0)

    def update_enabled(self) -> None:
        self.buttons.update_enabled()

    def _list_more_if_at_end(self, value: int) -> None:
        if value == self.table.verticalScrollBar().maximum():
            self._list_more()

    def _list_more(self) -> None:
        for change in self._changes[self.table.topLevelItemCount() :][:_PAGE]:
            when = f"{change.made_at.astimezone():%Y-%m-%d %H:%M}"
            row = self.table.add_row(when, change.author, change_title(change))
            if change.is_reversed:
                font = row.font(2)
                font.setStrikeOut(True)
                row.setFont(2, font)
                row.setForeground(2, colour("muted"))

    def _selected(self) -> TemplateChange | None:
        rows = self.table.selected_rows() if self._changes else []
        return self._changes[rows[0]] if rows else None

    def _can_reverse(self) -> bool:
        change = self._selected()
        return self.isVisible() and change is not None and not change.is_reversed

    def _reverse_selected(self) -> None:
        if change := self._selected():
            self._controller.reverse(change)

    def _show_selection(self) -> None:
        self.update_enabled()
        self.details.clear()
        if change := self._selected():
            read = partial(describe_change, self._workspace, change.id)
            self._lister.submit(read, partial(self._show_details, change))

    def _show_details(self, change: TemplateChange, lines: list[str]) -> None:
        if change == self._selected():
            self.details.setPlainText("\n".join((change_title(change), "", *lines)))


def _padded(*widgets: QWidget) -> QWidget:
    side = QWidget()
    vbox(*widgets, parent=side, margins=(12, 10, 12, 10))
    return side
