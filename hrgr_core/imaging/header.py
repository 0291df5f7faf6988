"""An image's header: its patient, study, geometry and orientation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, time
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from hrgr_core.imaging.views import ImageKind, View, ViewSource

_Pixel = TypeVar("_Pixel", bound=np.generic)

_OPPOSITE = str.maketrans("LRAPHF", "RLPAFH")


@dataclass(frozen=True)
class Orientation:
    """The rotation and then the mirroring that put the head up and the patient's left at right."""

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


def opposite(direction: str) -> str:
    """Return the opposite of a direction that is given in DICOM's letters."""
    return direction.translate(_OPPOSITE)


def age_on(day: date, birth: date) -> float:
    """Return the age in years on `day`, by the calendar: a patient is 18 on their birthday."""
    months = (day.month - birth.month) + (day.day - birth.day) / 31
    return day.year - birth.year + months / 12


@dataclass(frozen=True)
class PixelSpacing:
    """The distance between neighbouring pixels, in millimetres."""

    down: float
    across: float
    at_detector: bool  # Not corrected for magnification, so anatomy measures too large.


@dataclass(frozen=True, kw_only=True)
class ImageHeader:
    """What a file says about itself. Whatever is absent or invalid is empty or None."""

    is_dicom: bool
    rows: int
    columns: int
    frames: int = 1

    patient_id: str = ""
    issuer: str = ""
    patient_name: str = ""  # For display: "Wang, XiaoDong (王小东)".
    birth_date: date | None = None
    sex: str = ""  # "F", "M", "O" or "".
    age_years: float | None = None

    study_uid: str = ""
    series_uid: str = ""
    instance_uid: str = ""
    accession: str = ""
    study_date: date | None = None
    study_time: time | None = None
    study_description: str = ""
    indication: str = ""
    referrer: str = ""
    telephone: str = ""  # The referrer's, or the one to call back about the order.
    location: str = ""  # Where the patient is, such as a ward.
    urgent: bool = False

    modality: str = ""
    body_part: str = ""
    view: View = View.UNKNOWN
    view_source: ViewSource = ViewSource.NONE
    projection: str = ""  # "PA", "AP" or "".
    portable: bool = False
    erect: bool | None = None  # False for a patient who lay, or was only semi-erect.
    kind: ImageKind = ImageKind.ORDINARY
    lossy: bool = False
    patient_orientation: tuple[str, str] | None = None
    """DICOM's letters for the directions towards the last column and the last row, such as L, F."""

    pixel_spacing: PixelSpacing | None = None
    pixel_aspect: float = 1.0  # A pixel's height over its width.

    @property
    def orientation(self) -> Orientation | None:
        """Return how to stand the stored image upright, or None if the header does not say.

        A frontal film ends with the patient's left at the right. A lateral one only gets its head
        up, since it may face either way.
        """
        if self.patient_orientation is None:
            return None
        across, down = (letters[0] for letters in self.patient_orientation)
        for quarter_turns in range(4):
            if down == "F":
                if self.view is View.FRONTAL and across not in "LR":
                    return None  # The header contradicts itself.
                return Orientation(quarter_turns, across == "R" and self.view is not View.LATERAL)
            across, down = opposite(down), across  # A quarter turn clockwise.
        return None

    def upright(self, by_model: Orientation | None = None) -> Orientation:
        """Return how the image is shown, given how the model oriented it, if it did.

        Only the header can mirror it: a chest that looks mirrored may be dextrocardia.
        """
        by_header = self.orientation or Orientation()
        if by_model is None:
            return by_header
        return by_model.then(Orientation(mirrored=by_model.mirrored != by_header.mirrored))

    def direction_at_right(self, upright: Orientation, shown: Orientation) -> str:
        """Return DICOM's letters for the patient's side at the right edge of the image as shown.

        There are none where the header is plainly wrong: where it took another turn than its own
        to stand the image upright, or where its letters do not fit the view.
        """
        if self.patient_orientation is None or upright != self.upright():
            return ""
        axes = {letters[0] for letters in self.patient_orientation}
        impossible = {View.FRONTAL: {"A", "P"}, View.LATERAL: {"L", "R"}}.get(self.view, set())
        if axes & impossible:
            return ""
        across, down = self.patient_orientation
        for _ in range(shown.quarter_turns):
            across, down = opposite(down), across
        return opposite(across) if shown.mirrored else across


@dataclass(frozen=True)
class Referral:
    """Who referred the patient, their telephone number, and where the patient is."""

    referrer: str = ""
    telephone: str = ""
    location: str = ""

    @classmethod
    def of(cls, headers: Sequence[ImageHeader]) -> Referral:
        """Return what the first of a study's images to say anything gives for each."""
        values = [(each.referrer, each.telephone, each.location) for each in headers]
        return cls(*(next(filter(None, column), "") for column in zip(*values, strict=True)))

    def __str__(self) -> str:
        return " · ".join(filter(None, (self.referrer, self.telephone, self.location)))
