"""Download of the Indiana University collection from Open-i, over a connection that may drop."""

import re
import shutil
import time
from collections.abc import Callable
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from ssl import SSLCertVerificationError
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from filelock import FileLock, Timeout

from hrgr_core.datasets.collection import Collection
from hrgr_core.datasets.loading import read_collection
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.io.archives import MAX_UNPACKED_BYTES, DamagedArchiveError
from hrgr_core.io.atomic import rename, sync_file
from hrgr_core.io.unpacking import unpack
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.translation import tr

OPEN_I = "https://openi.nlm.nih.gov/imgs/collections/"
_IU_ARCHIVES = ("NLMCXR_reports", "NLMCXR_png")
_PAUSES = (1.0, 2.0, 5.0, 15.0)
"""Seconds between attempts that bring nothing new. After the last, the download gives up."""
_TIMEOUT_SECONDS = 60
_CHUNK = 2**16
_TRANSIENT_STATUSES = {408, 425, 429, 500, 502, 503, 504}
_CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")


def download_iu(folder: Path, source: str, on_progress: OnProgress = ignore_progress) -> Collection:
    """Download and unpack the collection from the web folder `source`, resuming earlier work."""
    if urlsplit(source).scheme not in ("http", "https") or not source.isascii():
        raise HrgrError(tr("{} is not a web address that begins with https://.").format(source))
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".download.lock", timeout=0):
            for name in _IU_ARCHIVES:
                _download_and_unpack(f"{source.rstrip('/')}/{name}.tgz", folder / name, on_progress)
    except Timeout:
        raise FileError(folder, tr("another download is writing to this folder")) from None
    return read_collection(folder)


def download(
    url: str,
    target: Path,
    *,
    on_progress: OnProgress = ignore_progress,
    pause: Callable[[float], None] = time.sleep,
) -> None:
    """Download one file, retrying and resuming after interruptions.

    `target` appears only when it is whole. Until then, `NAME.part` holds what has arrived.
    """
    partial = _PartialFile(target)
    most, failures = partial.size, 0
    while True:
        try:
            _fetch(url, partial, on_progress)
            break
        except _TransientError as error:
            # A server that cannot resume, and always drops at one place, must not keep us for ever.
            failures = 0 if partial.size > most else failures + 1
            most = max(most, partial.size)
            if failures > len(_PAUSES):
                message = tr("{} could not be downloaded ({}); try again to go on.")
                raise HrgrError(message.format(url, error)) from error
            pause(_PAUSES[max(failures - 1, 0)])
    with partial.file.open("ab") as file:
        sync_file(file)
    rename(partial.file, target)
    partial.discard()


def _download_and_unpack(url: str, target: Path, on_progress: OnProgress) -> None:
    if target.exists():
        return
    archive, unfinished = target.with_suffix(".tgz"), target.with_name(f".{target.name}.unpacking")
    if is_downloaded := not archive.exists():
        download(url, archive, on_progress=on_progress)
    shutil.rmtree(unfinished, ignore_errors=True)
    try:
        if left_out := unpack(archive, unfinished, on_progress=on_progress).left_out:
            raise left_out[0]
        rename(unfinished, target)
    except DamagedArchiveError as error:
        if not is_downloaded:
            raise FileError(archive, tr("it is damaged; delete it, and run this again")) from error
        archive.unlink()
        cause = tr("what the server sent is not a sound archive; run the command again")
        raise FileError(archive, cause) from error
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
    if is_downloaded:
        archive.unlink()


class _TransientError(Exception):
    """A failure that another attempt may overcome."""


class _PartialFile:
    """The part of a file that has arrived so far."""

    def __init__(self, target: Path) -> None:
        self.name = target.name
        self.file = target.with_name(f"{target.name}.part")
        self._version_file = target.with_name(f"{target.name}.version")

    @property
    def size(self) -> int:
        return self.file.stat().st_size if self.file.exists() else 0

    @property
    def version(self) -> str:
        """The ETag or date of the server's file, or an empty string if it gave neither."""
        text = self._version_file.read_text("latin-1") if self._version_file.exists() else ""
        return text if text.isprintable() else ""

    def restart(self, version: str) -> None:
        self.file.write_bytes(b"")
        self._version_file.write_text(version, "latin-1")

    def discard(self) -> None:
        self.file.unlink(missing_ok=True)
        self._version_file.unlink(missing_ok=True)


def _fetch(url: str, partial: _PartialFile, on_progress: OnProgress) -> None:
    with _open(url, partial) as response:
        total = _resume_or_begin(response, partial)
        done = partial.size
        if total and total - done > (free := shutil.disk_usage(partial.file.parent).free):
            cause = tr("it takes another {} MB, and the disk has {} MB to spare")
            raise FileError(partial.file, cause.format((total - done) // 2**20, free // 2**20))
        stage = tr("Downloading {}, in MB").format(partial.name)
        with partial.file.open("ab") as file:
            while chunk := _read(response):
                done += file.write(chunk)
                if done > MAX_UNPACKED_BYTES:
                    raise FileError(partial.file, tr("the server sends more than any collection"))
                on_progress(Progress(stage, done // 2**20, max(total, done) // 2**20))
    if done < total:
        raise _TransientError(tr("the connection dropped"))


def _open(url: str, partial: _PartialFile) -> HTTPResponse:
    headers = {"User-Agent": "hrgr"}
    # Without a version, the end of one file could be joined to the start of another.
    if is_resuming := bool(partial.size and partial.version):
        headers |= {"Range": f"bytes={partial.size}-", "If-Range": partial.version}
    try:
        response: HTTPResponse = urlopen(Request(url, headers=headers), timeout=_TIMEOUT_SECONDS)
    except HTTPError as error:
        error.close()
        answer = tr("the server answered {}").format(error.code)
        if is_resuming and error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            partial.discard()
        elif error.code not in _TRANSIENT_STATUSES:
            raise HrgrError(tr("{} could not be downloaded: {}.").format(url, answer)) from error
        raise _TransientError(answer) from error
    except (OSError, HTTPException) as error:
        reason = error.reason if isinstance(error, URLError) else error
        if isinstance(reason, SSLCertVerificationError):
            distrust = tr("the server's certificate is not trusted")
            raise HrgrError(tr("{} could not be downloaded: {}.").format(url, distrust)) from error
        raise _TransientError(tr("the server cannot be reached")) from error
    return response


def _resume_or_begin(response: HTTPResponse, partial: _PartialFile) -> int:
    """Prepare the partial file for the response, and return the whole size, or 0 if unknown."""
    tag = response.headers.get("ETag", "")
    version = tag if tag.startswith('"') else response.headers.get("Last-Modified", "")
    if response.status != HTTPStatus.PARTIAL_CONTENT:
        partial.restart(version)
        return response.length or 0
    part = _CONTENT_RANGE.fullmatch(response.headers.get("Content-Range", ""))
    # Some servers honour the range but not its condition.
    if not part or int(part[1]) != partial.size or version not in ("", partial.version):
        partial.discard()
        raise _TransientError(tr("the file has changed on the server"))
    return int(part[2])


def _read(response: HTTPResponse) -> bytes:
    try:
        return response.read1(_CHUNK)
    except (OSError, HTTPException) as error:
        raise _TransientError(tr("the connection dropped")) from error
