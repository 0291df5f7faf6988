"""`hrgr users`, and signing in for the other commands."""

import io
import json

import pytest

from hrgr_app.services.workspace import Workspace
from tests.support.accounts import PASSWORD, add_account
from tests.support.images import write_dicom
from tests.support.openldap import running_directory
from tests.support.released import check_whole, unpack_released


@pytest.fixture
def piped(hrgr, monkeypatch):
    """Runs a command with a line on standard input, as Notepad would have saved it."""

    def run(line, *arguments):
        saved = io.BytesIO(f"{line}\r\n".encode("utf-8-sig"))
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(saved))
        return hrgr(*arguments)

    return run


@pytest.fixture
def become(monkeypatch):
    def set_variables(name, password=PASSWORD):
        monkeypatch.setenv("HRGR_USER", name)
        monkeypatch.setenv("HRGR_PASSWORD", password)

    return set_variables


def listed(hrgr):
    users = map(json.loads, hrgr("users", "list", "--json")[1].splitlines())
    return {each["name"]: each["roles"] for each in users}


def test_a_department_is_set_up_and_its_commands_obey_the_roles(hrgr, piped, become, tmp_path):
    add = ("users", "add")
    assert "No password" in piped("", *add, "Ada", "--role", "administrator")[2]
    assert piped(PASSWORD, *add, "Ada", "--role", "administrator", "--role", "attending")[0] == 0
    # She is still alone, so her system account is who she is.
    assert hrgr("import", write_dicom(tmp_path / "1.dcm", StudyInstanceUID="1.2"))[0] == 0
    assert piped(PASSWORD, *add, "李 Rita", "--role", "resident")[0] == 0
    assert listed(hrgr) == {"Ada": ["attending", "administrator"], "李 Rita": ["resident"]}

    for command in (
        "list",
        "audit",
        "outbox list",
        "words list",
        "correct removed",
        "restore",
        "critical",
    ):
        status, out, error = hrgr(*command.split())
        assert (status, out, "HRGR_USER" in error) == (1, "", True), command
    assert piped(PASSWORD, *add, "Eve", "--role", "administrator")[0] == 1
    for unattended in ("backup", "check", "outbox send", "models list", "language"):
        assert hrgr(*unattended.split())[0] == 0, unattended
    assert "switched off" in hrgr("pacs", "receive")[2]

    become("李 Rita")
    assert "1.2" in hrgr("list")[1]
    for command in (
        "models activate starter",
        "correct remove 1.2 --reason Test --yes",
        "connections station --port 11113",
        "words approve azygos",
        "language zh",
        "findings retire azygos",
        "finetune",
        "users roles Ada --role resident",
        "users password Ada",
    ):
        status, _, error = piped("another password", *command.split())
        assert (status, "Only an" in error) == (1, True), command
    assert piped("her very own", "users", "password")[0] == 0
    assert "password is wrong" in hrgr("list")[2]

    assert piped("forgotten no more", "users", "recover", "ada")[0] == 0
    become("Ada", "forgotten no more")
    assert hrgr("correct", "remove", "1.2", "--reason", "Test", "--yes")[0] == 0
    entries = [json.loads(line) for line in hrgr("audit", "--json")[1].splitlines()]
    done = {(each["act"], each["reader"]) for each in entries}
    assert done >= {("added_user", "Ada"), ("recovered_administrator", ""), ("removed", "Ada")}


def test_a_released_workspace_works_as_it_did_and_takes_the_step_to_passwords(
    hrgr, piped, become, tmp_path, monkeypatch
):
    monkeypatch.setenv("HRGR_WORKSPACE", str(folder := unpack_released(tmp_path / "old")))
    assert listed(hrgr) == {"王 Reader": ["attending", "administrator"]}
    assert [hrgr(*each.split())[0] for each in ("list", "audit", "words approve azygos")] == [0] * 3
    with Workspace(folder) as workspace:
        check_whole(workspace)

    status, _, warning = piped(PASSWORD, "users", "add", "Rita", "--role", "resident")
    assert (status, "王 Reader" in warning, "no administrator" in warning) == (0, True, True)
    assert hrgr("words", "withdraw", "azygos")[0] == 1
    assert piped(PASSWORD, "users", "password", "王 Reader")[::2] == (0, "")
    become("王 Reader")
    assert hrgr("words", "withdraw", "azygos")[0] == 0


def test_the_directory_is_set_up_and_used(hrgr, become, workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("HRGR_WORKSPACE", str(workspace.folder))
    add_account(workspace, "Ada", "administrator")
    with running_directory(tmp_path, {"rlee": "from the directory"}) as ways:
        server = ("users", "directory", ways["ldaps"].url, "--bind-as", ways["ldaps"].bind_as)
        assert "no secure connection" in hrgr(*server)[2]
        assert hrgr(*server, "--authority", tmp_path / "hospital.crt")[0] == 0
        login = ("--directory-login", "rlee")
        assert hrgr("users", "add", "Rita Lee", "--role", "resident", *login)[0] == 0
        become("rlee", "from the directory")
        assert hrgr("list")[0] == 0
        assert "Only an administrator" in hrgr("users", "directory", "--remove")[2]
