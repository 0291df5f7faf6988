"""Recommendations: a site's wordings for what to do about a finding.

They are only offered. Nothing but `add_recommendation` puts one in a report.
"""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

from hrgr_core.errors import HrgrError
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.labeller import passages
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import sentences_by_language
from hrgr_core.reports.changes import Change
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.editing import Edit
from hrgr_core.reports.fields import fields_in, is_filled_from
from hrgr_core.reports.problems import Place
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.questions import without_questions
from hrgr_core.reports.report import Section
from hrgr_core.reports.rules import CRITICAL, SIGNIFICANT, critical_in
from hrgr_core.translation import tr

MAX_WORDING_CHARACTERS = 500
_SAME_AS_A_FINDING = ("pneumothorax", "free abdominal air")
SUBJECTS = (
    *FINDINGS[:2],
    *(name for name in CRITICAL if name not in _SAME_AS_A_FINDING),
    *FINDINGS[2:],
)
"""The findings and critical findings that one can be offered for, the most important first."""


@dataclass(frozen=True)
class Recommendation:
    """A wording, which may have fields, and the subject for which it is offered."""

    subject: str
    wording: str


@cache
def stock_recommendations(language: Language) -> tuple[Recommendation, ...]:
    """Return the recommendations that ship with the app."""
    text = (files("hrgr_resources") / "templates" / "recommendations.toml").read_text("utf-8")
    return tuple(Recommendation(*each) for each in tomllib.loads(text)[language.code])


def checked_recommendations(entered: Sequence[Recommendation]) -> tuple[Recommendation, ...]:
    """Return a site's recommendations, each on one line, without blank or repeated ones."""
    tidy = [replace(each, wording=" ".join(each.wording.split())) for each in entered]
    for number, each in enumerate(tidy, 1):
        if len(each.wording) > MAX_WORDING_CHARACTERS:
            message = tr("Recommendation {} is longer than {} characters.")
            raise HrgrError(message.format(number, MAX_WORDING_CHARACTERS))
    return tuple(dict.fromkeys(each for each in tidy if each.wording))


def recommendations_for(
    findings: str, impression: str, known: Sequence[Recommendation], language: Language
) -> list[Recommendation]:
    """Return those for what the report states or suspects, except any that it already has."""
    subjects = (_subjects(findings, language) | _subjects(impression, language)) & {*SUBJECTS}
    fitting = [each for each in known if each.subject in subjects]
    if not fitting:
        return []
    written = impression.splitlines()
    for text in (findings, impression):
        written += [text[start:end] for start, end, _ in sentences_by_language(text, language)]
    offered: dict[str, Recommendation] = {}
    for each in sorted(fitting, key=lambda each: SUBJECTS.index(each.subject)):
        if not any(is_filled_from(each.wording, text) for text in written):
            offered.setdefault(each.wording, each)
    return list(offered.values())


def offered_in(document: ReportDocument, known: Sequence[Recommendation]) -> list[Recommendation]:
    """Return the recommendations for a report that is being written. A question is no finding."""
    if not document.can_edit():
        return []
    impression = document.text(Section.IMPRESSION).text
    findings = without_questions(document.findings)
    return recommendations_for(findings, impression, known, document.language)


def add_recommendation(document: ReportDocument, chosen: Recommendation) -> Change:
    """Add a recommendation as the impression's last line, and select its first field."""
    document.settle()
    written = document.text(Section.IMPRESSION).text
    start = len(written.rstrip())
    text = ("\n" if start else "") + chosen.wording
    change = document.edit(Section.IMPRESSION, [Edit(start, len(written), SourcedText.typed(text))])
    first, last = next(((f.start, f.end) for f in fields_in(text)), (len(text), len(text)))
    place = Place(Section.IMPRESSION, start + first, start + last)
    return replace(change, selection=place) if change else change


def _subjects(text: str, language: Language) -> set[str]:
    """Return what the text states or suspects, without what it explains away as harmless."""
    found: set[str] = set()
    for parsed in (each.parsed for each in passages(text, language)):
        words = frozenset().union(*(each.concepts for each in parsed.statements))
        found.update(critical_in(parsed))
        found.update(
            name
            for name in parsed.stated
            if name not in SIGNIFICANT or words.isdisjoint(SIGNIFICANT[name].explained_by)
        )
    return found
