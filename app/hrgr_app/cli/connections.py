"""`hrgr connections`: the site's PACS and RIS, and this station's own end."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from hrgr_app.cli.options import WorkspaceOption, command_group, open_workspace
from hrgr_core.errors import HrgrError
from hrgr_core.interop.network.nodes import (
    DEFAULT_PORTS,
    AllowedCaller,
    CharacterSet,
    LocalNode,
    NodeKind,
    RemoteNode,
    RetrieveMethod,
)
from hrgr_core.interop.network.transport import Cancellation

connections_app = command_group("Set up and test a PACS, a RIS and this station's receiver.")
_Name = Annotated[str, typer.Argument(metavar="NAME", help="The connection's name.")]


def _text(help_: str, *flags: str) -> Any:
    return typer.Option(*flags, help=help_, show_default=False)


@connections_app.command("list")
def list_(context: typer.Context, workspace: WorkspaceOption = None) -> None:
    """List the site's connections, and then this station."""
    from hrgr_app.services.pacs.nodes import local_node, remote_nodes

    with open_workspace(context, workspace) as opened:
        for peer in remote_nodes(opened):
            print(_describe_peer(peer))
        print(_describe_station(local_node(opened)))


@connections_app.command("set")
def set_(
    context: typer.Context,
    name: _Name,
    kind: Annotated[NodeKind | None, _text("For a new one; pacs by default.")] = None,
    host: Annotated[str | None, _text("Its host name or IP address.")] = None,
    port: Annotated[int | None, _text("By default 104, or 2575 for a RIS.")] = None,
    ae_title: Annotated[str | None, _text("The PACS's AE title.")] = None,
    tls: Annotated[bool | None, _text("Call it over TLS.")] = None,
    retrieve_by: Annotated[
        RetrieveMethod | None, _text("C-GET, or C-MOVE to the receiver.")
    ] = None,
    search_in: Annotated[CharacterSet | None, _text("The character set of searches.")] = None,
    reports: Annotated[bool | None, _text("Send it the reports signed from now on.")] = None,
    pdf: Annotated[bool | None, _text("Also as an encapsulated PDF.")] = None,
    annotations: Annotated[bool | None, _text("With presentation states.")] = None,
    unchecked: Annotated[
        bool | None, _text("Send reports even if this PACS does not say whose study it is.")
    ] = None,
    send_in: Annotated[CharacterSet | None, _text("The character set of a RIS.")] = None,
    application: Annotated[str | None, _text("The RIS's receiving application.")] = None,
    facility: Annotated[str | None, _text("The RIS's receiving facility.")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Add a PACS or a RIS for every station, or change what is given of one."""
    from hrgr_app.services.pacs.nodes import remote_nodes, save_remote_node

    changes = _given(
        host=host,
        port=port,
        ae_title=ae_title,
        uses_tls=tls,
        retrieval=retrieve_by,
        query_characters=search_in,
        takes_reports=reports,
        takes_pdf=pdf,
        takes_annotations=annotations,
        sends_unchecked=unchecked,
        message_characters=send_in,
        application=application,
        facility=facility,
    )
    with open_workspace(context, workspace) as opened:
        old = next((p for p in remote_nodes(opened) if p.name.casefold() == name.casefold()), None)
        if old and kind not in (None, old.kind):
            raise HrgrError(f"{old.name} is a {old.kind.upper()}; give the new one another name.")
        kind = kind or NodeKind.PACS
        peer = replace(
            old or RemoteNode(name=name, kind=kind, host="", port=DEFAULT_PORTS[kind]), **changes
        )
        save_remote_node(opened, peer, replacing=old.name if old else None)
    print(_describe_peer(peer))


@connections_app.command()
def remove(context: typer.Context, name: _Name, workspace: WorkspaceOption = None) -> None:
    """Remove a connection for which no report waits."""
    from hrgr_app.services.pacs.nodes import remove_remote_node

    with open_workspace(context, workspace) as opened:
        remove_remote_node(opened, name)
    print(f"{name} is removed.")


@connections_app.command()
def echo(context: typer.Context, name: _Name, workspace: WorkspaceOption = None) -> None:
    """Send a PACS a C-ECHO, or open a connection to a RIS."""
    from hrgr_app.services.pacs.nodes import remote_node_named, verify_remote_node

    with open_workspace(context, workspace) as opened:
        print(verify_remote_node(opened, remote_node_named(opened, name), Cancellation()))


@connections_app.command()
def station(
    context: typer.Context,
    ae_title: Annotated[str | None, _text("This station's AE title; HRGR by default.")] = None,
    receive: Annotated[bool | None, _text("Switch the receiver on or off.")] = None,
    listen_at: Annotated[str | None, _text("An address; 127.0.0.1 by default.")] = None,
    port: Annotated[int | None, _text("11112 by default.")] = None,
    callers: Annotated[
        list[str] | None, _text("TITLE or TITLE@IP, once for each; replaces the list.", "--caller")
    ] = None,
    tls: Annotated[bool | None, _text("Receive only over TLS.")] = None,
    certificate: Annotated[str | None, _text("This station's, a PEM file; '' for none.")] = None,
    private_key: Annotated[str | None, _text("Its key, unless that file holds it.")] = None,
    authority: Annotated[str | None, _text("The certificates to trust, a PEM file.")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Change what is given of this station's title, receiver and certificates."""
    from hrgr_app.services.pacs.nodes import local_node, save_local_node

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
    with open_workspace(context, workspace) as opened:
        changed = replace(local_node(opened), **changes)
        save_local_node(opened, changed)
    print(_describe_station(changed))


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _describe_peer(peer: RemoteNode) -> str:
    reports = "takes reports" if peer.takes_reports else "takes no reports"
    unchecked = "; reports go unchecked if it answers no search" if peer.sends_unchecked else ""
    return f"{peer.name}: {peer.kind.upper()} at {peer.address}; {reports}{unchecked}."


def _describe_station(station: LocalNode) -> str:
    if not station.receives:
        return f"This station: {station.ae_title}; the receiver is off."
    tls = " over TLS" if station.receives_over_tls else ""
    return (
        f"This station: {station.ae_title}; receives{tls} at {station.address}:{station.port} "
        f"from {', '.join(map(str, station.callers))}."
    )
