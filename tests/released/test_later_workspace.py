"""The second release's workspace, with a model of each release.

It was made in another folder, under another account, on a computer of another name.
"""

import shutil

import pytest

from hrgr_app.services.backup import copy_workspace
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.leases import acquire_lease, new_holder
from hrgr_app.services.models import folder_in_use, open_registry, roll_back
from hrgr_app.services.pacs.nodes import local_node
from hrgr_app.services.pacs.outbox import outbox_entries
from hrgr_app.services.reading import open_case, sign_report
from hrgr_app.services.restore import restore_workspace
from hrgr_app.services.training.results import outcome_of
from hrgr_app.services.users import choose_user
from hrgr_app.services.workspace import Workspace
from hrgr_core.model.bundle import load_model
from hrgr_core.model.drafter import Drafter
from hrgr_core.nlp.language import load_site_words
from hrgr_db import outside_reports
from hrgr_db.backup_catalogue import list_backups
from tests.support.integrity import contents, integrity_problems, run_sql
from tests.support.released import check_whole, unpack_released

FIRST_MODEL, TUNED_MODEL = "1736bc39fb6a", "d87a10ba8781"
BIG_HEART = 6
PROBABILITY = 0.7764
"""Of cardiomegaly in that study, as each release's own code gave it."""


@pytest.fixture
def folder(tmp_path):
    yield unpack_released(tmp_path / "moved", "workspace-0009")
    shutil.rmtree(tmp_path)  # Models are large.


def check_later_additions(workspace):
    check_whole(workspace)
    sending = [(each.node.name, each.study.id, each.version) for each in outbox_entries(workspace)]
    assert sending == [("放射科", 1, 1), ("放射科", 1, 2), ("放射科", 2, 1)]
    with workspace.db.read() as tx:
        (outside,) = outside_reports.of_study_uids(tx, ["1.2.4"])["1.2.4"]
    assert outside.text == "Finding: Small left effusion."
    assert load_site_words(workspace.folder) == ("磨玻璃影",)
    registry = open_registry(workspace)
    assert (registry.active.version, registry.previous.version) == (TUNED_MODEL, FIRST_MODEL)
    assert outcome_of(workspace, TUNED_MODEL).verdict == "better"
    assert integrity_problems(workspace.folder) == []


def test_it_opens_whole_and_can_be_worked_in(folder):
    before = contents(folder)
    assert (integrity_problems(folder), contents(folder) == before) == ([], True)
    with Workspace(folder) as workspace:
        check_later_additions(workspace)
        station = local_node(workspace)
        assert (station.ae_title, station.receives) == ("ROOM1", False)
        holder = new_holder()
        assert acquire_lease(workspace, 4, holder).holder == holder
        parked = open_case(workspace, 3)
        sign_report(workspace, parked.study, parked.report, choose_user(workspace, "王 Reader"))
    assert integrity_problems(folder) == []


def test_the_model_of_each_release_drafts_as_it_did(folder):
    with Workspace(folder) as workspace:
        images = [workspace.image_file(each) for each in open_case(workspace, BIG_HEART).images]
        tuned = folder_in_use(workspace)
        roll_back(workspace, "Next")
        first = folder_in_use(workspace)
    for model, sentence in {tuned: "Cardiomegaly.", first: "The heart is globular"}.items():
        draft = Drafter(load_model(model)).draft(images)
        assert draft.probabilities["cardiomegaly"] == pytest.approx(PROBABILITY, abs=0.02)
        assert any(each.text.startswith(sentence) for each in draft.sentences)


def test_its_collection_is_recognised_in_another_folder(folder, tmp_path):
    ((image,),) = run_sql(folder / "hrgr.sqlite", "SELECT path FROM images WHERE study_id = 6")
    table = f"study,patient,images,findings\ns1,p1,{folder / image},Lungs clear. Cardiomegaly.\n"
    (tmp_path / "site.csv").write_text(table, encoding="utf-8")
    with Workspace(folder) as workspace:
        result = import_paths(workspace, [tmp_path / "site.csv"])
    assert (result.new_studies, result.duplicates, result.warnings) == (0, 1, [])


def test_its_backups_restore_whole_with_the_models(folder, tmp_path):
    with Workspace(folder) as workspace:
        copy = copy_workspace(workspace, tmp_path / "copy").folder
    (before_update,) = list_backups(folder / "backups")
    with Workspace(restore_workspace(before_update.file, tmp_path / "new").folder) as workspace:
        check_later_additions(workspace)

    (folder / "models" / TUNED_MODEL / "agent.safetensors").write_bytes(b"cut")
    (fault,) = integrity_problems(folder)
    assert all(words in fault for words in (TUNED_MODEL, "is damaged", "hrgr models rollback"))
    restore_workspace(copy, folder)
    assert integrity_problems(folder) == []
