"""Messages in the reader's language, for code that has no Qt.

They come from the same catalogue as the window's own texts. The language is in the environment, so
that child processes speak as the window that started them does. Without it, all is English.
"""

import os
from functools import cache
from pathlib import Path

from hrgr_resources import RESOURCES

LANGUAGE_VARIABLE = "HRGR_INTERFACE_LANGUAGE"
SOURCE_LANGUAGE = "en"
LANGUAGES = {SOURCE_LANGUAGE: "English", "zh_CN": "简体中文"}
"""Each under its own name, by which its readers find it in a window that they cannot read."""
CONTEXT = "Messages"
"""Where the catalogue keeps the texts of `tr` and `mark`."""
CATALOGUES = RESOURCES / "translations"


def tr(text: str) -> str:
    """Give it a literal, or a text from `mark`, and fill its {} fields afterwards."""
    language = interface_language()
    return text if language == SOURCE_LANGUAGE else messages_in(language).get(text, text)


def mark(text: str) -> str:
    """Enters a literal in the catalogue and leaves it English, for a later `tr` to translate.

    For tables that are built on import, and for texts that are stored or compared.
    """
    return text


def interface_language() -> str:
    named = os.environ.get(LANGUAGE_VARIABLE, "")
    return named if named in LANGUAGES else SOURCE_LANGUAGE


def catalogue_file(language: str) -> Path:
    return CATALOGUES / f"hrgr_{language}.ts"


@cache
def messages_in(language: str) -> dict[str, str]:
    """Translations by their English."""
    from xml.etree import ElementTree  # English never pays for it.

    catalogue = ElementTree.parse(catalogue_file(language))
    messages = catalogue.iterfind(f"context[name='{CONTEXT}']/message")
    pairs = ((each.findtext("source"), each.findtext("translation")) for each in messages)
    return {source: translation for source, translation in pairs if source and translation}
