"""The files that a table names, although it may have been written on another computer."""

import os
import re
import unicodedata
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from hrgr_core.translation import tr

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_FILE_URL = re.compile(r"file://(?:/(?=[A-Za-z]:))?", re.IGNORECASE)
_SAMPLE = 200


def names_in(cell: str) -> list[str]:
    """With forward slashes, which every system takes. "Copy as path" adds quotation marks."""
    names = (name.strip().strip('"') for name in re.split(r"[;；\n]", cell.replace("\\", "/")))
    plain = (
        unquote(name[url.end() :]) if (url := _FILE_URL.match(name)) else name for name in names
    )
    return list(dict.fromkeys(filter(None, plain)))


class ImagePaths:
    def __init__(self, table: Path, names: Sequence[str], *, is_packed: bool = False) -> None:
        """A packed table's absolute paths may lead to other patients' files by now."""
        self.warnings: list[str] = []
        self._folder = table.parent
        self._listings: dict[Path, dict[str, Path | None]] = {}
        absolute = [name for name in names if _ABSOLUTE.match(name)]
        has_moved = bool(absolute) and (is_packed or not any(map(_is_file, absolute)))
        self._cut = self._former_folder(absolute) if has_moved else []
        if self._cut and not is_packed:
            warning = tr("{}: the images are not in {}, so those beside the table were taken")
            self.warnings.append(warning.format(table, "/".join(self._cut) + "/"))

    def find(self, name: str) -> Path:
        """Where it should be, if it is nowhere."""
        return self.locate(name) or (Path(name) if _ABSOLUTE.match(name) else self._folder / name)

    def locate(self, name: str) -> Path | None:
        parts = name.split("/")
        if not _ABSOLUTE.match(name):
            return self._beside(parts)
        if self._cut:
            return self._beside(parts[len(self._cut) :])
        return Path(name) if _is_file(name) else None

    def _former_folder(self, names: Sequence[str]) -> list[str]:
        """The folder that has become the table's.

        It is one for all rows, so two patients' `IM1` can never lead to the same file.
        """
        paths = [name.split("/") for name in names]
        levels = zip(*(map(_fold, parts[:-1]) for parts in paths), strict=False)
        shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))

        def found(cut: int) -> int:
            return sum(self._beside(parts[cut:]) is not None for parts in paths[:_SAMPLE])

        best = max(range(1, shared + 1), key=found, default=0)
        return paths[0][:best] if best and found(best) else []

    def _beside(self, parts: Sequence[str]) -> Path | None:
        """Windows ignores letter case, and macOS stores accents apart from their letters."""
        if _is_file(exact := self._folder.joinpath(*parts)):
            return exact
        path = self._folder
        for part in filter(None, parts):
            if os.path.lexists(path / part):
                path /= part
            elif alike := self._listing(path).get(_fold(part)):
                path = alike
            else:
                return None
        return path if _is_file(path) else None

    def _listing(self, folder: Path) -> dict[str, Path | None]:
        """None for a name that two files share."""
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            for entry in folder.glob("*"):
                listing[_fold(entry.name)] = None if _fold(entry.name) in listing else entry
        return self._listings[folder]


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _is_file(path: Path | str) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  Path.is_file raises where a name is too long.
