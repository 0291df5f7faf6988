"""A shortcut in the user's Start menu."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from PIL.Image import Image
from platformdirs import user_config_path

from hrgr_core.errors import FileError
from hrgr_core.translation import tr

# Paths arrive in variables, so that none is read as code. WScript.Shell, the usual way,
# cannot hold characters outside the system's code page; this one needs the file to exist.
_FILL_SHORTCUT = (
    "$ErrorActionPreference = 'Stop';"
    "$folder = (New-Object -ComObject Shell.Application).NameSpace($env:LINK_FOLDER);"
    "$link = $folder.ParseName($env:LINK_NAME).GetLink;"
    "$link.Path = $env:LINK_PROGRAM;"
    "$link.Arguments = $env:LINK_ARGUMENTS;"
    "$link.SetIconLocation($env:LINK_ICON, 0);"
    "$link.Save()"
)


def install(command: Sequence[str], icon: Image) -> Path:
    shortcut, icon_file = _shortcut(), _icon_file()
    for file in (shortcut, icon_file):
        file.parent.mkdir(parents=True, exist_ok=True)
    icon.save(icon_file)
    shortcut.write_bytes(b"")
    variables = {
        "LINK_FOLDER": str(shortcut.parent),
        "LINK_NAME": shortcut.name,
        "LINK_PROGRAM": str(Path(command[0]).with_name("pythonw.exe")),  # It has no console.
        "LINK_ARGUMENTS": subprocess.list2cmdline(command[1:]),
        "LINK_ICON": str(icon_file),
    }
    fill = ["powershell", "-NoProfile", "-NonInteractive", "-Command", _FILL_SHORTCUT]
    try:
        subprocess.run(fill, env=os.environ | variables, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        remove()
        raise FileError(shortcut, tr("PowerShell could not write this shortcut")) from error
    return shortcut


def remove() -> Path | None:
    _icon_file().unlink(missing_ok=True)
    if not _shortcut().exists():
        return None
    _shortcut().unlink()
    return _shortcut()


def _shortcut() -> Path:
    roaming = user_config_path(roaming=True)
    return roaming / "Microsoft" / "Windows" / "Start Menu" / "Programs" / "HRGR.lnk"


def _icon_file() -> Path:
    return user_config_path("hrgr", appauthor=False) / "hrgr.ico"
