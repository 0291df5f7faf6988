"""The window's language, and the fonts that can draw it."""

import os
from collections.abc import Iterable

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator
from PySide6.QtGui import QFont, QFontDatabase, QFontInfo, QFontMetrics
from PySide6.QtWidgets import QApplication

from hrgr_app.services.interface_language import chosen_interface_language
from hrgr_core.translation import LANGUAGE_VARIABLE, LANGUAGES, SOURCE_LANGUAGE, tr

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
_OTHER_CJK_SCRIPTS = (_Script.JapaneseScript, _Script.KoreanScript, _Script.TraditionalHanScript)


def wanted_language() -> str:
    """Return the language from the reader's setting, else the environment, else the system."""
    named = os.environ.get(LANGUAGE_VARIABLE, "")
    return chosen_interface_language() or first_supported_language(
        [named, *QLocale.system().uiLanguages()]
    )


def first_supported_language(locales: Iterable[str]) -> str:
    """Return the first of these locales that the window is translated into, or English.

    The script counts and the country does not: Singapore gets zh_CN, and Taiwan does not.
    """
    known = {_language_and_script(code): code for code in LANGUAGES}
    found = (known.get(_language_and_script(name)) for name in locales if name)
    return next(filter(None, found), SOURCE_LANGUAGE)


def apply_language(application: QCoreApplication, language: str) -> None:
    """Set the language of the window, Qt and child processes, before any widget is made.

    A language that no installed font can draw gives English.
    """
    if not can_show(LANGUAGES[language]):
        language = SOURCE_LANGUAGE
    os.environ[LANGUAGE_VARIABLE] = language
    for translator in application.findChildren(QTranslator):
        application.removeTranslator(translator)
        translator.setParent(None)
    QLocale.setDefault(QLocale.system() if language == SOURCE_LANGUAGE else QLocale(language))
    _use_chinese_glyphs()
    if language != SOURCE_LANGUAGE:
        _translate_qt(application, language)


def language_name(code: str) -> str:
    """Return the name of a report's or template's language, in the window's language."""
    names = {"en": tr("English"), "zh": tr("Chinese")}
    return names.get(code) or QLocale.languageToString(QLocale.codeToLanguage(code))


def with_chinese(font: QFont) -> QFont:
    """Return the font, with a Simplified Chinese one as its fallback."""
    extended = QFont(font)
    if family := _chinese_family():
        # By its real name: in a list, Qt passes over an alias such as "Sans Serif".
        extended.setFamilies(list(dict.fromkeys([QFontInfo(font).family(), family])))
    return extended


def _use_chinese_glyphs() -> None:
    """Draw Han characters in Simplified Chinese, unless the locale has its own forms."""
    font, script = QApplication.font(), QLocale().script()
    if script == _Script.SimplifiedHanScript and (family := _chinese_family()):
        # Widgets take their heights from the first font, and a Chinese one's lines are taller.
        font.setFamilies([family])
        QApplication.setFont(font)
    elif script not in _OTHER_CJK_SCRIPTS:
        QApplication.setFont(with_chinese(font))


def can_show(text: str) -> bool:
    """Return whether the installed fonts can draw a text."""
    return not missing_characters(text)


def missing_characters(text: str) -> str:
    """Return, once each, the characters that no installed font can draw. Qt must be running."""
    unusual = [each for each in dict.fromkeys(text) if not each.isascii() and each.isprintable()]
    if not unusual:
        return ""
    metrics = QFontMetrics(QApplication.font())
    return "".join(each for each in unusual if not metrics.inFontUcs4(ord(each)))


def _translate_qt(application: QCoreApplication, language: str) -> None:
    """Install Qt's catalogue of its own texts, such as those of the file dialog."""
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    translator = QTranslator(application)
    if translator.load(f"{folder}/qtbase_{language}.qm"):
        application.installTranslator(translator)


def _language_and_script(name: str) -> tuple[QLocale.Language, QLocale.Script]:
    locale = QLocale(name)
    return locale.language(), locale.script()


def _chinese_family() -> str | None:
    return next(filter(QFontDatabase.hasFamily, _SIMPLIFIED_CHINESE), None)
