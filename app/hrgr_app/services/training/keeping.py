"""Putting a model into the workspace: its folder is renamed whole, and then recorded."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from hrgr_app.services.models import damage_of, folder_of, open_shelf
from hrgr_app.services.workspace import Workspace
from hrgr_core.evaluation.promotion import Outcome
from hrgr_core.io.atomic import rename, sync_folder
from hrgr_core.model.model_files import unpack, verify
from hrgr_db import models
from hrgr_db.models import ModelRecord

_INCOMING = ".incoming"


@contextmanager
def incoming(workspace: Workspace, *, waits: bool = True) -> Iterator[Path]:
    """A free name for a folder beside the models. Whatever a crash left under it is cleared."""
    from filelock import FileLock  # Slow to load, and not needed at launch.

    folder = workspace.models / _INCOMING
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
    if (workspace.models / _INCOMING).exists():
        with suppress(TimeoutError), incoming(workspace, waits=False):
            pass


def keep_model(
    workspace: Workspace, source: Path, record: ModelRecord, outcome: Outcome | None = None
) -> ModelRecord:
    """Safe to repeat after a crash, when `source` may be gone. It mends a damaged copy."""
    folder = workspace.models / record.version
    if source.exists() and damage_of(folder):
        if workspace.is_shared and not source.is_relative_to(workspace.models):
            with incoming(workspace) as copy:  # A run's folder is on the station's own disk.
                unpack(source, copy)
                return keep_model(workspace, copy, record, outcome)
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


def with_own_copy(workspace: Workspace, model: ModelRecord) -> ModelRecord:
    """The starter is copied before anything refers to it, since a later release ships another."""
    if model.version != open_shelf(workspace).find("starter").version:
        return model
    if model.path and not damage_of(workspace.folder / model.path):
        return model
    with incoming(workspace) as folder:
        unpack(folder_of(None, workspace.folder), folder)
        return keep_model(workspace, folder, model)
