"""Icons from the Material Design font that QtAwesome installs.

QtAwesome itself is not imported: through QtPy it loads every Qt class, and then twelve fonts,
which would be much of the window's start.
"""

import tomllib
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from string import Template

import msgspec
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QIcon,
    QIconEngine,
    QPainter,
    QPalette,
    QPixmap,
)
from PySide6.QtWidgets import QApplication

from hrgr_resources import RESOURCES

# MERGED glyphs: Icons from the Material Design font that QtAwesome installs.
# MERGED
# MERGED QtAwesome itself is not imported: through QtPy it loads every Qt class, and then twelve fonts,
# MERGED which would be much of the window's start.
_PREFIX = "mdi6."
_FILL = 0.875


def glyph_icon(name: str, normal: QColor, disabled: QColor, checked: QColor | None = None) -> QIcon:
    """`name` is QtAwesome's, as in "mdi6.lungs"."""
    return QIcon(_Engine(name, normal, disabled, checked or normal))


@cache
def glyph(name: str, rgba: int, side: int, pixel_ratio: float) -> QPixmap:
    family, codes = _font()
    pixels = max(round(side * pixel_ratio), 1)
    font = QFont(family)
    font.setPixelSize(max(round(_FILL * pixels), 1))
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    picture = QPixmap(pixels, pixels)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setFont(font)
        painter.setPen(QColor.fromRgba(rgba))
        character = chr(int(codes[name.removeprefix(_PREFIX)], 16))
        painter.drawText(picture.rect(), Qt.AlignmentFlag.AlignCenter, character)
    picture.setDevicePixelRatio(pixel_ratio)
    return picture


@cache
def _font() -> tuple[str, dict[str, str]]:
    """Its family, and each name's code point in hexadecimal."""
    spec = find_spec("qtawesome")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'qtawesome'")
    folder = Path(spec.origin).with_name("fonts")
    font, names = (next(folder.glob(f"materialdesignicons6-*.{end}")) for end in ("ttf", "json"))
    font_id = QFontDatabase.addApplicationFontFromData(font.read_bytes())
    codes = msgspec.json.decode(names.read_bytes(), type=dict[str, str])
    return QFontDatabase.applicationFontFamilies(font_id)[0], codes


class _Engine(QIconEngine):
    """Draws at the size that is asked for, so that an icon is sharp on any screen."""

    def __init__(self, name: str, normal: QColor, disabled: QColor, checked: QColor) -> None:
        super().__init__()
        self._name, self._normal, self._disabled, self._checked = name, normal, disabled, checked

    def clone(self) -> QIconEngine:
        return _Engine(self._name, self._normal, self._disabled, self._checked)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        return self.scaledPixmap(size, mode, state, 1.0)

    def scaledPixmap(
        self, size: QSize, mode: QIcon.Mode, state: QIcon.State, scale: float
    ) -> QPixmap:
        enabled = self._checked if state == QIcon.State.On else self._normal
        colour = self._disabled if mode == QIcon.Mode.Disabled else enabled
        return glyph(self._name, colour.rgba(), min(size.width(), size.height()), scale)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        picture = self.scaledPixmap(rect.size(), mode, state, painter.device().devicePixelRatio())
        place = QRect(rect.topLeft(), picture.deviceIndependentSize().toSize())
        place.moveCenter(rect.center())
        painter.drawPixmap(place, picture)


# MERGED theme: The dark reading-room look. Its colours and style sheet are files in the resources.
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


def icon_pixmap(name: str, colour_name: str, side: int, pixel_ratio: float) -> QPixmap:
    """An icon drawn once, for lists that paint it many times."""
    return glyph(name, colour(colour_name).rgba(), side, pixel_ratio)


@cache
def _colours() -> dict[str, str]:
    return tomllib.loads((_THEME / "colours.toml").read_text(encoding="utf-8"))
