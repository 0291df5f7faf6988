"""A report as it leaves the app.

Every format is made from this one frozen record, so the formats cannot disagree.
"""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from enum import StrEnum
from functools import cache
from typing import Self

from hrgr_core.errors import HrgrError
from hrgr_core.imaging.dicom.attributes import display_name
from hrgr_core.interop.identifiers import derived_uid, short_id
from hrgr_core.translation import tr
from hrgr_resources import RESOURCES

Captions = Mapping[str, str]
"""The fixed texts around a report, such as its headings, by their keys."""


class ResultStatus(StrEnum):
    """Whether a report is a draft, preliminary or final."""

    DRAFT = "draft"
    PRELIMINARY = "preliminary"
    FINAL = "final"


class DraftExportError(HrgrError):
    """Raised when a draft is asked for in a format that another system would file."""

    def __str__(self) -> str:
        return tr(
            "This report is a draft, which leaves the app only as text or PDF; "
            "sign it or mark it preliminary first."
        )


@dataclass(frozen=True, kw_only=True)
class OutgoingPatient:
    """The patient's demographics. Whatever the study's files leave out is empty."""

    patient_id: str = ""
    issuer: str = ""
    universal_issuer: str = ""
    """The issuer's OID, UUID or URI, where the images give one."""
    name: str = ""
    """The name for display: "Wang, XiaoDong (王小东)"."""
    person_name: str = ""
    """The name as DICOM writes it: "Wang^XiaoDong=王^小东"."""
    birth_date: date | None = None
    sex: str = ""


@dataclass(frozen=True)
class SopReference:
    """A reference to one DICOM instance of the study."""

    series_uid: str
    sop_class_uid: str
    sop_uid: str

    def __repr__(self) -> str:
        # The UIDs of presentation states are derived from this text, so it must not change.
        return (
            f"ImageReference(series_uid={self.series_uid!r}, "
            f"sop_class_uid={self.sop_class_uid!r}, sop_uid={self.sop_uid!r})"
        )


@dataclass(frozen=True, kw_only=True)
class OutgoingStudy:
    """The study, with the identifiers by which other systems know it."""

    key: str
    """The seed of derived identifiers.

    It is unique across studies and workspaces, and changes only when the study is moved to another
    patient.
    """
    label: str = ""
    """The file name or the collection's id, for a study that did not come as DICOM."""
    original_uid: str = ""
    """The images' Study Instance UID, if they have a usable one."""
    accession: str = ""
    order_number: str = ""
    study_id: str = ""
    referrer: str = ""
    """The referring physician's name, as DICOM writes it."""
    performed_on: date | None = None
    performed_at: time | None = None
    utc_offset: str = ""
    """The offset of the study's date and time, as in "+0800", if its images give one."""
    description: str = ""
    images: tuple[SopReference, ...] = ()
    """The images that the report was written on."""

    @property
    def uid(self) -> str:
        return self.original_uid or derived_uid(self.key, "study")


@dataclass(frozen=True)
class OutgoingSection:
    """One section of the report."""

    kind: str
    """One of indication, technique, comparison, findings, impression and communication."""
    text: str


@dataclass(frozen=True)
class Resident:
    """The resident who wrote a report or an addendum, and when they signed it as preliminary."""

    name: str
    signed_at: datetime


@dataclass(frozen=True)
class OutgoingAddendum:
    """A signed addendum."""

    author: str
    signed_at: datetime
    text: str
    resident: Resident | None = None
    """Who wrote it, if `author` is the attending who co-signed it."""
    communication: str = ""
    """The calls that were recorded since the version before."""

    @property
    def full_text(self) -> str:
        return "\n".join(filter(None, (self.text, self.communication)))


@dataclass(frozen=True)
class Letterhead:
    """The site's name and address, as they head a report."""

    name: str = ""
    details: str = ""
    """Department, address and telephone, on as many lines as they need."""


@dataclass(frozen=True, kw_only=True)
class OutgoingReport:
    """One version of a report, with its patient and study. Its times carry their zone."""

    patient: OutgoingPatient
    study: OutgoingStudy
    sections: tuple[OutgoingSection, ...]
    status: ResultStatus
    signer: str | None
    """Who signed it. None for a draft, or for an imported report."""
    signed_at: datetime | None
    """When it was signed, imported or marked preliminary. None for a draft."""
    resident: Resident | None = None
    """Who wrote it. Once it is final, `signer` is the attending; until then, this resident."""
    preliminary_at: datetime | None = None
    """For a final report, the time of the preliminary one that another system was given."""
    signer_elsewhere: str = ""
    """Who signed an imported report, by its archive's word. Only the text says so."""
    is_dated_elsewhere: bool = False
    """Whether an imported report's `signed_at` is when it was signed, and not when it came."""
    addenda: tuple[OutgoingAddendum, ...] = ()
    abnormal_flag: str = ""
    """Its flag in HL7's table 0078: "AA" for a critical result, "A" for an abnormal one, or ""."""
    language: str = "en"
    letterhead: Letterhead = Letterhead()
    workspace_id: str = ""
    """The ID that tells its workspace from every other."""
    has_identity_conflict: bool = False
    """Whether its patient ID, or a UID of its study, is also in use for somebody else."""
    shares_accession: bool = False
    is_signed_on_rejected: bool = False
    has_late_view: bool = False
    was_moved_after_signing: bool = False
    """Whether its study was moved to this patient after signing. The other is never named."""

    @property
    def version(self) -> int:
        """The version: 0 while unsigned, 1 as first signed, and one more for each addendum."""
        return 1 + len(self.addenda) if self.status is ResultStatus.FINAL else 0

    @property
    def residents(self) -> list[Resident]:
        """The residents who wrote the report or an addendum, each with their last signature."""
        every = filter(None, [self.resident, *(each.resident for each in self.addenda)])
        return list({each.name: each for each in every}.values())

    @property
    def responsible(self) -> str | None:
        """Who answers for the report. For a resident's, nobody does until it is final."""
        return None if self.resident and self.status is not ResultStatus.FINAL else self.signer

    @property
    def predecessor(self) -> Self | None:
        """The version that this one replaces. Of a preliminary one, only its identifiers hold."""
        if self.addenda:
            return replace(self, addenda=self.addenda[:-1])
        if at := self.preliminary_at:
            return replace(self, status=ResultStatus.PRELIMINARY, signed_at=at, preliminary_at=None)
        return None

    @property
    def issued_at(self) -> datetime:
        """When this version was issued.

        A draft raises DraftExportError. Every format for other systems needs this time, so none of
        them can be made of a draft.
        """
        if self.signed_at is None:
            raise DraftExportError
        return self.addenda[-1].signed_at if self.addenda else self.signed_at

    @property
    def captions(self) -> Captions:
        return report_captions(self.language)

    @property
    def local_patient_id(self) -> str:
        """A substitute for a missing ID, so that no receiver pools the patients who have none."""
        return "HRGR-" + short_id(self.study.key, "patient")[:11]

    @property
    def identifier(self) -> str:
        """The ID of this version, in 20 letters and digits."""
        return short_id(*self._version_key)

    def flag_of(self, kind: str) -> str:
        """Return the abnormal flag for a kind of text. Only those that give results carry it."""
        return self.abnormal_flag if kind in ("findings", "impression", "addendum") else ""

    def uid(self, *purpose: str) -> str:
        """Return the SOP Instance UID of one instance that is made of this version."""
        return derived_uid(*self._version_key, *purpose)

    def series_uid(self, purpose: str) -> str:
        """Return a Series Instance UID, which all versions share."""
        return derived_uid(self.study.key, self.patient.patient_id, "series", purpose)

    @property
    def _version_key(self) -> list[str]:
        # This uses the times of signing, not their count: a workspace that is restored from a
        # backup must not give an old version's identifier to a new text.
        moments = [self.signed_at or self.issued_at, *(each.signed_at for each in self.addenda)]
        stamps = (f"{moment.timestamp():.6f}" for moment in moments)
        return [self.study.key, self.patient.patient_id, self.status, *stamps]


class NameRepresentation(StrEnum):
    """The component groups of a DICOM person name, in order, with HL7's letters for them."""

    ALPHABETIC = "A"
    IDEOGRAPHIC = "I"
    PHONETIC = "P"


@dataclass(frozen=True)
class NameGroup:
    """One component group of a DICOM person name, split into its parts."""

    representation: NameRepresentation
    text: str
    family: str
    given: str = ""
    middle: str = ""
    prefix: str = ""
    suffix: str = ""


def name_groups(person_name: str) -> list[NameGroup]:
    """Split a person name into its filled groups: `=王^小东` has only an ideographic one."""
    return [
        NameGroup(representation, display_name(group), *map(str.strip, group.split("^")[:5]))
        for representation, group in zip(NameRepresentation, person_name.split("="), strict=False)
        if group.strip("^ ")
    ]


@cache
def report_captions(language: str) -> Captions:
    """Return the captions in a language. They follow the report's language, not the window's."""
    return tomllib.loads((RESOURCES / "exports" / f"{language}.toml").read_text(encoding="utf-8"))


def format_timestamp(moment: datetime) -> str:
    """Format a time with the year first and with its offset, which no country reads wrongly."""
    offset = f"{moment:%z}"
    return f"{moment:%Y-%m-%d %H:%M} UTC{offset[:3]}:{offset[3:5]}"
