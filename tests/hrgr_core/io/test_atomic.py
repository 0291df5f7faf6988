import os
import sys

import pytest

from hrgr_core.io.atomic import atomic_write, atomic_writer


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "report.txt"
    atomic_write(path, b"old")

    def write_half():
        with atomic_writer(path) as file:
            file.write(b"ne")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, b"old")]
    atomic_write(path, b"new")
    assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, b"new")]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_a_file_is_private_even_while_it_is_written(tmp_path):
    with atomic_writer(tmp_path / "report.txt"):
        (partial,) = tmp_path.iterdir()
        assert partial.stat().st_mode & 0o777 == 0o600


def test_on_windows_a_rename_waits_for_a_virus_scanner(tmp_path, monkeypatch):
    refusals, replace = [PermissionError()] * 2, os.replace

    def held_at_first(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", held_at_first)
        patch.setattr(sys, "platform", "win32")
        atomic_write(tmp_path / "report.txt", b"new")
    assert ((tmp_path / "report.txt").read_bytes(), refusals) == (b"new", [])
