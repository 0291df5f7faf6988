"""The files that a named folder or DICOMDIR stands for."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

MOST_PICTURES_IN_A_STUDY = 5
"""More than this, named together, is a wildcard over several patients."""


def named_folder(path: Path) -> Path | None:
    """None for an ordinary file."""
    if path.is_dir():
        return path
    return path.parent if _is_dicomdir(path) else None


def files_in(
    folder: Path, on_error: Callable[[OSError], None], *, excluding: Path | None = None
) -> Iterator[Path]:
    """In order of name, without hidden files and without the folder `excluding`."""
    seen = {excluding} - {folder.resolve()}
    for parent, folders, names in os.walk(folder, onerror=on_error, followlinks=True):
        if (place := Path(parent).resolve()) in seen:  # A link can lead in a circle.
            folders.clear()
            continue
        seen.add(place)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in files if not _is_dicomdir(file))


def _is_dicomdir(path: Path) -> bool:
    return path.name.upper() == "DICOMDIR"
