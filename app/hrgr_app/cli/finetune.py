"""`hrgr finetune`: learn from the workspace's signed reports."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated

import typer

from hrgr_app.cli.model_options import DeviceOption, SeedOption
from hrgr_app.cli.options import JsonOption, WorkspaceOption
from hrgr_app.cli.printing import tell
from hrgr_core.errors import HrgrError

if TYPE_CHECKING:
    from hrgr_app.services.training.runs import Run
    from hrgr_app.services.workspace import Workspace
    from hrgr_core.evaluation.promotion import Outcome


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
    from hrgr_app.cli.backup import back_up_in_passing
    from hrgr_app.services.models import folder_of, open_shelf
    from hrgr_app.services.training.activating import activate as activate_model
    from hrgr_app.services.training.runs import holding_run
    from hrgr_app.services.training.verdicts import outcome_of
    from hrgr_app.services.workspace import existing_workspace
    from hrgr_core.this_computer import account_name

    with existing_workspace(workspace) as opened:
        with holding_run(opened) as run:
            _begin(run, account_name(), signer, seed, restart)
            model = run.finish(_train(run, opened, device))
        if activate and open_shelf(opened).is_recommended(model):
            activate_model(opened, model.version, account_name(), instead_of=model.parent)
        back_up_in_passing(opened)
        outcome, active = outcome_of(opened, model.version), open_shelf(opened).active.version
    folder = folder_of(model, opened.folder)
    if as_json:
        print(_json_line(outcome, folder, active))
    print(_summary(outcome, folder, active), file=sys.stderr if as_json else sys.stdout)


def _begin(run: "Run", author: str, signer: str | None, seed: int, restart: bool) -> None:
    from hrgr_core.model.settings import TuningSettings

    plan = None if restart else run.unfinished()
    asked = (seed, " ".join((signer or "").casefold().split()))
    if plan and (plan.settings.seed, (plan.signer or "").casefold()) == asked:
        tell(f"Going on with the unfinished run on {plan.reports} reports.")
    else:
        plan = run.start(author, signer, TuningSettings(seed=seed))
        tell(f"Fine-tuning model {plan.parent} on {plan.reports} reports.")


def _train(run: "Run", workspace: "Workspace", device: str) -> "Outcome":
    from hrgr_app.cli.progress_bar import progress_bar
    from hrgr_app.services.training.time_left import TimeLeft
    from hrgr_core.progress import Progress
    from hrgr_core.training.tuning import events
    from hrgr_core.training.tuning.process import run_to_end

    endings: list[events.Finished | events.Failed] = []
    time_left, minutes_told = TimeLeft(), set[int]()

    def listen(event: events.Event) -> None:
        if isinstance(event, events.Started):
            tell(f"Device: {event.device.upper()}. {event.reason}")
        elif isinstance(event, events.Advanced):
            on_progress(Progress(event.stage, event.done, event.total, event.note))
            # The bar's own clock is for its stage alone.
            estimate = time_left.after(event, monotonic())
            if estimate and (minutes := round(estimate.seconds / 60)) not in {0, *minutes_told}:
                minutes_told.add(minutes)
                note = f"{'at least' if estimate.is_least else 'about'} {minutes} min left in all"
                on_progress(Progress(event.stage, event.done, event.total, note))
        else:
            endings.append(event)

    try:
        with progress_bar() as on_progress:
            run_to_end(run.folder, workspace.folder, workspace.cache, device, listen)
    except KeyboardInterrupt:
        tell("Interrupted; run the same command again to go on.")
        raise typer.Exit(130) from None
    if isinstance(endings[0], events.Failed):
        run.abandon_unless_begun()
        raise HrgrError(endings[0].message)
    return endings[0].outcome


def _json_line(outcome: "Outcome", folder: Path, active: str) -> str:
    from hrgr_app.services.training.scores import score_rows

    fields = {
        "model": str(folder),
        "verdict": outcome.verdict,
        "reason": outcome.reason,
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
    }
    return json.dumps(fields, ensure_ascii=False)


def _summary(outcome: "Outcome", folder: Path, active: str) -> str:
    from hrgr_app.services.training.scores import score_rows

    lines = [
        f"Verdict: {outcome.verdict}. {outcome.reason}",
        f"It learned from {len(outcome.learned_from)} reports, "
        f"and was judged on {len(outcome.drafts)} others.",
        *(f"Left out: {count} {reason}." for reason, count in outcome.skipped.items()),
    ]
    if rows := score_rows(outcome):
        lines.append(f"{'(with 95% intervals)':38}{'Old ' + outcome.parent:22}New {outcome.model}")
        lines += [f"{r.name:38}{r.shown(r.parent):22}{r.shown(r.candidate)}" for r in rows]
    lines.append(f"The new model is in {folder}.")
    if active == outcome.model:
        lines.append(f"Model {active} is now in use; `hrgr models rollback` undoes that.")
    elif outcome.verdict == "better" and active == outcome.parent:
        lines.append(f"Model {active} stays in use until `hrgr models activate {outcome.model}`.")
    else:
        lines.append(f"The new model is not recommended, and model {active} stays in use.")
    return "\n".join(lines)
