"""A dataset's values, read so that one invalid element never costs the image."""

import math
import re
from collections.abc import MutableSequence
from datetime import date, time
from functools import cache
from typing import Any

from pydicom.dataelem import RawDataElement
from pydicom.dataset import Dataset
from pydicom.tag import Tag

from hrgr_core.imaging.dicom.text import decode_lines, decode_text
from hrgr_core.imaging.errors import ContentError
from hrgr_core.imaging.limits import MAX_VALUE_BYTES
from hrgr_core.translation import tr

_DATE = re.compile(r"(\d{4})[-./]?(\d\d)[-./]?(\d\d)")
_TIME = re.compile(r"(\d\d):?(\d\d)?:?(\d\d)?")
# Finding a keyword's tag takes pydicom longer than reading its value.
_tag = cache(Tag)


class Fields:
    def __init__(
        self, dataset: Dataset, fallback_encoding: str | None, inherited_sets: tuple[str, ...] = ()
    ) -> None:
        self._dataset = dataset
        self._tags = frozenset(map(int, dataset.keys()))  # pydicom's tags are slow to compare.
        self._fallback_encoding = fallback_encoding
        own_sets = tuple(map(str, self.values("SpecificCharacterSet")))
        self._character_sets = own_sets or inherited_sets

    def values(self, keyword: str) -> list[Any]:
        if int(_tag(keyword)) not in self._tags:
            return []
        try:
            value = self._dataset[_tag(keyword)].value
        except Exception:  # pydicom converts on access, and fails in many ways.
            return []
        if isinstance(value, MutableSequence):
            return list(value)
        return [] if value is None or value == "" else [value]

    def text(self, keyword: str) -> str:
        raw = self._raw(keyword)
        if raw is None:
            return "\\".join(map(str, self.values(keyword))).strip()
        if len(raw) > MAX_VALUE_BYTES:
            cause = tr("its {} is longer than the limit of {} kB")
            raise ContentError(cause.format(keyword, MAX_VALUE_BYTES // 2**10))
        return decode_text(raw, self._character_sets, self._fallback_encoding) if raw else ""

    def lines(self, keyword: str) -> str:
        """A long text, with its line breaks."""
        raw = self._raw(keyword)
        if raw is None:
            return "\n".join(self.text(keyword).splitlines())
        return decode_lines(raw, self._character_sets, self._fallback_encoding)

    def decimals(self, keyword: str) -> list[float]:
        """The numbers of a DS or IS element, even with decimal commas; none if one is invalid."""
        try:
            numbers = [float(part) for part in self.text(keyword).replace(",", ".").split("\\")]
        except ValueError:
            return []
        return numbers if all(map(math.isfinite, numbers)) else []

    def decimal(self, keyword: str, default: float) -> float:
        return next(iter(self.decimals(keyword)), default)

    def integer(self, keyword: str) -> int | None:
        """The value of a US or SS element."""
        return next((value for value in self.values(keyword) if isinstance(value, int)), None)

    def day(self, keyword: str) -> date | None:
        match = _DATE.match(self.text(keyword))
        try:
            return date(*map(int, match.groups())) if match else None
        except ValueError:
            return None

    def time_of_day(self, keyword: str) -> time | None:
        match = _TIME.match(self.text(keyword))
        if not match:
            return None
        hour, minute, second = map(int, match.groups("0"))
        return time(hour, minute, min(second, 59)) if hour < 24 and minute < 60 else None

    def items(self, keyword: str) -> list["Fields"]:
        return [
            Fields(item, self._fallback_encoding, self._character_sets)
            for item in self.values(keyword)
            if isinstance(item, Dataset)
        ]

    def for_frame(self, frame: int, macro: str) -> "Fields":
        """Where a frame's values are: an enhanced image's functional group, or else right here."""
        groups = self.items("PerFrameFunctionalGroupsSequence")[frame : frame + 1]
        groups += self.items("SharedFunctionalGroupsSequence")
        return next((item for group in groups for item in group.items(macro)), self)

    def _raw(self, keyword: str) -> bytes | None:
        if int(_tag(keyword)) not in self._tags:
            return b""
        element = self._dataset.get_item(_tag(keyword), keep_deferred=True)
        return (element.value or b"") if isinstance(element, RawDataElement) else None
