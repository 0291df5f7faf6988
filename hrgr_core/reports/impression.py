"""An impression made of the findings' own words, so that it can state nothing new."""

from collections.abc import Sequence

from hrgr_core.nlp.findings import ANATOMY, PLACES, SIDES
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.nlp.statements import Statement
from hrgr_core.reports.importance import abnormal, is_incidental, rank

_MOST_BREAKS = 8


def suggest_impression(findings_text: str, language: Language) -> str:
    """The abnormal sentences, shortened and most important first. Empty for empty findings."""
    passages = _passages(findings_text, language)
    sentences = [sentence for passage in passages for sentence in passage]
    lines = []
    if all(is_incidental(sentence, language) for sentence in sentences):
        lines += _all_clear(list(map(language.read, sentences)), language)
    notable = [passage for passage in passages if _is_notable(passage, language)]
    notable.sort(key=lambda passage: min(rank(sentence, language) for sentence in passage))
    said: set[frozenset[Statement]] = set()
    for first, *following in notable:
        content = abnormal(first, language)
        if following or content not in said:
            own = language_of(first, language)
            lines += [_shortened(first, own), *map(own.tidy, following)]
        said.add(content)
    return language.join(lines or map(language.tidy, sentences))


def _passages(text: str, language: Language) -> list[list[str]]:
    """Each sentence, with those that go on about it: "It measures 8 mm."."""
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
    """Such as "Lungs:" on a line of its own. One with a side or a finding says something."""
    said = language.read(sentence).meaning
    return sentence.endswith(":") and all(each.concepts <= ANATOMY for each in said)


def _is_notable(passage: Sequence[str], language: Language) -> bool:
    return any(abnormal(sentence, language) for sentence in passage)


def _all_clear(readings: Sequence[ParsedSentence], language: Language) -> list[str]:
    """Only for the organs that the findings speak of, and only if they clear both lungs."""
    cleared: set[str] = set()
    for reading in readings:
        words = frozenset().union(*(statement.concepts for statement in reading.meaning))
        if "opacity" in reading.vouched_for and words.isdisjoint(PLACES - SIDES | {"gone"}):
            cleared |= words & {"left", "right"} or {"left", "right"}
    if len(cleared) < 2:
        return []
    with_heart = any(s.concepts & {"heart", "chest"} for r in readings for s in r.meaning)
    return [language.phrasebook.wordings["normal_impression" if with_heart else "normal_lungs"]]


def _shortened(sentence: str, language: Language) -> str:
    """The shortest run of clauses that is read as saying the same of what is abnormal."""
    sentence = " ".join(sentence.split())
    reading, content = language.read(sentence), abnormal(sentence, language)
    breaks = language.phrasebook.spans("clause_break", sentence)[:_MOST_BREAKS]
    starts, ends = [0, *(end for _, end in breaks)], [*(start for start, _ in breaks), None]
    cuts = [sentence[start:end] for index, start in enumerate(starts) for end in ends[index:]]

    def is_faithful(cut: str) -> bool:
        return abnormal(cut, language) == content and language.read(cut).denied <= reading.denied

    # Only what is normal is cut away, since a clause of mere filler words may still be needed;
    # and only around a known finding: "the azygos vein and heart are normal" must keep its verb.
    if not reading.stated or len(content) == len(reading.meaning):
        cuts = [sentence]
    shortest = min(filter(is_faithful, cuts), key=len)
    bare = language.phrasebook.remove("padding", shortest)
    return language.tidy(bare if is_faithful(bare) else shortest)
