"""Pseudonyms, shifted dates and de-identified text for one research export."""

import hashlib
import hmac
import json
import re
import secrets
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from functools import partial

from hrgr_core.interop.deidentification.allowlist import MASK, Allowlist, Span
from hrgr_core.interop.identifiers import derived_uid

_DAYS_EARLIER = range(366, 3653)

# Only a date that begins with its year can be read without knowing the writer's country.
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d)[日号]?")
_OF_BIRTH = re.compile(r"(?:\bborn|birth|\bd\.?o\.?b|出生|生于|生日)\D{0,12}$", re.IGNORECASE)
_LOOK_BACK = 24
_BEYOND_ANY_PRIOR = timedelta(days=60 * 365)


class Pseudonyms:
    """The pseudonyms and date shifts of one export.

    They derive from a secret that is never stored, so nobody can repeat or reverse them.
    """

    def __init__(self) -> None:
        self._secret = secrets.token_bytes(32)

    def name(self, prefix: str, *original: object) -> str:
        """Return a pseudonym such as "P-3FA2…".

        Serial numbers would reveal the order of arrival.
        """
        return f"{prefix}-{self._digest(prefix, *original)[:12].upper()}"

    def uid(self, *original: object) -> str:
        """Return the UID that replaces an original one."""
        return derived_uid(self._digest("uid", *original))

    def shift(self, patient: object) -> timedelta:
        """Return the shift of all of a patient's dates, which keeps the time between studies."""
        draw = int(self._digest("shift", patient), 16)
        return timedelta(days=-_DAYS_EARLIER[draw % len(_DAYS_EARLIER)])

    def _digest(self, *parts: object) -> str:
        return hmac.new(self._secret, json.dumps(parts).encode(), hashlib.sha256).hexdigest()


class TextDeidentifier:
    """De-identifies the texts of one study: it keeps report language, and shifts whole dates."""

    def __init__(
        self,
        allowlist: Allowlist,
        shift: timedelta,
        *,
        names: Iterable[str] = (),
        institutions: Iterable[str] = (),
        birth_date: date | None = None,
        performed_on: date | None = None,
    ) -> None:
        # An institution is masked only as a whole, since its name may be "Heart and Lung".
        phrases = [each.split() for each in institutions]
        whole = sorted((r"\s+".join(map(re.escape, p)) for p in phrases if len(p) > 1), key=len)
        self._institutions = re.compile("|".join(reversed(whole)) or "(?!)", re.IGNORECASE)
        self._names = (*names, *(words[0] for words in phrases if len(words) == 1))
        self._allowlist = allowlist
        self._shift = shift
        self._birth_date = birth_date
        self._latest = performed_on or datetime.now(UTC).date()

    def __call__(self, text: str) -> str:
        text = self._institutions.sub(MASK, text)
        return self._allowlist.mask(text, self._names, partial(self._replacement, text))

    def _replacement(self, text: str, span: Span) -> str:
        """Return the replacement of a masked span: XXXX, with any whole dates in it shifted."""
        position, end = span
        pieces = []
        for match in _DATE.finditer(text, position, end):
            pieces += [_mask_inner(text[position : match.start()]), self._date(match)]
            position = match.end()
        return "".join(pieces) + _mask_inner(text[position:end]) if pieces else MASK

    def _date(self, match: re.Match[str]) -> str:
        try:
            day = date(*map(int, match.groups()))
        except ValueError:
            return MASK
        # A birth date would tell a great age, and whoever knew it could tell the shift.
        is_labelled = _OF_BIRTH.search(
            match.string, max(match.start() - _LOOK_BACK, 0), match.start()
        )
        if is_labelled or day == self._birth_date or self._latest - day > _BEYOND_ANY_PRIOR:
            return MASK
        return str(shift_date(day, self._shift) or MASK)


def shift_date(day: date | None, shift: timedelta) -> date | None:
    """Shift a date.

    Return None for none, or for the year 1, which some equipment writes for none.
    """
    return day + shift if day and day - date.min > -shift else None


def _mask_inner(text: str) -> str:
    """Mask a text, but keep the commas and spaces at either end."""
    return re.sub(r"[^\s,，](?:.*[^\s,，])?", MASK, text, count=1, flags=re.DOTALL)
