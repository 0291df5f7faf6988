"""The windows on offer for an image."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from hrgr_core.translation import tr

if TYPE_CHECKING:
    from hrgr_core.imaging.radiograph import Radiograph, Window


@dataclass(frozen=True)
class Preset:
    title: str
    window: Window


class Presets(QObject):
    def of(self, image: Radiograph) -> list[Preset]:
        """The file's own, then some from its histogram: a radiograph has no fixed unit."""
        presets = [
            Preset(tr("From the file: {}").format(window.name or number), window)
            for number, window in enumerate(image.windows, start=1)
        ]
        named = {
            tr("Lungs"): image.window_over(0.005, 0.7),
            tr("Mediastinum and lines"): image.window_over(0.3, 0.999),
            tr("Full range"): image.window_over(0, 1),
        }
        return [
            *presets,
            Preset(tr("Automatic"), image.automatic_window()),
            *(Preset(name, replace(window, name=name)) for name, window in named.items()),
        ]

    def after(self, image: Radiograph, current: Window) -> Window:
        windows = list(dict.fromkeys(preset.window for preset in self.of(image)))
        index = windows.index(current) + 1 if current in windows else 0
        return windows[index % len(windows)]
