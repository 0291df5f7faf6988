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
_COLUMNS = 7
_HEADING_FLAGS = Qt.ItemFlag.NoItemFlags
_GROUP_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable

_Looks = list[dict[int, Any]]
"""For each column, the values by role."""
Section = tuple[str, Sequence[Entry]]


class GroupModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: list[Entry | str] = []
        """A heading is its text."""
        self._looks: dict[int, _Looks] = {}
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
        self._curation, self.rows, self._looks = curation, [], {}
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
        return _COLUMNS

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == _Role.TextAlignmentRole and section >= _FIRST_NUMBER:
            return NUMBER_ALIGNMENT
        title, explanation = self._columns[section]
        texts: dict[int, str] = {_Role.DisplayRole: title, _Role.ToolTipRole: explanation}
        return texts.get(role)

    def flags(self, index: _Index) -> Qt.ItemFlag:
        return _HEADING_FLAGS if self.entry(index.row()) is None else _GROUP_FLAGS

    def data(self, index: _Index, role: int = _Role.DisplayRole) -> Any:
        # One painting asks some thousand times, so a row is worked out once.
        number = index.row()
        if number not in self._looks:
            row = self.rows[number]
            self._looks[number] = _heading(row) if isinstance(row, str) else self._group(row)
        return self._looks[number][index.column()].get(role)

    def _group(self, entry: Entry) -> _Looks:
        template, usage = entry.template, entry.usage
        state = self._curation and self._words.state(template, self._curation)
        icon = (state.icon, state.colour) if state else ("mdi6.circle-small", "faint")
        tip = f"{template.wording}\n{state.text}" if state else template.wording
        counts = (len(entry.studies), usage.retrieved, *(usage.fates[fate] for fate in Fate))
        looks: _Looks = [
            {
                _Role.DisplayRole: template.wording,
                _Role.DecorationRole: QIcon(symbol(*icon, 16, 2.0)),
                _Role.ToolTipRole: plain_tooltip(tip),
            },
            {_Role.DisplayRole: template.shortcut},
        ]
        for count in counts:
            number: dict[int, Any] = {
                _Role.DisplayRole: str(count),
                _Role.TextAlignmentRole: NUMBER_ALIGNMENT,
            }
            looks.append(number if count else {})
        ink = colour("warning" if template.is_in_use else "muted")
        for look in looks[_FIRST_CORRECTION:] if template.is_in_use else looks:
            look[_Role.ForegroundRole] = ink
        return looks


def _heading(text: str) -> _Looks:
    font = QFont()
    font.setBold(True)
    band: dict[int, Any] = {_Role.BackgroundRole: colour("panel")}
    title = {_Role.DisplayRole: text, _Role.FontRole: font, _Role.ForegroundRole: colour("info")}
    return [band | title, *[band] * (_COLUMNS - 1)]
