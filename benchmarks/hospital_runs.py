"""What the two benchmarks of a hospital's size share: options, workspaces and searches."""

import argparse
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.hospital import CHINESE_NAME, FAMILY_NAME, PATIENT_ID, hospital
from benchmarks.hospital_reports import RARE_WORD
from hrgr_app.services.database_login import ask_in_terminal
from hrgr_app.services.sharing import move_to_server
from hrgr_app.services.users import choose_user
from hrgr_app.services.workspace import Workspace

SIZES = (10_000, 100_000)
SEARCHES = {
    "a name": FAMILY_NAME,
    "a Chinese name": CHINESE_NAME,
    "a patient ID": PATIENT_ID,
    "a common word": "effusion",
    "a rare word": RARE_WORD,
    "a word's start": "pneumo",
    "one letter": "p",
    "three common words": "no pleural effusion",
    "a phrase": '"left pleural effusion"',
    "a common phrase": '"no pleural effusion"',
    "a Chinese word": "结节",
    "a common Chinese word": "胸腔积液",
}


def add_options(parser: argparse.ArgumentParser, url_option: str) -> None:
    parser.add_argument(
        url_option,
        nargs=None if url_option.startswith("-") else "?",
        metavar="URL",
        help="an empty PostgreSQL database: a copy of the larger workspace moves there, and stays",
    )
    parser.add_argument("--work", type=Path, metavar="DIR", help="keeps the workspaces")
    parser.add_argument("--build-only", action="store_true", help="and measure on another run")


@contextmanager
def workspaces(work: Path | None, url: str | None) -> Iterator[tuple[Path, Path]]:
    """The smaller and the larger. Only the larger moves to a server."""
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (hospital(work or Path(scratch), count) for count in SIZES)
        if url:
            large = shutil.copytree(
                large, Path(scratch, "shared"), ignore=shutil.ignore_patterns("backups")
            )
            with Workspace(large) as workspace:
                move_to_server(workspace, url, None, ask_in_terminal)
            with Workspace(large) as workspace:
                choose_user(workspace, "Benchmark")  # A station asks who is new to it.
        yield small, large
