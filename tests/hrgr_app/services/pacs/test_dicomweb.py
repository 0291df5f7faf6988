"""What is particular to DICOMweb. The other tests here run against Orthanc in both protocols."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date

import pytest

from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.pacs.nodes import (
    remove_remote_node,
    save_local_node,
    save_remote_node,
    sign_in_to_pacs,
    verify_remote_node,
)
from hrgr_app.services.pacs.outbox import outbox_entries
from hrgr_app.services.pacs.retrieval import retrieve_priors, retrieve_studies, search_pacs
from hrgr_app.services.pacs.secrets import secret_of
from hrgr_app.services.pacs.sending import send_due
from hrgr_app.services.reading import open_case
from hrgr_app.services.worklist import all_studies
from hrgr_core.errors import HrgrError
from hrgr_core.interop.network import dicomweb, transport, web_client
from hrgr_core.interop.network.nodes import LocalNode, Login, NodeKind, RemoteNode
from hrgr_core.interop.network.queries import StudyQuery
from hrgr_core.interop.network.transport import Cancellation, RemoteNodeError
from hrgr_core.translation import Message
from tests.support.images import item
from tests.support.keyrings import use_memory_keyring
from tests.support.pacs import film, signed_study, states
from tests.support.scripted_web import (
    HANG,
    JSON,
    MULTIPART,
    as_json,
    multipart,
    receipt,
    scripted_web,
)

SIGN_IN_PAGE = (200, {"Content-Type": "text/html"}, b"<html>Sign in</html>")
BLANK = RemoteNode(name="PACS", kind=NodeKind.PACS, host="", port=0)


@pytest.fixture
def web():
    with scripted_web() as running:
        yield running


def find(workspace, node, **keys):
    return search_pacs(workspace, node, StudyQuery(**keys), Cancellation())


def uids(result):
    return sorted(study.uid for study in result.studies)


def send(workspace):
    send_due(workspace, Cancellation())
    (entry,) = outbox_entries(workspace)
    return entry.state, str(Message.decode(entry.failure))


def serve_series(web, deliver, views=2):
    """Let the study 1.2.1 have one series, whose retrieval `deliver` answers."""
    series = [
        item(StudyInstanceUID=study, SeriesInstanceUID=f"{study}.1", Modality="CR")
        for study in ("1.2.1", "1.2.9")
    ]
    instances = [item(SOPInstanceUID=f"1.2.1.{view + 1}.1") for view in range(views)]
    instances.append(item(SOPInstanceUID="1.2.9.1.1", SeriesInstanceUID="1.2.9.1"))

    def answer(request):
        listed = {"series": series, "instances": instances}.get(request.resource.split("/")[-1])
        return (
            as_json(200, [each.to_json_dict() for each in listed]) if listed else deliver(request)
        )

    web.answer = answer


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        (" HTTPS://Pacs.Example.org:443/rs/ ", "https://pacs.example.org/rs"),
        ("http://[::1]:8042", "http://[::1]:8042"),
    ],
)
def test_a_url_is_kept_in_one_form(typed, kept):
    assert BLANK.at_url(typed).address == kept


@pytest.mark.parametrize(
    ("url", "changes", "said"),
    [
        ("pacs.example.org/rs", {}, "Give a URL"),
        ("https://pacs.example.org:hunter2/rs", {}, "Give a URL"),
        ("https://pacs.example.org/a b", {}, "Give a URL"),
        ("https://me:hunter2@pacs.example.org", {}, "out of the URL"),
        ("https://pacs.example.org?token=hunter2", {}, "out of the URL"),
        ("http://pacs.example.org", {"login": Login.TOKEN}, "unencrypted"),
        ("https://pacs.example.org", {"login": Login.PASSWORD}, "Give the user name"),
        ("https://pacs.example.org", {"kind": NodeKind.RIS}, "Only a PACS"),
    ],
)
def test_a_bad_connection_is_refused_without_quoting_its_secret(url, changes, said):
    with pytest.raises(HrgrError, match=said) as caught:
        replace(BLANK, **changes).at_url(url).check()
    assert "hunter2" not in str(caught.value)


def test_a_match_is_listed_though_it_does_not_show_what_it_matched_on(workspace, web):
    web.add(PatientID="0001234", PatientName="Wang^XiaoDong")
    for keys in ({"patient_id": "1234"}, {"name": "王小东"}, {"accession": "A1"}):
        assert uids(find(workspace, web.node(), **keys)) == ["1.2.1"]
    with pytest.raises(HrgrError, match="Give a name"):
        find(workspace, web.node(), name="?", patient_id="*")


def test_another_study_that_a_pacs_returns_does_not_confirm_the_patient(workspace, web, tmp_path):
    web.add("1.2.9", PatientID="P009")
    web.add("1.2.8", PatientBirthDate="19510203")
    save_remote_node(workspace, web.node())
    signed_study(workspace, tmp_path)
    state, said = send(workspace)
    assert (state, "does not have this study" in said, "now has" in said) == ("held", True, False)


def test_a_pacs_that_lacks_escapes_is_asked_widely_up_to_a_limit(workspace, web, monkeypatch):
    def answer(request):
        if "%" in request.path:
            return (400 if "%31" in request.path else 204), {}, b""
        return None

    web.answer = answer
    web.add("1.2.1", AccessionNumber="A[1]", PatientName="Müller^Jürgen")
    web.add("1.2.2", AccessionNumber="A1", PatientName="Wang^XiaoDong=王^小东")
    assert uids(find(workspace, web.node(), accession="A[1]")) == ["1.2.1"]
    assert uids(find(workspace, web.node(), name="müller, j")) == ["1.2.1"]
    assert uids(find(workspace, web.node(), name="王小东")) == ["1.2.2"]
    monkeypatch.setattr(dicomweb, "MAX_MATCHES", 1)
    with pytest.raises(RemoteNodeError, match="do not fit the search"):
        find(workspace, web.node(), name="李")


def test_what_is_typed_stays_one_value_of_a_request_as_the_standard_writes_it(workspace, web):
    web.add()
    find(workspace, web.node(), name="王", accession="A 1+2&limit=0#")
    request = web.requests[0]
    keys = {"PatientName=*%E7%8E%8B*", "AccessionNumber=A%201%2B2%26limit%3D0%23", "limit=100"}
    assert keys <= set(request.path.partition("?")[2].split("&"))
    assert request.headers.get_all("Host") == [web.url.split("/")[2]]


def test_a_pacs_that_undoes_escapes_is_not_asked_for_more_than_was_typed(workspace, web):
    assert find(workspace, web.node(), name="王").studies == ()
    assert [request.path for request in web.requests[1:]] == [
        "/web/studies?StudyInstanceUID=2.25.0&limit=%31"
    ]
    web.answer = lambda request: "%31" in request.path and (502, {}, b"")
    with pytest.raises(RemoteNodeError, match="HTTP status 502"):
        find(workspace, web.node(), name="王")
    assert len(web.requests) == 4


def test_every_page_is_read_and_a_pacs_that_cannot_page_is_known(workspace, web, tmp_path):
    for number in range(1, 6):
        web.add(f"1.2.{number}")
    web.page_size = 2
    whole = find(workspace, web.node(), patient_id="P001")
    assert (len(whole.studies), whole.is_cut_short) == (5, False)

    warning = "299 pacs: There are 3 additional results that can be requested"
    web.answer = lambda request: as_json(200, web.studies[3:], Warning=warning)
    part = find(workspace, web.node(), patient_id="P001")
    assert (uids(part), part.is_cut_short) == (["1.2.4", "1.2.5"], True)
    save_remote_node(workspace, web.node())
    study_id = signed_study(workspace, tmp_path)
    assert "may be missing" in retrieve_priors(workspace, study_id, Cancellation()).problems[0]
    state, said = send(workspace)
    assert (state, "does not give all its matches" in said, web.posted) == ("waiting", True, [])


def test_an_odd_value_costs_no_match(workspace, web):
    web.studies.append(
        {
            "0020000d": {"vr": "UI", "Value": ["1.2.1"]},
            "00100010": {"vr": "PN", "Value": [{"Ideographic": "王^芳"}]},
            "00100020": {"vr": "LO", "Value": [1001]},
            "00100030": {"vr": "DA", "Value": ["1970-03-15"]},
            "00080061": {"vr": "CS", "Value": ["CR", None]},
            "00081030": {"vr": "LO", "Value": ["Chest\r\nPA"]},
            "00080020": {"vr": "DA"},
        }
    )
    (found,) = find(workspace, web.node(), patient_id="1001").studies
    assert (found.name, found.birth_date, found.modalities, found.description) == (
        ("王芳", date(1970, 3, 15), ("CR",), "Chest PA")
    )


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (SIGN_IN_PAGE, "cannot be read"),
        (as_json(200, {"error": "no"}), "cannot be read"),
        (as_json(200, [{}]), "cannot be read"),
        ((200, JSON | {"Content-Length": "99"}, b"[]"), "broke off"),
        ((404, {}, b""), "has no DICOMweb service at this URL"),
        ((500, {}, b""), "HTTP status 500"),
        ((503, {}, b""), "too busy"),
    ],
)
def test_a_search_that_fails_is_not_taken_for_no_such_study(workspace, web, tmp_path, answer, said):
    save_remote_node(workspace, web.node())
    signed_study(workspace, tmp_path)
    web.answer = lambda request: answer
    state, failure = send(workspace)
    assert (state, said in failure, len(web.requests)) == ("waiting", True, 1)


@pytest.mark.parametrize(
    ("answer", "state", "said"),
    [
        (lambda uid: receipt(202, [uid]), "sent", ""),
        (lambda uid: receipt(409, failed=[uid], reason=0x0111), "sent", ""),
        (lambda uid: receipt(200, failed=[uid]), "waiting", "(status 0110)"),
        (lambda uid: receipt(202, [uid], [uid], 0xA700), "waiting", "(status A700)"),
        (lambda uid: receipt(202, failed=[uid], reason=0xC000), "refused", "(status C000)"),
        (lambda uid: receipt(409, failed=[uid], reason=0x0122), "refused", "(status 0122)"),
        (lambda uid: receipt(409, [uid]), "refused", "HTTP status 409"),
        (lambda uid: receipt(200, ["1.2.3"]), "waiting", "did not confirm"),
        (lambda uid: (202, {}, b""), "waiting", "did not confirm"),
        (lambda uid: SIGN_IN_PAGE, "waiting", "did not confirm"),
        (lambda uid: (415, {}, b""), "refused", "HTTP status 415"),
        (lambda uid: (403, {}, b""), "waiting", "HTTP status 403"),
        (lambda uid: (504, {}, b""), "waiting", "HTTP status 504"),
    ],
)
def test_a_report_is_sent_only_if_the_pacs_names_it_as_stored(
    workspace, web, tmp_path, answer, state, said
):
    save_remote_node(workspace, web.node())
    signed_study(workspace, tmp_path)
    web.answer = lambda request: request.command == "POST" and answer(request.uid)
    outcome, failure = send(workspace)
    assert (outcome, said in failure, len(web.posted)) == (state, True, 1)


def test_without_a_receipt_a_report_is_sent_if_the_pacs_then_lists_it(workspace, web, tmp_path):
    def answer(request):
        if request.resource.endswith("/instances"):
            return as_json(200, [item(SOPInstanceUID=web.posted[0].uid).to_json_dict()])
        return request.command == "POST" and (200, {}, b"")

    save_remote_node(workspace, web.node())
    signed_study(workspace, tmp_path)
    web.answer = answer
    assert send(workspace) == ("sent", "")


def test_nothing_goes_to_a_proxy_or_a_redirects_target(workspace, web, tmp_path, monkeypatch):
    with scripted_web() as elsewhere:
        for variable in ("http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.setenv(variable, elsewhere.url.removesuffix("/web"))
        for variable in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(variable, raising=False)
        (tmp_path / "netrc").write_text("default login me password hunter2")
        monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
        redirect = (307, {"Location": f"{elsewhere.url}/studies"}, b"")
        web.answer = lambda request: request.command == "POST" and redirect
        save_remote_node(workspace, web.node())
        signed_study(workspace, tmp_path)
        state, said = send(workspace)
    assert (state, "never follows" in said, elsewhere.requests) == ("waiting", True, [])
    assert [request.headers["Authorization"] for request in web.posted] == [None]


def test_over_https_each_side_checks_the_other(workspace, tmp_path, authority, stranger):
    own = authority.issue("station")
    with scripted_web(authority.issue("pacs")) as web:
        node = web.node()
        for station, called, said in [
            (LocalNode(), node, "certificate of PACS is not trusted"),
            (LocalNode(**stranger.issue("station")), node, "certificate of PACS is not trusted"),
            (LocalNode(**own), replace(node, host="localhost"), "Hostname mismatch"),
            (LocalNode(authority=own["authority"]), node, "station's certificate|broke off"),
            (LocalNode(**own), replace(node, uses_tls=False), "broke off|cannot be read"),
        ]:
            save_local_node(workspace, station)
            with pytest.raises(RemoteNodeError, match=said):
                verify_remote_node(workspace, called, Cancellation())
        assert web.requests == []
        save_remote_node(workspace, node)
        signed_study(workspace, tmp_path)
        assert send(workspace) == ("sent", "")


def test_a_token_is_kept_for_its_url_alone_and_written_nowhere_else(
    workspace, web, tmp_path, monkeypatch, caplog
):
    caplog.set_level(logging.DEBUG)
    ring, token = use_memory_keyring(monkeypatch), "t0ken.hunter2"
    web.answer = lambda r: r.headers["Authorization"] != f"Bearer {token}" and (401, {}, b"")
    with pytest.raises(RemoteNodeError, match="asks for a password or token"):
        verify_remote_node(workspace, web.node(), Cancellation())
    save_remote_node(workspace, node := web.node(login=Login.TOKEN))
    signed_study(workspace, tmp_path)
    assert "has not been entered at this station" in send(workspace)[1]
    for wrong, said in (("old", "did not accept"), ("hunter2\r\nX: 1", "characters that no token")):
        with pytest.raises(RemoteNodeError, match=said):
            sign_in_to_pacs(workspace, node, wrong, Cancellation())
    assert ring.kept == {}
    assert sign_in_to_pacs(workspace, node, token, Cancellation()) == ""
    assert (send(workspace), list(ring.kept.values())) == (("sent", ""), [token])
    with pytest.raises(RemoteNodeError, match="has not been entered"):
        verify_remote_node(workspace, replace(node, path="/other"), Cancellation())

    files = [file.read_bytes() for file in workspace.folder.rglob("*") if file.is_file()]
    assert not any(b"hunter2" in content for content in files)
    assert ("hunter2" in caplog.text, "P001" in caplog.text) == (False, False)
    remove_remote_node(workspace, "PACS")
    assert ring.kept == {}


def test_a_secret_in_the_environment_is_for_its_host_alone(workspace, web, monkeypatch):
    use_memory_keyring(monkeypatch)
    monkeypatch.setenv("HRGR_PACS_SECRET_PACS_EXAMPLE_ORG", "hunter2")
    hosts = ("pacs.example.org", "pacs-example.org", "other.example.org")
    nodes = [replace(BLANK, login=Login.TOKEN).at_url(f"https://{host}") for host in hosts]
    assert list(map(secret_of, nodes)) == ["hunter2", None, None]

    monkeypatch.setenv("HRGR_PACS_SECRET_127_0_0_1", "expired")
    warning = sign_in_to_pacs(workspace, web.node(login=Login.TOKEN), "new", Cancellation())
    assert "will use the variable HRGR_PACS_SECRET_127_0_0_1" in warning


def test_a_silent_pacs_times_out_and_quitting_counts_as_no_failure(
    workspace, web, tmp_path, monkeypatch
):
    web.answer, cancellation = lambda request: request.command == "POST" and HANG, Cancellation()
    save_remote_node(workspace, web.node())
    signed_study(workspace, tmp_path)
    with ThreadPoolExecutor() as thread:
        running = thread.submit(send_due, workspace, cancellation)
        assert web.hangs.wait(60)
        cancellation.cancel()
        assert (running.result(20), states(workspace)) == (0, ["waiting"])
    assert outbox_entries(workspace)[0].failure == ""
    monkeypatch.setattr(transport, "RESPONSE_SECONDS", 0.05)
    state, said = send(workspace)
    assert (state, "stopped answering" in said) == ("waiting", True)


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("another study", "sent a file of another study"),
        ("partial", "HTTP status 206"),
        ("left out", "not all of it arrived"),
        ("cut without a length", "broke off"),
        ("too large", "more than HRGR can take"),
    ],
)
def test_a_view_that_does_not_arrive_whole_shows_as_missing(
    workspace, web, tmp_path, monkeypatch, fault, said
):
    frontal, lateral = film(tmp_path), film(tmp_path, view=2, size=200)
    status, body = {
        "another study": (200, multipart(frontal, film(tmp_path, 9, PatientID="P009"))),
        "partial": (206, multipart(frontal)),
        "left out": (200, multipart(frontal)),
        "cut without a length": (200, multipart(frontal, lateral)[:-5000]),
        "too large": (200, multipart(frontal, lateral)),
    }[fault]
    if fault == "too large":
        monkeypatch.setattr(web_client, "MAX_FILE_BYTES", frontal.stat().st_size)
        monkeypatch.setattr(web_client, "_READ_BYTES", 4096)
    serve_series(web, lambda request: (status, MULTIPART, body))
    fetched = retrieve_studies(workspace, web.node(), ["1.2.1"], Cancellation())
    case = open_case(workspace, *fetched.studies)
    assert said in fetched.problems[0]
    assert (len(case.images), len(case.missing), len(list(all_studies(workspace)))) == (1, 1, 1)


def test_a_series_may_outgrow_the_limit_of_a_file_and_come_in_the_default_syntax(
    workspace, web, tmp_path, monkeypatch
):
    def deliver(request):
        is_refused = "transfer-syntax" in request.headers["Accept"]
        return (406, {}, b"") if is_refused else (200, MULTIPART, multipart(*files))

    files = [film(tmp_path, view=view) for view in (1, 2, 3)]
    monkeypatch.setattr(web_client, "MAX_FILE_BYTES", files[0].stat().st_size + 200)
    monkeypatch.setattr(web_client, "_READ_BYTES", 4096)
    serve_series(web, deliver, views=3)
    fetched = retrieve_studies(workspace, web.node(), ["1.2.1"], Cancellation())
    stored = [workspace.image_file(each) for each in open_case(workspace, 1).images]
    assert fetched.problems == []
    assert {file.read_bytes() for file in stored} == {file.read_bytes() for file in files}


def test_another_patients_study_is_no_prior_though_the_pacs_returns_it(workspace, web, tmp_path):
    own = film(tmp_path, IssuerOfPatientID="NORTH")
    study_id = import_paths(workspace, [own]).first_study
    web.add("1.2.2", StudyDate="20200101", PatientID="P002", IssuerOfPatientID="NORTH")
    web.add("1.2.3", StudyDate="20200101", IssuerOfPatientID="SOUTH")
    save_remote_node(workspace, web.node())
    fetched = retrieve_priors(workspace, study_id, Cancellation())
    assert (fetched.problems, {request.resource for request in web.requests}) == ([], {"/studies"})
