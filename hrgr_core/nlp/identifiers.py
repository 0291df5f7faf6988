"""Names, dates and IDs in a sentence, which make it unfit for any other patient's report."""

from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import all_languages, other_languages_in


def has_identifier(sentence: str, language: Language | None = None) -> bool:
    """Errs towards yes, but cannot know a bare surname: this is no de-identification."""
    languages = [language, *other_languages_in(sentence, language)] if language else all_languages()
    return any(
        each.phrasebook.search("identifier", sentence) or each.phrasebook.search("told", sentence)
        for each in languages
    )
