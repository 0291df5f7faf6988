"""The Library tab: the list of templates beside the selected one, and the commands on both."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QComboBox, QInputDialog, QLineEdit, QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.templates import MiningResult
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import hbox, vbox
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.template_dialogs import PickDialog, TemplateDialog
from hrgr_app.ui.common.widgets import ButtonRow, SideBySide, named, offer_on_right_click
from hrgr_app.ui.templates.controllers import EditController
from hrgr_app.ui.templates.details import TemplateDetail
from hrgr_app.ui.templates.tables import Section, TemplateTable, WordingTable
from hrgr_core.names import anatomy_label
from hrgr_core.reports.template_usage import TemplateStats, nearest_templates, search_templates
from hrgr_core.templates import editing
from hrgr_core.templates.library import ANATOMY_ORDER, Template, anatomy_in_order
from hrgr_core.templates.patches import LibraryEdit
from hrgr_core.translation import tr

_MAX_OFTEN_CHANGED = 10
_SHORTCUT_COLUMN = 1


class LibraryTab(SideBySide):
    """The list of templates beside the one that is selected."""

    def __init__(self, workspace: Workspace, lister: TaskQueue, controller: EditController) -> None:
        super().__init__("LibraryTab")
        self.templates, self.detail = TemplateList(), TemplateDetail(workspace, lister)
        self.place(self.templates, self.detail)
        table, wordings = self.templates.table, self.detail.wordings
        self.setFocusProxy(table)
        self._on_templates = on_templates = _TemplateCommands(controller, self.templates)
        self._on_wordings = on_wordings = _WordingCommands(controller, table, wordings)
        self.templates.buttons.add(on_templates.new, tr("New…"), "primary")
        self.templates.buttons.add(on_templates.edit, tr("Edit…"))
        self.templates.buttons.add(on_templates.merge, tr("Merge…"))
        self.templates.buttons.add(on_templates.refile, tr("Anatomy…"))
        self.templates.buttons.add(on_templates.retire, tr("Retire"))
        self.templates.buttons.add(on_templates.restore, tr("Restore"))
        self.detail.buttons.add(on_wordings.add, tr("Add…"))
        self.detail.buttons.add(on_wordings.lead, tr("Use in drafts"))
        self.detail.buttons.add(on_wordings.move, tr("Move to…"))
        self.detail.buttons.add(on_wordings.split, tr("Split off"))
        self.detail.buttons.add(on_wordings.remove, tr("Remove"))
        offer_on_right_click(table, on_templates.all)
        offer_on_right_click(wordings, on_wordings.all)
        table.activated.connect(self.templates.buttons.buttons[on_templates.edit.id].click)
        table.selection_changed.connect(self._show_selection)
        wordings.itemSelectionChanged.connect(self.detail.buttons.update_enabled)

    def commands(self) -> list[Command]:
        return [*self._on_templates.all, *self._on_wordings.all]

    def show_result(self, result: MiningResult) -> None:
        """Show new figures, and select a template that was just made here."""
        before = self.templates.result
        self.templates.show_result(result)
        if before and self.isVisible():
            known = before.curation.library
            new = [t.id for t in result.curation.library.in_use if not known.get(t.id)]
            if len(new) == 1:
                self.templates.reveal(new)

    def update_enabled(self) -> None:
        self.templates.buttons.update_enabled()
        self.detail.buttons.update_enabled()

    def _show_selection(self) -> None:
        if result := self.templates.result:
            self.detail.show_selection(self.templates.table.selected, result.curation)
        self.update_enabled()


class TemplateList(QWidget):
    """The table of templates, with its search, filter, order and buttons."""

    def __init__(self) -> None:
        super().__init__()
        self.result: MiningResult | None = None
        self.search = QLineEdit(clearButtonEnabled=True)
        self.search.setPlaceholderText(tr("Search wordings, findings and shortcuts"))
        self.search.setAccessibleName(self.search.placeholderText())
        self._filters: dict[str, Callable[[Template], bool]] = {
            tr("In use"): lambda template: template.is_in_use,
            tr("Not yet used in drafts"): self._is_unlearned,
            tr("Retired or merged"): lambda template: not template.is_in_use,
            tr("All"): lambda template: True,
        }
        self._orders: dict[str, Callable[[list[TemplateStats]], list[Section]]] = {
            tr("Most changed first"): self._most_changed_first,
            tr("By anatomy"): self._by_anatomy,
            tr("Commonest first"): self._commonest_first,
        }
        self.shown = named(QComboBox(), tr("Which templates"))
        self.shown.addItems(list(self._filters))
        self.order = named(QComboBox(), tr("Order"))
        self.order.addItems(list(self._orders))
        self.buttons = ButtonRow()
        self.table = TemplateTable()
        top = hbox((self.search, 1), self.shown, self.order)
        vbox(top, (self.table, 1), self.buttons, parent=self, margins=(12, 10, 12, 10))
        for asked in (self.search.textChanged, self.shown.activated, self.order.activated):
            asked.connect(lambda: self._fill(from_top=True))
        self.search.returnPressed.connect(self.table.setFocus)

    def show_result(self, result: MiningResult) -> None:
        """Show new figures. A selection that is still on the top row stays there."""
        is_same_library = self.result is not None and self.result.curation is result.curation
        is_at_top = self.table.currentIndex().row() == 1 and len(self.table.selected) == 1
        if is_same_library and is_at_top:
            self.table.clearSelection()
        self.result = result
        self.table.setColumnHidden(
            _SHORTCUT_COLUMN, not any(e.template.shortcut for e in result.stats)
        )
        self._fill(from_top=False)

    def reveal(self, ids: Collection[str]) -> None:
        """Select the templates, clearing the search and the filter if they hide them."""
        if not self.table.select(ids):
            self.shown.setCurrentIndex(0)
            self.search.clear()
            self._fill(from_top=True)
            self.table.select(ids)

    def _fill(self, *, from_top: bool) -> None:
        if self.result:
            is_shown = self._filters[self.shown.currentText()]
            found = search_templates(self.result.stats, self.search.text())
            arrange = self._orders[self.order.currentText()]
            sections = arrange([stats for stats in found if is_shown(stats.template)])
            self.table.fill(sections, self.result.curation, from_top=from_top)

    def _is_unlearned(self, template: Template) -> bool:
        is_learned = self.result is not None and template.id in self.result.curation.learned
        return template.is_in_use and not (template.manual or is_learned)

    def _most_changed_first(self, listed: list[TemplateStats]) -> list[Section]:
        changed = [stats for stats in listed[:_MAX_OFTEN_CHANGED] if stats.usage.edited_or_deleted]
        return [(tr("Most often changed"), changed), *self._by_anatomy(listed[len(changed) :])]

    def _by_anatomy(self, listed: list[TemplateStats]) -> list[Section]:
        order = anatomy_in_order(self.result.curation.library) if self.result else ANATOMY_ORDER
        sections = defaultdict[str, list[TemplateStats]](list, {key: [] for key in order})
        for stats in listed:
            sections[stats.template.anatomy].append(stats)
        return [(anatomy_label(anatomy), found) for anatomy, found in sections.items()]

    def _commonest_first(self, listed: list[TemplateStats]) -> list[Section]:
        return [(tr("All anatomy"), sorted(listed, key=lambda stats: -len(stats.studies)))]


class _TemplateCommands(QObject):
    """The commands on the selected templates."""

    def __init__(self, controller: EditController, templates: TemplateList) -> None:
        super().__init__(templates)
        self._controller, self._templates = controller, templates
        self.new = Command(
            "new_template",
            tr("&New…"),
            partial(self._open_dialog, None),
            ("Ctrl+N",),
            lambda: controller.store.is_loaded,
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
            tr("Change the anatom&y…"),
            self._refile,
            enabled_when=lambda: bool(self._selected()),
        )
        self.retire = Command(
            "retire_templates",
            tr("Re&tire"),
            lambda: controller.apply(partial(editing.retire, template_ids=self._ids(in_use=True))),
            ("Ctrl+Del",),
            self._has_any_in_use,
        )
        self.restore = Command(
            "restore_templates",
            tr("Rest&ore"),
            lambda: controller.apply(
                partial(editing.restore, template_ids=self._ids(in_use=False))
            ),
            ("Ctrl+R",),
            lambda: bool(self._ids(in_use=False)),
        )
        self.all = [self.new, self.edit, self.merge, self.refile, self.retire, self.restore]

    def _selected(self) -> list[Template]:
        listed = self._templates.table.selected if self._templates.isVisible() else []
        return [stats.template for stats in listed]

    def _ids(self, *, in_use: bool) -> list[str]:
        return [t.id for t in self._selected() if t.is_in_use == in_use]

    def _has_any_in_use(self) -> bool:
        return bool(self._ids(in_use=True))

    def _open_dialog(self, template: Template | None) -> None:
        store = self._controller.store
        present = template and store.curation.library.get(template.id)
        page = self._controller.page
        TemplateDialog(lambda: store.curation.library, store.commit, page, template=present).open()

    def _merge(self) -> None:
        """Merge several templates into one of them, or a single one into any other."""
        templates = [template for template in self._selected() if template.is_in_use]
        ids, library = [t.id for t in templates], self._controller.store.curation.library
        if len(ids) > 1:
            title = tr("Which wording should drafts use after the merge?")
            choices = {t.id: t.wording for t in templates}
        else:
            title = tr("Merge it into which template?")
            choices = {t.id: t.wording for t in nearest_templates(library, templates[0])}

        def merge(target: str) -> None:
            self._controller.apply(
                partial(editing.merge, template_ids=ids, target_id=target),
                lambda is_made: is_made and self._templates.table.select([target]),
            )

        PickDialog(self._controller.page, title, tr("Merge"), choices, merge).open()

    def _refile(self) -> None:
        ids = [template.id for template in self._selected()]

        def refile(anatomy: str) -> None:
            self._controller.apply(partial(editing.set_anatomy, template_ids=ids, anatomy=anatomy))

        choices = {anatomy: anatomy_label(anatomy) for anatomy in ANATOMY_ORDER}
        title = tr("Change to which anatomy?")
        PickDialog(self._controller.page, title, tr("Change the anatomy"), choices, refile).open()


class _WordingCommands(QObject):
    """The commands on the selected template's wordings."""

    def __init__(
        self, controller: EditController, templates: TemplateTable, wordings: WordingTable
    ) -> None:
        super().__init__(wordings)
        self._controller, self._templates, self._wordings = controller, templates, wordings
        self.add = Command(
            "add_wording",
            tr("Add a &wording…"),
            self._add,
            ("Ctrl+Shift+N",),
            lambda: self._template() is not None,
            starts_group=True,
        )
        self.lead = Command(
            "lead_wording",
            tr("U&se the wording in drafts"),
            self._lead,
            ("Ctrl+L",),
            self._can_lead,
        )
        self.move = Command(
            "move_wordings",
            tr("Mo&ve the wordings to…"),
            self._move,
            ("Ctrl+Shift+G",),
            lambda: bool(self._template() and wordings.selected),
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
        templates.dropped.connect(self._move_to)

    def _template(self) -> Template | None:
        selected = self._templates.selected if self._wordings.isVisible() else []
        is_one = len(selected) == 1 and not selected[0].template.merged_into
        return selected[0].template if is_one else None

    def _can_lead(self) -> bool:
        template, selected = self._template(), self._wordings.selected
        return template is not None and len(selected) == 1 and selected[0] != template.wording

    def _leaves_some(self) -> bool:
        template = self._template()
        return template is not None and 0 < len(self._wordings.selected) < len(template.wordings)

    def _do(self, operation: Callable[..., LibraryEdit]) -> None:
        if template := self._template():
            wordings = self._wordings.selected
            self._controller.apply(partial(operation, template_id=template.id, wordings=wordings))

    def _lead(self) -> None:
        if template := self._template():
            wording = self._wordings.selected[0]
            self._controller.apply(
                partial(editing.set_leading_wording, template_id=template.id, wording=wording)
            )

    def _add(self) -> None:
        if template := self._template():
            add = partial(editing.add_wordings, template_id=template.id)
            dialog = QInputDialog(self._controller.page)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.setWindowTitle(tr("Add a wording"))
            dialog.setLabelText(tr("Another way to say the same:"))
            dialog.resize(640, 0)
            dialog.textValueSelected.connect(
                lambda text: self._controller.apply(partial(add, wordings=[text]))
            )
            dialog.open()

    def _move(self) -> None:
        if template := self._template():
            others = nearest_templates(self._controller.store.curation.library, template)
            move = partial(self._move_to, template.id, self._wordings.selected)
            title, choices = tr("Move to which template?"), {t.id: t.wording for t in others}
            PickDialog(self._controller.page, title, tr("Move"), choices, move).open()

    def _move_to(self, source: str, wordings: list[str], target: str) -> None:
        self._controller.apply(
            lambda library: editing.move_wordings(library, source, wordings, target)
        )
