"""Key object notes by which a modality or a PACS withdraws an image."""

import pytest

from hrgr_app.services import reading
from hrgr_app.services.annotations import annotations_of
from hrgr_app.services.export.release import IdentityConflictError
from hrgr_app.services.export.research import export_collection
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.pacs.nodes import save_remote_node
from hrgr_app.services.pacs.outbox import retry_entries
from hrgr_app.services.pacs.sending import send_due
from hrgr_app.services.priors import priors_of
from hrgr_app.services.worklist import all_studies
from hrgr_core.interop.network.transport import Cancellation
from hrgr_db import training_examples
from hrgr_db.errors import StaleImagesError
from hrgr_db.records import Rejection
from tests.support.accounts import reader_named
from tests.support.corrections import audit_actions
from tests.support.deliveries import write_outside_report, write_rejection_note
from tests.support.drafts import a_draft
from tests.support.exporting import Clinic
from tests.support.images import cut_short
from tests.support.integrity import integrity_problems
from tests.support.pacs import film, states
from tests.support.servers import Ris

FRONTAL, LATERAL = "1.2.1.1.1", "1.2.1.2.1"


@pytest.fixture
def clinic(workspace, tmp_path):
    return Clinic(workspace, tmp_path)


@pytest.fixture
def views(tmp_path):
    return [film(tmp_path), film(tmp_path, view=2, ViewPosition="LL")]


def shown(clinic, study=1):
    case = clinic.case(study)
    return [image.instance.sop_uid for image in (*case.images, *case.missing)]


@pytest.mark.both_databases
@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize(
    ("title", "reason"),
    [
        ("113037", Rejection.SAFETY),
        ("113038", Rejection.WRONG_ORDER),
        ("113001", Rejection.QUALITY),
    ],
)
def test_the_image_is_set_aside_whenever_the_note_comes(
    clinic, workspace, views, tmp_path, title, reason, place
):
    views.insert(place, write_rejection_note(tmp_path / "note", FRONTAL, title=title))
    result = import_paths(workspace, views)
    assert (result.left_out, "was rejected" in result.warnings[0]) == ([], True)
    assert import_paths(workspace, views).duplicates == 3
    (entry,) = all_studies(workspace)
    assert (shown(clinic), entry.views, entry.needs_attention) == ([LATERAL], ("lateral",), True)
    assert (entry.study.rejection, audit_actions(workspace, 1).count("rejected")) == (reason, 1)
    assert (len(list(workspace.images.rglob("*.dcm"))), integrity_problems(workspace.folder)) == (
        3,
        [],
    )


@pytest.mark.parametrize(
    "left_out", ["ContentSequence", "CurrentRequestedProcedureEvidenceSequence"]
)
def test_either_list_of_references_is_enough(clinic, views, tmp_path, left_out):
    clinic.take_in(*views, write_rejection_note(tmp_path / "note", FRONTAL, **{left_out: None}))
    assert shown(clinic) == [LATERAL]


@pytest.mark.parametrize("title", ["113000", "113010", "113039"])
def test_any_other_key_object_note_rejects_nothing(clinic, views, tmp_path, title):
    clinic.take_in(*views, write_rejection_note(tmp_path / "note", FRONTAL, title=title))
    assert (shown(clinic), clinic.case(1).study.rejection) == ([FRONTAL, LATERAL], None)


def test_a_note_that_cannot_be_followed_is_named(workspace, tmp_path):
    notes = [write_rejection_note(tmp_path / "a"), write_rejection_note(tmp_path / "b", FRONTAL)]
    cut_short(notes[1], 6)
    first, second = (error.cause for error in import_paths(workspace, notes).left_out)
    assert ("does not say which" in first, "cut short" in second) == (True, True)


def test_its_draft_and_marks_go_and_whoever_saw_it_must_look_again(
    clinic, workspace, views, tmp_path
):
    clinic.annotate(clinic.write(clinic.take_in(*views), "A nodule."))
    reading.record_draft(workspace, seen := clinic.case(1), a_draft())
    import_paths(workspace, [write_rejection_note(tmp_path / "note", FRONTAL)])
    case = clinic.case(1)
    assert (case.offer, annotations_of(workspace, 1), case.study.has_late_view) == (None, [], False)
    with pytest.raises(StaleImagesError):
        reading.sign_report(workspace, seen.study, seen.report, reader_named(workspace, "A"))
    report = clinic.export(clinic.sign(1, "Clear."), "sr").report
    assert (len(report.study.images), report.is_signed_on_rejected) == (1, False)


@pytest.mark.both_databases
def test_a_report_that_was_signed_on_it_is_held_and_passed_on_nowhere(
    clinic, workspace, views, tmp_path
):
    with Ris() as ris:
        save_remote_node(workspace, ris.node())
        clinic.sign(clinic.take_in(*views), "A nodule.")
        later = clinic.take_in(film(tmp_path, 2, StudyDate="20250101"))
        result = import_paths(workspace, [write_rejection_note(tmp_path / "note", FRONTAL)])
        assert "after its report was signed" in result.warnings[0]
        assert (send_due(workspace, Cancellation()), states(workspace)) == (0, ["held"])
        with pytest.raises(IdentityConflictError, match="was rejected"):
            clinic.export(1, "fhir")
        with workspace.db.read() as tx:
            assert training_examples.list_examples(tx)[0].exclusion is not None
        assert priors_of(workspace, later) == []
        clinic.sign(later, "Clear.")
        (left_out,) = export_collection(workspace, tmp_path / "research").left_out
        assert "was rejected" in left_out
        retry_entries(workspace, [1], identity_checked=True)
        assert send_due(workspace, Cancellation()) == 2
        assert sum("was rejected after" in message for message in ris.messages) == 1
    assert integrity_problems(workspace.folder) == []


def test_an_image_that_the_signer_never_saw_casts_no_doubt(clinic, workspace, views, tmp_path):
    clinic.sign(clinic.take_in(views[0]), "Clear.")
    import_paths(workspace, [views[1], write_rejection_note(tmp_path / "note", LATERAL)])
    report = clinic.export(1, "hl7").report
    assert (report.is_signed_on_rejected, len(report.study.images)) == (False, 1)


def test_a_rejected_report_from_outside_is_not_shown(clinic, workspace, views, tmp_path):
    names = {"StudyInstanceUID": "1.2.1", "SOPInstanceUID": "1.2.1.9"}
    clinic.take_in(*views, write_outside_report(tmp_path / "report", **names))
    later = clinic.take_in(film(tmp_path, 2, StudyDate="20250101"))
    assert len(priors_of(workspace, later)[0].outside) == 1
    import_paths(workspace, [write_rejection_note(tmp_path / "note", "1.2.1.9")])
    assert priors_of(workspace, later)[0].outside == ()
