"""Passwords, slowed guessing, and the management of accounts."""

from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import text

from hrgr_app.services import accounts, sign_in
from hrgr_app.services.backup import back_up
from hrgr_app.services.restore import needs_administrator, restore_workspace
from hrgr_app.services.roles import NotAllowedError, Permission, require_of_reader
from hrgr_app.services.shared_folder import Link, write_link
from hrgr_app.services.sign_in import SignInError, authenticate
from hrgr_app.services.users import choose_user
from hrgr_app.services.workspace import DATABASE_NAME, Workspace
from hrgr_core.errors import HrgrError
from hrgr_db import migrations, users
from hrgr_db.database import ScratchDatabase
from hrgr_db.records import Role
from tests.support.accounts import PASSWORD, account_entries, act_as, add_account, reader_named
from tests.support.corrections import trail_problems
from tests.support.platforms import disown
from tests.support.postgresql import connect


def test_a_second_name_needs_passwords_and_then_no_name_is_enough(workspace, monkeypatch):
    ann = choose_user(workspace, "Ann")
    assert ann.roles == {Role.ATTENDING, Role.ADMINISTRATOR}
    with pytest.raises(NotAllowedError, match="second name needs passwords"):
        choose_user(workspace, "Bo")
    with monkeypatch.context() as moved:
        moved.setenv("LOGNAME", "another-computer")
        assert choose_user(workspace, "ann").name == "Ann"
    accounts.set_password(workspace, choose_user(workspace, "Ann"), password=PASSWORD)
    with pytest.raises(NotAllowedError, match="sign in first"):
        choose_user(workspace, "Ann")
    assert sign_in.sign_in(workspace, " ANN ", PASSWORD) == ann == workspace.reader


def test_only_an_argon2id_hash_is_stored_and_wide_letters_are_the_same(workspace):
    for weak, cause in (("short", "at least 8"), ("aaaaaaaaaa", "easy"), ("ann leighton", "easy")):
        with pytest.raises(HrgrError, match=cause):
            accounts.add_user(workspace, "Ann Leighton", [Role.ATTENDING], password=weak)
    accounts.add_user(workspace, "Ann", [Role.ADMINISTRATOR], password="ｓｅｃｒｅｔ words")
    stored = authenticate(workspace, "Ann", "secret words").credential.password_hash
    assert stored.startswith("$argon2id$v=19$m=65536,t=3,p=4$")
    assert not any(b"secret" in f.read_bytes() for f in workspace.folder.rglob("*") if f.is_file())


@pytest.mark.both_databases
def test_guessing_is_slowed_for_that_user_at_every_station(workspace, monkeypatch):
    ann, _ = add_account(workspace, "Ann", "attending"), add_account(workspace, "Bo", "resident")

    def attempt(password, seconds_later=0):
        later = datetime.now(UTC) + timedelta(seconds=seconds_later)
        monkeypatch.setattr(sign_in, "now", lambda: later)
        with Workspace(workspace.folder) as station, pytest.raises(SignInError) as refusal:
            authenticate(station, "Ann", password)
        return str(refusal.value)

    assert {attempt("a guess") for _ in range(5)} == {"The name or the password is wrong."}
    assert "too many" in attempt(PASSWORD, 20)
    assert authenticate(workspace, "Bo", PASSWORD).user.name == "Bo"
    assert "wrong." in attempt("a guess", 31)
    assert "too many" in attempt(PASSWORD, 50)
    assert {attempt("a guess", 901) for _ in range(8)} == {"The name or the password is wrong."}
    assert authenticate(workspace, "Ann", PASSWORD).user == ann
    assert "wrong." in attempt("a guess")
    with pytest.raises(SignInError, match="name or the password"):
        authenticate(workspace, PASSWORD, "typed in the wrong boxes")
    assert account_entries(workspace)[-3:] == [
        ("signed_in", "Ann", ""),
        ("sign_in_failed", "", f"user={ann.id}"),
        ("sign_in_failed", "", ""),
    ]
    assert trail_problems(workspace) == ()


def test_an_administrator_resets_and_disables_but_never_the_last_of_them(workspace):
    ada, bo = act_as(workspace, "Ada", "administrator"), add_account(workspace, "Bo", "resident")
    accounts.set_password(workspace, bo, password="for one day")
    with pytest.raises(SignInError):
        authenticate(workspace, "Bo", PASSWORD)
    assert authenticate(workspace, "Bo", "for one day").credential.must_change
    with pytest.raises(SignInError):
        accounts.change_password(workspace, "Bo", "not the current", "only Bo knows")
    own = accounts.change_password(workspace, "Bo", "for one day", "only Bo knows")
    assert not own.credential.must_change
    accounts.set_disabled(workspace, bo, True)
    with pytest.raises(SignInError, match="disabled"):
        authenticate(workspace, "Bo", "only Bo knows")

    for refused, cause in (
        (lambda: accounts.set_disabled(workspace, ada, True), "last administrator"),
        (lambda: accounts.set_roles(workspace, ada, [Role.ATTENDING]), "last administrator"),
        (lambda: accounts.set_roles(workspace, bo, [Role.RESIDENT, Role.ATTENDING]), "not both"),
        (
            lambda: accounts.add_user(workspace, "ｂｏ", [Role.RESIDENT], password=PASSWORD),
            "already",
        ),
    ):
        with pytest.raises(HrgrError, match=cause):
            refused()
    assert [each[1:] for each in account_entries(workspace) if each[0] == "changed_user"] == [
        ("Ada", f"user={bo.id} password"),
        ("Bo", f"user={bo.id} password"),
        ("Ada", f"user={bo.id} disabled"),
    ]


def test_only_the_files_owner_recovers_and_only_an_administrator(workspace, monkeypatch):
    ada, bo = (
        add_account(workspace, "Ada", "administrator"),
        add_account(workspace, "Bo", "resident"),
    )
    with pytest.raises(NotAllowedError, match="not an administrator"):
        accounts.recover_administrator(workspace, bo, "let me in please")
    with monkeypatch.context() as stranger:
        disown(stranger, workspace.folder)
        with pytest.raises(NotAllowedError, match="Only the owner"):
            accounts.recover_administrator(workspace, ada, "let me in please")
    accounts.recover_administrator(workspace, ada, "let me in please")
    assert account_entries(workspace) == [("recovered_administrator", "", f"user={ada.id}")]
    assert authenticate(workspace, "Ada", "let me in please").user == ada


def test_only_the_owner_can_leave_a_workspace_without_an_administrator(workspace, monkeypatch):
    reader_named(workspace, "Ann")
    disown(monkeypatch, workspace.folder)
    with pytest.raises(HrgrError, match="Give an administrator a password first"):
        accounts.add_user(workspace, "Bo", [Role.RESIDENT], password=PASSWORD)
    assert not sign_in.has_passwords(workspace)


def test_a_restore_needs_an_administrator_and_keeps_todays_accounts(tmp_path):
    folder = tmp_path / "site"
    with Workspace(folder) as site:
        ann = reader_named(site, "Ann")
        before_passwords = back_up(site).file
        ada, bo = act_as(site, "Ada", "administrator"), add_account(site, "Bo", "attending")
        accounts.set_roles(site, ann, [Role.RESIDENT])
        accounts.set_disabled(site, bo, True)
        today = [(a.user.name, a.user.roles, a.is_disabled) for a in accounts.all_accounts(site)]
    for by in (None, bo):
        with pytest.raises(NotAllowedError):
            restore_workspace(before_passwords, folder, by=by)
    restore_workspace(before_passwords, folder, by=ada)
    with Workspace(folder) as site:
        now = [(a.user.name, a.user.roles, a.is_disabled) for a in accounts.all_accounts(site)]
        assert (now, authenticate(site, "Ada", PASSWORD).user.name) == (today, "Ada")
        assert trail_problems(site) == ()
        assert [who for act, who, _ in account_entries(site) if act == "restored"] == ["Ada"]

    (folder / DATABASE_NAME).write_bytes(b"damaged" * 1000)
    assert not needs_administrator(folder)


@pytest.mark.both_databases
def test_several_readers_from_before_accounts_go_on_as_they_did(
    backend, request, tmp_path, monkeypatch
):
    if backend == "sqlite":
        old = ScratchDatabase(tmp_path / DATABASE_NAME)
        setting_up = old.write()
    else:
        url = request.getfixturevalue("cluster").empty_database()
        write_link(tmp_path, Link("0123", url).encode())
        setting_up = (old := connect(url)).set_up()
    readers = (("room1", "Ann"), ("room1", "Bo"), ("room2", "Ann"))
    with closing(old), setting_up as tx:
        migrations.upgrade_if_known(tx.connection(), "0013")
        users.store_settings(tx, None, {"workspace_id": "0123"})
        for account, name in readers:
            row = f"'{account}', '{name}', '2026-01-01 08:00:00'"
            tx.execute(text(f"INSERT INTO users (account, name, chosen_at) VALUES ({row})"))

    with Workspace(tmp_path) as site:
        for permission in Permission:
            require_of_reader(site, permission)  # As a command does, with no name.
        for account, name in readers:
            monkeypatch.setenv("LOGNAME", account)
            choose_user(site, name)
            for permission in Permission:
                require_of_reader(site, permission)
        with pytest.raises(NotAllowedError, match="second name"):
            choose_user(site, "Cy")

        accounts.set_password(site, ann := site.reader, password=PASSWORD)
        with pytest.raises(SignInError, match="Bo has no password yet"):
            authenticate(site, "Bo", "")
        (namesake,) = (a.user for a in accounts.all_accounts(site)[:2] if a.user != ann)
        with pytest.raises(HrgrError, match="already signs in"):
            accounts.set_password(site, namesake, password=PASSWORD)
        monkeypatch.setenv("LOGNAME", "room1")
        assert sign_in.sign_in(site, "Ann", PASSWORD) == ann
        assert trail_problems(site) == ()
