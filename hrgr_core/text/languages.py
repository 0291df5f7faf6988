"""The languages that reports can be written in."""

from hrgr_core.errors import HrgrError
from hrgr_core.text.chinese import Chinese
from hrgr_core.text.english import English
from hrgr_core.text.language import Language

_LANGUAGES: dict[str, Language] = {each.code: each for each in (English(), Chinese())}


def language(code: str) -> Language:
    if code not in _LANGUAGES:
        known = ", ".join(_LANGUAGES)
        raise HrgrError(f"The language {code!r} is not supported; choose from: {known}.")
    return _LANGUAGES[code]


def all_languages() -> list[Language]:
    return list(_LANGUAGES.values())


def language_of(text: str, default: Language | None = None) -> Language:
    """That of most of its words. Where they do not tell, `default`, or else English."""
    candidates = [default, *all_languages()] if default else all_languages()
    return max(candidates, key=lambda each: each.weight_in(text))
