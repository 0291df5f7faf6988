"""What stands in for identifiers and dates within one export."""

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

# MERGED pseudonyms: What stands in for identifiers and dates within one export.
_DAYS_EARLIER = range(366, 3653)


class Pseudonyms:
    """They come from a secret that is never stored, so nobody can make them again or undo them."""

    def __init__(self) -> None:
        self._secret = secrets.token_bytes(32)

    def name(self, prefix: str, *original: object) -> str:
        """Not numbered, since their order would tell the order of arrival."""
        return f"{prefix}-{self._digest(prefix, *original)[:12].upper()}"

    def uid(self, *original: object) -> str:
        return derived_uid(self._digest("uid", *original))

    def shift(self, patient: object) -> timedelta:
        """One for all of a patient's dates, so that the time between two studies is kept."""
        draw = int(self._digest("shift", patient), 16)
        return timedelta(days=-_DAYS_EARLIER[draw % len(_DAYS_EARLIER)])

    def _digest(self, *parts: object) -> str:
        return hmac.new(self._secret, json.dumps(parts).encode(), hashlib.sha256).hexdigest()


def shift_date(day: date | None, shift: timedelta) -> date | None:
    """None too for the year 1, which some equipment writes for no date."""
    return day + shift if day and day - date.min > -shift else None


# MERGED free_text: A report's text for research: only report language is kept, and whole dates are moved.
# Only a date that begins with its year can be read without knowing the writer's country.
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d)[日号]?")
_OF_BIRTH = re.compile(r"(?:\bborn|birth|\bd\.?o\.?b|出生|生于|生日)\D{0,12}$", re.IGNORECASE)
_LOOK_BACK = 24
_BEYOND_ANY_PRIOR = timedelta(days=60 * 365)


class TextDeidentifier:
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
        """An institution is masked only as a whole, since its name may be "Heart and Lung"."""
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
        """Returns a masked span as XXXX, but for its whole dates, which are shifted."""
        position, end = span
        pieces = []
        for match in _DATE.finditer(text, position, end):
            pieces += [_masked(text[position : match.start()]), self._date(match)]
            position = match.end()
        return "".join(pieces) + _masked(text[position:end]) if pieces else MASK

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


def _masked(text: str) -> str:
    """Keeps the commas and spaces at either end."""
    return re.sub(r"[^\s,，](?:.*[^\s,，])?", MASK, text, count=1, flags=re.DOTALL)
