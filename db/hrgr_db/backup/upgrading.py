"""The backup that comes before every migration."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from hrgr_core.errors import FileError, system_cause
from hrgr_core.translation import tr
from hrgr_db.backup import making
from hrgr_db.backup.catalogue import Backup


@contextmanager
def _explaining_failure(folder: Path) -> Iterator[None]:
    try:
        yield
    except (FileError, OSError) as error:
        reason = error.cause if isinstance(error, FileError) else system_cause(error)
        cause = tr(
            "the workspace needs an update and is unchanged, because it could not be backed up "
            "here first ({}); put that right, and start again"
        )
        raise FileError(folder, cause.format(reason)) from error


@contextmanager
def taking_turn(folder: Path) -> Iterator[None]:
    """A second program waits here for however long the first one's backup and migration take."""
    with ExitStack() as turn:
        with _explaining_failure(folder):
            turn.enter_context(making.taking_turn(folder))
        yield


@contextmanager
def backed_up(make: Callable[[], Backup], folder: Path) -> Iterator[None]:
    """Around the migration itself, while no one else can write."""
    with _explaining_failure(folder):
        backup = make()
    try:
        yield
    except Exception:
        # It is rolled back, and each further attempt would add another copy of the same.
        with suppress(OSError):
            backup.file.unlink()
        raise
