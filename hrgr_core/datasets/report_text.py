"""A collection's reports as training and evaluation take them. Free of torch."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from hrgr_core.datasets.collection import CollectionStudy
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.sections import split_report


def commonest_language(studies: Iterable[CollectionStudy], default: Language) -> Language:
    counts = Counter(language_of(s.findings, default) for s in studies if s.findings.strip())
    return max((default, *counts), key=counts.__getitem__)


def by_headings(study: CollectionStudy, default: Language) -> CollectionStudy:
    """A findings column may hold a whole report, with its history or another study's text."""
    sections = split_report(study.findings, language_of(study.findings, default)).sections
    impression = study.impression or sections.get("impression", "")
    return replace(study, findings=sections.get("findings", ""), impression=impression)


def has_findings_in(language: Language, study: CollectionStudy) -> bool:
    text = study.findings
    return language_of(text, language) is language and bool(language.sentences(text))
