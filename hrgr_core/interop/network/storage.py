"""Which DICOM objects are taken in, in which encodings, and what their sender is told."""

from collections.abc import Callable
from enum import IntEnum

from pydicom import uid

from hrgr_core.imaging.dicom.decoder_plugin import SYNTAXES as COMPRESSED
from hrgr_core.interop.dicom.received_report import TEXT_REPORT_CLASSES


class Receipt(IntEnum):
    """The status of a C-STORE."""

    STORED = 0x0000
    OUT_OF_RESOURCES = 0xA700
    NOT_UNDERSTOOD = 0xC000


Store = Callable[[bytes], Receipt]
"""Takes a whole DICOM file, and returns once it is safe or has failed."""

PLAIN = (uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian)
_LOSSY = (
    uid.JPEGBaseline8Bit,
    uid.JPEGExtended12Bit,
    uid.JPEGLSNearLossless,
    uid.JPEG2000,
    uid.HTJ2K,
)
TRANSFER_SYNTAXES = (
    *PLAIN,
    uid.DeflatedExplicitVRLittleEndian,
    uid.ExplicitVRBigEndian,
    *sorted(COMPRESSED, key=_LOSSY.__contains__),
)
"""All that the app reads. The lossy ones are last, so that no sender compresses for our sake."""

FILM_CLASSES = (
    uid.ComputedRadiographyImageStorage,
    uid.DigitalXRayImageStorageForPresentation,
    uid.DigitalXRayImageStorageForProcessing,
    uid.SecondaryCaptureImageStorage,
)
DOCUMENT_CLASSES = (*TEXT_REPORT_CLASSES, uid.KeyObjectSelectionDocumentStorage)
"""What the app reads besides images: reports, and the notes that may reject an image."""


def is_image_class(sop_class: str) -> bool:
    return "Image Storage" in uid.UID(sop_class).name


def may_be_image_class(sop_class: str) -> bool:
    """Return whether it is an image class, or a private one, as some vendors use."""
    return not sop_class or is_image_class(sop_class) or uid.UID(sop_class).is_private
