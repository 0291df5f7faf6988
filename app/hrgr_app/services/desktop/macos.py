"""An application bundle in the user's Applications folder."""

import plistlib
import shlex
import shutil
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from PIL.Image import Image

from hrgr_core.errors import FileError
from hrgr_core.translation import tr

_IDENTIFIER = "local.hrgr"


def install(command: Sequence[str], icon: Image) -> Path:
    remove()
    contents = _bundle() / "Contents"
    contents.mkdir(parents=True)
    description = {
        "CFBundleIdentifier": _IDENTIFIER,
        "CFBundleName": "HRGR",
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": "HRGR",
        "CFBundleIconFile": "hrgr.icns",
        "CFBundleShortVersionString": version("hrgr"),
        # A script has no architecture, and would otherwise be run as Intel code.
        "LSArchitecturePriority": ["arm64"],
        "NSHighResolutionCapable": True,
    }
    (contents / "Info.plist").write_bytes(plistlib.dumps(description))
    for folder in ("MacOS", "Resources"):
        (contents / folder).mkdir()
    icon.save(contents / "Resources" / "hrgr.icns")
    script = contents / "MacOS" / "HRGR"
    script.write_bytes(f"#!/bin/sh\nexec {shlex.join(command)}\n".encode())
    script.chmod(0o755)
    return _bundle()


def remove() -> Path | None:
    if not _bundle().exists():
        return None
    description = _bundle() / "Contents" / "Info.plist"
    if not (description.is_file() and _IDENTIFIER.encode() in description.read_bytes()):
        raise FileError(_bundle(), tr("HRGR did not put this here, so it is left as it is"))
    shutil.rmtree(_bundle())
    return _bundle()


def _bundle() -> Path:
    return Path.home() / "Applications" / "HRGR.app"
