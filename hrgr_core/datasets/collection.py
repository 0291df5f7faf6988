"""A collection of studies with their reports, whatever layout it was read from."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from hrgr_core.imaging.views import View
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.sections import split_report

# MERGED collection: A collection of studies with their reports, whatever layout it was read from.
SPLITS = ("train", "val", "test")


@dataclass(frozen=True)
class Outline:
    """Where a radiologist saw a finding."""

    finding: str
    polygon: tuple[tuple[float, float], ...]
    """Its corners, in fractions of the image's width and height."""
    complete: bool = False
    """Whoever drew it outlined every place that shows the finding."""


@dataclass(frozen=True)
class CollectionImage:
    path: Path
    view: View = View.UNKNOWN
    projection: str = ""
    """`PA` or `AP`, where the collection says."""
    outlines: tuple[Outline, ...] = ()
    masks: Path | None = None
    """A picture of the film's right lung, left lung and heart, in greys 80, 160 and 240."""


@dataclass(frozen=True)
class CollectionStudy:
    id: str
    patient: str
    split: str
    images: tuple[CollectionImage, ...]
    findings: str = ""
    impression: str = ""
    indication: str = ""
    coded_findings: frozenset[str] | None = None
    """The findings that the collection's coders gave the study; None where nobody coded it."""
    code_terms: frozenset[str] = frozenset()
    """Every term of those codes, sides and anatomy included."""
    missing_images: tuple[Path, ...] = ()
    """Files that the collection names but does not hold; they are left out of `images`."""
    technique: str = ""
    comparison: str = ""
    other_text: str = ""
    """What stood under any other heading, with that heading. It is never learned from."""
    unknown_findings: frozenset[str] = frozenset()
    """The findings about which its codes say nothing, so that they are not learned as absent."""
    expert_labels: tuple[tuple[str, bool], ...] = ()
    """What a panel of radiologists saw. It chooses and measures; no weight is fitted to it."""


@dataclass(frozen=True)
class Collection:
    path: Path
    studies: tuple[CollectionStudy, ...]
    warnings: tuple[str, ...] = ()
    credit: str = ""
    """Who made the collection and under which licence, for the cards of models trained on it."""

    def split(self, name: str) -> list[CollectionStudy]:
        return [study for study in self.studies if study.split == name]


# MERGED truth: The findings that a collection's study is taken to have.
def true_findings(
    study: CollectionStudy, language: Language, *, by_codes: bool
) -> frozenset[str] | None:
    """From its codes or from its report; None where it lacks them."""
    if by_codes:
        return study.coded_findings
    sections = [text for text in (study.findings, study.impression) if language.sentences(text)]
    stated = [stated_findings(text, language) for text in sections]
    return frozenset[str]().union(*stated) if stated else None


# MERGED report_text: A collection's reports as training and evaluation take them. Free of torch.
def commonest_language(studies: Iterable[CollectionStudy], default: Language) -> Language:
    counts = Counter(language_of(s.findings, default) for s in studies if s.findings.strip())
    return max((default, *counts), key=counts.__getitem__)


def split_sections(study: CollectionStudy, default: Language) -> CollectionStudy:
    """A findings column may hold a whole report, with its history or another study's text."""
    sections = split_report(study.findings, language_of(study.findings, default)).sections
    impression = study.impression or sections.get("impression", "")
    return replace(study, findings=sections.get("findings", ""), impression=impression)


def has_findings_in(language: Language, study: CollectionStudy) -> bool:
    text = study.findings
    return language_of(text, language) is language and bool(language.sentences(text))
