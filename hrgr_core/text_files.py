"""Text files in the encodings that spreadsheets and editors save without saying which."""

import codecs
import re
from pathlib import Path

from hrgr_core.errors import FileError, unreadable
from hrgr_core.translation import tr

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_TEXT_BYTES = 512 * 2**20
MAX_JSON_VALUES = 10_000_000


def read_text_file(path: Path, *, most_bytes: int = MAX_TEXT_BYTES) -> str:
    """The text of a UTF-8, UTF-16, UTF-32, GBK or Windows-1252 file, with `\\n` for line ends."""
    try:
        check_text_size(path, path.stat().st_size, most_bytes)
        return decode_text_file(path, path.read_bytes())
    except OSError as error:
        raise unreadable(path, error) from error


def check_text_size(path: Path, size: int, most: int) -> None:
    if size > most:
        cause = tr("the file holds more than the limit of {} MB").format(most // 2**20)
        raise FileError(path, cause)


def check_json_size(path: Path, text: str) -> None:
    """A parsed value takes up to fifty times the room of its text. Commas in strings count too."""
    if sum(map(text.count, ",[{")) > MAX_JSON_VALUES:
        cause = tr("holds more than the limit of {} million values")
        raise FileError(path, cause.format(MAX_JSON_VALUES // 10**6))


def decode_text_file(path: Path, data: bytes) -> str:
    if data.startswith(_WORKBOOK_SIGNATURES):
        raise FileError(path, tr("is a workbook or an archive, not text; save it as CSV UTF-8"))
    encoding = _encoding(data)
    if encoding is None:
        raise FileError(path, tr("is in an unknown encoding; save it as UTF-8"))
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
    return re.sub(r"\r+\n?", "\n", text.replace("\ufeff", "").rstrip("\x1a"))


def _encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    even_zeros, odd_zeros = data[::2].count(0), data[1::2].count(0)
    if abs(even_zeros - odd_zeros) > 1 + len(data) / 100:
        return "utf-16-be" if even_zeros > odd_zeros else "utf-16-le"
    if _is_mostly_utf8(data):
        return "utf-8"
    if is_chinese(data):
        return "gb18030"
    # No western word has this many accented letters in a row; Cyrillic and Greek ones do.
    return None if re.search(rb"[\xc0-\xff]{5}", data) else "cp1252"


def _is_mostly_utf8(data: bytes) -> bool:
    """True of damaged UTF-8 too, which must be refused rather than read as something else."""
    text = data.decode("utf-8", "ignore")
    broken_bytes = len(data) - len(text.encode())
    wide_characters = len(text) - len(text.encode("ascii", "ignore"))
    return broken_bytes <= wide_characters


def is_chinese(data: bytes) -> bool:
    """Tells GBK from Windows-1252, in which `Müller` is valid GBK too: `M黮ler`."""
    try:
        text = data.decode("gb18030")
    except UnicodeDecodeError:
        return False
    votes = 0
    for run in re.finditer(r"[^\x00-\x7f]+", text):
        follows_letter = text[run.start() - 1 : run.start()].isalpha()
        common = len(run[0].encode("gb2312", "ignore")) // 2
        lone_in_word = len(run[0]) == 1 and run[0].isalpha() and follows_letter
        votes += common if common and not lone_in_word else -1
    return votes > 0
