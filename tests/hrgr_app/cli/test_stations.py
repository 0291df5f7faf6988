import io
import os
from pathlib import Path
from urllib.parse import quote

import pytest

from hrgr_app.services import secret_store
from hrgr_app.services.workspace import Workspace
from tests.support.keyrings import use_memory_keyring
from tests.support.postgresql import GUARDED_USER, PASSWORD
from tests.support.released import unpack_released


@pytest.fixture
def ring(monkeypatch):
    return use_memory_keyring(monkeypatch)


@pytest.fixture
def run(hrgr, monkeypatch, tmp_path, caplog):
    """Each command as a new program would run it. None of them may give the password away."""

    def run_(*arguments):
        monkeypatch.setattr(secret_store, "_session_secrets", {})
        code, out, err = hrgr(*arguments)
        files = [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()]
        for secret in (PASSWORD, quote(PASSWORD, safe=""), "mistaken"):
            assert secret not in out + err + caplog.text
            assert not any(secret.encode() in content for content in files)
        return code, out + err

    return run_


@pytest.fixture
def url(cluster):
    return cluster.empty_database(GUARDED_USER)


def test_a_password_in_the_url_goes_to_the_keyring_alone(run, ring, url, tmp_path, monkeypatch):
    old, share = unpack_released(tmp_path / "old"), tmp_path / "share"
    share.mkdir()
    move = ("stations", "move", "--workspace", old, "--folder", share)
    code, said = run(*move, url.replace("@", ":mistaken@"))
    assert (code, "did not accept the password" in said, ring.kept) == (1, True, {})

    code, said = run(*move, url.replace("@", f":{PASSWORD}@"))
    assert (code, "Studies: 4" in said, ring.kept) == (0, True, {("hrgr", url): PASSWORD})
    monkeypatch.setenv("HRGR_STATION", "Room 2")
    assert run("stations", "join", share) == (0, f"The station Room 2 has joined {url}.\n")
    assert f"Database: {url}" in run("stations", "status")[1]
    assert run("list", "--json")[1].count('"status"') == 4

    ring.kept.clear()
    for typed, code, kept in (("mistaken", 1, []), (PASSWORD, 0, [PASSWORD])):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f"{typed}\n".encode())))
        assert (run("stations", "password")[0], list(ring.kept.values())) == (code, kept)


def test_without_a_safe_keyring_it_is_asked_for_or_in_the_environment(run, ring, url, monkeypatch):
    ring.priority = 0.5  # That of the keyring which is a plain file.
    assert "add --new" in run("stations", "move", url)[1]
    code, said = run("stations", "move", "--new", f"{url}?password={quote(PASSWORD, safe='')}")
    assert (code, "no keyring" in said, ring.kept) == (0, True, {})
    code, said = run("list")
    assert (code, "needs a password" in said, "HRGR_DATABASE_PASSWORD" in said) == (1, True, True)

    answers = iter(["mistaken", PASSWORD])
    with Workspace(
        Path(os.environ["HRGR_WORKSPACE"]), ask_password=lambda reason: next(answers)
    ) as asked:
        assert asked.is_shared
    monkeypatch.setenv("HRGR_DATABASE_PASSWORD", PASSWORD)
    assert run("list")[0] == 0


@pytest.mark.parametrize("command", [("stations", "join"), ("list", "--workspace")])
def test_a_url_in_a_folders_place_is_neither_made_nor_quoted(run, command):
    code, said = run(*command, "postgresql://hrgr:mistaken@127.0.0.1/hrgr")
    assert (code, "not a URL" in said) == (1, True)
