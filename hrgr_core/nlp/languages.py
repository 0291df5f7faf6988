"""The supported report languages, and the functions that work on text in any of them."""

from collections.abc import Iterator

from hrgr_core.errors import HrgrError
from hrgr_core.nlp.chinese.language import Chinese
from hrgr_core.nlp.english import English
from hrgr_core.nlp.language import Language
from hrgr_core.translation import tr

_FEWEST_LATIN_WORDS = 3
_LANGUAGES: dict[str, Language] = {each.code: each for each in (English(), Chinese())}


def language(code: str) -> Language:
    """Return the language that has this code, or raise an error that lists the codes."""
    if code not in _LANGUAGES:
        message = tr("The language {} is not supported; choose from: {}.")
        raise HrgrError(message.format(repr(code), ", ".join(_LANGUAGES)))
    return _LANGUAGES[code]


def all_languages() -> list[Language]:
    """Return every supported language, English first."""
    return list(_LANGUAGES.values())


def language_of(text: str, default: Language | None = None) -> Language:
    """Return the language of most of the text's words.

    Where the words do not tell, it is `default`, or else English.
    """
    if default is None and text.isascii():  # No other language has a word in it.
        return language("en")
    candidates = [default, *all_languages()] if default else all_languages()
    return max(candidates, key=lambda each: each.word_count(text))


def language_of_report(*sections: str) -> Language | None:
    """Return the language of the first section that shows one."""
    for text in filter(_shows_language, sections):
        if (found := language_of(text)).word_count(text):
            return found
    return None


def other_languages_in(text: str, own: Language) -> list[Language]:
    """Return the languages besides `own` that the text has words of."""
    return [each for each in all_languages() if each.code != own.code and each.word_count(text)]


def sentences_by_language(text: str, expected: Language) -> Iterator[tuple[int, int, Language]]:
    """Yield where each sentence starts and ends, and the language that it is in."""
    main = language_of(text, expected)
    for start, end in main.sentence_spans(text):
        sentence, pieces = text[start:end], [(start, end, main)]
        # One language does not know where the other's sentences end.
        for other in other_languages_in(sentence, main):
            cut = [
                (start + a, start + b, language_of(sentence[a:b], main))
                for a, b in other.sentence_spans(sentence)
            ]
            if any(each is other for _, _, each in cut):
                pieces = cut
        yield from pieces


def has_identifier(sentence: str, language: Language | None = None) -> bool:
    """Return whether the sentence seems to hold a name, a date or an ID.

    Such a sentence is unfit for any other patient's report. The test errs towards yes, but it
    cannot recognise a bare surname, so it is no de-identification.
    """
    languages = [language, *other_languages_in(sentence, language)] if language else all_languages()
    return any(
        each.phrasebook.search("identifier", sentence) or each.phrasebook.search("told", sentence)
        for each in languages
    )


def _shows_language(text: str) -> bool:
    """Return whether there is enough text to tell. "PICC" can begin a report in any language."""
    is_begun = text.isascii() and not text.rstrip().endswith(".")
    return not is_begun or len(text.split()) >= _FEWEST_LATIN_WORDS
