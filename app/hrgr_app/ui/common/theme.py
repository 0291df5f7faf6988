"""The dark reading-room theme and its icons. The colours and style sheets are in the resources."""

import tomllib
from functools import cache
from pathlib import Path
from string import Template

import qtawesome
from PySide6.QtCore import QSize
from PySide6.QtGui import (
    QColor,
    QIcon,
    QPalette,
    QPixmap,
)
from PySide6.QtWidgets import QApplication

from hrgr_resources import RESOURCES

_THEME = RESOURCES / "theme"
_Role = QPalette.ColorRole
_PALETTE = {
    "panel": (_Role.Window, _Role.AlternateBase),
    "field": (_Role.Base,),
    "raised": (_Role.Button, _Role.ToolTipBase),
    "text": (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText),
    "muted": (_Role.PlaceholderText,),
    "accent": (_Role.Highlight, _Role.Link),
    "bright": (_Role.HighlightedText, _Role.BrightText),
}


def apply_theme(application: QApplication) -> None:
    """Give the application its palette and style sheet."""
    application.setStyle("Fusion")
    palette = QPalette(colour("raised"), colour("panel"))
    for name, roles in _PALETTE.items():
        for role in roles:
            palette.setColor(role, colour(name))
    for role in _PALETTE["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, colour("faint"))
    application.setPalette(palette)
    # Sizes follow the system's font, so that a reader who has enlarged it is served too.
    base = application.font().pointSizeF()
    scales = {"small": 0.9, "large": 1.3, "title": 1.65}
    sizes = {name: f"{base * scale:.1f}pt" for name, scale in scales.items()}
    sheet = coloured_sheet(_THEME / "dark.qss", **sizes, folder=_THEME.as_posix())
    application.setStyleSheet(sheet)


def colour(name: str) -> QColor:
    """Return one of the colours that `colours.toml` names."""
    return QColor(_colours()[name])


def coloured_sheet(file: Path, **others: str) -> str:
    """Load a style sheet, filling each `$name` with that colour of the theme or from `others`."""
    return Template(file.read_text(encoding="utf-8")).substitute(_colours(), **others)


def icon(name: str, colour_name: str = "text") -> QIcon:
    """Return an icon in one of the theme's colours."""
    return glyph_icon(name, colour(colour_name), colour("faint"))


def glyph_icon(name: str, normal: QColor, disabled: QColor, checked: QColor | None = None) -> QIcon:
    """Return a QtAwesome icon, such as "mdi6.lungs", with a colour for each state."""
    made: QIcon = qtawesome.icon(
        name,
        color=normal,
        color_off_active=normal,
        color_off_selected=normal,
        color_on=checked or normal,
        color_disabled=disabled,
    )
    return made


@cache
def icon_pixmap(name: str, colour_name: str, side: int, pixel_ratio: float) -> QPixmap:
    """Return an icon drawn once, for lists that paint it many times."""
    return icon(name, colour_name).pixmap(QSize(side, side), pixel_ratio)


@cache
def _colours() -> dict[str, str]:
    return tomllib.loads((_THEME / "colours.toml").read_text(encoding="utf-8"))
