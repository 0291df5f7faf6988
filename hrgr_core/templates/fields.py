"""Fields in a template's wording: `[left|right|bilateral]` and `[# mm]`."""

import re

from hrgr_core.drafts import Guess

# Other bracketed text, such as "[sic]", stays text.
_FIELD = re.compile(r"\[(?:#\s*(?P<unit>[^\[\]|]*)|(?P<choices>[^\[\]|]+(?:\|[^\[\]|]+)+))\] ?")


def without_fields(wording: str) -> tuple[str, tuple[Guess, ...]]:
    """The wording as plain text, and the places where its unfilled fields belong."""
    text, position = "", 0
    fields: list[Guess] = []
    for match in _FIELD.finditer(wording):
        text += wording[position : match.start()]
        position = match.end()
        if not wording[position : position + 1].isalnum() and wording[position:][:1] != "[":
            text = text.rstrip()
        choices = tuple(c.strip() for c in match["choices"].split("|")) if match["choices"] else ()
        fields.append(Guess(len(text), len(text), choices, (match["unit"] or "").strip()))
    return text + wording[position:], tuple(fields)
