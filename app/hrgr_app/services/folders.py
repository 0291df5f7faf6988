"""The files that a named path, folder or DICOMDIR stands for."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp")
MOST_PICTURES_IN_A_STUDY = 5
"""More than this, named together, is a wildcard over several patients."""


def picture_paths(paths: Sequence[Path]) -> list[Path]:
    """By their names alone, without touching the disk."""
    return [path for path in paths if path.suffix.lower() in PICTURE_SUFFIXES]


def named_folder(path: Path) -> Path | None:
    """None for an ordinary file."""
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
    """By name, without hidden files, the folder `excluding` or, unless asked, DICOMDIRs."""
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
    return normalised_disc_name(path.name) == "dicomdir"


def normalised_disc_name(name: str) -> str:
    """Each system shows a disc's names its own way: `IM1`, `im1`, `IM1.` or `IM1.;1`."""
    return name.lower().removesuffix(";1").removesuffix(".")
