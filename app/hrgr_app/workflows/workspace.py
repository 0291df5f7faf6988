"""The one folder that holds a site's studies and reports."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from platformdirs import user_data_path

from hrgr_core.errors import FileError
from hrgr_db.database import Database
from hrgr_db.records import Image
from hrgr_db.worklist_query import WorklistQuery

DATABASE_NAME = "hrgr.sqlite"


def workspace_folder(chosen: Path | None) -> Path:
    return (chosen or user_data_path("hrgr", appauthor=False) / "workspace").expanduser().resolve()


@dataclass
class Round:
    """One pass through the worklist, which "next unread" follows. It is never stored."""

    query: WorklistQuery = field(default_factory=WorklistQuery)
    passed: frozenset[int] = frozenset()
    """Studies that the reader has moved on from. Those left unread return in the next round."""


class Workspace:
    def __init__(self, folder: Path | None = None) -> None:
        """Opens the folder, by default the user's own, and creates it if need be."""
        self.folder = workspace_folder(folder)
        if self.folder.is_file():
            raise FileError(self.folder, "is a file, and a workspace is a folder")
        database = self.folder / DATABASE_NAME
        # The folder may be one that others can read, so what goes into it is private too.
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not database.exists():
            database.touch(mode=0o600)
        self.db = Database(database)
        self.images = self._private_folder("images")
        self.cache = self._private_folder("cache")
        self.models = self._private_folder("models")
        self.round = Round()

    def image_file(self, image: Image) -> Path:
        if image.instance.path is None:
            raise FileError(Path(image.instance.file_name), "this view is missing")
        return self.folder / image.instance.path

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _private_folder(self, name: str) -> Path:
        folder = self.folder / name
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder


def existing_workspace(chosen: Path | None) -> Workspace:
    folder = workspace_folder(chosen)
    if not folder.is_file() and not (folder / DATABASE_NAME).exists():
        raise FileError(folder, "there is no workspace here yet; import and sign reports first")
    return Workspace(folder)
