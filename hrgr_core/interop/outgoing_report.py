"""The words around a report's text. They follow the report's language, not the window's."""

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

# MERGED wording: The words around a report's text. They follow the report's language, not the window's.
Captions = Mapping[str, str]


@cache
def report_captions(language: str) -> Captions:
    return tomllib.loads((RESOURCES / "exports" / f"{language}.toml").read_text(encoding="utf-8"))


def format_timestamp(moment: datetime) -> str:
    """Year first and with the offset, which no country reads wrongly."""
    offset = f"{moment:%z}"
    return f"{moment:%Y-%m-%d %H:%M} UTC{offset[:3]}:{offset[3:5]}"


# MERGED names: A DICOM person name in its parts, for formats that arrange them differently.
class NameRepresentation(StrEnum):
    """In DICOM's order, with HL7's letters."""

    ALPHABETIC = "A"
    IDEOGRAPHIC = "I"
    PHONETIC = "P"


@dataclass(frozen=True)
class NameGroup:
    representation: NameRepresentation
    text: str
    family: str
    given: str = ""
    middle: str = ""
    prefix: str = ""
    suffix: str = ""


def name_groups(person_name: str) -> list[NameGroup]:
    """Those that are filled: `=王^小东` has only an ideographic one."""
    return [
        NameGroup(representation, display_name(group), *map(str.strip, group.split("^")[:5]))
        for representation, group in zip(NameRepresentation, person_name.split("="), strict=False)
        if group.strip("^ ")
    ]


# MERGED record: A report as it leaves the app. Every format is made from this record alone.
class ResultStatus(StrEnum):
    DRAFT = "draft"
    PRELIMINARY = "preliminary"
    FINAL = "final"


class DraftExportError(HrgrError):
    def __str__(self) -> str:
        return tr(
            "This report is a draft, which leaves the app only as text or PDF; "
            "sign it or mark it preliminary first."
        )


@dataclass(frozen=True, kw_only=True)
class OutgoingPatient:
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
class SopReference:
    series_uid: str
    sop_class_uid: str
    sop_uid: str


@dataclass(frozen=True, kw_only=True)
class OutgoingStudy:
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
    images: tuple[SopReference, ...] = ()
    """Those that the report was written on."""

    @property
    def uid(self) -> str:
        return self.original_uid or derived_uid(self.key, "study")


@dataclass(frozen=True)
class OutgoingSection:
    kind: str
    """indication, technique, comparison, findings, impression or communication."""
    text: str


@dataclass(frozen=True)
class OutgoingAddendum:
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

    patient: OutgoingPatient
    study: OutgoingStudy
    sections: tuple[OutgoingSection, ...]
    standing: ResultStatus
    signer: str | None
    """None for a draft, and for a report that was signed elsewhere and imported."""
    signed_at: datetime | None
    """When it was signed, imported or marked preliminary. None for a draft."""
    addenda: tuple[OutgoingAddendum, ...] = ()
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
        return 1 + len(self.addenda) if self.standing is ResultStatus.FINAL else 0

    @property
    def predecessor(self) -> Self | None:
        return replace(self, addenda=self.addenda[:-1]) if self.addenda else None

    @property
    def issued_at(self) -> datetime:
        """When this version came to be. Other systems take no draft, so each format asks this."""
        if self.signed_at is None:
            raise DraftExportError
        return self.addenda[-1].signed_at if self.addenda else self.signed_at

    @property
    def words(self) -> Captions:
        return report_captions(self.language)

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
