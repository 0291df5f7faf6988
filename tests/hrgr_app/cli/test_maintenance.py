import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hrgr_app.services.doctor.workspace import check_workspace
from tests.support.pacs import film, signed_study


@pytest.fixture
def folder(workspace, tmp_path, monkeypatch):
    signed_study(workspace, tmp_path)
    workspace.close()
    monkeypatch.setenv("HRGR_WORKSPACE", str(workspace.folder))
    return workspace.folder


def test_what_backup_prints_restores_a_damaged_workspace(hrgr, folder):
    listing = hrgr("list", "--json")
    status, printed, _ = hrgr("backup")
    assert (status, Path(printed.strip()).parent) == (0, folder / "backups")
    (folder / "hrgr.sqlite").write_bytes(b"spoilt" * 999)
    for command in ("list", "check", "backup"):
        status, out, err = hrgr(command)
        assert status == 1
        assert f'hrgr restore "{printed.strip()}" --workspace "{folder}"' in out + err
    assert json.loads(hrgr("backup", "--list", "--json")[1])["backup"] == printed.strip()
    status, out, _ = hrgr("restore", printed.strip())
    assert (status, "Signed reports: 1." in out, "damaged database is kept" in out) == (
        0,
        True,
        True,
    )
    assert hrgr("list", "--json") == listing
    assert json.loads(hrgr("check", "--json")[1])["clean"] is True


def test_a_complete_copy_restores_a_deleted_workspace(hrgr, folder, tmp_path):
    listing = hrgr("list", "--json")
    assert hrgr("backup", tmp_path / "copy")[:2] == (0, f"{tmp_path / 'copy'}\n")
    assert "manual" in hrgr("backup", tmp_path / "copy", "--list")[1]
    shutil.rmtree(folder)
    assert hrgr("restore")[0] == 1
    assert hrgr("restore", tmp_path / "copy")[0] == 0
    assert (hrgr("list", "--json"), hrgr("check")[0]) == (listing, 0)


def test_a_missing_image_is_named_and_fails_each_command(hrgr, folder, tmp_path):
    (image := next(folder.glob("images/??/*"))).unlink()
    for command in (["check"], ["backup", tmp_path / "copy"], ["restore", tmp_path / "copy"]):
        status, out, err = hrgr(*command)
        assert (status, image.name in out + err) == (1, True)
    (fault,) = json.loads(hrgr("check", "--json")[1])["faults"]
    assert (fault["area"], set(fault)) == ("images", {"area", "problem", "advice"})


def test_an_import_backs_up_and_only_warns_if_it_cannot(hrgr, folder, tmp_path):
    (folder / "backups").write_text("In the folder's way.")
    status, _, err = hrgr("import", film(tmp_path, 2))
    assert (status, "the automatic backup failed" in err) == (0, True)
    (folder / "backups").unlink()
    hrgr("import", film(tmp_path, 3))
    assert json.loads(hrgr("backup", "--list", "--json")[1])["kind"] == "automatic"


def test_checking_loads_neither_torch_nor_qt(folder):
    program = (
        "import pathlib, sys; from tests.support.integrity import integrity_problems as faults;"
        "print(faults(pathlib.Path(sys.argv[1])), {'torch', 'PySide6'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", program, str(folder)]
    assert (
        subprocess.check_output(command, text=True, cwd=Path(__file__).parents[3]).strip()
        == "[] set()"
    )


def test_a_disk_that_is_not_mounted_is_refused(hrgr, folder, tmp_path):
    absent = tmp_path / "media" / "disk" / "hrgr"
    for command in (["backup", absent], ["import", film(tmp_path, 2), "--workspace", absent]):
        status, _, err = hrgr(*command)
        assert (status, f"{absent.parent}: there is no such folder" in err) == (1, True)
    assert not (tmp_path / "media").exists()
    assert "there is no such folder" in check_workspace(absent)[0][0].text


def test_a_move_outlasts_the_loss_of_the_database(hrgr, folder):
    hrgr("backup")
    new = ("--patient-id", "R900", "--name", "Right, Rita", "--reason", "Wrong order", "--yes")
    assert hrgr("correct", "move", "1.2.1", *new)[0] == 0
    (folder / "hrgr.sqlite").unlink()
    status, _, err = hrgr("restore")
    assert (status, "since the backup was kept: 1.2.1" in err) == (0, True)
    assert (json.loads(hrgr("list", "--json")[1])["patient_id"], hrgr("check")[0]) == ("R900", 0)
