"""Finding the files that a path, folder or DICOMDIR stands for."""

import os
from collections.abc import Callable, Sequence
from itertools import filterfalse
from pathlib import Path

from hrgr_core.io.long_paths import is_too_long, without_length_limit

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp")
MOST_PICTURES_IN_A_STUDY = 5
"""More pictures than this, named together, are taken to be of several patients."""
_DRIVES_OWN_FOLDERS = ("$recycle.bin", "system volume information")
"""What Windows hides at the top of a drive. The first holds the files that were deleted."""


def picture_paths(paths: Sequence[Path]) -> list[Path]:
    """Return the paths whose names are those of pictures, without touching the disk."""
    return [path for path in paths if path.suffix.lower() in PICTURE_SUFFIXES]


def named_folder(path: Path) -> Path | None:
    """Return the folder that a path or a DICOMDIR stands for, or None for an ordinary file."""
    if path.is_dir():
        return path
    return path.parent if is_dicomdir(path) else None


def files_in(
    folder: Path,
    on_error: Callable[[OSError, Path], None],
    *,
    excluding: Path | None = None,
) -> list[Path]:
    """Return the files under a folder, sorted by name.

    Hidden files, a drive's own folders and the folder `excluding` are skipped. If any path is too
    long for Windows, all are given in the form that has no limit.
    """
    top, files = without_length_limit(folder), list[Path]()
    seen = {excluding and without_length_limit(excluding)} - {top.resolve()}

    def as_named(path: Path) -> Path:
        return folder / path.relative_to(top)

    def report(error: OSError) -> None:
        on_error(error, as_named(Path(error.filename)))

    for parent, folders, names in os.walk(top, onerror=report, followlinks=True):
        if (place := Path(parent).resolve()) in seen:  # A link can lead in a circle.
            folders.clear()
            continue
        seen.add(place)
        folders[:] = sorted(filterfalse(_is_hidden, folders))
        files += (Path(parent, name) for name in sorted(filterfalse(_is_hidden, names)))
    named = list(map(as_named, files))
    return files if any(map(is_too_long, named)) else named


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _DRIVES_OWN_FOLDERS


def is_dicomdir(path: Path) -> bool:
    """Return whether a file has the name of a disc's index."""
    return normalised_disc_name(path.name) == "dicomdir"


def normalised_disc_name(name: str) -> str:
    """Return a disc's file name in one form. Systems show `IM1`, `im1`, `IM1.` or `IM1.;1`."""
    return name.lower().removesuffix(";1").removesuffix(".")
