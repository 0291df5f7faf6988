"""`hrgr connections` and `hrgr pacs`: remote nodes, and finding and receiving studies."""

import json
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from threading import Event
from time import monotonic
from typing import Annotated, Any

import typer

from hrgr_app.cli.maintenance import automatic_backup
from hrgr_app.cli.options import JsonLinesOption, WorkspaceOption, command_group
from hrgr_app.cli.output import print_err, printable, progress_bar
from hrgr_app.cli.sign_in import read_secret, signed_in
from hrgr_app.services.pacs.nodes import (
    local_node,
    remote_node_named,
    remote_nodes,
    remove_remote_node,
    save_local_node,
    save_remote_node,
    sign_in_to_pacs,
    verify_remote_node,
)
from hrgr_app.services.pacs.receiving import ReceiverController, move_destination
from hrgr_app.services.pacs.retrieval import (
    RetrieveResult,
    retrieve_priors,
    retrieve_studies,
    search_pacs,
)
from hrgr_app.services.pacs.secrets import secret_of
from hrgr_app.services.terminal import has_terminal, piped_line
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.interop.network.nodes import (
    DEFAULT_PORTS,
    AllowedCaller,
    CharacterSet,
    LocalNode,
    Login,
    NodeKind,
    RemoteNode,
    RetrieveMethod,
)
from hrgr_core.interop.network.queries import StudyMatch, StudyQuery
from hrgr_core.interop.network.transport import Cancellation
from hrgr_db.errors import DatabaseUnreachableError

connections_app = command_group("Set up and test a PACS, a RIS and this station's receiver.")
pacs_app = command_group("Find, retrieve and receive studies.")
_Name = Annotated[str, typer.Argument(metavar="NAME", help="The connection's name.")]
_PacsOption = Annotated[
    str | None, typer.Option("--pacs", metavar="NAME", help="Which one, if there are several.")
]
_DAY = ["%Y-%m-%d"]
_BACKUP_EVERY_SECONDS = 30 * 60
_LOOK_EVERY_SECONDS = 3


class SearchKey(StrEnum):
    """The field in which `hrgr pacs find` searches."""

    NAME = "name"
    ID = "id"
    ACCESSION = "accession"


def _option(help_: str, *flags: str) -> Any:
    return typer.Option(*flags, help=help_, show_default=False)


@connections_app.command("list")
def list_(workspace: WorkspaceOption = None) -> None:
    """List the site's connections, and then this station."""
    with Workspace(workspace) as opened:
        for node in remote_nodes(opened):
            print(_describe_node(node))
        print(_describe_station(local_node(opened)))


@connections_app.command("set")
def set_(
    name: _Name,
    kind: Annotated[NodeKind | None, _option("For a new one; pacs by default.")] = None,
    host: Annotated[str | None, _option("Its host name or IP address.")] = None,
    port: Annotated[int | None, _option("By default 104, or 2575 for a RIS.")] = None,
    ae_title: Annotated[str | None, _option("The PACS's AE title.")] = None,
    tls: Annotated[bool | None, _option("Call it over TLS.")] = None,
    url: Annotated[
        str | None, _option("Use DICOMweb at this URL, in place of the four above; '' for DIMSE.")
    ] = None,
    login: Annotated[Login | None, _option("How to sign in to DICOMweb.")] = None,
    user: Annotated[str | None, _option("The user name, for signing in with a password.")] = None,
    retrieve_by: Annotated[
        RetrieveMethod | None, _option("C-GET, or C-MOVE to the receiver.")
    ] = None,
    search_in: Annotated[CharacterSet | None, _option("The character set of searches.")] = None,
    reports: Annotated[bool | None, _option("Send it the reports signed from now on.")] = None,
    preliminary: Annotated[bool | None, _option("Preliminary reports too.")] = None,
    pdf: Annotated[bool | None, _option("Also as an encapsulated PDF.")] = None,
    annotations: Annotated[bool | None, _option("With presentation states.")] = None,
    unchecked: Annotated[
        bool | None, _option("Send reports even if this PACS does not say whose study it is.")
    ] = None,
    send_in: Annotated[CharacterSet | None, _option("The character set of a RIS.")] = None,
    application: Annotated[str | None, _option("The RIS's receiving application.")] = None,
    facility: Annotated[str | None, _option("The RIS's receiving facility.")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Add a PACS or a RIS for every station, or change what is given of one."""
    changes = _given(
        host=host,
        port=port,
        ae_title=ae_title,
        uses_tls=tls,
        login=login or (Login.PASSWORD if user else None),
        user=user,
        retrieval=retrieve_by,
        query_characters=search_in,
        takes_reports=reports,
        takes_preliminary=preliminary,
        takes_pdf=pdf,
        takes_annotations=annotations,
        sends_unchecked=unchecked,
        message_characters=send_in,
        application=application,
        facility=facility,
    )
    with signed_in(Workspace(workspace)) as opened:
        old = next((n for n in remote_nodes(opened) if n.name.casefold() == name.casefold()), None)
        if old and kind not in (None, old.kind):
            raise HrgrError(f"{old.name} is a {old.kind.upper()}; give the new one another name.")
        kind = kind or NodeKind.PACS
        node = old or RemoteNode(name=name, kind=kind, host="", port=DEFAULT_PORTS[kind])
        if url:
            node = node.at_url(url)
        elif url is not None and node.uses_dicomweb:
            node = replace(node, uses_dicomweb=False, port=DEFAULT_PORTS[kind])
        node = replace(node, **changes)
        if (login or user) and not node.uses_dicomweb:
            raise HrgrError("Only a DICOMweb connection signs in; give its --url.")
        if node.uses_dicomweb and (ae_title or retrieve_by or search_in):
            raise HrgrError(
                "DICOMweb has no --ae-title, --retrieve-by or --search-in; give --url '' for DIMSE."
            )
        save_remote_node(opened, node, replacing=old.name if old else None)
    print(_describe_node(node))
    if node.needs_secret and not secret_of(node):
        _warn(f'At each station, enter its {node.login}: hrgr connections password "{node.name}"')


@connections_app.command()
def password(name: _Name, workspace: WorkspaceOption = None) -> None:
    """Check a DICOMweb connection's password or token, and keep it in the system's keyring.

    It is asked for, or read from standard input.
    """
    with Workspace(workspace) as opened:
        node = remote_node_named(opened, name)
        if not node.needs_secret:
            raise HrgrError(f"{node.name} does not sign in; see `hrgr connections set -h`.")
        secret = read_secret(f"{node.name} needs a {node.login}.") or ""
        if warning := sign_in_to_pacs(opened, node, secret, Cancellation()):
            raise HrgrError(warning)
    print(f"The {node.login} is in the keyring.")


@connections_app.command()
def remove(name: _Name, workspace: WorkspaceOption = None) -> None:
    """Remove a connection for which no report waits."""
    with signed_in(Workspace(workspace)) as opened:
        remove_remote_node(opened, name)
    print(f"{name} is removed.")


@connections_app.command()
def echo(name: _Name, workspace: WorkspaceOption = None) -> None:
    """Test that a PACS answers, or open a connection to a RIS."""
    with Workspace(workspace) as opened:
        print(verify_remote_node(opened, remote_node_named(opened, name), Cancellation()))


@connections_app.command()
def station(
    ae_title: Annotated[str | None, _option("This station's AE title; HRGR by default.")] = None,
    receive: Annotated[bool | None, _option("Switch the receiver on or off.")] = None,
    listen_at: Annotated[str | None, _option("An address; 127.0.0.1 by default.")] = None,
    port: Annotated[int | None, _option("11112 by default.")] = None,
    callers: Annotated[
        list[str] | None,
        _option("TITLE or TITLE@IP, once for each; replaces the list.", "--caller"),
    ] = None,
    tls: Annotated[bool | None, _option("Receive only over TLS.")] = None,
    certificate: Annotated[str | None, _option("This station's, a PEM file; '' for none.")] = None,
    private_key: Annotated[str | None, _option("Its key, unless that file holds it.")] = None,
    authority: Annotated[str | None, _option("The certificates to trust, a PEM file.")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Change what is given of this station's title, receiver and certificates."""
    files = _given(certificate=certificate, private_key=private_key, authority=authority)
    changes = _given(
        ae_title=ae_title,
        receives=receive,
        address=listen_at,
        port=port,
        callers=tuple(map(AllowedCaller.parse, callers)) if callers else None,
        receives_over_tls=tls,
        **{key: name and str(Path(name).expanduser().absolute()) for key, name in files.items()},
    )
    with signed_in(Workspace(workspace)) as opened:
        changed = replace(local_node(opened), **changes)
        save_local_node(opened, changed)
    print(_describe_station(changed))


@pacs_app.command()
def find(
    by: Annotated[
        SearchKey | None,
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
    value = _read_value(by) if by else ""
    search = StudyQuery(
        name=value if by is SearchKey.NAME else "",
        patient_id=value if by is SearchKey.ID else "",
        accession=value if by is SearchKey.ACCESSION else "",
        since=since.date() if since else None,
        until=until.date() if until else None,
        radiographs_only=not every_modality,
    )
    with signed_in(Workspace(workspace)) as opened:
        result = search_pacs(opened, _chosen_pacs(opened, pacs), search, Cancellation())
    for study in result.studies:
        print(_json_line(study) if as_json else _plain_line(study))
    if result.is_cut_short:
        print_err("Warning: there are more studies than these; narrow the search.")


@pacs_app.command()
def retrieve(
    uids: Annotated[list[str], typer.Argument(metavar="STUDY...", help="Study Instance UIDs.")],
    priors: Annotated[
        bool, typer.Option("--priors", help="With the latest earlier X-rays.")
    ] = False,
    pacs: _PacsOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Bring studies from a PACS onto the worklist."""
    earlier: list[RetrieveResult] = []
    with (
        signed_in(Workspace(workspace)) as opened,
        move_destination(opened, _warn),
        progress_bar() as on_progress,
    ):
        node, cancellation = _chosen_pacs(opened, pacs), Cancellation()
        fetched = retrieve_studies(opened, node, uids, cancellation, on_progress)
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
def receive(workspace: WorkspaceOption = None) -> None:
    """Run this station's receiver without a window, until it is interrupted."""
    stop = Event()
    with Workspace(workspace) as opened:
        receiver = ReceiverController(opened, _warn)
        try:
            receiver.follow_settings()
            if (station := receiver.listening_as) is None:
                raise HrgrError("The receiver is switched off; see `hrgr connections station -h`.")
            for request in (signal.SIGINT, signal.SIGTERM):
                signal.signal(request, lambda *_: stop.set())
            where = f"{station.ae_title} at {station.address}, port {station.port}"
            print(f"Receiving as {where}.", flush=True)
            next_backup = monotonic() + _BACKUP_EVERY_SECONDS
            while receiver.listening_as and not stop.wait(_LOOK_EVERY_SECONDS):
                # It goes on listening while the database is away, and refuses what it cannot store.
                with suppress(DatabaseUnreachableError):
                    receiver.follow_settings()
                if monotonic() > next_backup:
                    automatic_backup(opened, stop.is_set)
                    next_backup = monotonic() + _BACKUP_EVERY_SECONDS
        finally:
            receiver.close()


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _describe_node(node: RemoteNode) -> str:
    reports = "takes reports" if node.takes_reports else "takes no reports"
    if node.takes_reports and node.takes_preliminary:
        reports += ", preliminary ones too"
    unchecked = "; reports go unchecked if it answers no search" if node.sends_unchecked else ""
    who = f"as {node.user}" if node.login is Login.PASSWORD else "with a token"
    address = f"{node.address}, {who}" if node.needs_secret else node.address
    if node.uses_dicomweb and not node.uses_tls:
        address += " (not encrypted)"
    return f"{node.name}: {node.kind.upper()} at {address}; {reports}{unchecked}."


def _describe_station(station: LocalNode) -> str:
    if not station.receives:
        return f"This station: {station.ae_title}; the receiver is off."
    tls = " over TLS" if station.receives_over_tls else ""
    return (
        f"This station: {station.ae_title}; receives{tls} at {station.address}:{station.port} "
        f"from {', '.join(map(str, station.callers))}."
    )


def _warn(problem: str) -> None:
    print_err(printable(problem))


def _read_value(key: SearchKey) -> str:
    """Read a search term from standard input, as other users and shell history see arguments."""
    if has_terminal():
        print(f"Search for this {key}: ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
    else:
        line = piped_line()
    if not line.strip():
        raise HrgrError(f"No {key} was given on standard input.")
    return line.strip()


def _chosen_pacs(workspace: "Workspace", name: str | None) -> "RemoteNode":
    known = remote_nodes(workspace, NodeKind.PACS)
    if not known:
        raise HrgrError("No PACS is set up; see `hrgr connections set -h`.")
    chosen = [node for node in known if name is None or node.name.casefold() == name.casefold()]
    if len(chosen) != 1:
        raise HrgrError(f"Name one with --pacs: {', '.join(node.name for node in known)}.")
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
