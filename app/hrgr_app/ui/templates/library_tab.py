"""The library's groups: searched, narrowed and arranged."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QInputDialog, QLineEdit, QVBoxLayout, QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.templates import MiningResult
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.widgets import ButtonRow, SideBySide, named, offer_on_right_click
from hrgr_app.ui.templates.controllers import EditController
from hrgr_app.ui.templates.details import TemplateDetail
from hrgr_app.ui.templates.dialogs import PickDialog, TemplateDialog
from hrgr_app.ui.templates.labels import TemplateWords
from hrgr_app.ui.templates.tables import Section, TemplateTable, WordingTable
from hrgr_core.templates import editing
from hrgr_core.templates.library import ANATOMY_ORDER, Template, anatomy_in_order
from hrgr_core.templates.patches import LibraryEdit
from hrgr_core.templates.usage import TemplateStats, nearest_templates, search_templates
from hrgr_core.translation import tr

# MERGED group_list: The library's groups: searched, narrowed and arranged.
_MAX_OFTEN_CHANGED = 10
_SHORTCUT_COLUMN = 1


class TemplateList(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.review: MiningResult | None = None
        self._words = TemplateWords(self)
        self.search = QLineEdit(clearButtonEnabled=True)
        self.search.setPlaceholderText(tr("Search wordings, findings and shortcuts"))
        self.search.setAccessibleName(self.search.placeholderText())
        self._filters: dict[str, Callable[[Template], bool]] = {
            tr("In use"): lambda template: template.is_in_use,
            tr("Not yet learned"): self._is_unlearned,
            tr("Retired or merged"): lambda template: not template.is_in_use,
            tr("All"): lambda template: True,
        }
        self._orders: dict[str, Callable[[list[TemplateStats]], list[Section]]] = {
            tr("Corrections first"): self._costly_first,
            tr("By anatomy"): self._by_anatomy,
            tr("Commonest first"): self._commonest_first,
        }
        self.shown = named(QComboBox(), tr("Which groups"))
        self.shown.addItems(list(self._filters))
        self.order = named(QComboBox(), tr("Order"))
        self.order.addItems(list(self._orders))
        self.buttons = ButtonRow()
        self.table = TemplateTable()
        top = QHBoxLayout()
        top.addWidget(self.search, 1)
        top.addWidget(self.shown)
        top.addWidget(self.order)
        column = QVBoxLayout(self)
        column.setContentsMargins(12, 10, 12, 10)
        column.addLayout(top)
        column.addWidget(self.table, 1)
        column.addWidget(self.buttons)
        for asked in (self.search.textChanged, self.shown.activated, self.order.activated):
            asked.connect(lambda: self._fill(from_top=True))
        self.search.returnPressed.connect(self.table.setFocus)

    def show_review(self, review: MiningResult) -> None:
        """A selection that nobody has moved from the top stays there while reports are read."""
        is_same_library = self.review is not None and self.review.curation is review.curation
        is_at_top = self.table.currentIndex().row() == 1 and len(self.table.selected) == 1
        if is_same_library and is_at_top:
            self.table.clearSelection()
        self.review = review
        self.table.setColumnHidden(
            _SHORTCUT_COLUMN, not any(e.template.shortcut for e in review.stats)
        )
        self._fill(from_top=False)

    def reveal(self, ids: Collection[str]) -> None:
        """Selects them, even if the search or the filter has to go."""
        if not self.table.select(ids):
            self.shown.setCurrentIndex(0)
            self.search.clear()
            self._fill(from_top=True)
            self.table.select(ids)

    def _fill(self, *, from_top: bool) -> None:
        if self.review:
            is_shown = self._filters[self.shown.currentText()]
            found = search_templates(self.review.stats, self.search.text())
            arrange = self._orders[self.order.currentText()]
            sections = arrange([entry for entry in found if is_shown(entry.template)])
            self.table.fill(sections, self.review.curation, from_top=from_top)

    def _is_unlearned(self, template: Template) -> bool:
        is_learned = self.review is not None and template.id in self.review.curation.learned
        return template.is_in_use and not (template.manual or is_learned)

    def _costly_first(self, entries: list[TemplateStats]) -> list[Section]:
        costly = [entry for entry in entries[:_MAX_OFTEN_CHANGED] if entry.usage.edited_or_deleted]
        return [(tr("Corrected most"), costly), *self._by_anatomy(entries[len(costly) :])]

    def _by_anatomy(self, entries: list[TemplateStats]) -> list[Section]:
        order = anatomy_in_order(self.review.curation.library) if self.review else ANATOMY_ORDER
        sections = defaultdict[str, list[TemplateStats]](list, {key: [] for key in order})
        for entry in entries:
            sections[entry.template.anatomy].append(entry)
        return [(self._words.anatomy(anatomy), found) for anatomy, found in sections.items()]

    def _commonest_first(self, entries: list[TemplateStats]) -> list[Section]:
        return [(tr("All anatomy"), sorted(entries, key=lambda entry: -len(entry.studies)))]


# MERGED library_tab: The library: its groups beside the one that is selected.
class LibraryTab(SideBySide):
    def __init__(self, workspace: Workspace, lister: TaskQueue, curator: EditController) -> None:
        super().__init__()
        self.groups, self.detail = TemplateList(), TemplateDetail(workspace, lister)
        self.place(self.groups, self.detail)
        table, wordings = self.groups.table, self.detail.wordings
        self.setFocusProxy(table)
        self._on_groups = on_groups = _TemplateCommands(curator, self.groups)
        self._on_wordings = on_wordings = _WordingCommands(curator, table, wordings)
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


# MERGED group_commands: What can be done to the selected groups.
class _TemplateCommands(QObject):
    def __init__(self, curator: EditController, groups: TemplateList) -> None:
        super().__init__(groups)
        self._curator, self._groups = curator, groups
        self.new = Command(
            "new_template",
            tr("&New…"),
            partial(self._open_dialog, None),
            ("Ctrl+N",),
            lambda: curator.store.is_loaded,
            starts_group=True,
        )
        self.edit = Command(
            "edit_template",
            tr("&Edit…"),
            lambda: self._open_dialog(self._selected()[0]),
            ("F2",),
            lambda: len(self._selected()) == 1 and not self._selected()[0].merged_into,
        )
        self.merge = Command(
            "merge_templates", tr("&Merge…"), self._merge, ("Ctrl+G",), self._has_any_in_use
        )
        self.refile = Command(
            "refile_templates",
            tr("File under another anatom&y…"),
            self._refile,
            enabled_when=lambda: bool(self._selected()),
        )
        self.retire = Command(
            "retire_templates",
            tr("Re&tire"),
            lambda: curator.do(partial(editing.retire, template_ids=self._ids(in_use=True))),
            ("Ctrl+Del",),
            self._has_any_in_use,
        )
        self.restore = Command(
            "restore_templates",
            tr("Rest&ore"),
            lambda: curator.do(partial(editing.restore, template_ids=self._ids(in_use=False))),
            ("Ctrl+R",),
            lambda: bool(self._ids(in_use=False)),
        )
        self.all = [self.new, self.edit, self.merge, self.refile, self.retire, self.restore]

    def _selected(self) -> list[Template]:
        entries = self._groups.table.selected if self._groups.isVisible() else []
        return [entry.template for entry in entries]

    def _ids(self, *, in_use: bool) -> list[str]:
        return [t.id for t in self._selected() if t.is_in_use == in_use]

    def _has_any_in_use(self) -> bool:
        return bool(self._ids(in_use=True))

    def _open_dialog(self, template: Template | None) -> None:
        store = self._curator.store
        present = template and store.curation.library.get(template.id)
        page = self._curator.page
        TemplateDialog(lambda: store.curation.library, store.commit, page, template=present).open()

    def _merge(self) -> None:
        """Of several, one is picked to lead; a single one goes into any other."""
        groups = [template for template in self._selected() if template.is_in_use]
        ids, library = [group.id for group in groups], self._curator.store.curation.library
        if len(ids) > 1:
            title = tr("Which wording leads the merged group?")
            choices = {t.id: t.wording for t in groups}
        else:
            title = tr("Merge it into which group?")
            choices = {t.id: t.wording for t in nearest_templates(library, groups[0])}

        def merge(target: str) -> None:
            self._curator.do(
                partial(editing.merge, template_ids=ids, target_id=target),
                lambda is_made: is_made and self._groups.table.select([target]),
            )

        PickDialog(self._curator.page, title, tr("Merge"), choices, merge).open()

    def _refile(self) -> None:
        ids, words = [template.id for template in self._selected()], TemplateWords()

        def refile(anatomy: str) -> None:
            self._curator.do(partial(editing.set_anatomy, template_ids=ids, anatomy=anatomy))

        choices = {anatomy: words.anatomy(anatomy) for anatomy in ANATOMY_ORDER}
        title = tr("File under which anatomy?")
        PickDialog(self._curator.page, title, tr("File"), choices, refile).open()


# MERGED wording_commands: What can be done to the wordings of the selected group.
class _WordingCommands(QObject):
    def __init__(
        self, curator: EditController, groups: TemplateTable, wordings: WordingTable
    ) -> None:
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
            others = nearest_templates(self._curator.store.curation.library, group)
            move = partial(self._move_to, group.id, self._wordings.selected)
            title, choices = tr("Move to which group?"), {t.id: t.wording for t in others}
            PickDialog(self._curator.page, title, tr("Move"), choices, move).open()

    def _move_to(self, source: str, wordings: list[str], target: str) -> None:
        self._curator.do(lambda library: editing.move_wordings(library, source, wordings, target))
