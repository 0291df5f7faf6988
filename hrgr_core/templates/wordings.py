"""A template's wording: its fields, what it may hold, and when two wordings are the same.

A field is a choice, `[left|right|bilateral]`, a measurement, `[# mm]`, or a blank for any text,
`[ ]`, which may have a name: `[history: ]`.
"""

import re
import unicodedata
from itertools import islice, product

from hrgr_core.drafts import Guess
from hrgr_core.errors import HrgrError
from hrgr_core.nlp.chinese.script import without_stray_spaces
from hrgr_core.translation import tr

LONGEST_WORDING = 2000
LONGEST_MACRO = 10_000
_LONGEST_SHORTCUT = 100
CLOSING_MARKS = ".!?。！？；"
_QUOTED_LENGTH = 90
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")
_JOINERS = "\u200c\u200d"  # Some scripts need them.
# Other bracketed text, such as "[sic]", stays text.
FIELD = re.compile(
    r"\[(?:#\s*(?P<unit>[^\[\]|]*)|(?P<choices>[^\[\]|]+(?:\|[^\[\]|]+)+)|(?:[^\[\]|\n]+:)? )\] ?"
)
_WIDE_FIELD = re.compile(r"[\[【［](?:[#＃]|[^\[\]【】［］]*?[|｜丨])[^\[\]【】［］]*[\]】］]")
_NARROW = str.maketrans("【［】］｜丨＃", "[[]]||#")
_MAX_EXPANSIONS = 64


def clean_wording(text: str) -> str:
    """Return the text with plain spacing and line breaks, or raise if it is no wording."""
    lines = "\n".join(map(_one_line, text.splitlines())).strip()
    wording = _with_plain_fields(re.sub(r"\n{3,}", "\n\n", lines))
    longest = LONGEST_MACRO if "\n" in wording else LONGEST_WORDING
    if not any(character.isalnum() for character in wording):
        raise HrgrError(tr("A wording needs at least one word."))
    if len(wording) > longest:
        raise HrgrError(tr("A wording can have {} characters at most.").format(longest))
    if has_broken_field(wording):
        raise HrgrError(tr("A field is not complete; write it as [left|right] or [# mm]."))
    return wording


def clean_shortcut(text: str) -> str:
    """Return the text as a shortcut, or raise if it is too long."""
    shortcut = _one_line(text)
    if len(shortcut) > _LONGEST_SHORTCUT:
        message = tr("A shortcut can have {} characters at most.")
        raise HrgrError(message.format(_LONGEST_SHORTCUT))
    return shortcut


def wording_key(wording: str) -> str:
    """Return a key that ignores letter case, spacing, typography and the closing mark."""
    closed_up = without_stray_spaces(" ".join(wording.split()))
    plain = unicodedata.normalize("NFKC", closed_up).translate(_TYPOGRAPHY)
    return " ".join(plain.casefold().split()).rstrip(CLOSING_MARKS + "; ")


def quoted(wording: str) -> str:
    """Return the wording in quotation marks, shortened to fit in a message."""
    return f"“{abridged(wording, _QUOTED_LENGTH)}”"


def abridged(wording: str, length: int = LONGEST_WORDING) -> str:
    """Return the wording on one line of at most that length, with a mark for its line breaks."""
    line = re.sub(r"\n+", " ¶ ", wording)
    return line if len(line) <= length else line[: length - 1] + "…"


def without_fields(wording: str) -> tuple[str, tuple[Guess, ...]]:
    """Return the wording as plain text, and the places where its unfilled fields belong."""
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


def with_fields_masked(text: str) -> str:
    """Return a text of the same length in which no sentence can end inside a field.

    A field that offers whole sentences becomes one sentence, so that none of them is read as said.
    """

    def masked(field: re.Match[str]) -> str:
        shown = field[0].rstrip()
        if not any(mark in shown for mark in CLOSING_MARKS):
            return field[0]
        ending = shown[-2] if shown[-2] in CLOSING_MARKS else "X"
        return "X" * (len(shown) - 1) + ending + field[0][len(shown) :]

    return FIELD.sub(masked, text)


def field_expansions(wording: str) -> list[str]:
    """Return the sentences that the fields' choices can give, first the one with none chosen."""
    text, fields = without_fields(wording)
    sentences = []
    for chosen in islice(product(*(("", *field.choices) for field in fields)), _MAX_EXPANSIONS):
        sentence = text
        for field, choice in reversed(list(zip(fields, chosen, strict=True))):
            if choice:
                sentence = f"{sentence[: field.start]} {choice} {sentence[field.start :]}"
        sentences.append(without_stray_spaces(" ".join(sentence.split())))
    return sentences


def has_broken_field(wording: str) -> bool:
    """Return whether a field is unclosed or has an empty choice, and so would stay as text."""
    return bool(re.search(r"\[(?:#|[^\[\]]*\|)", FIELD.sub("", wording)))


def _one_line(text: str) -> str:
    # Control and zero-width characters come along with pasted text, and cannot be seen.
    visible = (
        c
        for c in text
        if c.isspace() or c in _JOINERS or unicodedata.category(c) not in ("Cc", "Cf", "Cs")
    )
    return unicodedata.normalize("NFC", " ".join("".join(visible).split()))


def _with_plain_fields(wording: str) -> str:
    """Rewrite fields that a Chinese input method typed in full width, such as 【左｜右】."""
    return _WIDE_FIELD.sub(lambda field: field[0].translate(_NARROW), wording)
