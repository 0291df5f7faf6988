"""A collection of studies with their reports, whatever layout it was read from."""

from dataclasses import dataclass
from pathlib import Path

from hrgr_core.imaging.views import View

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
