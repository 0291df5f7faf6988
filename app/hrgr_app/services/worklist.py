"""Listing and searching studies, and choosing the next one to read."""

from collections.abc import Iterator

from hrgr_app.services.indexing import catch_up
from hrgr_app.services.roles import Permission
from hrgr_app.services.workspace import Workspace
from hrgr_db import search, users, worklist
from hrgr_db.records import User
from hrgr_db.worklist import SearchCache, WorklistEntry, WorklistPage, WorklistQuery

_BATCH = 500


def worklist_page(
    workspace: Workspace,
    query: WorklistQuery,
    offset: int,
    limit: int,
    matches: SearchCache | None = None,
) -> WorklistPage:
    """Return one page of the studies that match a query."""
    if query.search.strip() and query.searches_reports:
        update_search_index(workspace)
    with workspace.db.read() as tx:
        return worklist.page(tx, query, offset, limit, matches)


def update_search_index(workspace: Workspace) -> None:
    """Index every signed report that the search does not have yet."""
    catch_up(workspace, search.INDEX)


def all_studies(workspace: Workspace) -> Iterator[WorklistEntry]:
    """Yield every study in order of arrival, without holding them all in memory."""
    last = 0
    while True:
        with workspace.db.read() as tx:
            batch = worklist.arrived_after(tx, last, _BATCH)
        if not batch:
            return
        yield from batch
        last = batch[-1].study.id


def all_readers(workspace: Workspace) -> list[User]:
    """Return every user of the workspace."""
    with workspace.db.read() as tx:
        return users.list_users(tx)


def next_unread(workspace: Workspace, after: int = 0, holder: str = "") -> int | None:
    """Move on from the study `after`, and return the highest unread one not yet passed.

    That need not be the row below: an urgent study can arrive above, and ratings reorder the rest.
    Studies that the filters hide come last, so a forgotten search strands nobody. Those open in a
    window are skipped, unless `holder` is that window's token. For an attending, a resident's
    preliminary report counts as unread.
    """
    study_id, workspace.worklist_pass.passed = _next_in_pass(workspace, after, holder)
    return study_id


def upcoming_study(workspace: Workspace, after: int) -> int | None:
    """Return the study that `next_unread` would, without moving on."""
    return _next_in_pass(workspace, after, "")[0]


def change_token(workspace: Workspace) -> object:
    """Return a value that differs whenever the worklist may have changed."""
    with workspace.db.read() as tx:
        return worklist.change_token(tx)


def _next_in_pass(
    workspace: Workspace, after: int, holder: str
) -> tuple[int | None, frozenset[int]]:
    query, passed = workspace.worklist_pass.query, workspace.worklist_pass.passed | {after}
    can_cosign = workspace.reader is not None and Permission.SIGN.allows(workspace.reader)
    with workspace.db.read() as tx:
        for excluded in (passed, frozenset({after})):
            for scope in dict.fromkeys((query, WorklistQuery(order=query.order))):
                study_id = worklist.first_unread(tx, scope, excluded, holder, can_cosign=can_cosign)
                if study_id:
                    return study_id, passed if excluded is passed else frozenset()
    return None, frozenset()
