"""The third release's workspace, with an audit trail, corrected studies and a tuned model."""

import shutil

import pytest

from hrgr_app.services.backup import back_up
from hrgr_app.services.corrections import removed_studies
from hrgr_app.services.models import folder_in_use, open_registry
from hrgr_app.services.pacs.outbox import outbox_entries
from hrgr_app.services.reading import open_case, sign_report
from hrgr_app.services.restore import restore_workspace
from hrgr_app.services.templates import open_library
from hrgr_app.services.training.results import outcome_of
from hrgr_app.services.users import choose_user
from hrgr_app.services.workspace import Workspace
from hrgr_core.model.bundle import load_model
from hrgr_core.model.drafter import Drafter
from hrgr_core.translation import Message
from hrgr_db.backup_catalogue import list_backups
from tests.support.corrections import RIGHT, audit_actions
from tests.support.integrity import integrity_problems
from tests.support.released import check_whole, unpack_released

FIRST_MODEL, TUNED_MODEL = "1736bc39fb6a", "f6bfe8609846"
DRAFTS = {
    7: ["Lungs clear.", "Heart size normal.", "Two views were taken."],
    8: ["Lungs clear.", "Cardiomegaly."],
}
"""By study, as that release's own code drafted them."""


@pytest.fixture
def folder(tmp_path):
    yield unpack_released(tmp_path / "moved", "workspace-0011")
    shutil.rmtree(tmp_path)  # Models are large.


def check_corrections(workspace):
    check_whole(workspace)
    moved = open_case(workspace, 5)
    assert (moved.study.patient.identity, moved.signed_under.patient_id) == (RIGHT, "P5")
    assert (moved.report.findings.text, len(moved.images)) == ("The lungs are clear.", 1)
    assert audit_actions(workspace, 5) == ["imported", "signed", "moved"]
    ((removed, removal),) = removed_studies(workspace)
    assert (removed.id, removal.reason, removal.author) == (6, "A test film", "王 Reader")


def test_it_opens_whole_and_can_be_worked_in(folder):
    assert integrity_problems(folder) == []
    with Workspace(folder) as workspace:
        check_corrections(workspace)
        (entry,) = outbox_entries(workspace)
        assert (entry.node.ae_title, entry.state, entry.study.id) == ("ARCHIVE", "waiting", 5)
        parked = open_case(workspace, 3)
        sign_report(workspace, parked.study, parked.report, choose_user(workspace, "王 Reader"))
    assert integrity_problems(folder) == []


def test_its_corrections_outlast_its_own_older_backup(folder):
    assert restore_workspace(None, folder).corrected == ["1.2.5", "1.2.6"]
    with Workspace(folder) as workspace:
        check_corrections(workspace)
    assert integrity_problems(folder) == []


def test_its_first_backup_gives_its_corrections_a_journal(folder):
    (older,) = list_backups(folder / "backups")
    with Workspace(folder) as workspace:
        back_up(workspace)
    (folder / "hrgr.sqlite").unlink()
    assert restore_workspace(older.file, folder).corrected == ["1.2.5", "1.2.6"]


def test_its_tuned_model_is_listed_and_drafts_as_it_did(folder):
    with Workspace(folder) as workspace:
        registry = open_registry(workspace)
        assert (registry.active.version, registry.previous.version) == (TUNED_MODEL, FIRST_MODEL)
        assert (registry.active.origin, registry.active.reports) == ("tuned", 32)
        drafter = Drafter(load_model(folder_in_use(workspace)))
        for study, sentences in DRAFTS.items():
            images = [workspace.image_file(each) for each in open_case(workspace, study).images]
            assert [each.text for each in drafter.draft(images).sentences] == sentences


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_the_messages_that_it_stored_in_english_still_show(folder, language):
    with Workspace(folder) as workspace:
        model, outcome = open_registry(workspace).active, outcome_of(workspace, TUNED_MODEL)
        summaries = [change.summary for change in open_library(workspace).history]
    assert (model.verdict, outcome.verdict, outcome.reason) == ("better", "better", model.reason)
    assert [Message.decode(each).in_language(language) for each in (model.reason, *summaries)] == [
        "The new model needs less correcting: 0 corrections in 100 words, against 183. "
        "It detects findings as before.",
        "Reworded “The lungs are clear.” as “Both lungs look clear.”",
        "Created “An azygos lobe is present.”",
    ]
