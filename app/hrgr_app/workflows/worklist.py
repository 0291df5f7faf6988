"""Finding studies."""

from collections.abc import Iterator

from hrgr_app.workflows.workspace import Workspace
from hrgr_db import worklist
from hrgr_db.records import WorklistEntry
from hrgr_db.worklist import WorklistPage

_BATCH = 500


def worklist_page(workspace: Workspace, search: str, offset: int, limit: int) -> WorklistPage:
    with workspace.db.read() as tx:
        return worklist.page(tx, search, offset, limit)


def all_studies(workspace: Workspace) -> Iterator[WorklistEntry]:
    """In order of arrival, without holding them all in memory."""
    last = 0
    while True:
        with workspace.db.read() as tx:
            batch = worklist.arrived_after(tx, last, _BATCH)
        if not batch:
            return
        yield from batch
        last = batch[-1].study.id


def next_unread(workspace: Workspace, after: int = 0) -> int | None:
    with workspace.db.read() as tx:
        return worklist.next_unread(tx, after)


def change_mark(workspace: Workspace) -> object:
    with workspace.db.read() as tx:
        return worklist.change_mark(tx)
