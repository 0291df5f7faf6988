"""The names inside an archive: their encoding, and where they may lead."""

import re
import sys
from collections.abc import Sequence

from hrgr_core import text_files

_DRIVE = re.compile(r"^[A-Za-z]:(?=/)")
_NOT_ON_WINDOWS = re.compile(
    r'[<>:"|?*]|[. ]$|^(?=(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:\.|$))',
    re.IGNORECASE,
)
_ENCODINGS = ("ascii", "utf-8", "gb18030", "big5", "cp932", "cp949", "cp437", "cp866")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


def encoding_of(names: Sequence[bytes]) -> str:
    """For names that declare none: macOS writes UTF-8, and Windows its console's code page."""
    return text_files.encoding_of(b"\n".join(names), _ENCODINGS) or "cp437"


def parts_of(name: str) -> tuple[str, ...]:
    """Its folders and last name. An absolute name starts at the top of the archive."""
    parts = _DRIVE.sub("", name.replace("\\", "/")).split("/")
    return tuple(_CONTROL.sub("_", part) for part in parts if part not in ("", "."))


def is_clutter(parts: Sequence[str]) -> bool:
    """Hidden files, and the metadata that macOS packs beside every file."""
    return any(part == "__MACOSX" or (part.startswith(".") and part != "..") for part in parts)


def storable(part: str, platform: str = sys.platform) -> str:
    """On Windows a colon names another drive or stream, and `NUL` or `COM1` a device."""
    return _NOT_ON_WINDOWS.sub("_", part) if platform == "win32" else part
