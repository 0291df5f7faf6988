"""How `workspace-0009.zip` was made: by this script, run in a checkout of commit 9c582fa.

PYTHONPATH=.:app:db:resources python write_later_workspace.py MODEL.zip OUT.zip
"""

import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hrgr_app.workflows.department.connections import save_peer, save_station
from hrgr_app.workflows.importing.paths import import_paths
from hrgr_app.workflows.leases import hold_study, new_holder
from hrgr_app.workflows.training.activating import activate
from hrgr_app.workflows.training.runs import holding_run
from hrgr_app.workflows.workspace import Workspace
from hrgr_core.exchange.network.peers import Caller, Peer, PeerKind, Station

from tests.released.write_workspace import fill
from tests.support import tuned_site
from tests.support.deliveries import write_outside_report
from tests.support.toy_collection import write_toy_collection


def fill_further(workspace, scratch):
    """Studies 1 to 4 are those of the first release's workspace, and the toy site's follow."""
    ris = Peer(name="放射科", kind=PeerKind.RIS, host="127.0.0.1", port=2575, takes_reports=True)
    save_peer(workspace, ris)
    callers = (Caller.parse("CR1"),)
    save_station(workspace, Station(ae_title="ROOM1", receives=True, callers=callers))
    fill(workspace, scratch)
    patient = {"StudyInstanceUID": "1.2.4", "PatientID": "P4", "PatientName": "Doe^Jane"}
    import_paths(workspace, [write_outside_report(scratch / "outside.dcm", **patient)])
    (workspace.folder / "words.txt").write_text("磨玻璃影\n", encoding="utf-8")
    tuned_site.import_site(workspace, write_toy_collection(scratch / "toy"), scratch / "site.csv")
    outcome = tuned_site.train_without_keeping(workspace)
    with holding_run(workspace) as run:
        activate(workspace, run.finish(outcome).version, "王 Reader")
    hold_study(workspace, 3, new_holder())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        for variable, value in {"HRGR_STATION": "room-1", "LOGNAME": "reader"}.items():
            patch.setenv(variable, value)
        shutil.unpack_archive(sys.argv[1], starter := Path(folder, "starter"))
        tuned_site.use_toy_starter(patch, starter)
        with Workspace(Path(folder, "workspace")) as made:
            fill_further(made, Path(folder))
        shutil.rmtree(made.cache)
        shutil.make_archive(sys.argv[2].removesuffix(".zip"), "zip", made.folder)
