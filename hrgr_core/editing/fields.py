"""Fields in a report. They are ordinary text, so no copy, undo or save can hide an open one."""

import re
from dataclasses import dataclass

from hrgr_core.drafts import DraftSentence, Guess
from hrgr_core.templates.fields import FIELD
from hrgr_core.text.languages import language_of


@dataclass(frozen=True)
class Field:
    start: int
    end: int
    """Code points."""
    choices: tuple[str, ...]
    unit: str
    """Of a measurement, which has no choices."""


def fields_in(text: str) -> list[Field]:
    return [
        Field(
            match.start(),
            match.start() + len(match[0].rstrip()),
            tuple(c.strip() for c in match["choices"].split("|")) if match["choices"] else (),
            (match["unit"] or "").strip(),
        )
        for match in FIELD.finditer(text)
    ]


def with_fields(sentence: DraftSentence) -> str:
    """Each guess becomes a field, with the guessed word as its first choice."""
    text = sentence.text
    gap = language_of(text).join(["", ""])
    for guess in reversed(sentence.guesses):
        field, after = _field(guess, sentence.text[guess.start : guess.end]), text[guess.end :]
        if guess.start == guess.end:
            is_before_word = sentence.text[guess.end :][:1].isalnum()
            field = field + gap if is_before_word else gap + field
        text = text[: guess.start] + field + after
    return text


def is_filled_from(wording: str, text: str) -> bool:
    """Whether `text` is the wording with each field open, filled as it offers, or left out."""
    pattern, position = "", 0
    for field in fields_in(wording):
        values = [
            re.escape(_squeezed(c)) for c in (wording[field.start : field.end], *field.choices)
        ]
        if not field.choices:
            values.append(r"[\d.,x×]+" + re.escape(_squeezed(field.unit)))
        pattern += (
            re.escape(_squeezed(wording[position : field.start])) + f"(?:{'|'.join(values)})?"
        )
        position = field.end
    if not position:
        return text == wording
    return bool(re.fullmatch(pattern + re.escape(_squeezed(wording[position:])), _squeezed(text)))


def _field(guess: Guess, guessed: str) -> str:
    if not guess.choices:
        return f"[# {guess.unit}]" if guess.unit else "[#]"
    others = [choice for choice in guess.choices if choice.lower() != guessed.lower()]
    if guessed[:1].isupper():
        others = [choice[:1].upper() + choice[1:] for choice in others]
    return f"[{'|'.join(filter(None, (guessed, *others)))}]"


def _squeezed(text: str) -> str:
    """Filling a field can turn the "a" before it into "an"."""
    return "".join("a" if word == "an" else word for word in text.lower().split())
