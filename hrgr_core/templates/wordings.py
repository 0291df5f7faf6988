"""What a wording and a shortcut may be, and when two wordings are the same."""

import re
import unicodedata
from itertools import islice, product

from hrgr_core.drafts import Guess
from hrgr_core.errors import HrgrError
from hrgr_core.nlp.chinese.script import without_stray_spaces
from hrgr_core.translation import tr

# MERGED wordings: What a wording and a shortcut may be, and when two wordings are the same.
LONGEST_WORDING = 2000
LONGEST_SHORTCUT = 32
CLOSING_MARKS = ".!?。！？；"
_QUOTED_LENGTH = 90
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")
_JOINERS = "\u200c\u200d"  # Some scripts need them.


def clean_wording(text: str) -> str:
    """One line of plain text, otherwise as it was typed."""
    wording = _with_plain_fields(_one_line(text))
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


# MERGED fields: Fields in a template's wording: `[left|right|bilateral]` and `[# mm]`.
# Other bracketed text, such as "[sic]", stays text.
FIELD = re.compile(r"\[(?:#\s*(?P<unit>[^\[\]|]*)|(?P<choices>[^\[\]|]+(?:\|[^\[\]|]+)+))\] ?")
_WIDE_FIELD = re.compile(r"[\[【［](?:[#＃]|[^\[\]【】［］]*?[|｜丨])[^\[\]【】［］]*[\]】］]")
_NARROW = str.maketrans("【［】］｜丨＃", "[[]]||#")
_MAX_EXPANSIONS = 64


def without_fields(wording: str) -> tuple[str, tuple[Guess, ...]]:
    """The wording as plain text, and the places where its unfilled fields belong."""
    text, position = "", 0
    fields: list[Guess] = []
    for match in FIELD.finditer(wording):
        text += wording[position : match.start()]
        position = match.end()
        if not wording[position : position + 1].isalnum() and wording[position:][:1] != "[":
            text = text.rstrip()
        choices = tuple(c.strip() for c in match["choices"].split("|")) if match["choices"] else ()
        fields.append(Guess(len(text), len(text), choices, (match["unit"] or "").strip()))
    return text + wording[position:], tuple(fields)


def field_expansions(wording: str) -> list[str]:
    """The sentences that choosing in the fields can give, the one with no choice made first."""
    text, fields = without_fields(wording)
    sentences = []
    for chosen in islice(product(*(("", *field.choices) for field in fields)), _MAX_EXPANSIONS):
        sentence = text
        for field, choice in reversed(list(zip(fields, chosen, strict=True))):
            if choice:
                sentence = f"{sentence[: field.start]} {choice} {sentence[field.start :]}"
        sentences.append(without_stray_spaces(" ".join(sentence.split())))
    return sentences


def _with_plain_fields(wording: str) -> str:
    """Fields as they are written, from what an input method makes of the same keys: 【左｜右】."""
    return _WIDE_FIELD.sub(lambda field: field[0].translate(_NARROW), wording)


def has_broken_field(wording: str) -> bool:
    """A field that is never closed, or has an empty choice, would reach a report as text."""
    return bool(re.search(r"\[(?:#|[^\[\]]*\|)", FIELD.sub("", wording)))
