"""Whole reports, headings and all, where a collection should have only the findings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hrgr_core.datasets.assembly import check_report_lengths
from hrgr_core.datasets.collection import CollectionStudy
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.sections import split_report
from hrgr_core.translation import tr

_MOST_NAMED = 3


def in_sections(
    path: Path, studies: Sequence[CollectionStudy]
) -> tuple[list[CollectionStudy], list[str]]:
    """The studies with each part of their text in its own place, and a warning about the rest."""
    check_report_lengths(path, studies)
    divided = [_divided(study) for study in studies]
    doubtful = [study.id for study in divided if study.other_text]
    if not doubtful:
        return divided, []
    warning = tr(
        "{}: studies with text under other headings, which is taken for neither findings nor "
        "impression: {}, such as {}"
    )
    return divided, [warning.format(path, len(doubtful), ", ".join(doubtful[:_MOST_NAMED]))]


def _divided(study: CollectionStudy) -> CollectionStudy:
    if not study.findings:
        return study
    language = language_of(study.findings)
    report = split_report(study.findings, language)
    sections = report.sections
    opening = _opening(study.findings, sections.get("findings", ""), language)
    return replace(
        study,
        findings=sections.get("findings", ""),
        impression=_joined(study.impression, sections.get("impression", "")),
        indication=_joined(study.indication, sections.get("indication", "")),
        technique=sections.get("technique", ""),
        comparison=sections.get("comparison", ""),
        other_text="\n".join(filter(None, (opening, *report.set_aside))),
    )


def _opening(text: str, findings: str, language: Language) -> str:
    """What comes before the first heading, where that is not the findings: a title, or an alert."""
    if findings == text:
        return ""
    heading = next(name for name, of in language.phrasebook.headings.items() if of == "findings")
    with_opening = split_report(f"{heading}:\n{text}", language).sections.get("findings", "")
    return with_opening.removesuffix(findings).strip()


def _joined(own_column: str, from_text: str) -> str:
    if " ".join(from_text.split()) in " ".join(own_column.split()):
        return own_column
    return "\n".join(filter(None, (own_column, from_text)))
