"""Suggesting an impression. It is made of the findings' own words, so it can state nothing new."""

from collections.abc import Sequence

from hrgr_core.nlp.findings import (
    ANATOMY,
    COMPARISONS,
    FINDINGS,
    PLACES,
    ROUTINELY_DESCRIBED,
    SIDES,
    concepts_naming,
    findings_named,
)
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.nlp.normality import NEUTRAL, UNCHANGED, abnormal
from hrgr_core.nlp.statements import Assertion, Statement
from hrgr_core.reports.rules import CRITICAL, UNLISTED, critical_in

_BORDERLINE = frozenset({"upper_normal", "lower_normal"})
_LONG_STANDING = frozenset({"old", "healed", "chronic"})
_RANK_OF_LONG_STANDING = FINDINGS.index("scarring")
_INCIDENTAL = frozenset(FINDINGS[_RANK_OF_LONG_STANDING:])
_HARMLESS = NEUTRAL | UNCHANGED | _LONG_STANDING | concepts_naming(_INCIDENTAL)
_HARMLESS |= {"minimal", "mild", "moderate", "small"}
# What the lexicon does not know may be grave, so it goes before the everyday findings.
_RANK_OF_UNKNOWN = FINDINGS.index("cardiomegaly") - 0.5
_MOST_BREAKS = 8


def suggest_impression(findings_text: str, language: Language) -> str:
    """Return the abnormal sentences, shortened and most important first, or "" for no text."""
    passages = _passages(findings_text, language)
    sentences = [sentence for passage in passages for sentence in passage]
    lines = []
    if all(_is_incidental_sentence(sentence, language) for sentence in sentences):
        lines += _all_clear(list(map(language.parse, sentences)), language)
    notable = [passage for passage in passages if _is_notable(passage, language)]
    notable.sort(key=lambda passage: min(_rank(sentence, language) for sentence in passage))
    said: set[frozenset[Statement]] = set()
    for first, *following in notable:
        content = abnormal(first, language)
        if following or content not in said:
            own = language_of(first, language)
            lines += [_shortened(first, own), *map(own.normalise, following)]
        said.add(content)
    return language.join(lines or map(language.normalise, sentences))


def _passages(text: str, language: Language) -> list[list[str]]:
    """Group each sentence with those that go on about it, such as "It measures 8 mm."."""
    search = language.phrasebook.search
    passages: list[list[str]] = []
    last_notable: list[str] = []
    for sentence in language.units(text):
        if search("about_the_study", sentence) or _is_subheading(sentence, language):
            continue
        passage = passages[-1] if passages and search("refers_back", sentence) else []
        if search("sums_up", sentence):
            passage = last_notable
        if not passage:
            passages.append(passage := [])
        passage.append(sentence)
        if abnormal(sentence, language):
            last_notable = passage
    return passages


def _is_subheading(sentence: str, language: Language) -> bool:
    """Return whether it only names anatomy, as "Lungs:" does, without a side or a finding."""
    said = language.parse(sentence).meaning
    return sentence.endswith(":") and all(each.concepts <= ANATOMY for each in said)


def _is_notable(passage: Sequence[str], language: Language) -> bool:
    return any(abnormal(sentence, language) for sentence in passage)


def _all_clear(parses: Sequence[ParsedSentence], language: Language) -> list[str]:
    """Return the normal impression for the organs described, if the findings clear both lungs."""
    cleared: set[str] = set()
    for parsed in parses:
        words = frozenset().union(*(statement.concepts for statement in parsed.meaning))
        if "opacity" in parsed.assumed_absent and words.isdisjoint(PLACES - SIDES | {"gone"}):
            cleared |= words & {"left", "right"} or {"left", "right"}
    if len(cleared) < 2:
        return []
    with_heart = any(s.concepts & {"heart", "chest"} for r in parses for s in r.meaning)
    return [language.phrasebook.wordings["normal_impression" if with_heart else "normal_lungs"]]


def _shortened(sentence: str, language: Language) -> str:
    """Return the shortest run of clauses that says the same about what is abnormal."""
    sentence = " ".join(sentence.split())
    parsed, content = language.parse(sentence), abnormal(sentence, language)
    breaks = language.phrasebook.spans("clause_break", sentence)[:_MOST_BREAKS]
    starts, ends = [0, *(end for _, end in breaks)], [*(start for start, _ in breaks), None]
    cuts = [sentence[start:end] for index, start in enumerate(starts) for end in ends[index:]]

    def is_faithful(cut: str) -> bool:
        return abnormal(cut, language) == content and language.parse(cut).denied <= parsed.denied

    # Only what is normal is cut away, since a clause of mere filler words may still be needed;
    # and only around a known finding: "the azygos vein and heart are normal" must keep its verb.
    if not parsed.stated or len(content) == len(parsed.meaning):
        cuts = [sentence]
    shortest = min(filter(is_faithful, cuts), key=len)
    bare = language.phrasebook.remove("padding", shortest)
    return language.normalise(bare if is_faithful(bare) else shortest)


def _is_incidental_sentence(sentence: str, language: Language) -> bool:
    """Return whether every word of it is known to leave room for "no acute abnormality"."""
    return all(_is_incidental(statement, language) for statement in abnormal(sentence, language))


def _is_incidental(statement: Statement, language: Language) -> bool:
    words = statement.concepts
    if statement.status != Assertion.PRESENT:
        return statement.status == Assertion.ABSENT and "gone" in words
    if findings := findings_named(words):
        return findings <= _INCIDENTAL and words - language.phrasebook.ordinary_words <= _HARMLESS
    return bool(words & _BORDERLINE) and words <= _BORDERLINE | NEUTRAL | UNCHANGED


def _rank(sentence: str, language: Language) -> float:
    """Return a sentence's place in the impression. The lower, the more important."""
    parsed = language.parse(sentence)
    if names := critical_in(parsed):
        first = min(map(list(CRITICAL).index, names))
        return first / len(CRITICAL) - 1
    ranks: list[float] = [
        max(FINDINGS.index(m.finding), _RANK_OF_LONG_STANDING * bool(m.concepts & _LONG_STANDING))
        for m in parsed.mentions
        if m.status != Assertion.ABSENT
    ]
    words = frozenset().union(*(statement.concepts for statement in abnormal(sentence, language)))
    if words & UNLISTED and words.isdisjoint({"gone", "hypothetical"}):
        ranks.append(_RANK_OF_UNKNOWN)
    if ranks:
        return min(ranks)
    if any(language.phrasebook.search(kind, sentence) for kind in ("advice", "told", "limitation")):
        return len(FINDINGS) + 1
    if words <= _BORDERLINE | NEUTRAL | COMPARISONS:
        return len(FINDINGS)
    is_minor = words & (_LONG_STANDING | ROUTINELY_DESCRIBED | {"gone"})
    return _RANK_OF_LONG_STANDING if is_minor else _RANK_OF_UNKNOWN
