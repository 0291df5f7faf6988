"""The library: its groups beside the one that is selected."""

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.templates import MiningResult
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.actions import Command
from hrgr_app.ui.controls import SideBySide, offer_on_right_click
from hrgr_app.ui.templates.curator import Curator
from hrgr_app.ui.templates.group_commands import GroupCommands
from hrgr_app.ui.templates.group_detail import GroupDetail
from hrgr_app.ui.templates.group_list import GroupList
from hrgr_app.ui.templates.wording_commands import WordingCommands
from hrgr_core.translation import tr


class LibraryTab(SideBySide):
    def __init__(self, workspace: Workspace, lister: TaskQueue, curator: Curator) -> None:
        super().__init__()
        self.groups, self.detail = GroupList(), GroupDetail(workspace, lister)
        self.place(self.groups, self.detail)
        table, wordings = self.groups.table, self.detail.wordings
        self.setFocusProxy(table)
        self._on_groups = on_groups = GroupCommands(curator, self.groups)
        self._on_wordings = on_wordings = WordingCommands(curator, table, wordings)
        self.groups.buttons.add(on_groups.new, tr("New…"), "primary")
        self.groups.buttons.add(on_groups.edit, tr("Edit…"))
        self.groups.buttons.add(on_groups.merge, tr("Merge…"))
        self.groups.buttons.add(on_groups.refile, tr("Anatomy…"))
        self.groups.buttons.add(on_groups.retire, tr("Retire"))
        self.groups.buttons.add(on_groups.restore, tr("Restore"))
        self.detail.buttons.add(on_wordings.add, tr("Add…"))
        self.detail.buttons.add(on_wordings.lead, tr("Lead"))
        self.detail.buttons.add(on_wordings.move, tr("Move to…"))
        self.detail.buttons.add(on_wordings.split, tr("Split off"))
        self.detail.buttons.add(on_wordings.remove, tr("Remove"))
        offer_on_right_click(table, on_groups.all)
        offer_on_right_click(wordings, on_wordings.all)
        table.activated.connect(self.groups.buttons.buttons[on_groups.edit.id].click)
        table.selection_changed.connect(self._show_selection)
        wordings.itemSelectionChanged.connect(self.detail.buttons.update_enabled)

    def commands(self) -> list[Command]:
        return [*self._on_groups.all, *self._on_wordings.all]

    def show_review(self, review: MiningResult) -> None:
        """A group that was just made here is selected."""
        before = self.groups.review
        self.groups.show_review(review)
        if before and self.isVisible():
            known = before.curation.library
            new = [t.id for t in review.curation.library.in_use if not known.get(t.id)]
            if len(new) == 1:
                self.groups.reveal(new)

    def update_enabled(self) -> None:
        self.groups.buttons.update_enabled()
        self.detail.buttons.update_enabled()

    def _show_selection(self) -> None:
        if review := self.groups.review:
            self.detail.show_entries(self.groups.table.selected, review.curation)
        self.update_enabled()
