"""The checks of a workspace. They never open it, since that would create or migrate it."""

import shutil
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

from hrgr_app.services.doctor.results import CheckResult, failed, ok, warning
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.network_drives import is_on_network
from hrgr_app.services.shared_folder import follow_link, read_link
from hrgr_app.services.workspace import (
    DATABASE_NAME,
    check_can_create,
    has_traces_of_database,
    workspace_folder,
)
from hrgr_core.errors import HrgrError
from hrgr_core.this_computer import may_write_in
from hrgr_db import backup_catalogue, migrations
from hrgr_db.sqlite_files import SchemaProbe, is_blank, probe_schema
from hrgr_resources import STARTER_MODEL

_LOW_FREE_BYTES = 2 * 10**9
_MIN_FREE_BYTES = 10**7


def check_workspace(chosen: Path | None) -> tuple[list[CheckResult], Path]:
    """Return the results, and the active model's folder, or the starter's if that is unknown."""
    results: list[CheckResult] = []
    model = STARTER_MODEL
    try:
        folder = workspace_folder(chosen)
        if link := read_link(folder):
            folder = follow_link(link, folder)[0]
            results += _check_shared(folder)
        elif is_blank(folder / DATABASE_NAME):
            results += [_check_new(folder), *_check_network(folder)]
        else:
            results += [ok("workspace", str(folder)), *_check_network(folder)]
            schema = probe_schema(folder / DATABASE_NAME)
            results += [_check_format(schema), _check_privacy(folder), _check_backup(folder)]
            model = folder / schema.model_path if schema.model_path else model
        results.append(_check_free_space(folder))
    except (HrgrError, OSError) as error:
        results.append(failed("workspace", describe_failure(error)))
    return results, model


def _check_shared(folder: Path) -> Iterator[CheckResult]:
    yield ok("workspace", f"{folder}, shared through PostgreSQL")
    note = "The server is not called, so the starter is tried in place of the active model"
    yield warning("format", note, "`hrgr stations status` calls it.")


def _check_new(folder: Path) -> CheckResult:
    if has_traces_of_database(folder):
        return failed("workspace", f"{folder} has lost its database", "Run `hrgr restore`.")
    check_can_create(folder)
    return ok("workspace", f"{folder} holds nothing yet; the first start sets it up")


def _check_network(folder: Path) -> Iterator[CheckResult]:
    if is_on_network(folder):
        remedy = "Keep it on this computer's own disk, or use `hrgr stations move`."
        yield warning("disk", "On a network share, where the database can be damaged", remedy)
    else:
        yield ok("disk", "Not a network share")


def _check_format(schema: SchemaProbe) -> CheckResult:
    found, current = schema.revision or "0", migrations.HEAD
    if found == current:
        return ok("format", f"{found}, the current one")
    if found == migrations.MOVED:
        return ok("format", "Moved to PostgreSQL, which the next start follows")
    if found.isdigit() and found < current:
        return ok("format", f"{found}; the next start backs it up and brings it to {current}")
    return failed("format", f"{found}, from a newer version of HRGR", "Update HRGR.")


def _check_privacy(folder: Path) -> CheckResult:
    if sys.platform == "win32":  # Its permissions are lists, which a file's mode does not show.
        if folder.is_relative_to(Path.home()):
            return ok("privacy", "Inside your profile, which Windows closes to other users")
        return warning("privacy", "Outside your profile", "Check its permissions, under Security.")
    parts = (
        folder / name
        for name in (DATABASE_NAME, "images", "models", backup_catalogue.BACKUP_FOLDER)
    )
    if _is_open_to_others(folder) and any(
        part.exists() and _is_open_to_others(part) for part in parts
    ):
        return warning("privacy", "Other users can read it", f'Run: chmod 700 "{folder}"')
    return ok("privacy", "Only its owner can read it")


def _is_open_to_others(path: Path) -> bool:
    return bool(path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO))


def _check_backup(folder: Path) -> CheckResult:
    if backup := backup_catalogue.newest_backup(folder / backup_catalogue.BACKUP_FOLDER):
        return ok("backup", f"{backup.local_time}, {backup.kind}")
    return warning("backup", "None yet", "`hrgr backup` makes one.")


def _check_free_space(folder: Path) -> CheckResult:
    nearest = next((each for each in (folder, *folder.parents) if each.exists()), None)
    if not (nearest and nearest.is_dir() and may_write_in(nearest)):
        remedy = "Check that it is a folder, on a connected disk, that you may write to."
        return failed("disk", f"Nothing can be written in {nearest or folder}", remedy)
    free = shutil.disk_usage(nearest).free
    if free < _LOW_FREE_BYTES:
        level = failed if free < _MIN_FREE_BYTES else warning
        return level("disk", f"Only {free // 10**6} MB free", "Make room on this disk.")
    return ok("disk", f"{free // 10**9} GB free")
