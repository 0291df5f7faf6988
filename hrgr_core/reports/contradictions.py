"""Findings that a report both states and denies."""

from collections.abc import Iterator, Sequence
from functools import cache

from hrgr_core.names import finding_label
from hrgr_core.nlp.findings import (
    COMPARISONS,
    PLACES,
    SIDES,
    denied_by_normal,
    reassured_by_normal,
)
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.mentions import Mention
from hrgr_core.nlp.statements import Assertion
from hrgr_core.reports.claims import Claims, first_sources
from hrgr_core.reports.problems import Problem, ProblemKind, Sentence
from hrgr_core.reports.sides import is_other_side, sided_mentions
from hrgr_core.translation import tr

# A denial with one of these words is no narrower than without it.
_IDLE = SIDES | {"focal", "lung", "airspace", "chest", "device"}
_IDLE |= {"definite", "significant", "probable"}
_SLIGHT = frozenset({"minimal", "mild", "small", "borderline"})
# Findings for which one word is as good as another: "enlarged heart" and "cardiomegaly".
_ONE_THING = frozenset({"cardiomegaly", "atelectasis", "granuloma", "low_volumes"})
_WORDS_FOR_ONE_THING = frozenset(
    {"heart", "enlarged", "atelectasis", "granuloma", "calcified", "hypoinflated"}
)
_AIRSPACE = frozenset({"consolidation", "airspace_disease", "infiltrate", "pneumonia"})
_IN_THE_LUNG = denied_by_normal("lung") | reassured_by_normal("lung")
_LIKE_AIRSPACE = _AIRSPACE | {"airspace", "patchy", "confluent", "whiteout"}
_DISPENSABLE = _IDLE | COMPARISONS | _WORDS_FOR_ONE_THING | _AIRSPACE | {"opacity"}
_BESIDE_A_NORMAL_OUTLINE = frozenset({"borderline", "calcified", "atherosclerosis"})


def contradictions(
    sentences: Sequence[Sentence], language: Language | None = None
) -> Iterator[Problem]:
    """Each points at the denial, which is more often the sentence left over from a draft.

    `language` has no effect: each sentence carries its own.
    """
    claims = _claims(sentences)

    @cache
    def clashes_with(denial: Mention, excepts: bool) -> dict[str, list[Sentence]]:
        return first_sources(
            (claim.finding, source)
            for source, claim, sides in claims.holding(_needed_by(denial))
            if _rules_out(denial, claim, sides)
            and not (excepts and claim.finding in _IN_THE_LUNG)  # "No other infiltrates or masses"
        )

    for sentence in sentences:
        clashes: dict[str, Sentence] = {}
        for denial in _denials(sentence):
            for finding, sources in clashes_with(denial, sentence.reading.excepts).items():
                if source := next((each for each in sources if each is not sentence), None):
                    clashes.setdefault(finding, source)
        clashes |= dict.fromkeys(_denied_in_one_breath(sentence), sentence)
        for finding, source in clashes.items():
            message = tr("{0} is denied here, but the report also says “{1}”")
            if source is sentence:
                message = tr("{0} is both stated and denied in this sentence.")
            message = message.format(finding_label(finding), source.text)
            yield sentence.problem(ProblemKind.CONTRADICTION, message, finding, source)


def _claims(sentences: Sequence[Sentence]) -> Claims[tuple[Sentence, Mention, frozenset[str]]]:
    """Each with its sentence and its sides."""
    return Claims(
        ((sentence, claim, sides), claim.concepts | {claim.finding})
        for sentence in sentences
        for claim, sides in sided_mentions(sentence)
        if claim.status != Assertion.ABSENT and "history" not in claim.concepts
    )


def _denials(sentence: Sentence) -> list[Mention]:
    return [mention for mention in sentence.reading.mentions if mention.status == Assertion.ABSENT]


def _denied_in_one_breath(sentence: Sentence) -> list[str]:
    """Only by name: "clear lungs with a basal opacity" makes an exception, as people do."""
    stated = [each for each in sentence.reading.mentions if each.status == Assertion.PRESENT]
    claims = Claims((claim, claim.concepts | {claim.finding}) for claim in stated)
    return [
        claim.finding
        for denial in _denials(sentence)
        if not (denial.implied or "otherwise" in denial.concepts)
        for claim in claims.holding(_needed_by(denial))
        if _rules_out(denial, claim, claim.sides)
    ]


def _needed_by(denial: Mention) -> frozenset[str]:
    """What every claim holds that `_rules_out` finds against the denial."""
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
    denied = denial.concepts - _IDLE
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
