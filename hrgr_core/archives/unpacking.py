"""An archive's files, written into one folder and nowhere else."""

import errno
import os
import shutil
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from hrgr_core.archives.errors import DamagedArchiveError, UnpackingStoppedError
from hrgr_core.archives.limits import MAX_FOLDER_DEPTH
from hrgr_core.archives.members import Member, members_of
from hrgr_core.archives.names import is_clutter, storable
from hrgr_core.errors import FileError
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.translation import tr

_SPARE_BYTES = 64 * 2**20  # So that a report can still be saved.
_BAD_NAME = (
    errno.ENAMETOOLONG,
    errno.ENOTDIR,
    errno.EEXIST,
    errno.EINVAL,
    errno.EILSEQ,
    errno.ENOENT,
)


@dataclass
class Unpacked:
    folder: Path
    left_out: list[FileError] = field(default_factory=list)
    damaged: dict[Path, Path] = field(default_factory=dict)
    """Of those left out that failed their checksum, as much as could be written."""
    renamed: list[Path] = field(default_factory=list)
    """The places that two files claimed. The later file has a number after its name."""


def unpack(
    archive: Path,
    folder: Path,
    *,
    on_progress: OnProgress = ignore_progress,
    should_stop: Callable[[], bool] = lambda: False,
) -> Unpacked:
    """Into a folder that this makes. It writes only plain files, so no link can lead out of it."""
    folder.mkdir(mode=0o700)
    unpacked, free = Unpacked(folder), shutil.disk_usage(folder).free - _SPARE_BYTES
    claims: Counter[Path] = Counter()

    def check_room(size: int) -> None:
        if size > free:
            cause = tr("unpacking it takes at least {} MB, and the disk has {} MB to spare")
            raise FileError(archive, cause.format(size // 2**20 + 1, max(free, 0) // 2**20))

    for member in members_of(archive, check_room):
        if should_stop():
            raise UnpackingStoppedError(tr("Unpacking was stopped."))
        on_progress(Progress(tr("Unpacking"), int(100 * member.share_before), 100))
        if not member.parts or is_clutter(member.parts):
            continue
        shown = archive.joinpath(*(p if p == ".." else storable(p) for p in member.parts))
        if problem := _problem(member) or _write(member, shown, unpacked, claims):
            unpacked.left_out.append(FileError(shown, problem))
    return unpacked


def _problem(member: Member) -> str:
    if ".." in member.parts:
        return tr("its name leads outside the archive")
    if len(member.parts) > MAX_FOLDER_DEPTH:
        return tr("it lies deeper than the limit of {} folders").format(MAX_FOLDER_DEPTH)
    return member.problem


def _write(member: Member, shown: Path, unpacked: Unpacked, claims: Counter[Path]) -> str:
    """Returns the problem, if there is one."""
    wanted = target = unpacked.folder.joinpath(*map(storable, member.parts))
    while os.path.lexists(target):  # Twice in the archive, or alike but for letter case.
        claims[wanted] += 1
        target = wanted.with_stem(f"{wanted.stem} ({claims[wanted] + 1})")
    if target != wanted:
        unpacked.renamed.append(wanted)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as file:
            file.writelines(member.chunks())
    except DamagedArchiveError:
        # Hidden, so that nothing takes it for a sound file.
        unpacked.damaged[shown] = target.rename(unpacked.folder / f".{len(unpacked.left_out)}")
        return tr("this file is damaged in the archive")
    except OSError as error:
        if error.errno not in _BAD_NAME:
            raise
        return tr("its name cannot be used on this system")
    return ""
