"""`hrgr audit`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from hrgr_app.cli.options import JsonLinesOption, WorkspaceOption
from hrgr_app.cli.printing import printable

if TYPE_CHECKING:
    from hrgr_db.audit import AuditEntry


def audit(
    study: Annotated[
        str | None,
        typer.Option("--study", metavar="STUDY", help="Only this one, as `hrgr list` prints it."),
    ] = None,
    as_json: JsonLinesOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """List the audit trail, the oldest entry first. `hrgr check` verifies it."""
    from heapq import merge

    from hrgr_app.services.audit import audit_trail
    from hrgr_app.services.study_lookup import studies_named
    from hrgr_app.services.workspace import existing_workspace

    with existing_workspace(workspace) as opened:
        if study is None:
            trails = [audit_trail(opened)]
        else:
            named = studies_named(opened, study, with_removed=True)
            trails = [audit_trail(opened, each.id) for each in named]
        for entry in merge(*trails, key=lambda entry: entry.id):
            print(_json_line(entry) if as_json else _plain_line(entry))


def _json_line(entry: "AuditEntry") -> str:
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


def _plain_line(entry: "AuditEntry") -> str:
    what = " ".join(filter(None, (entry.study_uid, entry.detail, entry.reason)))
    when = f"{entry.at.astimezone():%Y-%m-%d %H:%M:%S %z}"
    line = f"{entry.id:6} {when} {entry.act:18} {entry.who:22} {entry.station:12} {what}"
    return printable(line.rstrip())
