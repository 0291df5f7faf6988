"""The menu that a right click on an image opens, which also teaches the keys."""

from collections.abc import Callable, Collection

from PySide6.QtCore import QPoint, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from hrgr_app.ui.viewer.actions import BY_ID
from hrgr_core.annotations import AnnotationKind

_ON_AN_ANNOTATION = (("report", "link"), ("label", "delete"))
_ON_THE_IMAGE = (
    tuple(kind.value for kind in AnnotationKind),
    ("take_region", "take_ratio"),
    ("fit", "actual_size", "enlarge"),
    ("invert", "rotate_right", "rotate_left", "flip", "flip_vertically", "reset"),
    ("undo", "redo"),
)


class ContextMenu(QMenu):
    requested = Signal(str)

    def __init__(self, is_enabled: Callable[[str], bool], parent: QWidget) -> None:
        super().__init__(parent)
        self._is_enabled = is_enabled
        self.triggered.connect(self._request)

    def open_at(self, place: QPoint, checked: Collection[str], *, on_annotation: bool) -> None:
        self.clear()
        for group in _ON_AN_ANNOTATION if on_annotation else _ON_THE_IMAGE:
            self.addSeparator()
            for record in (BY_ID[action_id] for action_id in group):
                entry = self.addAction(f"{record.title}\t{record.all_keys}")
                entry.setData(record.id)
                entry.setEnabled(self._is_enabled(record.id))
                entry.setCheckable(record.id in checked)
                entry.setChecked(record.id in checked)
        self.popup(place)

    def _request(self, entry: QAction) -> None:
        self.requested.emit(entry.data())
