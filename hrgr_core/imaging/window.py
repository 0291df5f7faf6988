"""Windows: which pixel values are spread over the screen's greys, and along what curve."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray


class WindowFunction(StrEnum):
    """DICOM's VOI LUT functions (PS3.3 C.11.2.1.2 and C.11.2.1.3)."""

    LINEAR = "LINEAR"
    LINEAR_EXACT = "LINEAR_EXACT"
    SIGMOID = "SIGMOID"


@dataclass(frozen=True)
class Window:
    """A VOI LUT is a window with a `curve`, so that it can be dragged like any other."""

    center: float
    width: float
    function: WindowFunction = WindowFunction.LINEAR
    name: str = ""
    curve: tuple[float, ...] = field(default=(), repr=False)  # From 0 to 1, across the width.

    @classmethod
    def between(cls, low: float, high: float) -> "Window":
        return cls((low + high) / 2, (high - low) or 1.0, WindowFunction.LINEAR_EXACT)

    def apply(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Each value's output from 0 to 1, before any inversion."""
        if self.function is WindowFunction.SIGMOID:
            return 0.5 + 0.5 * np.tanh(2 * (values - self.center) / self.width)
        # LINEAR is defined for whole numbers, and has no meaning at a width of 1 or less.
        if self.function is WindowFunction.LINEAR and self.width > 1:
            position = (values - (self.center - 0.5)) / (self.width - 1) + 0.5
        else:
            position = (values - self.center) / self.width + 0.5
        if self.curve:
            return np.interp(position, np.linspace(0, 1, len(self.curve)), self.curve)
        return position.clip(0, 1)
