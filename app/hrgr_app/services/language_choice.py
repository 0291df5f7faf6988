"""The window's language, as chosen under this account on this computer.

It is kept outside the workspace, because it must be known before one is opened.
"""

from pathlib import Path

from platformdirs import user_config_path

from hrgr_core.io.atomic import atomic_write
from hrgr_core.translation import LANGUAGES


def chosen_language() -> str:
    """Empty where the window follows the system."""
    try:
        code = _file().read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError:
        return ""
    return code if code in LANGUAGES else ""


def choose_language(code: str) -> None:
    file = _file()
    file.parent.mkdir(parents=True, exist_ok=True)
    atomic_write(file, f"{code}\n".encode())


def _file() -> Path:
    return user_config_path("hrgr", appauthor=False) / "language.txt"
