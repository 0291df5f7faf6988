"""What a killed program left half written goes, and what a running one is writing stays."""

import os
import subprocess
import sys

from hrgr_app.services.crash_recovery import clear_leftovers
from hrgr_app.services.image_store import stage_copy
from hrgr_app.services.models import staging_folder
from hrgr_app.services.training.runs import locked_run


def written(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(b"half")
    return file


def test_an_image_goes_once_its_writer_on_this_station_has_died(workspace, monkeypatch):
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as dead:
        pid = dead.pid
    in_use = stage_copy(workspace, b"in use", ".dcm").partial
    with monkeypatch.context() as patch:
        patch.setattr(os, "getpid", lambda: pid)
        stage_copy(workspace, b"abandoned", ".dcm")
        patch.setenv("HRGR_STATION", "another/station")
        elsewhere = stage_copy(workspace, b"elsewhere", ".dcm").partial
    clear_leftovers(workspace)
    assert set(in_use.parent.iterdir()) == {in_use, elsewhere}


def test_half_a_model_an_unpacked_archive_and_half_a_run_go(workspace):
    names = ("models/.incoming/model.json", "cache/hrgr-unpacked-1/files/0/a", "run/snapshot.json")
    files = [written(workspace.folder / name) for name in names]
    clear_leftovers(workspace)
    assert not any(file.parent.exists() for file in files)


def test_a_model_and_a_run_that_are_being_written_stay(workspace):
    with staging_folder(workspace) as folder, locked_run(workspace) as run:
        files = [written(folder / "model.json"), written(run.folder / "snapshot.json")]
        clear_leftovers(workspace)
        assert all(file.exists() for file in files)
