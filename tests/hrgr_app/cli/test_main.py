import json
import os
import subprocess
import sys

import pytest

from hrgr_app.cli.main import expand_wildcards
from tests.support.images import cut_short, phantom, write_dicom


def in_a_process(*arguments, **variables):
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in displays}
    command = [sys.executable, "-m", "hrgr_app.cli", *map(str, arguments)]
    return subprocess.run(
        command, env=environment | variables, capture_output=True, encoding="utf-8", check=False
    )


def test_import_then_list(hrgr, tmp_path):
    for seed, view in enumerate(("LL", "PA")):
        file = tmp_path / "disc" / view
        write_dicom(file, phantom(seed=seed), ViewPosition=view, StudyInstanceUID="1.2.3")
    assert hrgr("import", tmp_path / "disc", "--workspace", tmp_path / "w")[0] == 0
    code, out, _ = hrgr("--workspace", tmp_path / "w", "list", "--json")
    assert code == 0
    assert json.loads(out) == {
        "study": "1.2.3",
        "patient_id": "P001",
        "patient_name": "Doe, Jane",
        "views": ["frontal", "lateral"],
        "status": "unread",
        "urgent": False,
        "parked": False,
        "unsigned_addendum": False,
        "to_cosign": False,
        "critical": [],
        "needs_attention": False,
        "for_comparison": False,
    }


def test_a_file_left_out_fails_the_import_and_a_duplicate_does_not(hrgr, tmp_path):
    good, bad = write_dicom(tmp_path / "good.dcm"), cut_short(write_dicom(tmp_path / "bad.dcm"))
    code, out, err = hrgr("import", bad, good)
    assert (code, "New images: 1." in out, f"Left out {bad}: " in err) == (1, True, True)
    code, out, _ = hrgr("import", good)
    assert (code, "Duplicates skipped: 1." in out) == (0, True)


def test_listing_creates_no_workspace(hrgr, tmp_path):
    assert hrgr("list", "--json", "--workspace", tmp_path / "new")[:2] == (0, "")
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("workspace", ["file", "file/inside"])
def test_a_failure_is_one_sentence(hrgr, tmp_path, workspace):
    file = write_dicom(tmp_path / "file")
    code, out, err = hrgr("import", file, "--workspace", tmp_path / workspace)
    assert (code, out, len(err.splitlines())) == (1, "", 1)
    assert str(file) in err


def test_a_misspelt_command_opens_no_window(hrgr):
    code, _, err = hrgr("lisst")
    assert (code, "no such file, folder or command" in err) == (1, True)


def test_names_are_written_as_utf8_whatever_the_consoles_encoding(hrgr, tmp_path):
    name = {"PatientName": "=测试^甲", "SpecificCharacterSet": "ISO_IR 192"}
    hrgr("import", write_dicom(tmp_path / "a.dcm", **name))
    assert "测试" in in_a_process("list", PYTHONIOENCODING="cp1252").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="there Qt first waits at a dialog of its own")
def test_a_platform_plugin_that_cannot_load_is_a_sentence_and_no_abort():
    done = in_a_process(QT_QPA_PLATFORM="absent")
    assert done.returncode == 1
    assert done.stderr.startswith("No window opened, because Qt could not start (")
    assert len(done.stderr.splitlines()) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_sample_is_drafted_in_the_terminal():
    done = in_a_process("--sample")
    assert done.returncode == 0
    assert "there is no display" in done.stderr
    assert len(done.stdout.split()) > 5


def test_the_windows_process_never_loads_torch():
    load = (
        "import sys, hrgr_app.cli.main, hrgr_app.ui.shell.application; exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", load], check=False).returncode == 0


def test_drafting_nothing_points_to_the_sample(hrgr):
    status, output, errors = hrgr("draft")
    assert (status, output) == (2, "")
    assert "--sample" in errors


def test_wildcards_are_expanded_only_where_the_shell_does_not(tmp_path):
    (folder := tmp_path / "films [old]").mkdir()
    for name in ("b.png", "a.png", "c.txt"):
        (folder / name).touch()
    given = ["draft", str(folder / "*.png"), "Nodule?"]
    assert expand_wildcards(given, "linux") == given
    films = [str(folder / "a.png"), str(folder / "b.png")]
    assert expand_wildcards(given, "win32") == ["draft", *films, "Nodule?"]


@pytest.mark.parametrize("place", [0, 1, 2, 3])
@pytest.mark.parametrize("is_one_word", [False, True])
def test_the_workspace_may_be_named_anywhere_and_outranks_the_environment(
    hrgr, tmp_path, monkeypatch, place, is_one_word
):
    monkeypatch.setenv("HRGR_WORKSPACE", str(tmp_path / "other"))
    words, named = ["words", "approve", "kyphotic"], tmp_path / "named"
    words[place:place] = [f"--workspace={named}"] if is_one_word else ["--workspace", named]
    assert hrgr(*words)[0] == 0
    assert named.is_dir()
    assert not (tmp_path / "other").exists()
