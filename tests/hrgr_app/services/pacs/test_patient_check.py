"""Whom a PACS and the workspace know by the identifiers of a report that is about to go."""

from dataclasses import replace

import pytest

from hrgr_app.services.audit import audit_trail
from hrgr_app.services.export.release import IdentityConflictError
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.pacs.nodes import save_remote_node
from hrgr_app.services.pacs.outbox import outbox_entries, retry_entries
from hrgr_app.services.pacs.sending import send_due
from hrgr_app.services.worklist import all_studies
from hrgr_core.interop.network.transport import Cancellation
from hrgr_db.records import DeliveryState
from tests.support.corrections import audit_actions, move
from tests.support.exporting import Clinic
from tests.support.orthanc import running_orthanc
from tests.support.pacs import film, signed_study, states
from tests.support.scripted_pacs import ABORT, ScriptedPacs, scripted_pacs

STRANGER = {"PatientName": "Roe^Richard", "PatientBirthDate": "19510203"}


@pytest.mark.parametrize(
    ("study", "there", "said"),
    [(1, {"PatientID": "P002"}, "under another patient ID"), (2, STRANGER, "another birth date")],
    ids=["moved to another patient", "a disc whose ID is a stranger's"],
)
@pytest.mark.usefixtures("either_protocol")
def test_a_report_that_would_land_on_someone_else_waits_for_a_person(
    workspace, orthanc, tmp_path, study, there, said
):
    save_remote_node(workspace, orthanc.node(takes_reports=True))
    signed_study(workspace, tmp_path)
    orthanc.put(film(tmp_path, study, **there))
    assert (send_due(workspace, Cancellation()), orthanc.instances("SR")) == (0, [])
    (entry,) = outbox_entries(workspace)
    assert (entry.state, said in entry.failure) == (DeliveryState.HELD, True)
    retry_entries(workspace, [entry.id], identity_checked=True)
    assert (send_due(workspace, Cancellation()), len(orthanc.instances("SR"))) == (1, 1)


@pytest.mark.usefixtures("either_protocol")
def test_another_spelling_issuer_or_id_is_no_cause_to_wait(workspace, orthanc, tmp_path):
    save_remote_node(workspace, orthanc.node(takes_reports=True))
    signed_study(workspace, tmp_path, 1)
    signed_study(workspace, tmp_path, 2, PatientID="P2", IssuerOfPatientID="NORTH")
    signed_study(workspace, tmp_path, 3, PatientID="P*")
    orthanc.put(
        film(tmp_path, 4, PatientName="DOE^J"),
        film(tmp_path, 5, PatientID="P2", IssuerOfPatientID="SOUTH", **STRANGER),
    )
    assert send_due(workspace, Cancellation()) == 3


def test_a_pacs_that_allows_no_search_gets_reports_only_with_recorded_consent(workspace, tmp_path):
    station = {"AET": "HRGR", "Host": "127.0.0.1", "Port": 1, "AllowFind": False}
    with running_orthanc(tmp_path, DicomModalities={"station": station}) as orthanc:
        save_remote_node(workspace, node := orthanc.node(takes_reports=True))
        signed_study(workspace, tmp_path)
        assert (send_due(workspace, Cancellation()), orthanc.instances("SR")) == (0, [])
        assert "can allow unchecked sending" in outbox_entries(workspace)[0].failure
        for _ in range(2):
            save_remote_node(workspace, replace(node, sends_unchecked=True), replacing=node.name)
        assert (send_due(workspace, Cancellation()), len(orthanc.instances("SR"))) == (1, 1)
    *_, consent, _, sent = (each for each in audit_trail(workspace) if each.act != "configured")
    assert (consent.act, consent.facts["to"]) == ("allowed_unchecked", node.name)
    assert ("unchecked" in sent.facts, audit_actions(workspace).count("allowed_unchecked")) == (
        True,
        1,
    )


@pytest.fixture
def pacs(workspace):
    with scripted_pacs() as running:
        save_remote_node(workspace, running.node())
        yield running


def send(workspace, **release):
    retry_entries(workspace, [entry.id for entry in outbox_entries(workspace)], **release)
    return send_due(workspace, Cancellation())


@pytest.mark.parametrize("ending", [0xA700, 0xC000, 0xA900, 0xFE00, 0x0124, ABORT])
def test_a_search_that_fails_lets_nothing_go_and_is_tried_again(
    workspace, pacs, ris, tmp_path, ending
):
    save_remote_node(workspace, ris.node())
    signed_study(workspace, tmp_path)
    pacs.ending = ending
    assert (send(workspace), states(workspace)) == (0, ["waiting"] * 2)
    assert "could not be checked" in outbox_entries(workspace)[0].failure
    pacs.ending = 0
    assert (send(workspace), len(pacs.stored), len(ris.messages)) == (2, 1, 1)
    assert "unchecked" not in list(audit_trail(workspace))[-1].facts


@pytest.mark.parametrize("ending", [0, 0xA700, 0xC000, ABORT])
@pytest.mark.parametrize("consents", [False, True])
def test_a_match_that_came_before_the_failure_holds_every_copy(
    workspace, pacs, ris, tmp_path, ending, consents
):
    save_remote_node(workspace, pacs.node(sends_unchecked=consents), replacing="PACS")
    save_remote_node(workspace, ris.node())
    signed_study(workspace, tmp_path)
    pacs.add(PatientID="P002")
    pacs.ending = ending
    assert (send(workspace), states(workspace)) == (0, ["held"] * 2)


@pytest.mark.parametrize(
    "there", [{"PatientBirthDate": "19510203"}, {"IssuerOfPatientID": "SOUTH"}, {"PatientID": ""}]
)
def test_the_same_id_is_not_enough(workspace, pacs, tmp_path, there):
    signed_study(workspace, tmp_path, IssuerOfPatientID="NORTH")
    pacs.add(**there)
    assert (send(workspace), states(workspace)) == (0, ["held"])


def test_a_pacs_that_offers_no_search_needs_consent_too(workspace, tmp_path):
    with scripted_pacs(offers_search=False) as pacs:
        save_remote_node(workspace, pacs.node())
        signed_study(workspace, tmp_path)
        assert (send(workspace, identity_checked=True), pacs.stored) == (0, [])
        save_remote_node(workspace, pacs.node(sends_unchecked=True), replacing="PACS")
        assert send_due(workspace, Cancellation()) == 1


@pytest.mark.both_databases
@pytest.mark.parametrize("patient", ["P001", "P002"])
def test_two_studies_with_one_accession_are_held_until_someone_confirms(
    workspace, ris, tmp_path, patient
):
    save_remote_node(workspace, ris.node())
    signed_study(workspace, tmp_path, 1, AccessionNumber="A1")
    signed_study(workspace, tmp_path, 2, AccessionNumber="A1", PatientID=patient)
    signed_study(workspace, tmp_path, 3, AccessionNumber="A3")
    assert (send(workspace), states(workspace)) == (1, ["held", "held", "sent"])
    assert [each.needs_attention for each in all_studies(workspace)] == [True, True, False]
    assert "same accession number" in outbox_entries(workspace)[0].failure
    with pytest.raises(IdentityConflictError, match="same accession number"):
        Clinic(workspace, tmp_path).export(1, "hl7")
    retry_entries(workspace, [1], identity_checked=True)
    assert (send(workspace), "same accession number" in ris.messages[-1]) == (1, True)


def test_a_release_waives_only_the_doubts_that_there_were(workspace, pacs, tmp_path):
    signed_study(workspace, tmp_path, AccessionNumber="A1")
    import_paths(workspace, [film(tmp_path, 2, AccessionNumber="A1")])
    assert (send(workspace), states(workspace)) == (0, ["held"])
    pacs.add(PatientID="P002")
    assert send(workspace, identity_checked=True) == 0
    assert "under another patient ID" in outbox_entries(workspace)[0].failure
    retry_entries(workspace, [1], identity_checked=True)
    import_paths(workspace, [film(tmp_path, 3, **STRANGER)])
    assert (send(workspace), states(workspace)) == (0, ["held"])
    assert send(workspace, identity_checked=True) == 1


def test_a_moved_study_needs_one_release_although_the_pacs_has_the_former_patient(
    workspace, pacs, tmp_path
):
    pacs.add()
    move(workspace, signed_study(workspace, tmp_path))
    assert (send(workspace, identity_checked=True), pacs.stored[0].PatientID) == (1, "R900")


def test_while_a_pacs_is_switched_off_the_ris_gets_reports_only_with_consent(
    workspace, ris, closed_port, tmp_path
):
    save_remote_node(workspace, off := ScriptedPacs().node(port=closed_port, takes_reports=False))
    save_remote_node(workspace, ris.node())
    for number in (1, 2):
        signed_study(workspace, tmp_path, number)
    assert (send(workspace), states(workspace), ris.messages) == (0, ["waiting"] * 2, [])
    assert all("could not be checked" in entry.failure for entry in outbox_entries(workspace))
    save_remote_node(workspace, replace(off, sends_unchecked=True), replacing=off.name)
    assert send_due(workspace, Cancellation()) + send(workspace) == 2
    assert "unchecked" in list(audit_trail(workspace))[-1].facts


def test_a_doubt_that_came_while_a_report_was_held_is_shown_before_it_is_waived(
    workspace, ris, tmp_path
):
    save_remote_node(workspace, ris.node())
    signed_study(workspace, tmp_path, AccessionNumber="A1")
    import_paths(workspace, [film(tmp_path, 2, AccessionNumber="A1")])
    send(workspace)
    import_paths(workspace, [film(tmp_path, 3, **STRANGER)])
    assert send(workspace, identity_checked=True) == 0
    assert "another name or birth date" in outbox_entries(workspace)[0].failure


def test_another_archives_use_of_the_id_is_no_doubt_where_one_has_the_study(
    workspace, pacs, ris, tmp_path
):
    with scripted_pacs() as elsewhere:
        save_remote_node(workspace, elsewhere.node(name="Elsewhere", takes_reports=False))
        save_remote_node(workspace, ris.node())
        signed_study(workspace, tmp_path)
        pacs.add()
        elsewhere.add("1.2.9", **STRANGER)
        assert send(workspace) == 2
