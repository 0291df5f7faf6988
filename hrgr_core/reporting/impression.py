"""An impression made of the findings' own words, so that it can state nothing new."""

from hrgr_core.reporting.critical import critical_in
from hrgr_core.text.catalogue import ANATOMY, COMPARISONS, FINDINGS, PLACES, QUALIFIERS, QUALITIES
from hrgr_core.text.language import Language
from hrgr_core.text.reading import Reading, is_normal
from hrgr_core.text.statements import Statement, Status

# What a normal statement may hold. Any other word beside "normal" may be an abnormality.
_ORDINARY = ANATOMY | PLACES | QUALITIES | QUALIFIERS | {"interstitial", "redacted", "ordinary"}
_UNREMARKABLE = ANATOMY | PLACES | COMPARISONS | {"upper_normal", "lower_normal", "redacted"}
_LONG_STANDING = frozenset({"old", "healed", "chronic"})
# What the lexicon does not know may be grave, so it goes before the everyday findings.
_RANK_OF_UNKNOWN = FINDINGS.index("cardiomegaly") + 0.5
_RANK_OF_LONG_STANDING = FINDINGS.index("scarring")


def suggest_impression(findings_text: str, language: Language) -> str:
    """The abnormal sentences, shortened and most important first. Empty for empty findings."""
    passages = _passages(findings_text, language)
    abnormal = [p for p in passages if any(_abnormal(language.read(s)) for s in p)]
    if not abnormal:
        return _normal_impression([s for passage in passages for s in passage], language)
    abnormal.sort(key=lambda passage: min(_rank(language.read(s)) for s in passage))
    lines: list[str] = []
    said: set[frozenset[Statement]] = set()
    for first, *following in abnormal:
        content = _abnormal(language.read(first))
        if following or content not in said:
            lines += [_shortened(first, language), *map(language.tidy, following)]
        said.add(content)
    return language.join(lines)


def _passages(text: str, language: Language) -> list[list[str]]:
    """Each sentence, with those that go on about it: "It measures 8 mm."."""
    passages: list[list[str]] = []
    for sentence in language.sentences(text):
        if language.phrasebook.search("about_the_study", sentence):
            continue
        if passages and language.phrasebook.search("refers_back", sentence):
            passages[-1].append(sentence)
        else:
            passages.append([sentence])
    return passages


def _normal_impression(sentences: list[str], language: Language) -> str:
    """Findings that pass over the lungs, or one of them, are no ground for a normal chest."""
    cleared = [
        frozenset().union(*(mention.sides for mention in reading.mentions))
        for reading in map(language.read, sentences)
        if "opacity" in reading.vouched_for
    ]
    if any(len(sides & {"left", "right"}) != 1 for sides in cleared) or len(set(cleared)) > 1:
        return language.phrasebook.wordings["normal_impression"]
    return language.join(map(language.tidy, sentences))


def _abnormal(reading: Reading) -> frozenset[Statement]:
    """All that is not plainly normal, whether or not the lexicon knows it."""
    named = {mention.concepts for mention in reading.mentions if mention.status != Status.ABSENT}
    return frozenset(
        Statement(s.status, s.concepts - {"otherwise"})
        for s in reading.meaning
        if s.concepts in named
        or not is_normal(s)
        or (s.status == Status.PRESENT and not s.concepts <= _ORDINARY)
    )


def _rank(reading: Reading) -> float:
    if critical_in(reading):
        return min(map(FINDINGS.index, reading.stated), default=0) / len(FINDINGS) - 1
    ranks: list[float] = [
        max(FINDINGS.index(m.finding), _RANK_OF_LONG_STANDING * bool(m.concepts & _LONG_STANDING))
        for m in reading.mentions
        if m.status != Status.ABSENT
    ]
    words = frozenset().union(*(statement.concepts for statement in _abnormal(reading)))
    if ranks or words <= _UNREMARKABLE:
        return min(ranks, default=len(FINDINGS))
    return _RANK_OF_LONG_STANDING if words & _LONG_STANDING else _RANK_OF_UNKNOWN


def _shortened(sentence: str, language: Language) -> str:
    """The shortest run of clauses that is read as saying the same of what is abnormal."""
    reading = language.read(sentence)
    breaks = language.phrasebook.spans("clause_break", sentence)
    starts, ends = [0, *(end for _, end in breaks)], [*(start for start, _ in breaks), None]
    cuts = [sentence[start:end] for index, start in enumerate(starts) for end in ends[index:]]

    def is_faithful(cut: str) -> bool:
        shorter = language.read(cut)
        return _abnormal(shorter) == _abnormal(reading) and shorter.denied <= reading.denied

    # Only what is normal is cut away, since a clause of mere filler words may still be needed.
    if not _abnormal(reading) or len(_abnormal(reading)) == len(reading.meaning):
        cuts = [sentence]
    shortest = min(filter(is_faithful, cuts), key=len)
    bare = language.phrasebook.remove("padding", shortest)
    return language.tidy(bare if is_faithful(bare) else shortest)
