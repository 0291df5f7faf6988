"""Bringing the files that a database refers to from one folder to another."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from hrgr_app.services.models import damage_of
from hrgr_app.services.sharing.access import PRIVATE_FILE, PRIVATE_FOLDER
from hrgr_app.services.workspace import SHARED_FOLDERS
from hrgr_core.io.atomic import rename, sync_folder, write_whole, writing_whole
from hrgr_core.model.model_files import unpack
from hrgr_core.nlp.language import WORD_FILE
from hrgr_core.progress import OnProgress, Progress
from hrgr_core.stored_files import is_unchanged
from hrgr_core.translation import tr
from hrgr_db import integrity, models
from hrgr_db.backup.making import check_room
from hrgr_db.database import Transaction


@dataclass
class Bringing:
    """A damaged file never takes the place of a sound one, and nothing is deleted."""

    source: Path
    target: Path
    spare_bytes: int = 0
    trusts_dates: bool = True
    """A file with its original's size and date is not read."""
    copied: int = 0
    lacking: list[str] = field(default_factory=list)
    """Sound in neither folder."""

    def bring_all(self, tx: Transaction, on_progress: OnProgress) -> None:
        total = integrity.count_stored_files(tx)
        for done, file in enumerate(integrity.stored_files(tx)):
            on_progress(Progress(tr("Copying images"), done, total))
            if not (_is_stored_path(file.path) and self._bring_file(file.path)):
                self.lacking.append(file.path)
        for model in models.every(tx):
            if model.path and not (_is_stored_path(model.path) and self._bring_model(model.path)):
                self.lacking.append(model.path)

    def bring_words(self) -> None:
        with suppress(FileNotFoundError):
            words = (self.source / WORD_FILE).read_bytes()
            write_whole(self.target / WORD_FILE, words, mode=PRIVATE_FILE)

    def _bring_file(self, path: str) -> bool:
        original, copy = self.source / path, self.target / path
        if (self.trusts_dates and _look_alike(original, copy)) or _is_sound(copy):
            return True
        if not _is_sound(original):
            return False
        status = original.stat()
        _make_folders(copy.parent)
        check_room(copy.parent, status.st_size + self.spare_bytes)
        with original.open("rb") as read, writing_whole(copy, mode=PRIVATE_FILE) as written:
            shutil.copyfileobj(read, written)
        with suppress(OSError):  # Some shares refuse, and the copy is then read each time.
            os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
        self.copied += 1
        return True

    def _bring_model(self, path: str) -> bool:
        original, copy = self.source / path, self.target / path
        if not damage_of(copy):
            return True
        if damage_of(original):
            return False
        _make_folders(copy.parent)
        shutil.rmtree(incoming := copy.with_name(".incoming"), ignore_errors=True)
        unpack(original, incoming)
        shutil.rmtree(copy, ignore_errors=True)
        rename(incoming, copy)
        sync_folder(copy.parent)
        self.copied += 1
        return True


def _look_alike(original: Path, copy: Path) -> bool:
    """Spares reading every image of a hospital each night."""
    try:
        first, second = original.stat(), copy.stat()
    except OSError:
        return False
    grain = 2 if second.st_mtime.is_integer() else 0.01  # A memory stick rounds its dates.
    return first.st_size == second.st_size and abs(first.st_mtime - second.st_mtime) <= grain


def _is_sound(file: Path) -> bool:
    return file.is_file() and is_unchanged(file)


def _is_stored_path(path: str) -> bool:
    """A database that was brought from elsewhere must not lead to any other file."""
    top, *names = path.split("/")
    is_plain = all(name.strip(". ") and not set(name) & set("\\:\0") for name in names)
    return top in SHARED_FOLDERS and bool(names) and is_plain


def _make_folders(folder: Path) -> None:
    if not folder.is_dir():
        _make_folders(folder.parent)
        folder.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
        sync_folder(folder.parent)
