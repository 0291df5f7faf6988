"""The small file that makes a folder a shared workspace, or leads a station to one."""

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

# MERGED link: The small file that makes a folder a shared workspace, or leads a station to one.
LINK_NAME = "shared.json"


@dataclass(frozen=True)
class Link:
    id: str
    """The database has it too, so that a folder is never used with another's database."""
    url: str = ""
    """Without a password. A station gives one only if it differs from the shared folder's."""
    folder: str = ""
    """The shared folder as this station reaches it; empty in that folder itself."""

    def encode(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self).decode()) + "\n"


def read_link(folder: Path) -> Link | None:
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
    atomic_write(folder / LINK_NAME, encoded.encode(), mode=0o600)


def follow_link(link: Link, own: Path) -> tuple[Path, str]:
    """The shared folder and the database's URL, for the link that lies in `own`."""
    if not link.folder:
        return own, link.url
    folder = Path(link.folder)
    shared = read_link(folder)
    if shared is None:
        raise FileError(folder, tr("the shared folder is not there; check that it is connected"))
    if shared.id != link.id:
        raise FileError(folder, tr("this is not the shared folder that this station joined"))
    return folder, link.url or shared.url


# MERGED access: Who may use a shared folder's files: the folder's group, if it may write there, and no other.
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
