"""An earlier name of `hrgr_app.ui.controls`."""

from hrgr_app.ui.controls import (
    NUMBER_ALIGNMENT,
    ButtonRow,
    SideBySide,
    Table,
    named,
    offer_on_right_click,
    page_style,
    paragraph,
    shape_table,
)

__all__ = [
    "NUMBER_ALIGNMENT",
    "ButtonRow",
    "SideBySide",
    "Table",
    "named",
    "offer_on_right_click",
    "page_style",
    "paragraph",
    "shape_table",
]
