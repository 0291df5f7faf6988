"""The checks before signing, and the impression, for a report that comes as one text."""

from dataclasses import dataclass

from hrgr_core.nlp.labeller import passages
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.sections import split_report
from hrgr_core.reports.checks import check_report, unfilled_fields
from hrgr_core.reports.critical import critical_in
from hrgr_core.reports.impression import suggest_impression
from hrgr_core.reports.problems import COMPARISON_SECTION, FINDINGS_SECTION, Problem, ProblemKind

_WHOLE_TEXT = "text"
_NOTES = "notes"


@dataclass(frozen=True)
class Proofreading:
    problems: list[tuple[Problem, str]]
    """The gravest first, each with the words that it points at."""
    impression: str
    """Suggested from the findings."""


def proofread(text: str, language: Language, *, sex: str = "") -> Proofreading:
    """Check a report, with or without headings.

    An earlier study is taken to exist, unless a comparison section says that there is none.
    """
    sections = _sections(text, language)
    has_prior = not sections.get(COMPARISON_SECTION)
    checked = check_report(sections, language, has_prior=has_prior, sex=sex)
    problems = [
        *unfilled_fields({_WHOLE_TEXT: text}),
        *(problem for problem in checked if problem.kind is not ProblemKind.UNFILLED_FIELD),
    ]
    sections[_WHOLE_TEXT] = text
    return Proofreading(
        [(each, sections[each.section][each.start : each.end]) for each in problems],
        suggest_impression(sections[FINDINGS_SECTION], language),
    )


def _sections(text: str, language: Language) -> dict[str, str]:
    """Text under a heading that is not known counts as findings, so that none goes unchecked."""
    report = split_report(text, language)
    findings, notes = [report.sections.get(FINDINGS_SECTION, "")], []
    for heading, part in zip(report.unknown_headings, report.set_aside, strict=True):
        kind = language.phrasebook.headings.get(" ".join(heading.lower().split()))
        if kind == "administrative" or (kind and not _states_anything(part, language)):
            notes.append(part)
        else:
            findings.append(part)
    # A blank line ends whatever the part before it left open.
    joined = {FINDINGS_SECTION: "\n\n".join(filter(None, findings)), _NOTES: "\n\n".join(notes)}
    return report.sections | joined


def _states_anything(text: str, language: Language) -> bool:
    readings = (passage.reading for passage in passages(text, language))
    return any(reading.stated or critical_in(reading) for reading in readings)
