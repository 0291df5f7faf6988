import io
import json
import subprocess
import sys
from functools import partial

import pytest

from hrgr_app.services.worklist import all_studies
from tests.support.corrections import CHILD, move
from tests.support.keyrings import use_memory_keyring
from tests.support.orthanc import running_orthanc
from tests.support.pacs import film, report_text, sign, signed_study, storescu
from tests.support.ports import free_port
from tests.support.servers import Ris, acknowledgement


@pytest.fixture
def run(hrgr, workspace):
    return lambda line, *more: hrgr(*line.split(), *more, "--workspace", workspace.folder)


def test_a_pacs_is_set_up_searched_and_retrieved_from(run, workspace, tmp_path, monkeypatch):
    who = {"SpecificCharacterSet": "ISO_IR 192", "PatientName": "王^小东"}
    assert "No PACS is set up" in run("pacs retrieve 1.2.1")[2]
    with running_orthanc(tmp_path) as orthanc:
        orthanc.put(film(tmp_path, **who), film(tmp_path, 2, StudyDate="20200101", **who))
        assert (
            run(f"connections set Main --host 127.0.0.1 --port {orthanc.port} --ae-title X")[0] == 0
        )
        assert "rejected the call" in run("connections echo main")[2]
        run("connections set main --ae-title ORTHANC --retrieve-by move")
        assert run("connections echo Main")[:2] == (0, "Main answered.\n")

        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("\ufeff王小东\r\n".encode())))
        found = json.loads(run("pacs find --by name --since 2024-01-01 --json")[1])
        assert (found["study"], found["patient_name"], found["date"]) == (
            "1.2.1",
            "王小东",
            "2024-06-01",
        )

        assert "switched off" in run("pacs retrieve 1.2.1")[2]
        run(f"connections station --receive --caller ORTHANC --port {orthanc.station_port}")
        assert run("pacs retrieve 1.2.1 --priors")[:2] == (0, "Studies: 1. Priors: 1.\n")
        assert run("pacs retrieve 1.2.9")[0] == 1
    listed = [json.loads(line) for line in run("list --json")[1].splitlines()]
    assert [(each["status"], each["for_comparison"]) for each in listed] == [
        ("unread", False),
        ("unread", True),
    ]
    assert run("connections remove Main")[0] == 0
    assert run("connections list")[1].startswith("This station: HRGR; receives at 127.0.0.1:")


def test_a_study_comes_in_and_its_report_goes_out_over_dicomweb(
    run, workspace, tmp_path, monkeypatch
):
    def enter(typed):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"{typed}\n".encode())))
        return run("connections password web")

    ring, password = use_memory_keyring(monkeypatch), "密码 hunter2"
    users = {"AuthenticationEnabled": True, "RegisteredUsers": {"hrgr": password}}
    with running_orthanc(tmp_path, **users) as orthanc:
        orthanc.put(film(tmp_path), film(tmp_path, 2, StudyDate="20200101"))
        code, said, advice = run(f"connections set Web --url {orthanc.url}/ --user hrgr --reports")
        assert said == f"Web: PACS at {orthanc.url}, as hrgr (not encrypted); takes reports.\n"
        assert (code, "hrgr connections password" in advice) == (0, True)
        assert ("did not accept the password" in enter("wrong")[2], ring.kept) == (True, {})
        assert enter(password) == (0, "The password is in the keyring.\n", "")
        assert run("connections echo Web")[:2] == (0, "Web answered.\n")
        assert json.loads(run("pacs find --since 2024-01-01 --json")[1])["study"] == "1.2.1"
        assert run("pacs retrieve 1.2.1 --priors")[:2] == (0, "Studies: 1. Priors: 1.\n")
        assert "has no images of the study" in run("pacs retrieve ../../system")[2]
        sign(workspace, 1)
        assert run("outbox send")[:2] == (0, "Sent: 1. Not sent: 0.\n")
        assert "The lungs are clear." in report_text(*orthanc.instances("SR"))
        ring.priority = 0.5  # That of the keyring which is a plain file.
        assert "set HRGR_PACS_SECRET_127_0_0_1" in enter(password)[2]
        back = run(f"connections set Web --port {orthanc.port} --ae-title ORTHANC --url", "")
        assert (back[0], run("connections echo Web")[0]) == (0, 0)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("set A --host a/b --ae-title A", "not a host name"),
        ("set A --host a --ae-title SEVENTEEN_LETTERS", "not an AE title"),
        ("set A --host a --kind ris --port 65536", "A port is a number"),
        ("set A --host a --ae-title A --login token", "give its --url"),
        ("set A --url https://a --ae-title A", "DICOMweb has no --ae-title"),
        ("station --receive", "at least one allowed sender"),
        ("station --caller A@pacs", "not an IP address"),
        ("station --tls", "needs a certificate"),
        ("echo A", "no connection named A"),
    ],
)
def test_a_bad_setting_is_one_sentence_and_changes_nothing(run, line, said):
    code, _, error = run(f"connections {line}")
    assert (code, said in error, error.count("\n")) == (1, True, 1)
    assert run("connections list")[1] == "This station: HRGR; the receiver is off.\n"


def test_the_outbox_is_filled_listed_retried_and_emptied(run, workspace, tmp_path):
    signed_study(workspace, tmp_path)
    with Ris() as ris:
        ris.answer = partial(acknowledgement, code="AE")
        run(f"connections set RIS --kind ris --host 127.0.0.1 --port {ris.port} --reports")
        assert run("outbox send")[:2] == (0, "Sent: 0. Not sent: 0.\n")
        assert run("outbox add 1.2.1")[1] == "New entries: 1.\n"
        signed_study(workspace, tmp_path, 2)
        code, _, error = run("outbox send")
        assert (code, error.count("did not accept the report (AE)")) == (1, 2)
        ris.answer = acknowledgement
        assert [run(f"outbox {verb}")[0] for verb in ("retry 1", "withdraw 2", "retry 2")] == [
            0,
            0,
            1,
        ]
        assert run("outbox send")[:2] == (0, "Sent: 1. Not sent: 0.\n")
    listed = map(json.loads, run("outbox list --json")[1].splitlines())
    assert [(e["study"], e["state"]) for e in listed] == [("1.2.2", "withdrawn"), ("1.2.1", "sent")]


def test_what_the_headless_receiver_acknowledged_survives_its_being_killed(
    run, workspace, tmp_path
):
    assert "switched off" in run("pacs receive")[2]
    run(f"connections station --receive --caller MODALITY --port {(port := free_port())}")
    command = [
        sys.executable,
        "-m",
        "hrgr_app.cli",
        "pacs",
        "receive",
        "--workspace",
        workspace.folder,
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as receiver:
        try:
            assert receiver.stdout.readline() == f"Receiving as HRGR at 127.0.0.1, port {port}.\n"
            assert (
                storescu(port, film(tmp_path, 1, 1), film(tmp_path, 1, 2)).count("(Success)") == 2
            )
        finally:
            receiver.kill()
        assert receiver.stdout.read() == ""
    assert [len(entry.views) for entry in all_studies(workspace)] == [2]


def test_a_number_from_an_old_list_releases_no_other_patients_report(run, workspace, tmp_path):
    run(f"connections set RIS --kind ris --host 127.0.0.1 --port {free_port()} --reports")
    move(workspace, study := signed_study(workspace, tmp_path))
    assert "Right, Rita (ID R900)" in run("outbox list")[1]
    move(workspace, study, CHILD)
    assert "was moved after it was held" in run("outbox retry 1 --identity-checked")[2]
    assert "another patient's" in run("outbox retry 1 --identity-checked --patient-id R900")[2]
    assert json.loads(run("outbox list --json")[1])["state"] == "held"
    code, _, said = run("outbox retry 1 --identity-checked --patient-id C100")
    assert (code, "Child, Carl (ID C100)" in said) == (0, True)


def test_consent_to_unchecked_sending_is_listed_and_on_record(run):
    said = run("connections set PACS --host 127.0.0.1 --ae-title A --reports --unchecked")[1]
    assert ("go unchecked" in said, "allowed_unchecked" in run("audit --json")[1]) == (True, True)
    assert "unchecked" not in run("connections set PACS --no-unchecked")[1]
