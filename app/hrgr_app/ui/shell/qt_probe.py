"""Starting Qt without a window, for `hrgr doctor`.

It runs in a child process, since Qt aborts when its platform plugin cannot start.
"""

from PySide6.QtCore import qVersion
from PySide6.QtGui import QFontDatabase, QFontInfo, QImageReader
from PySide6.QtWidgets import QApplication

from hrgr_app.ui.common.language import can_show, with_chinese


def probe_qt() -> dict[str, object]:
    """Return Qt's version and platform, the screens, and what the fonts and plugins can draw."""
    application = QApplication(["hrgr"])
    font = application.font()
    extended = with_chinese(font).families()
    has_fonts = bool(QFontDatabase.families())
    screens = [(each.size() * each.devicePixelRatio()) for each in application.screens()]
    return {
        "qt": qVersion(),
        "platform": application.platformName(),
        "screens": [f"{each.width()} x {each.height()}" for each in screens],
        "draws_svg": b"svg" in (each.data() for each in QImageReader.supportedImageFormats()),
        "latin_font": QFontInfo(font).family() if has_fonts else "",
        "draws_chinese": has_fonts and can_show("胸片"),
        "chinese_font": next(filter(QFontDatabase.hasFamily, extended[1:]), ""),
    }
