"""`hrgr templates` and `hrgr words`: the template library, and the words that may be exported."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from hrgr_app.cli.options import JsonLinesOption, WorkspaceOption, command_group
from hrgr_app.cli.output import print_err, print_warnings, printable
from hrgr_app.cli.sign_in import signed_in
from hrgr_app.services.approved_words import (
    allowlist_of_folder,
    change_approved_words,
    unlisted_in_reports,
    unlisted_words,
)
from hrgr_app.services.audit import record_export
from hrgr_app.services.templates import make_change, mine_workspace, peek_at_library
from hrgr_app.services.workspace import (
    Workspace,
    existing_workspace,
    has_workspace,
    workspace_folder,
)
from hrgr_core.datasets.loading import read_collection
from hrgr_core.errors import HrgrError
from hrgr_core.reports.template_suggestions import Suggestion, SuggestionKind, accept_suggestions
from hrgr_core.templates.files import load_library_file, template_json, write_library_file
from hrgr_core.templates.importing import plan_import
from hrgr_core.templates.patches import describe_patch
from hrgr_core.templates.wordings import abridged
from hrgr_db.audit import AuditAction

templates_app = command_group("List, mine, import and export templates.")
words_app = command_group("List the words that are masked in what leaves, and approve some.")
_FileArgument = Annotated[Path, typer.Argument(metavar="FILE")]
_Words = Annotated[list[str], typer.Argument(metavar="WORD...")]


@templates_app.command("list")
def list_templates(
    as_json: JsonLinesOption = False,
    every: Annotated[bool, typer.Option("--all", help="Retired and merged groups too.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """List the groups that are in use."""
    curation = peek_at_library(workspace)
    for template in curation.library if every else curation.library.in_use:
        if as_json:
            fields = template_json(template) | {"learned": template.id in curation.learned}
            print(json.dumps(fields, ensure_ascii=False))
        else:
            state = " (merged)" if template.merged_into else " (retired)" * template.retired
            wording = abridged(template.wording)
            line = f"{template.anatomy:12} {template.shortcut or '-':8} {wording}{state}"
            print(printable(line))


@templates_app.command("mine")
def mine_(
    threshold: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="The fewest reports with a sentence.",
            show_default="the site's",
        ),
    ] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Add the new groups and wordings to the library.")
    ] = False,
    as_json: JsonLinesOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Suggest changes to the library from the signed reports, as the window's inbox does."""
    with signed_in(Workspace(workspace)) as opened:
        review = mine_workspace(opened, threshold)
        library, found = review.curation.library, review.suggestions
        for suggestion in found:
            _print_suggestion(suggestion, as_json)
        outcome = "They wait in the window; --accept adds new groups and wordings." if found else ""
        if accept:
            additions = [
                s for s in found if s.kind in (SuggestionKind.NEW, SuggestionKind.WORDINGS)
            ]
            make_change(
                opened, library, edit := accept_suggestions(library, additions), _author(opened)
            )
            print_warnings(edit.warnings)
            outcome = f"Accepted: {len(additions)}."
    if others := review.left_out.total():
        print_err(f"Left out, in another language: {others}. See `hrgr language`.")
    print_err(f"Signed reports: {review.reports}. Suggestions: {len(found)}. {outcome}")


@templates_app.command("import")
def import_(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what it would do.")] = False,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="Import although it changes what a template means.")
    ] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Add the templates and macros of CSV, xlsx, JSON, RTF, XML or text files: all, or none."""
    file = load_library_file(*files)
    plan = plan_import(file, peek_at_library(workspace).library)
    if plan.reversals and not confirm:
        for line in plan.reversals:
            print_err(printable(f"Changes the meaning: {line}"))
        if not dry_run:
            raise HrgrError(f"{file.path}: nothing was imported. If that is meant, add --confirm.")
    if not dry_run:
        with signed_in(Workspace(workspace)) as opened:
            make_change(opened, plan.library, plan.edit, _author(opened))
    print_warnings(plan.edit.warnings)
    for line in describe_patch(plan.edit.patch.reverse(plan.library), plan.edit.patch):
        print(printable(line))
    counts = f"New groups: {plan.added}. Changed: {plan.changed}. Unchanged: {plan.unchanged}."
    print(counts + " Nothing was stored." * dry_run)


@templates_app.command("export")
def export(file: _FileArgument, workspace: WorkspaceOption = None) -> None:
    """Write the whole library to a .csv or .json file."""
    library = peek_at_library(workspace).for_export(allowlist_of_folder(workspace))
    if has_workspace(workspace_folder(workspace)):
        with signed_in(Workspace(workspace)) as opened:
            record_export(opened, AuditAction.EXPORTED_TEMPLATES, f"groups={len(library)}")
    write_library_file(library, file)
    print(f"Exported {len(library)} groups.")


@words_app.command("list")
def list_words(
    approved: Annotated[bool, typer.Option("--approved", help="The approved words.")] = False,
    collection: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="A collection's words, not the signed reports'."),
    ] = None,
    as_json: JsonLinesOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """List the words of signed reports that are not known as report language, commonest first."""
    if approved:
        for word in sorted(allowlist_of_folder(workspace).approved):
            print(json.dumps({"word": word}, ensure_ascii=False) if as_json else word)
        return
    if collection:
        texts = (f"{s.findings}\n{s.impression}" for s in read_collection(collection).studies)
        found = unlisted_words(((text, ()) for text in texts), allowlist_of_folder(workspace))
    else:
        with signed_in(existing_workspace(workspace)) as opened:
            found = unlisted_in_reports(opened)
    for each in found:
        line = printable(f"{each.reports:6}  {each.word:20}  {each.example}")
        print(json.dumps(asdict(each), ensure_ascii=False) if as_json else line)
    hint = " `hrgr words approve` keeps those that are no names." if found else ""
    print_err(f"Masked words: {len(found)}.{hint}")


@words_app.command()
def approve(words: _Words, workspace: WorkspaceOption = None) -> None:
    """Keep these words in research exports, suggested templates and models from now on."""
    with signed_in(Workspace(workspace)) as opened:
        print(f"Approved words: {len(change_approved_words(opened, approve=words).approved)}.")


@words_app.command()
def withdraw(words: _Words, workspace: WorkspaceOption = None) -> None:
    """Mask these approved words again."""
    with signed_in(Workspace(workspace)) as opened:
        print(f"Approved words: {len(change_approved_words(opened, withdraw=words).approved)}.")


def _author(workspace: Workspace) -> str:
    return workspace.reader.name if workspace.reader else "Command line"


def _print_suggestion(suggestion: "Suggestion", as_json: bool) -> None:
    template = suggestion.template
    if as_json:
        fields = {
            "kind": suggestion.kind,
            "text": suggestion.text,
            "variants": [wording for wording, _ in suggestion.wordings[1:]],
            "reports": len(suggestion.studies),
            "template": template.id if template else None,
        }
        print(json.dumps(fields, ensure_ascii=False))
    else:
        target = f"  (for: {template.wording})" if template else ""
        line = f"{suggestion.kind:9} {len(suggestion.studies):6}  {suggestion.text}{target}"
        print(printable(line))
