import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from sqlalchemy import text

from hrgr_core.errors import HrgrError
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Communication, Report
from hrgr_core.this_computer import account_name
from hrgr_db import audit, corrections, reports, studies
from hrgr_db.audit import AuditAction, AuditEvent, AuditHead, row_digest
from hrgr_db.database import is_sqlite

REPORT = Report(
    "Cough",
    SourcedText.typed('右肺结节 𠮷 "≥ 5 mm"\x00\x01\n.'),
    "Nodule.",
    told=Communication("Dr Lee", datetime(2026, 1, 2, 3, 4, 5, tzinfo=UTC)),
    ticks={"nodule": True, "effusion": False},
)


@pytest.fixture
def trail(db, add_study, user):
    """1 began, 2 viewed, 3 preliminary, 4 signed, 5 addendum, 6 viewed, 7 removed, 8 viewed."""
    study = add_study()
    with db.write() as tx:
        audit.record(tx, AuditAction.VIEWED, user, study_id=study.id)
        reports.mark_preliminary(tx, study, REPORT, user)
        reports.sign(tx, studies.get_study(tx, study.id), REPORT, user, ("pneumothorax",))
        reports.add_addendum(tx, study.id, "It has grown.", user)
        audit.record(tx, AuditAction.VIEWED, study_id=study.id)
        corrections.remove(tx, studies.get_study(tx, study.id), "A test film", user)
        audit.record(tx, AuditAction.VIEWED, user, study_id=study.id)
    return db


def problems(db):
    with db.read() as tx:
        return " ".join(audit.verify(tx).problems)


def tamper(db, *statements):
    """As someone could who has the database's file or password."""
    with db.write() as tx:
        for table in ("audit_trail", "signed_reports", "addenda", "report_versions", "corrections"):
            if is_sqlite(tx):
                for change in ("update", "delete", "insert"):
                    tx.execute(text(f"DROP TRIGGER IF EXISTS {table}_guard_{change}"))
            else:
                tx.execute(text(f"DROP TRIGGER IF EXISTS {table}_guard ON {table}"))
        for statement in statements:
            tx.execute(text(statement))


def test_an_untouched_trail_is_sound_and_says_who_did_what(trail, user, monkeypatch):
    monkeypatch.setenv("HRGR_STATION", "阅片室 2")
    with trail.write() as tx:
        audit.record(tx, AuditAction.RESTORED, detail="a\x00b")
        verdict, entries = audit.verify(tx), audit.list_entries(tx)
    assert verdict == audit.Verification(9, AuditHead(9, entries[-1].hash), ())
    assert [each.act for each in entries[2:5]] == ["marked_preliminary", "signed", "added_addendum"]
    assert (entries[3].reader, entries[3].account) == (user.name, account_name())
    assert (entries[5].reader, entries[6].reason) == ("", "A test film")
    assert entries[-1].station == "阅片室 2"


def test_the_hashes_are_those_that_the_manual_describes(trail, user):
    def hashed(values):
        canonical = json.dumps(values, ensure_ascii=False, separators=(",", ":"))
        return hashlib.sha256(canonical.encode()).hexdigest()

    columns = "id, at, act, account, station, user_id, study_id, detail, sealed_id, digest, hash"
    with trail.read() as tx:
        rows = tx.execute(text(f"SELECT {columns} FROM audit_trail ORDER BY id")).all()
    previous = ""
    for *values, stored in rows:
        previous = hashed([previous, user.name if values[5] else "", *values])
        assert previous == stored
    values = ['结节 "a"\x00\n\x7f', {"b": 1, "a": None}, REPORT.told.at]
    assert row_digest(values) == hashed([values[0], {"a": None, "b": 1}, "2026-01-02T03:04:05Z"])


def test_no_entry_holds_a_name_or_any_text(trail, user):
    with trail.read() as tx:
        stored = repr(tx.execute(text("SELECT * FROM audit_trail")).all())
    assert not [
        w for w in (user.name, "Nodule", "结节", "grown", "Lee", "test film") if w in stored
    ]


@pytest.mark.parametrize("table", ["audit_trail", "corrections"])
@pytest.mark.parametrize("change", ["UPDATE {} SET act = 'viewed'", "DELETE FROM {}"])
def test_the_database_refuses_changes(trail, table, change):
    with pytest.raises(HrgrError), trail.write() as tx:
        tx.execute(text(change.format(table)))
    assert problems(trail) == ""


_COLUMNS = "at, act, account, station, user_id, study_id, detail, sealed_id, digest, hash"
_COPY = f"INSERT INTO audit_trail (id, {_COLUMNS}) SELECT {{}}, {_COLUMNS} FROM audit_trail"
TAMPERINGS = {
    "Audit entry 2 has been changed": ["UPDATE audit_trail SET station = 'x' WHERE id = 2"],
    "Audit entry 6 has been changed": ["UPDATE audit_trail SET at = 'never' WHERE id = 6"],
    "Audit entry 8 has been changed": ["UPDATE users SET name = 'Another'"],
    "Audit entry 6 is missing": ["DELETE FROM audit_trail WHERE id = 6"],
    "Audit entry 8 is missing": ["DELETE FROM audit_trail WHERE id = 8"],
    "Audit entries 1 to 8 are missing": ["DELETE FROM audit_trail"],
    "Audit entry 9 has been changed": [_COPY.format(9) + " WHERE id = 2"],
    "Audit entry 0 has been changed": [_COPY.format(0) + " WHERE id = 2"],
    "entry 6 has been changed, or does not belong": [
        "UPDATE audit_trail SET id = -id WHERE id IN (2, 6)",
        "UPDATE audit_trail SET id = 8 + id WHERE id < 0",
    ],
    "does not end where": ["DELETE FROM audit_head"],
    "signed report of study 1.2.3 has been changed": ["UPDATE signed_reports SET impression = ''"],
    "deleted (audit entry 4)": ["DELETE FROM addenda", "DELETE FROM signed_reports"],
    "An addendum of study 1.2.3 has been": ["UPDATE addenda SET author_name = 'Another'"],
    "A preliminary report of study 1.2.3 has": ["UPDATE report_versions SET content = '{}'"],
    "removing study 1.2.3 has been changed": ["UPDATE corrections SET reason = 'Another'"],
    "An addendum of study 1.2.3 is not in": [
        "INSERT INTO addenda (study_id, text, author_id, author_name, written_at) "
        "SELECT study_id, 'Forged', author_id, author_name, written_at FROM addenda"
    ],
    "The signed report of study 1.2.3 is not in": [
        "DELETE FROM audit_trail WHERE id > 3",
        "UPDATE audit_head SET last_id = 3, hash = (SELECT hash FROM audit_trail WHERE id = 3)",
    ],
}


def test_each_kind_of_tampering_is_found_and_named(trail):
    tamper(trail, "UPDATE studies SET uid = '1.2.3'")
    for expected, statements in TAMPERINGS.items():
        with trail.write() as tx:
            undoing = tx.begin_nested()
            for statement in statements:
                tx.execute(text(statement))
            assert expected in " ".join(audit.verify(tx).problems)
            undoing.rollback()
    assert problems(trail) == ""


def test_later_entries_do_not_heal_a_tail_that_was_cut_off(trail):
    tamper(trail, "DELETE FROM audit_trail WHERE id = 8")
    with trail.write() as tx:
        audit.record(tx, AuditAction.RESTORED)
    assert problems(trail) == "Audit entry 8 is missing."


def test_only_a_head_from_elsewhere_shows_a_tail_that_was_cut_with_care(trail):
    with trail.read() as tx:
        noted = audit.head(tx)
        assert audit.contains_head(tx, noted)
    tamper(
        trail,
        "DELETE FROM audit_trail WHERE id = 8",
        "UPDATE audit_head SET last_id = 7, hash = (SELECT hash FROM audit_trail WHERE id = 7)",
    )
    with trail.write() as tx:
        audit.record(tx, AuditAction.RESTORED)
        assert (audit.verify(tx).problems, audit.contains_head(tx, noted)) == ((), False)


def test_an_act_that_fails_leaves_no_entry(db, add_study, user):
    study = add_study()
    with suppress(ZeroDivisionError), db.write() as tx:
        reports.sign(tx, study, REPORT, user)
        raise ZeroDivisionError
    with db.read() as tx:
        assert audit.verify(tx) == audit.Verification(0, AuditHead(), ())


def test_writers_at_once_make_one_chain_across_batches(db, monkeypatch):
    monkeypatch.setattr(audit, "_BATCH", 7)

    def write(study_id):
        with db.write() as tx:
            audit.record_all(tx, [AuditEvent(AuditAction.VIEWED, study_id)] * 3)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(12)))
    with db.read() as tx:
        assert (audit.verify(tx).entries, problems(db)) == (37, "")
    tamper(db, "UPDATE audit_trail SET study_id = 99 WHERE id = 36")
    assert problems(db).startswith("Audit entry 36 has been changed")
