import json
import os
import plistlib
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from hrgr_app.services.desktop import find_entry, install_entry, remove_entry
from hrgr_app.ui.shell.application import icon_as_png, set_desktop_identity
from hrgr_core.errors import FileError
from tests.support.programs import program

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the entry is freedesktop's")
on_posix = pytest.mark.skipif(os.name != "posix", reason="a script stands in for the program")
AWKWARD = '放射科 100%f "it\'s" $HOME `x` a\\b'


def echoing(file, what="sys.argv[1:]"):
    """A program that writes what it was given, as JSON, to its output and beside itself."""
    file.parent.mkdir(exist_ok=True)
    code = f"import json, os, sys\ntold = json.dumps({what})\nprint(told)\n"
    file.write_text(f"#!{sys.executable}\n{code}open(__file__ + '.json', 'w').write(told)\n")
    file.chmod(0o755)
    return file


@on_linux
@pytest.mark.parametrize("name", ["plain", "my 环境", AWKWARD])
def test_a_desktop_starts_the_entry_with_its_paths_intact(hrgr, tmp_path, monkeypatch, name):
    monkeypatch.setattr(sys, "executable", str(echoing(tmp_path / name / "python")))
    workspace = tmp_path / name / "workspace"
    entry = Path(os.environ["XDG_DATA_HOME"], "applications", "hrgr.desktop")
    assert hrgr("desktop", "install", "--workspace", workspace) == (0, f"Wrote {entry}\n", "")

    assert subprocess.check_output([program("desktop-file-validate"), entry]) == b""
    started = subprocess.check_output([program("gio"), "launch", entry])
    assert json.loads(started) == ["-P", "-m", "hrgr_app.cli", "--workspace", str(workspace)]

    assert hrgr("desktop", "remove")[:2] == (0, f"Removed {entry}\n")
    assert not entry.exists()
    assert not workspace.exists()
    assert hrgr("desktop", "remove")[:2] == (0, "There is no entry to remove.\n")


@on_linux
def test_installing_again_keeps_the_entry_and_its_workspace(hrgr, tmp_path):
    assert hrgr("desktop", "install", "--if-absent", "--workspace", tmp_path / "ours")[0] == 0
    assert hrgr("desktop", "install", "--if-absent")[1].startswith("Kept ")
    assert str(tmp_path / "ours") in find_entry().read_text()


@on_posix
def test_a_mac_bundle_holds_its_icon_and_starts_this_python(tmp_path, monkeypatch):
    python = echoing(tmp_path / AWKWARD / "python", "[os.environ['HRGR_DIALOGS'], *sys.argv[1:]]")
    monkeypatch.setattr(sys, "executable", str(python))
    contents = install_entry(None, icon_as_png, "darwin") / "Contents"
    described = plistlib.loads((contents / "Info.plist").read_bytes())
    started = subprocess.check_output([contents / "MacOS" / described["CFBundleExecutable"]])
    assert json.loads(started) == ["1", "-P", "-m", "hrgr_app.cli"]
    with Image.open(contents / "Resources" / described["CFBundleIconFile"]) as icon:
        assert icon.format == "ICNS"
    assert remove_entry("darwin") == contents.parent
    assert not contents.parent.exists()


def test_another_program_of_the_same_name_is_left_alone():
    (own := Path.home() / "Applications" / "HRGR.app" / "Contents").mkdir(parents=True)
    with pytest.raises(FileError, match="did not put this here"):
        remove_entry("darwin")
    assert own.exists()


@on_posix
def test_powershell_is_asked_for_a_shortcut_without_a_console(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "programs"))
    with pytest.raises(FileError, match="PowerShell could not"):
        install_entry(None, icon_as_png, "win32")
    assert remove_entry("win32") is None

    echoing(tmp_path / "programs" / "powershell", "dict(os.environ)")
    shortcut = install_entry(Path("/my 工作"), icon_as_png, "win32")
    told = json.loads((tmp_path / "programs" / "powershell.json").read_text())
    assert Path(told["LINK_FOLDER"], told["LINK_NAME"]) == shortcut
    assert Path(told["LINK_PROGRAM"]).name == "pythonw.exe"
    assert told["LINK_ARGUMENTS"] == '-P -m hrgr_app.cli --workspace "/my 工作"'
    with Image.open(told["LINK_ICON"]) as icon:
        assert {(16, 16), (32, 32), (256, 256)} <= icon.info["sizes"]
    assert remove_entry("win32") == shortcut
    assert not Path(told["LINK_ICON"]).exists()


def test_the_window_has_the_icon(qapp):
    set_desktop_identity(qapp)
    picture = qapp.windowIcon().pixmap(32).toImage()
    assert (picture.pixelColor(0, 0).alpha(), picture.pixelColor(16, 16).alpha()) == (0, 255)
