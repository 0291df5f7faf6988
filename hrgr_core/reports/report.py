"""A report as a frozen value, which is what is saved, signed and exported."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from hrgr_core.drafts import Draft
from hrgr_core.reports.provenance import SourcedText


class Section(StrEnum):
    """A part of a report that has its own text, in reading order."""

    INDICATION = "indication"
    TECHNIQUE = "technique"
    COMPARISON = "comparison"
    FINDINGS = "findings"
    IMPRESSION = "impression"
    ADDENDUM = "addendum"
    """The addendum that is being written to a signed report. It is stored apart from it."""


@dataclass(frozen=True)
class StoredDraft:
    """A draft with the id by which reports refer to it."""

    id: int
    image_revision: int
    draft: Draft


@dataclass(frozen=True)
class Communication:
    """Who was told of a critical finding, and when, as earlier releases kept it in the report."""

    person: str
    at: datetime


@dataclass(frozen=True)
class SuggestedImpression:
    """An impression that the app wrote, and the findings that were stated at the time."""

    text: str
    stated: tuple[str, ...]
    basis: str | None = None
    """What the findings suggested then, which a reader's normal impression need not equal."""


@dataclass(frozen=True)
class NormalReport:
    """A radiologist's own wording of a normal report."""

    findings: str = ""
    impression: str = ""


@dataclass(frozen=True)
class Report:
    """The content of a report at one moment. `ReportDocument` is the form that can be edited."""

    indication: str = ""
    findings: SourcedText = field(default_factory=SourcedText)
    impression: str = ""
    draft_id: int | None = None
    """The draft that the report was begun from. A span from a later draft names that draft."""
    technique: str = ""
    comparison: str = ""
    told: Communication | None = None
    ticks: dict[str, bool] = field(default_factory=dict)
    """The findings that the radiologist ticked (True) or cleared, where the text agrees."""
    suggestion: SuggestedImpression | None = None
    """The last suggested impression. It is kept only until the report is signed."""

    @classmethod
    def of_addendum(cls, text: str) -> "Report":
        """Return an addendum as a report of its own, which is how it is checked and compared."""
        return cls(findings=SourcedText.typed(text))

    @property
    def draft_ids(self) -> set[int]:
        """Return the ids of all the drafts that the findings refer to."""
        later = (span.origin.redraft for span in self.findings.spans)
        return {each for each in (self.draft_id, *later) if each is not None}

    @property
    def sections(self) -> dict[str, str]:
        """Return the plain text of each section by its name, in reading order."""
        return {
            "indication": self.indication,
            "technique": self.technique,
            "comparison": self.comparison,
            "findings": self.findings.text,
            "impression": self.impression,
        }

    @property
    def is_empty(self) -> bool:
        """Return whether it has neither findings nor an impression."""
        return not (self.findings.text.strip() or self.impression.strip())
