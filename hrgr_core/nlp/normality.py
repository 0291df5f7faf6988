"""Tells the abnormal statements of a sentence from those that are plainly normal."""

from hrgr_core.nlp.findings import (
    ABNORMALITIES,
    ANATOMY,
    CARRIERS,
    DEGREES,
    PLACES,
    QUALIFIERS,
    QUALITIES,
    findings_named,
    site_catalogue,
)
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.mentions import is_normal
from hrgr_core.nlp.statements import Assertion, Statement

NEUTRAL = ANATOMY | PLACES | {"redacted", "otherwise"}
UNCHANGED = frozenset({"compared", "stable"})
_BESIDE_NORMAL = NEUTRAL | QUALITIES | QUALIFIERS | {"interstitial", "engorged"}
_BEFORE_A_NOUN = NEUTRAL | QUALIFIERS | DEGREES | CARRIERS | {"compared", "new", "old", "chronic"}
_OUTLINES = frozenset({"heart", "mediastinum", "hilum", "vessels", "bone", "chest"})


def abnormal(sentence: str, language: Language) -> frozenset[Statement]:
    """Return the statements that are not plainly normal, whether or not the lexicon knows them."""
    parsed = language.parse(sentence)
    named = {mention.concepts for mention in parsed.mentions if mention.status != Assertion.ABSENT}
    if not parsed.meaning:  # "There is a change."
        return frozenset({Statement(Assertion.PRESENT, frozenset(language.words(sentence)))})
    denies_harm = any(_denies_harm(statement) for statement in parsed.meaning)
    return frozenset(
        Statement(s.status, s.concepts - {"otherwise"})
        for s in parsed.meaning
        if s.concepts in named or not _is_plainly_normal(s, language, denies_harm=denies_harm)
    )


def _denies_harm(statement: Statement) -> bool:
    words = statement.concepts
    is_harm = findings_named(words) or words & ABNORMALITIES or words == {"acute"}
    return statement.status == Assertion.ABSENT and bool(is_harm)


def _is_plainly_normal(statement: Statement, language: Language, *, denies_harm: bool) -> bool:
    """Return whether it is good news. A denial is only if of harm, unlike "no gastric bubble"."""
    words = statement.concepts
    if statement.status == Assertion.ABSENT:
        if not is_normal(statement) or words & {"gone", "mimic"}:
            return False
        if _denies_harm(statement):
            known = words & (language.lexicon.vocabulary | language.phrasebook.ordinary_words)
            return all(map(language.is_modifier, words - known - site_catalogue().concepts))
        # The "cardiac" of "no cardiac or pulmonary disease"
        return denies_harm and words - language.phrasebook.ordinary_words <= _BEFORE_A_NOUN
    if is_normal(statement):  # Any other word beside "normal" may be an abnormality.
        if "heart" in words:  # A cardiothoracic ratio
            words = frozenset(word for word in words if not word[0].isdigit())
        return words - language.phrasebook.ordinary_words <= _BESIDE_NORMAL
    return statement.status == Assertion.PRESENT and UNCHANGED <= words <= UNCHANGED | _OUTLINES
