"""Tolerant access to a DICOM dataset's attributes, with text decoded as it was really written."""

import math
import re
from collections.abc import MutableSequence, Sequence
from datetime import date, time
from typing import Any

from pydicom.charset import CODES_TO_ENCODINGS, convert_encodings, decode_bytes, default_encoding
from pydicom.dataelem import RawDataElement
from pydicom.dataset import Dataset

from hrgr_core.imaging.errors import MAX_VALUE_BYTES, ContentError
from hrgr_core.translation import Message

_DATE = re.compile(r"(\d{4})[-./]?(\d\d)[-./]?(\d\d)")
_TIME = re.compile(r"(\d\d):?(\d\d)?:?(\d\d)?")

_DELIMITERS = set(b"^=\\\r\n\t\f")
_UNDECODABLE = "backslashreplace"  # Not "replace", which could make two IDs equal.
# pydicom leaves the escape for ISO 2022 IR 58 (Chinese) in the text.
_ESCAPE = re.compile(r"\x1b[ -/]*[0-~]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_LINE_BREAK = re.compile(r"\r\n|\n\r|[\r\n\f]")
_WORD = re.compile(rb"[0-9A-Za-z\x80-\xff]+")
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
_ACCENTED_WORD = re.compile(r"[A-Za-z][À-ž]|[À-ž][A-Za-z]")
_LATIN_SYMBOLS = "°±µ²³´·½×ºª"
_CJK = re.compile(r"[\u2e80-\ud7ff\uf900-\uffef\U00020000-\U0003ffff]")


class Attributes:
    """A dataset's values by keyword. An invalid one reads as empty, so the image still opens."""

    def __init__(
        self, dataset: Dataset, fallback_encoding: str | None, inherited_sets: tuple[str, ...] = ()
    ) -> None:
        self._dataset = dataset
        self._fallback_encoding = fallback_encoding
        own_sets = tuple(map(str, self.values("SpecificCharacterSet")))
        self._character_sets = own_sets or inherited_sets

    def __contains__(self, keyword: str) -> bool:
        return keyword in self._dataset

    def values(self, keyword: str) -> list[Any]:
        """Return an element's values as pydicom converts them."""
        if keyword not in self._dataset:
            return []
        try:
            value = self._dataset[keyword].value
        except Exception:  # pydicom converts on access, and fails in many ways.
            return []
        if isinstance(value, MutableSequence):
            return list(value)
        return [] if value is None or value == "" else [value]

    def text(self, keyword: str) -> str:
        """Return an element as one line of text, with backslashes between its values."""
        raw = self._raw(keyword)
        if raw is None:
            return "\\".join(map(str, self.values(keyword))).strip()
        if len(raw) > MAX_VALUE_BYTES:
            details = keyword, str(MAX_VALUE_BYTES // 2**10)
            raise ContentError(Message("its {} is longer than the limit of {} kB", details))
        return _one_line(_decode(raw, self._character_sets, self._fallback_encoding)) if raw else ""

    def lines(self, keyword: str) -> str:
        """Return a long text, with its line breaks."""
        raw = self._raw(keyword)
        if raw is None:
            return "\n".join(self.text(keyword).splitlines())
        lines = _LINE_BREAK.split(_decode(raw, self._character_sets, self._fallback_encoding))
        return "\n".join(map(_one_line, lines)).strip()

    def decimals(self, keyword: str) -> list[float]:
        """Return a DS or IS element's numbers, even with decimal commas, or [] if invalid."""
        try:
            numbers = [float(part) for part in self.text(keyword).replace(",", ".").split("\\")]
        except ValueError:
            return []
        return numbers if all(map(math.isfinite, numbers)) else []

    def decimal(self, keyword: str, default: float) -> float:
        return next(iter(self.decimals(keyword)), default)

    def integer(self, keyword: str) -> int | None:
        """Return the value of a US or SS element."""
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

    def items(self, keyword: str) -> list["Attributes"]:
        """Return a sequence's items, which inherit this dataset's character sets."""
        return [
            Attributes(item, self._fallback_encoding, self._character_sets)
            for item in self.values(keyword)
            if isinstance(item, Dataset)
        ]

    def for_frame(self, frame: int, macro: str) -> "Attributes":
        """Return the functional group that holds a frame's `macro`, or else these attributes."""
        groups = self.items("PerFrameFunctionalGroupsSequence")[frame : frame + 1]
        groups += self.items("SharedFunctionalGroupsSequence")
        return next((item for group in groups for item in group.items(macro)), self)

    def _raw(self, keyword: str) -> bytes | None:
        """Return an element's undecoded bytes, or None if pydicom has already converted it."""
        if keyword not in self._dataset:
            return b""
        element = self._dataset.get_item(keyword, keep_deferred=True)
        return (element.value or b"") if isinstance(element, RawDataElement) else None


def display_name(person_name: str) -> str:
    """Format a DICOM person name: `Wang^XiaoDong=王^小东` becomes `Wang, XiaoDong (王小东)`."""
    groups = [name for name in dict.fromkeys(map(_display_group, person_name.split("="))) if name]
    if len(groups) > 1:
        return f"{groups[0]} ({', '.join(groups[1:])})"
    return groups[0] if groups else ""


def _display_group(group: str) -> str:
    family, given, middle, prefix, suffix = [*map(str.strip, group.split("^")), "", "", "", ""][:5]
    if _CJK.match(family) and (not given or _CJK.match(given)):
        return family + given + middle
    others = " ".join(part for part in (prefix, given, middle, suffix) if part)
    return ", ".join(part for part in (family, others) if part)


def _one_line(text: str) -> str:
    return " ".join(_CONTROL.sub(" ", text).split())


def _decode(raw: bytes, character_sets: Sequence[str], fallback: str | None) -> str:
    if raw.isascii() and b"\x1b" not in raw:  # It reads the same in every character set.
        return raw.decode("ascii")
    encodings = convert_encodings(list(character_sets) or None)
    if b"\x1b" in raw:
        # An escape names its own character set, declared or not.
        text = decode_bytes(raw, [*encodings, *CODES_TO_ENCODINGS.values()], _DELIMITERS)
    elif encodings[0] in (default_encoding, "latin_1"):
        text = _decode_undeclared(raw, fallback, extensions=encodings[1:])
    else:
        text = _decode_strictly(raw, encodings[0]) or _decode_strictly(raw, fallback)
        text = text or raw.decode(encodings[0], _UNDECODABLE)
    return _ESCAPE.sub("", text)


def _decode_undeclared(raw: bytes, fallback: str | None, extensions: Sequence[str]) -> str:
    """Decode text that is labelled ASCII or Latin-1, as equipment does when it does not know."""
    utf8 = _decode_strictly(raw, "utf-8")
    local = next(
        filter(None, (_decode_strictly(raw, name) for name in (*extensions, fallback))), ""
    )
    # A short GBK name can be valid UTF-8 by chance, but then it holds no Chinese and no Latin word.
    if utf8 and (not local or _CJK.search(utf8) or _ACCENTED_WORD.search(utf8)):
        return utf8
    if local and not _looks_latin(raw):
        return local
    return raw.decode("cp1252", _UNDECODABLE)


def _looks_latin(raw: bytes) -> bool:
    """Return whether the non-ASCII bytes stand singly or in pairs, as accented letters do."""
    for word in _WORD.findall(raw):
        plain = len(_HIGH_RUN.sub(b"", word))
        for run in _HIGH_RUN.findall(word):
            letters = all(c.isalpha() or c in _LATIN_SYMBOLS for c in run.decode("latin-1"))
            if not letters or len(run) > (2 if plain >= 2 else 1):
                return False
    return True


def _decode_strictly(raw: bytes, encoding: str | None) -> str:
    try:
        return raw.decode(encoding) if encoding else ""
    except UnicodeDecodeError:
        return ""
