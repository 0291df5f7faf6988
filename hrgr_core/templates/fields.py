"""Fields in a template's wording: `[left|right|bilateral]` and `[# mm]`."""

import re
from itertools import islice, product

from hrgr_core.drafts import Guess
from hrgr_core.nlp.chinese.script import without_stray_spaces

# Other bracketed text, such as "[sic]", stays text.
FIELD = re.compile(r"\[(?:#\s*(?P<unit>[^\[\]|]*)|(?P<choices>[^\[\]|]+(?:\|[^\[\]|]+)+))\] ?")
_WIDE_FIELD = re.compile(r"[\[【［](?:[#＃]|[^\[\]【】［］]*?[|｜丨])[^\[\]【】［］]*[\]】］]")
_NARROW = str.maketrans("【［】］｜丨＃", "[[]]||#")
_MOST_FILLINGS = 64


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


def fillings(wording: str) -> list[str]:
    """The sentences that choosing in the fields can give, the one with no choice made first."""
    text, fields = without_fields(wording)
    sentences = []
    for chosen in islice(product(*(("", *field.choices) for field in fields)), _MOST_FILLINGS):
        sentence = text
        for field, choice in reversed(list(zip(fields, chosen, strict=True))):
            if choice:
                sentence = f"{sentence[: field.start]} {choice} {sentence[field.start :]}"
        sentences.append(without_stray_spaces(" ".join(sentence.split())))
    return sentences


def with_plain_fields(wording: str) -> str:
    """Fields as they are written, from what an input method makes of the same keys: 【左｜右】."""
    return _WIDE_FIELD.sub(lambda field: field[0].translate(_NARROW), wording)


def has_broken_field(wording: str) -> bool:
    """A field that is never closed, or has an empty choice, would reach a report as text."""
    return bool(re.search(r"\[(?:#|[^\[\]]*\|)", FIELD.sub("", wording)))
