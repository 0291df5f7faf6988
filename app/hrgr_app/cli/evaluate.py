"""`hrgr evaluate`: a model's scores, beside baselines."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from hrgr_app.cli.model_options import (
    CacheOption,
    CollectionArgument,
    DeviceOption,
    ModelOption,
    SeedOption,
)
from hrgr_app.cli.options import JsonOption, WorkspaceOption

if TYPE_CHECKING:
    from hrgr_core.evaluation.bootstrap import Interval
    from hrgr_core.evaluation.comparison import Comparison, SystemScores


def evaluate(
    collection: CollectionArgument,
    split: Annotated[str, typer.Option(metavar="NAME", help="train, val or test.")] = "test",
    model: ModelOption = None,
    as_json: JsonOption = False,
    seed: SeedOption = 0,
    cache: CacheOption = None,
    device: DeviceOption = "auto",
    workspace: WorkspaceOption = None,
) -> None:
    """Score a model's drafts beside a constant report, a nearest neighbour and shuffled images."""
    from hrgr_app.cli.progress_bar import progress_bar
    from hrgr_app.services.models import active_model
    from hrgr_core.datasets.reading import read_collection

    studies = read_collection(collection)

    from hrgr_core.evaluation.baselines import MODEL, evaluate_model
    from hrgr_core.model.bundle import load_model
    from hrgr_core.model.devices import choose_device

    loaded = load_model(model or active_model(workspace), choose_device(device))
    with progress_bar() as on_progress:
        comparison = evaluate_model(
            loaded, studies, split.lower(), cache=cache, seed=seed, on_progress=on_progress
        )
    if as_json:
        heading = {"model": loaded.manifest.version, "split": split}
        print(msgspec.json.encode(heading | msgspec.to_builtins(comparison)).decode())
        return
    ours = comparison.systems[MODEL]
    print(f"Model {loaded.manifest.version} on {comparison.studies} {split} studies", end=" ")
    print("(95% bootstrap intervals in brackets)\n")
    print(_table(_score_rows(comparison, ours)), end="\n\n")
    print(_table(_finding_rows(ours, loaded.manifest.not_assessed)))
    if ours.distinct_drafts == 1 < comparison.studies:
        print("\nThis model gives every study the same draft.")


def _score_rows(comparison: "Comparison", ours: "SystemScores") -> list[list[str]]:
    systems = comparison.systems.values()
    rows = [["", *comparison.systems, "model - constant"]]
    for name in ours.scores:
        cells = [system.scores.get(name) for system in systems] + [ours.gains.get(name)]
        rows.append([name, *map(_interval, cells)])
    rows.append(["retrieval_share", *(_number(s.retrieval_share) for s in systems), ""])
    rows.append(["distinct_drafts", *(str(s.distinct_drafts) for s in systems), ""])
    rows.append(["declined", *(str(s.declined) for s in systems), ""])
    return rows


def _finding_rows(ours: "SystemScores", not_assessed: Sequence[str]) -> list[list[str]]:
    rows = [["finding", "true", "stated", "precision", "recall", "AUC", ""]]
    for name, counts in ours.by_finding.items():
        ratios = (counts.precision if counts.stated else None, counts.recall, ours.auc.get(name))
        remark = "not assessed" if name in not_assessed else ""
        rows.append([name, str(counts.true), str(counts.stated), *map(_number, ratios), remark])
    return rows


def _interval(interval: "Interval | None") -> str:
    return f"{interval.value:.3f} [{interval.low:.3f}, {interval.high:.3f}]" if interval else ""


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def _table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
