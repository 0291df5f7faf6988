"""`hrgr pacs`: finding, retrieving and receiving studies. `connections` has the set-up verbs."""

import json
import signal
import sys
from contextlib import suppress
from datetime import datetime
from enum import StrEnum
from threading import Event
from time import monotonic
from typing import TYPE_CHECKING, Annotated

import typer

from hrgr_app.cli.options import JsonLinesOption, WorkspaceOption, command_group, open_workspace
from hrgr_app.cli.printing import printable, tell
from hrgr_core.errors import HrgrError

if TYPE_CHECKING:
    from hrgr_app.services.pacs.retrieval import RetrieveResult
    from hrgr_app.services.workspace import Workspace
    from hrgr_core.interop.network.dimse import StudyMatch
    from hrgr_core.interop.network.nodes import RemoteNode

pacs_app = command_group("Find, retrieve and receive studies.")
_PacsOption = Annotated[
    str | None, typer.Option("--pacs", metavar="NAME", help="Which one, if there are several.")
]
_DAY = ["%Y-%m-%d"]
_BACKUP_EVERY_SECONDS = 30 * 60
_LOOK_EVERY_SECONDS = 3


class Key(StrEnum):
    NAME = "name"
    ID = "id"
    ACCESSION = "accession"


@pacs_app.command()
def find(
    context: typer.Context,
    by: Annotated[
        Key | None,
        typer.Option(help="What to look for. Its value is read from standard input."),
    ] = None,
    since: Annotated[datetime | None, typer.Option(formats=_DAY, help="The first day.")] = None,
    until: Annotated[datetime | None, typer.Option(formats=_DAY, help="The last day.")] = None,
    every_modality: Annotated[bool, typer.Option("--all", help="Not only X-rays.")] = False,
    as_json: JsonLinesOption = False,
    pacs: _PacsOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """List a PACS's studies, the newest first."""
    from hrgr_app.services.pacs.retrieval import search_pacs
    from hrgr_core.interop.network.dimse import StudyQuery
    from hrgr_core.interop.network.transport import Cancellation

    value = _read_value(by) if by else ""
    search = StudyQuery(
        name=value if by is Key.NAME else "",
        patient_id=value if by is Key.ID else "",
        accession=value if by is Key.ACCESSION else "",
        since=since.date() if since else None,
        until=until.date() if until else None,
        radiographs_only=not every_modality,
    )
    with open_workspace(context, workspace) as opened:
        result = search_pacs(opened, _archive(opened, pacs), search, Cancellation())
    for study in result.studies:
        print(_json_line(study) if as_json else _plain_line(study))
    if result.is_cut_short:
        tell("Warning: there are more studies than these; narrow the search.")


@pacs_app.command()
def retrieve(
    context: typer.Context,
    uids: Annotated[list[str], typer.Argument(metavar="STUDY...", help="Study Instance UIDs.")],
    priors: Annotated[
        bool, typer.Option("--priors", help="With the latest earlier X-rays.")
    ] = False,
    pacs: _PacsOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Bring studies from a PACS onto the worklist."""
    from hrgr_app.cli.progress_bar import progress_bar
    from hrgr_app.services.pacs.receiving import move_destination
    from hrgr_app.services.pacs.retrieval import retrieve_priors, retrieve_studies
    from hrgr_core.interop.network.transport import Cancellation

    earlier: list[RetrieveResult] = []
    with (
        open_workspace(context, workspace) as opened,
        move_destination(opened, _warn),
        progress_bar() as on_progress,
    ):
        peer, cancellation = _archive(opened, pacs), Cancellation()
        fetched = retrieve_studies(opened, peer, uids, cancellation, on_progress)
        for study_id in fetched.studies if priors else ():
            try:
                earlier.append(retrieve_priors(opened, study_id, cancellation, on_progress))
            except HrgrError as error:
                fetched.add_problem(str(error))
    problems = [problem for each in (fetched, *earlier) for problem in each.problems]
    for problem in problems:
        _warn(problem)
    print(f"Studies: {len(fetched.studies)}. Priors: {sum(len(e.studies) for e in earlier)}.")
    if problems:
        raise typer.Exit(1)


@pacs_app.command()
def receive(context: typer.Context, workspace: WorkspaceOption = None) -> None:
    """Run this station's receiver without a window, until it is interrupted."""
    from hrgr_app.cli.backup import back_up_in_passing
    from hrgr_app.services.pacs.receiving import ReceiverController
    from hrgr_db.errors import DatabaseUnreachableError

    stop = Event()
    with open_workspace(context, workspace) as opened:
        reception = ReceiverController(opened, _warn)
        try:
            reception.follow_settings()
            if (station := reception.listening_as) is None:
                raise HrgrError("The receiver is switched off; see `hrgr connections station -h`.")
            for request in (signal.SIGINT, signal.SIGTERM):
                signal.signal(request, lambda *_: stop.set())
            where = f"{station.ae_title} at {station.address}, port {station.port}"
            print(f"Receiving as {where}.", flush=True)
            next_backup = monotonic() + _BACKUP_EVERY_SECONDS
            while reception.listening_as and not stop.wait(_LOOK_EVERY_SECONDS):
                # It goes on listening while the database is away, and refuses what it cannot store.
                with suppress(DatabaseUnreachableError):
                    reception.follow_settings()
                if monotonic() > next_backup:
                    back_up_in_passing(opened, stop.is_set)
                    next_backup = monotonic() + _BACKUP_EVERY_SECONDS
        finally:
            reception.close()


def _warn(problem: str) -> None:
    tell(printable(problem))


def _read_value(key: Key) -> str:
    """Not an argument, which other users of the computer can see and the shell remembers."""
    if sys.stdin.isatty():
        print(f"Search for this {key}: ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
    else:
        try:
            line = sys.stdin.buffer.readline().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise HrgrError("Standard input is not UTF-8 text.") from None
    if not line.strip():
        raise HrgrError(f"No {key} was given on standard input.")
    return line.strip()


def _archive(workspace: "Workspace", name: str | None) -> "RemoteNode":
    from hrgr_app.services.pacs.nodes import remote_nodes
    from hrgr_core.interop.network.nodes import NodeKind

    known = remote_nodes(workspace, NodeKind.PACS)
    if not known:
        raise HrgrError("No PACS is set up; see `hrgr connections set -h`.")
    chosen = [peer for peer in known if name is None or peer.name.casefold() == name.casefold()]
    if len(chosen) != 1:
        raise HrgrError(f"Name one with --pacs: {', '.join(peer.name for peer in known)}.")
    return chosen[0]


def _json_line(study: "StudyMatch") -> str:
    fields = {
        "study": study.uid,
        "patient_id": study.patient_id,
        "issuer": study.issuer,
        "patient_name": study.name,
        "birth_date": study.birth_date,
        "accession": study.accession,
        "date": study.performed_on,
        "time": study.performed_at,
        "modalities": study.modalities,
        "description": study.description,
    }
    return json.dumps(fields, ensure_ascii=False, default=str)


def _plain_line(study: "StudyMatch") -> str:
    return printable(
        f"{study.performed or '-':16} {study.patient_id or '-':14} {study.name or '-':28} "
        f"{'+'.join(study.modalities) or '-':8} {study.uid}"
    )
