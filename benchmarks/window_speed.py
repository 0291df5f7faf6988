"""Times the real app, with the real model, at 1920 x 1080. Needs Linux, but no display.

    python -m benchmarks.window_speed

Every study has two uncompressed views of 3000 x 3000.

Launch   From starting a bare `hrgr` until the worklist and the first study's editable report are
         painted, and then until its images are too. The median of three; the model loads later.
Next     From "next unread" until the prefetched views and the stored draft are painted, with
         the last report's save included. The median of 15.
Stall    The longest gap of a 1 ms timer while 3 such studies and 20 small ones are imported, and
         drafted in the background. No training runs.
Memory   The window process's peak resident size after 200 studies, and its rise since the 50th.

The processor time beside a figure tells a slow app from a busy machine. For the stall it is that
of the window's thread, and otherwise that of all the window process's threads.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.window_probe import STUDIES
from benchmarks.window_studies import SIDE, fill_workspace, write_studies

SCREEN = {"name": "reading", "width": 1920, "height": 1080, "logicalDpi": 96}


def run_app(screen: Path, *arguments: Path) -> dict[str, float]:
    command = [sys.executable, "-m", "benchmarks.window_probe", *map(str, arguments)]
    environment = {"QT_QPA_PLATFORM": f"offscreen:configfile={screen}", **os.environ}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed app has its bytecode.
    started = time.time()
    lines = subprocess.check_output(command, env=environment, timeout=900).splitlines()
    figures: dict[str, float] = {k: v for line in lines for k, v in json.loads(line).items()}
    usable, images = figures["usable_at"] - started, figures["images_at"] - started
    return figures | {"launch_s": usable, "images_s": images}


def measure(folder: Path) -> dict[str, float]:
    workspace = folder / "workspace"
    write_studies(folder / "first", 1, SIDE, first=0)
    write_studies(folder / "later", 3, SIDE, first=1)
    write_studies(folder / "later", 20, 512, first=10)
    fill_workspace(workspace, folder / "first", STUDIES + 1)
    screen = folder / "screen.json"
    screen.write_text(json.dumps({"screens": [SCREEN]}), encoding="utf-8")
    run_app(screen, workspace)  # As on any day but the first, the bytecode is then on disk.
    runs = [run_app(screen, workspace, *more) for more in ((), (), (folder / "later",))]
    names = ("launch_s", "launch_cpu_s", "images_s")
    launches = {name: statistics.median(run[name] for run in runs) for name in names}
    return runs[-1] | launches


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        got = measure(Path(folder))
    rows = (
        ("Launch to a usable window", got["launch_s"], 1.5, "s", got["launch_cpu_s"]),
        ("Next study, prefetched", got["next_ms"], 100, "ms", got["next_cpu_ms"]),
        ("Longest event-loop stall", got["stall_ms"], 50, "ms", got["stall_cpu_ms"]),
        (f"Memory after {STUDIES} studies", got["late_mb"], 600, "MB", None),
        ("Its rise since the 50th", 100 * (got["late_mb"] / got["early_mb"] - 1), 10, "%", None),
    )
    for name, figure, target, unit, processor in rows:
        verdict = "met" if figure <= target else "MISSED"
        aside = "" if processor is None else f"processor {processor:.2f} {unit}"
        print(f"{name:<30}{figure:8.2f} {unit:<3} target {target:>4} {unit:<3} {verdict:<7}{aside}")
    print(f"{'Launch to the first images':<30}{got['images_s']:8.2f} s")
    return int(any(figure > target for _, figure, target, *_ in rows))


if __name__ == "__main__":
    sys.exit(main())
