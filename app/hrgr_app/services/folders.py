"""Finding the files that a path, folder or DICOMDIR stands for."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp")
MOST_PICTURES_IN_A_STUDY = 5
"""More pictures than this, named together, are taken to be of several patients."""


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
    on_error: Callable[[OSError], None],
    *,
    excluding: Path | None = None,
    with_indexes: bool = False,
) -> Iterator[Path]:
    """Yield the files under a folder, sorted by name.

    Hidden files and the folder `excluding` are skipped, and so are DICOMDIRs unless `with_indexes`
    is set.
    """
    seen = {excluding} - {folder.resolve()}
    for parent, folders, names in os.walk(folder, onerror=on_error, followlinks=True):
        if (place := Path(parent).resolve()) in seen:  # A link can lead in a circle.
            folders.clear()
            continue
        seen.add(place)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in files if with_indexes or not is_dicomdir(file))


def is_dicomdir(path: Path) -> bool:
    """Return whether a file has the name of a disc's index."""
    return normalised_disc_name(path.name) == "dicomdir"


def normalised_disc_name(name: str) -> str:
    """Return a disc's file name in one form. Systems show `IM1`, `im1`, `IM1.` or `IM1.;1`."""
    return name.lower().removesuffix(";1").removesuffix(".")
