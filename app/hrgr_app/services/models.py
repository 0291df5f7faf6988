"""Which model drafts for a workspace, and which others it has."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hrgr_app.services.workspace import Workspace, has_workspace, workspace_folder
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.model.manifest import read_manifest
from hrgr_core.model.model_files import verify
from hrgr_core.translation import tr
from hrgr_core.verdicts import Verdict
from hrgr_db import models
from hrgr_db.database import Transaction
from hrgr_db.models import Activation, ModelRecord
from hrgr_db.records import ModelOrigin
from hrgr_resources import STARTER_MODEL


@dataclass(frozen=True)
class Shelf:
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


def open_shelf(workspace: Workspace) -> Shelf:
    with workspace.db.read() as tx:
        return read_shelf(tx)


def read_shelf(tx: Transaction) -> Shelf:
    kept, starter = {model.version: model for model in models.list_models(tx)}, _starter()
    starter = kept.setdefault(starter.version, starter)
    return Shelf(tuple(kept.values()), models.active(tx) or starter, tuple(models.activations(tx)))


def folder_of(model: ModelRecord | None, root: Path) -> Path:
    """With no model, or no copy of it, the folder of this release's starter."""
    return root / model.path if model and model.path else STARTER_MODEL


def active_folder(tx: Transaction, root: Path) -> Path:
    """Until a model is activated, it is the starter of whichever release is running."""
    return folder_of(models.active(tx), root)


def folder_in_use(workspace: Workspace) -> Path:
    with workspace.db.read() as tx:
        return active_folder(tx, workspace.folder)


def active_model(workspace_dir: Path | None) -> Path:
    """The folder of the model in use, checked for damage.

    Never creates a workspace, so that `hrgr draft` leaves nothing behind.
    """
    if not has_workspace(workspace_folder(workspace_dir)):
        return STARTER_MODEL
    with Workspace(workspace_dir) as workspace:
        folder = folder_in_use(workspace)
    if damage := damage_of(folder):
        raise HrgrError(
            tr(
                "The active model cannot be used ({}); go back with `hrgr models rollback` "
                "or `hrgr models activate starter`."
            ).format(damage)
        )
    return folder


def damage_of(folder: Path, *, trusts_starter: bool = True) -> str:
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
