import shutil

import pytest

from hrgr_app.services import integrity
from hrgr_app.services.backup import back_up
from hrgr_app.services.corrections import reinstate_study
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.integrity import check_workspace
from hrgr_app.services.reading import open_case
from hrgr_app.services.restore import restore_workspace
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from tests.support.corrections import move, remove
from tests.support.integrity import contents, integrity_problems, run_sql
from tests.support.pacs import add_addendum, film, signed_study

UNGUARD = "DROP TRIGGER signed_reports_guard_update"


@pytest.mark.both_databases
def test_a_workspace_in_use_is_clean(workspace, tmp_path):
    add_addendum(workspace, signed_study(workspace, tmp_path), "More.")
    back_up(workspace)
    checked = check_workspace(workspace.folder)
    assert checked.faults == []
    assert [checked.counts[name] for name in ("studies", "signed_reports", "images")] == [1, 1, 1]


def test_it_changes_nothing_and_minds_no_leftovers_of_a_crash(folder):
    for name in ("images/.incoming/a", f"images/00/{'0' * 64}.dcm", "models/.incoming/b", "run/c"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(b"half")
    before = contents(folder)
    assert integrity_problems(folder) == []
    assert contents(folder) == before


def test_a_first_start_that_was_cut_short_is_no_fault_but_a_wrong_folder_is_told(tmp_path):
    with pytest.raises(FileError, match="no workspace here"):
        integrity_problems(tmp_path)
    (tmp_path / "hrgr.sqlite").touch()
    assert integrity_problems(tmp_path) == []


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ([UNGUARD], "signed_reports has lost a trigger"),
        (["DELETE FROM patients WHERE id = 1"], "studies refer to rows that patients has lost: 2"),
        (["UPDATE studies SET status = 'unread' WHERE id = 2"], "1.2.2 has a signed report, but"),
        (
            ["DROP TRIGGER signed_reports_guard_delete", "DELETE FROM signed_reports WHERE id = 1"],
            "1.2.1 is marked as signed, but has no signed report",
        ),
        ([UNGUARD, "UPDATE signed_reports SET spans = '[]'"], "record of sources disagree"),
        ([UNGUARD, "UPDATE signed_reports SET spans = '[{'"], "record of sources disagree"),
        ([UNGUARD, "UPDATE signed_reports SET impression = 'Other.'"], "audit: The signed report"),
        (["UPDATE patients SET name = 'Other, Otto'"], "1.2.1 has another name, patient ID"),
        (["UPDATE images SET study_id = 1"], "1.2.2 has lost an image"),
        (["UPDATE studies SET status = 'removed' WHERE id = 1"], "1.2.1 was removed or brought"),
        (["UPDATE studies SET status = 'done' WHERE id = 1"], "1.2.1 has a status that HRGR"),
        (["UPDATE studies SET kind = 'film'"], "holds a value that cannot be read"),
        (["DELETE FROM studies WHERE id = 2"], "#2 is in the audit trail, but no longer"),
        (["DROP TABLE addenda"], "The table addenda is missing"),
        (["DROP TABLE alembic_version"], "is damaged"),
    ],
)
def test_a_database_that_was_changed_from_outside(folder, file, statements, expected):
    run_sql(file, *statements)
    assert expected in "\n".join(integrity_problems(folder))


def test_a_report_that_was_given_to_another_patient_behind_the_apps_back(folder, file, tmp_path):
    with Workspace(folder) as workspace:
        signed_study(workspace, tmp_path, 3, PatientID="P2", PatientName="Other^Otto")
    run_sql(file, "UPDATE studies SET patient_id = 2 WHERE id = 1")
    (fault,) = integrity_problems(folder)
    assert "1.2.1 has another name, patient ID" in fault


@pytest.mark.both_databases
def test_corrections_on_the_record_are_no_fault(workspace, tmp_path):
    import_paths(workspace, [film(tmp_path, 1)])
    for study_id in (1, signed_study(workspace, tmp_path, 2)):
        move(workspace, study_id)
        remove(workspace, study_id)
    assert integrity_problems(workspace.folder) == []
    reinstate_study(workspace, 2, "Removed by mistake")
    assert integrity_problems(workspace.folder) == []


def test_a_spoilt_byte_in_a_report_is_damage_and_the_report_is_not_quoted(folder, file):
    file.write_bytes(file.read_bytes().replace(b"lungs are clear", b"lungs are \xfflear"))
    (fault,) = integrity_problems(folder)
    assert "is damaged" in fault
    with Workspace(folder) as workspace, pytest.raises(FileError, match="damaged") as error:
        open_case(workspace, 1)
    assert "lungs" not in str(error.value)


def test_a_search_index_that_lacks_a_report_is_mended_as_advised(folder, file):
    run_sql(file, "DELETE FROM report_search WHERE rowid = 1")
    (fault,) = integrity_problems(folder)
    assert "a search would miss: 1. Run `hrgr backup` and then `hrgr restore`" in fault
    with Workspace(folder) as workspace:
        back_up(workspace)
    restore_workspace(None, folder)
    assert integrity_problems(folder) == []


def test_an_older_database_that_was_slipped_in_lacks_the_backups_entries(folder, file, tmp_path):
    older = file.read_bytes()
    with Workspace(folder) as workspace:
        signed_study(workspace, tmp_path, 3)
        back_up(workspace)
    file.write_bytes(older)
    (fault,) = integrity_problems(folder)
    assert fault.startswith("audit: The trail lacks entries")


def test_each_missing_or_changed_image_is_named_with_its_study(folder, file):
    first, second = (folder / path for (path,) in run_sql(file, "SELECT path FROM images"))
    shutil.copy(first, second)
    first.unlink()
    missing, changed = integrity_problems(folder)
    assert all(
        words in missing for words in ("1.2.1", first.name, "missing", "import the original")
    )
    assert all(words in changed for words in ("1.2.2", second.name, "has changed"))


def test_a_lost_disk_of_images_is_counted_and_not_listed_whole(folder, monkeypatch):
    monkeypatch.setattr(integrity, "MAX_IMAGES_NAMED", 1)
    shutil.rmtree(folder / "images")
    assert "Further images that are missing or changed: 1." in integrity_problems(folder)[1]
