"""Queries of a PACS, their matches, and the outcome of storing a file, in either protocol."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, time
from enum import IntEnum

RADIOGRAPH_MODALITIES = frozenset({"CR", "DX", "DR", "RG"})
_IDEOGRAPH = re.compile(r"([\u2e80-\ud7ff\uf900-\ufaff\U00020000-\U0003ffff])")


@dataclass(frozen=True, kw_only=True)
class StudyQuery:
    """The matching keys of a search for studies. In a name or an ID, * and ? are wildcards."""

    name: str = ""
    """The beginnings of the family and given names, as they were typed."""
    patient_id: str = ""
    issuer: str = ""
    accession: str = ""
    uid: str = ""
    since: date | None = None
    until: date | None = None
    radiographs_only: bool = False

    @property
    def is_narrowed(self) -> bool:
        """Whether any key is given. A query for everything only burdens the PACS."""
        keys = (self._name_pattern, self.patient_id, self.accession, self.uid, self.date_range)
        return any(key.strip("*?") for key in keys)

    @property
    def _name_pattern(self) -> str:
        """The wildcard pattern by which `王小东` finds `Wang^XiaoDong=王^小东`, and `Doe, J` finds
        `Doe^Jane`.
        """
        spaced = _IDEOGRAPH.sub(r" \1 ", self.name)
        parts = [part for part in re.split(r"[\s,，、^=*\\()（）]+", spaced) if part]
        start = "*" if parts and _IDEOGRAPH.match(parts[0]) else ""
        return start + "".join(part + "*" for part in parts)

    @property
    def name_patterns(self) -> list[str]:
        """The pattern as typed, in capitals and in title case, since a PACS may match by case."""
        typed = self._name_pattern
        return list(dict.fromkeys((typed, typed.upper(), typed.title())))

    @property
    def date_range(self) -> str:
        ends = [day.isoformat().replace("-", "") if day else "" for day in (self.since, self.until)]
        return "-".join(ends) if any(ends) else ""


@dataclass(frozen=True, kw_only=True)
class StudyMatch:
    """One study that a PACS returned for a query."""

    uid: str
    patient_id: str
    issuer: str | None
    """The issuer of the patient ID, or None where the PACS does not report issuers."""
    name: str
    birth_date: date | None
    sex: str
    accession: str
    performed_on: date | None
    performed_at: time | None
    description: str
    modalities: tuple[str, ...]

    @property
    def moment(self) -> tuple[date, time]:
        """The date and time for sorting, in which an unknown one comes earliest."""
        return self.performed_on or date.min, self.performed_at or time.min

    @property
    def performed(self) -> str:
        """The date and time for display."""
        if self.performed_on and self.performed_at:
            return f"{self.performed_on} {self.performed_at:%H:%M}"
        return str(self.performed_on or "")

    @property
    def may_hold_radiographs(self) -> bool:
        return not self.modalities or not RADIOGRAPH_MODALITIES.isdisjoint(self.modalities)


@dataclass(frozen=True)
class QueryResult:
    """The matches of a query, and whether there were more than are listed."""

    studies: tuple[StudyMatch, ...]
    """The matches, newest first."""
    is_cut_short: bool


class StoreStatus(IntEnum):
    """The outcome of storing a file that has arrived, as the status of a C-STORE response."""

    STORED = 0x0000
    OUT_OF_RESOURCES = 0xA700
    NOT_UNDERSTOOD = 0xC000


StoreHandler = Callable[[bytes], StoreStatus]
"""A function that stores a whole DICOM file, and returns once it is safe or has failed."""
