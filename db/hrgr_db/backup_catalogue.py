"""The backups in a folder, known by their file names alone, and the rule for pruning them."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path

from hrgr_core.translation import tr

BACKUP_FOLDER = "backups"
"""The folder's name. The images that a backup refers to lie beside that folder."""
_STAMP = "%Y%m%dT%H%M%S.%fZ"
_NAME = re.compile(r"hrgr-(\d{8}T\d{6}\.\d{3}Z)-([a-z-]+)\.sqlite")
_PERIODS: tuple[tuple[int, Callable[[datetime], object]], ...] = (
    (6, lambda moment: moment),
    (7, lambda moment: moment.date()),
    (4, lambda moment: moment.isocalendar()[:2]),
    (12, lambda moment: (moment.year, moment.month)),
)
"""How many are kept: the newest of all, and the last of as many days, weeks and months."""


class BackupKind(StrEnum):
    """Why a backup was made."""

    AUTOMATIC = "automatic"
    MANUAL = "manual"
    BEFORE_UPDATE = "before-update"
    BEFORE_RESTORE = "before-restore"

    @property
    def is_routine(self) -> bool:
        """Whether backups of this kind are pruned in time. The others are kept for good."""
        return self in (BackupKind.AUTOMATIC, BackupKind.MANUAL)


@dataclass(frozen=True)
class Backup:
    """A backup file, with the time and kind that its name gives."""

    file: Path
    made_at: datetime
    kind: BackupKind

    @property
    def local_time(self) -> str:
        return f"{self.made_at.astimezone():%Y-%m-%d %H:%M}"


def backup_at(folder: Path, moment: datetime, kind: BackupKind) -> Backup:
    """Return the backup that would be made in the folder at this moment."""
    moment = moment.astimezone(UTC).replace(microsecond=moment.microsecond // 1000 * 1000)
    stamp = f"{moment:%Y%m%dT%H%M%S}.{moment.microsecond // 1000:03}Z"
    return Backup(folder / f"hrgr-{stamp}-{kind}.sqlite", moment, kind)


def list_backups(folder: Path) -> list[Backup]:
    """Return a folder's backups, the newest first. Files with other names are left alone."""
    found = []
    for file in folder.glob("hrgr-*.sqlite"):
        if match := _NAME.fullmatch(file.name):
            with suppress(ValueError):
                moment = datetime.strptime(match[1], _STAMP).replace(tzinfo=UTC)
                found.append(Backup(file, moment, BackupKind(match[2])))
    return sorted(found, key=lambda backup: backup.made_at, reverse=True)


def newest_backup(folder: Path) -> Backup | None:
    """Return the newest backup, except any that holds what a restore replaced."""
    return next(
        (each for each in list_backups(folder) if each.kind is not BackupKind.BEFORE_RESTORE), None
    )


def _expired(backups: Sequence[Backup]) -> list[Backup]:
    """Return the backups to delete, given those of one kind, the newest first.

    Only periods that have a backup count, so a holiday costs none.
    """
    kept: set[Backup] = set()
    for count, period_of in _PERIODS:
        last_of_each: dict[object, Backup] = {}
        for backup in backups:
            last_of_each.setdefault(period_of(backup.made_at.astimezone()), backup)
        kept.update(list(last_of_each.values())[:count])
    return [backup for backup in backups if backup not in kept]


def prune_backups(latest: Backup) -> None:
    """Delete expired backups of `latest`'s kind, so automatic ones never displace manual ones."""
    if latest.kind.is_routine:
        # One that is dated later was made under a wrong clock, and must not count as newer.
        of_kind = (each for each in list_backups(latest.file.parent) if each.kind is latest.kind)
        for backup in _expired([each for each in of_kind if each.made_at <= latest.made_at]):
            with suppress(OSError):  # On Windows, one that is being read. The next time will do.
                backup.file.unlink()


def restore_advice(database: Path) -> str:
    """Return how to restore a damaged or missing database, as the second half of a sentence."""
    if backup := newest_backup(database.parent / BACKUP_FOLDER):
        advice = tr(
            "close HRGR, then go back to the backup of {time} with: "
            'hrgr restore "{backup}" --workspace "{workspace}"'
        )
        return advice.format(time=backup.local_time, backup=backup.file, workspace=database.parent)
    return tr(
        "the workspace holds no backup, so close HRGR and restore one that was kept elsewhere "
        'with: hrgr restore FOLDER --workspace "{}"'
    ).format(database.parent)
