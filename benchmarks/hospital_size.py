"""Times the real window on workspaces of 10,000 and 100,000 studies. Needs Linux, but no display.

    python -m benchmarks.hospital_size [--work DIR] [--postgresql URL]

`hospital` describes the workspaces; building them takes some minutes and 1.5 GB. Launch, the next
study and signing are timed as in `window_speed`. The worklist is timed from the change of a control
until every row in sight is painted, and a search includes the pause that it waits for after a key.
A figure is the median of three or five, but for a jump to the end and the Training page.
The window makes its automatic backup during a run, if one is due.

Reading one study is the same job at either size, so its time and memory should stay level. A list
counts what matches, and may take as much longer as there are more studies.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure, amount, at_most, observed, report
from benchmarks.hospital_runs import SEARCHES, SIZES, add_options, workspaces
from benchmarks.window_speed import SCREEN, launches, run_app

LAUNCH_S, LIST_MS, MEMORY_MB = 2, 200, 600
ONE_STUDY_MS = {"Next unread": 100, "Signing": 100}
LEVEL_TIME, LEVEL_MEMORY = 1.5, 1.15
UNTARGETED = "Training page"


def measure(workspace: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        screen = Path(folder, "screen.json")
        screen.write_text(json.dumps({"screens": [SCREEN]}), encoding="utf-8")
        launch = launches(screen, workspace, 3)
        probe = "benchmarks.hospital_probe"
        return run_app(screen, workspace, json.dumps(SEARCHES), module=probe) | launch


def figures(small: dict[str, float], large: dict[str, float]) -> Iterator[Figure]:
    def growth(key: str) -> float:
        return large[key] / small[key]

    def beside(key: str, unit: str) -> str:
        return f"{amount(small[key], unit)} at {SIZES[0]:,}"

    launch = f"Launch, with {SIZES[1]:,} studies"
    note = f"{beside('launch_s', 's')}; processor {amount(large['launch_cpu_s'], 's')}"
    yield at_most(launch, large["launch_s"], LAUNCH_S, "s", note)
    level, counting = {"Launch": growth("launch_s")}, {}
    for name in (key.removesuffix(" ms") for key in large if key.endswith(" ms")):
        key = f"{name} ms"
        note = f"{beside(key, 'ms')}; processor {amount(large[f'{name} cpu'], 'ms')}"
        if f"{name} rows" in large:
            note += f"; {large[f'{name} rows']:,} found"
        if name == UNTARGETED:
            yield observed(name, large[key], "ms", note)
        else:
            yield at_most(name, large[key], ONE_STUDY_MS.get(name, LIST_MS), "ms", note)
            (level if name in ONE_STUDY_MS else counting)[name] = growth(key)
    yield at_most("Peak memory", large["memory"], MEMORY_MB, "MB", beside("memory", "MB"))
    for title, growths, most in (
        ("launch, next unread and signing", level, LEVEL_TIME),
        ("the worklist", counting, SIZES[1] / SIZES[0]),
    ):
        worst = max(growths, key=growths.__getitem__)
        yield at_most(f"Largest growth of {title}", growths[worst], most, "times", worst)
    yield at_most("Growth of peak memory", growth("memory"), LEVEL_MEMORY, "times")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_options(parser, "--postgresql")
    options = parser.parse_args()
    with workspaces(options.work, options.postgresql) as folders:
        if options.build_only:
            return 0
        return report(figures(*map(measure, folders)))


if __name__ == "__main__":
    sys.exit(main())
