"""A group's wordings, which can be dragged to another group."""

from collections.abc import Sequence

import msgspec
from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QAbstractItemView, QTreeWidgetItem

from hrgr_app.ui.controls import Table
from hrgr_app.ui.theme import icon
from hrgr_core.templates.usage import TemplateStats
from hrgr_core.translation import tr

_MIME_TYPE = "application/x-hrgr-wordings"
_Dragged = tuple[str, list[str]]


def dragged_wordings(data: QMimeData) -> _Dragged | None:
    """The id of their group, and the wordings."""
    if not data.hasFormat(_MIME_TYPE):
        return None
    return msgspec.json.decode(data.data(_MIME_TYPE).data(), type=_Dragged)


class WordingTable(Table):
    def __init__(self) -> None:
        super().__init__()
        self.set_columns(tr("Wordings"), {tr("Wordings"): 0, tr("Reports"): 7}, [1])
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setDragDropMode(QAbstractItemView.DragDropMode.DragOnly)
        self._group = ""
        self._wordings: list[str] = []

    @property
    def selected(self) -> list[str]:
        return [self._wordings[row] for row in self.selected_rows()]

    def show_entry(self, entry: TemplateStats) -> None:
        """The leading wording first, then the commonest."""
        template = entry.template
        kept = self.selected if template.id == self._group else []
        leading, *others = zip(template.wordings, entry.frequencies, strict=True)
        counted = [leading, *sorted(others, key=lambda pair: -pair[1])]
        self.clear()
        self._group, self._wordings = template.id, [wording for wording, _ in counted]
        for wording, frequency in counted:
            row = self.add_row(wording, frequency)
            leads = wording == template.wording
            row.setIcon(0, icon("mdi6.star", "info") if leads else icon("mdi6.drag", "faint"))
            row.setSelected(wording in kept)

    def mimeTypes(self) -> list[str]:
        return [_MIME_TYPE]

    def mimeData(self, items: Sequence[QTreeWidgetItem]) -> QMimeData:
        data = QMimeData()
        data.setData(_MIME_TYPE, msgspec.json.encode((self._group, self.selected)))
        return data
