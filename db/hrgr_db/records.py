"""What the queries take and return: frozen values, never rows."""

from dataclasses import dataclass
from datetime import date, datetime, time
from enum import StrEnum

from hrgr_core.imaging.views import View


class Status(StrEnum):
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
    """Who says that an image is frontal or lateral."""

    FILE = "file"
    GUESS = "guess"
    USER = "user"


class Rejection(StrEnum):
    """Why a rejection note withdraws an image. The gravest comes first."""

    SAFETY = "patient_safety"
    WRONG_ORDER = "wrong_order"
    """It was taken under another entry of the modality's worklist."""
    QUALITY = "quality"


class ConflictKind(StrEnum):
    PATIENT_ID = "patient_id"
    """One patient ID with two names or birth dates."""
    STUDY_UID = "study_uid"
    """One Study Instance UID under two patients."""
    INSTANCE_UID = "instance_uid"
    """One SOP Instance UID on two pictures, or in two studies."""
    SPLIT = "split"
    """One Study Instance UID on two studies of one patient, as after a correction."""
    ACCESSION = "accession"
    """One accession number on two studies, be they one patient's."""


@dataclass(frozen=True)
class User:
    id: int
    account: str
    name: str


@dataclass(frozen=True)
class Identity:
    """A patient as a file describes them. Whatever the file leaves out is empty."""

    patient_id: str = ""
    issuer: str = ""
    name: str = ""
    birth_date: date | None = None
    sex: str = ""

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for those who are taken for one person."""
        return self.patient_id, self.issuer, self.name.casefold(), self.birth_date


@dataclass(frozen=True)
class Patient:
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
    """By its header, or marked by hand."""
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
    id: int
    study_id: int
    instance: Instance


@dataclass(frozen=True)
class Conflict:
    kind: ConflictKind
    other: Identity
    """The patient on the other side of it."""

    def puts_in_doubt(self, study: Study) -> bool:
        """Two pictures or studies of one patient under one UID leave no doubt of whose they are."""
        may_be_own = self.kind in (ConflictKind.INSTANCE_UID, ConflictKind.SPLIT)
        return not may_be_own or self.other != study.patient.identity


@dataclass(frozen=True)
class LeaseHolder:
    """A window, as the others see it."""

    token: str
    station: str
    process: int
    reader: str = ""
    """Empty until the reader has given a name."""


@dataclass(frozen=True)
class Lease:
    holder: LeaseHolder
    opened_at: datetime


@dataclass(frozen=True)
class RatedFindings:
    """What the draft that rated a study stated, and what it left open, the gravest first."""

    stated: tuple[str, ...] = ()
    open: tuple[str, ...] = ()


@dataclass(frozen=True)
class WorklistEntry:
    study: Study
    views: tuple[View, ...]
    needs_attention: bool
    """It has a conflict or a missing view, or its study is flagged."""
    received_at: datetime
    is_parked: bool
    is_rated: bool
    """The model has had its turn with the study's present views."""
    abnormality: float | None
    """Its rank by gravity. None until rated, and where the model declined or lacked a view."""
    lease: Lease | None = None
    findings: RatedFindings | None = None
    """None without a rank, and for a rating by an earlier release, which is a probability."""
    has_unsigned_addendum: bool = False


class DeliveryState(StrEnum):
    WAITING = "waiting"
    """Tried, and tried again, without anyone's help."""
    HELD = "held"
    """Its study's identity is in doubt, so a person must decide."""
    REFUSED = "refused"
    """Trying again would not help until something is mended."""
    SENT = "sent"
    WITHDRAWN = "withdrawn"


class ModelOrigin(StrEnum):
    STARTER = "starter"
    TUNED = "tuned"
    IMPORTED = "imported"


class Preference(StrEnum):
    CANDIDATE = "candidate"
    PARENT = "parent"
    NEITHER = "neither"
