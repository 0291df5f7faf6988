"""The checks for what is missing: from the impression, or in answer to indication or prior."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta

from hrgr_core.nlp.findings import NORMAL_QUALITIES, SIDES, all_findings, findings_named, importance
from hrgr_core.nlp.headings import headed_parts
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.mentions import Mention
from hrgr_core.nlp.statements import Assertion, Statement
from hrgr_core.reports.prior_findings import PriorReport, device_in, unmentioned
from hrgr_core.reports.problems import CheckedSentence, Problem, ProblemKind
from hrgr_core.reports.report import Section
from hrgr_core.reports.rules import (
    CRITICAL,
    OLD,
    QUESTIONS,
    SIGNIFICANT,
    SIGNS,
    ClinicalQuestion,
    critical_in,
    significance,
    subject_in_words,
)
from hrgr_core.translation import tr

_FOLLOWED = frozenset({"device", "nodule", "mass"})
_LASTING_DEVICES = ("port", "pacemaker", "defibrillator")
_TUBES_LAST = timedelta(days=30)
_NEWS = frozenset({"new", "worsened", "acute"})
# "4 cm from the hilum" is no size.
_SIZE = re.compile(
    r"(?<![\d.])(\d+(?:\.\d+)?)(?: ?[x×*] ?(\d+(?:\.\d+)?))?[ -]?(mm|cm|毫米|厘米)"
    r"(?! (?:from|above|below)\b|处)",
    re.IGNORECASE,
)


def empty_impression(sections: Mapping[str, str]) -> Iterator[Problem]:
    """Yield a problem if there are findings, and the impression has not one word."""
    impression = sections.get(Section.IMPRESSION, "")
    if sections.get(Section.FINDINGS, "").strip() and not any(map(str.isalpha, impression)):
        message = tr("The impression is empty.")
        yield Problem(ProblemKind.EMPTY_IMPRESSION, Section.IMPRESSION, 0, len(impression), message)


def empty_headings(findings: str) -> Iterator[Problem]:
    """Yield a problem at each heading of the findings that has nothing under it."""
    for part in headed_parts(findings):
        if part.is_empty:
            message = tr("Nothing is written under “{}”.").format(part.title)
            place = Section.FINDINGS, part.start, part.body_start
            yield Problem(ProblemKind.EMPTY_HEADING, *place, message)


def left_out_of_impression(sentences: Sequence[CheckedSentence]) -> Iterator[Problem]:
    """Yield a problem at the first sentence of the findings that states each omitted finding.

    An impression that points to the findings omits nothing, and an empty one has its own check.
    """
    summary = [each for each in sentences if each.place.section == Section.IMPRESSION]
    if not summary or any(s.language.phrasebook.search("see_findings", s.text) for s in summary):
        return
    words, raised = _dealt_with(summary), set()
    covered = _covered_by(summary, words)
    for sentence in sentences:
        if sentence.place.section != Section.FINDINGS:
            continue
        large = [
            name
            for name in _large_in(sentence)
            if words.isdisjoint({name, *SIGNIFICANT[name].large_named_by})
        ]
        for name in [*large, *(each for each in _significant_in(sentence) if each not in covered)]:
            if name not in raised:
                raised.add(name)
                message = tr("The impression leaves out this finding: {}.")
                message = message.format(subject_in_words(name))
                finding = name if name in all_findings() else None
                yield sentence.problem(ProblemKind.OMISSION, message, finding)


def unanswered_indication(
    indication: str, sentences: Sequence[CheckedSentence], language: Language
) -> Iterator[Problem]:
    """Yield a problem for each thing that the indication asks about, and the report passes over."""
    own = language_of(indication, language)
    said = [statement for sentence in sentences for statement in sentence.parsed.statements]
    mentions = [mention for sentence in sentences for mention in sentence.parsed.mentions]
    raised = set()
    for start, end, name in _asked_in(indication, own) if sentences else ():
        if name == "device":
            is_answered = any(_describes_device(each) for each in sentences)
        else:
            is_answered = _is_answered(QUESTIONS[name], said, mentions)
        if not is_answered and name not in raised:
            raised.add(name)
            message = tr("The report does not answer the indication's question: {}.")
            message = message.format(subject_in_words(name))
            finding = name if name in all_findings() else None
            yield Problem(ProblemKind.UNANSWERED, Section.INDICATION, start, end, message, finding)


def unanswered_prior(
    prior: PriorReport,
    today: date | None,
    sentences: Sequence[CheckedSentence],
    end: int,
    language: Language,
) -> Iterator[Problem]:
    """Yield a problem, at `end` of the findings, for each device, nodule or mass passed over.

    "No nodule" does not say what became of one, and a draft writes it without knowing the prior.
    """
    answers = [
        each
        for each in sentences
        if each.parsed.stated & _FOLLOWED or _compares(each) or device_in(each.parsed)
    ]
    text = "\n".join(each.text for each in answers)
    stated = frozenset().union(*(each.parsed.stated for each in answers))
    # "Lines and tubes are unchanged" speaks for all of them.
    covers_devices = any(
        _describes_device(each) and _compares(each) and not device_in(each.parsed)
        for each in answers
    )
    is_recent = today is None or today - prior.date <= _TUBES_LAST
    raised = set()
    for each in unmentioned(prior, text, language):
        finding = min(each.parsed.stated & _FOLLOWED, key=importance, default=None)
        if finding is None or each.name in raised:
            continue
        if finding == "device":
            is_expected = is_recent or (each.device and each.device.key in _LASTING_DEVICES)
            is_due = is_expected and not covers_devices and (each.device or finding not in stated)
        else:
            words = frozenset().union(*(s.concepts for s in each.parsed.statements))
            has_changed_class = stated & {"nodule", "mass"} - {finding}
            is_due = words.isdisjoint(SIGNIFICANT[finding].explained_by) and not has_changed_class
        if is_due:
            raised.add(each.name)
            message = tr(
                "The prior report describes this, and this one does not say what became of it: {}."
            ).format(each.name)
            yield Problem(ProblemKind.UNANSWERED, Section.FINDINGS, end, end, message, finding)


def _compares(sentence: CheckedSentence) -> bool:
    search = sentence.language.phrasebook.search
    return sentence.parsed.compares or bool(search("comparison", sentence.text))


def _asked_in(indication: str, language: Language) -> Iterator[tuple[int, int, str]]:
    """Yield where each question is, and the name of what it asks about."""
    phrasebook = language.phrasebook
    for start, end in phrasebook.spans("asks", indication):
        words = _subjects(phrasebook.remove("background", indication[start:end]), language)
        yield from ((start, end, name) for name, q in QUESTIONS.items() if q.asked_by & words)
    for start, end in phrasebook.spans("asks_position", indication):
        clause = indication[start:end]
        is_background = phrasebook.search("not_for_position", clause)
        if not is_background and "device" in _subjects(clause, language):
            yield start, end, "device"


def _subjects(question: str, language: Language) -> frozenset[str]:
    """Return the concepts and findings of a question, which "evaluate for" makes hypothetical."""
    asked = [each.concepts - {"hypothetical"} for each in language.parse(question).statements]
    return frozenset().union(*asked, *map(findings_named, asked))


def _describes_device(sentence: CheckedSentence) -> bool:
    """Return whether it speaks of a device. A layout's "Lines and tubes: None." does not."""
    body = re.split("[:：]", sentence.text)[-1].strip()
    is_default = sentence.language.phrasebook.search("nothing", body)
    return not is_default and any(each.finding == "device" for each in sentence.parsed.mentions)


def _is_answered(
    question: ClinicalQuestion, said: Sequence[Statement], mentions: Sequence[Mention]
) -> bool:
    if any(each.finding in question.answered_by for each in mentions):
        return True
    for each in said:
        is_absent = each.status == Assertion.ABSENT
        calls_normal = each.concepts & ({"abnormality"} if is_absent else NORMAL_QUALITIES)
        if each.concepts & question.answered_by or (
            calls_normal and each.concepts & question.parts
        ):
            return True
    return False


def _dealt_with(summary: Sequence[CheckedSentence]) -> set[str]:
    """Return the findings that an impression deals with, and all the concepts that it states."""
    findings = {
        mention.finding
        for sentence in summary
        for mention in sentence.parsed.mentions
        # What it denies outright is a contradiction, which has its own check.
        if mention.status != Assertion.ABSENT
        or not (mention.implied or mention.partial or mention.sides)
    }
    return findings.union(*(concepts for sentence in summary for concepts in _stated(sentence)))


def _covered_by(summary: Sequence[CheckedSentence], words: set[str]) -> set[str]:
    """Return the significant findings, signs and critical findings that an impression covers."""
    stated = [concepts for sentence in summary for concepts in _stated(sentence)]
    covered = words & {*all_findings()}
    covered |= {name for name, each in (SIGNIFICANT | SIGNS).items() if each.named_by & words}
    covered |= {each.critical for name, each in SIGNIFICANT.items() if name in covered}
    return covered | {
        name
        for name, rules in CRITICAL.items()
        if any(rule.fits(concepts) for rule in rules for concepts in stated)
    }


def _stated(sentence: CheckedSentence) -> list[frozenset[str]]:
    return [each.concepts for each in sentence.parsed.statements if each.status != Assertion.ABSENT]


def _significant_in(sentence: CheckedSentence) -> list[str]:
    """Return its significant findings and signs, then the critical ones that those leave over."""
    said = _stated(sentence)
    words = frozenset().union(*said)
    is_old = any(concepts & OLD and not findings_named(concepts) for concepts in said)
    mentions = sentence.parsed.mentions
    names = [each.finding for each in mentions if _is_significant(each, words, is_old=is_old)]
    accounted = {SIGNIFICANT[name].critical for name in names if name in SIGNIFICANT}
    if words.isdisjoint(OLD) or words & _NEWS:
        sure = [s.concepts for s in sentence.parsed.statements if s.status == Assertion.PRESENT]
        names += [
            n for n, sign in SIGNS.items() if any(r.fits(c) for r in sign.rules for c in sure)
        ]
    return names + [name for name in critical_in(sentence.parsed) if name not in accounted]


def _is_significant(mention: Mention, words: frozenset[str], *, is_old: bool) -> bool:
    """Return whether the impression must name this mention's finding.

    `words` are its sentence's. `is_old` says that a clause without a finding calls it old.
    """
    significant = significance(mention.finding)
    if significant is None or mention.status == Assertion.ABSENT:
        return False
    if words & significant.explained_by:
        return False
    if significant.critical:
        return True
    if (is_old or mention.concepts & OLD) and not mention.concepts & _NEWS:
        return False
    is_sure = mention.status == Assertion.PRESENT
    rules = significant.rules if is_sure else significant.rules_if_uncertain
    return any(rule.fits(mention.concepts) for rule in rules)


def _large_in(sentence: CheckedSentence) -> list[str]:
    """Return the findings that it measures at a size which matters however old they are.

    Only a benign word of the finding's own clause excuses it, or one that interprets it.
    """
    sizes = [
        max(float(first), float(second or 0)) * (10 if unit[0] in "cC厘" else 1)
        for first, second, unit in _SIZE.findall(sentence.text)
    ]
    # In "a 20 mm nodule on the right and a granuloma on the left", the granuloma is another thing.
    interpreting = [each for each in _stated(sentence) if each.isdisjoint(SIDES)]
    return [
        each.finding
        for each in sentence.parsed.mentions
        if each.status != Assertion.ABSENT
        and (rule := SIGNIFICANT.get(each.finding))
        and max(sizes, default=0) >= rule.always_from_mm
        and rule.explained_by.isdisjoint(each.concepts.union(*interpreting))
    ]
