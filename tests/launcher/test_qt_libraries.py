import os
import sys

import pytest

from hrgr_core import system_libraries
from launcher import main
from launcher.environment import SetupError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lacks Qt's libraries")

MISSING = ["libEGL.so.1", "libGL.so.1"]
APT = ["apt-get update", "apt-get install -y --no-install-recommends libegl1 libgl1"]


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Puts only the given programs on the PATH. Each logs its call, and exits with its status."""
    log = tmp_path / "calls.log"

    def system(programs, *, root):
        log.touch()
        for name, status in programs.items():
            (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >> "{log}"\nexit {status}\n')
            (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path))
        monkeypatch.setattr(os, "geteuid", lambda: 0 if root else 1000)
        return lambda: log.read_text().splitlines()

    return system


@pytest.mark.parametrize(
    ("installer", "expected"),
    [
        ("apt-get", APT),
        ("dnf", ["dnf install -y libEGL.so.1()(64bit) libGL.so.1()(64bit)"]),
        ("zypper", ["zypper --non-interactive install libEGL.so.1()(64bit) libGL.so.1()(64bit)"]),
        ("pacman", ["pacman -S --needed --noconfirm libglvnd"]),
    ],
)
def test_root_installs_them(system, installer, expected):
    calls = system({installer: 0}, root=True)
    main.install_libraries(MISSING)
    assert calls() == expected


def test_sudo_is_used_where_it_needs_no_password(system):
    calls = system({"apt-get": 0, "sudo": 0}, root=False)
    main.install_libraries(MISSING)
    assert calls() == ["sudo -n true", *(f"sudo {command}" for command in APT)]


@pytest.mark.parametrize("sudo", [{}, {"sudo": 1}])
def test_anyone_else_gets_a_line_that_a_shell_takes(system, sudo):
    calls = system({"dnf": 0} | sudo, root=False)
    with pytest.raises(SetupError) as raised:
        main.install_libraries(MISSING)
    assert "sudo dnf install -y 'libEGL.so.1()(64bit)' 'libGL.so.1()(64bit)'" in str(raised.value)
    assert not any("dnf" in call for call in calls())


@pytest.mark.parametrize(("programs", "advice"), [({"apt-get": 100}, APT[1]), ({}, "libGL")])
def test_a_failed_or_unknown_installer_leaves_advice(system, programs, advice):
    system(programs, root=True)
    with pytest.raises(SetupError, match=advice):
        main.install_libraries(MISSING)


def test_a_library_is_missing_when_it_does_not_load(monkeypatch):
    monkeypatch.setattr(system_libraries, "_ALWAYS", {"libm.so.6": (), "libabsent.so.9": ()})
    assert main.missing_libraries(x11=False) == ["libabsent.so.9"]
