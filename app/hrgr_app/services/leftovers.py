"""Clearing away what a killed program left half written. Some of it holds patients' data."""

from hrgr_app.services.image_store import remove_abandoned_copies
from hrgr_app.services.models import remove_abandoned_model
from hrgr_app.services.workspace import Workspace
from hrgr_core.io.unpacking import ScratchFolder


def clear_leftovers(workspace: Workspace) -> None:
    """Whatever a running program is writing stays, and so does a run that can be taken up."""
    remove_abandoned_copies(workspace)
    remove_abandoned_model(workspace)
    ScratchFolder(workspace.cache).close()
    if (workspace.local / "run").exists():
        from hrgr_app.services.training.runs import recover_run  # Slow to load.

        recover_run(workspace)
