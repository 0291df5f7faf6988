"""Opening a zip file, whose list of entries zipfile would build however long it is."""

import os
import zipfile
from pathlib import Path
from typing import IO

from hrgr_core.archives.limits import check_entries

_ENTRY, _END, _ZIP64_END = b"PK\x01\x02", b"PK\x05\x06", b"PK\x06\x06"
_END_BYTES, _ZIP64_END_BYTES = 22, 76
_TAIL_BYTES = 2**16 + 100  # The closing records, and the longest comment.
_CHUNK = 2**20


def open_zip(archive: Path, file: IO[bytes]) -> zipfile.ZipFile:
    """`file` is `archive`, opened. Raises FileError past the limit, else as zipfile does."""
    start, end = _list_of_entries(file)
    file.seek(start)
    count = 0
    # The count that the file states wraps round at 65,536 in older writers' files.
    while file.tell() < end and (chunk := file.read(min(_CHUNK, end - file.tell()))):
        count += chunk.count(_ENTRY)
        check_entries(archive, count)
    opened = zipfile.ZipFile(file)
    check_entries(archive, len(opened.filelist))
    return opened


def _list_of_entries(file: IO[bytes]) -> tuple[int, int]:
    """Where it starts and ends."""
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
