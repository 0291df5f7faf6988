"""The dates in a RIS export, and whether their day or their month comes first."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from enum import StrEnum
from functools import lru_cache

from dateutil import parser

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"\d\d(?:\d\d)?(?![\d])"
_CALENDAR = (
    rf"\d{{4}} ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?日?|\d\d?[-/.] ?\d\d?[-/.] ?{_YEAR}"
    rf"|{_DAY}[- /]?{_MONTH}[- /,]{{0,2}}{_YEAR}|{_MONTH} {_DAY},? {_YEAR}"
)
_CLOCK = r"\d\d?[:：]\d\d(?:[:：]\d\d(?:\.\d+)?)?(?: ?(?i:[ap]\.?m\b\.?))?(?:Z| ?[-+]\d\d:?\d\d)?"
DATE = rf"(?:{_CALENDAR})(?:(?:[ ,T@]{{0,3}}| at ){_CLOCK})?"
"""The pattern of a date in a text, with any time of day."""
_DATE = re.compile(DATE)
_EITHER_ORDER = re.compile(r"(?<![\d/.-])(\d\d?)[-/.] ?(\d\d?)[-/.] ?\d\d")
# As in DICOM and HL7.
_COMPACT = re.compile(r"((?:19|20)\d{6})(?:[ T]?(\d\d:?\d\d(?::?\d\d)?))?(?:\.\d+)?([-+]\d{4})?")
_SERIAL = re.compile(r"\d{4,5}(?:[.,]\d+)?")
_SERIAL_ZERO = datetime(1899, 12, 30)  # noqa: DTZ001  A spreadsheet counts its days from here.
_YEARS_ALONE = range(1900, 2100)
_TIME_OF_DAY = re.compile(r"([上下])午 ?([\d:]+)")


class DateOrder(StrEnum):
    """How to read 01/02/2024. The values are the words that `--date-order` takes."""

    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


@lru_cache(maxsize=10_000)
def parse_moment(text: str, order: DateOrder | None) -> datetime | None:
    """Return the date and time in a cell, or None if there is none, or it needs an `order`.

    It is naive unless the cell gives an offset.
    """
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    text = _TIME_OF_DAY.sub(lambda clock: f"{clock[2]} {'AM' if clock[1] == '上' else 'PM'}", text)
    if _SERIAL.fullmatch(text):
        days = float(text.replace(",", "."))
        is_year = days.is_integer() and int(days) in _YEARS_ALONE
        return None if is_year else _SERIAL_ZERO + timedelta(seconds=round(days * 86400))
    if compact := _COMPACT.fullmatch(text):
        written = f"{compact[1]}T{compact[2] or '0000'}{compact[3] or ''}"
    elif (found := _DATE.search(text)) and (order or not is_ambiguous(text)):
        written = re.sub(" ?[年月] ?", "-", found[0]).replace("日", " ").replace("@", " ")
    else:
        return None
    # The library would also put the day first in 2024-01-02.
    is_day_first = order is DateOrder.DAY_FIRST and bool(_EITHER_ORDER.match(written))
    try:
        moment = parser.parse(written, dayfirst=is_day_first)
        # A year of two digits is put within fifty years of now, and no report is from the future.
        if moment.year > date.today().year and str(moment.year) not in written:  # noqa: DTZ011
            return moment.replace(year=moment.year - 100)
    except (ValueError, OverflowError):
        return None
    return moment


def is_ambiguous(text: str) -> bool:
    """Return whether a date would be another with its day and month exchanged."""
    found = _EITHER_ORDER.search(text)
    return bool(found and int(found[1]) != int(found[2]) and max(map(int, found.groups())) <= 12)


def evident_order(dates: Iterable[str]) -> DateOrder | None:
    """Return the order that dates such as 25/01/2024 show, unless none does or they disagree."""
    pairs = [tuple(map(int, m.groups())) for text in dates if (m := _EITHER_ORDER.search(text))]
    is_day_first, is_month_first = (any(pair[at] > 12 for pair in pairs) for at in (0, 1))
    if is_day_first == is_month_first:
        return None
    return DateOrder.DAY_FIRST if is_day_first else DateOrder.MONTH_FIRST
