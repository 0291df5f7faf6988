import os
import sqlite3
import stat
from contextlib import closing

import pytest
from sqlalchemy import inspect, text

from hrgr_app.services.indexing import catch_up
from hrgr_app.services.reading import open_case, save_report, sign_report
from hrgr_app.services.shared_folder import LINK_NAME
from hrgr_app.services.sharing import join, move_to_server
from hrgr_app.services.workspace import Workspace, stored_files_folder
from hrgr_core.errors import FileError
from hrgr_core.nlp.language import load_site_words
from hrgr_core.reports.report import Report
from hrgr_db import transfer
from hrgr_db.errors import DatabaseError, MovedToServerError
from hrgr_db.tables.base import Base
from tests.support.accounts import reader_named
from tests.support.postgresql import connect
from tests.support.released import check_whole, unpack_released
from tests.support.templates import sign_reports


def nobody(reason):
    return None


@pytest.fixture
def old(tmp_path):
    with Workspace(unpack_released(tmp_path / "old")) as opened:
        yield opened


@pytest.fixture
def share(tmp_path):
    (tmp_path / "share").mkdir()
    (tmp_path / "share").chmod(0o770)
    return tmp_path / "share"


def tables_at(url):
    with closing(connect(url)) as database, database.set_up() as tx:
        return inspect(tx.connection()).get_table_names()


def test_everything_arrives_and_a_second_station_goes_on_with_it(old, share, cluster, tmp_path):
    catch_up(old)  # So that the indexes have rows to copy.
    (old.folder / "words.txt").write_text("奇叶", encoding="utf-8")
    moved = move_to_server(old, cluster.empty_database(), share, nobody)
    assert moved.rows.keys() == Base.metadata.tables.keys()
    assert (moved.rows["studies"], moved.rows["signed_reports"]) == (4, 2)
    join(tmp_path / "second", share, None, nobody)
    assert load_site_words(stored_files_folder(tmp_path / "second")) == ("奇叶",)

    with Workspace(tmp_path / "second") as second, Workspace(old.folder) as first:
        check_whole(second)
        assert (second.folder, first.folder) == (share, share)
        assert (second.cache.parent, first.cache.parent) == (tmp_path / "second", old.folder)
        assert sign_reports(second, ["New."]) == [5]
        parked = open_case(second, 3)
        sign_report(second, parked.study, parked.report, reader_named(second, "Second"))
        assert open_case(first, 3).signature.signer == "Second"
    if os.name == "posix":
        modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in share.rglob("*")}
        assert modes == {(True, 0o2770), (False, 0o660)}


def test_the_file_is_kept_and_nothing_can_write_to_it(old, cluster):
    file = old.folder / "hrgr.sqlite"
    with closing(sqlite3.connect(file)) as released:
        released.execute("SELECT * FROM studies").fetchall()
        move_to_server(old, cluster.empty_database(), None, nobody)
        with pytest.raises(sqlite3.Error, match="has moved"):
            released.execute("UPDATE studies SET urgent = 1")
        assert released.execute("SELECT count(*) FROM signed_reports").fetchone() == (2,)
        # Every release refuses to open a revision that it does not know.
        assert released.execute("SELECT * FROM alembic_version").fetchall() == [("moved",)]
    with pytest.raises(MovedToServerError, match="start it again"):
        save_report(old, open_case(old, 4).study, Report(impression="Late."), None)

    (old.folder / LINK_NAME).unlink()  # As a crash just behind the commit would leave it.
    with Workspace(old.folder) as reopened:
        assert reopened.is_shared
        assert not reopened.cache.is_relative_to(reopened.folder)
        check_whole(reopened)


def spoil_a_row(monkeypatch):
    copy = transfer._copy_table

    def spoiling(source, target, table):
        copy(source, target, table)
        if table.name == "working_reports":
            target.execute(text("UPDATE working_reports SET impression = 'Half done'"))

    monkeypatch.setattr(transfer, "_copy_table", spoiling)
    return "working_reports did not arrive unchanged"


def fail_the_last_commit(monkeypatch):
    seal = transfer.mark_moved

    def sealing(source, destination):
        source.execute(text("PRAGMA defer_foreign_keys = ON"))
        source.execute(text("CREATE TABLE orphans (study REFERENCES studies (id))"))
        source.execute(text("INSERT INTO orphans VALUES (99)"))
        seal(source, destination)

    monkeypatch.setattr(transfer, "mark_moved", sealing)
    return "FOREIGN KEY"


@pytest.mark.parametrize("mishap", [spoil_a_row, fail_the_last_commit])
def test_a_move_that_fails_leaves_nothing_and_can_be_made_again(old, share, cluster, mishap):
    url = cluster.empty_database()
    with pytest.MonkeyPatch.context() as patch:
        message = mishap(patch)
        with pytest.raises((DatabaseError, FileError), match=message):
            move_to_server(old, url, share, nobody)
    assert (tables_at(url), list(share.iterdir())) == ([], [])
    with Workspace(old.folder) as reopened:
        assert not reopened.is_shared
        reader_named(reopened, "Still here")
    assert move_to_server(old, url, share, nobody).rows["users"] == 2


def test_a_target_that_is_in_use_or_cannot_hold_chinese_is_refused(old, share, cluster):
    used = cluster.migrated_database()
    with pytest.raises(DatabaseError, match="is not empty"):
        move_to_server(old, used, share, nobody)
    assert "studies" in tables_at(used)
    latin = cluster.empty_database(options="ENCODING LATIN1 TEMPLATE template0")
    with pytest.raises(DatabaseError, match="UTF8"):
        move_to_server(old, latin, share, nobody)
    (share / "images").mkdir()
    with pytest.raises(FileError, match="holds a workspace already"):
        move_to_server(old, cluster.empty_database(), share, nobody)
    assert (share / "images").is_dir()


def test_a_station_never_works_on_the_wrong_database_or_without_its_folder(
    old, share, cluster, tmp_path
):
    cluster.share(share)
    station = tmp_path / "station"
    with pytest.raises(FileError, match="would hide the studies"):
        join(old.folder, share, None, nobody)
    with pytest.raises(DatabaseError, match="another workspace"):
        join(station, share, cluster.migrated_database(), nobody)
    with pytest.raises(DatabaseError, match="holds no workspace"):
        join(station, share, cluster.empty_database(), nobody)
    join(station, share, None, nobody)
    share.rename(tmp_path / "unplugged")
    with pytest.raises(FileError, match="check that it is connected"):
        Workspace(station)
    assert not share.exists()
