"""A patient's disc, dropped on the real window."""

from hrgr_app.services.importing.receiving import receive_instance
from tests.support.deliveries import write_outside_report, zip_folder
from tests.support.images import item, phantom, write_dicom

OLD = {"StudyInstanceUID": "1.2.1", "StudyDate": "20230105"}


def test_a_priors_outside_report_says_what_it_is(open_gui, workspace, tmp_path):
    disc = tmp_path / "disc"
    write_dicom(disc / "1")
    write_dicom(disc / "2", phantom(seed=1), **OLD)
    unverified = {"VerificationFlag": "UNVERIFIED", "VerifyingObserverSequence": None}
    write_outside_report(disc / "3", "<b>Normal.</b>", SOPInstanceUID="1.9", **OLD, **unverified)
    gui = open_gui(paths=[zip_folder(tmp_path / "disc.zip", disc)])
    gui.wait_for_draft()
    gui.wait_for_database()
    viewer_panel = gui.reading.viewer.panel
    shown = viewer_panel.comparison.report.toPlainText
    gui.wait(shown)
    assert shown().startswith("OUTSIDE REPORT, NOT VERIFIED · 2023-01-05")
    assert shown().endswith("<b>Normal.</b>")

    series = item(ReferencedSOPSequence=[item(ReferencedSOPInstanceUID="1.9")])
    replaced = {"PredecessorDocumentsSequence": [item(ReferencedSeriesSequence=[series])]}
    final = write_outside_report(tmp_path / "final", **OLD, **replaced)
    receive_instance(workspace, final.read_bytes())
    gui.wait(lambda: "Small left effusion." in shown())
    assert shown().startswith("OUTSIDE REPORT · 2023-01-05")
    assert ("verified by Far, Ada" in shown(), "Normal" in shown()) == (True, False)
