import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine, event, inspect, text

from hrgr_core.errors import FileError
from hrgr_db import database, migrations, users
from hrgr_db.database import Database
from hrgr_db.tables.base import Base

SCRIPTS = ScriptDirectory(str(Path(migrations.__file__).parent))


def defaults(schema, table):
    return {column["name"]: column["default"] for column in schema.get_columns(table)}


@pytest.mark.only_on("sqlite")
def test_the_migrations_build_exactly_the_tables(db):
    direct = create_engine("sqlite://")
    Base.metadata.create_all(direct)
    with db.read() as tx:
        # The full-text index and its inner tables are SQLite's own.
        options = {"include_name": lambda name, *_: not str(name).startswith("report_search")}
        context = MigrationContext.configure(tx.connection(), opts=options)
        assert compare_metadata(context, Base.metadata) == []
        migrated, declared = inspect(tx.connection()), inspect(direct)
        for table in Base.metadata.tables:  # Alembic compares none of these.
            assert defaults(migrated, table) == defaults(declared, table)
            assert migrated.get_check_constraints(table) == declared.get_check_constraints(table)
            assert migrated.get_pk_constraint(table) == declared.get_pk_constraint(table)
    direct.dispose()


def test_head_names_the_newest_migration():
    assert SCRIPTS.get_current_head() == migrations.HEAD


@pytest.mark.only_on("postgresql")
def test_postgresql_gets_the_same_tables_constraints_and_guards(db, migrated_file):
    def checks(tx):
        schema = inspect(tx.connection())
        return {c["name"] for t in Base.metadata.tables for c in schema.get_check_constraints(t)}

    with closing(Database(migrated_file)) as sqlite, sqlite.read() as theirs, db.read() as tx:
        options = {"include_name": lambda name, *_: name != "report_search", "compare_type": False}
        options["include_object"] = lambda _, name, *__: name != "ix_studies_worklist"  # SQLite's.
        context = MigrationContext.configure(tx.connection(), opts=options)
        assert compare_metadata(context, Base.metadata) == []
        assert checks(tx) == checks(theirs) != set()
        guarded = tx.scalars(text("SELECT event_object_table FROM information_schema.triggers"))
        expected = theirs.scalars(text("SELECT tbl_name FROM sqlite_master WHERE type = 'trigger'"))
        assert set(guarded) == set(expected) >= {"signed_reports", "addenda"}


@pytest.mark.only_on("sqlite")
def test_commits_are_durable_and_foreign_keys_are_on(db):
    with db.read() as tx:
        assert tx.scalar(text("PRAGMA synchronous")) == 2
        assert tx.scalar(text("PRAGMA foreign_keys")) == 1


_WRITE_WITHOUT_WAITING = """
import pathlib, sys
from hrgr_db import database, users
database.LOCK_WAIT_SECONDS = 0
with database.Database(pathlib.Path(sys.argv[1])).write() as tx:
    users.choose(tx, "account", "Another process")
"""


@pytest.mark.only_on("sqlite")
def test_nobody_writes_between_a_commit_and_the_end_of_its_checkpoint(db, file, monkeypatch):
    """SQLite's own lock is free by then, which is all that its WAL-reset bug needs."""
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0)
    refusals = []

    def write():
        with db.write() as tx:
            users.choose(tx, "account", "Another thread")

    def try_others(_session):
        with ThreadPoolExecutor(1) as thread:
            refusals.append(str(thread.submit(write).exception()))
        command = [sys.executable, "-c", _WRITE_WITHOUT_WAITING, file]
        refusals.append(subprocess.run(command, capture_output=True, text=True, check=False).stderr)

    with db.write() as tx:
        users.choose(tx, "account", "Reader One")
        event.listen(tx, "after_commit", try_others)
    assert ["locked by another program" in each for each in refusals] == [True, True]
    write()


def test_a_failed_transaction_leaves_nothing(db):
    def add_and_fail():
        with db.write() as tx:
            users.choose(tx, "account", "Reader One")
            raise KeyError

    with pytest.raises(KeyError):
        add_and_fail()
    with db.read() as tx:
        assert users.of_account(tx, "account") == []


def test_a_workspace_from_a_newer_version_is_refused_untouched(file):
    Database(file).close()
    with closing(sqlite3.connect(file)) as raw, raw:
        raw.execute("UPDATE alembic_version SET version_num = '9999'")
    before = file.read_bytes()
    with pytest.raises(FileError, match="newer version"):
        Database(file)
    assert file.read_bytes() == before


def test_a_file_that_is_no_database_is_named(file):
    file.write_text("a letter, " * 100)
    with pytest.raises(FileError, match="damaged, or is not") as caught:
        Database(file)
    assert caught.value.path == file


@pytest.mark.only_on("sqlite")
def test_a_full_disk_is_said_plainly(db):
    def overfill():
        with db.write() as tx:
            tx.execute(text("PRAGMA max_page_count = 1"))
            users.choose(tx, "account", "x" * 100_000)

    with pytest.raises(FileError, match="disk is full"):
        overfill()
