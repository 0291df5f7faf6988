"""`hrgr backup` and `hrgr restore`."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hrgr_app.cli.options import WorkspaceOption
from hrgr_app.cli.printing import tell
from hrgr_app.services.failures import describe_failure
from hrgr_core.errors import HrgrError

if TYPE_CHECKING:
    from hrgr_app.services.restore import RestoreResult
    from hrgr_app.services.workspace import Workspace
    from hrgr_db.backup.catalogue import Backup

_MOST_NAMED = 20


def backup(
    destination: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="For a complete copy, with the images and models."),
    ] = None,
    lists: Annotated[bool, typer.Option("--list", help="Only list the backups there.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a backup.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Back up the database, or copy the whole workspace to DIR, and print what to restore.

    It is safe while the workspace is in use. Another backup to the same DIR adds only what is new.
    """
    from hrgr_app.cli.progress_bar import progress_bar
    from hrgr_app.services.backup import back_up, copy_workspace
    from hrgr_app.services.workspace import existing_workspace

    if lists:
        _list(destination, workspace, as_json)
        return
    with existing_workspace(workspace) as opened:
        if destination is None:
            made, lacking = back_up(opened), []
            tell("The database is backed up. `hrgr backup DIR` copies images and models too.")
        else:
            with progress_bar() as on_progress:
                copied = copy_workspace(opened, destination, on_progress)
            made, lacking = copied.backup, copied.lacking
            tell(f"Copied to {copied.folder}. New images and models: {copied.new_files:,}.")
            destination = copied.folder
    print(_json_line(made) if as_json else destination or made.file)
    _end_if_lacking(lacking)


def restore(
    source: Annotated[
        Path | None,
        typer.Argument(
            metavar="[BACKUP]",
            help="A backup's file, or the folder of a complete copy.",
            show_default="the workspace's newest backup",
        ),
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Put a backup in the workspace's place, keeping what it replaces.

    The workspace may be damaged, deleted or new, but not open.
    """
    from hrgr_app.cli.progress_bar import progress_bar
    from hrgr_app.services import restore as restoring

    with progress_bar() as on_progress:
        done = restoring.restore_workspace(source, workspace, on_progress)
    print(f"Restored {done.backup} into {done.folder}.")
    print(f"Studies: {done.studies:,}. Signed reports: {done.signed_reports:,}.")
    _print_set_aside(done)
    _name_some("A move, removal or rejection since the backup was kept:", done.corrected)
    _name_some(
        "A correction may be lost, since this record of it is damaged:",
        [str(file) for file in done.unreadable_corrections],
    )
    if done.stopped_deliveries:
        tell(
            f"Stopped in the outbox, as they may have been sent since: {done.stopped_deliveries:,}."
            " See `hrgr outbox list`, then retry or withdraw each."
        )
    _end_if_lacking(done.lacking)
    if done.unreadable_corrections:
        raise typer.Exit(1)


def back_up_in_passing(
    workspace: "Workspace", is_stopped: Callable[[], bool] = lambda: False
) -> None:
    """If one is due, for a command that has added to the workspace. A failure is only a warning."""
    from hrgr_app.services.backup import back_up_if_due
    from hrgr_db.backup.create import BackupCancelledError

    try:
        with suppress(BackupCancelledError):
            back_up_if_due(workspace, is_stopped)
    except (HrgrError, OSError) as error:
        tell(f"Warning: the automatic backup failed. {describe_failure(error)}")


def _list(destination: Path | None, workspace: Path | None, as_json: bool) -> None:
    from hrgr_app.services.restore import backups_folder
    from hrgr_app.services.workspace import stored_files_folder
    from hrgr_db.backup.catalogue import list_backups

    root = destination.resolve() if destination else stored_files_folder(workspace)
    if not (backups := list_backups(backups_folder(root))):
        tell(f"There is no backup in {root}.")
    for each in backups:
        print(_json_line(each) if as_json else f"{each.local_time}  {each.kind:14}  {each.file}")


def _json_line(made: "Backup") -> str:
    fields = {"backup": str(made.file), "made_at": made.made_at.isoformat(), "kind": made.kind}
    return json.dumps(fields | {"bytes": made.file.stat().st_size}, ensure_ascii=False)


def _print_set_aside(done: "RestoreResult") -> None:
    if done.set_aside is None:
        print("No database was here. Reports that were signed since the backup are not restored.")
        return
    if done.set_aside.is_dir():
        print(f"The damaged database is kept in {done.set_aside}.")
    else:
        print(f'To undo this: hrgr restore "{done.set_aside}" --workspace "{done.folder}"')
    if (later := done.later_work) is None:
        print("Work since the backup could not be counted. It is not in the restored workspace.")
        return
    print(
        f"Set aside, as the backup lacks them: signed reports {len(later.signed):,}, "
        f"addenda {len(later.addenda):,}, unsigned texts {len(later.unsigned):,}, "
        f"studies {len(later.studies):,}."
    )
    _name_some(
        "A signed text, which may have been sent, is set aside:", later.signed + later.addenda
    )


def _end_if_lacking(paths: list[str]) -> None:
    if paths:
        _name_some("Missing or damaged:", paths)
        tell(f"Images and models left out: {len(paths):,}. `hrgr check` says what to do.")
        raise typer.Exit(1)


def _name_some(lead: str, names: list[str]) -> None:
    for name in names[:_MOST_NAMED]:
        tell(f"{lead} {name if name.isprintable() else ascii(name)}")
    if len(names) > _MOST_NAMED:
        tell(f"And {len(names) - _MOST_NAMED:,} more.")
