"""What differs between the systems that the tests run on."""

import sys

import pytest

ON_WINDOWS = sys.platform == "win32"
AWKWARD_NAME = "a #% 测试" if ON_WINDOWS else "a ?#% 测试"
"""A file name with what a URI must escape. Windows allows no `?` in one."""

on_windows = pytest.mark.skipif(not ON_WINDOWS, reason="it is about Windows")


def disown(patch, folder):
    """Make this process seem to run under an account that does not own the folder."""
    if ON_WINDOWS:
        patch.setattr("hrgr_core.this_computer._grants", lambda *_: False)
    else:
        patch.setattr("os.geteuid", lambda: folder.stat().st_uid + 1)
