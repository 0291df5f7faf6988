"""Putting the window, Qt's own texts and the child processes into one language."""

import os
from collections.abc import Iterable

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from hrgr_app.services.language_choice import chosen_language
from hrgr_app.ui.fonts import can_show, use_chinese_shapes
from hrgr_core.translation import LANGUAGE_VARIABLE, LANGUAGES, SOURCE_LANGUAGE, tr


def wanted_language() -> str:
    """By the reader's setting, else by the environment, else by the system."""
    named = os.environ.get(LANGUAGE_VARIABLE, "")
    return chosen_language() or first_known([named, *QLocale.system().uiLanguages()])


def first_known(locales: Iterable[str]) -> str:
    """The script counts and the country does not: Singapore gets zh_CN, and Taiwan does not."""
    known = {_written_as(code): code for code in LANGUAGES}
    found = (known.get(_written_as(name)) for name in locales if name)
    return next(filter(None, found), SOURCE_LANGUAGE)


def speak(application: QCoreApplication, language: str) -> None:
    """Before any widget is made. A language that no installed font can draw gives English."""
    if not can_show(LANGUAGES[language]):
        language = SOURCE_LANGUAGE
    os.environ[LANGUAGE_VARIABLE] = language
    for translator in application.findChildren(QTranslator):
        application.removeTranslator(translator)
        translator.setParent(None)
    QLocale.setDefault(QLocale.system() if language == SOURCE_LANGUAGE else QLocale(language))
    use_chinese_shapes()
    if language != SOURCE_LANGUAGE:
        _translate_qt(application, language)


def language_name(code: str) -> str:
    """Of a report's or a template's language, in the window's."""
    names = {"en": tr("English"), "zh": tr("Chinese")}
    return names.get(code) or QLocale.languageToString(QLocale.codeToLanguage(code))


def _translate_qt(application: QCoreApplication, language: str) -> None:
    """Install Qt's catalogue of its own texts, such as those of the file dialog."""
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    translator = QTranslator(application)
    if translator.load(f"{folder}/qtbase_{language}.qm"):
        application.installTranslator(translator)


def _written_as(name: str) -> tuple[QLocale.Language, QLocale.Script]:
    locale = QLocale(name)
    return locale.language(), locale.script()
