"""The app's entry in the user's menu of applications, on Linux, macOS and Windows."""

import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import version
from io import BytesIO
from pathlib import Path

from PIL import Image
from platformdirs import user_config_path, user_data_path

from hrgr_app.services.child_processes import module_command
from hrgr_core.errors import FileError
from hrgr_core.io.atomic import atomic_write
from hrgr_core.translation import tr
from hrgr_resources import ICON

_ICON_SIDE = 1024
_DESKTOP_FILE = """\
[Desktop Entry]
Type=Application
Name=HRGR
GenericName=Chest X-ray reporting
GenericName[zh_CN]=胸片报告
Comment=Read a chest X-ray beside a draft report
Comment[zh_CN]=对照报告草稿阅读胸片
Exec={command}
Icon={icon}
Terminal=false
Categories=Science;MedicalSoftware;
Keywords=radiology;DICOM;radiograph;report;
StartupWMClass=HRGR
"""
_BUNDLE_ID = "local.hrgr"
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


def install_entry(
    workspace: Path | None, icon_as_png: Callable[[int], bytes], platform: str = sys.platform
) -> Path:
    """Install the entry, and return its path.

    It starts this very Python, so it works whatever the desktop's PATH is.
    """
    command = module_command("hrgr_app.cli")
    if workspace:
        command += ["--workspace", str(workspace)]
    if platform != "win32":  # On Windows, pythonw has no standard error, which says the same.
        command = ["env", "HRGR_DIALOGS=1", *command]
    if system := {"win32": _install_shortcut, "darwin": _install_bundle}.get(platform):
        return system(command, Image.open(BytesIO(icon_as_png(_ICON_SIDE))))
    return _install_desktop_file(command)


def find_entry(platform: str = sys.platform) -> Path | None:
    """Return the entry's path, or None if there is none."""
    entry = {"win32": _shortcut, "darwin": _bundle}.get(platform, _desktop_file)()
    return entry if entry.exists() else None


def remove_entry(platform: str = sys.platform) -> Path | None:
    """Remove the entry, and return its path, or None if there was none."""
    removers = {"win32": _remove_shortcut, "darwin": _remove_bundle}
    return removers.get(platform, _remove_desktop_file)()


def _install_desktop_file(command: Sequence[str]) -> Path:
    """Write a desktop entry, as GNOME, KDE and the other Linux desktops read them."""
    text = _DESKTOP_FILE.format(
        command=_escape_value(" ".join(map(_quote_argument, command))),
        icon=_escape_value(str(ICON)),
    )
    _desktop_file().parent.mkdir(parents=True, exist_ok=True)
    atomic_write(_desktop_file(), text.encode("utf-8", "surrogateescape"))
    return _desktop_file()


def _remove_desktop_file() -> Path | None:
    if not _desktop_file().exists():
        return None
    _desktop_file().unlink()
    return _desktop_file()


def _desktop_file() -> Path:
    return user_data_path("applications") / "hrgr.desktop"


def _quote_argument(word: str) -> str:
    if re.fullmatch(r"[\w./-]+", word, re.ASCII):
        return word
    return '"' + re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%") + '"'


def _escape_value(text: str) -> str:
    """Apply a desktop file's escapes, which are undone before its command is split."""
    return text.translate(str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"}))


def _install_bundle(command: Sequence[str], icon: Image.Image) -> Path:
    """Write an application bundle in the user's Applications folder on macOS."""
    _remove_bundle()
    contents = _bundle() / "Contents"
    contents.mkdir(parents=True)
    description = {
        "CFBundleIdentifier": _BUNDLE_ID,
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


def _remove_bundle() -> Path | None:
    if not _bundle().exists():
        return None
    description = _bundle() / "Contents" / "Info.plist"
    if not (description.is_file() and _BUNDLE_ID.encode() in description.read_bytes()):
        raise FileError(_bundle(), tr("HRGR did not put this here, so it is left as it is"))
    shutil.rmtree(_bundle())
    return _bundle()


def _bundle() -> Path:
    return Path.home() / "Applications" / "HRGR.app"


def _install_shortcut(command: Sequence[str], icon: Image.Image) -> Path:
    """Write a shortcut in the user's Start menu on Windows."""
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
        _remove_shortcut()
        raise FileError(shortcut, tr("PowerShell could not write this shortcut")) from error
    return shortcut


def _remove_shortcut() -> Path | None:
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
