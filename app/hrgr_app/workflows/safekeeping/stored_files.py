"""Copying the files that a database refers to."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from hrgr_app.workflows.sharing.access import PRIVATE_FILE, PRIVATE_FOLDER
from hrgr_core.errors import FileError
from hrgr_core.ml.model_files import unpack, verify
from hrgr_core.stored_files import is_unchanged
from hrgr_core.whole_files import sync_folder, writing_whole
from hrgr_db.backups.making import check_room


def has_file(root: Path, path: str) -> bool:
    file = _within(root, path)
    return file.is_file() and is_unchanged(file)


def damage_of_model(folder: Path) -> str:
    try:
        verify(folder)
    except FileError as error:
        return str(error)
    return ""


def bring_file(path: str, sources: Iterable[Path], root: Path, spare: int = 0) -> bool:
    """From the first folder that has it undamaged. False if none does."""
    source = next((each for each in sources if has_file(each, path)), None)
    if source is None:
        return False
    target = _within(root, path)
    _make_folders(target.parent)
    check_room(target.parent, (source / path).stat().st_size + spare)
    with (source / path).open("rb") as original, writing_whole(target, mode=PRIVATE_FILE) as copy:
        shutil.copyfileobj(original, copy)
    return True


def bring_model(path: str, sources: Iterable[Path], root: Path) -> bool:
    source = next((each for each in sources if not damage_of_model(_within(each, path))), None)
    if source is None:
        return False
    target = _within(root, path)
    _make_folders(target.parent)
    shutil.rmtree(incoming := target.with_name(".incoming"), ignore_errors=True)
    unpack(source / path, incoming)
    shutil.rmtree(target, ignore_errors=True)
    incoming.rename(target)
    sync_folder(target.parent)
    return True


def _within(root: Path, path: str) -> Path:
    """A database that was brought from elsewhere must not lead to any other file."""
    top, *rest = path.split("/")
    if top not in ("images", "models") or not rest or not all(map(_is_plain_name, rest)):
        raise FileError(root, "the database names a file outside images/ and models/")
    return root / path


def _is_plain_name(name: str) -> bool:
    return bool(name.strip(". ")) and not set(name) & set("\\:\0")


def _make_folders(folder: Path) -> None:
    if not folder.is_dir():
        _make_folders(folder.parent)
        folder.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
        sync_folder(folder.parent)
