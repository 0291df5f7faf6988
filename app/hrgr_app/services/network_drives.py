"""Guards against a workspace on a disk that is not mounted, or on a network share."""

import ctypes
import os
import re
import subprocess
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath, PurePosixPath

from hrgr_app.services.shared_folder import PRIVATE_FILE
from hrgr_core.errors import FileError
from hrgr_core.io.atomic import atomic_write
from hrgr_core.this_computer import is_running, station_name
from hrgr_core.translation import tr

_REMOTE = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afs", "ceph", "lustre", "gpfs", "beegfs", "9p"),
    *("glusterfs", "davfs", "vboxsf", "sshfs", "rclone", "gvfsd-fuse", "s3fs", "vmhgfs-fuse"),
}
_DRIVE_REMOTE = 4
_DECLARED_MOUNTS, _PRESENT_MOUNTS = Path("/etc/fstab"), Path("/proc/self/mounts")
_MOUNT_FOLDERS = tuple(map(Path, ("/mnt", "/media", "/run/media", "/Volumes")))
Mount = tuple[str, bool]
"""A mount point, and whether it is remote."""


def check_mounted(folder: Path) -> None:
    """Raise if the resolved `folder` seems to be on a disk that is not mounted.

    What was created there would lie on this computer's own disk, and vanish once the right one is
    mounted.
    """
    if not folder.parent.is_dir():
        cause = tr("there is no such folder; connect its disk, or create the folder first")
        raise FileError(folder.parent, cause)
    idle: set[str] = set()
    with suppress(OSError):  # Only Linux has these, and only it keeps an idle mount point.
        declared, present = (dict(_mounts_in(each)) for each in (_DECLARED_MOUNTS, _PRESENT_MOUNTS))
        idle = {os.path.realpath(place) for place in declared} - {"/", *present}
    nearest = folder if folder.is_dir() else folder.parent
    if _is_bare_mount_point(nearest):
        idle.add(str(nearest))
    if place := next((each for each in (folder, *folder.parents) if str(each) in idle), None):
        raise FileError(place, tr("the disk that belongs here is not mounted; connect it"))


def is_on_network(folder: Path) -> bool:
    """Return whether the resolved `folder` is on a network share. If unsure, return False."""
    try:
        if sys.platform == "win32":
            kind = ctypes.windll.kernel32.GetDriveTypeW(folder.anchor)
            return bool(kind == _DRIVE_REMOTE)
        if sys.platform == "darwin":
            listed = subprocess.run(["/sbin/mount"], capture_output=True, check=False, timeout=5)
            return lies_on_remote(folder, macos_mounts(listed.stdout.decode(errors="replace")))
        return lies_on_remote(folder, _mounts_in(_PRESENT_MOUNTS))
    except (OSError, subprocess.TimeoutExpired):
        return False


@contextmanager
def claim_for_this_computer(folder: Path) -> Iterator[None]:
    """Keep a SQLite workspace on a network share to one computer at a time.

    SQLite's locks and its index of the log hold only within one computer, so a second would damage
    the database. Each program that has the workspace open leaves a file there that names its
    computer. This raises if another computer has it open, or crashed while it had.
    """
    own, station = folder / f"open-{os.getpid()}-{uuid.uuid4().hex}.txt", station_name()
    # Written before looking, so that of two who start together at least one sees the other.
    atomic_write(own, os.fsencode(station), mode=PRIVATE_FILE)
    try:
        for claim in folder.glob("open-*-*.txt"):
            with suppress(FileNotFoundError):  # Its program has just ended.
                _check_claim(claim, station)
        yield
    finally:
        with suppress(OSError):
            own.unlink()


def linux_mounts(table: str) -> Iterator[Mount]:
    """Parse a table in the format of /etc/fstab and /proc/self/mounts."""
    for place, kind in re.findall(
        r"^[ \t]*[^#\s]\S*[ \t]+(/\S*)[ \t]+(\S+)", table, re.MULTILINE | re.ASCII
    ):
        unescaped = re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), place)
        yield unescaped, kind.removeprefix("fuse.") in _REMOTE


def macos_mounts(listing: str) -> Iterator[Mount]:
    """Parse the output of macOS's `mount`."""
    for place, options in re.findall(r" on (/.*) \(([^()]*)\)$", listing, re.MULTILINE):
        yield place, "local" not in options.split(", ")


def lies_on_remote(folder: PurePath, mounts: Iterable[Mount]) -> bool:
    """Return whether the folder's innermost mount is remote. Of two there, the later counts."""
    places = {PurePosixPath(place): is_remote for place, is_remote in mounts}
    path = PurePosixPath(folder)
    return next((places[each] for each in (path, *path.parents) if each in places), False)


def _is_bare_mount_point(folder: Path) -> bool:
    """Return whether the folder is an empty mount point with no disk mounted on it."""
    places = [folder, *folder.parents][:3]  # As deep as /media/USER/DISK.
    for depth, place in enumerate(places, 1):
        if place in _MOUNT_FOLDERS:
            return not any(map(os.path.ismount, places[:depth])) and not any(folder.iterdir())
    return False


def _mounts_in(table: Path) -> Iterator[Mount]:
    return linux_mounts(table.read_text(encoding="utf-8", errors="replace"))


def _check_claim(claim: Path, station: str) -> None:
    process = claim.name.split("-")[1]
    if not process.isdecimal():
        return
    if (holder := os.fsdecode(claim.read_bytes())) != station:
        cause = tr(
            "this workspace is open on the computer {computer}, and a second one would damage it; "
            "close HRGR there or, if it is not running, delete {file}"
        )
        raise FileError(claim.parent, cause.format(computer=holder, file=claim.name))
    if not is_running(int(process)):
        claim.unlink()
