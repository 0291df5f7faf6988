"""The outbox, with a real Orthanc and a small RIS."""

import json
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from functools import partial
from io import BytesIO

import pytest
from pydicom import dcmread

from hrgr_app.cli.main import main
from hrgr_app.services import reading
from hrgr_app.services.annotations import save_annotation
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.pacs import sending
from hrgr_app.services.pacs.nodes import remove_remote_node, save_local_node, save_remote_node
from hrgr_app.services.pacs.outbox import (
    outbox_entries,
    queue_signed_report,
    retry_entries,
    withdraw_entries,
)
from hrgr_app.services.pacs.sending import PatientCheck, retry_delay, send_due
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.export.pdf import write_pdf
from hrgr_core.annotations import Annotation, AnnotationKind
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.sample import sample_study
from hrgr_core.interop.network import transport
from hrgr_core.interop.network.nodes import CharacterSet, LocalNode
from hrgr_core.interop.network.transport import Cancellation
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from hrgr_core.translation import LANGUAGE_VARIABLE, Message
from hrgr_db import outbox, reports, studies
from hrgr_db.records import DeliveryState
from tests.support.accounts import reader_named
from tests.support.pacs import add_addendum, film, report_text, sign, signed_study, states
from tests.support.servers import Relay, Ris, acknowledgement, field

SENT, WAITING = DeliveryState.SENT, DeliveryState.WAITING


def send(workspace):
    return send_due(workspace, Cancellation(), write_pdf)


def send_again(workspace, **options):
    retry_entries(workspace, [entry.id for entry in outbox_entries(workspace)], **options)
    return send(workspace)


def failure(workspace):
    return str(Message.decode(outbox_entries(workspace)[0].failure))


@pytest.mark.usefixtures("either_protocol")
def test_a_report_and_its_addendum_reach_the_pacs_in_each_form_once(
    workspace, orthanc, tmp_path, qapp, monkeypatch
):
    def record(workspace, remote, content, cancellation, send=sending._send):
        offered.append(dcmread(BytesIO(content)).Modality)
        send(workspace, remote, content, cancellation)

    offered = []
    monkeypatch.setattr(sending, "_send", record)
    save_remote_node(
        workspace, orthanc.node(takes_reports=True, takes_pdf=True, takes_annotations=True)
    )
    study_id = import_paths(workspace, [film(tmp_path)]).first_study
    image = reading.open_case(workspace, study_id).images[0]
    save_annotation(
        workspace, study_id, Annotation(image.id, AnnotationKind.ARROW, ((10, 10), (40, 40))), None
    )
    sign(workspace, study_id, "右肺见结节，直径≥1.2cm。")
    add_addendum(workspace, study_id, "建议CT复查。")
    assert (send(workspace), send_again(workspace), states(workspace)) == (2, 0, [SENT, SENT])
    first, second = orthanc.instances("SR")
    assert {"右肺见结节，直径≥1.2cm。"} <= {*report_text(first)} & {*report_text(second)}
    assert ["建议CT复查。" in "".join(report_text(sr)) for sr in (first, second)] == [False, True]
    assert (first.StudyInstanceUID, first.PatientID) == ("1.2.1", "P001")
    assert [pdf.EncapsulatedDocument[:4] for pdf in orthanc.instances("DOC")] == [b"%PDF"] * 2
    assert (offered, len(orthanc.instances("PR"))) == (["SR", "DOC", "PR", "SR", "DOC"], 1)


@pytest.mark.usefixtures("either_protocol")
def test_when_the_pacs_dies_in_a_report_it_gets_that_report_once_after_both_restart(
    workspace, orthanc, tmp_path
):
    with Relay(orthanc.node().port, up=1000, then=orthanc.kill) as relay:
        save_remote_node(workspace, orthanc.node(takes_reports=True, port=relay.port))
        signed_study(workspace, tmp_path)
        assert (send(workspace), states(workspace)) == (0, [WAITING])
    assert failure(workspace) == "Orthanc broke off, or stopped answering."
    orthanc.start()
    assert orthanc.instances("SR") == []
    with Workspace(workspace.folder) as restarted:
        save_remote_node(restarted, orthanc.node(takes_reports=True), replacing="Orthanc")
        assert (send(restarted), states(restarted), failure(restarted)) == (1, [SENT], "")
    assert len(orthanc.instances("SR")) == 1


def test_a_report_whose_acknowledgement_is_lost_is_not_there_twice(
    workspace, orthanc, tmp_path, monkeypatch
):
    monkeypatch.setattr(PatientCheck, "confirm", lambda *_: True)  # It would trip the relay.
    with Relay(orthanc.port, down=250, then=lambda: None) as relay:
        save_remote_node(workspace, orthanc.node(takes_reports=True, port=relay.port))
        signed_study(workspace, tmp_path)
        assert (send(workspace), len(orthanc.instances("SR"))) == (0, 1)
        assert (send_again(workspace), len(orthanc.instances("SR"))) == (1, 1)


@pytest.mark.parametrize(
    ("answer", "state", "said"),
    [
        (partial(acknowledgement, code="CA"), SENT, ""),
        (lambda own: acknowledgement(own).replace(b"|", b"#").replace(b"\r", b"\r\n"), SENT, ""),
        (lambda own: acknowledgement("OTHER"), WAITING, "acknowledged another message"),
        (partial(acknowledgement, code="AR"), WAITING, "did not accept the report (AR)"),
        (
            partial(acknowledgement, code="AE", text="无此申请"),
            DeliveryState.REFUSED,
            "(AE: 无此申请)",
        ),
        (lambda own: acknowledgement(""), WAITING, "acknowledged another message"),
        (lambda own: acknowledgement("", "AE", "Bad MSH-18"), DeliveryState.REFUSED, "Bad MSH-18"),
        (lambda own: b"\x0bOK\x1c\r", WAITING, "not with an acknowledgement"),
        (lambda own: acknowledgement(own)[:-9], WAITING, "did not acknowledge"),
    ],
)
def test_only_the_ris_accepting_that_very_message_counts(
    workspace, ris, tmp_path, answer, state, said
):
    ris.answer = answer
    save_remote_node(workspace, ris.node(application="RADRIS", facility="NORTH"))
    signed_study(workspace, tmp_path)
    send(workspace)
    assert (states(workspace), said in failure(workspace)) == ([state], True)
    ris.answer = acknowledgement
    send_again(workspace)
    assert states(workspace) == [SENT]
    assert len(ris.messages) == (1 if state is SENT else 2)
    assert len({field(message, "MSH", 9) for message in ris.messages}) == 1
    assert [field(ris.messages[0], "MSH", n) for n in (4, 5)] == ["RADRIS", "NORTH"]


def test_a_silent_ris_times_out_and_quitting_counts_as_no_failure(
    workspace, ris, tmp_path, monkeypatch
):
    ris.answer, cancellation = lambda own: None, Cancellation()
    save_remote_node(workspace, ris.node())
    signed_study(workspace, tmp_path)
    with ThreadPoolExecutor() as thread:
        running = thread.submit(send_due, workspace, cancellation)
        assert ris.heard.wait(60)
        with pytest.raises(HrgrError, match="not being sent"):
            withdraw_entries(workspace, [1])
        cancellation.cancel()
        assert (running.result(20), states(workspace), failure(workspace)) == (0, [WAITING], "")
    monkeypatch.setattr(transport, "RESPONSE_SECONDS", 0.05)
    assert (send(workspace), failure(workspace)) == (0, "RIS did not acknowledge the report.")


def test_a_ris_that_hangs_costs_one_wait_a_round_and_one_message_blocks_no_other(
    workspace, ris, tmp_path, monkeypatch
):
    save_remote_node(workspace, ris.node())
    for study in (1, 2, 3):
        signed_study(workspace, tmp_path, study)
    ris.answer = lambda own: None
    monkeypatch.setattr(transport, "RESPONSE_SECONDS", 0.05)
    for attempts in ([1, 0, 0], [1, 1, 0]):
        assert send_again(workspace) == 0
        assert [entry.attempts for entry in outbox_entries(workspace)] == attempts


def test_a_ris_over_tls_gets_nothing_unless_its_certificate_is_trusted(
    workspace, tmp_path, authority
):
    files, tls = authority.issue("ris"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(files["certificate"], files["private_key"])
    with Ris(tls) as ris:
        save_remote_node(workspace, ris.node(uses_tls=True))
        signed_study(workspace, tmp_path)
        assert (send(workspace), ris.messages) == (0, [])
        assert "not trusted" in failure(workspace)
        save_local_node(workspace, LocalNode(authority=authority.certificate))
        assert (send_again(workspace), len(ris.messages)) == (1, 1)


@pytest.mark.both_databases
def test_an_absent_node_is_tried_once_a_round_less_and_less_often_and_holds_up_no_other(
    workspace, ris, tmp_path, closed_port
):
    save_remote_node(workspace, ris.node(name="Away", port=closed_port))
    save_remote_node(workspace, ris.node())
    for study in (1, 2):
        signed_study(workspace, tmp_path, study)
    assert (send(workspace), send(workspace)) == (2, 0)
    away = [entry for entry in outbox_entries(workspace) if entry.node.name == "Away"]
    assert [(e.attempts, "is not listening" in str(Message.decode(e.failure))) for e in away] == [
        (1, True),
        (0, True),
    ]
    assert [retry_delay(n).seconds for n in (1, 2, 3, 7, 9999)] == [10, 20, 40, 600, 600]
    with pytest.raises(HrgrError, match="still wait"):
        remove_remote_node(workspace, "Away")
    withdraw_entries(workspace, [entry.id for entry in away])
    remove_remote_node(workspace, "away")
    signed_study(workspace, tmp_path, 3)
    assert (send(workspace), len(states(workspace))) == (1, 5)


@pytest.mark.both_databases
def test_a_ris_that_takes_preliminary_reports_gets_them_and_then_the_final_one(
    workspace, ris, tmp_path
):
    save_remote_node(workspace, ris.node(takes_preliminary=True))
    save_remote_node(workspace, ris.node(name="Finals only"))
    study = import_paths(workspace, [film(tmp_path)]).first_study
    rita, ann = reader_named(workspace, "Rita", "resident"), reader_named(workspace, "Ann")

    def store(write, text, author, **options):
        seen = reading.open_case(workspace, study).study
        write(workspace, seen, Report(impression=text), author, **options)

    store(reading.sign_report, "Clear.", rita)
    store(reading.save_report, "Not checked.", ann)
    assert send(workspace) == 1
    store(reading.sign_report, "A scar.", rita)
    assert send(workspace) == 1
    store(reading.sign_report, "Rib fracture.", rita)
    assert reading.open_case(workspace, study).critical.open == ("added:fracture",)
    store(reading.sign_report, "Rib fracture.", ann, reopenable_for=timedelta(minutes=5))
    reading.reopen_report(workspace, study, ann)
    store(reading.sign_report, "Left rib fracture.", ann)
    assert (send(workspace), states(workspace)) == (2, [DeliveryState.WITHDRAWN, SENT, SENT])
    arrived = [(field(each, "OBR", 25), field(each, "OBX", 5)) for each in ris.messages]
    assert arrived == [("P", "Clear."), ("P", "A scar."), *[("F", "Left rib fracture.")] * 2]


def test_an_addendum_never_overtakes_its_report(workspace, ris, tmp_path):
    ris.answer = partial(acknowledgement, code="AE")
    save_remote_node(workspace, ris.node())
    add_addendum(workspace, signed_study(workspace, tmp_path), "A nodule was missed.")
    send(workspace)
    ris.answer = acknowledgement
    signed_study(workspace, tmp_path, 2)
    assert (send(workspace), states(workspace)) == (1, [DeliveryState.REFUSED, WAITING, SENT])
    assert send_again(workspace) == 2
    assert ["A nodule was missed." in message for message in ris.messages[2:]] == [False, True]


@pytest.mark.both_databases
def test_stations_that_send_at_once_send_each_version_once_and_in_order(workspace, ris, tmp_path):
    save_remote_node(workspace, ris.node())
    for study in range(1, 6):
        add_addendum(
            workspace, signed_study(workspace, tmp_path, study, PatientID=f"P{study}"), "Later."
        )

    def station(_):
        with Workspace(workspace.folder) as own:
            return send(own)

    with ThreadPoolExecutor(3) as threads:
        assert sum(threads.map(station, range(3))) == 10
    arrived = [(field(message, "PID", 3), "Later." in message) for message in ris.messages]
    assert sorted(arrived, key=lambda each: each[0]) == sorted(set(arrived))
    assert (len(arrived), states(workspace)) == (10, [SENT] * 10)


@pytest.mark.both_databases
def test_a_crashed_stations_claim_holds_and_then_lapses(workspace, ris, tmp_path, monkeypatch):
    save_remote_node(workspace, ris.node())
    signed_study(workspace, tmp_path)
    with workspace.db.write() as tx:
        crashed = outbox.claim_next(tx, ())
    assert send_again(workspace) == 0
    later = outbox.now() + outbox.CLAIM_DURATION + timedelta(seconds=1)
    monkeypatch.setattr(outbox, "now", lambda: later)
    assert send(workspace) == 1
    with pytest.raises(outbox.ClaimLostError), workspace.db.write() as tx:
        outbox.postpone(tx, crashed, "Woke up.", timedelta(0))
    assert (states(workspace), len(ris.messages)) == ([SENT], 1)


@pytest.mark.both_databases
def test_there_is_no_signature_without_its_entry(workspace, ris, tmp_path, monkeypatch):
    def crash(tx, study_id):
        raise KeyboardInterrupt

    save_remote_node(workspace, ris.node())
    monkeypatch.setattr(reading, "queue_report", crash)
    with pytest.raises(KeyboardInterrupt):
        signed_study(workspace, tmp_path)
    assert (reading.open_case(workspace, 1).signature, states(workspace)) == (None, [])


def test_the_past_is_sent_only_on_request_and_switching_off_pauses(workspace, ris, tmp_path):
    earlier = signed_study(workspace, tmp_path)
    save_remote_node(workspace, ris.node(takes_reports=False))
    signed_study(workspace, tmp_path, 2)
    save_remote_node(workspace, ris.node(), replacing="RIS")
    assert (send(workspace), states(workspace)) == (0, [])
    assert [queue_signed_report(workspace, earlier) for _ in range(2)] == [1, 0]
    save_remote_node(workspace, ris.node(takes_reports=False), replacing="RIS")
    assert (send(workspace), states(workspace)) == (0, [WAITING])
    save_remote_node(workspace, ris.node(), replacing="RIS")
    assert (send(workspace), queue_signed_report(workspace, earlier)) == (1, 0)


@pytest.mark.both_databases
def test_an_addendum_signed_while_sending_is_off_still_follows_its_report(workspace, ris, tmp_path):
    save_remote_node(workspace, ris.node())
    sent = signed_study(workspace, tmp_path)
    assert send(workspace) == 1
    save_remote_node(workspace, ris.node(takes_reports=False), replacing="RIS")
    for study_id in (sent, signed_study(workspace, tmp_path, 2)):
        add_addendum(workspace, study_id, "A nodule was missed.")
    assert (send(workspace), states(workspace)) == (0, [SENT, WAITING])
    save_remote_node(workspace, ris.node(), replacing="RIS")
    assert (send(workspace), "A nodule was missed." in ris.messages[1]) == (1, True)


def test_imported_reports_and_the_sample_are_never_sent(workspace, ris, tmp_path):
    save_remote_node(workspace, ris.node())
    imported = import_paths(workspace, [film(tmp_path)]).first_study
    with workspace.db.write() as tx:
        old = Report(findings=SourcedText.typed("Written elsewhere."))
        reports.sign(tx, studies.get_study(tx, imported), old, signer=None)
    sample = sign(workspace, import_paths(workspace, [sample_study()]).first_study)
    for study_id in (imported, sample):
        with pytest.raises(HrgrError):
            queue_signed_report(workspace, study_id)
    assert states(workspace) == []
    add_addendum(workspace, imported, "A nodule was missed.")
    assert (send(workspace), send_again(workspace, identity_checked=True)) == (0, 0)
    assert ("imported report" in failure(workspace), ris.messages) == (True, [])


def test_a_report_whose_patient_is_in_doubt_waits_for_a_person(workspace, ris, tmp_path):
    save_remote_node(workspace, ris.node())
    signed_study(workspace, tmp_path)
    import_paths(workspace, [film(tmp_path, 2, PatientName="Roe^Richard")])
    signed_study(workspace, tmp_path, 3, PatientID=None)
    assert (send(workspace), send_again(workspace)) == (0, 0)
    assert (states(workspace), ris.messages) == ([DeliveryState.HELD, DeliveryState.REFUSED], [])
    assert send_again(workspace, identity_checked=True) == 1


def test_a_ris_is_spoken_to_in_its_own_character_set(workspace, ris, tmp_path):
    ris.encoding = "gb18030"
    ris.answer = lambda own: acknowledgement(own, "AE", "无此申请").decode().encode("gb18030")
    save_remote_node(workspace, ris.node(message_characters=CharacterSet.GB18030))
    signed_study(workspace, tmp_path, SpecificCharacterSet="ISO_IR 192", PatientName="王^芳")
    send(workspace)
    assert ("王^芳" in ris.messages[0], "无此申请" in failure(workspace)) == (
        True,
        True,
    )
    save_remote_node(workspace, ris.node(message_characters=CharacterSet.LATIN1), replacing="RIS")
    retry_entries(workspace, [1])
    assert (send(workspace), states(workspace), len(ris.messages)) == (
        0,
        [DeliveryState.REFUSED],
        1,
    )


@pytest.mark.parametrize("senders_language", ["en", "zh_CN"])
def test_each_reader_sees_a_failure_in_their_own_language(
    workspace, ris, tmp_path, closed_port, monkeypatch, senders_language
):
    save_remote_node(workspace, ris.node(name="A {0} RIS", port=closed_port))
    signed_study(workspace, tmp_path)
    monkeypatch.setenv(LANGUAGE_VARIABLE, senders_language)
    assert send(workspace) == 0
    monkeypatch.setenv(LANGUAGE_VARIABLE, "en")
    assert failure(workspace) == f"A {{0}} RIS is not listening at 127.0.0.1, port {closed_port}."
    monkeypatch.setenv(LANGUAGE_VARIABLE, "zh_CN")
    assert failure(workspace) == f"A {{0}} RIS 未在 127.0.0.1 的端口 {closed_port} 上监听。"


def test_a_failure_is_listed_as_plain_text_however_it_was_stored(
    workspace, ris, tmp_path, closed_port, monkeypatch, capsys
):
    def listed():
        with suppress(SystemExit):
            main(["outbox", "list", "--json", "--workspace", str(workspace.folder)])
        return json.loads(capsys.readouterr().out)["failure"]

    save_remote_node(workspace, ris.node(port=closed_port))
    signed_study(workspace, tmp_path)
    send(workspace)
    assert listed() == f"RIS is not listening at 127.0.0.1, port {closed_port}."
    released_text = "RIS did not accept the report (AE: no {order})."
    monkeypatch.setattr(Message, "encode", lambda _: released_text)
    send_again(workspace)
    assert listed() == released_text
