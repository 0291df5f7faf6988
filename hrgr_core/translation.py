"""Translation of the interface, for the window, the command line and the layers below them.

A text's key is its English. The language is kept in the environment, so that child processes use
that of the window that started them.
"""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, reduce
from pathlib import Path

import msgspec

from hrgr_resources import RESOURCES

LANGUAGE_VARIABLE = "HRGR_INTERFACE_LANGUAGE"
SOURCE_LANGUAGE = "en"
LANGUAGES = {SOURCE_LANGUAGE: "English", "zh_CN": "简体中文"}
"""Each language under its own name, by which its readers can find it in any window."""


def tr(text: str) -> str:
    """Translate a literal, or a text from `mark`. Fill its {} fields afterwards."""
    return _translated(text, interface_language())


def mark(text: str) -> str:
    """Enter a literal in the catalogue and return it untranslated, for a later `tr`.

    Use it in tables that are built on import, before the language is known.
    """
    return text


def join_clauses(clauses: Iterable[str]) -> str:
    """Join clauses with commas. Chinese has another comma for them than for a list of nouns."""
    return reduce(tr("{}, {}").format, list(clauses) or [""])


@dataclass(frozen=True)
class Message:
    """A text that is stored as its key and arguments, and translated when it is shown.

    Readers of different languages can then share one workspace. An argument is either a string,
    which is shown as it is, or a message, or several messages, which are shown as a list.
    """

    key: str
    arguments: "tuple[str | Message | tuple[Message, ...], ...]" = ()

    def __str__(self) -> str:
        return self.in_language(interface_language())

    def in_language(self, language: str) -> str:
        """Return the text in the language, with its fields filled."""
        text = _translated(self.key, language)
        if not self.arguments:
            return text
        lists = (each if isinstance(each, tuple) else (each,) for each in self.arguments)
        values = (
            _translated(", ", language).join(
                item if isinstance(item, str) else item.in_language(language) for item in items
            )
            for items in lists
        )
        return text.format(*values)

    def encode(self) -> str:
        """Return the form that is stored."""
        return msgspec.json.encode(self).decode()

    @staticmethod
    def decode(stored: str) -> "Message":
        """Read what `encode` wrote. Any other text becomes a message without arguments."""
        try:
            return msgspec.json.decode(stored, type=Message)
        except msgspec.DecodeError:
            return Message(stored)


def interface_language() -> str:
    """Return the code of the language that the interface is in."""
    named = os.environ.get(LANGUAGE_VARIABLE, "")
    return named if named in LANGUAGES else SOURCE_LANGUAGE


def catalogue_file(language: str) -> Path:
    """Return the JSON file that maps each English text to its translation."""
    return RESOURCES / "translations" / f"{language}.json"


@cache
def translations(language: str) -> dict[str, str]:
    """Return a language's translations, by their English."""
    known: dict[str, str] = json.loads(catalogue_file(language).read_bytes())
    return known


def _translated(text: str, language: str) -> str:
    return text if language == SOURCE_LANGUAGE else translations(language).get(text) or text
