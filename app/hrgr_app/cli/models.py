"""`hrgr models`: the workspace's models, and the studies that they may not learn from."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hrgr_app.cli.options import (
    JsonLinesOption,
    StudyArgument,
    WorkspaceOption,
    command_group,
    open_workspace,
)
from hrgr_app.cli.printing import tell

if TYPE_CHECKING:
    from hrgr_app.services.models import Shelf
    from hrgr_app.services.workspace import Workspace
    from hrgr_db.models import ModelRecord

models_app = command_group("List, activate, roll back, export and import models.")
_VersionArgument = Annotated[
    str, typer.Argument(metavar="VERSION", help="A version, its beginning, or `starter`.")
]


def _open(context: typer.Context, workspace: Path | None) -> "Workspace":
    from hrgr_app.services.training.runs import mend_run

    opened = open_workspace(context, workspace)
    mend_run(opened)
    return opened


@models_app.command("list")
def list_(
    context: typer.Context,
    as_json: JsonLinesOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """List the models, the newest first. A star marks the active one."""
    from hrgr_app.services.models import open_shelf

    with _open(context, workspace) as opened:
        shelf = open_shelf(opened)
    for model in shelf.models:
        print(_json_line(model, shelf, opened.folder) if as_json else _plain_line(model, shelf))


@models_app.command("activate")
def activate(
    context: typer.Context, version: _VersionArgument, workspace: WorkspaceOption = None
) -> None:
    """Draft with this model from now on, whatever its verdict."""
    from hrgr_app.services.training.activating import activate as activate_model
    from hrgr_core.this_computer import account_name

    with _open(context, workspace) as opened:
        model = activate_model(opened, version, account_name())
    if model.verdict not in (None, "better"):
        tell(f"Warning: this model was not recommended. {model.reason}")
    print(f"Model {model.version} is in use.")


@models_app.command()
def rollback(context: typer.Context, workspace: WorkspaceOption = None) -> None:
    """Go back to the model that was in use before this one."""
    from hrgr_app.services.training.activating import roll_back
    from hrgr_core.this_computer import account_name

    with _open(context, workspace) as opened:
        print(f"Model {roll_back(opened, account_name()).version} is in use again.")


@models_app.command()
def export(
    context: typer.Context,
    version: _VersionArgument,
    file: Annotated[Path, typer.Argument(metavar="FILE.zip")],
    workspace: WorkspaceOption = None,
) -> None:
    """Write a model to a zip file."""
    from hrgr_app.services.training.exchanging import export_model

    with _open(context, workspace) as opened:
        model = export_model(opened, version, file)
    print(f"Model {model.version} is in {file}.")


@models_app.command("import")
def import_(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A zip file or a model's folder.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Check a model and keep it, without activating it."""
    from hrgr_app.services.training.exchanging import import_model
    from hrgr_core.this_computer import account_name

    with _open(context, workspace) as opened:
        imported = import_model(opened, path, account_name())
    if imported.declines_sample:
        tell("Warning: the model gives no draft for the sample chest film.")
    version = imported.model.version
    state = "was here already" if imported.was_known else "is imported"
    print(f"Model {version} {state}; `hrgr models activate {version}` puts it to use.")


@models_app.command()
def exclude(
    context: typer.Context,
    study: StudyArgument,
    undo: Annotated[bool, typer.Option("--undo", help="Let models learn from it again.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Keep a study out of all later fine-tuning. Several studies of one name are all excluded."""
    from hrgr_app.services.training.material import set_excluded, studies_named
    from hrgr_core.this_computer import account_name

    with _open(context, workspace) as opened:
        found = studies_named(opened, study)
        for each in found:
            set_excluded(opened, each.id, not undo, account_name())
    print(f"Studies {'included again' if undo else 'excluded'}: {len(found)}.")


def _json_line(model: "ModelRecord", shelf: "Shelf", root: Path) -> str:
    from hrgr_app.services.models import folder_of

    fields = {
        "version": model.version,
        "model": str(folder_of(model, root)),
        "active": model == shelf.active,
        "recommended": shelf.is_recommended(model),
        "origin": model.origin,
        "parent": model.parent,
        "learned_from": model.reports,
        "signer": model.signer,
        "verdict": model.verdict,
        "reason": model.reason,
        "author": model.author,
        "kept_at": model.kept_at and model.kept_at.isoformat(timespec="seconds"),
    }
    return json.dumps(fields, ensure_ascii=False)


def _plain_line(model: "ModelRecord", shelf: "Shelf") -> str:
    when = f"{model.kept_at.astimezone():%Y-%m-%d %H:%M}" if model.kept_at else "-"
    verdict = f"  {model.verdict} against {model.parent}" if model.verdict else ""
    mark = "*" if model == shelf.active else " "
    return (
        f"{mark} {model.version}  {model.origin:8}  {when:16}  {model.reports:5} reports{verdict}"
    )
