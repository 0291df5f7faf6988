import stat
from contextlib import closing

import pytest
from sqlalchemy import text

from hrgr_app.services.backup import back_up, copy_workspace
from hrgr_app.services.restore import restore_workspace
from hrgr_app.services.shared_folder import Link, write_link
from hrgr_app.services.sharing import move_to_server
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_db import migrations, users
from hrgr_db.backup_catalogue import BackupKind, list_backups
from tests.support.corrections import move
from tests.support.integrity import integrity_problems, run_sql
from tests.support.postgresql import connect
from tests.support.released import check_whole, unpack_released


def test_a_servers_workspace_is_restored_as_the_refusal_advises(cluster, tmp_path):
    with Workspace(unpack_released(tmp_path / "first")) as local:
        move_to_server(local, cluster.empty_database(), None, lambda _: None)
    with Workspace(local.folder) as shared:
        copy = copy_workspace(shared, tmp_path / "copy").folder
        backup = back_up(shared).file
    with pytest.raises(FileError, match=r"restore into a new folder.*hrgr stations move"):
        restore_workspace(backup, shared.folder)
    with Workspace(restore_workspace(copy, tmp_path / "second").folder) as restored:
        check_whole(restored)
        move_to_server(restored, cluster.empty_database(), None, lambda _: None)
    with Workspace(restored.folder) as again:
        check_whole(again)
        assert integrity_problems(again.folder) == []
        with again.db.write() as tx:
            tx.execute(text("ALTER TABLE addenda DISABLE TRIGGER addenda_guard"))
    (fault,) = integrity_problems(again.folder)
    assert "addenda has lost a trigger" in fault


def test_a_server_is_backed_up_before_it_is_migrated_or_is_not_migrated(cluster, tmp_path):
    url, link = cluster.empty_database(), "0123"
    write_link(tmp_path, Link(link, url).encode())
    with closing(connect(url)) as server:
        with server.set_up() as tx:
            migrations.upgrade_if_known(tx.connection(), "0009")
            users.store_settings(tx, None, {"workspace_id": link})
        (tmp_path / "backups").write_text("In the folder's way.")
        with pytest.raises(FileError, match="is unchanged"):
            Workspace(tmp_path)
        with server.set_up() as tx:
            assert migrations.revision(tx.connection()) == "0009"
    (tmp_path / "backups").unlink()
    Workspace(tmp_path).close()
    (backup,) = list_backups(tmp_path / "backups")
    held = run_sql(backup.file, "SELECT version_num, name FROM alembic_version, settings")
    assert (backup.kind, held) == (BackupKind.BEFORE_UPDATE, [("0009", "workspace_id")])


def test_a_move_on_a_server_outlasts_it_and_the_journal_is_the_groups(cluster, tmp_path):
    with Workspace(unpack_released(tmp_path / "first")) as local:
        local.folder.chmod(0o770)
        move(local, 1)
        move_to_server(local, cluster.empty_database(), None, lambda _: None)
    with Workspace(local.folder) as shared:
        backup = back_up(shared).file
        move(shared, 2)
    journal = shared.folder / "corrections"
    assert all(each.stat().st_mode & stat.S_IWGRP for each in (journal, *journal.iterdir()))
    assert restore_workspace(backup, tmp_path / "second").corrected == ["1.2.2"]
    assert integrity_problems(tmp_path / "second") == []
