"""A stored image that is gone, or that is now a valid picture of someone else."""

import pytest

from hrgr_app.services.export.release import ExportFormat, ExportRequest
from hrgr_app.services.export.reports import export_report
from hrgr_app.services.image_store import read_stored_image
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.reading import open_case, sign_report
from hrgr_app.services.users import choose_user
from hrgr_core.drafts import WarningKind
from hrgr_core.errors import FileError
from hrgr_core.reports.report import Report
from tests.support.images import phantom, write_dicom

STRANGER = {"PatientName": "Other^Otto", "ReferringPhysicianName": "Stranger^Sam"}
CHANGES = {
    "another picture": (lambda file: write_dicom(file, phantom(seed=9), **STRANGER), "has changed"),
    "another header": (lambda file: write_dicom(file, **STRANGER), "has changed"),
    "deleted": (lambda file: file.unlink(), "is missing"),
}


@pytest.fixture(params=CHANGES)
def changed(request, workspace, tmp_path):
    """The image, and what is to be said of it."""
    import_paths(workspace, [write_dicom(tmp_path / "original.dcm")])
    (image,) = open_case(workspace, 1).images
    change, words = CHANGES[request.param]
    change(workspace.image_file(image))
    return image, words


def test_it_is_not_shown_until_the_original_is_imported_again(workspace, changed, tmp_path):
    image, words = changed
    with pytest.raises(FileError, match=f"{words}.*; import the original again"):
        read_stored_image(workspace, image, None)
    import_paths(workspace, [tmp_path / "original.dcm"])
    assert read_stored_image(workspace, image, None).header.patient_name == "Doe, Jane"


def test_it_is_not_drafted(workspace, changed, toy_model):
    from hrgr_core.model.bundle import load_model
    from hrgr_core.model.drafter import Drafter

    image, words = changed
    draft = Drafter(load_model(toy_model), None).draft([workspace.image_file(image)])
    (warning,) = draft.warnings
    assert (draft.sentences, warning.kind) == ((), WarningKind.UNREADABLE_IMAGE)
    assert words in warning.message


def test_nothing_of_it_is_exported(workspace, changed):
    signer = choose_user(workspace, "Ann")
    sign_report(workspace, open_case(workspace, 1).study, Report(impression="Clear."), signer)
    (message,) = export_report(workspace, ExportRequest(1, ExportFormat.SR)).contents
    assert (b"Doe^Jane" in message, b"Stranger" in message) == (True, False)
