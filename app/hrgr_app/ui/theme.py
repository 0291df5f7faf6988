"""The dark reading-room look. Its colours and style sheet are files in the resources."""

import tomllib
from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtGui import QColor, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from hrgr_app.ui.glyphs import glyph, glyph_icon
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
    scales = {"small": 0.9, "report": 1.25, "large": 1.3, "title": 1.65}
    sizes = {name: f"{base * scale:.1f}pt" for name, scale in scales.items()}
    sheet = coloured_sheet(_THEME / "dark.qss", **sizes, folder=_THEME.as_posix())
    application.setStyleSheet(sheet)


def colour(name: str) -> QColor:
    return QColor(_colours()[name])


def coloured_sheet(file: Path, **others: str) -> str:
    """A style sheet that names the theme's colours, and any `others`, as `$name`."""
    return Template(file.read_text(encoding="utf-8")).substitute(_colours(), **others)


def icon(name: str, colour_name: str = "text") -> QIcon:
    return glyph_icon(name, colour(colour_name), colour("faint"))


def symbol(name: str, colour_name: str, side: int, pixel_ratio: float) -> QPixmap:
    """An icon drawn once, for lists that paint it many times."""
    return glyph(name, colour(colour_name).rgba(), side, pixel_ratio)


@cache
def _colours() -> dict[str, str]:
    return tomllib.loads((_THEME / "colours.toml").read_text(encoding="utf-8"))
