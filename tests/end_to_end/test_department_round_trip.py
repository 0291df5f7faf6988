"""From a modality to Orthanc, through the real window and model, and back to Orthanc."""

import pytest
from pydicom import dcmread

from hrgr_app.services.pacs.nodes import save_remote_node
from hrgr_app.services.settings import REOPEN_SECONDS
from hrgr_app.services.users import choose_user
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.theme import apply_theme
from hrgr_app.ui.pacs.search import SearchDialog
from hrgr_core.imaging.sample import sample_study
from hrgr_db.records import DeliveryState
from tests.end_to_end.test_read_and_sign import fill_fields, sign_in_spite_of_problems
from tests.support.orthanc import running_orthanc
from tests.support.pacs import cells, opened, report_text, states, storescu
from tests.support.window import WindowDriver

CORRECTION = " A calcified granuloma of ≥ 4 mm lies in the right upper lobe."


def real_film(folder):
    dataset = dcmread(sample_study())
    dataset.SpecificCharacterSet, dataset.PatientName = "GB18030", "Wang^XiaoDong=王^小东"
    dataset.PatientID, dataset.StudyInstanceUID = "C001", "1.2.3.4"
    dataset.save_as(folder / "film.dcm")
    return folder / "film.dcm"


@pytest.mark.parametrize("protocol", ["dimse", "dicomweb"])
def test_the_text_that_was_signed_is_the_text_in_the_pacs(qtbot, qapp, tmp_path, protocol):
    apply_theme(qapp)
    with running_orthanc(tmp_path) as orthanc, Workspace(tmp_path / "workspace") as workspace:
        said = storescu(orthanc.port, real_film(tmp_path), calling="HRGR", called="ORTHANC")
        assert "(Success)" in said
        choose_user(workspace, "李医生")
        orthanc.uses_dicomweb = protocol == "dicomweb"
        save_remote_node(workspace, orthanc.node(takes_reports=True))
        gui = WindowDriver(qtbot, workspace)
        gui.window.jobs.settings.set(REOPEN_SECONDS, 1)
        try:
            search = opened(gui, SearchDialog, "search_pacs")
            search.name.setText("王小东")
            search.search_button.click()
            gui.wait(lambda: cells(search.table))
            search.retrieve_button.click()
            gui.wait_for_draft()
            gui.activate()
            assert gui.document.draft.draft.model == gui.window.jobs.model.version
            fill_fields(gui)
            drafted = gui.findings
            gui.type("")
            gui.form.findings.insertPlainText(CORRECTION)
            gui.type("No acute disease.", gui.form.impression)
            on_screen = gui.findings
            assert (bool(drafted), on_screen) == (True, drafted + CORRECTION)
            sign_in_spite_of_problems(gui)
            gui.wait(lambda: states(workspace) == [DeliveryState.SENT])
        finally:
            gui.abandon()
        (report,) = orthanc.instances("SR")
    assert {on_screen, "No acute disease."} <= set(report_text(report))
    assert (report.StudyInstanceUID, report.PatientID) == ("1.2.3.4", "C001")
    assert report.PatientName == "Wang^XiaoDong=王^小东"
    assert report.VerifyingObserverSequence[0].VerifyingObserverName.family_name == "李医生"
