import shutil

import pytest

from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.reading import open_case
from hrgr_app.services.worklist import all_studies
from hrgr_db.studies import ConflictKind
from tests.support.corrections import move, remove
from tests.support.deliveries import write_disc
from tests.support.exporting import Clinic
from tests.support.pacs import film


def views(workspace, study):
    case = open_case(workspace, study)
    return len(case.images), len(case.missing)


@pytest.mark.parametrize("correct", [move, remove])
def test_two_copies_of_a_missing_view_both_go_to_their_study(workspace, tmp_path, correct):
    first, second = (film(tmp_path, view=view) for view in (1, 2))
    (broken := tmp_path / "broken.dcm").write_bytes(second.read_bytes()[:-4000])
    correct(workspace, study := import_paths(workspace, [first, broken]).first_study)
    assert views(workspace, study) == (1, 1)
    copy = shutil.copyfile(second, tmp_path / "copy.dcm")
    again = import_paths(workspace, [first, second, copy])  # The first is a batch by itself.
    assert (again.new_studies, again.duplicates, views(workspace, study)) == (0, 2, (2, 0))


@pytest.mark.both_databases
def test_a_study_that_a_move_has_split_says_so(workspace, tmp_path):
    clinic = Clinic(workspace, tmp_path)
    move(workspace, frontal := clinic.take_in(film(tmp_path)))
    lateral = clinic.take_in(film(tmp_path, view=2))
    move(workspace, lateral)
    for study in (frontal, lateral):
        assert [each.kind for each in clinic.case(study).conflicts] == [ConflictKind.SPLIT]
    assert [entry.needs_attention for entry in all_studies(workspace)] == [True, True]
    assert not clinic.export(clinic.sign(frontal), "hl7").report.has_identity_conflict


def test_a_discs_lost_file_brings_a_removed_study_back_only_when_it_comes(workspace, tmp_path):
    frontal, lateral = write_disc(disc := tmp_path / "disc")
    remove(workspace, import_paths(workspace, [frontal]).first_study)
    lateral.rename(later := tmp_path / "later")
    assert import_paths(workspace, [disc]).left_out
    assert list(all_studies(workspace)) == []
    assert views(workspace, import_paths(workspace, [later]).first_study) == (2, 0)
