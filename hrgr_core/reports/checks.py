"""The checks of a report's text before signing, for its sections or for one whole text."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from hrgr_core.names import finding_label, findings_in_words
from hrgr_core.nlp.findings import importance
from hrgr_core.nlp.labeller import passages
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of, other_languages_in
from hrgr_core.nlp.sections import split_report
from hrgr_core.reports.contradictions import contradictions
from hrgr_core.reports.critical import CriticalRecord, critical_problems
from hrgr_core.reports.fields import fields_in
from hrgr_core.reports.impression import suggest_impression
from hrgr_core.reports.omissions import (
    empty_headings,
    empty_impression,
    left_out_of_impression,
    unanswered_indication,
    unanswered_prior,
)
from hrgr_core.reports.prior_findings import PriorReport
from hrgr_core.reports.problems import CheckedSentence, Problem, ProblemKind, parse_sections
from hrgr_core.reports.report import Section
from hrgr_core.reports.rules import critical_in
from hrgr_core.reports.sides import side_errors
from hrgr_core.translation import mark, tr

_CHANGE_OF_SCRIPT = re.compile(r"(?<=[A-Za-z])(?=[^\x00-\u024f])|(?<=[^\x00-\u024f])(?=[A-Za-z])")
_WORDS_OF_OTHER_SEX = {
    "M": ("female_only", mark("“{}” does not fit a patient who is recorded as male.")),
    "F": ("male_only", mark("“{}” does not fit a patient who is recorded as female.")),
}
_WHOLE_TEXT = "text"
_NOTES = "notes"


def check_report(
    sections: Mapping[str, str],
    language: Language,
    *,
    has_prior: bool = False,
    sex: str = "",
    likely: Collection[str] = (),
    calls: CriticalRecord | None = None,
) -> list[Problem]:
    """Return the problems in a report's text, the gravest first.

    `sections` holds the text of "findings" and "impression". Any others, such as "comparison",
    are searched for unfilled fields and for a record of who was told, and "indication" for its
    questions. `sex` is "F", "M" or anything else for unknown; `likely` is the draft's likely
    findings; `calls` is what is on record of its critical results. A sentence in another language
    than `language` is checked in its own, and pointed out.
    """
    sentences = parse_sections(sections, language)
    problems = [
        *unfilled_fields(sections),
        *contradictions(sentences),
        *side_errors(sentences),
        *_impossible_places(sentences),
        *left_out_of_impression(sentences),
        *unanswered_indication(sections.get(Section.INDICATION, ""), sentences, language),
        *_likely_denied(sentences, likely),
        *_other_sex(sentences, sex),
        *_other_language(sentences, language),
    ]
    problems += critical_problems(sections, calls or CriticalRecord())
    if not (has_prior or _names_a_prior(sections.get(Section.COMPARISON, ""), language)):
        problems += _comparisons(sentences)
    return sorted(problems, key=lambda problem: list(ProblemKind).index(problem.kind))


def contradictions_in(sections: Mapping[str, str], language: Language) -> list[Problem]:
    """Return only the contradictions, which is quick enough to do after every key."""
    return contradictions(parse_sections(sections, language))


def unfilled_fields(sections: Mapping[str, str]) -> Iterator[Problem]:
    """Yield a problem for each field that is not filled in."""
    for section, text in sections.items():
        for field in fields_in(text):
            message = tr("The field {} is not filled in.").format(text[field.start : field.end])
            if field.heard:
                unsure = tr("“{}” was not heard clearly. Confirm or correct it.")
                message = unsure.format(field.heard)
            yield Problem(ProblemKind.UNFILLED_FIELD, section, field.start, field.end, message)


@dataclass(frozen=True)
class Proofreading:
    """The result of checking a report that came as one text."""

    problems: list[tuple[Problem, str]]
    """Each problem with the words that it points at, the gravest first."""
    impression: str
    """The impression that the findings suggest."""
    written_findings: str
    written_impression: str


def proofread(text: str, language: Language, *, sex: str = "", prior: str = "") -> Proofreading:
    """Check a report, with or without headings.

    An earlier study is taken to exist, unless a comparison section says that there is none.
    The impression counts as empty only if its heading is there. `prior` is the last report's text.
    """
    sections = _split_sections(text, language)
    has_prior = not sections.get(Section.COMPARISON)
    checked = check_report(sections, language, has_prior=has_prior, sex=sex)
    problems = [
        *unfilled_fields({_WHOLE_TEXT: text}),
        *(problem for problem in checked if problem.kind is not ProblemKind.UNFILLED_FIELD),
    ]
    findings, impression = sections[Section.FINDINGS], sections.get(Section.IMPRESSION, "")
    if prior:
        last = _split_sections(prior, language_of(prior, language))
        report = PriorReport(0, date.min, last[Section.FINDINGS], last.get(Section.IMPRESSION, ""))
        problems += unanswered_prior(report, None, parse_sections(sections, language), 0, language)
    problems += empty_headings(findings)
    if Section.IMPRESSION in sections:
        problems += empty_impression(sections)
    sections[_WHOLE_TEXT] = text
    return Proofreading(
        [(each, sections[each.section][each.start : each.end]) for each in problems],
        suggest_impression(findings, language),
        findings,
        impression,
    )


def _split_sections(text: str, language: Language) -> dict[str, str]:
    """Split a text by its headings. Text under an unknown one is checked as findings."""
    report = split_report(text, language)
    findings, notes = [report.sections.get(Section.FINDINGS, "")], []
    requests = [report.sections.get(Section.INDICATION, "")]
    for heading, part in zip(report.unknown_headings, report.set_aside, strict=True):
        kind = language.phrasebook.headings.get(" ".join(heading.lower().split()))
        if language.phrasebook.search("request_heading", heading):
            requests.append(part)
        elif kind == "administrative" or (kind and not _states_anything(part, language)):
            notes.append(part)
        else:
            findings.append(part)
    # A blank line ends whatever the part before it left open.
    joined = {Section.FINDINGS: "\n\n".join(filter(None, findings)), _NOTES: "\n\n".join(notes)}
    return report.sections | joined | {Section.INDICATION: "\n".join(filter(None, requests))}


def _states_anything(text: str, language: Language) -> bool:
    parses = (passage.parsed for passage in passages(text, language))
    return any(parsed.stated or critical_in(parsed) for parsed in parses)


def _impossible_places(sentences: Sequence[CheckedSentence]) -> Iterator[Problem]:
    for sentence in sentences:
        if match := sentence.language.phrasebook.search("impossible_place", sentence.text):
            yield sentence.problem(ProblemKind.SIDE, tr("There is no “{}”.").format(match[0]))


def _likely_denied(
    sentences: Sequence[CheckedSentence], likely: Collection[str]
) -> Iterator[Problem]:
    stated = {finding for sentence in sentences for finding in sentence.parsed.stated}
    for finding in dict.fromkeys(likely):
        vouching = [s for s in sentences if finding in s.parsed.assumed_absent]
        if vouching and finding not in stated:
            sentence = max(vouching, key=lambda s: finding in s.parsed.denied)
            message = tr("{} is likely by the model's reading, but this sentence denies it.")
            message = message.format(finding_label(finding))
            yield sentence.problem(ProblemKind.LIKELY_DENIED, message, finding)


def _other_sex(sentences: Sequence[CheckedSentence], sex: str) -> Iterator[Problem]:
    if sex not in _WORDS_OF_OTHER_SEX:
        return
    pattern, message = _WORDS_OF_OTHER_SEX[sex]
    for sentence in sentences:
        search = sentence.language.phrasebook.search
        match = search(pattern, sentence.text)
        # In "Dr. Lee was told at her desk" the word is not about the patient.
        if match and not search("told", sentence.text):
            yield sentence.problem(ProblemKind.SEX, tr(message).format(match[0]))


def _names_a_prior(comparison: str, language: Language) -> bool:
    """Return whether the comparison names a prior, which the workspace need not hold."""
    phrasebook = language_of(comparison, language).phrasebook
    return any(map(str.isalnum, comparison)) and not phrasebook.search("no_prior", comparison)


def _comparisons(sentences: Sequence[CheckedSentence]) -> Iterator[Problem]:
    for sentence in sentences:
        phrasebook = sentence.language.phrasebook
        match = phrasebook.search("comparison", phrasebook.remove("advice", sentence.text))
        if match and not phrasebook.search("no_prior", sentence.text):
            message = tr("“{}” compares with an earlier study, but there is none.").format(match[0])
            yield sentence.problem(ProblemKind.NO_PRIOR, message)


def _other_language(sentences: Sequence[CheckedSentence], language: Language) -> Iterator[Problem]:
    """Yield the first foreign sentence, and each that names a finding in a foreign word."""
    if foreign := next((s for s in sentences if s.language.code != language.code), None):
        message = tr("This sentence is in {0}, but the report's language is {1}.")
        names = tr(foreign.language.name), tr(language.name)
        yield foreign.problem(ProblemKind.OTHER_LANGUAGE, message.format(*names))
    for sentence in sentences:
        if unread := _unread_findings(sentence):
            message = tr("This sentence mixes languages, so the checks could not read: {}.")
            message = message.format(findings_in_words(unread))
            yield sentence.problem(ProblemKind.OTHER_LANGUAGE, message, unread[0])


def _unread_findings(sentence: CheckedSentence) -> list[str]:
    spaced = _CHANGE_OF_SCRIPT.sub(" ", sentence.text)
    others = other_languages_in(sentence.text, sentence.language)
    named = {mention.finding for other in others for mention in other.parse(spaced).mentions}
    named -= {mention.finding for mention in sentence.parsed.mentions}
    return sorted(named, key=importance)
