"""What stands in for identifiers and dates within one export."""

import hashlib
import hmac
import json
import secrets
from datetime import date, timedelta

from hrgr_core.interop.identifiers import derived_uid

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


def shifted(day: date | None, shift: timedelta) -> date | None:
    """None too for the year 1, which some equipment writes for no date."""
    return day + shift if day and day - date.min > -shift else None
