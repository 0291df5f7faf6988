"""The system libraries that wheels load but do not bring: Qt's on Linux, and torch's on Windows.

The launcher imports this before anything is installed, so it uses only the standard library.
"""

import ctypes
import os
import shlex
import shutil
import sys

VISUAL_CPP_INSTALLER = "vc_redist.x64.exe"
VISUAL_CPP_URL = f"https://aka.ms/vc14/{VISUAL_CPP_INSTALLER}"
VISUAL_CPP_REMEDY = f"Install the latest Visual C++ runtime from {VISUAL_CPP_URL}."
_VISUAL_CPP = ("vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll")

_INSTALLERS = {
    "apt-get": ("install", "-y", "--no-install-recommends"),
    "dnf": ("install", "-y"),
    "zypper": ("--non-interactive", "install"),
    "pacman": ("-S", "--needed", "--noconfirm"),
}
# Each library's package for apt and for pacman; dnf and zypper find it by the library's name.
# Libraries that these packages depend on are not listed.
_ALWAYS = {
    "libEGL.so.1": ("libegl1", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libgthread-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libgssapi_krb5.so.2": ("libgssapi-krb5-2", "krb5"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
_FOR_X11 = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libx11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}
_PACKAGES = _ALWAYS | _FOR_X11


def missing_libraries(*, x11: bool) -> list[str]:
    """Return the libraries that Qt needs and that cannot be loaded."""
    return [library for library in (_PACKAGES if x11 else _ALWAYS) if not _loads(library)]


def lacks_visual_cpp() -> bool:
    """Return whether this is a Windows without Microsoft's C++ runtime, which torch needs."""
    return sys.platform == "win32" and not all(map(_loads, _VISUAL_CPP))


def install_commands(libraries: list[str]) -> list[list[str]]:
    """Return the commands that install the libraries, or none for an unknown package manager.

    Each begins with `sudo`, unless the user is root.
    """
    installer = next(filter(shutil.which, _INSTALLERS), None)
    if installer is None:
        return []
    packages = dict.fromkeys(_package(installer, library) for library in libraries)
    install = [installer, *_INSTALLERS[installer], *packages]
    commands = [["apt-get", "update"], install] if installer == "apt-get" else [install]
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return commands if is_root else [["sudo", *command] for command in commands]


def as_shell_line(commands: list[list[str]]) -> str:
    """Return commands as one line that can be pasted into a shell."""
    return " && ".join(map(shlex.join, commands))


def _package(installer: str, library: str) -> str:
    debian, arch = _PACKAGES[library]
    return {"apt-get": debian, "pacman": arch}.get(installer, f"{library}()(64bit)")


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
