"""Whether a workspace takes writes again."""

from hrgr_app.services.workspace import Workspace
from hrgr_db.writability import write_nothing


def check_writable(workspace: Workspace) -> None:
    with workspace.db.write() as tx:
        write_nothing(tx)
