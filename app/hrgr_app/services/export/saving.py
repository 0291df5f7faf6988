"""An exported report as files."""

from pathlib import Path

from hrgr_app.services.export.releasing import check_outside
from hrgr_app.services.export.reports import Exported
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError, HrgrError, unwritable
from hrgr_core.io.atomic import write_whole
from hrgr_core.translation import tr


def save_exported(workspace: Workspace, exported: Exported, path: Path) -> list[Path]:
    """Each file is written whole or not at all. After the first, they get numbered names."""
    if not exported.contents:
        raise HrgrError(next(iter(exported.omissions), tr("This study has no annotations.")))
    check_outside(workspace, path)
    if path.exists() and not path.is_file():
        raise FileError(path, tr("this is not a file; name a file to write"))
    paths = [path, *_free_names(path, len(exported.contents) - 1)]
    for each, content in zip(paths, exported.contents, strict=True):
        try:
            write_whole(each, content)
        except OSError as error:
            raise unwritable(each, error) from error
    return paths


def _free_names(path: Path, count: int) -> list[Path]:
    """The user named only `path`, so no other file may be replaced."""
    names: list[Path] = []
    number = 1
    while len(names) < count:
        number += 1
        if not (name := path.with_stem(f"{path.stem}-{number}")).exists():
            names.append(name)
    return names
