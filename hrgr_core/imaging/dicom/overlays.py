"""Overlay planes (PS3.3 C.9.2), in which some equipment writes the side marker."""

import numpy as np
from numpy.typing import NDArray
from pydicom.dataset import Dataset

from hrgr_core.imaging.limits import MAX_PIXELS

_GROUPS = range(0x6000, 0x6020, 2)
_TYPE, _ORIGIN, _DATA = 0x0040, 0x0050, 0x3000


def read_overlays(dataset: Dataset, rows: int, columns: int) -> tuple[NDArray[np.bool_], bool]:
    """The pixels that graphics cover, and whether a plane was left out."""
    covered, left_out = np.zeros((rows, columns), np.bool_), False
    for group in _GROUPS:
        if (group, _DATA) in dataset:
            try:
                left_out |= not _draw(dataset, group, covered)
            except Exception:  # pydicom fails in many ways, and the image must still open.
                left_out = True
    return covered, left_out


def _draw(dataset: Dataset, group: int, covered: NDArray[np.bool_]) -> bool:
    if 8 * len(dataset[group, _DATA].value) > MAX_PIXELS:  # Each bit is unpacked to a byte.
        return False
    plane = dataset.overlay_array(group)
    # A region of interest is solid, and would hide the very anatomy that it marks.
    if plane.ndim != 2 or dataset[group, _TYPE].value != "G":
        return False
    top, left = (place - 1 for place in dataset[group, _ORIGIN].value)
    plane, area = plane[max(-top, 0) :, max(-left, 0) :], covered[max(top, 0) :, max(left, 0) :]
    rows, columns = map(min, plane.shape, area.shape)
    area[:rows, :columns] |= plane[:rows, :columns] > 0
    return True
