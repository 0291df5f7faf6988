"""The small file that makes a folder a shared workspace, or leads a station to one."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from hrgr_core.errors import FileError
from hrgr_core.io.atomic import write_whole
from hrgr_core.translation import tr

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
    write_whole(folder / LINK_NAME, encoded.encode(), mode=0o600)


def follow(link: Link, own: Path) -> tuple[Path, str]:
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
