"""The third release's workspace, with an audit trail, a moved study and a removed one."""

import pytest

from hrgr_app.services.backup import back_up
from hrgr_app.services.corrections import removed_studies
from hrgr_app.services.pacs.outbox import outbox_entries
from hrgr_app.services.reading import open_case, sign_report
from hrgr_app.services.restore import restore_workspace
from hrgr_app.services.users import choose_user
from hrgr_app.services.workspace import Workspace
from hrgr_db.backup.catalogue import list_backups
from tests.support.correcting import RIGHT, acts
from tests.support.released import check_whole, unpack_released
from tests.support.safekeeping import faults


@pytest.fixture
def folder(tmp_path):
    return unpack_released(tmp_path / "moved", "workspace-0011")


def check_corrections(workspace):
    check_whole(workspace)
    moved = open_case(workspace, 5)
    assert (moved.study.patient.identity, moved.signed_under.patient_id) == (RIGHT, "P5")
    assert (moved.report.findings.text, len(moved.images)) == ("The lungs are clear.", 1)
    assert acts(workspace, 5) == ["imported", "signed", "moved"]
    ((removed, removal),) = removed_studies(workspace)
    assert (removed.id, removal.reason, removal.author) == (6, "A test film", "王 Reader")


def test_it_opens_whole_and_can_be_worked_in(folder):
    assert faults(folder) == []
    with Workspace(folder) as workspace:
        check_corrections(workspace)
        (entry,) = outbox_entries(workspace)
        assert (entry.peer.ae_title, entry.state, entry.study.id) == ("ARCHIVE", "waiting", 5)
        parked = open_case(workspace, 3)
        sign_report(workspace, parked.study, parked.report, choose_user(workspace, "王 Reader"))
    assert faults(folder) == []


def test_its_corrections_outlast_its_own_older_backup(folder):
    assert restore_workspace(None, folder).corrected == ["1.2.5", "1.2.6"]
    with Workspace(folder) as workspace:
        check_corrections(workspace)
    assert faults(folder) == []


def test_its_first_backup_gives_its_corrections_a_journal(folder):
    (older,) = list_backups(folder / "backups")
    with Workspace(folder) as workspace:
        back_up(workspace)
    (folder / "hrgr.sqlite").unlink()
    assert restore_workspace(older.file, folder).corrected == ["1.2.5", "1.2.6"]
