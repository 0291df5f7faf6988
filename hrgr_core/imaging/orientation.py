"""How a stored image must be turned to stand as a chest film is read."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:  # Drafts and headers hold orientations, and the window opens without numpy.
    import numpy as np
    from numpy.typing import NDArray

    _Pixel = TypeVar("_Pixel", bound=np.generic)


@dataclass(frozen=True)
class Orientation:
    """The turn, and then the mirroring, that put the head up and the patient's left at right."""

    quarter_turns: int = 0
    """Clockwise, from 0 to 3."""
    mirrored: bool = False

    def apply(self, pixels: NDArray[_Pixel]) -> NDArray[_Pixel]:
        """Return the stored pixels upright."""
        for _ in range(self.quarter_turns):
            pixels = pixels[::-1].swapaxes(0, 1)
        return pixels[:, ::-1] if self.mirrored else pixels

    def to_stored(self, x: float, y: float) -> tuple[float, float]:
        """Map a point of the upright image to the stored one, both in fractions of the image."""
        if self.mirrored:
            x = 1 - x
        for _ in range(self.quarter_turns):
            x, y = y, 1 - x
        return x, y

    def to_upright(
        self, x: float, y: float, size: tuple[float, float] = (1, 1)
    ) -> tuple[float, float]:
        """Map a point of the stored image, of width and height `size`, to the upright one."""
        width, height = size
        for _ in range(self.quarter_turns):
            x, y, width, height = height - y, x, height, width
        return (width - x if self.mirrored else x), y

    def then(self, other: Orientation) -> Orientation:
        """Return the orientation that applies this one and then `other`."""
        added = -other.quarter_turns if self.mirrored else other.quarter_turns
        return Orientation((self.quarter_turns + added) % 4, self.mirrored != other.mirrored)
