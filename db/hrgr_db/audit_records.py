"""The audit trail as storage takes and returns it."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Act(StrEnum):
    BEGAN = "began"
    """The first entry. It says which reports were there before the trail."""
    IMPORTED = "imported"
    IMPORTED_REPORT = "imported_report"
    VIEWED = "viewed"
    TOOK_OVER = "took_over"
    ACKNOWLEDGED = "acknowledged"
    """One problem that the checks raised and the reader passed. What they signed comes next."""
    MARKED_PRELIMINARY = "marked_preliminary"
    SIGNED = "signed"
    ADDED_ADDENDUM = "added_addendum"
    EXPORTED = "exported"
    PRINTED = "printed"
    COPIED = "copied"
    SENT = "sent"
    REMOVED = "removed"
    BROUGHT_BACK = "brought_back"
    MOVED = "moved"
    REJECTED = "rejected"
    """A rejection note set an image aside."""
    ALLOWED_UNCHECKED = "allowed_unchecked"
    """Reports may go although this PACS has not said whose study it is."""
    CURATED = "curated"
    EXPORTED_TEMPLATES = "exported_templates"
    ACTIVATED = "activated"
    ROLLED_BACK = "rolled_back"
    IMPORTED_MODEL = "imported_model"
    EXPORTED_MODEL = "exported_model"
    RESTORED = "restored"
    MOVED_TO_SERVER = "moved_to_server"


@dataclass(frozen=True)
class Deed:
    """What is to be entered."""

    act: Act
    study_id: int | None = None
    detail: str = ""
    """Never a person's name or identifier, a path, or the words of a report."""
    sealed_id: int | None = None
    """The row that the act added, for an act in `audit_chain.SEALS`."""


@dataclass(frozen=True)
class Entry:
    id: int
    at: datetime
    act: Act
    account: str
    station: str
    reader: str
    """Empty where nobody had given a name, as on the command line."""
    study_id: int | None
    study_uid: str
    detail: str
    reason: str
    """For removing, moving and bringing back. It is kept beside the trail, not in it."""
    hash: str

    @property
    def who(self) -> str:
        return f"{self.reader} ({self.account})" if self.reader else self.account

    @property
    def facts(self) -> dict[str, str]:
        """The detail's words, each `name` or `name=value`. A peer's name is last, after `to=`."""
        words, _, peer = self.detail.partition(" to=")
        pairs = (word.partition("=") for word in words.split())
        return {name: value for name, _, value in pairs} | ({"to": peer} if peer else {})


@dataclass(frozen=True)
class Head:
    """The newest entry, which vouches for all before it."""

    id: int = 0
    hash: str = ""

    def __str__(self) -> str:
        return f"{self.id}:{self.hash}"
