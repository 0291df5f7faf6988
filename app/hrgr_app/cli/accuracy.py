"""`hrgr accuracy`: first drafts against the reports that were signed."""

import json
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import typer
from rich.cells import cell_len

from hrgr_app.cli.options import JsonOption, WorkspaceOption
from hrgr_app.cli.output import print_err, printable, progress_bar
from hrgr_app.cli.sign_in import signed_in
from hrgr_app.services.accuracy import (
    CAUTION,
    Accuracy,
    Group,
    Selection,
    drift_text,
    export_csv,
    figure_fields,
    left_out_text,
    rate_text,
    read_accuracy,
    selection_text,
)
from hrgr_app.services.models import open_registry
from hrgr_app.services.workspace import existing_workspace
from hrgr_core.errors import HrgrError
from hrgr_core.evaluation.accuracy import Figures, Grouping, Measure, Result
from hrgr_db.draft_comparisons import DraftUse

_DAY = ["%Y-%m-%d"]
_HEADINGS = (
    *("", "Reports", "Hits", "Asked", "Misses", "Not assessed", "False alarms"),
    "Corrections in 100 words",
)


def accuracy(
    by: Annotated[Grouping | None, typer.Option(help="Also give each group's figures.")] = None,
    as_json: JsonOption = False,
    csv: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write a table, by default of every group."),
    ] = None,
    since: Annotated[
        datetime | None, typer.Option(formats=_DAY, help="The first day of signing.")
    ] = None,
    until: Annotated[datetime | None, typer.Option(formats=_DAY, help="The last day.")] = None,
    finding: Annotated[str | None, typer.Option(metavar="NAME", help="Only this finding.")] = None,
    reader: Annotated[str | None, typer.Option(metavar="NAME", help="Only this signer.")] = None,
    model: Annotated[str | None, typer.Option(metavar="VERSION", help="Only this model.")] = None,
    without_draft: Annotated[
        bool, typer.Option("--without-draft", help="Only reports written without the draft's text.")
    ] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Count the hits, misses, false alarms and corrections of the model's first drafts."""
    first, last = since.date() if since else date.min, until.date() if until else date.max
    if first > last:
        raise HrgrError("The day of --since is after that of --until.")
    with signed_in(existing_workspace(workspace)) as opened:
        with progress_bar() as on_progress:
            found = read_accuracy(opened, on_progress)
        if model is not None and model not in found.comparisons.model_versions:
            model = open_registry(opened).find(model).version
        key = finding and "_".join(finding.lower().split())
        selection = Selection(first, last, key, _signer(found, reader), model, without_draft)
        chosen = found.select(selection)
        if csv:
            export_csv(opened, found, selection, [by] if by else list(Grouping), csv)
            print_err(f"The figures are in {csv}.")
    groups = found.breakdown(chosen, by) if by else []
    if by is Grouping.READER and found.only_reader is not None:
        print_err("Only an attending or an administrator sees other readers' figures.")
    if as_json:
        print(_json(found, chosen.figures, by, groups))
        return
    rows = [
        _cells(each.name if by is Grouping.FINDING else each.key, each.figures) for each in groups
    ]
    notes = selection_text(found, selection), left_out_text(found), drift_text(found), CAUTION
    print(*_aligned([_HEADINGS, _cells("All", chosen.figures), *rows]), sep="\n")
    print("\nIn brackets are 95% intervals.", *map(printable, filter(None, notes)), sep="\n")


def _signer(found: Accuracy, name: str | None) -> str | None:
    """Return a signer's name as it is stored, whatever case it was typed in."""
    known = found.comparisons.reader_names
    if name is None or name in known:
        return name
    for each in known:
        if each.casefold() == " ".join(name.casefold().split()):
            return each
    raise HrgrError(f"Nobody named {name!r} has signed a drafted study; see `--by reader`.")


def _json(found: Accuracy, figures: Figures, by: Grouping | None, groups: list[Group]) -> str:
    left_out = (DraftUse.IMPORTED, DraftUse.NO_DRAFT, DraftUse.DECLINED)
    fields = {
        **figure_fields(figures),
        "by": by,
        "groups": [{by: each.key, **figure_fields(each.figures)} for each in groups],
        "left_out": {use: found.left_out[use] for use in left_out},
        "drift": [vars(each) | {"since": each.since.isoformat()} for each in found.drift],
        "caution": CAUTION,
    }
    return json.dumps(fields, ensure_ascii=False)


def _cells(name: str, figures: Figures) -> tuple[str, ...]:
    def counted(result: Result, measure: Measure) -> str:
        rate = figures.rates.get(measure)
        return f"{counts[result]}: {rate_text(measure, rate)}" if rate else "0"

    counts = figures.counts
    asked = counts[Result.ASKED_PRESENT] + counts[Result.ASKED_ABSENT]
    return (
        printable(name),
        str(figures.reports),
        counted(Result.HIT, Measure.HITS),
        f"{asked}: {counts[Result.ASKED_PRESENT]} present" if asked else "0",
        counted(Result.MISS, Measure.MISSES),
        str(counts[Result.NOT_ASSESSED]),
        counted(Result.FALSE_ALARM, Measure.FALSE_ALARMS),
        rate_text(Measure.EDITS, figures.rates.get(Measure.EDITS)),
    )


def _aligned(rows: list[tuple[str, ...]]) -> list[str]:
    """Pad the cells into columns. A Chinese character takes two places."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(c + " " * (w - cell_len(c)) for c, w in zip(row, widths, strict=True)).rstrip()
        for row in rows
    ]
