"""Icons from the Material Design font that QtAwesome installs.

QtAwesome itself is not imported: through QtPy it loads every Qt class, and then twelve fonts,
which would be much of the window's start.
"""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QIconEngine, QPainter, QPixmap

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
