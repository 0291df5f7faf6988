import json
import sys
from types import SimpleNamespace

import pytest

from launcher import offline
from launcher.downloads import THIS_COMPUTER
from launcher.environment import Environment, SetupError
from tests.support.nvidia import GTX_1080, fit_cards


@pytest.fixture
def project(project):
    """Making a folder installs nothing in the project, so the tests' own pip saves a new one."""
    if sys.platform != "win32":
        (python := Environment(project).python).parent.mkdir(parents=True)
        python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
        python.chmod(0o755)
    return project


def wheels_in(folder):
    return sorted("-".join(wheel.name.split("-")[:2]) for wheel in folder.glob("wheels/*"))


def test_a_folder_is_made_and_installs_without_any_index(
    project, launch, indexes, tmp_path, monkeypatch
):
    folder = tmp_path / "stick"
    failed = launch(project, "offline", folder, "--gpu", "cu128")
    assert failed.stderr.endswith("torch's cu128 build could not be downloaded.\n")
    assert (failed.returncode, folder.exists()) == (1, False)

    assert launch(project, "offline", folder, "--gpu", "cu126").returncode == 0
    assert "already exists" in launch(project, "offline", folder).stderr
    folder = folder.rename(tmp_path / "100% 阅片室")
    indexes.asked.clear()

    wheel = next(folder.glob("wheels/torch-*cu126*"))
    whole = wheel.read_bytes()
    wheel.write_bytes(whole[:-1])
    assert f"{wheel} is missing or incomplete" in launch(folder, "install").stderr
    wheel.write_bytes(whole)
    assert "made without dictation" in launch(folder, "install", "--dictation").stderr

    fit_cards(tmp_path, monkeypatch, GTX_1080)
    done = launch(folder, "install")
    assert done.returncode == 0
    assert "hrgr desktop install --if-absent\nhrgr doctor\n" in done.stderr
    assert Environment(folder).output_of("-c", "import torch; print(torch.version.cuda)") == "12.6"
    assert launch(folder, "list").stdout == "hrgr list\n"
    assert indexes.asked == []


@pytest.mark.skipif(sys.platform == "win32", reason="it is about making one on another system")
def test_a_folder_for_windows_has_what_windows_needs(project, launch, tmp_path):
    folder = tmp_path / "stick"
    made = launch(project, "offline", folder, "--windows", "--python", "3.13.2")
    assert wheels_in(folder) == ["for_windows-1", "hrgr-1", "torch-2.16.0", "torchvision-0.31.0"]
    assert "vc_redist.x64.exe and put it in the folder" in made.stderr  # The site has a mirror.
    assert b"(py -3.13 " in (folder / "install.bat").read_bytes()
    refused = launch(folder, "install").stderr
    assert "is for Python 3.13 on Windows, and it was started with Python" in refused
    assert THIS_COMPUTER.python in refused
    assert not (folder / ".venv").exists()


@pytest.mark.parametrize(
    ("served", "is_kept"), [(b"MZ...", True), (b"<html>", False), (None, False)]
)
def test_microsofts_runtime_is_added_or_asked_for(indexes, tmp_path, served, is_kept):
    if served:
        (indexes.folder / "vc_redist.x64.exe").write_bytes(served)
    lack = offline._add_visual_cpp(tmp_path, SimpleNamespace(has_mirror=False))
    assert ((tmp_path / "vc_redist.x64.exe").exists(), not lack) == (is_kept, is_kept)


@pytest.mark.parametrize("text", ["", "[]", json.dumps({"system": "linux"})])
def test_a_damaged_manifest_is_named(tmp_path, text):
    (tmp_path / offline.MANIFEST).write_text(text)
    with pytest.raises(SetupError, match=r"offline\.json is damaged"):
        offline.OfflineFolder(tmp_path)
