"""Whether a workspace takes writes again."""

from hrgr_app.services.workspace import Workspace
from hrgr_db.database import probe_write


def check_writable(workspace: Workspace) -> None:
    with workspace.db.write() as tx:
        probe_write(tx)
