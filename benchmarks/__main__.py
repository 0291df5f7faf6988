"""Runs the benchmarks, one at a time, and ends with a table of each figure beside its target.

It exits with 1 if a target was missed or a benchmark crashed. The table is also kept in
WORK/figures.md, which is written again after each benchmark.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from benchmarks.figures import LOG_VARIABLE, Figure, Verdict, not_measured, read_log
from benchmarks.suite import SUITE, Benchmark, Inputs

_PROJECT = Path(__file__).parents[1]
_WHOLE = "(all its figures)"
Rows = list[tuple[str, Figure]]


def figures_of(command: Sequence[str]) -> list[Figure]:
    """Return a benchmark's figures. Those that came before a crash count too."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "figures.jsonl")
        log.touch()
        environment = os.environ | {LOG_VARIABLE: str(log)}
        status = subprocess.run(command, env=environment, cwd=_PROJECT, check=False).returncode
        figures, has_ended = read_log(log)
    if not has_ended or status != int(any(figure.has_failed for figure in figures)):
        name = "(the rest)" if figures else _WHOLE
        figures.append(Figure(name, "", "", Verdict.CRASHED, f"exit status {status}"))
    return figures


def as_table(rows: Rows) -> str:
    """Return a Markdown table, padded so that it can be read in a terminal too."""
    cells = [("Benchmark", "What", "Measured", "Target", "Verdict", "Note")]
    cells += [(name, f.name, f.measured, f.target, f.verdict, f.note) for name, f in rows]
    widths = [*(max(map(len, column)) for column in list(zip(*cells, strict=True))[:-1]), 4]
    lines = [[c.ljust(width) for c, width in zip(row, widths, strict=True)] for row in cells]
    lines.insert(1, ["-" * width for width in widths])
    counts = Counter(figure.verdict for _, figure in rows if figure.verdict)
    summary = ", ".join(f"{counts[each]} {each.lower()}" for each in Verdict if counts[each])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + f"\n{summary}\n"


def run(chosen: Sequence[Benchmark], inputs: Inputs, *, runs_long: bool) -> Rows:
    rows: Rows = []
    inputs.work.mkdir(parents=True, exist_ok=True)
    for benchmark in chosen:
        is_put_off = benchmark.is_long and not runs_long
        if reason := benchmark.skip_reason(inputs) or ("long: give --long" if is_put_off else ""):
            figures = [not_measured(_WHOLE, "", reason)]
        else:
            print(f"\n== {benchmark.name}", flush=True)
            started = time.monotonic()
            figures = figures_of(benchmark.command(inputs))
            print(f"== {benchmark.name} took {time.monotonic() - started:.0f} s", flush=True)
        rows += [(benchmark.name, figure) for figure in figures]
        (inputs.work / "figures.md").write_text(as_table(rows), encoding="utf-8")
    return rows


def main(arguments: Sequence[str] | None = None, suite: Sequence[Benchmark] = SUITE) -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--data", type=_folder, metavar="IU", help="the IU collection's folder")
    parser.add_argument(
        "--chinese", type=_folder, metavar="DIR", help="holds ultrasound-findings.csv and cov-ctr/"
    )
    parser.add_argument("--films", type=_folder, metavar="DIR", help="other hospitals' films")
    parser.add_argument(
        "--nih", type=_folder, metavar="DIR", help="NIH's films, with expert labels"
    )
    parser.add_argument(
        "--masks", type=_folder, metavar="DIR", help="films with heart and lung masks"
    )
    parser.add_argument(
        "--work",
        type=Path,
        metavar="DIR",
        default=_PROJECT / ".benchmarks_cache",
        help="keeps workspaces, features and checkpoints between runs (default: .benchmarks_cache)",
    )
    names = sorted({name for each in suite for name in (each.module, each.name)})
    for option, does in (("--only", "run it, even if it is long"), ("--skip", "leave it out")):
        several = {"action": "extend", "nargs": "+", "default": []}
        parser.add_argument(option, **several, choices=names, metavar="NAME", help=does)
    parser.add_argument("--long", action="store_true", help="also those that take up to hours")
    parser.epilog = f"Names: {', '.join(names)}."
    options = parser.parse_args(arguments)

    def is_among(benchmark: Benchmark, named: list[str]) -> bool:
        return benchmark.module in named or benchmark.name in named

    wanted = [each for each in suite if not options.only or is_among(each, options.only)]
    chosen = [each for each in wanted if not is_among(each, options.skip)]
    inputs = Inputs(
        options.work.resolve(),
        options.data,
        options.chinese,
        options.films,
        options.nih,
        options.masks,
    )
    rows = run(chosen, inputs, runs_long=options.long or bool(options.only))
    print(f"\n{as_table(rows)}", end="")
    return int(any(figure.has_failed for _, figure in rows))


def _folder(name: str) -> Path:
    if not Path(name).is_dir():
        raise argparse.ArgumentTypeError(f"{name} is not a folder")
    return Path(name).resolve()


if __name__ == "__main__":
    sys.exit(main())
