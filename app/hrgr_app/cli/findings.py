"""`hrgr findings`: a site's own findings, and where every finding stands in training."""

import json
from typing import Annotated

import typer

from hrgr_app.cli.options import JsonLinesOption, WorkspaceOption, command_group
from hrgr_app.cli.output import printable, progress_bar
from hrgr_app.cli.sign_in import signed_in
from hrgr_app.services.findings import (
    FindingForm,
    add_finding,
    edit_finding,
    finding_named,
    set_retired,
)
from hrgr_app.services.training.findings import FindingStatus, list_findings, starter_findings
from hrgr_app.services.workspace import (
    Workspace,
    existing_workspace,
    has_workspace,
    workspace_folder,
)
from hrgr_core.nlp.findings import SITE_ANATOMY, SiteFinding
from hrgr_core.nlp.languages import language_of
from hrgr_core.templates.wordings import without_fields

findings_app = command_group("Add, list, change and retire the site's own findings.")
_Name = Annotated[str, typer.Argument(metavar="NAME", help="What readers call the finding.")]
_SENTENCE = typer.Option(
    "--sentence",
    metavar="TEXT",
    help="States it in a report, and may have fields such as [left|right]. One for each language.",
)
_Words = Annotated[
    list[str] | None,
    typer.Option("--word", metavar="WORD", help="Another word or phrase for it. Repeatable."),
]
_Anatomy = Annotated[
    str,
    typer.Option(
        metavar="NAME", help=f"{', '.join(SITE_ANATOMY)}.", show_default="as the sentence suggests"
    ),
]


@findings_app.command()
def add(
    name: _Name,
    sentences: Annotated[list[str], _SENTENCE],
    words: _Words = None,
    anatomy: _Anatomy = "",
    workspace: WorkspaceOption = None,
) -> None:
    """Add a finding for the labeller, the checklist, the templates and the next model."""
    with signed_in(Workspace(workspace)) as opened:
        finding = add_finding(opened, FindingForm(name, sentences, words or (), anatomy))
    _print_definition("Added", finding)


@findings_app.command()
def edit(
    name: _Name,
    new_name: Annotated[str | None, typer.Option("--name", metavar="NAME")] = None,
    sentences: Annotated[list[str] | None, _SENTENCE] = None,
    words: _Words = None,
    anatomy: _Anatomy = "",
    workspace: WorkspaceOption = None,
) -> None:
    """Change one of the site's findings. Any words given replace all of its words."""
    with signed_in(existing_workspace(workspace)) as opened:
        old = finding_named(opened, name)
        reworded = {language_of(without_fields(each)[0]).code for each in sentences or ()}
        kept = [text for code, text in old.sentences.items() if code not in reworded]
        form = FindingForm(
            old.name if new_name is None else new_name,
            [*kept, *(sentences or ())],
            words or old.words,
            anatomy or old.anatomy,
        )
        finding = edit_finding(opened, old, form)
    _print_definition("Changed", finding)


@findings_app.command()
def retire(name: _Name, workspace: WorkspaceOption = None) -> None:
    """Stop recognising, offering and drafting one of the site's findings."""
    with signed_in(existing_workspace(workspace)) as opened:
        finding = set_retired(opened, name, True)
    print(printable(f"Retired “{finding.name}”. `hrgr findings restore` brings it back."))


@findings_app.command()
def restore(name: _Name, workspace: WorkspaceOption = None) -> None:
    """Bring back a retired finding, with its annotations."""
    with signed_in(existing_workspace(workspace)) as opened:
        _print_definition("Brought back", set_retired(opened, name, False))


@findings_app.command("list")
def list_(as_json: JsonLinesOption = False, workspace: WorkspaceOption = None) -> None:
    """List every finding with its cases, the cases that it needs, and what the last run did."""
    if has_workspace(workspace_folder(workspace)):
        with Workspace(workspace) as opened, progress_bar() as on_progress:
            statuses = list_findings(opened, on_progress)
    else:
        statuses = starter_findings()
    for status in statuses:
        print(json.dumps(_as_json(status), ensure_ascii=False) if as_json else _line(status))


def _print_definition(verb: str, finding: SiteFinding) -> None:
    print(printable(f"{verb} the finding “{finding.name}” ({finding.key}, {finding.anatomy})."))
    for sentence in finding.sentences.values():
        print(printable(f"  {sentence}"))


def _as_json(status: FindingStatus) -> dict[str, object]:
    own = status.own
    return {
        "name": own.name if own else status.key,
        "key": status.key,
        "built_in": own is None,
        "retired": status.is_retired,
        "assessed": status.assessed and not status.is_retired,
        "cases": status.cases,
        "cases_needed": status.cases_needed,
        "boxed": status.boxed,
        "last_run": str(status.last_run.explanation) if status.last_run else None,
        "sentences": list(own.sentences.values()) if own else [],
        "words": list(own.words) if own else [],
    }


def _line(status: FindingStatus) -> str:
    state = "retired" if status.is_retired else "assessed" if status.assessed else "not assessed"
    counts = f"{status.cases:6} cases of {status.cases_needed} needed, {status.boxed} boxed"
    last_run = status.last_run.explanation if status.last_run else ""
    name = status.own.name if status.own else status.key
    return printable(f"{name:24} {state:13}{counts}  {last_run}".rstrip())
