"""What PostgreSQL must do as SQLite does, and what can go wrong with a server alone."""

import math
import socket
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, date, datetime, time, timedelta, timezone

import pytest
from sqlalchemy import text

from hrgr_core.errors import HrgrError
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Communication, Report
from hrgr_db import columns, indexing, reports, search, server, studies, users, worklist
from hrgr_db.errors import CommitInDoubtError, DatabaseError, DatabaseUnreachableError
from hrgr_db.server_address import parse_url
from hrgr_db.worklist import WorklistQuery
from tests.support.postgresql import connect

on_server = pytest.mark.only_on("postgresql")
AWKWARD = "a\0b \x01\x01 \x01\x02 \\u0000 𠮷 38℃ " + "x" * 3000


def names(db):
    with db.read() as tx:
        return [user.name for user in users.list_users(tx)]


def add_user(db, name):
    with db.write() as tx:
        users.choose(tx, "account", name)


def test_text_and_times_come_back_unchanged_and_are_found(db, add_study, user):
    study = add_study("Nul\0Name™", performed_on=date(1, 1, 1), performed_at=time(1, 2, 3, 456789))
    told = Communication(AWKWARD, datetime(2020, 1, 1, 0, 0, 0, 7, timezone(timedelta(hours=8))))
    report = Report(AWKWARD, SourcedText.typed(AWKWARD), told=told, ticks={AWKWARD: True})
    with db.write() as tx:
        reports.sign(tx, study, report, user)
        indexing.catch_up(tx, search.INDEX)
    with db.read() as tx:
        assert reports.signed_report(tx, study.id)[0] == report
        assert studies.get_study(tx, study.id).exam == study.exam
        assert studies.get_study(tx, study.id).patient.identity.name == "Nul\0Name™"
        counts = {"nametm": 1, '"a b"': 1, "38°c": 1, "x" * 2500: 1, "xxxxy": 0, '"b a"': 0}
        assert {s: worklist.page(tx, WorklistQuery(s), 0, 1).signed for s in counts} == counts


def test_text_sorts_by_code_point(db):
    given = ["b", "B", "a b", "ab", "a\0", "a\x01", "a", "É", "王", "𠮷", "～"]
    for name in given:
        add_user(db, name)
    assert names(db) == sorted(given)


def test_json_keeps_its_order_and_every_number(db, add_study):
    values = {"a": {"z": [math.nan, -math.inf], "a": 0.1 + 0.2}, "b": None, "c": [2**70, 1.0, "\0"]}
    study = add_study()
    with db.write() as tx:
        users.store_settings(tx, None, values)
        worklist.store_rating(tx, study, math.nan)
    with db.read() as tx:
        assert repr(sorted(users.get_settings(tx, None).items())) == repr(sorted(values.items()))
        assert worklist.page(tx, WorklistQuery(), 0, 1).entries[0].abnormality is None


def test_a_reader_keeps_its_snapshot_and_never_waits(db):
    with db.read() as tx:
        assert users.list_users(tx) == []
        add_user(db, "Later")
        assert users.list_users(tx) == []
    with db.write() as tx:
        users.choose(tx, "account", "Not yet")
        assert names(db) == ["Later"]


def test_what_a_writer_has_read_still_holds_when_it_writes(db):
    def count(_):
        with db.write() as tx:
            users.store_settings(
                tx, None, {"count": users.get_settings(tx, None).get("count", 0) + 1}
            )

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(count, range(40)))
    with db.read() as tx:
        assert users.get_settings(tx, None) == {"count": 40}


@on_server
def test_time_is_the_servers_whatever_the_stations_clock_says(db, monkeypatch):
    class Fast(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(days=1)

    monkeypatch.setattr(columns, "datetime", Fast)
    with db.write():
        assert abs(columns.now() - datetime.now(UTC)) < timedelta(minutes=10)
    assert columns.now() - datetime.now(UTC) > timedelta(hours=23)


@on_server
def test_a_server_that_goes_away_is_said_so_and_is_used_again(db, cluster):
    def write_as_it_stops():
        with db.write() as tx:
            cluster.stop()
            users.choose(tx, "account", "Lost")

    add_user(db, "Before")
    try:
        for attempt in (write_as_it_stops, lambda: names(db)):
            with pytest.raises(DatabaseUnreachableError, match="cannot be reached"):
                attempt()
    finally:
        cluster.start()
    add_user(db, "Later")
    assert names(db) == ["Before", "Later"]


def test_requests_do_not_each_wait_for_a_server_that_is_silent():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgresql://hrgr@127.0.0.1:{silent.getsockname()[1]}/hrgr?connect_timeout=2"
        with closing(connect(url)) as database:
            for _ in range(3):
                with pytest.raises(DatabaseUnreachableError):
                    names(database)
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()


@on_server
def test_a_request_that_gets_no_answer_is_given_up_but_not_a_migration(db, monkeypatch):
    add_user(db, "Before")
    with monkeypatch.context() as patch:
        patch.setattr(server, "RESPONSE_TIMEOUT_SECONDS", 0.05)
        patch.setattr(server, "_FAIL_FAST_SECONDS", 600)
        with db.set_up() as tx:
            tx.execute(text("SELECT pg_sleep(0.3)"))
        with pytest.raises(DatabaseUnreachableError), db.read() as tx:
            tx.execute(text("SELECT pg_sleep(600)"))
    with pytest.raises(DatabaseUnreachableError):
        names(db)
    db._unreachable_until = 0
    assert names(db) == ["Before"]


@on_server
def test_a_commit_that_got_no_answer_is_not_said_to_have_failed(db):
    def cut_off():
        with db.write() as tx, db.read() as other:
            users.choose(tx, "account", "In doubt")
            process = tx.scalar(text("SELECT pg_backend_pid()"))
            other.execute(text(f"SELECT pg_terminate_backend({process}, 60000)"))

    with pytest.raises(CommitInDoubtError):
        cut_off()


@on_server
def test_a_held_lock_and_a_newer_schema_are_said_plainly(db, monkeypatch):
    monkeypatch.setattr(server, "LOCK_WAIT_SECONDS", 0.01)
    with db.write() as tx:
        with pytest.raises(DatabaseError, match="held up by another station"):
            add_user(db, "Waiting")
        tx.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    for attempt in (db.bring_up_to_date, lambda: add_user(db, "Outdated")):
        with pytest.raises(DatabaseError, match="newer version"):
            attempt()


def test_an_error_quotes_no_row(db, add_study):
    add_study("Private, Name")
    with pytest.raises(HrgrError) as caught, db.write() as tx:
        tx.execute(text("UPDATE patients SET sex = NULL"))
    assert "Private" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("given", "url", "password"),
    [
        ("postgresql://u@127.0.0.1/d", "postgresql://u@127.0.0.1/d", None),
        ("postgres://u:p@s/s:?#@localhost:5/d", "postgresql://u@localhost:5/d", "p@s/s:?#"),
        (" postgresql+psycopg://u:a%40b@[::1]/d\n", "postgresql://u@[::1]/d", "a@b"),
        ("postgresql://[::1]:5/d?password=p@s&user=u", "postgresql://[::1]:5/d?user=u", "p@s"),
        ("postgresql:///d?host=/run/x&password=p", "postgresql:///d?host=/run/x", "p"),
    ],
)
def test_a_url_is_parted_from_its_password(given, url, password):
    address, found = parse_url(given)
    assert (address.url, found) == (url, password)
    assert "password" not in address.parameters


@pytest.mark.parametrize(
    "given",
    [
        "mysql://u:secret@localhost/d",
        "postgresql://u:secret@localhost",
        "postgresql://u:secret/d",
        "postgresql://localhost/d?password=a&secret",
        "postgresql://localhost/d?sslpassword=secret",
        "host=localhost password=secret",
    ],
)
def test_a_wrong_url_is_refused_without_being_quoted(given):
    with pytest.raises(HrgrError, match="A database URL") as caught:
        parse_url(given)
    assert "secret" not in str(caught.value)
