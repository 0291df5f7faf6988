"""What a wording and a shortcut may be, and when two wordings are the same."""

import unicodedata

from hrgr_core.errors import HrgrError
from hrgr_core.nlp.chinese.script import without_stray_spaces
from hrgr_core.templates.fields import has_broken_field, with_plain_fields
from hrgr_core.translation import tr

LONGEST_WORDING = 2000
LONGEST_SHORTCUT = 32
CLOSING_MARKS = ".!?。！？；"
_QUOTED_LENGTH = 90
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")
_JOINERS = "\u200c\u200d"  # Some scripts need them.


def clean_wording(text: str) -> str:
    """One line of plain text, otherwise as it was typed."""
    wording = with_plain_fields(_one_line(text))
    if not any(character.isalnum() for character in wording):
        raise HrgrError(tr("A wording needs at least one word."))
    if len(wording) > LONGEST_WORDING:
        raise HrgrError(tr("A wording can have {} characters at most.").format(LONGEST_WORDING))
    if has_broken_field(wording):
        raise HrgrError(tr("A field is not complete; write it as [left|right] or [# mm]."))
    return wording


def clean_shortcut(text: str) -> str:
    shortcut = _one_line(text)
    if " " in shortcut or len(shortcut) > LONGEST_SHORTCUT:
        message = tr("A shortcut is one word of {} characters at most.")
        raise HrgrError(message.format(LONGEST_SHORTCUT))
    return shortcut


def wording_key(wording: str) -> str:
    """Equal for wordings that differ only in letter case, spacing, typography or closing mark."""
    closed_up = without_stray_spaces(" ".join(wording.split()))
    plain = unicodedata.normalize("NFKC", closed_up).translate(_TYPOGRAPHY)
    return " ".join(plain.casefold().split()).rstrip(CLOSING_MARKS + "; ")


def quoted(wording: str) -> str:
    shown = wording if len(wording) <= _QUOTED_LENGTH else wording[: _QUOTED_LENGTH - 1] + "…"
    return f"“{shown}”"


def _one_line(text: str) -> str:
    # Control and zero-width characters come along with pasted text, and cannot be seen.
    visible = (
        c
        for c in text
        if c.isspace() or c in _JOINERS or unicodedata.category(c) not in ("Cc", "Cf", "Cs")
    )
    return unicodedata.normalize("NFC", " ".join("".join(visible).split()))
