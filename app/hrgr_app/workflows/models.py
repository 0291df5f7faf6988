"""Which model drafts for a workspace."""

from pathlib import Path

from hrgr_resources import STARTER_MODEL


def active_model(workspace_dir: Path | None) -> Path:
    """The folder of the model in use: the starter, as no workspace has models of its own.

    Never creates a workspace, so that `hrgr draft` leaves nothing behind.
    """
    return STARTER_MODEL
