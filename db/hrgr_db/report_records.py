"""Drafts and reports as storage returns them."""

from dataclasses import dataclass
from datetime import datetime

from hrgr_core.drafts import Draft
from hrgr_core.reports.report import Report
from hrgr_db.records import Status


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
