"""Keeping a SQLite workspace on a network share to one computer at a time.

SQLite's locks and its index of the log hold only within one computer, so a second would damage the
database. Each program that has the workspace open leaves a file there that names its computer.
"""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hrgr_app.services.sharing.access import PRIVATE_FILE
from hrgr_core.errors import FileError
from hrgr_core.io.atomic import write_whole
from hrgr_core.this_computer import is_running, station_name
from hrgr_core.translation import tr


@contextmanager
def claim_for_this_computer(folder: Path) -> Iterator[None]:
    """Raises if another computer has the workspace open, or crashed while it had."""
    own, station = folder / f"open-{os.getpid()}-{uuid.uuid4().hex}.txt", station_name()
    # Written before looking, so that of two who start together at least one sees the other.
    write_whole(own, os.fsencode(station), mode=PRIVATE_FILE)
    try:
        for claim in folder.glob("open-*-*.txt"):
            with suppress(FileNotFoundError):  # Its program has just ended.
                _check(claim, station)
        yield
    finally:
        with suppress(OSError):
            own.unlink()


def _check(claim: Path, station: str) -> None:
    process = claim.name.split("-")[1]
    if not process.isdecimal():
        return
    if (holder := os.fsdecode(claim.read_bytes())) != station:
        cause = tr(
            "this workspace is open on the computer {computer}, and a second one would damage it; "
            "close HRGR there or, if it is not running, delete {file}"
        )
        raise FileError(claim.parent, cause.format(computer=holder, file=claim.name))
    if not is_running(int(process)):
        claim.unlink()
