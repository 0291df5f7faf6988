"""The model registry: which models a workspace has, which one drafts, and changing either.

Nothing else changes the active model, and no report is touched by a change.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from hrgr_app.services.reasons import tidy_reason
from hrgr_app.services.roles import Permission, require_of_reader
from hrgr_app.services.workspace import Workspace, has_workspace, workspace_folder
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.evaluation.promotion import Outcome, Verdict
from hrgr_core.io.atomic import rename, sync_folder
from hrgr_core.model.manifest import read_manifest
from hrgr_core.model.model_files import unpack, verify
from hrgr_core.translation import mark, tr
from hrgr_db import models, worklist
from hrgr_db.database import Transaction
from hrgr_db.models import Activation, ModelRecord
from hrgr_db.records import ModelOrigin
from hrgr_resources import STARTER_MODEL

_STAGING = ".incoming"
JUDGED_BETTER = mark("It was judged better than the model in use.")
_WAS_DAMAGED = mark("The files of the model in use were damaged.")


@dataclass(frozen=True)
class ModelRegistry:
    """A workspace's models and their activations, as read at one moment."""

    models: tuple[ModelRecord, ...]
    """The newest first. This release's starter is always among them."""
    active: ModelRecord
    activations: tuple[Activation, ...]

    @cached_property
    def previous(self) -> ModelRecord | None:
        """The model that rolling back would activate. Each roll back goes one step further."""
        replaced: list[str] = []
        for activation in self.activations:
            replaced = replaced[:-1] if activation.is_rollback else [*replaced, activation.replaced]
        return self.find(replaced[-1]) if replaced else None

    def is_recommended(self, model: ModelRecord) -> bool:
        """Return whether the model was judged better than the active one, and not rolled back."""
        is_better = model.verdict is Verdict.BETTER and model.parent == self.active.version
        return is_better and self.rollback_of(model) is None

    def rollback_of(self, model: ModelRecord) -> Activation | None:
        """Return the model's latest rollback. Activating its parent in its place is one too."""
        own = (each for each in reversed(self.activations) if each.replaced == model.version)
        return next((each for each in own if each.is_rollback or each.model == model.parent), None)

    def find(self, name: str) -> ModelRecord:
        """Return a model by its version, the beginning of its version, or the name `starter`."""
        wanted = _starter().version if name == "starter" else name.lower()
        found = [model for model in self.models if wanted and model.version.startswith(wanted)]
        if len(found) != 1:
            several = tr("Several models match {!r}; see `hrgr models list`.")
            none = tr("There is no model {!r}; see `hrgr models list`.")
            raise HrgrError((several if found else none).format(name))
        return found[0]


def open_registry(workspace: Workspace) -> ModelRegistry:
    """Read the registry in a transaction of its own."""
    with workspace.db.read() as tx:
        return read_registry(tx)


def read_registry(tx: Transaction) -> ModelRegistry:
    """Read the registry, adding this release's starter if it is not recorded yet."""
    known, starter = {model.version: model for model in models.list_models(tx)}, _starter()
    starter = known.setdefault(starter.version, starter)
    return ModelRegistry(
        tuple(known.values()), models.active(tx) or starter, tuple(models.activations(tx))
    )


def model_name(model: ModelRecord) -> str:
    """Return the name by which the window knows a model. Commands use its version instead."""
    is_shipped = model.origin is ModelOrigin.STARTER and model.version == _starter().version
    if is_shipped or model.kept_at is None:
        return tr("Starter model")
    name = {
        ModelOrigin.STARTER: tr("Earlier starter model, {}"),
        ModelOrigin.TUNED: tr("Fine-tuned model, {}"),
        ModelOrigin.IMPORTED: tr("Imported model, {}"),
    }[model.origin]
    return name.format(f"{model.kept_at.astimezone():%Y-%m-%d %H:%M}")


def reason_in_words(reason: str) -> str:
    """Return the reason for a change of model, in the window's language if the app gave it."""
    return tr(reason) if reason in (JUDGED_BETTER, _WAS_DAMAGED) else reason


def rollback_text(model: ModelRecord, registry: ModelRegistry) -> str:
    """Say who rolled a model back and why, or nothing if nobody did."""
    if (rollback := registry.rollback_of(model)) is None:
        return ""
    text = tr("{} rolled it back on {:%Y-%m-%d}.").format(rollback.author, rollback.at.astimezone())
    return f"{text} {reason_given(rollback)}".strip()


def reason_given(change: Activation) -> str:
    """Quote the reason for a change of model, or return nothing if none was given."""
    return tr("Reason: “{}”").format(reason_in_words(change.reason)) if change.reason else ""


def model_folder(model: ModelRecord | None, root: Path) -> Path:
    """Return a model's folder, or the starter's if there is no model or no copy of it."""
    return root / model.path if model and model.path else STARTER_MODEL


def active_folder(tx: Transaction, root: Path) -> Path:
    """Return the active model's folder, which is the shipped starter's until one is activated."""
    return model_folder(models.active(tx), root)


def folder_in_use(workspace: Workspace) -> Path:
    """Return the active model's folder, in a transaction of its own."""
    with workspace.db.read() as tx:
        return active_folder(tx, workspace.folder)


def checked_active_folder(workspace_dir: Path | None) -> Path:
    """Return the active model's folder, or raise HrgrError if the model is damaged.

    It never creates a workspace, so that `hrgr draft` leaves nothing behind.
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
    """Return what is wrong with a model's files, or an empty string.

    The shipped starter is trusted by default, as there is no other model to fall back on.
    """
    try:
        if not (trusts_starter and folder == STARTER_MODEL):
            verify(folder)
    except FileError as error:
        return str(error)
    return ""


def activate(
    workspace: Workspace, name: str, author: str, reason: str = "", *, instead_of: str | None = None
) -> ModelRecord:
    """Make a model the active one.

    `instead_of` is the version that the author believes to be active. If another has been activated
    meanwhile, nothing changes and HrgrError is raised.
    """
    require_of_reader(workspace, Permission.CHANGE_MODEL)
    registry = _check_still_active(open_registry(workspace), instead_of)
    model = registry.find(name)
    if model.version == registry.active.version:
        return _checked_model(workspace, model)
    return _switch(workspace, registry, model, author, reason, is_rollback=False)


def roll_back(
    workspace: Workspace, author: str, reason: str = "", *, instead_of: str | None = None
) -> ModelRecord:
    """Activate the previous model again. `instead_of` is as in `activate`."""
    require_of_reader(workspace, Permission.CHANGE_MODEL)
    registry = _check_still_active(open_registry(workspace), instead_of)
    if registry.previous is None:
        raise HrgrError(tr("There is no earlier model to roll back to."))
    return _switch(workspace, registry, registry.previous, author, reason, is_rollback=True)


def recover(workspace: Workspace, author: str) -> ModelRecord:
    """Replace a damaged active model with the previous one, or else with a fresh starter."""
    registry = open_registry(workspace)
    if not model_damage(model_folder(registry.active, workspace.folder)):
        return registry.active
    if registry.active != registry.find("starter"):
        with suppress(HrgrError):
            return roll_back(workspace, author, _WAS_DAMAGED, instead_of=registry.active.version)
    return activate(workspace, "starter", author, _WAS_DAMAGED, instead_of=registry.active.version)


@contextmanager
def staging_folder(workspace: Workspace, *, waits: bool = True) -> Iterator[Path]:
    """Lock the models' folder, and yield an unused path in it for a model that is arriving.

    Whatever is at that path is deleted before and afterwards.
    """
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
    """Delete a model that was still being copied in when the app crashed."""
    if (workspace.models / _STAGING).exists():
        with suppress(TimeoutError), staging_folder(workspace, waits=False):
            pass


def register_model(
    workspace: Workspace, source: Path, record: ModelRecord, outcome: Outcome | None = None
) -> ModelRecord:
    """Move a model's folder into the workspace with one rename, and then record it.

    It is safe to repeat after a crash, when `source` may be gone. It also replaces a damaged copy.
    """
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
    """Copy the starter into the workspace if `model` is the starter, and return its record.

    This must happen before anything refers to it, since a later release ships another starter.
    """
    if model.version != open_registry(workspace).find("starter").version:
        return model
    if model.path and not model_damage(workspace.folder / model.path):
        return model
    with staging_folder(workspace) as folder:
        unpack(model_folder(None, workspace.folder), folder)
        return register_model(workspace, folder, model)


def _starter() -> ModelRecord:
    manifest = read_manifest(STARTER_MODEL)
    reports = manifest.studies.get("train", 0)
    return ModelRecord(manifest.version, ModelOrigin.STARTER, reports=reports)


def _switch(
    workspace: Workspace,
    seen: ModelRegistry,
    model: ModelRecord,
    author: str,
    reason: str,
    *,
    is_rollback: bool,
) -> ModelRecord:
    reason = tidy_reason(reason)
    model, replaced = _checked_model(workspace, model), ensure_local_copy(workspace, seen.active)
    with workspace.db.write() as tx:
        _check_still_active(read_registry(tx), replaced.version)
        models.activate(
            tx, model.version, replaced.version, author, is_rollback=is_rollback, reason=reason
        )
        worklist.invalidate_ratings(tx)
    return model


def _checked_model(workspace: Workspace, model: ModelRecord) -> ModelRecord:
    model = ensure_local_copy(workspace, model)
    if damage := model_damage(model_folder(model, workspace.folder)):
        problem = tr("This model cannot be used ({}); import it again, or choose another.")
        raise HrgrError(problem.format(damage))
    return model


def _check_still_active(registry: ModelRegistry, active: str | None) -> ModelRegistry:
    if active not in (None, registry.active.version):
        raise HrgrError(tr("Another model has been activated meanwhile, and it stays in use."))
    return registry
