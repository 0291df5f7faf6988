"""What can be done to the wordings of the selected group."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QInputDialog

from hrgr_app.ui.actions import Command
from hrgr_app.ui.templates.curator import Curator
from hrgr_app.ui.templates.group_table import GroupTable
from hrgr_app.ui.templates.pick_dialog import PickDialog
from hrgr_app.ui.templates.wording_table import WordingTable
from hrgr_core.templates import editing
from hrgr_core.templates.library import Template
from hrgr_core.templates.patches import LibraryEdit
from hrgr_core.templates.usage import nearest_groups
from hrgr_core.translation import tr


class WordingCommands(QObject):
    def __init__(self, curator: Curator, groups: GroupTable, wordings: WordingTable) -> None:
        super().__init__(wordings)
        self._curator, self._groups, self._wordings = curator, groups, wordings
        self.add = Command(
            "add_wording",
            tr("Add a &wording…"),
            self._add,
            ("Ctrl+Shift+N",),
            lambda: self._group() is not None,
            starts_group=True,
        )
        self.lead = Command(
            "lead_wording",
            tr("&Lead with the wording"),
            self._lead,
            ("Ctrl+L",),
            self._can_lead,
        )
        self.move = Command(
            "move_wordings",
            tr("Mo&ve the wordings to…"),
            self._move,
            ("Ctrl+Shift+G",),
            lambda: bool(self._group() and wordings.selected),
        )
        self.split = Command(
            "split_wordings",
            tr("S&plit the wordings off"),
            partial(self._do, editing.split),
            ("Ctrl+K",),
            self._leaves_some,
        )
        self.remove = Command(
            "remove_wordings",
            tr("Remove the wordin&gs"),
            partial(self._do, editing.remove_wordings),
            ("Del",),
            self._leaves_some,
        )
        self.all = [self.add, self.lead, self.move, self.split, self.remove]
        groups.dropped.connect(self._move_to)

    def _group(self) -> Template | None:
        selected = self._groups.selected if self._wordings.isVisible() else []
        is_one = len(selected) == 1 and not selected[0].template.merged_into
        return selected[0].template if is_one else None

    def _can_lead(self) -> bool:
        group, selected = self._group(), self._wordings.selected
        return group is not None and len(selected) == 1 and selected[0] != group.wording

    def _leaves_some(self) -> bool:
        group = self._group()
        return group is not None and 0 < len(self._wordings.selected) < len(group.wordings)

    def _do(self, operation: Callable[..., LibraryEdit]) -> None:
        if group := self._group():
            wordings = self._wordings.selected
            self._curator.do(partial(operation, template_id=group.id, wordings=wordings))

    def _lead(self) -> None:
        if group := self._group():
            wording = self._wordings.selected[0]
            self._curator.do(
                partial(editing.set_leading_wording, template_id=group.id, wording=wording)
            )

    def _add(self) -> None:
        if group := self._group():
            add = partial(editing.add_wordings, template_id=group.id)
            dialog = QInputDialog(self._curator.page)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.setWindowTitle(tr("Add a wording"))
            dialog.setLabelText(tr("Another way to say the same:"))
            dialog.resize(640, 0)
            dialog.textValueSelected.connect(
                lambda text: self._curator.do(partial(add, wordings=[text]))
            )
            dialog.open()

    def _move(self) -> None:
        if group := self._group():
            others = nearest_groups(self._curator.store.curation.library, group)
            move = partial(self._move_to, group.id, self._wordings.selected)
            title, choices = tr("Move to which group?"), {t.id: t.wording for t in others}
            PickDialog(self._curator.page, title, tr("Move"), choices, move).open()

    def _move_to(self, source: str, wordings: list[str], target: str) -> None:
        self._curator.do(lambda library: editing.move_wordings(library, source, wordings, target))
