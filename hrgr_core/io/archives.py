"""Streaming of the files in a zip or tar archive, within limits.

The limits lie above the size of the largest public chest collections.
"""

import gzip
import io
import os
import re
import stat
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, cast

from hrgr_core.errors import FileError, unreadable
from hrgr_core.io import text_files
from hrgr_core.translation import tr

MAX_ENTRIES = 200_000
MAX_UNPACKED_BYTES = 100 * 2**30
MAX_RATIO = 100
ANY_RATIO_BYTES = 256 * 2**20
"""Up to this size the ratio is free: a blank image shrinks a thousandfold."""
MAX_FOLDER_DEPTH = 32
_GZIP, _ZIP = b"\x1f\x8b", b"PK"
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_CHUNK = 2**16
_HEADER_ALLOWANCE = 2**20
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError)
_ENTRY, _END, _ZIP64_END = b"PK\x01\x02", b"PK\x05\x06", b"PK\x06\x06"
_END_BYTES, _ZIP64_END_BYTES = 22, 76
_TAIL_BYTES = 2**16 + 100  # The closing records, and the longest comment.
_DIRECTORY_CHUNK = 2**20
_DRIVE = re.compile(r"^[A-Za-z]:(?=/)")
_NOT_ON_WINDOWS = re.compile(
    r'[<>:"|?*]|[. ]$|^(?=(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:\.|$))',
    re.IGNORECASE,
)
_ENCODINGS = ("ascii", "utf-8", "gb18030", "big5", "cp932", "cp949", "cp437", "cp866")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


class DamagedArchiveError(FileError):
    """The archive is corrupt or truncated."""


@dataclass(frozen=True)
class Member:
    """One file in an archive."""

    parts: tuple[str, ...]
    """The components of its path as the archive gives them, `..` included."""
    size: int
    progress: float
    """The fraction of the archive that comes before this file."""
    chunks: Callable[[], Iterator[bytes]]
    """Streams the content, until the next member is taken. It may raise DamagedArchiveError."""
    problem: str = ""
    """Why the file cannot be read, or an empty string."""


def archive_members(
    archive: Path, check_free_space: Callable[[int], None] | None = None
) -> Iterator[Member]:
    """Yield the files of a zip, tar or gzipped tar archive in order.

    `check_free_space` is called with the unpacked size: once for a zip file, and with the running
    total for a tar file.
    """
    try:
        file = archive.open("rb")
    except OSError as error:
        raise unreadable(archive, error) from error
    with file, _translate_errors(archive):
        packed, start = os.fstat(file.fileno()).st_size, file.peek(2)[:2]

        def check_size(unpacked: int) -> None:
            _check_unpacked_size(archive, packed, unpacked)
            if check_free_space:
                check_free_space(unpacked)

        if start == _ZIP:
            yield from _zip_members(archive, file, check_size)
        else:
            content = cast(IO[bytes], gzip.GzipFile(fileobj=file)) if start == _GZIP else file
            yield from _tar_members(archive, content, check_size, lambda: file.tell() / packed)


def open_zip(archive: Path, file: IO[bytes]) -> zipfile.ZipFile:
    """Open a zip file after counting its entries, all of which zipfile would load into memory.

    `file` is `archive`, already opened. Too many entries raise FileError; other faults raise
    zipfile's own errors.
    """
    start, end = _central_directory(file)
    file.seek(start)
    count = 0
    # The count that the file states wraps round at 65,536 in older writers' files.
    while file.tell() < end and (chunk := file.read(min(_DIRECTORY_CHUNK, end - file.tell()))):
        count += chunk.count(_ENTRY)
        _check_entry_count(archive, count)
    opened = zipfile.ZipFile(file)
    _check_entry_count(archive, len(opened.filelist))
    return opened


def is_hidden(parts: Sequence[str]) -> bool:
    """Return whether a path is a hidden file, or the metadata that macOS packs beside files."""
    return any(part == "__MACOSX" or (part.startswith(".") and part != "..") for part in parts)


def storable_name(part: str, platform: str = sys.platform) -> str:
    """Return a path component that is safe to create on this system.

    On Windows a colon names another drive or stream, and `NUL` or `COM1` names a device.
    """
    return _NOT_ON_WINDOWS.sub("_", part) if platform == "win32" else part


def _zip_members(
    archive: Path, file: IO[bytes], check_size: Callable[[int], None]
) -> Iterator[Member]:
    with open_zip(archive, file) as opened:
        # zipfile has read undeclared names as cp437, which keeps their bytes.
        raw = {
            entry: entry.orig_filename.encode("cp437")
            for entry in opened.filelist
            if not entry.flag_bits & _UTF8_NAME
        }
        encoding = _name_encoding(list(raw.values()))
        names = {
            entry: raw[entry].decode(encoding, "replace") if entry in raw else entry.orig_filename
            for entry in opened.filelist
        }
        entries = [entry for entry, name in names.items() if not name.endswith(("/", "\\"))]
        if entries and all(entry.flag_bits & _ENCRYPTED for entry in entries):
            cause = tr("the archive has a password; unpack it with that, then name its folder")
            raise FileError(archive, cause)
        check_size(
            sum(entry.file_size for entry in entries)
        )  # zipfile reads no more than is stated.
        for index, entry in enumerate(entries):
            chunks = partial(_chunks, archive, partial(opened.open, entry))
            parts = _name_parts(names[entry])
            yield Member(parts, entry.file_size, index / len(entries), chunks, _zip_problem(entry))


def _zip_problem(entry: zipfile.ZipInfo) -> str:
    if entry.flag_bits & _ENCRYPTED:
        return tr("this file has a password; unpack the archive with that, then name its folder")
    if stat.S_ISLNK(entry.external_attr >> 16):
        return tr("this is a link or a device, not a file")
    # zipfile would expand bzip2 and LZMA without any bound on memory.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return tr("its compression is not supported; unpack the archive, then name its folder")
    return ""


def _central_directory(file: IO[bytes]) -> tuple[int, int]:
    """Return the start and end offsets of a zip file's list of entries."""
    offset = file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
    tail = file.read()
    end = tail.rfind(_END, 0, len(tail) - _END_BYTES + len(_END))
    if end < 0:
        return 0, 0
    size = tail[end + 12 : end + 16]
    if end >= _ZIP64_END_BYTES and tail.startswith(_ZIP64_END, end - _ZIP64_END_BYTES):
        end -= _ZIP64_END_BYTES
        size = tail[end + 40 : end + 48]
    return max(offset + end - int.from_bytes(size, "little"), 0), offset + end


def _tar_members(
    archive: Path, content: IO[bytes], check_size: Callable[[int], None], share: Callable[[], float]
) -> Iterator[Member]:
    bounded, unpacked = _BoundedReader(content), 0
    with tarfile.open(fileobj=bounded, mode="r|", encoding="utf-8") as opened:
        for count, entry in enumerate(opened, 1):
            _check_entry_count(archive, count)
            if entry.size < 0:
                raise tarfile.ReadError
            unpacked += max(entry.size, entry.offset_data - entry.offset)
            check_size(unpacked)
            bounded.left = entry.size + _HEADER_ALLOWANCE
            if not entry.isdir():
                raw = entry.name.encode("utf-8", "surrogateescape")
                parts = _name_parts(raw.decode(_name_encoding([raw]), "replace"))
                chunks = partial(_chunks, archive, partial(opened.extractfile, entry))
                problem = "" if entry.isfile() else tr("this is a link or a device, not a file")
                yield Member(parts, entry.size, share(), chunks, problem)
        # tarfile takes a cut or damaged header for the end, and gzip's checksum comes last.
        rest = cast(IO[bytes], opened.fileobj)
        if rest.tell() < opened.offset + tarfile.BLOCKSIZE or any(rest.read(2 * _HEADER_ALLOWANCE)):
            raise tarfile.ReadError


class _BoundedReader(io.RawIOBase):
    """Limits tarfile to the size that each file announced, as it accepts headers of any size."""

    def __init__(self, content: IO[bytes]) -> None:
        self._content = content
        self.left = _HEADER_ALLOWANCE

    def read(self, size: int = -1) -> bytes:
        data = self._content.read(size)
        self.left -= len(data)
        if self.left < 0:
            raise tarfile.ReadError
        return data


def _chunks(archive: Path, open_member: Callable[[], IO[bytes] | None]) -> Iterator[bytes]:
    with _translate_errors(archive), cast(IO[bytes], open_member()) as member:
        while chunk := member.read(_CHUNK):
            yield chunk


@contextmanager
def _translate_errors(archive: Path) -> Iterator[None]:
    """Turn whatever zipfile and tarfile raise on bad data into DamagedArchiveError."""
    try:
        yield
    # The others are what the two libraries make of impossible offsets, versions and names.
    except (
        *_DAMAGE,
        OSError,
        ValueError,
        NotImplementedError,
        OverflowError,
        RecursionError,
    ) as error:
        cause = tr("the archive is damaged or cut short; copy or download it again")
        raise DamagedArchiveError(archive, cause) from error


def _name_encoding(names: Sequence[bytes]) -> str:
    """Return the encoding of undeclared names: UTF-8 from macOS, or a Windows code page."""
    return text_files.encoding_of(b"\n".join(names), _ENCODINGS) or "cp437"


def _name_parts(name: str) -> tuple[str, ...]:
    """Split a name into its components. An absolute name starts at the top of the archive."""
    parts = _DRIVE.sub("", name.replace("\\", "/")).split("/")
    return tuple(_CONTROL.sub("_", part) for part in parts if part not in ("", "."))


def _check_entry_count(archive: Path, count: int) -> None:
    if count > MAX_ENTRIES:
        cause = tr("the archive holds more than the limit of {} files")
        raise FileError(archive, cause.format(f"{MAX_ENTRIES:,}"))


def _check_unpacked_size(archive: Path, packed: int, unpacked: int) -> None:
    if unpacked > MAX_UNPACKED_BYTES:
        cause = tr("the archive unpacks to more than the limit of {} GB")
        raise FileError(archive, cause.format(MAX_UNPACKED_BYTES // 2**30))
    if unpacked > max(ANY_RATIO_BYTES, MAX_RATIO * packed):
        cause = tr("the archive unpacks to more than the limit of {} times its size")
        raise FileError(archive, cause.format(MAX_RATIO))
