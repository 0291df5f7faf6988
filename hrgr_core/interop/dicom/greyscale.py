"""How an image becomes greys. A presentation state replaces all of that, so it must restate it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydicom.dataset import Dataset
from pydicom.valuerep import format_number_as_ds

from hrgr_core.imaging.dicom.fields import Fields
from hrgr_core.imaging.dicom.files import open_dataset
from hrgr_core.imaging.dicom.luts import apply_modality_lut
from hrgr_core.imaging.radiograph import Radiograph
from hrgr_core.imaging.window import Window, WindowFunction
from hrgr_core.interop.dicom.common import item

_WORD = 2**16
_OVERLAY_GROUPS = range(0x6000, 0x6020, 2)
_OVERLAY_DATA = 0x3000


@dataclass(frozen=True)
class Greyscale:
    slope: float
    intercept: float
    table: bytes
    """The modality LUT in 16-bit words, if it has one in place of a slope."""
    first_stored: int
    low_is_white: bool
    window: Window
    overlay_groups: tuple[int, ...]

    @property
    def shared_key(self) -> object:
        return (
            self.slope,
            self.intercept,
            self.table and (self.first_stored, self.table),
            self.low_is_white,
        )

    def shared_attributes(self) -> Dataset:
        """Those that hold for every image of a state."""
        shared = item(PresentationLUTShape="INVERSE" if self.low_is_white else "IDENTITY")
        if self.table:
            lut = _lut(self.first_stored, np.frombuffer(self.table, "<u2"))
            lut.ModalityLUTType = "US"
            shared.ModalityLUTSequence = [lut]
        elif (self.slope, self.intercept) != (1, 0):
            shared.RescaleSlope = format_number_as_ds(self.slope)
            shared.RescaleIntercept = format_number_as_ds(self.intercept)
            shared.RescaleType = "US"
        return shared

    def window_attributes(self) -> Dataset:
        center, width, function = self.window.center, self.window.width, self.window.function
        if self.window.curve:
            entries = (np.array(self.window.curve) * (_WORD - 1)).round().astype("<u2")
            return item(VOILUTSequence=[_lut(round(center - width / 2), entries)])
        if function is WindowFunction.LINEAR_EXACT:  # The same line, as every viewer knows it.
            center, width, function = center + 0.5, width + 1, WindowFunction.LINEAR
        return item(
            WindowCenter=format_number_as_ds(float(center)),
            WindowWidth=format_number_as_ds(float(width)),
            VOILUTFunction=function.value,
        )


def read_greyscale(path: Path, image: Radiograph) -> Greyscale | None:
    """Of the viewer's first picture. None for a colour image, to which no such state applies."""
    dataset = open_dataset(path, with_pixels=False)
    fields = Fields(dataset, None)
    if not fields.text("PhotometricInterpretation").startswith("MONOCHROME"):
        return None
    count = min(2 ** (fields.integer("BitsStored") or 16), _WORD)
    first = -count // 2 if fields.integer("PixelRepresentation") else 0
    stored = np.arange(first, first + count, dtype=np.int32 if first else np.uint16)
    values, slope, intercept = apply_modality_lut(
        stored,
        fields.for_frame(0, "PixelValueTransformationSequence"),
        dataset.file_meta.TransferSyntaxUID.is_little_endian,
    )
    return Greyscale(
        slope=slope,
        intercept=intercept,
        table=b"" if values is stored else values.astype("<u2").tobytes(),
        first_stored=first,
        low_is_white=image.step < 0,
        window=image.first_window,
        overlay_groups=tuple(g for g in _OVERLAY_GROUPS if (g, _OVERLAY_DATA) in dataset),
    )


def _lut(first_input: int, entries: NDArray[np.uint16]) -> Dataset:
    lut = Dataset()
    descriptor = [len(entries) % _WORD, first_input, 16]
    lut.add_new("LUTDescriptor", "SS" if first_input < 0 else "US", descriptor)
    lut.add_new("LUTData", "OW", entries.tobytes())
    return lut
