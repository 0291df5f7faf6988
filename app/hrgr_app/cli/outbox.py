"""`hrgr outbox`: signed reports on their way to a PACS or a RIS."""

import json
from typing import Annotated

import typer

from hrgr_app.cli.export import load_pdf_writer
from hrgr_app.cli.options import (
    JsonLinesOption,
    MatchOption,
    StudyArgument,
    WorkspaceOption,
    command_group,
)
from hrgr_app.cli.output import print_err, printable
from hrgr_app.cli.sign_in import signed_in
from hrgr_app.services.pacs.nodes import remote_nodes
from hrgr_app.services.pacs.outbox import (
    outbox_entries,
    queue_signed_report,
    retry_entries,
    withdraw_entries,
)
from hrgr_app.services.pacs.sending import send_due
from hrgr_app.services.study_lookup import find_study
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.interop.network.transport import Cancellation
from hrgr_core.translation import Message
from hrgr_db.outbox import UNSENT, OutboxEntry
from hrgr_db.records import DeliveryState

outbox_app = command_group("List, send and withdraw outgoing reports.")
_Entries = Annotated[list[int], typer.Argument(metavar="ENTRY...", help="Numbers from the list.")]


@outbox_app.command("list")
def list_(as_json: JsonLinesOption = False, workspace: WorkspaceOption = None) -> None:
    """List every unsent entry, and then the latest of the others."""
    with signed_in(Workspace(workspace)) as opened:
        for entry in outbox_entries(opened):
            print(_json_line(entry) if as_json else _plain_line(entry))


@outbox_app.command()
def send(workspace: WorkspaceOption = None) -> None:
    """Try what waits, at once. Exits 1 if anything is left unsent."""
    with Workspace(workspace) as opened:
        needs_pdf = any(node.takes_reports and node.takes_pdf for node in remote_nodes(opened))
        pdf_writer = load_pdf_writer() if needs_pdf else None
        retry_entries(
            opened, [e.id for e in outbox_entries(opened) if e.state is DeliveryState.WAITING]
        )
        sent = send_due(opened, Cancellation(), pdf_writer)
        left = [entry for entry in outbox_entries(opened) if entry.state in UNSENT]
    for entry in left:
        print_err(_plain_line(entry, names_patient=False))  # A scheduler would put this in its log.
    print(f"Sent: {sent}. Not sent: {len(left)}.")
    if left:
        raise typer.Exit(1)


@outbox_app.command()
def retry(
    entries: _Entries,
    identity_checked: Annotated[
        bool, typer.Option("--identity-checked", help="Release held ones: the patient is right.")
    ] = False,
    patient_id: Annotated[
        str | None, typer.Option(metavar="ID", help="Release them only if they are this patient's.")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Put refused entries back in line."""
    with signed_in(Workspace(workspace)) as opened:
        count = retry_entries(
            opened, entries, identity_checked=identity_checked, patient_id=patient_id
        )
        for entry in outbox_entries(opened) if identity_checked else ():
            if entry.id in entries and entry.is_released:
                print_err(printable(f"Entry {entry.id} goes as the report of {_patient(entry)}."))
    print(f"In line: {count}.")
    if count < len(set(entries)):
        raise HrgrError("The others are sent, withdrawn or unknown, or need --identity-checked.")


@outbox_app.command()
def withdraw(entries: _Entries, workspace: WorkspaceOption = None) -> None:
    """Give up on unsent entries."""
    with signed_in(Workspace(workspace)) as opened:
        withdraw_entries(opened, entries)
    print(f"Withdrawn: {len(set(entries))}.")


@outbox_app.command()
def add(study: StudyArgument, match: MatchOption = None, workspace: WorkspaceOption = None) -> None:
    """Enter a report that was signed before sending was switched on, or was withdrawn."""
    with signed_in(Workspace(workspace)) as opened:
        print(f"New entries: {queue_signed_report(opened, find_study(opened, study, match).id)}.")


def _json_line(entry: "OutboxEntry") -> str:
    fields = {
        "entry": entry.id,
        "study": entry.study.exam.uid,
        "patient_id": entry.study.patient.identity.patient_id,
        "patient_name": entry.study.patient.identity.name,
        "accession": entry.study.exam.accession,
        "version": entry.version,
        "to": entry.node.name,
        "state": entry.state,
        "attempts": entry.attempts,
        "failure": str(Message.decode(entry.failure)),
        "queued_at": entry.queued_at.isoformat(timespec="seconds"),
        "sent_at": entry.sent_at and entry.sent_at.isoformat(timespec="seconds"),
    }
    return json.dumps(fields, ensure_ascii=False)


def _plain_line(entry: "OutboxEntry", *, names_patient: bool = True) -> str:
    whose = f", {_patient(entry)}" if names_patient else ""
    line = (
        f"{entry.id:5} {entry.state:9} {entry.node.name:12} "
        f"{entry.study.exam.uid} version {entry.version}{whose}. {Message.decode(entry.failure)}"
    )
    return printable(line).rstrip()


def _patient(entry: "OutboxEntry") -> str:
    who = entry.study.patient.identity
    return f"{who.name or 'an unnamed patient'} (ID {who.patient_id or '-'})"
