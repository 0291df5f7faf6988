from pathlib import PurePosixPath

import pytest

from hrgr_app.services import workspace as opening
from hrgr_app.services.network_drives import lies_on_remote, linux_mounts, macos_mounts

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
