"""The icon and the name by which a desktop knows the app."""

import ctypes
import sys

from PySide6.QtCore import QBuffer, QSize
from PySide6.QtGui import QGuiApplication, QIcon, QImageReader

from hrgr_resources import ICON


def introduce(application: QGuiApplication) -> None:
    """Without it, a task bar shows the window as Python's."""
    application.setWindowIcon(QIcon(str(ICON)))
    application.setDesktopFileName("hrgr")
    if sys.platform == "win32":
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("HRGR")


def icon_as_png(side: int) -> bytes:
    """It needs no application, and no display."""
    reader, buffer = QImageReader(str(ICON)), QBuffer()
    reader.setScaledSize(QSize(side, side))
    reader.read().save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())
