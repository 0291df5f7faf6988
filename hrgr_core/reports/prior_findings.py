"""What a prior's report says, as single findings that are fit to be carried into today's report.

Each is reworded without its measurements, dates and comparisons, which were true only on the
prior's day. The patterns for that are in lexicons/follow-up.toml.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, lru_cache

from hrgr_core.nlp.findings import ANATOMY, DEGREES, PLACES, site_catalogue
from hrgr_core.nlp.headings import LABEL, without_idle_heading
from hrgr_core.nlp.labeller import without_headings
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import (
    all_languages,
    has_identifier,
    language_of,
    sentences_by_language,
)
from hrgr_core.nlp.lexicon import LEXICONS
from hrgr_core.nlp.mentions import Mention, ParsedSentence
from hrgr_core.nlp.normality import abnormal
from hrgr_core.nlp.statements import Assertion
from hrgr_core.reports.devices import Device, device_named, is_misplaced, with_side
from hrgr_core.reports.editing import parse_wording
from hrgr_core.reports.rules import UNLISTED

_DATA = tomllib.loads((LEXICONS / "follow-up.toml").read_text(encoding="utf-8"))
_STOPS = " .。;；,，"
_BOTH_SIDES = frozenset({"left", "right"})
_NEED_NO_PLACE = frozenset({"device", "cardiomegaly", "edema", "low_volumes", "surgical_changes"})


@dataclass(frozen=True)
class PriorReport:
    """The signed report of an earlier study that is surely of the same patient."""

    study_id: int
    date: date
    findings: str
    impression: str = ""
    addenda: tuple[str, ...] = ()
    """The oldest first."""

    @property
    def is_disowned(self) -> bool:
        """Return whether an addendum says that the report is void, or is another patient's."""
        patterns = [pattern("wrong_patient", each) for each in all_languages()]
        return any(each.search(addendum) for each in patterns for addendum in self.addenda)


@dataclass(frozen=True)
class Subject:
    """What a statement is about: a finding, a kind of device or another abnormality."""

    kind: str
    sides: frozenset[str] = frozenset()
    """Left, right or both. It is empty if the statement names none."""

    def overlaps(self, other: "Subject") -> bool:
        is_apart = self.sides and other.sides and self.sides.isdisjoint(other.sides)
        return self.kind == other.kind and not is_apart


@dataclass(frozen=True)
class PriorFinding:
    """One finding, device or normal statement of a prior's report."""

    original: str
    """The prior's own words."""
    wording: str
    """The sentence for today's report. It is empty if none could be made safely."""
    language: Language
    is_normal: bool = False

    @property
    def parsed(self) -> ParsedSentence:
        return parse_wording(self.wording, self.language)

    @property
    def device(self) -> Device | None:
        return device_in(self.parsed)

    @property
    def name(self) -> str:
        """Return a short name, such as "right chest tube"."""
        return names_in(self.parsed, self.language) or self.wording.rstrip(_STOPS)


@lru_cache(maxsize=8)
def prior_findings(prior: PriorReport, language: Language) -> tuple[PriorFinding, ...]:
    """Return what a prior's report says once its addenda are applied, without what had gone.

    A finding that only the impression states is included. A sentence in another language than
    `language` is replaced by the names of its findings.
    """
    if prior.is_disowned:
        return ()
    clauses = list(_clauses(prior.findings, language))
    for clause in _clauses(prior.impression, language):
        known = [subject for each in clauses for subject in subjects_of(each.parsed)]
        stated = subjects_of(clause.parsed)
        is_summary = any(each.parsed.stated >= clause.parsed.stated for each in clauses) and all(
            each.kind == "device" for each in stated
        )
        if stated and not is_summary and not any(a.overlaps(b) for a in stated for b in known):
            clauses.append(clause)
    for addendum in prior.addenda:
        clauses = _amended(clauses, list(_clauses(addendum, language)))
    found = [each for clause in clauses if (each := _reworded(clause, language))]
    return tuple({each.wording or each.original: each for each in found}.values())


def unmentioned(prior: PriorReport, text: str, language: Language) -> list[PriorFinding]:
    """Return the prior's findings and devices that the text neither states nor denies by name."""
    parses = [own.parse(text[a:b]) for a, b, own in sentences_by_language(text, language)]
    said = [each for parsed in parses for each in subjects_of(parsed, with_denied=True)]
    return [
        each
        for each in prior_findings(prior, language)
        if (own := subjects_of(each.parsed)) and not any(a.overlaps(b) for a in own for b in said)
    ]


def subjects_of(parsed: ParsedSentence, *, with_denied: bool = False) -> list[Subject]:
    """Return what a sentence states, and with `with_denied` also what it denies by name."""
    subjects = [
        _subject(each)
        for each in parsed.mentions
        if not each.implied and (with_denied or each.status != Assertion.ABSENT)
    ]
    return subjects + [
        Subject(kind, each.concepts & _BOTH_SIDES)
        for each in parsed.statements
        if with_denied or each.status != Assertion.ABSENT
        for kind in sorted(each.concepts & UNLISTED)
    ]


def device_in(parsed: ParsedSentence) -> Device | None:
    """Return the first device of the catalogue that a sentence mentions."""
    named = (device_named(each.concepts) for each in parsed.mentions if each.finding == "device")
    return next(filter(None, named), None)


def names_in(parsed: ParsedSentence, language: Language) -> str:
    """Return the names of the findings and devices that a sentence states, with their sides."""
    stated = (each for each in parsed.mentions if each.status != Assertion.ABSENT)
    return language.phrasebook.listed(list(dict.fromkeys(_name(m, language) for m in stated)))


def wording(name: str, language: Language) -> str:
    """Return one of the language's wordings for a follow-up."""
    return str(_DATA[language.code]["wordings"][name])


@cache
def pattern(name: str, language: Language) -> re.Pattern[str]:
    """Return one of the language's patterns for a follow-up."""
    return re.compile(_DATA[language.code]["patterns"][name], re.IGNORECASE)


def as_sentence(text: str, language: Language) -> str:
    """Return the text with its capital and its full stop."""
    return language.normalise(text[:1].upper() + text[1:].rstrip(_STOPS))


def rewritten(text: str, language: Language) -> str:
    """Return the text without its full stop, its dates and its words of comparison."""
    text = text.rstrip(_STOPS)
    for old, new in _DATA[language.code]["rewrites"].items():
        text = re.sub(old, new, text, flags=re.IGNORECASE).strip(_STOPS)
    return text


@dataclass(frozen=True)
class _Clause:
    text: str
    language: Language
    doubts_side: bool = False
    """Whether an addendum corrects a side without saying whose."""

    @property
    def parsed(self) -> ParsedSentence:
        return self.language.parse(self.text)


def _clauses(text: str, language: Language) -> Iterator[_Clause]:
    """Yield the clauses that stand alone. "Its tip is in the stomach." joins the one before."""
    last: _Clause | None = None
    text = without_headings(text, language_of(text, language))
    for start, end, own in sentences_by_language(text, language):
        sentence = without_idle_heading(text[start:end], own.lexicon.concepts)
        search, parsed = own.phrasebook.search, own.parse(sentence)
        if not parsed.stated and any(search(k, sentence) for k in ("told", "about_the_study")):
            continue
        described = own.phrasebook.remove("advice", sentence)
        if subjects_of(own.parse(described)) == subjects_of(parsed) or not parsed.stated:
            sentence = described
        if not (sentence := sentence.strip(_STOPS)):
            continue
        goes_on = search("refers_back", sentence) or search("about_a_device", sentence)
        if last and goes_on and parsed.stated <= last.parsed.stated and not parsed.denied:
            rest = sentence[:1].lower() + sentence[1:]
            last = _Clause(wording("continues", own).format(first=last.text, rest=rest), own)
            continue
        for piece in _cut(sentence, own):
            if last:
                yield last
            last = _Clause(piece, own)
    if last:
        yield last


def _cut(sentence: str, language: Language) -> list[str]:
    """Cut a sentence wherever both parts stand alone, and together say what it said."""

    def claims(*texts: str) -> set[tuple[Subject, Assertion]]:
        return {(_subject(m), m.status) for text in texts for m in language.parse(text).mentions}

    for gap in pattern("cut", language).finditer(sentence):
        first, rest = sentence[: gap.start()], sentence[gap.end() :]
        before, after = language.parse(first), language.parse(rest)
        stands_alone = after.is_normal or any(
            each.finding in _NEED_NO_PLACE or each.concepts & (PLACES | DEGREES)
            for each in after.mentions
        )
        if (
            (before.mentions or before.is_normal)
            and stands_alone
            and not pattern("leans_back", language).search(rest)
            and claims(first, rest) == claims(sentence)
            and is_misplaced(language.parse(sentence)) == any(map(is_misplaced, (before, after)))
        ):
            return [first, *_cut(rest, language)]
    return [sentence]


def _amended(clauses: Sequence[_Clause], addendum: Iterable[_Clause]) -> list[_Clause]:
    """Let each clause of an addendum replace what the report said on the same subject."""
    kept, added = list(clauses), []
    for new in addendum:
        about = subjects_of(new.parsed, with_denied=True)
        stated = {each.kind for each in subjects_of(new.parsed)}
        if not about and pattern("side", new.language).search(new.text):
            kept = [replace(each, doubts_side=True) for each in kept]
        if not pattern("adds", new.language).search(new.text):
            # A finding that is restated on the other side has had its side corrected.
            about = [Subject(each.kind) if each.kind in stated else each for each in about]
            kept = [rest for each in kept for rest in _without(each, about)]
        kept = [each for each in kept if not each.parsed.assumed_absent & new.parsed.stated]
        if about:
            added.append(new)
    return kept + added


def _without(clause: _Clause, overturned: Sequence[Subject]) -> list[_Clause]:
    """Return what is left of a clause once some subjects are taken out of it."""
    own = subjects_of(clause.parsed)
    if not any(a.overlaps(b) for a in own for b in overturned):
        return [clause]
    left = []
    for mention in (each for each in clause.parsed.mentions if each.status != Assertion.ABSENT):
        subject = _subject(mention)
        hits = [each for each in overturned if each.overlaps(subject)]
        sides = subject.sides.difference(*(each.sides or _BOTH_SIDES for each in hits))
        if sides or not hits:
            name = _described(replace(mention, sides=sides), clause.language)
            left.append(replace(clause, text=name))
    return left


def _reworded(clause: _Clause, language: Language) -> PriorFinding | None:
    """Return the clause as it can be carried, or None if it says nothing of today."""
    own, old = clause.language, clause.parsed
    text, is_foreign = rewritten(clause.text, own), own.code != language.code
    if not subjects_of(old):
        is_gone = any("gone" in each.concepts for each in old.statements)
        is_of_the_day = own.phrasebook.search("limitation", text) or not text
        if is_gone or is_of_the_day or own.phrasebook.search("no_prior", clause.text):
            return None
        if not abnormal(clause.text, own):
            is_fit = own.parse(text).is_normal and not (is_foreign or _is_dated(text, own))
            is_fit = is_fit and not any(map(str.isdigit, text))
            return PriorFinding(clause.text, as_sentence(text, own), own, True) if is_fit else None
        if all(each.concepts <= ANATOMY | PLACES for each in own.parse(text).statements):
            return None  # It only compared: "The lungs are unchanged."
    text = _without_lengths(text, own)
    new = parse_wording(text, own)
    is_faithful = (
        set(subjects_of(new)) == set(subjects_of(old))
        and not new.assumed_absent - new.stated
        and (is_misplaced(new) == is_misplaced(old) or "[#" in text)
    )
    if is_foreign or not is_faithful or _is_dated(text, own):
        stated = (each for each in old.mentions if each.status != Assertion.ABSENT)
        text = language.phrasebook.listed(
            list(dict.fromkeys(_described(each, language) for each in stated))
        )
    if clause.doubts_side:
        text = pattern("side", language).sub(wording("either_side", language), text)
    return PriorFinding(clause.text, text and as_sentence(text, language), language)


def _without_lengths(text: str, language: Language) -> str:
    """Make an empty field of each length. A well-placed device only loses its distance."""
    length, parsed = pattern("length", language), language.parse(text)
    if parsed.stated == {"device"} and not is_misplaced(parsed):
        bare = " ".join(length.sub("", text).split())
        if pattern("direction", language).search(bare):
            return bare
    return length.sub(lambda m: "[# cm]" if m["unit"][0] in "cC厘" else "[# mm]", text)


def _is_dated(text: str, language: Language) -> bool:
    """Return whether it still has a comparison, a figure, a date or a name of the prior's day."""
    parsed = parse_wording(text, language)
    return bool(
        parsed.compares
        or language.phrasebook.search("comparison", text)
        or has_identifier(text, language)
        or LABEL.match(text)  # It would become a heading.
        or pattern("other_figure", language).search(text)
        or ("device" in parsed.stated and pattern("event", language).search(text))
    )


def _subject(mention: Mention) -> Subject:
    sides = _BOTH_SIDES if "bilateral" in mention.sides else mention.sides
    if mention.finding == "device" and (device := device_named(mention.concepts)):
        return Subject(device.key, sides if device.has_side else frozenset())
    return Subject(mention.finding, sides)


def _name(mention: Mention, language: Language) -> str:
    sides = _subject(mention).sides
    side = "bilateral" if sides == _BOTH_SIDES else min(sides, default=None)
    if mention.finding == "device" and (device := device_named(mention.concepts)):
        # Two sides may be its way in and its tip: "a left PICC in the right jugular vein".
        return device.name(language, side if len(mention.sides) == 1 else None)
    names = language.phrasebook.finding_names | _DATA[language.code]["names"]
    own = site_catalogue().by_key.get(mention.finding)
    return with_side(language.name_of(own) if own else names[mention.finding], side, language)


def _described(mention: Mention, language: Language) -> str:
    """Return a mention's name, with any doubt or wrong position."""
    name = _name(mention, language)
    if "malpositioned" in mention.concepts:
        name = wording("malpositioned", language).format(name=name)
    if mention.status == Assertion.UNCERTAIN:
        name = wording("possible", language).format(name=name)
    return name
