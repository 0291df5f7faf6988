"""The library's groups as rows under headings."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from hrgr_app.services.templates import Curation
from hrgr_app.ui.controls import NUMBER_ALIGNMENT
from hrgr_app.ui.templates.words import State, TemplateWords
from hrgr_app.ui.widgets import plain_tooltip
from hrgr_core.reports.provenance import Fate
from hrgr_core.templates.usage import TemplateStats
from hrgr_core.translation import tr

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_ROOT = QModelIndex()
FIRST_NUMBER = 2
FIRST_CORRECTION = 5
_FATES = tuple(Fate)
_HEADING_FLAGS = Qt.ItemFlag.NoItemFlags
_GROUP_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable


Section = tuple[str, Sequence[TemplateStats]]


class GroupModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: list[TemplateStats | str] = []
        """A heading is its text."""
        self._curation: Curation | None = None
        self._words = TemplateWords(self)
        self._columns = [
            (tr("Template"), tr("The wording that leads the group")),
            (tr("Shortcut"), tr("Typed in a report, it expands to the wording")),
            (tr("Reports"), tr("Signed reports that say it, or whose draft did")),
            (tr("Retrieved"), tr("Signed reports whose draft held it")),
            (tr("Kept"), tr("Signed as it was offered")),
            (tr("Edited"), tr("Changed or replaced before signing")),
            (tr("Deleted"), tr("Taken out before signing")),
        ]

    def show(self, sections: Sequence[Section], curation: Curation) -> None:
        self.beginResetModel()
        self._curation, self.rows = curation, []
        for title, entries in sections:
            if entries:
                self.rows += [f"{title} ({len(entries)})", *entries]
        self.endResetModel()

    def entry(self, row: int) -> TemplateStats | None:
        found = self.rows[row] if 0 <= row < len(self.rows) else None
        return found if isinstance(found, TemplateStats) else None

    def text(self, row: int, column: int) -> str:
        entry = self.rows[row]
        if isinstance(entry, str):
            return "" if column else entry
        if column < FIRST_NUMBER:
            return entry.template.shortcut if column else entry.template.wording
        usage = entry.usage
        counts = (len(entry.studies), usage.retrieved, *(usage.fates[fate] for fate in _FATES))
        return str(counts[column - FIRST_NUMBER] or "")

    def state(self, entry: TemplateStats) -> State | None:
        return self._words.state(entry.template, self._curation) if self._curation else None

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return len(self._columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == _Role.TextAlignmentRole and section >= FIRST_NUMBER:
            return NUMBER_ALIGNMENT
        title, explanation = self._columns[section]
        texts: dict[int, str] = {_Role.DisplayRole: title, _Role.ToolTipRole: explanation}
        return texts.get(role)

    def flags(self, index: _Index) -> Qt.ItemFlag:
        return _HEADING_FLAGS if self.entry(index.row()) is None else _GROUP_FLAGS

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self.text(index.row(), index.column())
        if role == _Role.ToolTipRole and index.column() == 0 and (entry := self.entry(index.row())):
            state = self.state(entry)
            return plain_tooltip(entry.template.wording + (f"\n{state.text}" if state else ""))
        return None
