"""Nothing is begun on a disk that is not mounted, and a network share is recognised."""

import os
import shutil
from pathlib import PurePosixPath

import pytest

from hrgr_app.services import network_drives
from hrgr_app.services import workspace as opening
from hrgr_app.services.backup import back_up, copy_workspace
from hrgr_app.services.network_drives import lies_on_remote, linux_mounts, macos_mounts
from hrgr_app.services.restore import restore_workspace
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError

LINUX = r"""/dev/sda1 / ext4 rw 0 0
systemd-1 /mnt/x\040ray autofs rw 0 0
//nas/x-ray /mnt/x\040ray cifs rw 0 0
/dev/sdb1 /mnt/x\040ray/disk xfs rw 0 0
nas:/home /home nfs4 rw 0 0
me@nas: /srv/放射 fuse.sshfs rw 0 0
"""
MACOS = """/dev/disk3s1s1 on / (apfs, sealed, local, read-only, journaled)
//me@nas/x-ray on /mnt/x ray (smbfs, nodev, nosuid, mounted by me)
/dev/disk4s1 on /mnt/x ray/disk (exfat, local, nodev)
nas:/home on /home (nfs)
//me@nas/r on /srv/放射 (afpfs, nodev)
"""
PLACES = {
    "/mnt/x ray/hrgr": True,
    "/mnt/x ray/disk/hrgr": False,
    "/home/me": True,
    "/homework": False,
    "/srv/放射": True,
}


@pytest.mark.parametrize(("read", "table"), [(linux_mounts, LINUX), (macos_mounts, MACOS)])
def test_the_innermost_mount_decides(read, table):
    assert {p: lies_on_remote(PurePosixPath(p), read(table)) for p in PLACES} == PLACES


@pytest.mark.only_on("sqlite")
def test_only_a_workspace_on_a_share_is_warned_of(workspace, monkeypatch, caplog):
    assert workspace.warning == ""
    monkeypatch.setattr(opening, "is_on_network", lambda folder: True)
    opening._warn_of_network.cache_clear()
    with opening.Workspace(workspace.folder) as shared:
        assert "network share" in shared.warning
        assert caplog.messages == [shared.warning]


def ways_to_begin(workspace):
    backup = back_up(workspace).file
    return (
        lambda f: Workspace(f).close(),
        lambda f: copy_workspace(workspace, f),
        lambda f: restore_workspace(backup, f),
    )


def test_a_folder_whose_parent_is_missing_is_refused(workspace, tmp_path):
    for begin in ways_to_begin(workspace):
        with pytest.raises(FileError, match="no such folder; connect its disk") as caught:
            begin(tmp_path / "media" / "disk" / "hrgr")
        assert (caught.value.path.name, (tmp_path / "media").exists()) == ("disk", False)
    Workspace().close()  # The user's own is made whatever it lacks.


@pytest.mark.skipif(os.name != "posix", reason="Windows has no fstab")
def test_an_idle_mount_point_is_refused(workspace, tmp_path, monkeypatch):
    (place := tmp_path / "x ray").mkdir()
    line = "//nas/x\t{} cifs noauto 0 0\n".format(str(place).replace(" ", r"\040"))
    (declared := tmp_path / "fstab").write_text(f"# {tmp_path} ext4\nUUID=1 / ext4 rw\n{line}")
    (present := tmp_path / "mounts").write_text("")
    monkeypatch.setattr(network_drives, "_DECLARED_MOUNTS", declared)
    monkeypatch.setattr(network_drives, "_PRESENT_MOUNTS", present)
    for begin in ways_to_begin(workspace):
        for folder in (place, place / "hrgr"):
            with pytest.raises(FileError, match="is not mounted"):
                begin(folder)
    assert list(place.iterdir()) == []
    present.write_text(line)
    assert copy_workspace(workspace, place).folder == place


@pytest.mark.parametrize("disk", ["usb", "ada/usb", "."])
def test_an_empty_folder_where_disks_are_mounted_by_hand_is_refused(
    workspace, tmp_path, monkeypatch, disk
):
    (place := tmp_path / "media" / disk).mkdir(parents=True)
    monkeypatch.setattr(network_drives, "_MOUNT_FOLDERS", [tmp_path / "media"])
    for begin in ways_to_begin(workspace):
        for folder in (place, place / "hrgr"):
            with pytest.raises(FileError, match="is not mounted"):
                begin(folder)
    assert list(place.iterdir()) == []
    monkeypatch.setattr("os.path.ismount", lambda each: each == place)
    assert copy_workspace(workspace, place / "hrgr").folder == place / "hrgr"


@pytest.mark.parametrize("named", ["disk/hrgr", "disk"])
def test_a_copy_that_has_vanished_is_not_silently_begun_again(workspace, tmp_path, named):
    (tmp_path / "disk" / "lost+found").mkdir(parents=True)
    copy = copy_workspace(workspace, tmp_path / named).folder
    shutil.rmtree(tmp_path / "disk")
    (tmp_path / "disk").mkdir()
    with pytest.raises(FileError, match="copy that was here is missing"):
        copy_workspace(workspace, tmp_path / named)
    copy.mkdir()
    assert copy_workspace(workspace, tmp_path / named).folder == copy


@pytest.mark.only_on("postgresql")
def test_a_shared_folder_that_has_vanished_does_not_become_a_new_workspace(workspace, tmp_path):
    workspace.folder.rename(tmp_path / "unmounted")
    workspace.folder.mkdir()
    with pytest.raises(FileError, match="shared workspace that was here is missing"):
        Workspace(workspace.folder)
    assert not (workspace.folder / "hrgr.sqlite").exists()


def test_a_workspace_on_a_share_opens_on_one_computer_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "is_on_network", lambda folder: True)
    monkeypatch.setenv("HRGR_STATION", "room 1")
    with Workspace(folder := tmp_path / "share"), Workspace(folder):
        monkeypatch.setenv("HRGR_STATION", "room 2")
        with pytest.raises(FileError, match="is open on the computer room 1"):
            Workspace(folder)
    (folder / "open-999999999-crashed.txt").write_text("room 2")
    Workspace(folder).close()
    assert list(folder.glob("open-*")) == []
