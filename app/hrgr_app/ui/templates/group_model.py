"""The library's groups as rows under headings."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QFont, QIcon

from hrgr_app.ui.templates.controls import NUMBER_ALIGNMENT
from hrgr_app.ui.templates.words import TemplateWords
from hrgr_app.ui.theme import colour, symbol
from hrgr_app.ui.widgets import plain_tooltip
from hrgr_app.workflows.templates.loading import Curation
from hrgr_core.provenance import Fate
from hrgr_core.templates.overview import Entry

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_FIRST_NUMBER = 2
_FIRST_CORRECTION = 5

Section = tuple[str, Sequence[Entry]]


class GroupModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: list[Entry | str] = []
        """A heading is its text."""
        self._curation: Curation | None = None
        self._words = TemplateWords(self)
        self._columns = [
            (self.tr("Template"), self.tr("The wording that leads the group")),
            (self.tr("Shortcut"), self.tr("Typed in a report, it expands to the wording")),
            (self.tr("Reports"), self.tr("Signed reports that say it, or whose draft did")),
            (self.tr("Retrieved"), self.tr("Signed reports whose draft held it")),
            (self.tr("Kept"), self.tr("Signed as it was offered")),
            (self.tr("Edited"), self.tr("Changed or replaced before signing")),
            (self.tr("Deleted"), self.tr("Taken out before signing")),
        ]

    def show(self, sections: Sequence[Section], curation: Curation) -> None:
        self.beginResetModel()
        self._curation, self.rows = curation, []
        for title, entries in sections:
            if entries:
                self.rows += [f"{title} ({len(entries)})", *entries]
        self.endResetModel()

    def entry(self, row: int) -> Entry | None:
        found = self.rows[row] if 0 <= row < len(self.rows) else None
        return found if isinstance(found, Entry) else None

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return len(self._columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == _Role.TextAlignmentRole and section >= _FIRST_NUMBER:
            return NUMBER_ALIGNMENT
        title, explanation = self._columns[section]
        texts: dict[int, str] = {_Role.DisplayRole: title, _Role.ToolTipRole: explanation}
        return texts.get(role)

    def flags(self, index: _Index) -> Qt.ItemFlag:
        if self.entry(index.row()) is None:
            return Qt.ItemFlag.NoItemFlags
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        row, column = self.rows[index.row()], index.column()
        if isinstance(row, str):
            return _heading(row if column == 0 else "", role)
        if role == _Role.DisplayRole:
            return _cells(row)[column]
        if role == _Role.TextAlignmentRole and column >= _FIRST_NUMBER:
            return NUMBER_ALIGNMENT
        if role == _Role.ForegroundRole:
            if not row.template.is_in_use:
                return colour("muted")
            return colour("warning") if column >= _FIRST_CORRECTION else None
        if column == 0 and role in (_Role.DecorationRole, _Role.ToolTipRole) and self._curation:
            state = self._words.state(row.template, self._curation)
            if role == _Role.ToolTipRole:
                return plain_tooltip(row.template.wording + (f"\n{state.text}" if state else ""))
            look = (state.icon, state.colour) if state else ("mdi6.circle-small", "faint")
            return QIcon(symbol(*look, 16, 2.0))
        return None


def _cells(entry: Entry) -> list[str]:
    usage = entry.usage
    counts = (len(entry.studies), usage.retrieved, *(usage.fates[fate] for fate in Fate))
    return [entry.template.wording, entry.template.shortcut, *(str(n or "") for n in counts)]


def _heading(text: str, role: int) -> Any:
    if role == _Role.FontRole:
        font = QFont()
        font.setBold(True)
        return font
    looks: dict[int, Any] = {
        _Role.DisplayRole: text,
        _Role.ForegroundRole: colour("info"),
        _Role.BackgroundRole: colour("panel"),
    }
    return looks.get(role)
