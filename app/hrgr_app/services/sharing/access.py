"""Who may use a shared folder's files: the folder's group, if it may write there, and no other."""

import os
import stat
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700


def is_open_to_group(shared: Path) -> bool:
    return sys.platform == "win32" or bool(shared.stat().st_mode & stat.S_IWGRP)


def grant(path: Path, shared: Path) -> None:
    """For `path` and all below it, whatever the umask and the user's own group."""
    if sys.platform == "win32":
        if path.is_dir():  # Python gives a folder of mode 700 permissions of its own.
            inherit = ["icacls", str(path), "/reset", "/T", "/Q"]
            flags = subprocess.CREATE_NO_WINDOW
            subprocess.run(inherit, capture_output=True, check=False, creationflags=flags)
    elif is_open_to_group(shared):
        group = shared.stat().st_gid
        for each in (path, *(path.rglob("*") if path.is_dir() else ())):
            # Either fails on another user's file, and on a share that sets them itself.
            with suppress(OSError):
                os.chown(each, -1, group)
            with suppress(OSError):
                each.chmod(0o2770 if each.is_dir() else 0o660)
