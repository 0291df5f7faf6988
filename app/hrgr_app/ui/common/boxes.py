"""Qt's box layouts, each built in one call from the things that it holds."""

from typing import TypeVar

from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QVBoxLayout, QWidget

STRETCH = None
"""An item that is empty space, which grows to take what the others leave."""

_Content = QWidget | QLayout | None
_Item = _Content | tuple[_Content, int] | int
_Margins = int | tuple[int, int, int, int] | None
_Box = TypeVar("_Box", bound=QBoxLayout)


def vbox(
    *items: _Item, parent: QWidget | None = None, margins: _Margins = None, spacing: int = -1
) -> QVBoxLayout:
    """Return a column of items, which becomes the layout of `parent` if there is one.

    An item is a widget, a layout or `STRETCH`, alone or paired with its stretch factor. A number is
    a gap in pixels. `margins` are the left, top, right and bottom ones, or one for all four.
    """
    return _fill(QVBoxLayout(parent) if parent else QVBoxLayout(), items, margins, spacing)


def hbox(
    *items: _Item, parent: QWidget | None = None, margins: _Margins = None, spacing: int = -1
) -> QHBoxLayout:
    """Return a row of items. The arguments are those of `vbox`."""
    return _fill(QHBoxLayout(parent) if parent else QHBoxLayout(), items, margins, spacing)


def _fill(box: _Box, items: tuple[_Item, ...], margins: _Margins, spacing: int) -> _Box:
    box.setSpacing(spacing)
    if margins is not None:
        box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for item in items:
        content, stretch = item if isinstance(item, tuple) else (item, 0)
        if isinstance(content, QWidget):
            box.addWidget(content, stretch)
        elif isinstance(content, QLayout):
            box.addLayout(content, stretch)
        elif content is STRETCH:
            box.addStretch(stretch)
        else:
            box.addSpacing(content)
    return box
