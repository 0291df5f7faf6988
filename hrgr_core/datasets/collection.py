"""A collection of studies with their reports, whatever layout it was read from."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from hrgr_core.annotations import AnnotationKind, Point
from hrgr_core.imaging.views import View
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.sections import split_report

SPLITS = ("train", "val", "test")


@dataclass(frozen=True)
class Outline:
    """A region in which a radiologist saw a finding."""

    finding: str
    polygon: tuple[tuple[float, float], ...]
    """Its corners, in fractions of the image's width and height."""
    complete: bool = False
    """Whether every place that shows the finding was outlined."""


@dataclass(frozen=True)
class CollectionAnnotation:
    """A mark that a reader drew, which an import stores with its image."""

    kind: AnnotationKind
    points: tuple[Point, ...]
    """In the pixels of the image as stored."""
    label: str = ""
    sentence: str = ""
    finding: str = ""
    """The key of the finding that it is tied to, where the collection gives one."""


@dataclass(frozen=True)
class CollectionImage:
    """One image of a study, with what the collection says about it."""

    path: Path
    view: View = View.UNKNOWN
    projection: str = ""
    """`PA` or `AP`, where the collection says."""
    outlines: tuple[Outline, ...] = ()
    masks: Path | None = None
    """A picture of the film's right lung, left lung and heart, in greys 80, 160 and 240."""
    annotations: tuple[CollectionAnnotation, ...] = ()


@dataclass(frozen=True)
class CollectionStudy:
    """One study of a collection: its images, its report and its labels."""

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
    """A panel of radiologists' labels, used for thresholds and scores but never for weights."""
    signer: str = ""


@dataclass(frozen=True)
class Collection:
    """The studies that were loaded from one source, with any warnings about them."""

    path: Path
    studies: tuple[CollectionStudy, ...]
    warnings: tuple[str, ...] = ()
    credit: str = ""
    """Who made the collection and under which licence, for the cards of models trained on it."""

    def split(self, name: str) -> list[CollectionStudy]:
        """Return the studies of the split `train`, `val` or `test`."""
        return [study for study in self.studies if study.split == name]


def true_findings(
    study: CollectionStudy, language: Language, *, by_codes: bool
) -> frozenset[str] | None:
    """Return a study's findings from its codes or from its report, or None if it lacks those."""
    if by_codes:
        return study.coded_findings
    sections = [text for text in (study.findings, study.impression) if language.sentences(text)]
    stated = [stated_findings(text, language) for text in sections]
    return frozenset[str]().union(*stated) if stated else None


def commonest_language(studies: Iterable[CollectionStudy], default: Language) -> Language:
    """Return the language in which most of the studies' findings are written."""
    counts = Counter(language_of(s.findings, default) for s in studies if s.findings.strip())
    return max((default, *counts), key=counts.__getitem__)


def split_sections(study: CollectionStudy, default: Language) -> CollectionStudy:
    """Return the study with only the findings section left in `findings`.

    A findings column may hold a whole report, with its history or another study's text.
    """
    sections = split_report(study.findings, language_of(study.findings, default)).sections
    impression = study.impression or sections.get("impression", "")
    return replace(study, findings=sections.get("findings", ""), impression=impression)


def has_findings_in(language: Language, study: CollectionStudy) -> bool:
    """Return whether the study's findings have at least one sentence and are in this language."""
    text = study.findings
    return language_of(text, language) is language and bool(language.sentences(text))
