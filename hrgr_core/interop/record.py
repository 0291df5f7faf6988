"""A report as it leaves the app. Every format is made from this record alone."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time
from enum import StrEnum
from typing import Self

from hrgr_core.errors import HrgrError
from hrgr_core.interop.identifiers import derived_uid, short_id
from hrgr_core.interop.wording import Wording, wording
from hrgr_core.translation import tr


class Standing(StrEnum):
    DRAFT = "draft"
    PRELIMINARY = "preliminary"
    FINAL = "final"


class DraftError(HrgrError):
    def __str__(self) -> str:
        return tr(
            "This report is a draft, which leaves the app only as text or PDF; "
            "sign it or mark it preliminary first."
        )


@dataclass(frozen=True, kw_only=True)
class Subject:
    """The patient. Whatever the study's files leave out is empty."""

    patient_id: str = ""
    issuer: str = ""
    universal_issuer: str = ""
    """The issuer's OID, UUID or URI, where the images give one."""
    name: str = ""
    """For display: "Wang, XiaoDong (王小东)"."""
    person_name: str = ""
    """As DICOM writes it: "Wang^XiaoDong=王^小东"."""
    birth_date: date | None = None
    sex: str = ""


@dataclass(frozen=True)
class ImageReference:
    series_uid: str
    sop_class_uid: str
    sop_uid: str


@dataclass(frozen=True, kw_only=True)
class Examination:
    key: str
    """Differs between studies and between workspaces. Only a move changes it."""
    label: str = ""
    """The file name or the collection's id, for a study that did not come as DICOM."""
    original_uid: str = ""
    """The images' Study Instance UID, if they have a usable one."""
    accession: str = ""
    order_number: str = ""
    study_id: str = ""
    referrer: str = ""
    """As DICOM writes a name."""
    performed_on: date | None = None
    performed_at: time | None = None
    utc_offset: str = ""
    """Of the study's own date and time, as in "+0800", if its images give one."""
    description: str = ""
    images: tuple[ImageReference, ...] = ()
    """Those that the report was written on."""

    @property
    def uid(self) -> str:
        return self.original_uid or derived_uid(self.key, "study")


@dataclass(frozen=True)
class Section:
    kind: str
    """indication, technique, comparison, findings, impression or communication."""
    text: str


@dataclass(frozen=True)
class Amendment:
    """A signed addendum."""

    author: str
    signed_at: datetime
    text: str


@dataclass(frozen=True)
class Letterhead:
    name: str = ""
    details: str = ""
    """Department, address and telephone, on as many lines as they need."""


@dataclass(frozen=True, kw_only=True)
class OutgoingReport:
    """Its times carry their zone."""

    patient: Subject
    study: Examination
    sections: tuple[Section, ...]
    standing: Standing
    signer: str | None
    """None for a draft, and for a report that was signed elsewhere and imported."""
    signed_at: datetime | None
    """When it was signed, imported or marked preliminary. None for a draft."""
    addenda: tuple[Amendment, ...] = ()
    language: str = "en"
    site: Letterhead = Letterhead()
    origin: str = ""
    """Tells its workspace from every other."""
    has_identity_conflict: bool = False
    """Its patient ID, or a UID of its study, is also in use for somebody else."""
    shares_accession: bool = False
    is_signed_on_rejected: bool = False
    has_late_view: bool = False
    is_signed_as_anothers: bool = False
    """Its study was moved to this patient afterwards. The other is never named."""

    @property
    def version(self) -> int:
        """1 as first signed, and one more for each addendum. 0 until it is signed."""
        return 1 + len(self.addenda) if self.standing is Standing.FINAL else 0

    @property
    def predecessor(self) -> Self | None:
        return replace(self, addenda=self.addenda[:-1]) if self.addenda else None

    @property
    def issued_at(self) -> datetime:
        """When this version came to be. Other systems take no draft, so each format asks this."""
        if self.signed_at is None:
            raise DraftError
        return self.addenda[-1].signed_at if self.addenda else self.signed_at

    @property
    def words(self) -> Wording:
        return wording(self.language)

    @property
    def local_patient_id(self) -> str:
        """Stands in for a missing ID, so that no receiver pools the patients who have none."""
        return "HRGR-" + short_id(self.study.key, "patient")[:11]

    @property
    def identifier(self) -> str:
        """Of this version, in 20 letters and digits."""
        return short_id(*self._version_key)

    def uid(self, *purpose: str) -> str:
        """The DICOM UID of one object that is made of this version."""
        return derived_uid(*self._version_key, *purpose)

    def series_uid(self, purpose: str) -> str:
        """Shared by all versions."""
        return derived_uid(self.study.key, self.patient.patient_id, "series", purpose)

    @property
    def _version_key(self) -> list[str]:
        # By the moments of signing and not by their count: a workspace that is restored from a
        # backup must not give an old version's identifier to a new text.
        moments = [self.signed_at or self.issued_at, *(each.signed_at for each in self.addenda)]
        stamps = (f"{moment.timestamp():.6f}" for moment in moments)
        return [self.study.key, self.patient.patient_id, self.standing, *stamps]
