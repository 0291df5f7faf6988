"""The ways in which a file fails to be a picture, which an importer treats differently.

A plain FileError means that the file may well be an image, but not even its header can be read.
"""

from pathlib import Path

from hrgr_core.errors import FileError
from hrgr_core.imaging.header import ImageHeader


class NotAnImageError(FileError):
    """Neither DICOM nor a picture, such as a README."""


class NonImageDicomError(FileError):
    """A DICOM object of another kind, such as a report, a presentation state or a DICOMDIR."""


class UnreadablePixelsError(FileError):
    """An image whose header reads, so that its study can show that a view is missing."""

    def __init__(self, path: Path, cause: str, header: ImageHeader) -> None:
        super().__init__(path, cause)
        self.args = (path, cause, header)
        self.header = header


class ContentError(Exception):
    """A cause, raised inside this package by code that does not know the file's name."""
