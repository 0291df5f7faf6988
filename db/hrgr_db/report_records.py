"""Drafts and reports as storage returns them."""

from dataclasses import dataclass, field
from datetime import datetime

from hrgr_core.drafts import Draft
from hrgr_core.provenance import SourcedText
from hrgr_db.records import Status


@dataclass(frozen=True)
class StoredDraft:
    id: int
    image_revision: int
    draft: Draft


@dataclass(frozen=True)
class Communication:
    """Who was told of a critical finding, and when."""

    person: str
    at: datetime


@dataclass(frozen=True)
class Suggestion:
    """An impression that a key wrote, and the findings that were stated at the time."""

    text: str
    stated: tuple[str, ...]


@dataclass(frozen=True)
class Report:
    indication: str = ""
    findings: SourcedText = field(default_factory=SourcedText)
    impression: str = ""
    draft_id: int | None = None
    """The draft that the report was begun from. A span from a later one names it itself."""
    technique: str = ""
    comparison: str = ""
    told: Communication | None = None
    ticks: dict[str, bool] = field(default_factory=dict)
    """The findings that the radiologist ticked (True) or cleared, and that the text bears out."""
    suggestion: Suggestion | None = None
    """Kept only until the report is signed."""

    @property
    def draft_ids(self) -> set[int]:
        """Of every draft that the findings refer to."""
        later = (span.origin.redraft for span in self.findings.spans)
        return {each for each in (self.draft_id, *later) if each is not None}

    @property
    def sections(self) -> dict[str, str]:
        """In the order in which they are read."""
        return {
            "indication": self.indication,
            "technique": self.technique,
            "comparison": self.comparison,
            "findings": self.findings.text,
            "impression": self.impression,
        }

    @property
    def is_empty(self) -> bool:
        return not (self.findings.text.strip() or self.impression.strip())


@dataclass(frozen=True)
class Signature:
    signer: str | None
    """The name at the time of signing; None for a report that was imported as signed."""
    signed_at: datetime
    confirmed: tuple[str, ...] = ()
    """The findings that the model could not assess and the signer confirmed as reported."""


@dataclass(frozen=True)
class SignedReport:
    id: int
    """Rises in the order of signing."""
    study_id: int
    report: Report
    signature: Signature
    drafts: dict[int | None, Draft]
    """By `Origin.redraft`, so the draft that the report was begun from is under None."""


@dataclass(frozen=True)
class Addendum:
    author: str
    written_at: datetime
    text: str


@dataclass(frozen=True)
class ReportVersion:
    """A report as it was when it was parked (in progress) or marked preliminary."""

    author: str
    written_at: datetime
    status: Status
    report: Report
    is_displaced: bool = False
    """It was kept, rather, because someone else went on with the report."""


@dataclass(frozen=True)
class OfferedDraft:
    offered_at: datetime
    draft: Draft
    ticked: tuple[str, ...] | None
    """The findings that a redraft was asked for; None for the model's own offer."""
