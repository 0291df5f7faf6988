"""Sentences that contradict each other: a finding both stated and denied, or two opposites."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cache
from typing import Generic, NamedTuple, TypeVar

from hrgr_core.names import finding_label
from hrgr_core.nlp.findings import (
    COMPARISONS,
    NORMAL_QUALITIES,
    PLACES,
    SIDES,
    Rule,
    denied_by_normal,
    findings_named,
    importance,
    reassured_by_normal,
    site_catalogue,
)
from hrgr_core.nlp.mentions import Mention
from hrgr_core.nlp.statements import Assertion, Statement
from hrgr_core.reports.problems import CheckedSentence, Problem, ProblemKind
from hrgr_core.reports.rules import OLD, OPPOSITES, UNLISTED, Opposites
from hrgr_core.reports.sides import is_other_side, sided_mentions
from hrgr_core.translation import tr

_Claim = TypeVar("_Claim")
_Finding = TypeVar("_Finding", bound=str | None)
# A denial with one of these words is no narrower than without it.
_IGNORED_IN_DENIALS = SIDES | {"focal", "lung", "airspace", "chest", "device"}
_IGNORED_IN_DENIALS |= {"definite", "significant", "probable"}
_SLIGHT = frozenset({"minimal", "mild", "small", "borderline"})
# Findings for which one word is as good as another: "enlarged heart" and "cardiomegaly".
_ONE_THING = frozenset({"cardiomegaly", "atelectasis", "granuloma", "low_volumes"})
_WORDS_FOR_ONE_THING = frozenset(
    {"heart", "enlarged", "atelectasis", "granuloma", "calcified", "hypoinflated"}
)
_AIRSPACE = frozenset({"consolidation", "airspace_disease", "infiltrate", "pneumonia"})
_LIKE_AIRSPACE = _AIRSPACE | {"airspace", "patchy", "confluent", "whiteout"}
_DISPENSABLE = _IGNORED_IN_DENIALS | COMPARISONS | _WORDS_FOR_ONE_THING | _AIRSPACE | {"opacity"}
_BESIDE_A_NORMAL_OUTLINE = frozenset({"borderline", "calcified", "atherosclerosis"})
_IGNORED_IN_OPPOSITES = SIDES | {"definite", "significant", "radiograph"}


def contradictions(sentences: Sequence[CheckedSentence]) -> list[Problem]:
    """Return one problem for each contradicted sentence and finding, in the report's order."""
    found: dict[tuple[str, int, str | None], Problem] = {}
    for problem in (*_denied_findings(sentences), *_opposites(sentences)):
        found.setdefault((problem.section, problem.start, problem.finding), problem)
    return sorted(found.values(), key=lambda problem: (problem.section, problem.start))


class _ClaimIndex(Generic[_Claim]):
    """What a report asserts, by concept, so that a denial need not be compared with all of it."""

    def __init__(self, claims: Iterable[tuple[_Claim, Set[str]]]) -> None:
        """Index the claims, each given with its concepts, in the report's order."""
        self._all: list[_Claim] = []
        self._by_concept: dict[str, list[_Claim]] = defaultdict(list)
        for claim, concepts in claims:
            self._all.append(claim)
            for concept in concepts:
                self._by_concept[concept].append(claim)

    def containing(self, concepts: Set[str]) -> Sequence[_Claim]:
        """Return all the claims that have every one of the concepts, and perhaps some others."""
        return min((self._by_concept[concept] for concept in concepts), key=len, default=self._all)


def _first_sources(
    clashes: Iterable[tuple[_Finding, CheckedSentence]],
) -> dict[_Finding, list[CheckedSentence]]:
    """Return the first two sentences for each finding, since one may be the denial's own."""
    sources: dict[_Finding, list[CheckedSentence]] = {}
    for finding, source in clashes:
        known = sources.setdefault(finding, [])
        if len(known) < 2 and not (known and known[0] is source):
            known.append(source)
    return sources


def _denied_findings(sentences: Sequence[CheckedSentence]) -> Iterator[Problem]:
    """Yield a problem at each denial of a stated finding, as denials are left over from drafts."""
    claims = _claims(sentences)
    in_the_lung = denied_by_normal("lung") | reassured_by_normal("lung")

    @cache
    def clashes_with(denial: Mention, excepts: bool) -> dict[str, list[CheckedSentence]]:
        return _first_sources(
            (claim.finding, source)
            for source, claim, sides in claims.containing(_needed_by(denial))
            if _rules_out(denial, claim, sides)
            and not (excepts and claim.finding in in_the_lung)  # "No other infiltrates or masses"
        )

    for sentence in sentences:
        clashes: dict[str, CheckedSentence] = {}
        for denial in _denials(sentence):
            for finding, sources in clashes_with(denial, sentence.parsed.excepts).items():
                if source := next((each for each in sources if each is not sentence), None):
                    clashes.setdefault(finding, source)
        clashes |= dict.fromkeys(_denied_in_same_sentence(sentence), sentence)
        for finding, source in clashes.items():
            message = tr("{0} is denied here, but the report also says “{1}”")
            if source is sentence:
                message = tr("{0} is both stated and denied in this sentence.")
            message = message.format(finding_label(finding), source.text)
            yield sentence.problem(ProblemKind.CONTRADICTION, message, finding, source)


def _claims(
    sentences: Sequence[CheckedSentence],
) -> _ClaimIndex[tuple[CheckedSentence, Mention, frozenset[str]]]:
    """Index what the sentences state, each claim with its sentence and its sides."""
    return _ClaimIndex(
        ((sentence, claim, sides), claim.concepts | {claim.finding})
        for sentence in sentences
        for claim, sides in sided_mentions(sentence)
        if claim.status != Assertion.ABSENT and "history" not in claim.concepts
    )


def _denials(sentence: CheckedSentence) -> list[Mention]:
    return [mention for mention in sentence.parsed.mentions if mention.status == Assertion.ABSENT]


def _denied_in_same_sentence(sentence: CheckedSentence) -> list[str]:
    """Return the findings that it states and also denies by name.

    An implied denial does not count: "clear lungs with a basal opacity" makes an exception.
    """
    stated = [each for each in sentence.parsed.mentions if each.status == Assertion.PRESENT]
    claims = _ClaimIndex((claim, claim.concepts | {claim.finding}) for claim in stated)
    return [
        claim.finding
        for denial in _denials(sentence)
        if not (denial.implied or "otherwise" in denial.concepts)
        for claim in claims.containing(_needed_by(denial))
        if _rules_out(denial, claim, claim.sides)
    ]


def _needed_by(denial: Mention) -> frozenset[str]:
    """Return the concepts that a claim must have for `_rules_out` to hold against it."""
    return (frozenset() if denial.implied else denial.concepts - _DISPENSABLE) | {denial.finding}


def _rules_out(denial: Mention, claim: Mention, claim_sides: frozenset[str]) -> bool:
    # A calcified nodule counts as a granuloma, but "no nodules" denies it all the same.
    same = denial.finding == claim.finding or denial.finding in claim.concepts
    if denial.status != Assertion.ABSENT or not same:
        return False
    if is_other_side(denial.sides, claim_sides):
        return False
    if "definite" in denial.concepts and claim.status == Assertion.UNCERTAIN:
        return False
    if "significant" in denial.concepts and claim.concepts & _SLIGHT:
        return False
    if denial.implied:
        if "acute" in denial.concepts and claim.finding == "opacity":
            return False  # Most opacities are not acute; the opposites hold those that are.
        needed = denial.concepts & (PLACES - SIDES) | denial.concepts & {"mediastinum"}
        return needed <= claim.concepts and claim.concepts.isdisjoint(_BESIDE_A_NORMAL_OUTLINE)
    denied = denial.concepts - _IGNORED_IN_DENIALS
    if denied & {"gone", "residual"}:
        denied -= COMPARISONS
    if denial.finding in _ONE_THING:
        denied -= _WORDS_FOR_ONE_THING
    elif claim.status == Assertion.PRESENT and claim.concepts & {"consolidation", "pneumonia"}:
        denied -= _AIRSPACE - {"pneumonia"} | {"opacity"}  # Consolidation has other causes.
    if claim.finding == "opacity" and not claim.concepts & _LIKE_AIRSPACE:
        streaks = "focal" in denial.concepts and claim.concepts & {"diffuse", "streaky"}
        if streaks or "airspace" in denial.concepts:
            return False
    return denied <= claim.concepts


def _opposites(sentences: Sequence[CheckedSentence]) -> Iterator[Problem]:
    """Yield a problem at each reassurance, such as "the bones are intact" beside a fracture."""
    clashes_with = cache(_Assertions(sentences).clashes_with)
    for sentence in sentences:
        said = sentence.parsed.statements
        if sentence.parsed.excepts:
            continue
        if len(said) > 1:  # A bare "normal" is about the whole study only if it stands alone.
            said = tuple(each for each in said if each.concepts != {"normal"})
        for statement in said:
            for finding, sources in clashes_with(statement, sentence.place.section).items():
                if source := next((each for each in sources if each is not sentence), None):
                    message = tr("This does not fit with “{}”").format(source.text)
                    yield sentence.problem(ProblemKind.CONTRADICTION, message, finding, source)


def _site_opposites(said: Statement) -> Iterator[Opposites]:
    """Yield the site's own findings that do not fit with calling a whole part normal."""
    parts = said.concepts - NORMAL_QUALITIES
    if said.status == Assertion.PRESENT and len(parts) == 1 and parts != said.concepts:
        for finding in site_catalogue().in_use:
            if finding.key in reassured_by_normal(min(parts)):
                against = (Rule.parse(finding.concept),)
                yield Opposites(frozenset({said}), against, False, False)


class _Assertion(NamedTuple):
    source: CheckedSentence
    concepts: frozenset[str]
    is_old: bool
    """Whether any word of its sentence calls it old."""


class _Assertions:
    def __init__(self, sentences: Sequence[CheckedSentence]) -> None:
        claims = []
        self._stated: dict[str, set[str]] = defaultdict(set)
        self._stated_as_old: dict[str, set[str]] = defaultdict(set)
        """Both map a section to its findings."""
        for source in sentences:
            parsed, section = source.parsed, source.place.section
            is_old = any(statement.concepts & OLD for statement in parsed.statements)
            self._stated[section] |= parsed.stated
            if is_old:
                self._stated_as_old[section] |= parsed.stated
            claims += [
                _Assertion(source, each.concepts, is_old)
                for each in parsed.statements
                if each.status == Assertion.PRESENT
                and each.concepts.isdisjoint({"history", "unseen"})
            ]
        self._claims = _ClaimIndex((claim, claim.concepts) for claim in claims)

    def clashes_with(
        self, said: Statement, section: str
    ) -> dict[str | None, list[CheckedSentence]]:
        return _first_sources(
            (min(findings_named(claim.concepts), key=importance, default=None), claim.source)
            for claim in self._against(
                Statement(said.status, said.concepts - _IGNORED_IN_OPPOSITES), section
            )
            if not is_other_side(said.concepts, claim.concepts)
        )

    def _against(self, bare: Statement, section: str) -> list[_Assertion]:
        if bare.status == Assertion.ABSENT and bare.concepts & UNLISTED:
            rule = Rule(bare.concepts, frozenset({"hypothetical"}))
            return [
                each for each in self._claims.containing(rule.needed) if rule.fits(each.concepts)
            ]
        pairs = [pair for pair in (*OPPOSITES, *_site_opposites(bare)) if bare in pair.says]
        return [
            claim
            for claim in (self._claims.containing(frozenset()) if pairs else ())
            if any(self._contradicts(claim, pair, section) for pair in pairs)
        ]

    def _contradicts(self, claim: _Assertion, pair: Opposites, section: str) -> bool:
        if not any(rule.fits(claim.concepts) for rule in pair.against):
            return False
        findings = findings_named(claim.concepts)
        if pair.unless_named_beside and findings & self._stated[section]:
            return False
        return pair.even_if_old or not (claim.is_old or findings & self._stated_as_old[section])
