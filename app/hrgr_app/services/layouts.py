"""The layouts of a workspace: the department's, and each reader's own."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from hrgr_app.services.roles import Permission, require
from hrgr_app.services.settings import Setting
from hrgr_app.services.workspace import Workspace, has_workspace, workspace_folder
from hrgr_core.reports.layouts import LayoutSet
from hrgr_db import users
from hrgr_db.database import Transaction
from hrgr_db.records import User

_LAYOUTS = Setting("layouts", LayoutSet())
LayoutSets = dict[int | None, LayoutSet]
"""By a reader's id, their own layouts. The department's are under None."""


def read_layouts(tx: Transaction) -> LayoutSets:
    """Return the department's layouts, and those of each reader who has any."""
    stored = users.everyones_setting(tx, _LAYOUTS.name)
    found = {owner: _LAYOUTS.read({_LAYOUTS.name: value}) for owner, value in stored.items()}
    return {None: LayoutSet(), **found}


def load_layouts(workspace: Workspace) -> LayoutSets:
    """Return `read_layouts`, from a transaction of its own."""
    with workspace.db.read() as tx:
        return read_layouts(tx)


def peek_at_layouts(chosen: Path | None) -> LayoutSet:
    """Return the department's layouts, without creating a workspace."""
    if not has_workspace(workspace_folder(chosen)):
        return LayoutSet()
    with Workspace(chosen) as workspace:
        return load_layouts(workspace)[None]


def change_layouts(
    workspace: Workspace, owner: User | None, change: Callable[[LayoutSet], LayoutSet]
) -> LayoutSets:
    """Change a reader's layouts, or the department's for None, and return everyone's.

    The change is made to what is stored now, so that two stations keep each other's work.
    """
    owner_id = owner.id if owner else None
    with workspace.db.write() as tx:
        if owner is None:
            require(tx, workspace.reader, Permission.CURATE)
        found = read_layouts(tx)
        found[owner_id] = change(found.get(owner_id, LayoutSet()))
        users.store_settings(tx, owner_id, {_LAYOUTS.name: msgspec.to_builtins(found[owner_id])})
    return found
