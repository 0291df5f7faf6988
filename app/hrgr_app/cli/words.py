"""`hrgr words`: the words that may leave the workspace, beyond the built-in report language."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from hrgr_app.cli.options import (
    JsonLinesOption,
    WorkspaceOption,
    chosen_workspace,
    command_group,
    open_workspace,
)
from hrgr_app.cli.printing import printable, tell

words_app = command_group("List the words that are masked in what leaves, and approve some.")
_Words = Annotated[list[str], typer.Argument(metavar="WORD...")]


@words_app.command("list")
def list_(
    context: typer.Context,
    approved: Annotated[bool, typer.Option("--approved", help="The approved words.")] = False,
    collection: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="A collection's words, not the signed reports'."),
    ] = None,
    as_json: JsonLinesOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """List the words of signed reports that are not known as report language, commonest first."""
    from hrgr_app.services.approved_words import (
        allowlist_of_folder,
        unlisted_in_reports,
        unlisted_words,
    )
    from hrgr_app.services.workspace import existing_workspace

    chosen = chosen_workspace(context, workspace)
    if approved:
        for word in sorted(allowlist_of_folder(chosen).approved):
            print(json.dumps({"word": word}, ensure_ascii=False) if as_json else word)
        return
    if collection:
        from hrgr_core.datasets.reading import read_collection

        texts = (f"{s.findings}\n{s.impression}" for s in read_collection(collection).studies)
        found = unlisted_words(((text, ()) for text in texts), allowlist_of_folder(chosen))
    else:
        with existing_workspace(chosen) as opened:
            found = unlisted_in_reports(opened)
    for each in found:
        line = printable(f"{each.reports:6}  {each.word:20}  {each.example}")
        print(json.dumps(asdict(each), ensure_ascii=False) if as_json else line)
    hint = " `hrgr words approve` keeps those that are no names." if found else ""
    tell(f"Masked words: {len(found)}.{hint}")


@words_app.command()
def approve(context: typer.Context, words: _Words, workspace: WorkspaceOption = None) -> None:
    """Keep these words in research exports, suggested templates and models from now on."""
    from hrgr_app.services.approved_words import change_approved_words

    with open_workspace(context, workspace) as opened:
        print(f"Approved words: {len(change_approved_words(opened, approve=words).approved)}.")


@words_app.command()
def withdraw(context: typer.Context, words: _Words, workspace: WorkspaceOption = None) -> None:
    """Mask these approved words again."""
    from hrgr_app.services.approved_words import change_approved_words

    with open_workspace(context, workspace) as opened:
        print(f"Approved words: {len(change_approved_words(opened, withdraw=words).approved)}.")
