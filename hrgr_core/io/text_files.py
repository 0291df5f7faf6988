"""Text files in the encodings that spreadsheets and editors save without saying which."""

import re
from itertools import islice
from pathlib import Path

from hrgr_core.errors import FileError, unreadable
from hrgr_core.translation import tr

MAX_TEXT_BYTES = 512 * 2**20
MAX_JSON_VALUES = 10_000_000
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_USUAL_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("utf-32", "utf-32-le", "utf-32-be", "gb18030", "big5", "cp932", "cp1250", "cp1251", "cp1252"),
)
_ENCODINGS = (*_USUAL_ENCODINGS, "cp949", "cp874", *(f"cp{n}" for n in range(1253, 1259)))
# A shorter sample fits many code pages: 肺炎 in GBK is likelier still as Korean.
_SHORT_SAMPLE_BYTES = 16
_MOST_SAMPLE_WORDS = 20_000
# chardet scores a damaged file below 0.001, and a word with a single accent above 0.002.
_LEAST_CONFIDENCE = 0.002
# A word that is not ASCII, or a one-byte sign such as ± with the word before it.
_TELLING_WORD = re.compile(
    rb"(?<![^\0- ,;])(?:[a-zA-Z]++ [\d ]{0,9}+[\x80-\xbf\xd7](?![\x80-\xff])"
    rb"|[^\0- ,;\x80-\xff]*+[\x80-\xff])[^\0- ,;]*+"
)


def read_text_file(path: Path, *, most_bytes: int = MAX_TEXT_BYTES) -> str:
    """Return the text of a file in Unicode or a Windows code page, with `\\n` for line ends."""
    try:
        check_text_size(path, path.stat().st_size, most_bytes)
        return decode_text_file(path, path.read_bytes())
    except OSError as error:
        raise unreadable(path, error) from error


def check_text_size(path: Path, size: int, most: int) -> None:
    """Raise FileError if `size` is over the limit of `most` bytes."""
    if size > most:
        cause = tr("the file holds more than the limit of {} MB").format(most // 2**20)
        raise FileError(path, cause)


def check_json_size(path: Path, text: str) -> None:
    """Raise FileError if the JSON text holds too many values to parse safely.

    A parsed value takes up to fifty times the memory of its text. Commas in strings count too.
    """
    if sum(map(text.count, ",[{")) > MAX_JSON_VALUES:
        cause = tr("holds more than the limit of {} million values")
        raise FileError(path, cause.format(MAX_JSON_VALUES // 10**6))


def decode_text_file(path: Path, data: bytes) -> str:
    """Decode a text file's bytes, or raise a FileError that says what is wrong with them."""
    if data.startswith(_WORKBOOK_SIGNATURES):
        raise FileError(path, tr("is a workbook or an archive, not text; save it as CSV UTF-8"))
    encoding = encoding_of(data)
    if encoding is None:
        raise FileError(
            path, tr("is damaged, or is not text in a known encoding; save it as UTF-8")
        )
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        cause = tr("line {} is not {} text; save it as UTF-8").format(line, encoding)
        raise FileError(path, cause) from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        cause = tr("is damaged or is not text: line {} holds a zero byte").format(line)
        raise FileError(path, cause)
    # Files that were joined have a mark in the middle; DOS programs end theirs with Ctrl-Z.
    return re.sub(r"\r{1,3}\n|\r", "\n", text.replace("\ufeff", "").rstrip("\x1a"))


def decode_text(data: bytes) -> str:
    """Return the text of a pipe or a message, with U+FFFD for each byte that is no character."""
    return data.decode(encoding_of(data) or "utf-8", "replace")


def encoding_of(data: bytes, among: tuple[str, ...] = ()) -> str | None:
    """Return the codec that chardet names, or None if it cannot tell or the bytes are no text."""
    import chardet  # Slow to load, and not needed at launch.

    sample = _sample(data)
    among = among or (_USUAL_ENCODINGS if len(sample) < _SHORT_SAMPLE_BYTES else _ENCODINGS)
    found = chardet.detect(
        sample, include_encodings=among, compat_names=False, no_match_encoding=None
    )
    return found["encoding"] if found["confidence"] >= _LEAST_CONFIDENCE else None


def _sample(data: bytes) -> bytes:
    """Return the words that tell the encoding, which the English around would outvote."""
    if b"\0" in data:  # UTF-16 and UTF-32 cannot be cut at a space.
        return data
    words = islice(_TELLING_WORD.finditer(data), _MOST_SAMPLE_WORDS)
    return b" ".join(dict.fromkeys(word[0] for word in words))
