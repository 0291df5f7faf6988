"""What an import did."""

from dataclasses import dataclass, field

from hrgr_core.errors import FileError


@dataclass
class ImportResult:
    studies: dict[int, None] = field(default_factory=dict)
    """The id of every study that the files belong to, new or not, in order."""
    new_studies: int = 0
    new_images: int = 0
    new_reports: int = 0
    duplicates: int = 0
    left_out: list[FileError] = field(default_factory=list)
    passed_over: list[FileError] = field(default_factory=list)
    """Files in a folder that were never images, such as a disc's README."""
    warnings: list[str] = field(default_factory=list)
    stopped: bool = False

    @property
    def first_study(self) -> int | None:
        return next(iter(self.studies), None)
