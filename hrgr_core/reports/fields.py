"""Fields in a report. They are ordinary text, so no copy, undo or save can hide an open one."""

import re
from dataclasses import dataclass

from hrgr_core.drafts import DraftSentence, Guess
from hrgr_core.nlp.languages import language_of
from hrgr_core.templates.wordings import FIELD

# What the macros of other reporting systems leave to be filled in. "[sic]" and "[1]" are text,
# and so are a heading in wide brackets, a ruled line and *** A BANNER ***. A word in ⟦these
# brackets⟧ is one that dictation is unsure of.
_PLACEHOLDER = re.compile(
    r"""
    (?P<text> \[(?i:sic)\] | \{\d+\} | \[\d+(?:[,–-][ ]?\d+)*\] | ^[ ]*(?:_{10,}|\*{10,})[ ]*$
        | \*{3}[ ]?[A-Z][A-Z\d :!-]{3,80}\*{3} )
    | [\[［] (?P<square>[^\[\]［］\n]*) [\]］]
    | ⟦ (?P<heard>[^⟦⟧\n]+) ⟧ | [⟦⟧]
    | \{ (?P<curly>[^{}\n]*) \}
    | << (?P<angled>[^<>\n]*) >>
    | [(（<] (?P<sides>(?i:left|right|[左右]侧?)
        (?:[ ]?[/／|][ ]?(?i:left|right|bilateral|[左右双]侧?))+) [)）>]
    | < (?i:side|size|site|location|date|name|(?:insert|enter)[ ][a-z ]+) > | (?<!\w)@[A-Z]{2,}@
    | 【 (?P<wide>[\s_＿.…*]* | [^【】\n/／|｜#＃]*[/／|｜#＃][^【】\n]*) 】
    | [*＊?？]{3,} | [_＿×]{2,} | \bXXX\b | \b[xX]{2,}(?=[ ]?[cm]m\b)
    """,
    re.VERBOSE | re.MULTILINE,
)
_BEGINS_A_CHOICE = re.compile(r"(?<=[\[|])\w")
_OPPOSITES = {"left": "right", "Left": "Right", "左": "右"}
_OPPOSITES |= {right: left for left, right in _OPPOSITES.items()}
_BETWEEN_CHOICES = re.compile(r"[/／|｜]")
_SIDES, *_OTHER_SCALES = (
    [re.compile(step, re.IGNORECASE) for step in scale]
    for scale in (
        (r"\bleft\b|^lt?$|左|^levo", r"\bright\b|^rt?$|右|^dextro", r"\bbi[lba]|\bboth\b|[双两]"),
        (r"\bupper\b|上", r"\bmid|中", r"\blower\b|下"),
        (r"\b(?:small|mild)|[少小轻]", r"\bmoderate|中", r"\b(?:large|severe|marked)|[大重]"),
    )
)


@dataclass(frozen=True)
class Field:
    """A place in a report that is still to be filled in."""

    start: int
    end: int
    """Offsets in code points."""
    choices: tuple[str, ...]
    unit: str
    """The unit of a measurement, which has no choices."""
    heard: str = ""
    """The dictated word that is to be confirmed, if the field is one."""


def fields_in(text: str) -> list[Field]:
    """Return all that is still to be filled in: the app's own fields, and other placeholders."""
    found = [
        Field(
            match.start(),
            match.start() + len(match[0].rstrip()),
            tuple(c.strip() for c in match["choices"].split("|")) if match["choices"] else (),
            (match["unit"] or "").strip(),
        )
        for match in FIELD.finditer(text)
    ]
    rest = FIELD.sub(lambda match: " " * len(match[0]), text)
    for match in _PLACEHOLDER.finditer(rest):
        if match["heard"]:
            found.append(Field(*match.span(), _both_sides(match["heard"]), "", match["heard"]))
        elif not match["text"] and match[0] == text[match.start() : match.end()]:
            inside = match[match.lastgroup] if match.lastgroup else ""
            choices = (each.strip() for each in _BETWEEN_CHOICES.split(inside))
            found.append(Field(*match.span(), tuple(filter(_has_words, choices)), ""))
    return sorted(found, key=lambda field: field.start)


def as_doubtful(word: str) -> str:
    """Return a dictated word as a field, which keeps the report unsigned until it is confirmed."""
    return f"⟦{word}⟧"


def without_doubt_marks(text: str) -> str:
    """Return the text as it would be with each doubtful word confirmed."""
    return re.sub("[⟦⟧]", "", text)


def numbered_choices(field: Field) -> dict[int, str]:
    """Return the choices by the key that chooses each, in the order of the keys.

    Left, right and bilateral are always 1, 2 and 3, however the field lists them. So are the
    zones from the top down, and the grades from the least.
    """
    for scale in (_SIDES, *_OTHER_SCALES):
        steps = {choice: _step_on(scale, choice) for choice in field.choices}
        numbered = {step: choice for choice, step in steps.items() if step}
        others = [choice for choice, step in steps.items() if not step]
        is_distinct = len(numbered) + len(others) == len(steps)
        if numbered and is_distinct and (scale is _SIDES or not others):
            return dict(sorted(numbered.items())) | dict(enumerate(others, len(scale) + 1))
    return dict(enumerate(field.choices, 1))


def with_fields(sentence: DraftSentence) -> str:
    """Return a drafted sentence with a field for each guess, the guessed word as first choice."""
    text = sentence.text
    gap = language_of(text).join(["", ""])
    for guess in reversed(sentence.guesses):
        field, after = _field(guess, sentence.text[guess.start : guess.end]), text[guess.end :]
        if guess.end == 0 and guess.choices and after[:2].istitle():  # It begins the sentence.
            field, after = (
                _BEGINS_A_CHOICE.sub(lambda m: m[0].upper(), field),
                after[0].lower() + after[1:],
            )
        if guess.start == guess.end:
            is_before_word = sentence.text[guess.end :][:1].isalnum()
            field = field + gap if is_before_word else gap + field
        text = text[: guess.start] + field + after
    return text


def is_filled_from(wording: str, text: str) -> bool:
    """Return whether `text` is the wording with each field open, filled as offered, or left out."""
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


def _both_sides(word: str) -> tuple[str, ...]:
    """Return a word that names a side, and the same word for the other side, or else nothing."""
    other = re.sub("|".join(_OPPOSITES), lambda side: _OPPOSITES[side[0]], word)
    return (word, other) if _step_on(_SIDES, word) and other != word else ()


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _step_on(scale: list[re.Pattern[str]], choice: str) -> int:
    """Return the number of the one step that the choice names, or else 0."""
    steps = [number for number, step in enumerate(scale, 1) if step.search(choice)]
    return steps[0] if len(steps) == 1 else 0


def _field(guess: Guess, guessed: str) -> str:
    if not guess.choices:
        return f"[# {guess.unit}]" if guess.unit else "[#]"
    others = [choice for choice in guess.choices if choice.lower() != guessed.lower()]
    if guessed[:1].isupper():
        others = [choice[:1].upper() + choice[1:] for choice in others]
    return f"[{'|'.join(filter(None, (guessed, *others)))}]"


def _squeezed(text: str) -> str:
    """Return the text without case, spaces or the "n" of "an", which filling a field can change."""
    return "".join("a" if word == "an" else word for word in text.lower().split())
