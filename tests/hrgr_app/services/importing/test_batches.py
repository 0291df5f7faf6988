import os
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from hrgr_app.services.image_store import stage_copy
from hrgr_app.services.importing.batches import StagedFile, file_batch
from hrgr_app.services.importing.filing import inspect_image
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.importing.receiving import receive_instance
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.reading import open_case
from hrgr_app.services.worklist import all_studies
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from tests.support.images import cut_short, phantom, write_dicom


def film(folder, number, **attributes):
    """Two to a study, and two studies to a patient."""
    own = {
        "PatientID": f"P{number // 4}",
        "StudyInstanceUID": f"1.2.{number // 2}",
        "SOPInstanceUID": f"1.3.{number}",
    }
    name = f"{number:03}-{len(list(folder.glob('*')))}"
    return write_dicom(folder / name, phantom(seed=number), **own | attributes)


def cases(workspace):
    return [open_case(workspace, entry.study.id) for entry in all_studies(workspace)]


def summary(workspace):
    return [
        (case.study, case.conflicts, [each.instance for each in (*case.images, *case.missing)])
        for case in cases(workspace)
    ]


def stored(workspace):
    return sorted(path for path in workspace.images.rglob("*") if path.is_file())


def held(workspace):
    return sorted(workspace.image_file(i) for case in cases(workspace) for i in case.images)


@pytest.mark.both_databases
def test_one_batch_files_as_one_file_at_a_time_does(workspace, tmp_path):
    folder = tmp_path / "in"
    files = [
        cut_short(film(folder, 0)),
        *(film(folder, number) for number in (0, 1, 2, 4)),
        film(folder, 1, bare=True),
        cut_short(film(folder, 1)),
        cut_short(film(folder, 3)),
        film(folder, 5, PatientName="Roe^Joan"),
        *(film(folder, number, PatientID="") for number in (8, 9, 10)),
        film(folder, 12, RequestedProcedurePriority="STAT"),
    ]
    arrivals, together, singly = list(map(inspect_image, files)), ImportResult(), ImportResult()

    def staged(into, each):
        return StagedFile(
            each, None if each.error else stage_copy(into, each.source.read_bytes(), ".dcm")
        )

    file_batch(workspace, [staged(workspace, each) for each in arrivals], together)
    with Workspace(tmp_path / "other") as other:
        for arrival in arrivals:
            file_batch(other, [staged(other, arrival)], singly)
        assert summary(workspace) == summary(other)
    assert (together.new_studies, together.new_images, together.duplicates) == (7, 9, 1)
    assert (singly.new_studies, singly.new_images, singly.duplicates) == (7, 9, 1)
    assert stored(workspace) == held(workspace)


@pytest.mark.both_databases
def test_importers_and_a_receiver_at_once_make_one_of_everything(workspace, tmp_path):
    files, start = [film(tmp_path / "in", number) for number in range(16)], Barrier(3, timeout=60)

    def station(work):
        with Workspace(workspace.folder) as own:
            start.wait()
            return sum(result.new_images for result in work(own))

    works = (
        lambda own: [import_paths(own, files)],
        lambda own: [import_paths(own, files[::-1])],
        lambda own: [receive_instance(own, file.read_bytes()) for file in files],
    )
    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(station, works)) == 16
    found = cases(workspace)
    assert [(len(case.images), case.conflicts) for case in found] == [(2, ())] * 8
    assert len({case.study.patient.id for case in found}) == 4
    assert stored(workspace) == held(workspace)


@pytest.mark.skipif(os.name != "posix", reason="Windows cannot flush a folder")
def test_a_file_and_its_name_are_on_disk_before_the_database_has_it(
    workspace, tmp_path, monkeypatch
):
    flushed, fsync = set(), os.fsync

    def note(descriptor):
        assert cases(workspace) == []
        flushed.add(os.fstat(descriptor).st_ino)
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", note)
    receive_instance(workspace, film(tmp_path / "in", 0).read_bytes())
    (copy,) = held(workspace)
    assert {path.stat().st_ino for path in (copy, copy.parent, workspace.images)} <= flushed


def test_a_received_image_that_is_unreadable_is_refused_and_shown_as_missing(workspace, tmp_path):
    content = film(tmp_path / "in", 0).read_bytes()
    for broken in (content[:-500], b"not DICOM"):
        with pytest.raises(FileError):
            receive_instance(workspace, broken)
    assert [view.instance.file_name for view in cases(workspace)[0].missing] == ["1.3.0.dcm"]
    assert stored(workspace) == []
    assert receive_instance(workspace, content).new_images == 1
    assert cases(workspace)[0].missing == ()


def test_a_stop_or_a_full_disk_leaves_no_copy_that_was_not_filed(workspace, tmp_path, monkeypatch):
    files = [film(tmp_path / "in", number) for number in range(20)]
    import_paths(workspace, files, should_stop=lambda: len(held(workspace)) > 2)
    assert 2 < len(held(workspace)) < 20
    assert stored(workspace) == held(workspace)

    def fail_on_one(workspace, content, suffix):
        if content == files[12].read_bytes():
            raise OSError(28, "No space left on device")
        return stage_copy(workspace, content, suffix)

    monkeypatch.setattr("hrgr_app.services.importing.batches.stage_copy", fail_on_one)
    with pytest.raises(OSError, match="No space"):
        import_paths(workspace, files)
    assert (len(held(workspace)), stored(workspace)) == (12, held(workspace))


def test_what_a_killed_import_was_writing_goes_after_a_day(workspace):
    old, recent = (stage_copy(workspace, content, ".dcm").partial for content in (b"a", b"b"))
    os.utime(old, (0, 0))
    import_paths(workspace, [])
    assert stored(workspace) == [recent]
