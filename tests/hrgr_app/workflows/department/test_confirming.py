"""Whom a real Orthanc knows by the identifiers of a report that is about to go there."""

import pytest

from hrgr_app.workflows.department.connections import save_peer
from hrgr_app.workflows.department.outbox import outbox_entries, retry_entries
from hrgr_app.workflows.department.sending import send_due
from hrgr_core.exchange.network.cancellation import Cancellation
from hrgr_db.outbox_records import Delivery
from tests.support.department import film, signed_study
from tests.support.orthanc import running_orthanc

STRANGER = {"PatientName": "Roe^Richard", "PatientBirthDate": "19510203"}


@pytest.mark.parametrize(
    ("study", "there", "said"),
    [(1, {"PatientID": "P002"}, "under another patient ID"), (2, STRANGER, "another birth date")],
    ids=["moved to another patient", "a disc whose ID is a stranger's"],
)
def test_a_report_that_would_land_on_someone_else_waits_for_a_person(
    workspace, orthanc, tmp_path, study, there, said
):
    save_peer(workspace, orthanc.peer(takes_reports=True))
    signed_study(workspace, tmp_path)
    orthanc.put(film(tmp_path, study, **there))
    assert (send_due(workspace, Cancellation()), orthanc.instances("SR")) == (0, [])
    (entry,) = outbox_entries(workspace)
    assert (entry.state, said in entry.failure) == (Delivery.HELD, True)
    retry_entries(workspace, [entry.id], identity_checked=True)
    assert (send_due(workspace, Cancellation()), len(orthanc.instances("SR"))) == (1, 1)


def test_another_spelling_issuer_or_id_is_no_cause_to_wait(workspace, orthanc, tmp_path):
    save_peer(workspace, orthanc.peer(takes_reports=True))
    signed_study(workspace, tmp_path, 1)
    signed_study(workspace, tmp_path, 2, PatientID="P2", IssuerOfPatientID="NORTH")
    signed_study(workspace, tmp_path, 3, PatientID="P*")
    orthanc.put(
        film(tmp_path, 4, PatientName="DOE^J"),
        film(tmp_path, 5, PatientID="P2", IssuerOfPatientID="SOUTH", **STRANGER),
    )
    assert send_due(workspace, Cancellation()) == 3


def test_a_pacs_that_allows_no_search_still_gets_the_report(workspace, tmp_path):
    station = {"AET": "HRGR", "Host": "127.0.0.1", "Port": 1, "AllowFind": False}
    with running_orthanc(tmp_path, DicomModalities={"station": station}) as orthanc:
        save_peer(workspace, orthanc.peer(takes_reports=True))
        signed_study(workspace, tmp_path)
        assert (send_due(workspace, Cancellation()), len(orthanc.instances("SR"))) == (1, 1)
