"""The Layouts tab: the department's layouts and the reader's own, beside a preview."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.layouts import LayoutSets, change_layouts, load_layouts
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import vbox
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.notices import PAGE_TOPIC, Level, Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.common.template_dialogs import ConfirmDialog
from hrgr_app.ui.common.template_store import TemplateStore
from hrgr_app.ui.common.widgets import ButtonRow, SideBySide, Table
from hrgr_app.ui.templates.layout_dialog import LayoutDialog, LayoutPreview
from hrgr_core.names import join_list
from hrgr_core.reports.layout_files import LoadedLayout, load_layout_file, write_layout_file
from hrgr_core.reports.layouts import PROSE, Layout, LayoutSet, stock_layouts
from hrgr_core.translation import tr
from hrgr_db.records import User

_MOST_NOTES = 4


class _Listed(NamedTuple):
    layout: Layout
    owner: User | None = None
    is_stock: bool = False

    @property
    def name(self) -> str:
        return tr(self.layout.name) if self.is_stock else self.layout.name


class LayoutsTab(SideBySide):
    """Lists the layouts, and runs the commands that edit, choose, import and export them."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        events: WorkspaceEvents,
        notifier: Notifier,
        store: TemplateStore,
        reader: Reader,
    ) -> None:
        super().__init__("LayoutsTab")
        self._workspace = workspace
        self._database = database
        self._events = events
        self._notifier = notifier
        self._store = store
        self._reader = reader
        self._sets: LayoutSets = {}
        self._listed: list[_Listed] = []
        self.table = Table()
        columns = {tr("Name"): 0, tr("Belongs to"): 16, tr("Procedures"): 20, tr("In use"): 24}
        self.table.set_columns(tr("Layouts"), columns)
        self.preview = LayoutPreview(store.library_in)
        self.buttons = ButtonRow()
        self._commands = self._make_commands()
        left, right = QWidget(), QWidget()
        vbox(self.table, self.buttons, parent=left, margins=(12, 10, 12, 10))
        vbox(self.preview, parent=right, margins=(12, 10, 12, 10))
        self.place(left, right)
        self.setFocusProxy(self.table)
        self.table.itemSelectionChanged.connect(self._show_selection)
        self.table.itemActivated.connect(self._edit)
        reader.changed.connect(self._reload)
        store.changed.connect(self._reload)

    def commands(self) -> list[Command]:
        return self._commands

    def update_enabled(self) -> None:
        self.buttons.update_enabled()

    def showEvent(self, event: QShowEvent) -> None:
        self._reload()

    def import_file(self, path: Path) -> None:
        """Open a file's layout in the editor, where its anatomy is checked before it is saved."""

        def show(loaded: LoadedLayout) -> None:
            dialog = self._open(replace(loaded.layout, name=""))
            dialog.name.setText(loaded.layout.name)
            dialog.tell("\n".join(loaded.notes[:_MOST_NOTES]), "warning")

        self._database.submit(partial(load_layout_file, path), show, self._fail)

    def export_file(self, layout: Layout, path: Path) -> None:
        text = tr("Exported the layout to {}").format(path)
        self._database.submit(
            partial(write_layout_file, layout, path),
            lambda _: self._notifier.alert(PAGE_TOPIC, Level.INFO, text),
            self._fail,
        )

    def _make_commands(self) -> list[Command]:
        def command(
            id_: str,
            title: str,
            label: str,
            run: Callable[[], object],
            when: Callable[[_Listed], bool],
        ) -> Command:
            def is_enabled() -> bool:
                return self.isVisible() and bool(self._listed) and when(self._selected)

            made = Command(id_, title, run, (), is_enabled, starts_group=id_ == "new_layout")
            self.buttons.add(made, label)
            return made

        def always(_: _Listed) -> bool:
            return True

        def is_stored(listed: _Listed) -> bool:
            return not listed.is_stock

        def is_departments(listed: _Listed) -> bool:
            return listed.owner is None

        def has_reader(_: _Listed) -> bool:
            return self._reader.user is not None

        table = (
            ("new_layout", tr("New layout…"), tr("New…"), self._new, always),
            ("edit_layout", tr("Edit layout…"), tr("Edit…"), self._edit, is_stored),
            ("delete_layout", tr("Delete layout…"), tr("Delete…"), self._delete, is_stored),
            (
                "use_layout",
                tr("Use layout for the department"),
                tr("Use for the department"),
                self._use,
                is_departments,
            ),
            (
                "use_own_layout",
                tr("Use layout for me"),
                tr("Use for me"),
                self._use_own,
                has_reader,
            ),
            ("import_layout", tr("Import layout…"), tr("Import…"), self._choose_import, always),
            ("export_layout", tr("Export layout…"), tr("Export…"), self._choose_export, always),
        )
        return [command(*row) for row in table]

    @property
    def _selected(self) -> _Listed:
        return self._listed[next(iter(self.table.selected_rows()), 0)]

    def _set_of(self, owner: User | None) -> LayoutSet:
        return self._sets.get(owner.id if owner else None, LayoutSet())

    def _reload(self) -> None:
        if self.isVisible():
            self._database.submit(partial(load_layouts, self._workspace), self._show, self._fail)

    def _show(self, sets: LayoutSets, chosen: tuple[User | None, str] | None = None) -> None:
        """List the layouts, and select one by its owner and name, or else the same as before."""
        if chosen is None and self._listed:
            chosen = self._selected.owner, self._selected.layout.name
        self._sets, self._listed, user = sets, [], self._reader.user
        self.table.clear()
        stock = stock_layouts(self._store.library.language)
        self._listed = [_Listed(layout, is_stock=True) for layout in stock]
        for owner in (None, user) if user else (None,):
            self._listed += [_Listed(layout, owner) for layout in self._set_of(owner).layouts]
        usual = self._set_of(None).in_use or PROSE.name
        own = self._set_of(user).in_use if user else ""
        # The reader's own layout hides one of the department's that has its name.
        mine = next((each for each in reversed(self._listed) if each.layout.name == own), None)
        for each in self._listed:
            users = [tr("The department")] * (each.owner is None and each.layout.name == usual)
            users += [tr("Me")] * (each is mine)
            whose = each.owner.name if each.owner else tr("The department")
            procedures = join_list(each.layout.procedures)
            self.table.add_row(
                each.name, tr("Built in") if each.is_stock else whose, procedures, join_list(users)
            )
        keys = [(each.owner, each.layout.name) for each in self._listed]
        wanted = (key for key in (chosen, (None, usual)) if key in keys)
        self.table.go_to(next((keys.index(key) for key in wanted if key), 0))

    def _show_selection(self) -> None:
        self.preview.show_layout(self._selected.layout if self._listed else None)
        self.update_enabled()

    def _new(self) -> None:
        """Begin from the selected layout, or from the stock headings if that is plain prose."""
        layout = self._selected.layout
        start = layout if layout.headings else stock_layouts(self._store.library.language)[1]
        self._open(replace(start, name="", procedures=()))

    def _edit(self) -> None:
        if self._selected.is_stock:
            self._new()
        else:
            self._open(self._selected.layout, [self._selected.owner])

    def _open(self, layout: Layout, owners: list[User | None] | None = None) -> LayoutDialog:
        user = self._reader.user
        owners = owners or ([None, user] if user else [None])
        library_in = self._store.library_in
        dialog = LayoutDialog(self._workspace, self._database, library_in, layout, owners, self)
        dialog.saved.connect(lambda sets, owner, name: self._on_changed(sets, (owner, name)))
        dialog.open()
        return dialog

    def _delete(self) -> None:
        layout, owner, _ = self._selected
        title = tr("Delete the layout “{}”?").format(layout.name)
        warning = tr("This cannot be undone. Reports that were written in it do not change.")
        dialog = ConfirmDialog(self, title, tr("Delete"), [warning])
        dialog.accepted.connect(lambda: self._change(owner, lambda own: own.without(layout.name)))
        dialog.open()

    def _use(self) -> None:
        name = self._selected.layout.name
        self._change(None, lambda own: own.using(name))

    def _use_own(self) -> None:
        """Choose the reader's usual layout. To choose the department's is to follow it again."""
        layout, owner, _ = self._selected
        is_usual = owner is None and layout.name == (self._set_of(None).in_use or PROSE.name)
        self._change(self._reader.user, lambda own: own.using("" if is_usual else layout.name))

    def _change(self, owner: User | None, change: Callable[[LayoutSet], LayoutSet]) -> None:
        write = partial(change_layouts, self._workspace, owner, change)
        self._database.submit(write, self._on_changed, self._fail)

    def _on_changed(self, sets: LayoutSets, chosen: tuple[User | None, str] | None = None) -> None:
        self._notifier.clear(PAGE_TOPIC)
        self._show(sets, chosen)
        self._events.changed.emit()  # The open study's draft may now have another layout.

    def _choose_import(self) -> None:
        dialog = self._file_dialog(tr("Import layout…"))
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.setNameFilters([tr("Layouts (*.txt *.html *.htm *.xml)"), tr("All files (*)")])
        dialog.fileSelected.connect(lambda name: self.import_file(Path(name)))
        dialog.open()

    def _choose_export(self) -> None:
        layout, dialog = self._selected.layout, self._file_dialog(tr("Export layout…"))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        suffixes = {tr("Headed text (*.txt)"): "txt", tr("MRRT template (*.html)"): "html"}
        dialog.setNameFilters(list(suffixes))
        dialog.setDefaultSuffix("txt")
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(suffixes[kind]))
        dialog.selectFile(layout.name)
        dialog.fileSelected.connect(lambda name: self.export_file(layout, Path(name)))
        dialog.open()

    def _file_dialog(self, title: str) -> QFileDialog:
        dialog = QFileDialog(self, title.rstrip("…"))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        return dialog

    def _fail(self, error: Exception) -> None:
        self._notifier.alert(PAGE_TOPIC, Level.ERROR, describe_failure(error))
