"""Echo, query and retrieve, against a real Orthanc, over DIMSE and DICOMweb."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date

import pytest
from pydicom import dcmread, uid
from pynetdicom.acse import ACSE
from pynetdicom.association import Association

from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.pacs.nodes import save_local_node, save_remote_node, verify_remote_node
from hrgr_app.services.pacs.receiving import move_destination, store_received_file
from hrgr_app.services.pacs.retrieval import (
    is_same_patient,
    retrieve_priors,
    retrieve_studies,
    search_pacs,
)
from hrgr_app.services.pacs.sending import send_due
from hrgr_app.services.priors import priors_of
from hrgr_app.services.reading import open_case
from hrgr_app.services.worklist import all_studies, next_unread, worklist_page
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.interop.network import archive, transport
from hrgr_core.interop.network.nodes import CharacterSet, LocalNode, RetrieveMethod
from hrgr_core.interop.network.queries import StoreStatus, StudyQuery
from hrgr_core.interop.network.transport import Cancellation, RemoteNodeError
from hrgr_db.records import Identity, Status
from hrgr_db.worklist import WorklistQuery
from tests.support.deliveries import write_rejection_note
from tests.support.exporting import Clinic
from tests.support.images import write_structured_report
from tests.support.orthanc import running_orthanc
from tests.support.pacs import film, sign, states, switch_receiver_on
from tests.support.scripted_pacs import scripted_pacs
from tests.support.servers import Relay


def find(workspace, node, **keys):
    return search_pacs(workspace, node, StudyQuery(**keys), Cancellation())


def uids(result):
    return [study.uid for study in result.studies]


def retrieve(workspace, node, *studies):
    return retrieve_studies(workspace, node, studies, Cancellation())


def test_an_echo_succeeds_or_says_what_to_check(workspace, orthanc, closed_port):
    assert verify_remote_node(workspace, orthanc.node(), Cancellation()) == "Orthanc answered."
    for wrong, said in [
        ({"port": closed_port}, "is not listening at 127.0.0.1"),
        ({"ae_title": "OTHER"}, "rejected the call; check that it is titled OTHER"),
        ({"uses_tls": True}, "Orthanc (did not agree on TLS|cannot be reached)"),
    ]:
        with pytest.raises(RemoteNodeError, match=said):
            verify_remote_node(workspace, orthanc.node(**wrong), Cancellation())


def test_a_rejection_that_comes_before_the_caller_looks_is_still_one(
    workspace, orthanc, monkeypatch
):
    def send_and_fall_behind(acse, send=ACSE.send_request):
        send(acse)
        acse.dul.join(60)

    monkeypatch.setattr(ACSE, "send_request", send_and_fall_behind)
    with pytest.raises(RemoteNodeError, match="rejected the call"):
        verify_remote_node(workspace, orthanc.node(ae_title="OTHER"), Cancellation())


@pytest.mark.usefixtures("either_protocol")
def test_studies_are_found_by_each_key_and_no_log_names_a_patient(
    workspace, orthanc, tmp_path, caplog, capfd
):
    caplog.set_level(logging.DEBUG)
    orthanc.put(
        film(tmp_path, 1, AccessionNumber="A1", StudyDescription="Chest"),
        film(tmp_path, 2, StudyDate="20240901"),
        film(tmp_path, 3, Modality="CT", StudyDate="20240701"),
        film(tmp_path, 4, PatientID="P002", PatientName="Roe^Richard"),
    )
    node = orthanc.node()
    assert uids(find(workspace, node, name="doe, j")) == ["1.2.2", "1.2.3", "1.2.1"]
    assert uids(find(workspace, node, patient_id="P001", radiographs_only=True)) == [
        "1.2.2",
        "1.2.1",
    ]
    assert uids(find(workspace, node, since=date(2024, 6, 2), until=date(2024, 7, 1))) == ["1.2.3"]
    (found,) = find(workspace, node, accession="A1").studies
    assert (found.name, found.birth_date, found.performed, found.description, found.modalities) == (
        ("Doe, Jane", date(1970, 3, 15), "2024-06-01 08:30", "Chest", ("CR",))
    )
    with pytest.raises(HrgrError, match="Give a name"):
        find(workspace, node, name=" * ")
    assert retrieve(workspace, node, "1.2.1").studies
    said = caplog.text + "".join(capfd.readouterr())
    assert [word for word in ("doe", "p001") if word in said.lower()] == []


@pytest.mark.parametrize("characters", [CharacterSet.UTF8, CharacterSet.GB18030, "dicomweb"])
def test_chinese_names_are_found_as_they_are_typed(workspace, orthanc, tmp_path, characters):
    names = {1: ("GB18030", "Wang^XiaoDong=王^小东"), 2: ("ISO_IR 192", "王芳")}
    for study, (written_in, name) in names.items():
        who = {"PatientID": f"C{study}", "PatientName": name}
        orthanc.put(film(tmp_path, study, SpecificCharacterSet=written_in, **who))
    orthanc.uses_dicomweb = characters == "dicomweb"
    node = orthanc.node() if orthanc.uses_dicomweb else orthanc.node(query_characters=characters)
    assert [s.name for s in find(workspace, node, name="王小东").studies] == [
        "Wang, XiaoDong (王小东)"
    ]
    assert sorted(uids(find(workspace, node, name="王"))) == ["1.2.1", "1.2.2"]
    orthanc.uses_dicomweb = False
    with pytest.raises(HrgrError, match="characters"):
        find(workspace, orthanc.node(query_characters=CharacterSet.LATIN1), name="王")


@pytest.mark.usefixtures("either_protocol")
def test_a_long_answer_is_cut_short_and_says_so(workspace, orthanc, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_MATCHES", 2)
    orthanc.put(*(film(tmp_path, study) for study in range(1, 6)))
    result = find(workspace, orthanc.node(), patient_id="P001")
    assert (len(result.studies), result.is_cut_short) == (2, True)


@pytest.mark.parametrize("way", [*RetrieveMethod, "dicomweb"])
def test_a_study_arrives_as_stored_whatever_else_it_holds(workspace, orthanc, tmp_path, way):
    syntaxes = (uid.ExplicitVRLittleEndian, uid.JPEG2000Lossless, uid.JPEGLSLossless)
    files = [film(tmp_path, 1, view, syntax=each) for view, each in enumerate(syntaxes, 1)]
    for kind, modality in (
        (uid.XRayRadiationDoseSRStorage, "SR"),
        (uid.EncapsulatedPDFStorage, "OT"),
    ):
        other = {"StudyInstanceUID": "1.2.1", "SOPClassUID": kind, "Modality": modality}
        orthanc.put(write_structured_report(tmp_path / "other.dcm", **other))
    orthanc.put(*files, film(tmp_path, 2))
    switch_receiver_on(workspace, "ORTHANC", port=orthanc.station_port)
    orthanc.uses_dicomweb = way == "dicomweb"
    node = orthanc.node() if orthanc.uses_dicomweb else orthanc.node(retrieval=way)
    save_remote_node(workspace, node)
    with move_destination(workspace, pytest.fail):
        fetched = retrieve(workspace, node, "1.2.1")
        assert (fetched, fetched.problems) == (retrieve(workspace, node, "1.2.1"), [])
    (entry,) = all_studies(workspace)
    stored = [dcmread(workspace.image_file(i)) for i in open_case(workspace, entry.study.id).images]
    assert {(each.file_meta.TransferSyntaxUID, each.PixelData) for each in stored} == {
        (each.file_meta.TransferSyntaxUID, each.PixelData) for each in map(dcmread, files)
    }
    assert (len(stored), entry.study.status, entry.needs_attention) == (3, Status.UNREAD, False)


def test_no_answer_is_lost_when_pynetdicoms_own_thread_fails_to_pause(
    workspace, orthanc, tmp_path, monkeypatch
):
    send = Association.send_c_find

    def send_and_let_it_run(association, *question):
        replies = send(association, *question)
        association._reactor_checkpoint.set()
        time.sleep(0.3)
        return replies

    monkeypatch.setattr(Association, "send_c_find", send_and_let_it_run)
    monkeypatch.setattr(transport, "RESPONSE_SECONDS", 15)
    orthanc.put(film(tmp_path, 1), film(tmp_path, 2))
    assert sorted(uids(find(workspace, orthanc.node(), patient_id="P001"))) == ["1.2.1", "1.2.2"]


def test_a_retrieval_that_cannot_work_says_why(workspace, orthanc, tmp_path):
    orthanc.put(film(tmp_path))
    for absent in ("1.2.9", "*", ""):
        assert (
            "has no images of the study" in retrieve(workspace, orthanc.node(), absent).problems[0]
        )
    moving = orthanc.node(retrieval=RetrieveMethod.MOVE)
    with pytest.raises(HrgrError, match="receiver, which is switched off"):
        retrieve(workspace, moving, "1.2.1")
    switch_receiver_on(workspace, "ORTHANC")  # At a port that Orthanc does not know.
    assert "did not deliver the whole study" in retrieve(workspace, moving, "1.2.1").problems[0]
    assert list(all_studies(workspace)) == []


@pytest.mark.usefixtures("either_protocol")
def test_when_the_pacs_dies_in_a_film_that_view_is_missing_until_it_is_retrieved_again(
    workspace, orthanc, tmp_path
):
    files = [film(tmp_path, 1, view, size=400, SeriesInstanceUID="1.2.1.1") for view in (1, 2)]
    orthanc.put(*files)
    with Relay(
        orthanc.node().port, down=int(1.5 * files[0].stat().st_size), then=orthanc.kill
    ) as relay:
        fetched = retrieve(workspace, orthanc.node(port=relay.port), "1.2.1")
    assert fetched.problems == ["Orthanc broke off, or stopped answering."]
    case = open_case(workspace, *fetched.studies)
    assert (len(case.images), len(case.missing)) == (1, 1)
    assert len([file for file in workspace.images.rglob("*") if file.is_file()]) == 1

    orthanc.start()
    assert retrieve(workspace, orthanc.node(), "1.2.1").problems == []
    case = open_case(workspace, *fetched.studies)
    assert (len(case.images), len(case.missing)) == (2, 0)


@pytest.mark.parametrize("down", [0, 100_000], ids=["before any answer", "in a film"])
@pytest.mark.usefixtures("either_protocol")
def test_a_retrieval_from_a_pacs_that_hangs_can_be_stopped(workspace, orthanc, tmp_path, down):
    orthanc.put(film(tmp_path, size=400))
    cancellation = Cancellation()
    with Relay(orthanc.node().port, down=down) as relay, ThreadPoolExecutor() as thread:
        node = orthanc.node(port=relay.port)
        running = thread.submit(retrieve_studies, workspace, node, ["1.2.1"], cancellation)
        assert relay.tripped.wait(60)
        cancellation.cancel()
        assert running.result(20).problems == ["Stopped."]


@pytest.mark.usefixtures("either_protocol")
def test_priors_are_the_patients_own_latest_earlier_films_and_wait_for_no_report(
    workspace, orthanc, tmp_path
):
    def put(study, day, **attributes):
        attributes = {"IssuerOfPatientID": "NORTH", "StudyDate": day} | attributes
        orthanc.put(file := film(tmp_path, study, **attributes))
        return file

    study_id = import_paths(workspace, [put(1, "20240601")]).first_study
    for study, day in enumerate(("20200101", "20210101", "20220101", "20230101", "20240701"), 2):
        put(study, day)
    put(10, "20240101", IssuerOfPatientID="SOUTH")
    put(11, "20240102", IssuerOfPatientID=None)
    put(12, "20240103", PatientID="p001")
    put(13, "20240104", Modality="CT")
    put(14, "20240601", StudyTime="120000")
    save_remote_node(workspace, orthanc.node())
    for _ in range(2):
        fetched = retrieve_priors(workspace, study_id, Cancellation())
        assert (len(fetched.studies), fetched.problems) == (3, [])
        assert [p.study.exam.uid for p in priors_of(workspace, study_id)] == [
            "1.2.5",
            "1.2.4",
            "1.2.3",
        ]
        page = worklist_page(workspace, WorklistQuery(), 0, 50)
        assert [e.study.status for e in page.entries] == [Status.UNREAD, *[Status.PRIOR] * 3]
        assert (page.waiting, page.priors, next_unread(workspace, after=study_id)) == (1, 3, None)

    (asked_for,) = retrieve(workspace, orthanc.node(), "1.2.5").studies
    assert next_unread(workspace, after=study_id) == asked_for


def test_a_prior_is_not_served_as_unread_while_others_come_or_when_its_report_does(
    workspace, orthanc, tmp_path
):
    study_id = import_paths(workspace, [film(tmp_path)]).first_study
    orthanc.put(*(film(tmp_path, study, StudyDate=f"202{study}0101") for study in (2, 3)))
    save_remote_node(workspace, orthanc.node())
    served = []

    def look(_progress=None):
        served.append(next_unread(workspace, after=study_id))

    retrieve_priors(workspace, study_id, Cancellation(), look)
    with Workspace(tmp_path / "elsewhere") as elsewhere:
        other = Clinic(elsewhere, tmp_path)
        report = other.content(other.sign(other.take_in(film(tmp_path, 2))), "sr")
    assert store_received_file(workspace, pytest.fail, report) is StoreStatus.STORED
    look()
    assert (served, len(priors_of(workspace, study_id)[1].outside)) == ([None] * 3, 1)


@pytest.mark.usefixtures("either_protocol")
def test_a_prior_comes_with_its_report_which_is_not_sent_on(workspace, orthanc, tmp_path):
    earlier = film(tmp_path, 2, StudyDate="20200101")
    with Workspace(tmp_path / "elsewhere") as elsewhere:
        save_remote_node(elsewhere, orthanc.node(takes_reports=True))
        sign(elsewhere, import_paths(elsewhere, [earlier]).first_study, "An old granuloma.")
        assert send_due(elsewhere, Cancellation()) == 1
    orthanc.put(earlier)
    study_id = import_paths(workspace, [film(tmp_path)]).first_study
    save_remote_node(workspace, orthanc.node(takes_reports=True))
    assert retrieve_priors(workspace, study_id, Cancellation()).problems == []
    (prior,) = priors_of(workspace, study_id)
    assert "An old granuloma." in prior.outside[0].text
    assert (states(workspace), next_unread(workspace, after=study_id)) == ([], None)


def test_an_id_under_another_name_is_a_conflict_and_no_prior(workspace, orthanc, tmp_path):
    study_id = import_paths(workspace, [film(tmp_path)]).first_study
    orthanc.put(film(tmp_path, 2, StudyDate="20200101", PatientName="Roe^Richard"))
    save_remote_node(workspace, orthanc.node())
    fetched = retrieve_priors(workspace, study_id, Cancellation())
    assert (fetched.studies, priors_of(workspace, study_id)) == ([], [])
    assert "its other details differ" in fetched.problems[0]
    assert open_case(workspace, study_id).conflicts


def test_an_id_with_a_wildcard_or_without_a_known_issuer_matches_nobody_else(
    workspace, orthanc, tmp_path
):
    study_id = import_paths(workspace, [film(tmp_path, PatientID="P*")]).first_study
    orthanc.put(film(tmp_path, 2, StudyDate="20200101"))
    save_remote_node(workspace, orthanc.node())
    assert retrieve_priors(workspace, study_id, Cancellation()).studies == []
    assert len(list(all_studies(workspace))) == 1

    untold = replace(find(workspace, orthanc.node(), name="Doe").studies[0], issuer=None)
    who = Identity("P001", "NORTH", "Doe, Jane", date(1970, 3, 15))
    assert is_same_patient(untold, who)
    assert not is_same_patient(untold, replace(who, birth_date=date(1971, 3, 15)))


def test_over_tls_each_side_checks_the_other(workspace, tmp_path, authority, stranger):
    files, own = authority.issue("pacs"), authority.issue("station")
    settings = {
        "DicomTlsEnabled": True,
        "DicomTlsCertificate": files["certificate"],
        "DicomTlsPrivateKey": files["private_key"],
        "DicomTlsTrustedCertificates": files["authority"],
    }
    with running_orthanc(tmp_path, **settings) as orthanc:
        orthanc.put(film(tmp_path, size=400))
        node = orthanc.node(uses_tls=True)
        for station, called, said in [
            (LocalNode(), node, "certificate of Orthanc is not trusted"),
            (LocalNode(**stranger.issue("station")), node, "certificate of Orthanc is not trusted"),
            (LocalNode(**own), replace(node, host="localhost"), "Hostname mismatch"),
            (LocalNode(authority=own["authority"]), node, "TLS|broke off"),
            (LocalNode(**own), orthanc.node(), "check its port and the TLS settings"),
        ]:
            save_local_node(workspace, station)
            with pytest.raises(RemoteNodeError, match=said):
                verify_remote_node(workspace, called, Cancellation())
        fetched = retrieve(workspace, node, "1.2.1")
    assert (len(fetched.studies), fetched.problems) == (1, [])


@pytest.mark.usefixtures("either_protocol")
def test_a_studys_rejection_note_is_retrieved_with_it(workspace, orthanc, tmp_path):
    note = write_rejection_note(tmp_path / "note", "1.2.1.1.1")
    orthanc.put(film(tmp_path), film(tmp_path, view=2), note)
    for _ in range(2):
        retrieve_studies(workspace, orthanc.node(), ["1.2.1"], Cancellation())
        case = open_case(workspace, 1)
        assert ([each.instance.sop_uid for each in case.images], case.missing) == (
            ["1.2.1.2.1"],
            (),
        )


@pytest.mark.usefixtures("either_protocol")
def test_an_id_with_signs_that_a_url_escapes_finds_that_patient_alone(workspace, orthanc, tmp_path):
    orthanc.put(film(tmp_path, PatientID="A 1&2/3"), film(tmp_path, 2, PatientID="A-1-2/3"))
    assert uids(find(workspace, orthanc.node(), patient_id="A 1&2/3")) == ["1.2.1"]


def test_a_pacs_that_matches_names_by_case_finds_them_all_the_same(workspace):
    with scripted_pacs() as pacs:
        for number, name in enumerate(("DOE^JANE", "Doe^Jane", "doe^jane", "Roe^Jane")):
            pacs.add(f"1.2.{number}", PatientName=name)
        found = find(workspace, pacs.node(), name="doe j").studies
    assert sorted(study.uid for study in found) == ["1.2.0", "1.2.1", "1.2.2"]
