"""Qt for the command line, which lays out pages without a display."""

import sys

from PySide6.QtWidgets import QApplication


def ensure_application() -> None:
    """Fonts need one. Call it on the main thread."""
    if QApplication.instance() is None:
        # Windows and macOS need no display, and only their own platforms find their fonts.
        platform = [] if sys.platform in ("win32", "darwin") else ["-platform", "offscreen"]
        QApplication(["hrgr", *platform])
