"""Signing in with a hospital's directory, against a real OpenLDAP."""

from dataclasses import replace
from pathlib import Path

import pytest

from hrgr_app.services import accounts
from hrgr_app.services.directory import Directory, DirectoryError
from hrgr_app.services.sign_in import SignInError, authenticate
from hrgr_core.errors import HrgrError
from hrgr_db.records import Role
from tests.support.accounts import PASSWORD, act_as
from tests.support.certificates import Authority
from tests.support.openldap import running_directory

PEOPLE = {"rlee": "Ｗide 密码 1", "wu,bo": "another one", "stranger": "not a radiologist"}


def test_a_user_signs_in_with_the_directory_until_it_is_away(workspace, tmp_path):
    act_as(workspace, "Ada", "administrator")
    with pytest.raises(HrgrError, match="No directory"):
        accounts.add_user(workspace, "Rita Lee", [Role.RESIDENT], directory_name="rlee")
    with running_directory(tmp_path, PEOPLE) as ways:
        accounts.set_directory(workspace, ways["ldaps"])
        rita = accounts.add_user(workspace, "Rita Lee", [Role.RESIDENT], directory_name="rlee")
        accounts.add_user(workspace, "Bo Wu", [Role.ATTENDING], directory_name="wu,bo")
        for way in ways.values():
            accounts.set_directory(workspace, way)
            assert authenticate(workspace, "RLee", PEOPLE["rlee"]).user == rita
            assert authenticate(workspace, "Rita Lee", PEOPLE["rlee"]).user == rita
            assert authenticate(workspace, "Bo Wu", PEOPLE["wu,bo"]).user.name == "Bo Wu"
            # This server takes an empty password as an anonymous bind, as Active Directory does.
            for name, password in (
                ("rlee", "wrong"),
                ("rlee", ""),
                ("stranger", PEOPLE["stranger"]),
            ):
                with pytest.raises(SignInError, match="wrong"):
                    authenticate(workspace, name, password)
        with pytest.raises(HrgrError, match="change it there"):
            accounts.change_password(workspace, "rlee", PEOPLE["rlee"], PASSWORD)
        with pytest.raises(HrgrError, match="Rita Lee already signs in"):
            accounts.add_user(workspace, "Other", [Role.ATTENDING], directory_name="rlee")
        with pytest.raises(HrgrError, match="still signs in"):
            accounts.set_directory(workspace, Directory())

    for _ in range(7):  # An outage is not held against anyone as guessing.
        with pytest.raises(DirectoryError, match="no secure connection"):
            authenticate(workspace, "rlee", PEOPLE["rlee"])
    assert authenticate(workspace, "Ada", PASSWORD).user.name == "Ada"


def test_a_server_of_another_authority_gets_no_password(tmp_path):
    other = Path(Authority(tmp_path, "other").certificate).read_text()
    with running_directory(tmp_path, PEOPLE) as ways:
        for way in ways.values():
            for trusted in (other, ""):
                with pytest.raises(DirectoryError, match="certificate verify failed"):
                    replace(way, authority=trusted).accepts("rlee", PEOPLE["rlee"])


@pytest.mark.parametrize(("address", "cause"), [("127.0.0.2", "mismatch"), (None, "no secure")])
def test_a_server_of_another_name_or_without_tls_gets_no_password(tmp_path, address, cause):
    with running_directory(tmp_path, PEOPLE, certified_for=address) as ways:
        for way in ways.values():
            with pytest.raises(DirectoryError, match=cause):
                way.accepts("rlee", PEOPLE["rlee"])


@pytest.mark.parametrize(
    ("directory", "cause"),
    [
        (Directory("https://127.0.0.1", "{}"), "address"),
        (Directory("ldaps://me:secret@127.0.0.1", "{}"), "address"),
        (Directory("ldaps://127.0.0.1:port", "{}"), "address"),
        (Directory("ldaps://127.0.0.1", "uid=me"), "once"),
        (Directory("ldaps://127.0.0.1", "{}", "not a certificate"), "PEM"),
    ],
)
def test_malformed_settings_are_refused_before_any_connection(directory, cause):
    with pytest.raises(HrgrError, match=cause):
        directory.check()
