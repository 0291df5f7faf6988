"""A restore never puts a study back under the wrong patient."""

import shutil

import pytest

from hrgr_app.services.backup import back_up, copy_workspace
from hrgr_app.services.correction_journal import JournalWriter
from hrgr_app.services.corrections import reinstate_study
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.reading import open_case
from hrgr_app.services.restore import restore_workspace
from hrgr_app.services.worklist import all_studies
from hrgr_app.services.workspace import Workspace
from tests.support.accounts import reader_named
from tests.support.corrections import CHILD, RIGHT, audit_actions, move, remove
from tests.support.deliveries import write_rejection_note
from tests.support.exporting import Clinic
from tests.support.integrity import integrity_problems
from tests.support.pacs import film, signed_study

LOSSES = {
    "nothing": lambda folder: None,
    "the database": lambda folder: (folder / "hrgr.sqlite").unlink(),
    "its pages": lambda folder: (folder / "hrgr.sqlite").write_bytes(b"spoilt" * 999),
    "the whole folder": shutil.rmtree,
}


def patients(folder):
    with Workspace(folder) as workspace:
        return {
            e.study.exam.uid: e.study.patient.identity.patient_id for e in all_studies(workspace)
        }


@pytest.mark.parametrize("lost", LOSSES)
def test_a_signed_study_stays_moved_and_another_removed(folder, tmp_path, lost):
    with Workspace(folder) as workspace:
        back_up(workspace)
        copy = copy_workspace(workspace, tmp_path / "copy").folder
        workspace.reader = reader_named(workspace, "Cor Rector")
        move(workspace, 1, CHILD), move(workspace, 1), remove(workspace, 2)
        before = open_case(workspace, 1)
    LOSSES[lost](folder)
    assert restore_workspace(copy if lost == "the whole folder" else None, folder).corrected == [
        "1.2.1",
        "1.2.2",
    ]
    assert (patients(folder), integrity_problems(folder)) == ({"1.2.1": "R900"}, [])
    with Workspace(folder) as workspace:
        after = open_case(workspace, 1)
        assert (after.corrections, after.study.exam) == (before.corrections, before.study.exam)
        assert (after.signed_under.patient_id, after.study.is_moved) == ("P001", True)
        back_up(workspace)
    assert restore_workspace(None, folder).corrected == []


def test_a_study_that_the_backup_lacks_does_not_return_to_the_wrong_patient(folder, file, tmp_path):
    with Workspace(folder) as workspace:
        backup = back_up(workspace).file
        move(workspace, signed_study(workspace, tmp_path, 3))
    file.unlink()
    for target in (folder, tmp_path / "new"):
        restore_workspace(backup, target)
        with Workspace(target) as workspace:
            assert import_paths(workspace, [film(tmp_path, 3)]).new_studies == 0
            assert len(open_case(workspace, 3).images) == 1
        assert (patients(target)["1.2.3"], integrity_problems(target)) == ("R900", [])


def test_unsigned_text_is_carried_over_as_the_move_did(folder, file, tmp_path):
    with Workspace(folder) as workspace:
        clinic = Clinic(workspace, tmp_path)
        study = clinic.write(clinic.add(), "A nodule.", indication="Lymphoma", comparison="2020")
        back_up(workspace)
        move(workspace, study)
        moved = clinic.case(study).report
    file.unlink()
    restore_workspace(None, folder)
    with Workspace(folder) as workspace:
        assert (open_case(workspace, study).report, moved.indication) == (moved, "")


def test_a_return_and_a_rejection_survive_too(folder, file, tmp_path):
    with Workspace(folder) as workspace:
        remove(workspace, 1), remove(workspace, 2)
        back_up(workspace)
        reinstate_study(workspace, 1, "A slip")
        import_paths(
            workspace, [film(tmp_path, 2, 2), write_rejection_note(tmp_path / "n", "1.2.1.1.1")]
        )
    file.unlink()
    restore_workspace(None, folder)
    with Workspace(folder) as workspace:
        first, second = (open_case(workspace, number) for number in (1, 2))
    assert (first.study.status, first.images, first.study.is_signed_on_rejected) == (
        "signed",
        (),
        True,
    )
    assert (second.study.is_sent_again, len(second.images), integrity_problems(folder)) == (
        True,
        2,
        [],
    )


def test_another_workspaces_corrections_are_not_applied(folder, tmp_path):
    with Workspace(tmp_path / "other") as other:
        signed_study(other, tmp_path)
        backup = back_up(other).file
    with Workspace(folder) as workspace:
        move(workspace, 1)
    assert (restore_workspace(backup, folder).corrected, patients(folder)) == (
        [],
        {"1.2.1": "P001"},
    )


def test_a_correction_is_made_only_together_with_its_entry(opened, folder, monkeypatch):
    (folder / "corrections").write_text("In the folder's way.")
    with pytest.raises(OSError, match="corrections"):
        move(opened, 1)
    assert "moved" not in audit_actions(opened)
    (folder / "corrections").unlink()
    move(opened, 1)

    def fail_after(journal, entry, record=JournalWriter.record):
        record(journal, entry)
        raise KeyError

    monkeypatch.setattr(JournalWriter, "record", fail_after)
    for study in (1, 2):
        with pytest.raises(KeyError):
            move(opened, study, CHILD)
    assert (open_case(opened, 1).study.patient.identity, integrity_problems(folder)) == (RIGHT, [])


def test_a_check_finds_an_old_file_in_the_databases_place_and_a_damaged_entry(folder, file):
    with Workspace(folder) as workspace:
        backup = back_up(workspace).file
        move(workspace, 1)
    shutil.copy(backup, file)
    (fault,) = integrity_problems(folder)
    assert "that the database has lost: 1" in fault
    (entry := next(folder.glob("corrections/*"))).write_text("{")
    assert restore_workspace(None, folder).unreadable_corrections == [entry]
    assert f"{entry} is damaged" in integrity_problems(folder)[0]
