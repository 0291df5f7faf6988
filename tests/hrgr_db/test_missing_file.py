import shutil
import sqlite3
import sys
from pathlib import Path

import pytest

from hrgr_db import users
from hrgr_db.database import probe_write
from hrgr_db.errors import DamagedDatabaseError, StorageError
from tests.support import mishaps

pytestmark = pytest.mark.only_on("sqlite")
needs_unlinking = pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot go there")


def write(db):
    with db.write() as tx:
        probe_write(tx)


@needs_unlinking
def test_a_write_is_not_acknowledged_if_the_file_went_meanwhile(db):
    def add_user():
        with db.write() as tx:
            users.choose(tx, "account", "Ann")
            Path(str(db)).unlink()

    with pytest.raises(StorageError, match="no longer there"):
        add_user()
    with pytest.raises(StorageError, match="no longer there"):
        write(db)
    assert not Path(str(db)).exists()


@needs_unlinking
def test_another_file_under_the_same_name_is_not_written_to(db, tmp_path):
    file = Path(str(db))
    shutil.copy(file.rename(tmp_path / "old"), file)
    with pytest.raises(DamagedDatabaseError, match="was replaced"):
        write(db)


def test_the_trial_write_needs_room_on_the_disk(db):
    write(db)
    with mishaps.full(None), pytest.raises(StorageError, match="not full"):
        write(db)
    write(db)


def test_no_connection_outlasts_a_read_only_spell(db):
    """One would keep all later ones read-only, as they share SQLite's index of the log."""
    with mishaps.read_only(None):
        with db.read() as tx:
            in_use = tx.connection().connection.driver_connection
            with pytest.raises(StorageError, match="read-only"):
                write(db)
        with pytest.raises(StorageError, match="read-only"):
            write(db)
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        in_use.execute("SELECT 1")
