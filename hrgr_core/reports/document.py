"""The language of a report that is still being written."""

from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of

_FEWEST_LATIN_WORDS = 3


def language_of_report(*sections: str) -> Language | None:
    """That of the first section which shows one."""
    for text in filter(_says_enough, sections):
        if (found := language_of(text)).word_count(text):
            return found
    return None


def _says_enough(text: str) -> bool:
    """A shortcut, or a term such as "PICC", can begin a report in any language."""
    is_begun = text.isascii() and not text.rstrip().endswith(".")
    return not is_begun or len(text.split()) >= _FEWEST_LATIN_WORDS
