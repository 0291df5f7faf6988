"""The view as technologists and vendors write it, in tags and descriptions."""

import re

from hrgr_core.imaging.views import View


def _words(latin: str, chinese: str) -> re.Pattern[str]:
    # Not \b, which would miss CHEST_PA and 胸部PA. Folding the range's case is slow to compile.
    return re.compile(
        rf"(?<!(?-i:[^\W\d_\u2e80-\uffff]))(?:{latin})(?![a-z])|{chinese}", re.IGNORECASE
    )


_PA = _words(r"p[./-]?a|postero[ -]?anterior|posterior[ -]anterior", "后前位")
_AP = _words(r"a[./-]?p|antero[ -]?posterior|anterior[ -]posterior", "前后位")
_FRONTAL = _words(r"frontal|[lr]ld|decub(?:itus)?", "正位|正面|正侧")
_LATERAL = _words(r"(?:[lr]|x-?table)?lat(?:eral)?(?![ .-]*decub)|ll|rl", "侧位|側面")
_OBLIQUE = _words(r"obl(?:ique)?|medio-lateral|[lr][ap]o", "斜位")
_PORTABLE = _words(r"port(?:able)?(?![ -]*(?:a[ -]*)?cath)|mobile|bedside", "床旁|床边")


def view_in(text: str) -> View:
    """UNKNOWN where the text names no view, an oblique, or both, as "CHEST PA AND LATERAL" does."""
    frontal = any(pattern.search(text) for pattern in (_PA, _AP, _FRONTAL))
    if frontal == bool(_LATERAL.search(text)) or _OBLIQUE.search(text):
        return View.UNKNOWN
    return View.FRONTAL if frontal else View.LATERAL


def projection_in(text: str) -> str:
    named = [name for name, pattern in (("PA", _PA), ("AP", _AP)) if pattern.search(text)]
    return named[0] if len(named) == 1 else ""


def says_portable(text: str) -> bool:
    return bool(_PORTABLE.search(text))
