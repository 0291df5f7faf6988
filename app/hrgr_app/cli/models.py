"""`hrgr finetune` and `hrgr models`: fine-tuning, and the workspace's model registry."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from time import monotonic
from typing import Annotated

import typer

from hrgr_app.cli.maintenance import automatic_backup
from hrgr_app.cli.options import (
    DeviceOption,
    JsonLinesOption,
    JsonOption,
    SeedOption,
    StudyArgument,
    WorkspaceOption,
    command_group,
)
from hrgr_app.cli.output import print_err, printable, progress_bar
from hrgr_app.cli.sign_in import signed_in
from hrgr_app.services.models import (
    JUDGED_BETTER,
    ModelRegistry,
    model_folder,
    open_registry,
    roll_back,
    rollback_text,
)
from hrgr_app.services.models import activate as activate_model
from hrgr_app.services.roles import Permission, require_of_reader
from hrgr_app.services.training.examples import set_excluded, studies_named
from hrgr_app.services.training.model_transfer import export_model, import_model
from hrgr_app.services.training.results import outcome_of, score_rows, tested_on_text
from hrgr_app.services.training.runs import Run, TimeLeft, locked_run, recover_run
from hrgr_app.services.workspace import Workspace, existing_workspace
from hrgr_core.errors import HrgrError
from hrgr_core.evaluation.promotion import Outcome
from hrgr_core.model.settings import TuningSettings
from hrgr_core.names import finding_label
from hrgr_core.nlp.findings import is_site_finding
from hrgr_core.progress import Progress
from hrgr_core.training.tuning import events
from hrgr_core.translation import Message
from hrgr_db.models import ModelRecord

models_app = command_group("List, activate, roll back, export and import models.")
_VersionArgument = Annotated[
    str, typer.Argument(metavar="VERSION", help="A version, its beginning, or `starter`.")
]
_ReasonOption = Annotated[
    str, typer.Option(metavar="TEXT", help="Why. It is kept in the history and the audit trail.")
]


def finetune(
    activate: Annotated[
        bool, typer.Option("--activate", help="Use the new model, if it is recommended.")
    ] = False,
    as_json: JsonOption = False,
    signer: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only the reports signed with this name.")
    ] = None,
    restart: Annotated[
        bool, typer.Option("--restart", help="Discard an unfinished run, and begin again.")
    ] = False,
    device: DeviceOption = "auto",
    seed: SeedOption = 0,
    workspace: WorkspaceOption = None,
) -> None:
    """Learn from the signed reports, and compare the result with the active model.

    After an interruption, the same command goes on where it stopped.
    """
    with signed_in(existing_workspace(workspace)) as opened:
        require_of_reader(opened, Permission.CHANGE_MODEL if activate else Permission.TRAIN)
        with locked_run(opened) as run:
            _start_or_resume(run, opened.author, signer, seed, restart)
            model = run.finish(_train(run, opened, device))
        if activate and open_registry(opened).is_recommended(model):
            activate_model(
                opened, model.version, opened.author, JUDGED_BETTER, instead_of=model.parent
            )
        automatic_backup(opened)
        outcome, registry = outcome_of(opened, model.version), open_registry(opened)
    folder, active = model_folder(model, opened.folder), registry.active.version
    if as_json:
        print(_outcome_json(outcome, folder, active))
    text = _outcome_text(outcome, folder, active, registry.is_recommended(model))
    print(text, file=sys.stderr if as_json else sys.stdout)


@models_app.command("list")
def list_(as_json: JsonLinesOption = False, workspace: WorkspaceOption = None) -> None:
    """List the models, the newest first. A star marks the active one."""
    with _open(workspace) as opened:
        registry = open_registry(opened)
    for model in registry.models:
        print(
            _model_json(model, registry, opened.folder) if as_json else _model_text(model, registry)
        )


@models_app.command("activate")
def activate_(
    version: _VersionArgument, reason: _ReasonOption = "", workspace: WorkspaceOption = None
) -> None:
    """Draft with this model from now on, whatever its verdict."""
    with signed_in(_open(workspace)) as opened:
        model = activate_model(opened, version, opened.author, reason)
        rolled_back = rollback_text(model, open_registry(opened))
    if rolled_back:
        print_err(printable(f"Warning: this model was in use before. {rolled_back}"))
    if model.verdict not in (None, "better"):
        print_err(f"Warning: this model was not recommended. {Message.decode(model.reason)}")
    print(f"Model {model.version} is in use.")


@models_app.command()
def rollback(reason: _ReasonOption = "", workspace: WorkspaceOption = None) -> None:
    """Go back to the model that was in use before this one."""
    with signed_in(_open(workspace)) as opened:
        print(f"Model {roll_back(opened, opened.author, reason).version} is in use again.")


@models_app.command()
def history(as_json: JsonLinesOption = False, workspace: WorkspaceOption = None) -> None:
    """List every activation and rollback with its reason, the oldest first."""
    with signed_in(_open(workspace)) as opened:
        changes = open_registry(opened).activations
    for each in changes:
        act = "rolled_back" if each.is_rollback else "activated"
        fields = {"at": each.at.isoformat(timespec="seconds"), "act": act, "model": each.model}
        fields |= {"replaced": each.replaced, "by": each.author, "reason": each.reason}
        line = f"{each.at.astimezone():%Y-%m-%d %H:%M}  {act:11}  {each.replaced} -> {each.model}"
        plain = printable(f"{line}  {each.author}  {each.reason}".rstrip())
        print(json.dumps(fields, ensure_ascii=False) if as_json else plain)


@models_app.command()
def export(
    version: _VersionArgument,
    file: Annotated[Path, typer.Argument(metavar="FILE.zip")],
    workspace: WorkspaceOption = None,
) -> None:
    """Write a model to a zip file."""
    with signed_in(_open(workspace)) as opened:
        model = export_model(opened, version, file)
    print(f"Model {model.version} is in {file}.")


@models_app.command("import")
def import_(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A zip file or a model's folder.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Check a model and keep it, without activating it."""
    with signed_in(_open(workspace)) as opened:
        imported = import_model(opened, path, opened.author)
    if imported.declines_sample:
        print_err("Warning: the model gives no draft for the sample chest film.")
    version = imported.model.version
    state = "was here already" if imported.was_known else "is imported"
    print(f"Model {version} {state}; `hrgr models activate {version}` puts it to use.")


@models_app.command()
def exclude(
    study: StudyArgument,
    undo: Annotated[bool, typer.Option("--undo", help="Let models learn from it again.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Keep a study out of all later fine-tuning. Several studies of one name are all excluded."""
    with signed_in(_open(workspace)) as opened:
        found = studies_named(opened, study)
        for each in found:
            set_excluded(opened, each.id, not undo, opened.author)
    print(f"Studies {'included again' if undo else 'excluded'}: {len(found)}.")


def _start_or_resume(run: "Run", author: str, signer: str | None, seed: int, restart: bool) -> None:
    plan = None if restart else run.unfinished()
    asked = (seed, " ".join((signer or "").casefold().split()))
    if plan and (plan.settings.seed, (plan.signer or "").casefold()) == asked:
        print_err(f"Going on with the unfinished run on {plan.reports} reports.")
    else:
        plan = run.start(author, signer, TuningSettings(seed=seed))
        print_err(f"Fine-tuning model {plan.parent} on {plan.reports} reports.")


def _train(run: "Run", workspace: "Workspace", device: str) -> "Outcome":
    from hrgr_core.training.tuning.recipe import run_to_end

    endings: list[events.Finished | events.Failed] = []
    time_left, minutes_shown = TimeLeft(), set[int]()

    def listen(event: events.Event) -> None:
        if isinstance(event, events.Started):
            print_err(f"Device: {event.device.upper()}. {event.reason}")
        elif isinstance(event, events.Advanced):
            on_progress(Progress(event.stage, event.done, event.total, event.note))
            # The bar's own clock is for its stage alone.
            estimate = time_left.after(event, monotonic())
            if estimate and (minutes := round(estimate.seconds / 60)) not in {0, *minutes_shown}:
                minutes_shown.add(minutes)
                bound = "at least" if estimate.is_lower_bound else "about"
                note = f"{bound} {minutes} min left in all"
                on_progress(Progress(event.stage, event.done, event.total, note))
        else:
            endings.append(event)

    try:
        with progress_bar() as on_progress:
            run_to_end(run.folder, workspace.folder, workspace.cache, device, listen)
    except KeyboardInterrupt:
        print_err("Interrupted; run the same command again to go on.")
        raise typer.Exit(130) from None
    if isinstance(endings[0], events.Failed):
        run.discard_unless_resumable()
        raise HrgrError(endings[0].message)
    return endings[0].outcome


def _outcome_json(outcome: "Outcome", folder: Path, active: str) -> str:
    fields = {
        "model": str(folder),
        "verdict": outcome.verdict,
        "reason": str(Message.decode(outcome.reason)),
        "version": outcome.model,
        "parent": outcome.parent,
        "active": active,
        "activated": active == outcome.model,
        "learned_from": len(outcome.learned_from),
        "held_out": len(outcome.drafts),
        "skipped": outcome.skipped,
        "device": outcome.device,
        "scores": {
            row.key: {"parent": asdict(row.parent), "candidate": asdict(row.candidate)}
            for row in score_rows(outcome)
        },
        "findings": [asdict(f) | {"explanation": str(f.explanation)} for f in outcome.findings],
    }
    return json.dumps(fields, ensure_ascii=False)


def _outcome_text(outcome: "Outcome", folder: Path, active: str, is_recommended: bool) -> str:
    lines = [
        f"Verdict: {outcome.verdict}. {Message.decode(outcome.reason)}",
        tested_on_text(outcome),
        *(f"Left out: {count} {reason}." for reason, count in outcome.skipped.items()),
    ]
    if rows := score_rows(outcome):
        lines.append(f"{'(with 95% intervals)':38}{'Old ' + outcome.parent:22}New {outcome.model}")
        lines += [f"{r.name:38}{r.shown(r.parent):22}{r.shown(r.candidate)}" for r in rows]
    lines += [
        f"{finding_label(each.name)}: {each.explanation}"
        for each in outcome.findings
        if each.cases or is_site_finding(each.name)
    ]
    lines.append(f"The new model is in {folder}.")
    if active == outcome.model:
        lines.append(f"Model {active} is now in use; `hrgr models rollback` undoes that.")
    elif is_recommended:
        lines.append(f"Model {active} stays in use until `hrgr models activate {outcome.model}`.")
    else:
        lines.append(f"The new model is not recommended, and model {active} stays in use.")
    return "\n".join(lines)


def _open(workspace: Path | None) -> "Workspace":
    opened = Workspace(workspace)
    recover_run(opened)
    return opened


def _model_json(model: "ModelRecord", registry: "ModelRegistry", root: Path) -> str:
    fields = {
        "version": model.version,
        "model": str(model_folder(model, root)),
        "active": model == registry.active,
        "recommended": registry.is_recommended(model),
        "rolled_back": registry.rollback_of(model) is not None,
        "origin": model.origin,
        "parent": model.parent,
        "learned_from": model.reports,
        "signer": model.signer,
        "verdict": model.verdict,
        "reason": str(Message.decode(model.reason)),
        "author": model.author,
        "kept_at": model.kept_at and model.kept_at.isoformat(timespec="seconds"),
    }
    return json.dumps(fields, ensure_ascii=False)


def _model_text(model: "ModelRecord", registry: "ModelRegistry") -> str:
    when = f"{model.kept_at.astimezone():%Y-%m-%d %H:%M}" if model.kept_at else "-"
    verdict = f"  {model.verdict} against {model.parent}" if model.verdict else ""
    verdict += ", rolled back" if verdict and registry.rollback_of(model) else ""
    mark = "*" if model == registry.active else " "
    return (
        f"{mark} {model.version}  {model.origin:8}  {when:16}  {model.reports:5} reports{verdict}"
    )
