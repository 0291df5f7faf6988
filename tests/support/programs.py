"""Programs that we did not write, which tests check the app against."""

import os
import shutil
import sysconfig

import pytest


def program(name, *folders):
    """Return a program's path. A missing one skips the test, but fails it in CI."""
    # pynetdicom installs a storescu of its own beside Python, which would hide DCMTK's.
    places = sorted(os.get_exec_path(), key=sysconfig.get_path("scripts").__eq__)
    path = os.pathsep.join([*places, "/usr/sbin", *map(str, folders)])
    found = shutil.which(name, path=path)
    if found is None:
        _stop(name)
    return found


def installed_file(path):
    """Return the path of a program's part, such as a plugin. A missing one is as above."""
    if not path.exists():
        _stop(path.name)
    return path


def _stop(name):
    stop = pytest.fail if os.environ.get("HRGR_REQUIRE_PROGRAMS") else pytest.skip
    stop(f"{name} is not installed")
