"""Keeping the indexes up with the signed reports, a batch at a time, so saves can come between.

A command catches up before it answers. A page does so only if that is brief, and otherwise shows
what is indexed so far, while `hrgr_app.jobs.indexer` works through the rest.
"""

from typing import Any

from hrgr_app.services import draft_comparisons, report_labels
from hrgr_app.services.child_processes import child_command
from hrgr_app.services.shared_folder import read_link
from hrgr_app.services.workspace import Workspace
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.translation import tr
from hrgr_db import indexing, report_terms, search
from hrgr_db.indexing import Index

INDEXES: tuple[Index[Any], ...] = (
    search.INDEX,
    report_labels.INDEX,
    draft_comparisons.INDEX,
    report_terms.INDEX,
)
BRIEF_BACKLOG = 200
"""How many reports can be indexed without a noticeable wait."""


def backlog(workspace: Workspace, *indexes: Index[Any]) -> int:
    """Return about how many reports are lacking from these indexes, which by default are all."""
    with workspace.db.read() as tx:
        return max(indexing.backlog(tx, index) for index in indexes or INDEXES)


def index_more(workspace: Workspace, *indexes: Index[Any]) -> int:
    """Add one batch to each index that is behind, and return the backlog that is left."""
    for index in indexes or INDEXES:
        with workspace.db.read() as tx:
            if not indexing.backlog(tx, index):
                continue
            batch = indexing.next_batch(tx, index)
        with workspace.db.write() as tx:
            indexing.put_batch(tx, batch)
    return backlog(workspace, *indexes)


def catch_up(
    workspace: Workspace,
    *indexes: Index[Any],
    on_progress: OnProgress = ignore_progress,
) -> None:
    """Index all that is lacking. Progress is reported only if that takes several batches."""
    total = backlog(workspace, *indexes)
    while total and (left := index_more(workspace, *indexes)):
        on_progress(Progress(tr("Going through signed reports"), max(total - left, 0), total))


def catch_up_on_all(workspace: Workspace, on_progress: OnProgress) -> None:
    """Index all that is lacking, the labels first.

    They take the least time, and whoever has just added a finding is waiting for its cases.
    """
    catch_up(workspace, search.INDEX, report_labels.INDEX, on_progress=on_progress)
    catch_up(workspace, on_progress=on_progress)


def catch_up_briefly(workspace: Workspace, *indexes: Index[Any]) -> int:
    """Bring up to date those indexes that lack little, and return the backlog of the others."""
    left = 0
    for index in indexes:
        if (lacking := backlog(workspace, index)) > BRIEF_BACKLOG:
            left = max(left, lacking)
        elif lacking:
            catch_up(workspace, index)
    return left


def indexing_command(workspace: Workspace) -> list[str]:
    """Return the command that catches up on every index in a process of its own."""
    return child_command(
        "index", workspace.local if read_link(workspace.local) else workspace.folder
    )
