"""Which font draws Chinese, and whether any installed font can draw a text."""

from PySide6.QtCore import QLocale
from PySide6.QtGui import QFont, QFontDatabase, QFontInfo, QFontMetrics
from PySide6.QtWidgets import QApplication

# Japanese and Korean fonts hold the same characters, in shapes that look misspelt in China.
_SIMPLIFIED_CHINESE = (
    "Microsoft YaHei UI",
    "Microsoft YaHei",
    "PingFang SC",
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "Source Han Sans CN",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "SimHei",
    "SimSun",
)
_Script = QLocale.Script
_OWN_SHAPES = (_Script.JapaneseScript, _Script.KoreanScript, _Script.TraditionalHanScript)


def with_chinese(font: QFont) -> QFont:
    """The same font, with a Simplified Chinese one behind it for the characters that it lacks."""
    extended = QFont(font)
    if family := _chinese_family():
        # By its real name: in a list, Qt passes over an alias such as "Sans Serif".
        extended.setFamilies(list(dict.fromkeys([QFontInfo(font).family(), family])))
    return extended


def use_chinese_shapes() -> None:
    """Unless the window is in a locale that writes these characters in its own way."""
    font, script = QApplication.font(), QLocale().script()
    if script == _Script.SimplifiedHanScript and (family := _chinese_family()):
        # Widgets take their heights from the first font, and a Chinese one's lines are taller.
        font.setFamilies([family])
        QApplication.setFont(font)
    elif script not in _OWN_SHAPES:
        QApplication.setFont(with_chinese(font))


def can_show(text: str) -> bool:
    return not missing_characters(text)


def missing_characters(text: str) -> str:
    """Those that no installed font can draw, each once. It needs a running application."""
    unusual = [each for each in dict.fromkeys(text) if not each.isascii() and each.isprintable()]
    if not unusual:
        return ""
    metrics = QFontMetrics(QApplication.font())
    return "".join(each for each in unusual if not metrics.inFontUcs4(ord(each)))


def _chinese_family() -> str | None:
    return next(filter(QFontDatabase.hasFamily, _SIMPLIFIED_CHINESE), None)
