"""Installing and removing the entry, on whichever system this is."""

import sys
from collections.abc import Callable
from io import BytesIO
from pathlib import Path

from PIL import Image

from hrgr_app.services.desktop import freedesktop, macos, windows

_ICON_SIDE = 1024


def install_entry(
    workspace: Path | None, icon_as_png: Callable[[int], bytes], platform: str = sys.platform
) -> Path:
    """It starts this very Python, so that it works whatever the desktop's PATH is."""
    command = [sys.executable, "-P", "-m", "hrgr_app.cli"]
    if workspace:
        command += ["--workspace", str(workspace)]
    if platform != "win32":  # There, the app can tell that nobody reads its standard error.
        command = ["env", "HRGR_DIALOGS=1", *command]
    if system := {"win32": windows.install, "darwin": macos.install}.get(platform):
        return system(command, Image.open(BytesIO(icon_as_png(_ICON_SIDE))))
    return freedesktop.install(command)


def remove_entry(platform: str = sys.platform) -> Path | None:
    """What was removed; None if there was nothing."""
    return {"win32": windows.remove, "darwin": macos.remove}.get(platform, freedesktop.remove)()
