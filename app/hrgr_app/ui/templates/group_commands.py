"""What can be done to the selected groups."""

from functools import partial

from PySide6.QtCore import QObject

from hrgr_app.ui.actions import Command
from hrgr_app.ui.templates.curator import Curator
from hrgr_app.ui.templates.group_list import GroupList
from hrgr_app.ui.templates.pick_dialog import PickDialog
from hrgr_app.ui.templates.template_dialog import TemplateDialog
from hrgr_app.ui.templates.words import TemplateWords
from hrgr_core.templates import editing
from hrgr_core.templates.library import ANATOMY_ORDER, Template
from hrgr_core.templates.usage import nearest_groups
from hrgr_core.translation import tr


class GroupCommands(QObject):
    def __init__(self, curator: Curator, groups: GroupList) -> None:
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
            choices = {t.id: t.wording for t in nearest_groups(library, groups[0])}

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
