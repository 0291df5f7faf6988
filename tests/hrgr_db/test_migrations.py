import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import pytest

from hrgr_core.errors import FileError
from hrgr_db import integrity, migrations
from hrgr_db.backup_catalogue import BackupKind, list_backups
from hrgr_db.database import Database, ScratchDatabase
from tests.support.integrity import run_sql, signed_texts
from tests.support.released import unpack_released

REVISION = "SELECT version_num FROM alembic_version"
SCHEMA = "SELECT name, sql FROM sqlite_master ORDER BY name"


def schema(file):
    """Alembic writes the constraints of a table that it copies in no fixed order."""
    return {
        name: sorted(line.strip("\t ,") for line in (sql or "").splitlines())
        for name, sql in run_sql(file, SCHEMA)
    }


@pytest.fixture
def old(tmp_path):
    return unpack_released(tmp_path) / "hrgr.sqlite"


def test_a_database_of_each_revision_is_backed_up_and_reaches_todays(tmp_path, migrated_file):
    growing = tmp_path / "growing.sqlite"
    for revision in migrations.known_revisions()[:-1]:
        with closing(ScratchDatabase(growing)) as database, database.write() as tx:
            migrations.upgrade_if_known(tx.connection(), revision)
        if revision == "0001":
            run_sql(growing, "INSERT INTO patients VALUES (1, 'P1', '', '测试', NULL, 'F')")
        (folder := tmp_path / revision).mkdir()
        shutil.copy(growing, file := folder / "hrgr.sqlite")
        with closing(Database(file)) as database, database.read() as tx:
            assert integrity.incomplete_tables(tx) == []
        assert schema(file) == schema(migrated_file)
        assert run_sql(file, "SELECT name FROM patients") == [("测试",)]
        (backup,) = list_backups(folder / "backups")
        assert (backup.kind, run_sql(backup.file, REVISION)) == (
            BackupKind.BEFORE_UPDATE,
            [(revision,)],
        )


def test_programs_that_open_an_old_database_at_once_make_one_backup(old):
    with ThreadPoolExecutor(3) as threads:
        for database in list(threads.map(Database, [old] * 3)):
            database.close()
    (backup,) = list_backups(old.parent / "backups")
    assert (run_sql(backup.file, REVISION), run_sql(old, REVISION)) == (
        [("0006",)],
        [(migrations.HEAD,)],
    )
    assert signed_texts(backup.file) == signed_texts(old)


def test_without_a_backup_there_is_no_migration(old, monkeypatch):
    before = old.read_bytes()
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(FileError, match=r"is unchanged.*nearly full.*free some space"):
        Database(old)
    assert old.read_bytes() == before


def test_a_migration_that_fails_piles_up_no_backups(old):
    run_sql(old, "CREATE TABLE outbox (in_the_way)")
    with pytest.raises(FileError, match="outbox"):
        Database(old)
    assert (run_sql(old, REVISION), list_backups(old.parent / "backups")) == ([("0006",)], [])
