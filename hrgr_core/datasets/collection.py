"""A collection of studies with their reports, whatever layout it was read from."""

from dataclasses import dataclass
from pathlib import Path

from hrgr_core.imaging.views import View

SPLITS = ("train", "val", "test")


@dataclass(frozen=True)
class CollectionImage:
    path: Path
    view: View = View.UNKNOWN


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


@dataclass(frozen=True)
class Collection:
    path: Path
    studies: tuple[CollectionStudy, ...]
    warnings: tuple[str, ...] = ()
    credit: str = ""
    """Who made the collection and under which licence, for the cards of models trained on it."""

    def split(self, name: str) -> list[CollectionStudy]:
        return [study for study in self.studies if study.split == name]
