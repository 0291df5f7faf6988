"""The records that all of storage shares, and the enumerations that its columns hold.

Queries take and return frozen values, never rows. A record that belongs to one aggregate is defined
beside that aggregate's queries.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, time
from enum import StrEnum

from hrgr_core.imaging.views import View


class Status(StrEnum):
    """Where a study is in its life, from unread to signed."""

    UNREAD = "unread"
    IN_PROGRESS = "in_progress"
    PRELIMINARY = "preliminary"
    SIGNED = "signed"
    PRIOR = "prior"
    """Fetched from a PACS for comparison. It has no report here, and waits for none."""
    REMOVED = "removed"
    """Imported by mistake. It is in no list, and nothing of it changes until it is brought back."""

    @property
    def is_waiting(self) -> bool:
        return self not in (Status.SIGNED, Status.PRIOR, Status.REMOVED)

    @property
    def has_report(self) -> bool:
        return self not in (Status.UNREAD, Status.PRIOR)


class StudyKind(StrEnum):
    """What a study was imported from, which decides how a second import recognises it."""

    DICOM = "dicom"
    PICTURES = "pictures"
    COLLECTION = "collection"


class ViewBasis(StrEnum):
    """Where an image's view (frontal or lateral) came from."""

    FILE = "file"
    GUESS = "guess"
    USER = "user"


class Rejection(StrEnum):
    """The reason that a DICOM rejection note gives for an image, the gravest first."""

    SAFETY = "patient_safety"
    WRONG_ORDER = "wrong_order"
    """It was taken under another entry of the modality's worklist."""
    QUALITY = "quality"


class DeliveryState(StrEnum):
    """The state of a report in the outbox."""

    WAITING = "waiting"
    """It is sent, and retried, automatically."""
    HELD = "held"
    """Its study's identity is in doubt, so a person must decide."""
    REFUSED = "refused"
    """Retrying would not help until someone fixes the cause."""
    SENT = "sent"
    WITHDRAWN = "withdrawn"


class CriticalState(StrEnum):
    """How far a critical result has got."""

    NOTED = "noted"
    """Only an unsigned text states it, and it goes if that text does."""
    OUTSTANDING = "outstanding"
    TOLD = "told"
    NOT_NEEDED = "not_needed"

    @property
    def is_open(self) -> bool:
        return self in (CriticalState.NOTED, CriticalState.OUTSTANDING)


class Grade(StrEnum):
    """An attending's grade for the discrepancy between a resident's text and the final one."""

    AGREE = "agree"
    MINOR = "minor"
    MAJOR = "major"


class ModelOrigin(StrEnum):
    """Where a registered model came from."""

    STARTER = "starter"
    TUNED = "tuned"
    IMPORTED = "imported"


class Preference(StrEnum):
    """Whose draft a reader preferred in a blind comparison of two models."""

    CANDIDATE = "candidate"
    PARENT = "parent"
    NEITHER = "neither"


class Role(StrEnum):
    """What a user is in the department, which decides what they may do. The values are stored."""

    RESIDENT = "resident"
    ATTENDING = "attending"
    ADMINISTRATOR = "administrator"

    @classmethod
    def in_order(cls, roles: Iterable["Role"]) -> list["Role"]:
        return sorted(set(roles), key=list(cls).index)


@dataclass(frozen=True)
class User:
    """A named user. They remain the same user when their roles change."""

    id: int
    account: str
    """The operating-system account under which they were added."""
    name: str
    roles: frozenset[Role] = field(compare=False)


@dataclass(frozen=True)
class Identity:
    """A patient's demographics as a file gives them. What the file leaves out is empty."""

    patient_id: str = ""
    issuer: str = ""
    name: str = ""
    birth_date: date | None = None
    sex: str = ""

    @property
    def key(self) -> tuple[object, ...]:
        """A value that is equal for two identities that count as the same person."""
        return self.patient_id, self.issuer, self.name.casefold(), self.birth_date


@dataclass(frozen=True)
class Patient:
    """A stored patient. `id` is the row's id; the hospital's ID is in `identity`."""

    id: int
    identity: Identity


@dataclass(frozen=True)
class Exam:
    """What a study's files say about it."""

    uid: str
    kind: StudyKind
    accession: str = ""
    performed_on: date | None = None
    performed_at: time | None = None
    age_years: float | None = None
    description: str = ""
    indication: str = ""


@dataclass(frozen=True)
class Study:
    """A stored study, with its patient, its status and its warning flags."""

    id: int
    patient: Patient
    exam: Exam
    status: Status
    image_revision: int
    """Rises whenever a view arrives."""
    report_revision: int
    """Rises whenever the report is saved or signed."""
    has_late_view: bool
    """A view arrived after the report was begun, or after it was signed."""
    is_urgent: bool
    """It was marked urgent by its DICOM header or by hand."""
    is_moved: bool = False
    """It was moved to this patient, and its files name another."""
    is_sent_again: bool = False
    """It was removed, and came back because a new image of it arrived."""
    rejection: Rejection | None = None
    """The gravest reason for which one of its images is set aside."""
    is_signed_on_rejected: bool = False
    """An image that its signer saw was rejected afterwards."""

    @property
    def is_flagged(self) -> bool:
        """Whether a late, re-sent or rejected image needs the reader's attention."""
        return self.has_late_view or self.is_sent_again or self.rejection is not None


@dataclass(frozen=True)
class Instance:
    """An image file. One that could not be read has a problem, and no path or hash."""

    file_name: str
    sop_uid: str = ""
    path: str | None = None
    """Relative to the workspace, with forward slashes."""
    pixel_hash: str | None = None
    problem: str | None = None
    view: View = View.UNKNOWN
    view_basis: ViewBasis = ViewBasis.FILE
    rejection: Rejection | None = None


@dataclass(frozen=True)
class Image:
    """A stored image of a study."""

    id: int
    study_id: int
    instance: Instance
