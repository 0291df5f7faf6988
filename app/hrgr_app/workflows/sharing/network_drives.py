"""Whether a folder is on another computer, where SQLite's locks cannot be trusted."""

import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath, PurePosixPath

_REMOTE = {
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afs", "ceph", "lustre", "gpfs", "beegfs", "9p"),
    *("glusterfs", "davfs", "vboxsf", "sshfs", "rclone", "gvfsd-fuse", "s3fs", "vmhgfs-fuse"),
}
_DRIVE_REMOTE = 4
Mount = tuple[str, bool]
"""Its place, and whether it is remote."""


def is_on_network(folder: Path) -> bool:
    """`folder` is resolved. Where the system will not say, the answer is no."""
    try:
        if sys.platform == "win32":
            import ctypes

            kind = ctypes.windll.kernel32.GetDriveTypeW(folder.anchor)
            return bool(kind == _DRIVE_REMOTE)
        if sys.platform == "darwin":
            listed = subprocess.run(["/sbin/mount"], capture_output=True, check=False, timeout=5)
            return lies_on_remote(folder, macos_mounts(listed.stdout.decode(errors="replace")))
        table = Path("/proc/self/mounts").read_text(encoding="utf-8", errors="replace")
        return lies_on_remote(folder, linux_mounts(table))
    except (OSError, subprocess.TimeoutExpired):
        return False


def linux_mounts(table: str) -> Iterator[Mount]:
    for place, kind in re.findall(r"^\S+ (\S+) (\S+) ", table, re.MULTILINE | re.ASCII):
        unescaped = re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), place)
        yield unescaped, kind.removeprefix("fuse.") in _REMOTE


def macos_mounts(listing: str) -> Iterator[Mount]:
    for place, options in re.findall(r" on (/.*) \(([^()]*)\)$", listing, re.MULTILINE):
        yield place, "local" not in options.split(", ")


def lies_on_remote(folder: PurePath, mounts: Iterable[Mount]) -> bool:
    """The innermost mount decides, and of two on one place the later."""
    places = {PurePosixPath(place): is_remote for place, is_remote in mounts}
    path = PurePosixPath(folder)
    return next((places[each] for each in (path, *path.parents) if each in places), False)
