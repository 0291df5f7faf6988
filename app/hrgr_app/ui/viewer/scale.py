"""The length of the scale bar. No Qt."""

import math
from dataclasses import dataclass

from hrgr_app.ui.viewer.transform import ImageTransform
from hrgr_core.imaging.header import PixelSpacing


@dataclass(frozen=True)
class ScaleBar:
    amount: float  # Millimetres, or image pixels where there is no spacing.
    length: float  # On the widget.


def scale_bar(transform: ImageTransform, spacing: PixelSpacing | None, longest: float) -> ScaleBar:
    """The longest level bar of a round amount that fits in `longest`."""
    (x0, y0), (x1, y1) = transform.to_image((0, 0)), transform.to_image((longest, 0))
    across, down = (spacing.across, spacing.down) if spacing else (1, 1)
    most = math.hypot((x1 - x0) * across, (y1 - y0) * down)
    decade = 10.0 ** math.floor(math.log10(most))
    amount = decade * next((digit for digit in (5, 2) if digit * decade <= most), 1)
    return ScaleBar(amount, longest * amount / most)
