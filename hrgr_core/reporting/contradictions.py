"""Findings that a report both states and denies."""

from collections.abc import Iterator, Sequence

from hrgr_core.reporting.problems import Problem, ProblemKind, Sentence
from hrgr_core.reporting.sides import sides_of, spelt_out
from hrgr_core.text.catalogue import ANATOMY, PLACES, SIDES
from hrgr_core.text.language import Language
from hrgr_core.text.reading import Mention
from hrgr_core.text.statements import Status

# A denial with one of these words is no narrower than without it.
_IDLE = SIDES | {"focal", "lung", "airspace", "chest", "definite", "significant", "probable"}
_SLIGHT = frozenset({"minimal", "mild", "small", "borderline"})
# Findings for which one word is as good as another: "enlarged heart" and "cardiomegaly".
_ONE_THING = frozenset({"cardiomegaly", "atelectasis", "granuloma", "low_volumes"})
_WORDS_FOR_ONE_THING = frozenset(
    {"heart", "enlarged", "atelectasis", "granuloma", "calcified", "hypoinflated"}
)
_AIRSPACE = frozenset({"consolidation", "airspace_disease", "infiltrate", "pneumonia"})
# What "clear lungs" cannot stand beside, apart from an opacity; and what "no acute disease" cannot.
_NOT_CLEAR = frozenset({"mass", "edema"})
_ACUTE = _AIRSPACE | {"pneumothorax", "pneumoperitoneum", "edema", "effusion"}
_BESIDE_A_NORMAL_OUTLINE = frozenset({"borderline", "calcified", "atherosclerosis"})
_OLD = frozenset({"stable", "improved", "residual", "known", "chronic", "old"})


def contradictions(sentences: Sequence[Sentence], language: Language) -> Iterator[Problem]:
    """Each points at the denial, which is more often the sentence left over from a draft."""
    claims = [(s, m) for s in sentences for m in s.reading.mentions if m.status != Status.ABSENT]
    for sentence in sentences:
        clashes = {
            claim.finding: source
            for source, claim in reversed(claims)
            if source is not sentence
            and (_denies(sentence, claim, source) or _overlooks(sentence, claim, source, sentences))
        }
        clashes |= dict.fromkeys(_denied_in_one_breath(sentence), sentence)
        for finding, source in clashes.items():
            name = language.finding_name(finding)
            message = f"{name} is denied here, but the report also says “{source.text}”"
            if source is sentence:
                message = f"{name} is both stated and denied in this sentence."
            yield sentence.problem(ProblemKind.CONTRADICTION, message, finding, source)


def _denies(sentence: Sentence, claim: Mention, source: Sentence) -> bool:
    sides = sides_of(claim, source)
    return any(_rules_out(denial, claim, sides) for denial in sentence.reading.mentions)


def _denied_in_one_breath(sentence: Sentence) -> list[str]:
    """Only by name: "clear lungs with a basal opacity" makes an exception, as people do."""
    mentions = sentence.reading.mentions
    return [
        claim.finding
        for claim in mentions
        for denial in mentions
        if claim.status == Status.PRESENT
        and not denial.implied
        and _rules_out(denial, claim, spelt_out(claim.sides))
    ]


def _rules_out(denial: Mention, claim: Mention, claim_sides: frozenset[str]) -> bool:
    # A calcified nodule counts as a granuloma, but "no nodules" denies it all the same.
    same = denial.finding == claim.finding or denial.finding in claim.concepts
    if denial.status != Status.ABSENT or not same:
        return False
    denied_sides = spelt_out(denial.sides)
    if len(denied_sides) == 1 and denied_sides.isdisjoint(claim_sides):
        return False
    if "definite" in denial.concepts and claim.status == Status.UNCERTAIN:
        return False
    if "significant" in denial.concepts and claim.concepts & _SLIGHT:
        return False
    if denial.implied:
        needed = denial.concepts & (PLACES - SIDES) | denial.concepts & {"mediastinum"}
        return needed <= claim.concepts and claim.concepts.isdisjoint(_BESIDE_A_NORMAL_OUTLINE)
    denied = denial.concepts - _IDLE
    if denial.finding in _ONE_THING:
        denied -= _WORDS_FOR_ONE_THING
    elif claim.status == Status.PRESENT and claim.concepts & {"consolidation", "pneumonia"}:
        denied -= _AIRSPACE - {"pneumonia", "consolidation"} | {"opacity"}
    if claim.finding == "opacity" and not claim.concepts & (_AIRSPACE | {"airspace"}):
        streaks = "focal" in denial.concepts and claim.concepts & {"diffuse", "streaky"}
        if streaks or "airspace" in denial.concepts:
            return False
    return denied <= claim.concepts


def _overlooks(
    sentence: Sentence, claim: Mention, source: Sentence, sentences: Sequence[Sentence]
) -> bool:
    """A sweeping reassurance, such as "no acute disease", beside something grave."""
    reading = sentence.reading
    if claim.status != Status.PRESENT or reading.excepts or claim.finding in reading.denied:
        return False
    said = frozenset(c for statement in source.reading.meaning for c in statement.concepts)
    if said & _OLD:
        return False
    for statement in reading.meaning:
        words = statement.concepts
        if statement.status == Status.PRESENT and words == {"lung", "clear"}:
            in_lung = claim.concepts & ANATOMY <= {"lung"} and claim.concepts & (PLACES | {"edema"})
            if in_lung and claim.concepts & _NOT_CLEAR and claim.finding in _NOT_CLEAR:
                return True
        elif _is_all_clear(statement.status, words) and _is_acute(claim):
            # An impression that names the finding itself has not overlooked it.
            section = [s for s in sentences if s.place.section == sentence.place.section]
            return source in section or not any(claim.finding in s.reading.stated for s in section)
    return False


def _is_all_clear(status: Status, words: frozenset[str]) -> bool:
    words -= {"chest", "acute", "definite", "significant", "exam", "study", "radiograph"}
    if status == Status.ABSENT:
        return words <= {"abnormality"}
    return status == Status.PRESENT and words == {"normal"}


def _is_acute(claim: Mention) -> bool:
    return bool(claim.concepts & _ACUTE) and not {"effusion", "minimal"} <= claim.concepts
