"""`hrgr backup`, `restore`, `check` and `audit`: keeping a workspace safe and verifying it."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from heapq import merge
from pathlib import Path
from typing import Annotated

import typer

from hrgr_app.cli.options import JsonLinesOption, JsonOption, WorkspaceOption
from hrgr_app.cli.output import print_err, printable, progress_bar
from hrgr_app.cli.sign_in import signed_in
from hrgr_app.services.audit import audit_trail, readers_named
from hrgr_app.services.backup import back_up, back_up_if_due, copy_workspace
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.integrity import check_workspace
from hrgr_app.services.restore import (
    RestoreResult,
    backups_folder,
    needs_administrator,
    restore_workspace,
)
from hrgr_app.services.study_lookup import studies_named
from hrgr_app.services.workspace import Workspace, existing_workspace, stored_files_folder
from hrgr_core.errors import HrgrError
from hrgr_db.audit import AuditAction, AuditEntry, AuditFilter
from hrgr_db.backup_catalogue import Backup, list_backups
from hrgr_db.backups import BackupCancelledError

_DAY = ["%Y-%m-%d"]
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
    if lists:
        _list_backups(destination, workspace, as_json)
        return
    with existing_workspace(workspace) as opened:
        if destination is None:
            made, lacking = back_up(opened), []
            print_err("The database is backed up. `hrgr backup DIR` copies images and models too.")
        else:
            with progress_bar() as on_progress:
                copied = copy_workspace(opened, destination, on_progress)
            made, lacking = copied.backup, copied.missing
            print_err(f"Copied to {copied.folder}. New images and models: {copied.new_files:,}.")
            destination = copied.folder
    print(_backup_json(made) if as_json else destination or made.file)
    _exit_if_missing(lacking)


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
    by = None
    if needs_administrator(workspace):
        with signed_in(existing_workspace(workspace)) as opened:
            by = opened.reader
    with progress_bar() as on_progress:
        done = restore_workspace(source, workspace, on_progress, by)
    print(f"Restored {done.backup} into {done.folder}.")
    print(f"Studies: {done.studies:,}. Signed reports: {done.signed_reports:,}.")
    _print_set_aside(done)
    _print_names("A move, removal or rejection since the backup was kept:", done.corrected)
    _print_names(
        "A correction may be lost, since this record of it is damaged:",
        [str(file) for file in done.unreadable_corrections],
    )
    if done.stopped_deliveries:
        print_err(
            f"Stopped in the outbox, as they may have been sent since: {done.stopped_deliveries:,}."
            " See `hrgr outbox list`, then retry or withdraw each."
        )
    _exit_if_missing(done.missing)
    if done.unreadable_corrections:
        raise typer.Exit(1)


def check(
    as_json: JsonOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Check the database, the images, the models and the audit trail, and change nothing.

    It exits 1 if there is a fault, and says what to do about each.
    """
    with progress_bar() as on_progress:
        checked = check_workspace(workspace, on_progress)
    if as_json:
        print(json.dumps({"clean": not checked.faults, **asdict(checked)}, ensure_ascii=False))
    else:
        for fault in checked.faults:
            print(printable(f"{fault.area}: {fault.problem} {fault.advice}"))
        counts = (f"{n.replace('_', ' ').capitalize()}: {c:,}." for n, c in checked.counts.items())
        print(f"Faults: {len(checked.faults):,}." if checked.faults else "All is well.", *counts)
        if checked.audit_head:
            print(f"The audit trail ends at {checked.audit_head}")
    if checked.faults:
        raise typer.Exit(1)


def audit(
    study: Annotated[
        str | None,
        typer.Option("--study", metavar="STUDY", help="Only this one, as `hrgr list` prints it."),
    ] = None,
    reader: Annotated[str | None, typer.Option(metavar="NAME", help="Only this user's.")] = None,
    since: Annotated[
        datetime | None, typer.Option(formats=_DAY, metavar="YYYY-MM-DD", help="The first day.")
    ] = None,
    until: Annotated[
        datetime | None, typer.Option(formats=_DAY, metavar="YYYY-MM-DD", help="The last day.")
    ] = None,
    overridden: Annotated[
        bool, typer.Option("--overridden", help="Only the checks that a signer overrode.")
    ] = False,
    as_json: JsonLinesOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """List the audit trail, the oldest entry first. `hrgr check` verifies it."""
    if since and until and since > until:
        raise HrgrError("The day of --since is after that of --until.")
    with signed_in(existing_workspace(workspace)) as opened:
        only = AuditFilter(
            reader_ids=() if reader is None else readers_named(opened, reader),
            first_day=since.date() if since else None,
            last_day=until.date() if until else None,
            acts=(AuditAction.ACKNOWLEDGED,) if overridden else (),
        )
        if study is None:
            trails = [audit_trail(opened, only=only)]
        else:
            named = studies_named(opened, study, with_removed=True)
            trails = [audit_trail(opened, each.id, only) for each in named]
        for entry in merge(*trails, key=lambda entry: entry.id):
            print(_audit_json(entry) if as_json else _audit_text(entry))


def automatic_backup(
    workspace: "Workspace", is_stopped: Callable[[], bool] = lambda: False
) -> None:
    """Back up if a backup is due, after a command that added data. A failure is only a warning."""
    try:
        with suppress(BackupCancelledError):
            back_up_if_due(workspace, is_stopped)
    except (HrgrError, OSError) as error:
        print_err(f"Warning: the automatic backup failed. {describe_failure(error)}")


def _list_backups(destination: Path | None, workspace: Path | None, as_json: bool) -> None:
    root = destination.resolve() if destination else stored_files_folder(workspace)
    if not (backups := list_backups(backups_folder(root))):
        print_err(f"There is no backup in {root}.")
    for each in backups:
        print(_backup_json(each) if as_json else f"{each.local_time}  {each.kind:14}  {each.file}")


def _backup_json(made: "Backup") -> str:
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
    _print_names(
        "A signed text, which may have been sent, is set aside:", later.signed + later.addenda
    )


def _exit_if_missing(paths: list[str]) -> None:
    if paths:
        _print_names("Missing or damaged:", paths)
        print_err(f"Images and models left out: {len(paths):,}. `hrgr check` says what to do.")
        raise typer.Exit(1)


def _print_names(lead: str, names: list[str]) -> None:
    for name in names[:_MOST_NAMED]:
        print_err(f"{lead} {name if name.isprintable() else ascii(name)}")
    if len(names) > _MOST_NAMED:
        print_err(f"And {len(names) - _MOST_NAMED:,} more.")


def _audit_json(entry: "AuditEntry") -> str:
    fields = {
        "entry": entry.id,
        "at": entry.at.isoformat(timespec="microseconds"),
        "act": entry.act,
        "reader": entry.reader,
        "account": entry.account,
        "station": entry.station,
        "study": entry.study_uid,
        "detail": entry.detail,
        "reason": entry.reason,
        "hash": entry.hash,
    }
    return json.dumps(fields, ensure_ascii=False)


def _audit_text(entry: "AuditEntry") -> str:
    what = " ".join(filter(None, (entry.study_uid, entry.detail, entry.reason)))
    when = f"{entry.at.astimezone():%Y-%m-%d %H:%M:%S %z}"
    line = f"{entry.id:6} {when} {entry.act:18} {entry.who:22} {entry.station:12} {what}"
    return printable(line.rstrip())
