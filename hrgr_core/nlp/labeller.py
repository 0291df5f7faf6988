"""The labeller, which finds the assertion status of each finding in a whole report.

Sentences that refer to one another are parsed together, as a passage. "There is a pneumothorax. It
is on the left." is one passage. Under "Shoulder:", a later "No fracture." is about the shoulder
alone.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from hrgr_core.nlp.finding_words import letters, spellings
from hrgr_core.nlp.findings import (
    ANATOMY,
    OUTSIDE_THE_CHEST,
    SIDES,
    SiteCatalogue,
    all_findings,
    site_catalogue,
)
from hrgr_core.nlp.headings import headed_parts
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import all_languages, sentences_by_language
from hrgr_core.nlp.lexicon import LEXICONS
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.nlp.statements import Assertion

_WEAKEST_FIRST = (Assertion.ABSENT, Assertion.UNCERTAIN, Assertion.PRESENT)
_LABEL = re.compile(r"([^:：]{1,40})[:：]")
_BLANK_LINE = re.compile(r"\n\s*\n")
_BESIDE_A_PART = SIDES | {"radiograph", "view", "joint", "spine", "x", "ray", "bone"}
_MOST_WORDS_IN_A_PREDICATE = 4
_MOST_FOLLOWING = 4  # Sentences after the first, so that the work stays linear.


def label_report(text: str, language: Language) -> dict[str, Assertion]:
    """Return the status of each finding that the text mentions.

    A finding that is both asserted and negated counts as present.
    """
    return label_sections([text], language)


def label_sections(sections: Iterable[str], language: Language) -> dict[str, Assertion]:
    """Label several texts as one report. A sentence in another language is parsed in that one."""
    labels: dict[str, Assertion] = {}
    for passage in (each for text in sections for each in passages(text, language)):
        for mention in passage.parsed.mentions:
            earlier = labels.get(mention.finding, Assertion.ABSENT)
            labels[mention.finding] = max(earlier, mention.status, key=_WEAKEST_FIRST.index)
    return {finding: labels[finding] for finding in all_findings() if finding in labels}


def stated_findings(text: str, language: Language) -> frozenset[str]:
    """Return the findings that the text asserts or suspects."""
    return frozenset().union(*(passage.parsed.stated for passage in passages(text, language)))


def labeller_version() -> str:
    """Return a text that changes with the built-in rules, and with the site's findings."""
    own = [(each.key, each.all_words, each.anatomy) for each in site_catalogue().in_use]
    return hashlib.sha256(f"{built_in_version()}{own}".encode()).hexdigest()[:12]


@cache
def built_in_version() -> str:
    """Return a hash of the lexicons and the parser's source, which no one can forget to change."""
    files = [*LEXICONS.iterdir(), *Path(__file__).parent.rglob("*.py")]
    # Stations on Windows and on Linux must agree, whatever Git did to the ends of lines.
    contents = sorted(file.read_bytes().replace(b"\r", b"") for file in files if file.is_file())
    return hashlib.sha256(b"".join(contents)).hexdigest()[:12]


def may_name_site_finding(text: str) -> bool:
    """Return False if the text holds no word of a site's finding. It is quicker than parsing."""
    if not (words := _spellings_of_site_words(site_catalogue())):
        return False
    for language in all_languages()[: 1 if text.isascii() else None]:
        spelt = letters(language.lexicon.stems(text))
        if any(word in spelt for word in words[language.code]):
            return True
    return False


@lru_cache(maxsize=1)
def _spellings_of_site_words(site: SiteCatalogue) -> dict[str, list[str]]:
    words = [word for finding in site.in_use for word in finding.all_words]
    languages = all_languages() if words else []
    return {
        each.code: [spelt for word in words for spelt in spellings(each.lexicon.stems(word))]
        for each in languages
    }


def without_headings(text: str, language: Language) -> str:
    """Return headed findings as plain sentences that say the same. Prose stays as it is."""
    if not (parts := headed_parts(text)):
        return text
    sentences = language.sentences(text[: parts[0].start])
    for part in parts:
        first, *others = language.sentences(text[part.body_start : part.end]) or [""]
        whole = with_heading_as_subject(part.title, first, language) if first else ""
        # "LINES AND TUBES: None." makes no sentence, and to say nothing means the same.
        said = language.parse(whole).statements
        is_bare_denial = whole != first and all(each.status == Assertion.ABSENT for each in said)
        sentences += others if is_bare_denial or not first else [whole, *others]
    return language.join(map(language.normalise, sentences))


def with_heading_as_subject(title: str, sentence: str, language: Language) -> str:
    """Return a sentence that can stand without its heading: "Enlarged." as "Heart enlarged."."""

    def gist(parsed: ParsedSentence) -> object:
        sides = {side for each in parsed.statements for side in each.concepts & SIDES}
        parts = {topic for topic in parsed.topics if topic.startswith("part:")}
        return parsed.stated, parsed.assumed_absent, sides, parts, parsed.is_normal

    gap, alone = language.join(["", ""]), language.parse(sentence)
    meant = gist(language.parse(f"{title}: {sentence}"))
    if gist(alone) == meant and alone.statements:
        return sentence
    subject, predicate = title.capitalize(), sentence[:1].lower() + sentence[1:]
    is_short = len(sentence.split()) <= _MOST_WORDS_IN_A_PREDICATE
    if is_short and gist(language.parse(plain := subject + gap + predicate)) == meant:
        return plain
    return subject + (": " if gap else "：") + predicate


@dataclass(frozen=True)
class Passage:
    """One or more consecutive units of a text that are parsed together."""

    start: int
    end: int
    """Like `start`, an offset in code points."""
    language: Language
    parsed: ParsedSentence


def passages(text: str, expected: Language) -> list[Passage]:
    """Split the text into passages, each parsed in the language that it is in."""
    found: list[Passage] = []
    heading, heads_lines, followers = "", False, 0
    for start, end, own in _units(text, expected):
        unit = text[start:end]
        parsed, last = own.parse(unit), found[-1] if found else None
        gap = text[last.end : start] if last else ""
        if label := _LABEL.match(unit):
            heading = label[0] if _is_outside_the_chest(label[1], own) else ""
            heads_lines = not unit[label.end() :].partition("\n")[0].strip()
        elif _BLANK_LINE.search(gap) or ("\n" in gap and not heads_lines):
            heading = ""
        elif heading and "fracture" in parsed.denied:
            parsed = own.parse(f"{heading} {unit}")
        passage = Passage(start, end, own, parsed)
        if last and followers < _MOST_FOLLOWING and (both := _joined(last, passage, text)):
            found[-1], followers = both, followers + 1
        else:
            found.append(passage)
            followers = 0
    return found


def _units(text: str, expected: Language) -> Iterator[tuple[int, int, Language]]:
    """Yield each unit's span and language, without a final comma, which a quote should omit."""
    for offset, stop, own in sentences_by_language(text, expected):
        sentence = text[offset:stop]
        spans = own.unit_spans(sentence)
        if len(spans) < 2:
            yield offset, stop, own
            continue
        for start, end in spans:
            yield offset + start, offset + start + len(sentence[start:end].rstrip(",，")), own


def _is_outside_the_chest(label: str, language: Language) -> bool:
    named = set(language.lexicon.concepts(label))
    return bool(named & OUTSIDE_THE_CHEST) and named <= OUTSIDE_THE_CHEST | _BESIDE_A_PART


def _joined(first: Passage, second: Passage, text: str) -> Passage | None:
    """Return the two as one, if the second has no finding of its own and is about the first."""
    language = first.language
    if second.parsed.mentions or not first.parsed.mentions or second.language is not language:
        return None
    stated = first.parsed.stated
    patterns = ["refers_back", "answer", *["about_a_device"] * ("device" in stated)]
    unit = text[second.start : second.end]
    if unit.endswith((":", "：")):
        return None
    refers = bool(stated) and any(language.phrasebook.search(each, unit) for each in patterns)
    if not refers and any(each.concepts & ANATOMY for each in second.parsed.meaning):
        return None
    parsed = language.parse(text[first.start : second.end])
    # "No effusion on the left. There is one on the right."
    is_one = refers or parsed.stated - stated
    return Passage(first.start, second.end, language, parsed) if is_one else None
