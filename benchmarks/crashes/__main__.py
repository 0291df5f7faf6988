"""Kills the real app at seeded random moments, and looks at what is left. Needs fork.

The kills go round seven activities, in one workspace; migration takes a released one each time,
and training, which is slow, sits out every second round.
Each run is `hrgr` itself, as a command or as the window (offscreen), with its real model and
training processes. A tiny model stands in for the starter, and fine-tuning takes few steps.

The victim writes to a pipe what the user asks for, and what the user is told. SIGKILL comes at a
step of a transaction or of writing a file, or by the clock; some spare the child
processes, which must end by themselves. A kill is mid-activity if something had been asked for
and was not yet acknowledged.

A reader with none of the app's code then compares patients, studies, reports, images, templates
and models: each is as last acknowledged, or wholly as asked for since. At once the window is
reopened, or the import, migration or run is repeated to the result of an uninterrupted one.
Last, nothing half written may be left, and `hrgr check` must be clean.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.figures import Figure, at_least, at_most, observed, report

if TYPE_CHECKING:
    from benchmarks.crashes.kills import Kill


def figures(kills: Sequence["Kill"]) -> Iterator[Figure]:
    for activity in dict.fromkeys(kill.activity for kill in kills):
        own = [kill.is_mid_activity for kill in kills if kill.activity == activity]
        yield observed(f"Kills in the middle of {activity}", f"{sum(own)} of {len(own)}")
    for step, times in Counter(kill.step for kill in kills if kill.is_mid_activity).most_common():
        yield observed(f"Of those, {step}", times)
    landed = 100 * sum(kill.is_mid_activity for kill in kills) / len(kills)
    yield at_least("Kills that landed mid-activity", landed, 80, "%")
    yield observed("Kills that spared the child processes", sum(kill.is_alone for kill in kills))
    yield observed("Changes acknowledged before a kill", sum(kill.acknowledged for kill in kills))
    yield at_most("Most typing lost", max(kill.typing_lost for kill in kills), 2, "s")
    faulty = sum(bool(kill.faults) for kill in kills)
    yield at_most(f"Kills with a loss or any other fault, of {len(kills)}", faulty, 0)


def keep_to(work: Path) -> None:
    """Set the environment before torch and Qt load. A threaded process cannot be forked."""
    os.environ |= {"OMP_NUM_THREADS": "1", "QT_QPA_PLATFORM": "offscreen"}
    os.environ |= {"HRGR_INTERFACE_LANGUAGE": "en", "CUDA_VISIBLE_DEVICES": ""}
    for variable in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        os.environ[variable] = str(work / "home")


def run(work: Path, options: argparse.Namespace) -> Iterator["Kill"]:
    keep_to(work)
    from benchmarks.crashes.kills import ACTIVITIES, kill_in_turn
    from benchmarks.crashes.site import Site

    if unknown := set(options.only) - set(ACTIVITIES):
        sys.exit(f"There is no activity {unknown.pop()}; choose from {', '.join(ACTIVITIES)}.")
    site, started = Site(work, options.model and options.model.resolve()), time.monotonic()
    kills = kill_in_turn(site, options.only or list(ACTIVITIES), options.kills, options.seed)
    with (work / "kills.jsonl").open("w", encoding="utf-8") as log:
        for number, kill in enumerate(kills, 1):
            print(json.dumps(asdict(kill)), file=log, flush=True)
            what = f"{kill.activity} ({kill.variant}), {kill.step}"
            line = f"{number:3} {time.monotonic() - started:4.0f} s  {what}"
            print(line, *kill.faults, sep="\n    FAULT: ", file=sys.stderr, flush=True)
            yield kill


def main() -> int:
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--work", type=Path, help="a new folder, which keeps workspace and logs")
    parser.add_argument("--only", nargs="+", default=[], metavar="ACTIVITY")
    parser.add_argument("--model", type=Path, help="a tiny model, to save training one")
    options = parser.parse_args()
    if options.kills < 1 or (options.work and any(options.work.glob("*"))):
        parser.error("give at least one kill, and a new or empty folder to work in")
    with tempfile.TemporaryDirectory() as passing:
        work = (options.work or Path(passing)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        return report(figures(list(run(work, options))))


if __name__ == "__main__":
    sys.exit(main())
