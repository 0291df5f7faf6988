import re
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QIcon

from hrgr_app import ui
from hrgr_app.ui.common.theme import glyph_icon
from hrgr_app.ui.viewer.actions import ACTIONS_BY_ID

RED, GREEN, BLUE = (QColor(name) for name in ("#ff0000", "#00ff00", "#0000ff"))


def inks(picture):
    image = picture.toImage()
    pixels = (image.pixelColor(x, y) for x in range(image.width()) for y in range(image.height()))
    return {pixel.name() for pixel in pixels if pixel.alpha() == 255}


def test_every_icon_that_the_window_names_is_in_the_font(qapp):
    sources = (file.read_text("utf-8") for file in Path(ui.__file__).parent.rglob("*.py"))
    names = {name for source in sources for name in re.findall(r"mdi6\.[\w-]+", source)}
    names |= {f"mdi6.{action.icon}" for action in ACTIONS_BY_ID.values() if action.icon}
    assert len(names) > 30
    for name in names:
        assert inks(glyph_icon(name, RED, GREEN).pixmap(32, 32)) == {RED.name()}, name


def test_an_icon_has_a_colour_for_each_state_and_the_screens_resolution(qapp):
    icon = glyph_icon("mdi6.lungs", RED, GREEN, BLUE)
    assert inks(icon.pixmap(18, QIcon.Mode.Disabled)) == {GREEN.name()}
    assert inks(icon.pixmap(18, QIcon.Mode.Normal, QIcon.State.On)) == {BLUE.name()}
    sharp = icon.pixmap(QSize(18, 18), 2.0)
    assert (sharp.width(), sharp.devicePixelRatio()) == (36, 2.0)
