"""Which model drafts for a workspace, and which others it has."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from hrgr_app.services.workspace import Workspace, has_workspace, workspace_folder
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.evaluation.promotion import Outcome, Verdict
from hrgr_core.io.atomic import rename, sync_folder
from hrgr_core.model.manifest import read_manifest
from hrgr_core.model.model_files import unpack, verify
from hrgr_core.translation import tr
from hrgr_db import models, worklist
from hrgr_db.database import Transaction
from hrgr_db.models import Activation, ModelRecord
from hrgr_db.records import ModelOrigin
from hrgr_resources import STARTER_MODEL


# MERGED models: Which model drafts for a workspace, and which others it has.
@dataclass(frozen=True)
class ModelRegistry:
    """A workspace's models, read at one moment."""

    models: tuple[ModelRecord, ...]
    """The newest first. This release's starter is always among them."""
    active: ModelRecord
    activations: tuple[Activation, ...]

    @cached_property
    def previous(self) -> ModelRecord | None:
        """What rolling back would activate. Each roll back goes one step further."""
        replaced: list[str] = []
        for activation in self.activations:
            replaced = replaced[:-1] if activation.is_rollback else [*replaced, activation.replaced]
        return self.find(replaced[-1]) if replaced else None

    def is_recommended(self, model: ModelRecord) -> bool:
        """A verdict holds only against the model that it was reached against."""
        return model.verdict is Verdict.BETTER and model.parent == self.active.version

    def find(self, name: str) -> ModelRecord:
        """By its version, the beginning of that, or `starter`."""
        wanted = _starter().version if name == "starter" else name.lower()
        found = [model for model in self.models if wanted and model.version.startswith(wanted)]
        if len(found) != 1:
            several = tr("Several models match {!r}; see `hrgr models list`.")
            none = tr("There is no model {!r}; see `hrgr models list`.")
            raise HrgrError((several if found else none).format(name))
        return found[0]


def open_registry(workspace: Workspace) -> ModelRegistry:
    with workspace.db.read() as tx:
        return read_registry(tx)


def read_registry(tx: Transaction) -> ModelRegistry:
    kept, starter = {model.version: model for model in models.list_models(tx)}, _starter()
    starter = kept.setdefault(starter.version, starter)
    return ModelRegistry(
        tuple(kept.values()), models.active(tx) or starter, tuple(models.activations(tx))
    )


def model_folder(model: ModelRecord | None, root: Path) -> Path:
    """With no model, or no copy of it, the folder of this release's starter."""
    return root / model.path if model and model.path else STARTER_MODEL


def active_folder(tx: Transaction, root: Path) -> Path:
    """Until a model is activated, it is the starter of whichever release is running."""
    return model_folder(models.active(tx), root)


def folder_in_use(workspace: Workspace) -> Path:
    with workspace.db.read() as tx:
        return active_folder(tx, workspace.folder)


def checked_active_folder(workspace_dir: Path | None) -> Path:
    """The folder of the model in use, checked for damage.

    Never creates a workspace, so that `hrgr draft` leaves nothing behind.
    """
    if not has_workspace(workspace_folder(workspace_dir)):
        return STARTER_MODEL
    with Workspace(workspace_dir) as workspace:
        folder = folder_in_use(workspace)
    if damage := model_damage(folder):
        raise HrgrError(
            tr(
                "The active model cannot be used ({}); go back with `hrgr models rollback` "
                "or `hrgr models activate starter`."
            ).format(damage)
        )
    return folder


def model_damage(folder: Path, *, trusts_starter: bool = True) -> str:
    """Empty if the model is sound. The starter is trusted, as there is no way back from it."""
    try:
        if not (trusts_starter and folder == STARTER_MODEL):
            verify(folder)
    except FileError as error:
        return str(error)
    return ""


def _starter() -> ModelRecord:
    manifest = read_manifest(STARTER_MODEL)
    reports = manifest.studies.get("train", 0)
    return ModelRecord(manifest.version, ModelOrigin.STARTER, reports=reports)


# MERGED activating: Changing the model that drafts. Nothing else does so, and no report is touched by it.
def activate(
    workspace: Workspace, name: str, author: str, *, instead_of: str | None = None
) -> ModelRecord:
    """`instead_of` is the version that the author takes to be active."""
    shelf = _check_still_active(open_registry(workspace), instead_of)
    model = shelf.find(name)
    if model.version == shelf.active.version:
        return _checked_model(workspace, model)
    return _switch(workspace, shelf, model, author, is_rollback=False)


def roll_back(workspace: Workspace, author: str, *, instead_of: str | None = None) -> ModelRecord:
    shelf = _check_still_active(open_registry(workspace), instead_of)
    if shelf.previous is None:
        raise HrgrError(tr("There is no earlier model to roll back to."))
    return _switch(workspace, shelf, shelf.previous, author, is_rollback=True)


def recover(workspace: Workspace, author: str) -> ModelRecord:
    """From a damaged active model to the one before it, or else to a fresh copy of the starter."""
    shelf = open_registry(workspace)
    if not model_damage(model_folder(shelf.active, workspace.folder)):
        return shelf.active
    if shelf.active != shelf.find("starter"):
        with suppress(HrgrError):
            return roll_back(workspace, author, instead_of=shelf.active.version)
    return activate(workspace, "starter", author, instead_of=shelf.active.version)


def _switch(
    workspace: Workspace, seen: ModelRegistry, model: ModelRecord, author: str, *, is_rollback: bool
) -> ModelRecord:
    model, replaced = _checked_model(workspace, model), ensure_local_copy(workspace, seen.active)
    with workspace.db.write() as tx:
        _check_still_active(read_registry(tx), replaced.version)
        models.activate(tx, model.version, replaced.version, author, is_rollback=is_rollback)
        worklist.invalidate_ratings(tx)
    return model


def _checked_model(workspace: Workspace, model: ModelRecord) -> ModelRecord:
    model = ensure_local_copy(workspace, model)
    if damage := model_damage(model_folder(model, workspace.folder)):
        raise HrgrError(
            tr("Model {} cannot be used ({}); import it again, or choose another.").format(
                model.version, damage
            )
        )
    return model


def _check_still_active(shelf: ModelRegistry, active: str | None) -> ModelRegistry:
    if active not in (None, shelf.active.version):
        raise HrgrError(
            tr("Model {} has been activated meanwhile, and it stays in use.").format(
                shelf.active.version
            )
        )
    return shelf


# MERGED keeping: Putting a model into the workspace: its folder is renamed whole, and then recorded.
_STAGING = ".incoming"


@contextmanager
def staging_folder(workspace: Workspace, *, waits: bool = True) -> Iterator[Path]:
    """A free name for a folder beside the models. Whatever a crash left under it is cleared."""
    from filelock import FileLock  # Slow to load, and not needed at launch.

    folder = workspace.models / _STAGING
    lock = workspace.models / ".lock"
    with FileLock(lock, timeout=-1 if waits else 0, mode=workspace.file_mode):
        workspace.grant(lock)
        shutil.rmtree(folder, ignore_errors=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned_model(workspace: Workspace) -> None:
    """One that was being copied in at a crash."""
    if (workspace.models / _STAGING).exists():
        with suppress(TimeoutError), staging_folder(workspace, waits=False):
            pass


def register_model(
    workspace: Workspace, source: Path, record: ModelRecord, outcome: Outcome | None = None
) -> ModelRecord:
    """Safe to repeat after a crash, when `source` may be gone. It mends a damaged copy."""
    folder = workspace.models / record.version
    if source.exists() and model_damage(folder):
        if workspace.is_shared and not source.is_relative_to(workspace.models):
            with staging_folder(workspace) as copy:  # A run's folder is on the station's own disk.
                unpack(source, copy)
                return register_model(workspace, copy, record, outcome)
        shutil.rmtree(folder, ignore_errors=True)
        workspace.grant(source)
        rename(source, folder)
    sync_folder(workspace.models)  # Also where a crash came between the rename and this.
    manifest = verify(folder)
    record = replace(
        record,
        parent=manifest.parent,
        path=folder.relative_to(workspace.folder).as_posix(),
        reports=manifest.studies.get("train", 0),
    )
    with workspace.db.write() as tx:
        return models.register(tx, record, manifest, outcome)


def ensure_local_copy(workspace: Workspace, model: ModelRecord) -> ModelRecord:
    """The starter is copied before anything refers to it, since a later release ships another."""
    if model.version != open_registry(workspace).find("starter").version:
        return model
    if model.path and not model_damage(workspace.folder / model.path):
        return model
    with staging_folder(workspace) as folder:
        unpack(model_folder(None, workspace.folder), folder)
        return register_model(workspace, folder, model)
