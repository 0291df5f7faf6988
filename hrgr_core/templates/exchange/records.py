"""Groups as a file describes them, whatever its format."""

from dataclasses import dataclass, field
from pathlib import Path

from hrgr_core.errors import FileError
from hrgr_core.translation import tr

MAX_WORDINGS = 200_000


def check_wordings(path: Path, count: int) -> None:
    if count > MAX_WORDINGS:
        cause = tr("holds more than the limit of {} wordings").format(f"{MAX_WORDINGS:,}")
        raise FileError(path, cause)


def is_serial_number(given_id: str) -> bool:
    """Every list counts from 1, so such an id names no group of the library."""
    return given_id.isdigit()


@dataclass
class GroupRecord:
    """What the file leaves out is None, and is left as it is in the library."""

    place: str
    """Where the file has it: `row 7`."""
    wordings: list[str]
    """The leading one first."""
    is_grouped: bool = False
    """The file chose the leading wording; else a wording that the library has keeps its rank."""
    id: str | None = None
    anatomy: str | None = None
    shortcut: str | None = None
    language: str | None = None
    frequency: int | None = None
    manual: bool | None = None
    default_rank: int | None = None
    gives_rank: bool = False
    """The file has a place for `default_rank`, so None says that the group has none."""
    retired: bool | None = None
    merged_into: str | None = None


@dataclass(frozen=True)
class LibraryFile:
    path: Path
    groups: list[GroupRecord]
    anatomy_order: tuple[str, ...] = ()
    warnings: list[str] = field(default_factory=list)

    def error(self, place: str, cause: object) -> FileError:
        return FileError(self.path, f"{place}: {cause}")
