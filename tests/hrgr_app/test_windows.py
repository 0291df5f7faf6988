"""What Windows does differently. Most of these hold, and run, on every system."""

import ctypes
import os
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from PySide6.QtCore import QObject

from hrgr_app.jobs.child_process import ChildProcess
from hrgr_app.services.doctor import checks
from hrgr_app.services.export.release import ExportFormat, ExportRequest
from hrgr_app.services.export.reports import export_report, save_export
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.reading import open_case
from hrgr_app.services.worklist import all_studies
from hrgr_core.errors import FileError
from hrgr_core.io.long_paths import without_length_limit
from hrgr_core.this_computer import is_running, may_write_in
from hrgr_db import columns
from hrgr_resources import STARTER_MODEL
from tests.support.archive import Archive
from tests.support.deliveries import write_zip
from tests.support.images import write_dicom
from tests.support.platforms import ON_WINDOWS, on_windows
from tests.support.window import PATIENCE_MS

UID = f"1.2.{'3' * 60}"
LONG_NAME = "_".join([UID] * 3)
WAITS_FOR_ITS_PARENT = """
import os, sys
from hrgr_core.this_computer import wait_until_input_closes
print(os.getpid(), sys.prefix == sys.argv[1], flush=True)
wait_until_input_closes()
"""


@pytest.fixture
def _path_limit(monkeypatch):
    """Refuse long paths as Windows does by default. Wine has no such limit."""

    def limited(function):
        def call(path=".", *arguments, **options):
            name = "" if isinstance(path, int) else os.fsdecode(path)
            if len(name) > 259 and not name.startswith("\\\\?\\"):
                raise FileNotFoundError(2, "The system cannot find the path specified", name)
            return function(path, *arguments, **options)

        return call

    for name in ("io.open", "os.stat", "os.mkdir", "os.scandir", "os.unlink") * ON_WINDOWS:
        module, function = name.split(".")
        monkeypatch.setattr(name, limited(getattr(sys.modules[module], function)))


@pytest.mark.usefixtures("_path_limit")
def test_films_that_are_named_by_their_uids_are_imported(workspace, tmp_path):
    film = write_dicom(tmp_path / "film.dcm", PatientID="zipped").read_bytes()
    members = [(f"{UID}/{LONG_NAME}.dcm", film), (f"{UID}/{LONG_NAME}-empty.dcm", b"")]
    archive = write_zip(tmp_path / "export.zip", members)
    (folder := tmp_path / "copied" / UID).mkdir(parents=True)
    write_dicom(without_length_limit(folder / f"{LONG_NAME}.dcm"), PatientID="copied")
    result = import_paths(workspace, [archive, folder.parent])
    assert [error.path for error in result.left_out] == [archive / members[1][0]]
    assert (len([*all_studies(workspace)]), list(workspace.cache.iterdir())) == (2, [])


def test_the_deleted_films_in_a_memory_sticks_recycle_bin_stay_out(workspace, tmp_path):
    for folder in ("films", "$RECYCLE.BIN", "System Volume Information"):
        (tmp_path / "stick" / folder).mkdir(parents=True)
        write_dicom(tmp_path / "stick" / folder / "a.dcm", PatientID=folder)
    import_paths(workspace, [tmp_path / "stick"])
    assert [each.study.patient.identity.patient_id for each in all_studies(workspace)] == ["films"]


def test_an_archives_placeholder_dates_are_taken_as_unknown(workspace, tmp_path):
    (archive := Archive(tmp_path)).film(1)
    archive.write(
        "Accession,Status,Report date,Report",
        ("1", "Final", "2024-03-05 10:00", "The lungs are clear."),
        ("1", "Addendum", "9999-12-31 00:00", "Last."),
        ("1", "Addendum", "1900-01-01 00:00", "First."),
    )
    archive.import_into(workspace)
    assert [each.text for each in open_case(workspace, 1).addenda] == ["First.", "Last."]


def test_a_process_ends_with_its_input_and_then_no_longer_runs():
    command = [sys.executable, "-c", WAITS_FOR_ITS_PARENT, sys.prefix]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.1)
        assert is_running(process.pid)
        process.stdin.close()
        assert process.wait() == 0
        assert not is_running(process.pid)  # Although `process` still has its handle.


def test_the_child_that_is_lowered_and_killed_is_the_one_that_works(qtbot):
    child = ChildProcess(bytes.split, parent := QObject(), low_priority=True)
    with qtbot.waitSignal(child.received, timeout=PATIENCE_MS) as said:
        child.start([sys.executable, "-c", WAITS_FOR_ITS_PARENT, sys.prefix])
    process, is_in_our_environment = said.args[0]
    assert (int(process), is_in_our_environment) == (child.process_id, b"True")
    if ON_WINDOWS:
        query_information, idle = 0x400, 0x40
        handle = ctypes.windll.kernel32.OpenProcess(query_information, False, child.process_id)
        assert ctypes.windll.kernel32.GetPriorityClass(handle) == idle
    child.stop()
    assert not is_running(int(process))
    parent.deleteLater()


def test_the_null_device_is_no_terminal_to_wait_at_for_a_password():
    ask = "from hrgr_app.services.terminal import has_terminal; print(has_terminal())"
    answer = subprocess.check_output([sys.executable, "-c", ask], stdin=subprocess.DEVNULL)
    assert answer.strip() == b"False"


def test_stored_times_differ_within_a_tick_and_follow_a_clock_that_is_set_back(monkeypatch):
    class Clock:
        now = staticmethod(lambda _zone: shown)

    monkeypatch.setattr(columns, "datetime", Clock)
    shown = datetime(2020, 1, 2, tzinfo=UTC)
    assert shown == columns.now() < columns.now() < columns.now()
    shown = datetime(2020, 1, 1, tzinfo=UTC)
    assert columns.now() == shown


def test_only_a_folder_that_is_there_can_be_written_in(tmp_path):
    assert (may_write_in(tmp_path), may_write_in(tmp_path / "absent")) == (True, False)


@on_windows
def test_an_export_over_a_file_that_is_open_says_so_and_leaves_it(clinic, workspace, tmp_path):
    clinic.sign(study := clinic.add(), "Signed words.")
    exported = export_report(workspace, ExportRequest(study, ExportFormat.TEXT))
    (folder := tmp_path / "out").mkdir()
    (file := folder / "report.txt").write_bytes(b"earlier")
    with file.open("rb"), pytest.raises(FileError, match="Another program has it open"):
        save_export(workspace, exported, file)
    assert [each.read_bytes() for each in folder.iterdir()] == [b"earlier"]


@on_windows
def test_the_doctor_names_the_runtime_that_torchs_libraries_need(tmp_path, monkeypatch):
    (tmp_path / "torch.py").write_text(
        "raise OSError('[WinError 126] The specified module could not be found. "
        "Error loading c10.dll or one of its dependencies.')"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    [result] = checks.check_drafting(STARTER_MODEL)
    assert (result.level, "Visual C++" in result.remedy) == ("failed", True)
