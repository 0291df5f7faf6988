import pytest
from PIL import Image

from hrgr_app.services import reading
from hrgr_app.services.corrections import reinstate_study, removed_studies
from hrgr_app.services.export.research import export_collection
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.importing.receiving import receive_instance
from hrgr_app.services.priors import priors_of
from hrgr_app.services.templates import mine, open_library
from hrgr_app.services.triage import next_to_prepare
from hrgr_app.services.worklist import all_studies, next_unread, worklist_page
from hrgr_core.errors import HrgrError
from hrgr_db import training_examples
from hrgr_db.records import Status
from hrgr_db.worklist import WorklistQuery
from tests.support.corrections import audit_actions, move, remove, trail_problems
from tests.support.exporting import Clinic
from tests.support.images import phantom
from tests.support.pacs import film


@pytest.fixture
def clinic(workspace, tmp_path):
    return Clinic(workspace, tmp_path)


def listed(workspace):
    return [entry.study.id for entry in all_studies(workspace)]


@pytest.mark.both_databases
def test_a_signed_study_leaves_everything_and_comes_back_whole(clinic, workspace):
    study = clinic.sign(clinic.add(), "A peculiar nodule.")
    later = clinic.add(StudyInstanceUID="1.2.8", StudyDate="20250101")
    namesake = clinic.add(StudyInstanceUID="1.2.3.1", PatientID="Another")
    curation = open_library(workspace)

    def traces():
        mined = mine(workspace, curation)
        with workspace.db.read() as tx:
            return [
                study in listed(workspace),
                worklist_page(workspace, WorklistQuery(), 0, 9).signed,
                len(worklist_page(workspace, WorklistQuery("peculiar"), 0, 9).entries),
                len(clinic.case(namesake).conflicts),
                len(training_examples.list_examples(tx)),
                mined.reports,
            ]

    before = clinic.case(study)
    assert traces() == [1] * 6
    assert "It has a signed report" in remove(workspace, study)
    assert traces() == [0] * 6
    for refused in (lambda: clinic.export(study, "text"), lambda: clinic.amend(study, "More.")):
        with pytest.raises(HrgrError, match="has been removed"):
            refused()
    with pytest.raises(HrgrError, match="No report is signed"):
        export_collection(workspace, clinic.folder / "research")
    ((gone, removal),) = removed_studies(workspace)
    assert (gone.id, removal.reason, removal.author) == (study, "A test film", "Ann Reader")

    reinstate_study(workspace, study, "It was real")
    after = clinic.case(study)
    assert traces() == [1] * 6
    assert (after.report, after.signature) == (before.report, before.signature)
    assert workspace.image_file(after.images[0]).exists()
    remove(workspace, namesake)
    assert len(priors_of(workspace, later)) == 1
    remove(workspace, study)
    assert priors_of(workspace, later) == []
    assert audit_actions(workspace, study) == [
        "imported",
        "signed",
        "removed",
        "brought_back",
        "removed",
    ]
    assert trail_problems(workspace) == ()


@pytest.mark.both_databases
def test_removing_a_misspelt_study_ends_the_conflict_over_its_id(clinic, workspace):
    right, misspelt = clinic.add(), clinic.add(StudyInstanceUID="1.2.8", PatientName="Do^Jane")
    assert clinic.case(right).conflicts
    remove(workspace, misspelt)
    assert (clinic.case(right).conflicts, next(all_studies(workspace)).needs_attention) == ((), 0)


def test_an_unsigned_study_is_neither_read_rated_nor_written_and_keeps_its_text(clinic, workspace):
    unread, begun = clinic.add(), clinic.write(clinic.add(StudyInstanceUID="1.2.8"), "Half")
    remove(workspace, unread), remove(workspace, begun)
    assert (next_unread(workspace), next_to_prepare(workspace, 0, ())) == (None, None)
    case = clinic.case(begun)
    with pytest.raises(HrgrError, match="has been removed"):
        reading.save_report(workspace, case.study, case.report, None)
    for refused in (clinic.annotate, lambda study: move(workspace, study)):
        with pytest.raises(HrgrError, match="has been removed"):
            refused(begun)
    reinstate_study(workspace, begun, "A slip")
    case = clinic.case(begun)
    assert (case.study.status, case.report.findings.text) == (Status.IN_PROGRESS, "Half")
    with pytest.raises(HrgrError, match="not removed"):
        reinstate_study(workspace, begun, "Again")


@pytest.mark.both_databases
def test_its_own_files_do_not_bring_it_back_but_a_new_view_does(clinic, workspace, tmp_path):
    study = clinic.take_in(first := film(tmp_path))
    remove(workspace, study)
    for again in (
        import_paths(workspace, [first]),
        receive_instance(workspace, first.read_bytes()),
    ):
        assert (again.first_study, again.duplicates, listed(workspace)) == (None, 1, [])
        assert "was removed" in again.warnings[0]
    resent = import_paths(workspace, [first, film(tmp_path, view=2)])
    assert ["had been removed, and is back" in each for each in resent.warnings] == [True]
    (entry,) = all_studies(workspace)
    assert (entry.study.id, len(entry.views), entry.study.status) == (study, 2, Status.UNREAD)
    assert (entry.study.is_sent_again, entry.needs_attention) == (True, True)
    assert (removed_studies(workspace), trail_problems(workspace)) == ([], ())


def test_pictures_and_collections_stay_removed_or_moved_too(clinic, workspace, tmp_path):
    pictures = [tmp_path / f"{number}.png" for number in range(3)]
    for seed, path in enumerate(pictures):
        Image.fromarray(phantom(seed=seed)).save(path)
    remove(workspace, clinic.take_in(pictures[0]))
    assert "was removed" in import_paths(workspace, pictures[:1]).warnings[0]
    assert listed(workspace) == []
    joined = import_paths(workspace, pictures[:2], pictures_together=True)
    assert len(clinic.case(joined.first_study).images) == 2

    table = tmp_path / "site.csv"
    table.write_text("study,patient,images,findings\nS1,P1,2.png,Clear.\n", encoding="utf-8")
    move(workspace, study := clinic.take_in(table))
    assert (clinic.take_in(table), audit_actions(workspace, study)[1]) == (study, "imported_report")
    remove(workspace, study)
    again = import_paths(workspace, [table])
    assert (again.new_studies, len(again.warnings)) == (0, 1)
