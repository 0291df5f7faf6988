"""Keeps Qt from asking Wine 8 for Windows's accent colour, at which it would abort.

`.ci/windows` installs this as the `sitecustomize` of its Python, so that it holds in every process.
"""

import sys


class BeforeQtWidgets:
    """An import hook that finds nothing, so a process that needs no Qt loads none."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "PySide6.QtWidgets":
            from PySide6.QtGui import QGuiApplication

            QGuiApplication.setDesktopSettingsAware(False)


sys.meta_path.insert(0, BeforeQtWidgets())
