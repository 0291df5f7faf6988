"""Qt, the display and the fonts."""

import os
import sys
from collections.abc import Iterator
from typing import Any

from hrgr_app.services.doctor.observations import REINSTALL, Observation, failed, ok, warning
from hrgr_app.services.doctor.probing import ProbeError, probe
from hrgr_core.system_libraries import as_shell_line, install_commands, missing_libraries

_TRIAL = "hrgr_app.ui.trial_start"
_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
_UNSEEN = {"QT_QPA_PLATFORM": "offscreen"}
_WITHOUT = "No window can open from here; the command line works."


def observe_screen() -> Iterator[Observation]:
    has_display = sys.platform in ("win32", "darwin") or any(map(os.environ.get, _DISPLAYS))
    if not has_display:
        yield warning("display", "None: neither DISPLAY nor WAYLAND_DISPLAY is set", _WITHOUT)
    try:
        found = probe(_TRIAL, variables={} if has_display else _UNSEEN)
    except ProbeError as error:
        # With no display, Qt is needed only to lay out a PDF.
        level = failed if has_display else warning
        yield level("qt", f"It cannot start ({error})", _remedy(str(error)))
        return
    if has_display:
        yield ok("display", ", ".join(found["screens"]) or "No screen is attached")
    yield ok("qt", f"{found['qt']}, with the platform plugin {found['platform']}")
    if not found["draws_svg"]:
        yield warning("qt", "Its SVG plugin is missing, so some icons are blank", REINSTALL)
    yield from _observe_fonts(found, is_needed=has_display)


def _remedy(complaint: str) -> str:
    uses_x11 = bool(os.environ.get("DISPLAY"))
    if missing := missing_libraries(x11=uses_x11) if sys.platform == "linux" else []:
        line = as_shell_line(install_commands(missing))
        return f"Install {', '.join(missing)}" + (f" with: {line}" if line else ".")
    if "Error:" in complaint:
        return REINSTALL
    return f"Check that {', '.join(_DISPLAYS)} name a display and a plugin that you may use."


def _observe_fonts(found: dict[str, Any], *, is_needed: bool) -> Iterator[Observation]:
    if found["latin_font"]:
        yield ok("fonts", f"Latin: {found['latin_font']}")
    else:
        remedy = "Install one (fonts-dejavu-core on Debian and Ubuntu)."
        yield (failed if is_needed else warning)("fonts", "Latin: none", remedy)
    if found["draws_chinese"]:
        yield ok("fonts", f"Chinese: {found['chinese_font'] or 'the font that the system picks'}")
    else:
        remedy = "For Chinese, install Noto Sans CJK (fonts-noto-cjk on Debian and Ubuntu)."
        yield warning("fonts", "Chinese: none, so it would show as boxes", remedy)
