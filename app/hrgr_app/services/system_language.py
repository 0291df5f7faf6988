"""The language that a new workspace starts in, whether the window or a command makes it."""

import locale
import os

from hrgr_app.services.language_choice import chosen_language
from hrgr_core.nlp.languages import all_languages
from hrgr_core.translation import LANGUAGE_VARIABLE

_LOCALE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
_WINDOWS_NAMES = {"Chinese (Simplified)": "zh"}


def system_report_language() -> str:
    """The window's language, or else the system's; English where reports cannot be in that."""
    names = (
        os.environ.get(LANGUAGE_VARIABLE),
        chosen_language(),
        *map(os.environ.get, _LOCALE_VARIABLES),
        locale.setlocale(locale.LC_CTYPE),
    )
    name = next(filter(None, names), "").replace("-", "_").partition("_")[0]
    code = _WINDOWS_NAMES.get(name, name)
    return code if any(each.code == code for each in all_languages()) else "en"
