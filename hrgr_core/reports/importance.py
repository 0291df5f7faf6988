"""What in a sentence belongs in an impression, and how high."""

from hrgr_core.nlp.findings import (
    ABNORMALITIES,
    ANATOMY,
    CARRIERS,
    COMPARISONS,
    DEGREES,
    FINDINGS,
    PLACES,
    QUALIFIERS,
    QUALITIES,
    ROUTINELY_DESCRIBED,
    concepts_naming,
    findings_named,
)
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.mentions import is_normal
from hrgr_core.nlp.statements import Assertion, Statement
from hrgr_core.reports.critical import critical_in
from hrgr_core.reports.rules import CRITICAL, UNLISTED

_NEUTRAL = ANATOMY | PLACES | {"redacted", "otherwise"}
_UNCHANGED = frozenset({"compared", "stable"})
_BESIDE_NORMAL = _NEUTRAL | QUALITIES | QUALIFIERS | {"interstitial", "engorged"}
_BEFORE_A_NOUN = _NEUTRAL | QUALIFIERS | DEGREES | CARRIERS | {"compared", "new", "old", "chronic"}
_OUTLINES = frozenset({"heart", "mediastinum", "hilum", "vessels", "bone", "chest"})
_BORDERLINE = frozenset({"upper_normal", "lower_normal"})
_LONG_STANDING = frozenset({"old", "healed", "chronic"})
_RANK_OF_LONG_STANDING = FINDINGS.index("scarring")
_INCIDENTAL = frozenset(FINDINGS[_RANK_OF_LONG_STANDING:])
_HARMLESS = _NEUTRAL | _UNCHANGED | _LONG_STANDING | concepts_naming(_INCIDENTAL)
_HARMLESS |= {"minimal", "mild", "moderate", "small"}
# What the lexicon does not know may be grave, so it goes before the everyday findings.
_RANK_OF_UNKNOWN = FINDINGS.index("cardiomegaly") - 0.5


def abnormal(sentence: str, language: Language) -> frozenset[Statement]:
    """All that is not plainly normal, whether or not the lexicon knows it."""
    reading = language.read(sentence)
    named = {mention.concepts for mention in reading.mentions if mention.status != Assertion.ABSENT}
    if not reading.meaning:  # "There is a change."
        return frozenset({Statement(Assertion.PRESENT, frozenset(language.words(sentence)))})
    denies_harm = any(_denies_harm(statement) for statement in reading.meaning)
    return frozenset(
        Statement(s.status, s.concepts - {"otherwise"})
        for s in reading.meaning
        if s.concepts in named or not _is_plainly_normal(s, language, denies_harm=denies_harm)
    )


def _denies_harm(statement: Statement) -> bool:
    words = statement.concepts
    is_harm = findings_named(words) or words & ABNORMALITIES or words == {"acute"}
    return statement.status == Assertion.ABSENT and bool(is_harm)


def _is_plainly_normal(statement: Statement, language: Language, *, denies_harm: bool) -> bool:
    """A denial is good news only if it is of something harmful: "no gastric bubble" is not."""
    words = statement.concepts
    if statement.status == Assertion.ABSENT:
        if not is_normal(statement) or words & {"gone", "mimic"}:
            return False
        if _denies_harm(statement):
            known = words & (language.lexicon.vocabulary | language.phrasebook.ordinary_words)
            return all(map(language.is_modifier, words - known))
        # The "cardiac" of "no cardiac or pulmonary disease"
        return denies_harm and words - language.phrasebook.ordinary_words <= _BEFORE_A_NOUN
    if is_normal(statement):  # Any other word beside "normal" may be an abnormality.
        if "heart" in words:  # A cardiothoracic ratio
            words = frozenset(word for word in words if not word[0].isdigit())
        return words - language.phrasebook.ordinary_words <= _BESIDE_NORMAL
    return statement.status == Assertion.PRESENT and _UNCHANGED <= words <= _UNCHANGED | _OUTLINES


def is_incidental(sentence: str, language: Language) -> bool:
    """Every word of it is known to leave room for "no acute abnormality"."""
    return all(_is_incidental(statement, language) for statement in abnormal(sentence, language))


def _is_incidental(statement: Statement, language: Language) -> bool:
    words = statement.concepts
    if statement.status != Assertion.PRESENT:
        return statement.status == Assertion.ABSENT and "gone" in words
    if findings := findings_named(words):
        return findings <= _INCIDENTAL and words - language.phrasebook.ordinary_words <= _HARMLESS
    return bool(words & _BORDERLINE) and words <= _BORDERLINE | _NEUTRAL | _UNCHANGED


def rank(sentence: str, language: Language) -> float:
    """The lower, the more important."""
    reading = language.read(sentence)
    if names := critical_in(reading):
        first = min(map(list(CRITICAL).index, names))
        return first / len(CRITICAL) - 1
    ranks: list[float] = [
        max(FINDINGS.index(m.finding), _RANK_OF_LONG_STANDING * bool(m.concepts & _LONG_STANDING))
        for m in reading.mentions
        if m.status != Assertion.ABSENT
    ]
    words = frozenset().union(*(statement.concepts for statement in abnormal(sentence, language)))
    if words & UNLISTED and words.isdisjoint({"gone", "hypothetical"}):
        ranks.append(_RANK_OF_UNKNOWN)
    if ranks:
        return min(ranks)
    if any(language.phrasebook.search(kind, sentence) for kind in ("advice", "told", "limitation")):
        return len(FINDINGS) + 1
    if words <= _BORDERLINE | _NEUTRAL | COMPARISONS:
        return len(FINDINGS)
    is_minor = words & (_LONG_STANDING | ROUTINELY_DESCRIBED | {"gone"})
    return _RANK_OF_LONG_STANDING if is_minor else _RANK_OF_UNKNOWN
