"""What a file says about its patient, study and picture."""

from dataclasses import dataclass
from datetime import date, time

from hrgr_core.imaging.views import View, ViewSource


def age_on(day: date, birth: date) -> float:
    """By the calendar, so that a patient is 18 on their birthday and not a day later."""
    months = (day.month - birth.month) + (day.day - birth.day) / 31
    return day.year - birth.year + months / 12


@dataclass(frozen=True)
class PixelSpacing:
    """Millimetres from one pixel to the next."""

    down: float
    across: float
    at_detector: bool  # Not corrected for magnification, so anatomy measures too large.


@dataclass(frozen=True, kw_only=True)
class ImageHeader:
    """Whatever is absent or invalid in the file is empty or None."""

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
    urgent: bool = False

    modality: str = ""
    body_part: str = ""
    view: View = View.UNKNOWN
    view_source: ViewSource = ViewSource.NONE
    projection: str = ""  # "PA", "AP" or "".
    portable: bool = False
    lossy: bool = False
    orientation: tuple[str, str] | None = None  # Towards the last column, and the last row: L, F.

    pixel_spacing: PixelSpacing | None = None
    pixel_aspect: float = 1.0  # A pixel's height over its width.
