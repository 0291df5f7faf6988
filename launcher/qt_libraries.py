"""The system libraries that Qt's wheels for Linux load but do not bring."""

import ctypes
import os
import shlex
import shutil

from launcher.console import SetupError, say, succeeds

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
    return [library for library in (_PACKAGES if x11 else _ALWAYS) if not _loads(library)]


def install_libraries(libraries: list[str]) -> None:
    """Installs them where that needs no password, and otherwise raises with the line to run."""
    needs = f"Qt needs system libraries that are missing: {', '.join(libraries)}."
    installer = next(filter(shutil.which, _INSTALLERS), None)
    if installer is None:
        raise SetupError(f"{needs} Install them with this system's package manager.")
    packages = dict.fromkeys(_package(installer, library) for library in libraries)
    install = [installer, *_INSTALLERS[installer], *packages]
    commands = [["apt-get", "update"], install] if installer == "apt-get" else [install]
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    if not sudo or succeeds("sudo", "-n", "true", quiet=True):
        say(f"{needs} Installing them.")
        # One unreachable repository fails the update, and yet the install may work.
        *_, installed = (succeeds(*sudo, *command) for command in commands)
        if installed:
            return
    line = " && ".join(shlex.join([*sudo, *command]) for command in commands)
    raise SetupError(f"{needs} To install them, run:\n\n    {line}\n")


def _package(installer: str, library: str) -> str:
    debian, arch = _PACKAGES[library]
    return {"apt-get": debian, "pacman": arch}.get(installer, f"{library}()(64bit)")


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
