"""The pictures of the Indiana University collection, under the names of any of its copies."""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from hrgr_core.archives.scratch import Scratch
from hrgr_core.datasets.assembly import files_by_name

PICTURES = "NLMCXR_png"
_FOLDERS = (
    f"{PICTURES}/{PICTURES}",
    PICTURES,
    "images/images_normalized",
    "images_normalized",
    "images",
    "",
)
# Open-i's CXR1_1_IM-0001-3001.png is Kaggle's 1_IM-0001-3001.dcm.png.
_NAME = re.compile(r"(?:cxr)?(\d+)_(?:\d+_)?(im-\d[\d-]*)(?:\.dcm)?(?:\.(?:png|jpe?g))?")


class IuPictures:
    def __init__(self, *folders: Path) -> None:
        """From the usual places in each folder; earlier ones win."""
        self._folders = folders

    @cached_property
    def _by_study(self) -> dict[str, dict[str, Path]]:
        found: dict[str, dict[str, Path]] = defaultdict(dict)
        places = (at for top in self._folders for path in _FOLDERS if (at := _within(top, path)))
        for name, file in sorted(files_by_name(places).items()):
            if (match := _NAME.fullmatch(name)) and file.suffix:
                found[match[1]].setdefault(match[2], file)
        return found

    def __bool__(self) -> bool:
        return bool(self._by_study)

    def named(self, name: str) -> Path | None:
        match = _NAME.fullmatch(name.lower())
        return self._by_study.get(match[1], {}).get(match[2]) if match else None

    def of_study(self, uid: str) -> list[Path]:
        return list(self._by_study.get(uid, {}).values())


def pictures_near(folders: list[Path], scratch: Scratch) -> IuPictures:
    """Open-i's archive of them is unpacked, if that is all there is."""
    pictures = IuPictures(*folders)
    beside = files_by_name(folders)
    names = (f"{PICTURES}{suffix}".lower() for suffix in (".tgz", ".tar.gz", ".tar", ".zip"))
    if pictures or not (archive := next((beside[n] for n in names if n in beside), None)):
        return pictures
    unpacked = scratch.unpack(archive)
    if unpacked.left_out:
        raise unpacked.left_out[0]
    return IuPictures(unpacked.folder)


def _within(folder: Path, path: str) -> Path | None:
    for name in filter(None, path.lower().split("/")):
        if not (inner := next((f for f in folder.glob("*") if f.name.lower() == name), None)):
            return None
        folder = inner
    return folder
