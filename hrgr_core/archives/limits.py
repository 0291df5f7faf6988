"""How much an archive may hold. The limits lie above the largest public chest collections."""

from pathlib import Path

from hrgr_core.errors import FileError
from hrgr_core.translation import tr

MAX_ENTRIES = 200_000
MAX_UNPACKED_BYTES = 100 * 2**30
MAX_RATIO = 100
ANY_RATIO_BYTES = 256 * 2**20
"""Up to this size the ratio is free: a blank image shrinks a thousandfold."""
MAX_FOLDER_DEPTH = 32


def check_entries(archive: Path, count: int) -> None:
    if count > MAX_ENTRIES:
        cause = tr("the archive holds more than the limit of {} files")
        raise FileError(archive, cause.format(f"{MAX_ENTRIES:,}"))


def check_size(archive: Path, packed: int, unpacked: int) -> None:
    if unpacked > MAX_UNPACKED_BYTES:
        cause = tr("the archive unpacks to more than the limit of {} GB")
        raise FileError(archive, cause.format(MAX_UNPACKED_BYTES // 2**30))
    if unpacked > max(ANY_RATIO_BYTES, MAX_RATIO * packed):
        cause = tr("the archive unpacks to more than the limit of {} times its size")
        raise FileError(archive, cause.format(MAX_RATIO))
