"""The library's groups: searched, narrowed and arranged."""

from collections import defaultdict
from collections.abc import Callable, Collection

from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from hrgr_app.services.templates import MiningResult
from hrgr_app.ui.controls import ButtonRow, named
from hrgr_app.ui.templates.group_model import Section
from hrgr_app.ui.templates.group_table import GroupTable
from hrgr_app.ui.templates.words import TemplateWords
from hrgr_core.templates.library import ANATOMY_ORDER, Template, anatomy_in_order
from hrgr_core.templates.usage import TemplateStats, search_templates
from hrgr_core.translation import tr

_MOST_COSTLY = 10
_SHORTCUTS = 1


class GroupList(QWidget):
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
        self.table = GroupTable()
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
        self.table.setColumnHidden(_SHORTCUTS, not any(e.template.shortcut for e in review.stats))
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
        costly = [entry for entry in entries[:_MOST_COSTLY] if entry.usage.edited_or_deleted]
        return [(tr("Corrected most"), costly), *self._by_anatomy(entries[len(costly) :])]

    def _by_anatomy(self, entries: list[TemplateStats]) -> list[Section]:
        order = anatomy_in_order(self.review.curation.library) if self.review else ANATOMY_ORDER
        sections = defaultdict[str, list[TemplateStats]](list, {key: [] for key in order})
        for entry in entries:
            sections[entry.template.anatomy].append(entry)
        return [(self._words.anatomy(anatomy), found) for anatomy, found in sections.items()]

    def _commonest_first(self, entries: list[TemplateStats]) -> list[Section]:
        return [(tr("All anatomy"), sorted(entries, key=lambda entry: -len(entry.studies)))]
