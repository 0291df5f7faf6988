"""How `workspace-0011.zip` was made: by this script, run in a checkout of commit c85d94c.

PYTHONPATH=.:app:db:resources python write_corrected_workspace.py MODEL.zip OUT.zip

MODEL.zip is what `write_model.py` writes. It stands in for the starter, which is too large.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hrgr_app.workflows.department.connections import save_peer
from hrgr_app.workflows.department.outbox import retry_entries
from hrgr_app.workflows.importing.paths import import_paths
from hrgr_app.workflows.safekeeping.backing_up import back_up
from hrgr_app.workflows.training.activating import activate
from hrgr_app.workflows.training.runs import holding_run
from hrgr_app.workflows.workspace import Workspace
from hrgr_core.exchange.network.peers import Peer, PeerKind
from tests.support.correcting import move, remove
from tests.support.department import film

from tests.released.write_workspace import fill
from tests.support import tuned_site
from tests.support.exporting import Clinic
from tests.support.toy_collection import write_toy_collection


def fill_and_correct(workspace, scratch):
    """Studies 1 to 4 are the first release's. The backup is from before 5 and 6 were corrected."""
    fill(workspace, scratch)
    pacs = {"host": "127.0.0.1", "port": 104, "ae_title": "ARCHIVE", "takes_reports": True}
    save_peer(workspace, Peer(name="PACS", kind=PeerKind.PACS, **pacs))
    for study in (5, 6):
        own = {"PatientID": f"P{study}", "AccessionNumber": f"A{study}"}
        import_paths(workspace, [film(scratch, study, **own)])
    Clinic(workspace, scratch).sign(5, "The lungs are clear.", by="王 Reader")
    back_up(workspace)
    move(workspace, 5)
    retry_entries(workspace, [1], identity_checked=True)
    remove(workspace, 6)


def tune_and_activate(workspace, scratch):
    """The toy site's studies follow, from 7 on."""
    tuned_site.import_site(workspace, write_toy_collection(scratch / "toy"), scratch / "site.csv")
    outcome = tuned_site.train_without_keeping(workspace)
    with holding_run(workspace) as run:
        activate(workspace, run.finish(outcome).version, "王 Reader")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        for variable, value in {"HRGR_STATION": "room-1", "LOGNAME": "reader"}.items():
            patch.setenv(variable, value)
        shutil.unpack_archive(sys.argv[1], starter := Path(folder, "starter"))
        tuned_site.use_toy_starter(patch, starter)
        with Workspace(Path(folder, "workspace")) as made:
            fill_and_correct(made, Path(folder))
            tune_and_activate(made, Path(folder))
        shutil.rmtree(made.cache)
        shutil.make_archive(sys.argv[2].removesuffix(".zip"), "zip", made.folder)
