"""Splits a report that comes as one text into its sections, and limits how long those may be.

The limits are for new text. What a workspace has stored opens whole, however long it is.
"""

import re
from collections import defaultdict
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from hrgr_core.nlp.chinese.script import HAN, without_stray_spaces
from hrgr_core.nlp.findings import (
    ANATOMY,
    DEGREES,
    DEVICES,
    FINDING_CONCEPTS,
    OUTSIDE_THE_CHEST,
    PLACES,
    site_catalogue,
)
from hrgr_core.nlp.headings import headed_parts
from hrgr_core.nlp.labeller import without_headings
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.lexicon import Cue

# A few words that start a line or a sentence, and end with a colon, a dash or the line; or that
# stand anywhere in 【】.
_CANDIDATE = re.compile(
    r"(?:^|(?<=[.。;；:：])|(?<=  )|(?=【))[ \t\u3000*#_]*"
    r"(?:\d[.)、] ?|[一二三四五六]、|[(（][一二三四五六\d][)）])?"
    rf"(?:(?P<bracket>[【〖［]|\[(?=\w*[{HAN}])) ?)?"
    r"(?P<name>[^\W\d_](?:[^\W\d_]|[/&,()'-]|(?<=\w)\u3000| (?! )){0,40}?)"
    r"[ \t\u3000*_]*"
    r"(?:(?P<colon>(?(bracket)(?:[:：]?[】〗］\]][:：]?)|[:：]))[*_]*|\r?$|(?<= )[-–—](?= ))",
    re.MULTILINE,
)
_OF_THE_BODY = (
    ANATOMY | PLACES | DEGREES | FINDING_CONCEPTS | DEVICES | OUTSIDE_THE_CHEST | set(Cue)
)
_OF_THE_BODY |= {"otherwise", "ctr", "chest_wall", "hemithorax", "clavicle", "sternum", "fissure"}
_MOST_WORDS = 4
_WORD = re.compile(r"[^\W_]+")
_UNKNOWN = ""
_JOINER = re.compile(r" ?[/&,] ?| and |及|与|和")
_REPORT_SECTIONS = ("findings", "impression")
MAX_SECTION_CHARACTERS = 20_000
"""The limit of a section or an addendum in the editor: about seven pages."""
MAX_REPORT_CHARACTERS = 100_000
"""The limit of a whole report that comes as one text, or from a collection."""


@dataclass(frozen=True)
class SplitReport:
    """A report's text, by section."""

    sections: dict[str, str]
    """Those found of "findings", "impression", "indication", "technique" and "comparison"."""
    unknown_headings: tuple[str, ...]
    """The headings whose text is in no section, as it could be a history or another report."""
    set_aside: tuple[str, ...] = ()
    """Each of those headings with its text, as written."""


def split_report(text: str, language: Language) -> SplitReport:
    """Split a report at its headings.

    Text before the first heading is the findings, unless those have a heading of their own.
    """
    text = _with_lines_before_headings(text, language)
    headings = [
        (match, section)
        for match in _CANDIDATE.finditer(text)
        if (section := _section(match, language)) is not None
    ]
    starts = [*(match.start() for match, _ in headings), len(text)]
    parts, set_aside = defaultdict(list), []
    for (match, section), end in zip(headings, starts[1:], strict=True):
        parts[section].append(text[match.end() : end].strip())
        if section == _UNKNOWN:
            set_aside.append(text[match.start() : end].strip())
    if "findings" not in parts and (opening := text[: starts[0]].strip()):
        parts["findings"].append(opening)
    return SplitReport(
        {name: "\n".join(filter(None, each)) for name, each in parts.items() if name != _UNKNOWN},
        tuple(match["name"] for match, section in headings if section == _UNKNOWN),
        tuple(set_aside),
    )


def findings_as_sentences(text: str, language: Language) -> str:
    """Return the findings of a report or of its findings section, without any heading.

    Findings in a layout are taken whole, since its headings may be any words at all.
    """
    parts, known = headed_parts(text), language.phrasebook.headings
    is_laid_out = (
        bool(parts)
        and parts[0].start == 0
        and any(_names_the_body(part.title, language) for part in parts)
        and all(known.get(part.title.lower(), "findings") == "findings" for part in parts)
    )
    findings = text if is_laid_out else split_report(text, language).sections.get("findings", "")
    return without_headings(findings, language)


def _with_lines_before_headings(text: str, language: Language) -> str:
    """Put back the line breaks that an export dropped: "the lungs are clear IMPRESSION: normal"."""
    headings = language.phrasebook.headings.items()
    names = [name for name, section in headings if section in _REPORT_SECTIONS]
    spellings = "|".join(re.escape(s) for name in names for s in (name.upper(), name.title()))
    before = rf"(\b(?!and )[a-z]+[?)]?(?= )|[{HAN}，？）])[ \u3000]|(，)"
    return re.sub(rf"(?:{before})(?=(?:{spellings}) ?[:：])", "\\1\\2\n", text)


def _section(match: re.Match[str], language: Language) -> str | None:
    """Return the section that a candidate heading begins.

    It is None for what is no heading, or only a subheading such as "Lungs: clear".
    """
    phrasebook = language.phrasebook
    name = without_stray_spaces(" ".join(match["name"].lower().split()))
    before = match.string[match.string.rfind("\n", 0, match.start()) + 1 : match.start()]
    if not match["colon"] and before.strip():
        return None
    if section := phrasebook.headings.get(name) or _joined_section(name, language):
        return _UNKNOWN if section in ("other", "administrative") else section
    if phrasebook.search("subheading", name) or _names_the_body(match["name"], language):
        return None
    known = list(phrasebook.headings)
    if process.extractOne(name, known, scorer=fuzz.ratio, score_cutoff=phrasebook.heading_likeness):
        return _UNKNOWN
    words = max(len(_WORD.findall(name)), language.word_count(name))
    looks_like_one = words <= _MOST_WORDS or (match["name"].isupper() and name.isascii())
    return _UNKNOWN if match["colon"] and looks_like_one else None


def _joined_section(name: str, language: Language) -> str | None:
    """Return the section of a double heading. "Findings and impression" counts as the findings."""
    sections = [language.phrasebook.headings.get(part) for part in _JOINER.split(name)]
    if None in sections:
        return None
    return next((each for each in _REPORT_SECTIONS if each in sections), sections[0])


def _names_the_body(name: str, language: Language) -> bool:
    """Return whether the candidate names anatomy or a finding, and so is part of the report."""
    concepts = set(language.lexicon.concepts(name)) - language.phrasebook.ordinary_words
    if concepts - site_catalogue().concepts <= _OF_THE_BODY:
        return True
    parsed = language.parse(name)  # "Patchy opacity: likely pneumonia"
    return bool(parsed.stated) and not parsed.compares and not (name.isupper() and name.isascii())
