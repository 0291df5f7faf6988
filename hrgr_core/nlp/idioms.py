"""Runs of concepts that mean something else together, such as "do not think that there is".

A lexicon's phrases are fixed strings. An idiom is a regular expression over whole concepts, so
it still fits when words come between its parts or one is exchanged for a synonym.
"""

import re
from collections.abc import Mapping, Sequence

_TOKEN = re.compile(r"\{[\d,]+\}|\(\?[=!:]|[\w@]+|\S")
_BUILT_IN = {
    "_": r"(?:\S+ )",
    "WORD": r"(?:[^@\s]\S* )",
    "CUE": r"(?:@\S+ )",
    "NUMBER": r"(?:\d[\d.]* )",
    "ADVERB": r"(?:[a-z]+ly )",
    "^": r"(?<=^ )",
    "*": "{0,8}",  # Bounded, so that the work on an endless sentence stays in proportion.
}


class Idioms:
    def __init__(self, idioms: Mapping[str, str], classes: Mapping[str, str]) -> None:
        """`idioms` gives each pattern its replacement. `classes` names parts of patterns."""
        self._classes = dict(_BUILT_IN)
        for name, pattern in classes.items():
            self._classes[name] = f"(?:{self._expression(pattern)})"
        self._idioms = [
            (re.compile(f"(?<= )(?:{self._expression(pattern)})"), f"{replacement} ")
            for pattern, replacement in idioms.items()
        ]

    def apply(self, concepts: Sequence[str]) -> list[str]:
        """Return the concepts with each idiom replaced, in the order of the idioms."""
        text = f" {' '.join(concepts)} " if concepts else " "
        for pattern, replacement in self._idioms:
            text, count = pattern.subn(replacement, text)
            if count:
                text = re.sub("  +", " ", text)
        return text.split()

    def _expression(self, pattern: str) -> str:
        return "".join(map(self._part, _TOKEN.findall(pattern)))

    def _part(self, token: str) -> str:
        if token in self._classes:
            return self._classes[token]
        return f"(?:{token} )" if token[0].isalnum() or token[0] == "@" else token
