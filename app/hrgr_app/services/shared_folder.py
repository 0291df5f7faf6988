"""A shared workspace's folder: the link file that leads to it, and who may use its files.

The folder's group may use them if it may write there, and no one else may.
"""

import os
import stat
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from hrgr_core.errors import FileError
from hrgr_core.io.atomic import atomic_write
from hrgr_core.translation import tr

LINK_NAME = "shared.json"
PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700


@dataclass(frozen=True)
class Link:
    """The content of `shared.json`, which marks a shared folder or leads a station to one."""

    id: str
    """The workspace's id. The database has it too, so a folder is never used with another's."""
    url: str = ""
    """The database's URL, without a password. A station has one only if its own differs."""
    folder: str = ""
    """The shared folder as this station reaches it; empty in that folder itself."""

    def encode(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self).decode()) + "\n"


def read_link(folder: Path) -> Link | None:
    """Return a folder's link, or None if it has none."""
    try:
        text = (folder / LINK_NAME).read_text(encoding="utf-8-sig")
        link = msgspec.json.decode(text, type=Link)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (msgspec.DecodeError, UnicodeDecodeError):
        link = Link("")
    if not link.id.isalnum():  # It also names a folder.
        raise FileError(folder / LINK_NAME, tr("this file is damaged"))
    return link


def write_link(folder: Path, encoded: str) -> None:
    """Write a folder's link file atomically."""
    atomic_write(folder / LINK_NAME, encoded.encode(), mode=0o600)


def follow_link(link: Link, own: Path) -> tuple[Path, str]:
    """Return the shared folder and the database's URL, for the link that lies in `own`."""
    if not link.folder:
        return own, link.url
    folder = Path(link.folder)
    shared = read_link(folder)
    if shared is None:
        raise FileError(folder, tr("the shared folder is not there; check that it is connected"))
    if shared.id != link.id:
        raise FileError(folder, tr("this is not the shared folder that this station joined"))
    return folder, link.url or shared.url


def is_open_to_group(shared: Path) -> bool:
    """Return whether the shared folder's group may write to it."""
    return sys.platform == "win32" or bool(shared.stat().st_mode & stat.S_IWGRP)


def grant(path: Path, shared: Path) -> None:
    """Give the shared folder's group access to `path` and all below it, whatever the umask."""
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
