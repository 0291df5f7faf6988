"""Times what lies under the window, on workspaces of 10,000 and 100,000 studies.

    python -m benchmarks.worklist_speed [URL] [--work DIR]

It tells the database's share of `hospital_size`, whose workspaces it uses. A query's figure is the
median of five readings of one page of 50 rows, counts included. The jobs that must read every study
are timed once, and should take no more than 12 times as long for 10 times the studies.
"""

import argparse
import statistics
import sys
import timeit
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from benchmarks.figures import Figure, amount, at_most, report
from benchmarks.hospital_runs import SEARCHES, SIZES, add_options, workspaces
from hrgr_app.services.accuracy import read_accuracy
from hrgr_app.services.priors import priors_of
from hrgr_app.services.reading import open_case
from hrgr_app.services.templates import mine_workspace
from hrgr_app.services.training.overview import read_overview
from hrgr_app.services.triage import next_to_prepare
from hrgr_app.services.worklist import all_studies, change_token, upcoming_study, worklist_page
from hrgr_app.services.workspace import Workspace
from hrgr_db.worklist import StatusFilter, WorklistOrder, WorklistQuery

TARGET_MS, MOST_GROWTH = 200, 12
_TODAY = datetime.now().astimezone().date()
QUERIES = {
    "Open": WorklistQuery(),
    "Sort by likelihood": WorklistQuery(order=WorklistOrder.ABNORMALITY),
    "Status and signer": WorklistQuery(show=StatusFilter.SIGNED, signer_id=2),
    "The last year": WorklistQuery(first_day=_TODAY - timedelta(365)),
    **{f"Search: {name}": WorklistQuery(text) for name, text in SEARCHES.items()},
}
WHOLE_JOBS: dict[str, Callable[[Workspace], object]] = {
    "listing every study": lambda workspace: sum(1 for _ in all_studies(workspace)),
    "the Training page's overview": read_overview,
    "the Templates page's survey": mine_workspace,
    "the Accuracy page's figures": read_accuracy,
}


def time_queries(folder: Path, count: int) -> dict[str, float]:
    """Time the worklist's queries, in milliseconds."""
    with Workspace(folder) as workspace:
        page = partial(worklist_page, workspace, limit=50)
        works: dict[str, Callable[[], object]] = {
            **{name: partial(page, query, 0) for name, query in QUERIES.items()},
            "Scroll to the end": partial(page, WorklistQuery(), count - 50),
            "Next unread": partial(upcoming_study, workspace, 0),
            "Look for changes": partial(change_token, workspace),
            "Look for a study to draft": partial(next_to_prepare, workspace, 0, ()),
            "Read a study": partial(open_case, workspace, count),
            "Read its priors": partial(priors_of, workspace, count),
        }
        return {name: _milliseconds(work, 5) for name, work in works.items()}


def time_whole_jobs(folder: Path) -> dict[str, float]:
    with Workspace(folder) as workspace:
        return {name: _milliseconds(partial(job, workspace), 1) for name, job in WHOLE_JOBS.items()}


def figures(small: Path, large: Path) -> Iterator[Figure]:
    few, many = time_queries(small, SIZES[0]), time_queries(large, SIZES[1])
    for name, figure in many.items():
        yield at_most(name, figure, TARGET_MS, "ms", f"{amount(few[name], 'ms')} at {SIZES[0]:,}")
    few, many = time_whole_jobs(small), time_whole_jobs(large)
    for name, figure in many.items():
        note = f"{amount(few[name] / 1000, 's')}, {amount(figure / 1000, 's')}"
        yield at_most(f"Growth of {name}", figure / few[name], MOST_GROWTH, "times", note)


def _milliseconds(work: Callable[[], object], runs: int) -> float:
    return 1000 * statistics.median(timeit.repeat(work, "gc.enable()", number=1, repeat=runs))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_options(parser, "url")
    options = parser.parse_args()
    with workspaces(options.work, options.url) as folders:
        return 0 if options.build_only else report(figures(*folders))


if __name__ == "__main__":
    sys.exit(main())
