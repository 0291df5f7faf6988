"""Models, and the reports that teach them, as storage returns them."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from hrgr_core.translation import mark
from hrgr_core.verdicts import Verdict
from hrgr_db.records import ModelOrigin


@dataclass(frozen=True)
class ModelRecord:
    version: str
    origin: ModelOrigin
    parent: str | None = None
    path: str | None = None
    """Relative to the workspace. None for a starter of which the workspace has no copy yet."""
    author: str = ""
    kept_at: datetime | None = None
    reports: int = 0
    """How many it learned from."""
    verdict: Verdict | None = None
    reason: str = ""
    signer: str | None = None
    """Whose reports alone it learned from."""
    last_report: int = 0
    """The id of the newest signed report when its run began."""


@dataclass(frozen=True)
class Activation:
    model: str
    replaced: str
    """Versions."""
    is_rollback: bool
    author: str
    at: datetime


class Obstacle(StrEnum):
    """Why a signed report neither teaches nor judges a model. It completes "3 studies …"."""

    EXCLUDED = mark("excluded")
    ADDENDUM = mark("with an addendum")
    NO_FINDINGS = mark("without findings")
    NO_IMAGE = mark("without images")
    MISSING_VIEW = mark("with a missing view")
    LATE_VIEW = mark("with a view that arrived after signing")


@dataclass(frozen=True, slots=True)
class Lesson:
    """A signed report, without its text."""

    report: int
    """Rises in the order of signing."""
    study: int
    patient: int
    patient_id: str
    signer: str | None
    obstacle: Obstacle | None
