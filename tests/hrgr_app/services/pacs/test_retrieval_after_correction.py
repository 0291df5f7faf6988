from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.pacs.retrieval import retrieve_studies
from hrgr_app.services.reading import open_case
from hrgr_core.interop.network.transport import Cancellation
from tests.support.corrections import move, remove
from tests.support.pacs import film
from tests.support.servers import Relay

MENDED = {"PatientID": "R900", "PatientName": "Right^Rita", "PatientBirthDate": "19800506"}


def retrieve(workspace, orthanc, **changes):
    return retrieve_studies(workspace, orthanc.node(**changes), ["1.2.1"], Cancellation())


def retrieve_one_of_two(workspace, orthanc, files):
    orthanc.put(*files)
    with Relay(orthanc.port, down=int(1.5 * files[0].stat().st_size), then=lambda: None) as relay:
        return retrieve(workspace, orthanc, port=relay.port)


def views(workspace, study):
    case = open_case(workspace, study)
    return len(case.images), len(case.missing)


def test_a_removed_copy_does_not_hide_that_a_mended_study_lacks_a_view(
    workspace, orthanc, tmp_path
):
    wrong = [film(tmp_path, 1, view, size=400) for view in (1, 2)]
    remove(workspace, import_paths(workspace, wrong).first_study)
    mended = [film(tmp_path, 1, view, size=400, **MENDED) for view in (1, 2)]
    (study,) = retrieve_one_of_two(workspace, orthanc, mended).studies
    assert views(workspace, study) == (1, 1)
    assert (retrieve(workspace, orthanc).problems, views(workspace, study)) == ([], (2, 0))


def test_a_broken_retrieval_lets_no_new_view_of_the_former_patient_into_a_moved_study(
    workspace, orthanc, tmp_path
):
    files = [film(tmp_path, 1, view, size=400) for view in (1, 2)]
    move(workspace, study := import_paths(workspace, files[:1]).first_study)
    orthanc.put(*files)
    with Relay(orthanc.port, down=100_000, then=lambda: None) as relay:
        assert retrieve(workspace, orthanc, port=relay.port).problems
    moved, former = retrieve(workspace, orthanc).studies
    assert (moved, views(workspace, moved), views(workspace, former)) == (study, (1, 0), (1, 0))
