"""Drafts and reports as storage returns them."""

from dataclasses import dataclass, field
from datetime import datetime

from hrgr_core.drafts import Draft
from hrgr_core.provenance import SourcedText


@dataclass(frozen=True)
class StoredDraft:
    id: int
    image_revision: int
    draft: Draft


@dataclass(frozen=True)
class Report:
    indication: str = ""
    findings: SourcedText = field(default_factory=SourcedText)
    impression: str = ""
    draft_id: int | None = None
    """The draft that the spans of the findings refer to."""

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
