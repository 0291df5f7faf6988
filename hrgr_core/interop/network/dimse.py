"""A question for a PACS, and what it answers."""

import re
from dataclasses import dataclass
from datetime import date, time

RADIOGRAPH_MODALITIES = frozenset({"CR", "DX", "DR", "RG"})
_IDEOGRAPH = re.compile(r"([\u2e80-\ud7ff\uf900-\ufaff\U00020000-\U0003ffff])")


@dataclass(frozen=True, kw_only=True)
class StudyQuery:
    name: str = ""
    """As typed: the beginnings of the family and given names."""
    patient_id: str = ""
    issuer: str = ""
    accession: str = ""
    uid: str = ""
    since: date | None = None
    until: date | None = None
    films_only: bool = False

    @property
    def is_narrowed(self) -> bool:
        """Asking for everything is a burden on a PACS, and is never what was meant."""
        return any((self.name_pattern, self.patient_id, self.accession, self.uid, self.date_range))

    @property
    def name_pattern(self) -> str:
        """`王小东` must find `Wang^XiaoDong=王^小东`, and `Doe, J` must find `Doe^Jane`."""
        spaced = _IDEOGRAPH.sub(r" \1 ", self.name)
        parts = [part for part in re.split(r"[\s,，、^=*\\()（）]+", spaced) if part]
        start = "*" if parts and _IDEOGRAPH.match(parts[0]) else ""
        return start + "".join(part + "*" for part in parts)

    @property
    def name_patterns(self) -> list[str]:
        """The pattern as typed, and as names are usually stored: a PACS may match them by case."""
        typed = self.name_pattern
        return list(dict.fromkeys((typed, typed.upper(), typed.title())))

    @property
    def date_range(self) -> str:
        ends = [day.isoformat().replace("-", "") if day else "" for day in (self.since, self.until)]
        return "-".join(ends) if any(ends) else ""


@dataclass(frozen=True, kw_only=True)
class StudyMatch:
    uid: str
    patient_id: str
    issuer: str | None
    """None where the PACS does not report issuers."""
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
        """For sorting, in which what is not known comes earliest."""
        return self.performed_on or date.min, self.performed_at or time.min

    @property
    def performed(self) -> str:
        if self.performed_on and self.performed_at:
            return f"{self.performed_on} {self.performed_at:%H:%M}"
        return str(self.performed_on or "")

    @property
    def may_hold_films(self) -> bool:
        return not self.modalities or not RADIOGRAPH_MODALITIES.isdisjoint(self.modalities)


@dataclass(frozen=True)
class QueryResult:
    studies: tuple[StudyMatch, ...]
    """The newest first."""
    is_cut_short: bool
