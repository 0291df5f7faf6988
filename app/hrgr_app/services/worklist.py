"""Finding studies."""

from collections.abc import Iterator

from hrgr_app.services.workspace import Workspace
from hrgr_db import search, users, worklist
from hrgr_db.records import User
from hrgr_db.worklist import SearchCache, WorklistEntry, WorklistPage, WorklistQuery

_BATCH = 500
_LEFT_TO_A_SEARCH = 100
"""Reports that a search can index without being felt."""


def worklist_page(
    workspace: Workspace,
    query: WorklistQuery,
    offset: int,
    limit: int,
    matches: SearchCache | None = None,
) -> WorklistPage:
    if query.search.strip() and query.searches_reports:
        update_search_index(workspace)
    with workspace.db.read() as tx:
        return worklist.page(tx, query, offset, limit, matches)


def update_search_index(workspace: Workspace) -> None:
    while index_backlog(workspace, 0):
        pass


def index_backlog(workspace: Workspace, tolerated: int = _LEFT_TO_A_SEARCH) -> bool:
    """Indexes one batch, and tells whether one was due. Saves get the lock between two."""
    with workspace.db.read() as tx:
        if search.backlog(tx) <= tolerated:
            return False
        batch = search.next_batch(tx)
    with workspace.db.write() as tx:
        search.put_batch(tx, batch)
    return True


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


def all_readers(workspace: Workspace) -> list[User]:
    with workspace.db.read() as tx:
        return users.list_users(tx)


def next_unread(workspace: Workspace, after: int = 0, holder: str = "") -> int | None:
    """Leaves the study `after` for the highest unread one in the list that is still to be seen.

    Not simply the row below: an urgent study can arrive above, and ratings reorder the rest.
    Those that the filters hide come last, so that a forgotten search strands nobody. Those
    that are open in a window are left out, unless `holder` is that window's token.
    """
    study_id, workspace.round.passed = _next_in_round(workspace, after, holder)
    return study_id


def upcoming_study(workspace: Workspace, after: int) -> int | None:
    """What `next_unread` would give, without moving on."""
    return _next_in_round(workspace, after, "")[0]


def change_token(workspace: Workspace) -> object:
    with workspace.db.read() as tx:
        return worklist.change_token(tx)


def _next_in_round(
    workspace: Workspace, after: int, holder: str
) -> tuple[int | None, frozenset[int]]:
    query, passed = workspace.round.query, workspace.round.passed | {after}
    with workspace.db.read() as tx:
        for excluded in (passed, frozenset({after})):
            for scope in dict.fromkeys((query, WorklistQuery(order=query.order))):
                if study_id := worklist.first_unread(tx, scope, excluded, holder):
                    return study_id, passed if excluded is passed else frozenset()
    return None, frozenset()
