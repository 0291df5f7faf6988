"""Times the real app, with the real model, at 1920 x 1080. Needs Linux, but no display.

    python -m benchmarks.window_speed

The studies that are read have two uncompressed views of 3000 x 3000.

Launch   From starting a bare `hrgr` until the worklist and the first study's editable report, with
         its stored draft, are painted, and then until its images are too. The median of five.
Next     From "next unread" until the prefetched views and the stored draft are painted, with
         the last report's save included. The median of 15.
Memory   The window process's peak resident size after 200 studies, and its rise since the 50th.
Stall    The longest gap of a 1 ms timer while 3 such studies and 20 small ones are imported, and
         drafted in the background; then during a whole fine-tuning run on their reports.
Signing  From the command until "Signed" is painted. The median of the first 7 of those.

The processor time beside a figure tells a slow app from a busy machine. For a stall it is that
of the window's thread, and otherwise that of all the window process's threads.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure, amount, at_most, observed, report
from benchmarks.window_day import LARGE_IMPORTS, SMALL_IMPORTS, STUDIES
from benchmarks.window_studies import SIDE, fill_workspace, write_studies

SCREEN = {"name": "reading", "width": 1920, "height": 1080, "logicalDpi": 96}
LAUNCHES = 5


def run_app(
    screen: Path, *arguments: object, module: str = "benchmarks.window_probe"
) -> dict[str, float]:
    """The first argument is the workspace. `module` calls `window_probe.main`."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    environment = {"QT_QPA_PLATFORM": f"offscreen:configfile={screen}", **os.environ}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed app has its bytecode.
    started = time.time()
    lines = subprocess.check_output(command, env=environment, timeout=900).splitlines()
    figures: dict[str, float] = {k: v for line in lines for k, v in json.loads(line).items()}
    usable, images = figures["usable_at"] - started, figures["images_at"] - started
    return figures | {"launch_s": usable, "images_s": images}


def launches(screen: Path, workspace: Path, count: int = LAUNCHES) -> dict[str, float]:
    """The medians of `launch_s`, `launch_cpu_s` and `images_s`."""
    run_app(screen, workspace)  # As on any day but the first, the bytecode is then on disk.
    runs = [run_app(screen, workspace) for _ in range(count)]
    names = ("launch_s", "launch_cpu_s", "images_s")
    return {name: statistics.median(run[name] for run in runs) for name in names}


def measure(folder: Path) -> Iterator[Figure]:
    workspace, later = folder / "workspace", folder / "later"
    write_studies(folder / "first", 1, SIDE, first=0)
    write_studies(later, LARGE_IMPORTS, SIDE, first=1)
    write_studies(later, SMALL_IMPORTS, 512, first=10)
    fill_workspace(workspace, folder / "first", STUDIES + 1)
    screen = folder / "screen.json"
    screen.write_text(json.dumps({"screens": [SCREEN]}), encoding="utf-8")

    got = launches(screen, workspace)
    yield _timed("Launch to a usable window", got, "launch", 2, "s")
    yield observed("Launch to the first images", got["images_s"], "s")
    got = run_app(screen, workspace, later, module="benchmarks.window_day")
    yield _timed("Next study, prefetched", got, "next", 100, "ms")
    yield _timed("Signing", got, "sign", 100, "ms")
    yield _timed("Longest stall during import and drafting", got, "stall", 50, "ms")
    yield _timed("Longest stall during training", got, "training_stall", 50, "ms")
    yield at_most(f"Memory after {STUDIES} studies", got["late_mb"], 600, "MB")
    yield at_most("Its rise since the 50th", 100 * (got["late_mb"] / got["early_mb"] - 1), 10, "%")


def _timed(name: str, got: dict[str, float], key: str, target: float, unit: str) -> Figure:
    processor = amount(got[f"{key}_cpu_{unit}"], unit)
    return at_most(name, got[f"{key}_{unit}"], target, unit, f"processor {processor}")


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        return report(measure(Path(folder)))


if __name__ == "__main__":
    sys.exit(main())
