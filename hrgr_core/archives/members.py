"""The files in an archive, one after another."""

import gzip
import io
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, cast

from hrgr_core.archives.errors import DamagedArchiveError
from hrgr_core.archives.limits import check_entries, check_size
from hrgr_core.archives.names import encoding_of, parts_of
from hrgr_core.archives.zips import open_zip
from hrgr_core.errors import FileError, unreadable
from hrgr_core.translation import tr

_GZIP, _ZIP = b"\x1f\x8b", b"PK"
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_CHUNK = 2**16
_HEADER_ALLOWANCE = 2**20
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError)


@dataclass(frozen=True)
class Member:
    parts: tuple[str, ...]
    """As the archive gives them, `..` included."""
    size: int
    share_before: float
    """How much of the archive has been passed, from 0 to 1."""
    chunks: Callable[[], Iterator[bytes]]
    """Good until the next member is taken. Raises DamagedArchiveError."""
    problem: str = ""
    """Why it cannot be read at all."""


def members_of(archive: Path, check_room: Callable[[int], None] | None = None) -> Iterator[Member]:
    """`check_room` is told the unpacked size: a zip file's at once, a tar file's as it grows."""
    try:
        file = archive.open("rb")
    except OSError as error:
        raise unreadable(archive, error) from error
    with file, _noticing_damage(archive):
        packed, start = os.fstat(file.fileno()).st_size, file.peek(2)[:2]

        def admit(unpacked: int) -> None:
            check_size(archive, packed, unpacked)
            if check_room:
                check_room(unpacked)

        if start == _ZIP:
            yield from _zip_members(archive, file, admit)
        else:
            content = cast(IO[bytes], gzip.GzipFile(fileobj=file)) if start == _GZIP else file
            yield from _tar_members(archive, content, admit, lambda: file.tell() / packed)


def _zip_members(archive: Path, file: IO[bytes], admit: Callable[[int], None]) -> Iterator[Member]:
    with open_zip(archive, file) as opened:
        # zipfile has read undeclared names as cp437, which keeps their bytes.
        raw = {
            entry: entry.orig_filename.encode("cp437")
            for entry in opened.filelist
            if not entry.flag_bits & _UTF8_NAME
        }
        encoding = encoding_of(list(raw.values()))
        names = {
            entry: raw[entry].decode(encoding, "replace") if entry in raw else entry.orig_filename
            for entry in opened.filelist
        }
        entries = [entry for entry, name in names.items() if not name.endswith(("/", "\\"))]
        if entries and all(entry.flag_bits & _ENCRYPTED for entry in entries):
            cause = tr("the archive has a password; unpack it with that, then name its folder")
            raise FileError(archive, cause)
        admit(sum(entry.file_size for entry in entries))  # zipfile reads no more than is stated.
        for index, entry in enumerate(entries):
            chunks = partial(_chunks, archive, partial(opened.open, entry))
            parts = parts_of(names[entry])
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


def _tar_members(
    archive: Path, content: IO[bytes], admit: Callable[[int], None], share: Callable[[], float]
) -> Iterator[Member]:
    ration, unpacked = _Ration(content), 0
    with tarfile.open(fileobj=ration, mode="r|", encoding="utf-8") as opened:
        for count, entry in enumerate(opened, 1):
            check_entries(archive, count)
            if entry.size < 0:
                raise tarfile.ReadError
            unpacked += max(entry.size, entry.offset_data - entry.offset)
            admit(unpacked)
            ration.left = entry.size + _HEADER_ALLOWANCE
            if not entry.isdir():
                raw = entry.name.encode("utf-8", "surrogateescape")
                parts = parts_of(raw.decode(encoding_of([raw]), "replace"))
                chunks = partial(_chunks, archive, partial(opened.extractfile, entry))
                problem = "" if entry.isfile() else tr("this is a link or a device, not a file")
                yield Member(parts, entry.size, share(), chunks, problem)
        # tarfile takes a cut or damaged header for the end, and gzip's checksum comes last.
        rest = cast(IO[bytes], opened.fileobj)
        if rest.tell() < opened.offset + tarfile.BLOCKSIZE or any(rest.read(2 * _HEADER_ALLOWANCE)):
            raise tarfile.ReadError


class _Ration(io.RawIOBase):
    """Holds tarfile to what each file announced: it would take in a header of any size."""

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
    with _noticing_damage(archive), cast(IO[bytes], open_member()) as member:
        while chunk := member.read(_CHUNK):
            yield chunk


@contextmanager
def _noticing_damage(archive: Path) -> Iterator[None]:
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
