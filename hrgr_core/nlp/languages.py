"""The languages that reports can be written in."""

from collections.abc import Iterator

from hrgr_core.errors import HrgrError
from hrgr_core.nlp.chinese.language import Chinese
from hrgr_core.nlp.english import English
from hrgr_core.nlp.language import Language
from hrgr_core.translation import tr

# MERGED languages: The languages that reports can be written in.
_LANGUAGES: dict[str, Language] = {each.code: each for each in (English(), Chinese())}


def language(code: str) -> Language:
    if code not in _LANGUAGES:
        message = tr("The language {} is not supported; choose from: {}.")
        raise HrgrError(message.format(repr(code), ", ".join(_LANGUAGES)))
    return _LANGUAGES[code]


def all_languages() -> list[Language]:
    return list(_LANGUAGES.values())


def language_of(text: str, default: Language | None = None) -> Language:
    """That of most of its words. Where they do not tell, `default`, or else English."""
    if default is None and text.isascii():  # No other language has a word in it.
        return language("en")
    candidates = [default, *all_languages()] if default else all_languages()
    return max(candidates, key=lambda each: each.weight_in(text))


def other_languages_in(text: str, own: Language) -> list[Language]:
    return [each for each in all_languages() if each.code != own.code and each.weight_in(text)]


def sentences_by_language(text: str, expected: Language) -> Iterator[tuple[int, int, Language]]:
    """Where each sentence starts and ends, and the language that it is in."""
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


# MERGED identifiers: Names, dates and IDs in a sentence, which make it unfit for any other patient's report.
def has_identifier(sentence: str, language: Language | None = None) -> bool:
    """Errs towards yes, but cannot know a bare surname: this is no de-identification."""
    languages = [language, *other_languages_in(sentence, language)] if language else all_languages()
    return any(
        each.phrasebook.search("identifier", sentence) or each.phrasebook.search("told", sentence)
        for each in languages
    )
