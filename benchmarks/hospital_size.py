"""Times the real window on workspaces of 10,000 and 100,000 studies. Needs Linux, but no display.

    python -m benchmarks.hospital_size [--work DIR] [--postgresql URL] [--pages-only]

`hospital` describes the workspaces; building them takes ten minutes and 1.5 GB. Launch, the next
study and signing are timed as in `window_speed`. The worklist is timed from the change of a control
until every row in sight is painted, and a search includes the pause that it waits for after a key.
A figure is the median of three or five, but for a jump to the end and a page's first showing.
The window makes its automatic backup during a run, if one is due. Last, a copy of the larger
workspace loses its indexes, as in an update, and a reader works while they are built again.

Reading one study is the same job at either size, so its time and memory should stay level. A list
counts what matches, and may take as much longer as there are more studies.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from benchmarks.figures import Figure, amount, at_most, report
from benchmarks.hospital import hospital
from benchmarks.hospital_runs import SEARCHES, SIZES, add_options, workspaces
from benchmarks.window_speed import SCREEN, launches, run_app
from hrgr_app.services.indexing import INDEXES
from hrgr_app.services.workspace import Workspace
from hrgr_db import indexing, search

LAUNCH_S, LIST_MS, MEMORY_MB = 2, 200, 600
ONE_STUDY_MS = {"Next unread": 100, "Signing": 100}
LEVEL_TIME, LEVEL_MEMORY = 1.5, 1.15
PAGE_MS, WHILE_INDEXING_MS = 1000, 200


@contextmanager
def _screen() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        screen = Path(folder, "screen.json")
        screen.write_text(json.dumps({"screens": [SCREEN]}), encoding="utf-8")
        yield screen


def _probe(workspace: Path, part: str) -> dict[str, float]:
    with _screen() as screen:
        return run_app(screen, workspace, part, module="benchmarks.hospital_probe")


def measure(workspace: Path) -> dict[str, float]:
    with _screen() as screen:
        launch = launches(screen, workspace, 3)
    return _probe(workspace, json.dumps(SEARCHES)) | launch


def page_figures(workspace: Path) -> Iterator[Figure]:
    """Time only opening, signing and the pages."""
    found = _probe(workspace, "pages")
    for name in (key.removesuffix(" ms") for key in found if key.endswith(" ms")):
        note = f"processor {amount(found[f'{name} cpu'], 'ms')}"
        yield at_most(name, found[f"{name} ms"], ONE_STUDY_MS.get(name, PAGE_MS), "ms", note)


def indexing_figures(workspace: Path) -> Iterator[Figure]:
    """Time opening and signing in a copy that has only the search's index."""
    with tempfile.TemporaryDirectory(dir=workspace.parent) as scratch:
        copy = Path(scratch, "updated")
        shutil.copytree(workspace, copy)
        with Workspace(copy) as opened, opened.db.write() as tx:
            for index in set(INDEXES) - {search.INDEX}:
                indexing.reset(tx, index)
        found = _probe(copy, "indexing")
    note = f"{found['backlog']:,} reports were still to be indexed"
    for name in ONE_STUDY_MS:
        yield at_most(f"{name}, while indexing", found[f"{name} ms"], WHILE_INDEXING_MS, "ms", note)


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
        if name.endswith(" page"):
            yield at_most(name, large[key], PAGE_MS, "ms", note)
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
    parser.add_argument("--pages-only", action="store_true", help="of the larger; needs --work")
    options = parser.parse_args()
    if options.pages_only:
        if not options.work:
            parser.error("--pages-only needs --work")
        large = hospital(options.work, SIZES[1])
        return report(chain(page_figures(large), indexing_figures(large)))
    with workspaces(options.work, options.postgresql) as folders:
        if options.build_only:
            return 0
        updating = () if options.postgresql else indexing_figures(folders[1])
        return report(chain(figures(*map(measure, folders)), updating))


if __name__ == "__main__":
    sys.exit(main())
