"""The window's language as chosen for this account, and the language of a new workspace.

The choice is kept outside the workspace, because it must be known before one is opened.
"""

import locale
import os
from pathlib import Path

from platformdirs import user_config_path

from hrgr_core.io.atomic import atomic_write
from hrgr_core.nlp.languages import all_languages
from hrgr_core.translation import LANGUAGE_VARIABLE, LANGUAGES

_LOCALE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
_WINDOWS_NAMES = {"Chinese (Simplified)": "zh"}


def chosen_interface_language() -> str:
    """Return the chosen language's code, or "" if the window follows the system."""
    try:
        code = _file().read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError:
        return ""
    return code if code in LANGUAGES else ""


def choose_interface_language(code: str) -> None:
    """Store the window's language. With "", it follows the system."""
    file = _file()
    file.parent.mkdir(parents=True, exist_ok=True)
    atomic_write(file, f"{code}\n".encode())


def system_report_language() -> str:
    """Return a new workspace's language: the window's, else the system's, else English."""
    names = (
        os.environ.get(LANGUAGE_VARIABLE),
        chosen_interface_language(),
        *map(os.environ.get, _LOCALE_VARIABLES),
        locale.setlocale(locale.LC_CTYPE),
    )
    name = next(filter(None, names), "").replace("-", "_").partition("_")[0]
    code = _WINDOWS_NAMES.get(name, name)
    return code if any(each.code == code for each in all_languages()) else "en"


def _file() -> Path:
    return user_config_path("hrgr", appauthor=False) / "language.txt"
