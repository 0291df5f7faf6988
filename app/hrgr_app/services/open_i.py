"""Getting the Indiana University collection from Open-i."""

import shutil
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from hrgr_app.services.downloading import download
from hrgr_core.archives.errors import DamagedArchiveError
from hrgr_core.archives.unpacking import unpack
from hrgr_core.datasets.collection import Collection
from hrgr_core.datasets.reading import read_collection
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.io.atomic import rename
from hrgr_core.progress import OnProgress, ignore_progress
from hrgr_core.translation import tr

OPEN_I = "https://openi.nlm.nih.gov/imgs/collections/"
_PARTS = ("NLMCXR_reports", "NLMCXR_png")


def download_iu(folder: Path, source: str, on_progress: OnProgress = ignore_progress) -> Collection:
    """From the web folder `source`. Called again, it does only what is left to do."""
    if urlsplit(source).scheme not in ("http", "https") or not source.isascii():
        raise HrgrError(tr("{} is not a web address that begins with https://.").format(source))
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".download.lock", timeout=0):
            for name in _PARTS:
                _get(f"{source.rstrip('/')}/{name}.tgz", folder / name, on_progress)
    except Timeout:
        raise FileError(folder, tr("another download is writing to this folder")) from None
    return read_collection(folder)


def _get(url: str, target: Path, on_progress: OnProgress) -> None:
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
