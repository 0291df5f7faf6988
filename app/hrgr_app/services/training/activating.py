"""Changing the model that drafts. Nothing else does so, and no report is touched by it."""

from contextlib import suppress

from hrgr_app.services.models import Shelf, damage_of, folder_of, open_shelf, read_shelf
from hrgr_app.services.training.keeping import with_own_copy
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr
from hrgr_db import models, worklist
from hrgr_db.models import ModelRecord


def activate(
    workspace: Workspace, name: str, author: str, *, instead_of: str | None = None
) -> ModelRecord:
    """`instead_of` is the version that the author takes to be active."""
    shelf = _as_seen(open_shelf(workspace), instead_of)
    model = shelf.find(name)
    if model.version == shelf.active.version:
        return _usable(workspace, model)
    return _switch(workspace, shelf, model, author, is_rollback=False)


def roll_back(workspace: Workspace, author: str, *, instead_of: str | None = None) -> ModelRecord:
    shelf = _as_seen(open_shelf(workspace), instead_of)
    if shelf.previous is None:
        raise HrgrError(tr("There is no earlier model to roll back to."))
    return _switch(workspace, shelf, shelf.previous, author, is_rollback=True)


def recover(workspace: Workspace, author: str) -> ModelRecord:
    """From a damaged active model to the one before it, or else to a fresh copy of the starter."""
    shelf = open_shelf(workspace)
    if not damage_of(folder_of(shelf.active, workspace.folder)):
        return shelf.active
    if shelf.active != shelf.find("starter"):
        with suppress(HrgrError):
            return roll_back(workspace, author, instead_of=shelf.active.version)
    return activate(workspace, "starter", author, instead_of=shelf.active.version)


def _switch(
    workspace: Workspace, seen: Shelf, model: ModelRecord, author: str, *, is_rollback: bool
) -> ModelRecord:
    model, replaced = _usable(workspace, model), with_own_copy(workspace, seen.active)
    with workspace.db.write() as tx:
        _as_seen(read_shelf(tx), replaced.version)
        models.activate(tx, model.version, replaced.version, author, is_rollback=is_rollback)
        worklist.invalidate_ratings(tx)
    return model


def _usable(workspace: Workspace, model: ModelRecord) -> ModelRecord:
    model = with_own_copy(workspace, model)
    if damage := damage_of(folder_of(model, workspace.folder)):
        raise HrgrError(
            tr("Model {} cannot be used ({}); import it again, or choose another.").format(
                model.version, damage
            )
        )
    return model


def _as_seen(shelf: Shelf, active: str | None) -> Shelf:
    if active not in (None, shelf.active.version):
        raise HrgrError(
            tr("Model {} has been activated meanwhile, and it stays in use.").format(
                shelf.active.version
            )
        )
    return shelf
