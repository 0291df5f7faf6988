import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from hrgr_app.services.backup import back_up, copy_workspace
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.leases import acquire_lease, current_leases, new_holder
from hrgr_app.services.pacs.nodes import save_remote_node
from hrgr_app.services.pacs.outbox import has_due_entry, outbox_entries, retry_entries
from hrgr_app.services.restore import restore_workspace
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.interop.network.nodes import NodeKind, RemoteNode
from hrgr_db import audit, sqlite_files
from hrgr_db.audit import AuditAction
from tests.support.corrections import move
from tests.support.integrity import (
    contents,
    corrupt_table,
    integrity_problems,
    run_sql,
    signed_texts,
)
from tests.support.pacs import add_addendum, film, signed_study, states
from tests.support.ports import free_port


@pytest.fixture
def backup(folder, tmp_path):
    """Of two reports. A third, and an addendum, were signed after it."""
    with Workspace(folder) as workspace:
        made = back_up(workspace).file
        signed_study(workspace, tmp_path, 3)
        add_addendum(workspace, 1, "Later.")
    return made


@pytest.fixture
def crashed(folder, backup, tmp_path):
    """A copy whose fourth report is only in the write-ahead log."""
    with Workspace(folder) as workspace:
        signed_study(workspace, tmp_path, 4)
        return shutil.copytree(folder, tmp_path / "crashed", ignore=lambda *_: ["hrgr.sqlite-shm"])


def test_what_was_signed_since_is_set_aside_and_the_restore_can_be_undone(folder, file, backup):
    done = restore_workspace(None, folder)
    assert (done.backup, done.signed_reports, len(signed_texts(file))) == (backup, 2, 2)
    assert (done.later_work.signed, done.later_work.addenda) == (["1.2.3"], ["1.2.1"])
    assert integrity_problems(folder) == []
    assert restore_workspace(None, folder).backup == backup
    undone = restore_workspace(done.set_aside, folder)
    assert (undone.later_work.signed, len(signed_texts(file)), integrity_problems(folder)) == (
        [],
        3,
        [],
    )
    with Workspace(folder) as workspace, workspace.db.read() as tx:
        assert audit.list_entries(tx)[-1].act is AuditAction.RESTORED


def test_a_crashs_log_is_set_aside_and_not_replayed_into_the_backup(crashed):
    done = restore_workspace(None, crashed)
    assert (len(signed_texts(done.set_aside)), done.later_work.signed) == (4, ["1.2.3", "1.2.4"])
    assert (len(signed_texts(crashed / "hrgr.sqlite")), integrity_problems(crashed)) == (2, [])


def test_a_plain_copy_of_a_folder_is_restored_with_its_log(crashed, tmp_path):
    assert restore_workspace(crashed, tmp_path / "new").signed_reports == 4
    assert integrity_problems(tmp_path / "new") == []


def test_the_log_of_an_emptied_database_is_kept(crashed):
    log = (crashed / "hrgr.sqlite-wal").read_bytes()
    (crashed / "hrgr.sqlite").write_bytes(b"")
    assert len(integrity_problems(crashed)) == 1
    assert (restore_workspace(None, crashed).set_aside / "hrgr.sqlite-wal").read_bytes() == log


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file.write_bytes(b"not a database" * 999),
        lambda file: os.truncate(file, file.stat().st_size // 2),
        lambda file: corrupt_table(file, "signed_reports"),
        lambda file: corrupt_table(file, "alembic_version"),
        lambda file: file.write_bytes(file.read_bytes().replace(b"NOT NULL", b"NOT \xffULL")),
        lambda file: file.write_bytes(file.read_bytes().replace(b"tokenize", b"uokenize")),
    ],
)
def test_a_damaged_database_is_replaced_and_kept_byte_for_byte(folder, file, backup, damage):
    damage(file)
    damaged = file.read_bytes()
    (fault,) = integrity_problems(folder)
    assert f'hrgr restore "{backup}"' in fault
    assert (restore_workspace(backup, folder).set_aside / file.name).read_bytes() == damaged
    assert (len(signed_texts(file)), integrity_problems(folder)) == (2, [])


def test_a_spoilt_byte_in_the_schema_is_told_as_damage(folder, file):
    file.write_bytes(file.read_bytes().replace(b"NOT NULL", b"NOT \xffULL"))
    with pytest.raises(FileError, match=r"is damaged.*hrgr restore"):
        Workspace(folder)


def test_a_deleted_database_is_not_silently_begun_again(folder, file, backup):
    file.unlink()
    with pytest.raises(FileError, match=r"missing or empty.*hrgr restore"):
        Workspace(folder)
    assert restore_workspace(Path(backup.name), folder).set_aside is None
    assert integrity_problems(folder) == []


def test_a_new_workspace_gets_the_images_from_beside_the_backup(folder, backup, tmp_path):
    assert restore_workspace(backup, tmp_path / "new").missing == []
    assert integrity_problems(tmp_path / "new") == []
    alone = Path(shutil.copy(backup, tmp_path / "renamed.db"))
    done = restore_workspace(alone, tmp_path / "bare")
    assert (done.signed_reports, len(done.missing)) == (2, 2)


def test_a_complete_copy_mends_a_changed_image_and_keeps_newer_words(folder, tmp_path):
    (folder / "words.txt").write_text("old")
    with Workspace(folder) as workspace:
        copy = copy_workspace(workspace, tmp_path / "copy").folder
    (folder / "words.txt").write_text("newer")
    image = next(folder.glob("images/??/*"))
    before = image.stat()
    image.write_bytes(bytes(before.st_size))
    os.utime(image, ns=(before.st_atime_ns, before.st_mtime_ns))
    restore_workspace(copy, folder)
    assert (integrity_problems(folder), (folder / "words.txt").read_text()) == ([], "newer")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda backup: backup.write_bytes(b""), "not a backup, or it is damaged"),
        (lambda backup: backup.write_text("A letter." * 99), "not a backup, or it is damaged"),
        (lambda backup: corrupt_table(backup, "studies"), "not a backup, or it is damaged"),
        (lambda backup: run_sql(backup, "DROP TABLE alembic_version"), "not a backup of a"),
        (lambda b: run_sql(b, "UPDATE alembic_version SET version_num = '9999'"), "newer version"),
        (Path.unlink, "no such file"),
    ],
)
def test_a_bad_backup_changes_nothing(folder, backup, spoil, cause, tmp_path):
    spoil(backup)
    before = contents(folder)
    for target in (folder, tmp_path / "new"):
        with pytest.raises(FileError, match=cause):
            restore_workspace(backup, target)
    assert contents(folder) == before
    assert not (tmp_path / "new").exists()


def test_a_backup_names_no_file_outside_the_workspace(backup, folder, tmp_path):
    (folder.parent / "note.txt").write_text("Not an image.")
    run_sql(backup, "UPDATE images SET path = 'images/../../note.txt' WHERE id = 1")
    (tmp_path / "deep").mkdir()
    assert restore_workspace(backup, tmp_path / "deep" / "new").missing == ["images/../../note.txt"]
    assert not (tmp_path / "deep" / "note.txt").exists()


def test_it_is_refused_while_the_workspace_is_open(folder, file, backup, monkeypatch):
    monkeypatch.setattr(sqlite_files, "EXCLUSIVE_WAIT_SECONDS", 0)
    with Workspace(folder), pytest.raises(FileError, match="is open"):
        restore_workspace(backup, folder)
    with closing(sqlite3.connect(file)) as earlier_release:
        earlier_release.execute("SELECT * FROM studies").fetchall()
        with pytest.raises(FileError, match="is open"):
            restore_workspace(backup, folder)
    assert len(signed_texts(file)) == 3


def test_the_workspace_does_not_open_during_it(folder, file, monkeypatch):
    monkeypatch.setattr(sqlite_files, "WAIT_SECONDS", 0)
    with sqlite_files.lock_exclusive(file), pytest.raises(FileError, match="being restored"):
        Workspace(folder)


def test_stopping_before_any_change_of_a_name_leaves_the_old_database_or_the_new(
    crashed, tmp_path, monkeypatch
):
    """The folder is copied at each such moment, as a kill would leave it."""
    moments = []

    def noting(change):
        def note(path, *arguments, **options):
            if path.exists():
                moments.append(shutil.copytree(crashed, tmp_path / f"moment-{len(moments)}"))
            return change(path, *arguments, **options)

        return note

    with monkeypatch.context() as patch:
        for name in ("replace", "unlink"):
            patch.setattr(Path, name, noting(getattr(Path, name)))
        restore_workspace(None, crashed)
    assert len(moments) >= 2
    for left in moments:
        assert (integrity_problems(left), len(signed_texts(left / "hrgr.sqlite"))) == ([], 4)
        assert restore_workspace(None, left).signed_reports == 2
        assert not list(left.glob(".restoring*"))


def test_nothing_is_sent_twice_or_held_open_by_a_restore(folder, tmp_path):
    ris = RemoteNode(
        name="RIS", kind=NodeKind.RIS, host="127.0.0.1", port=free_port(), takes_reports=True
    )
    with Workspace(folder) as workspace:
        save_remote_node(workspace, ris)
        signed_study(workspace, tmp_path, 3)
        import_paths(workspace, [film(tmp_path, 4)])
        acquire_lease(workspace, 4, new_holder())
        back_up(workspace)
    assert restore_workspace(None, folder).stopped_deliveries == 1
    with Workspace(folder) as workspace:
        (entry,) = outbox_entries(workspace)
        assert "may have been sent" in entry.failure
        assert (has_due_entry(workspace), current_leases(workspace)) == (False, {})
        retry_entries(workspace, [entry.id])
        assert has_due_entry(workspace)
        assert not outbox_entries(workspace)[0].is_released


def test_a_report_whose_study_was_moved_since_is_not_sent_by_a_mere_retry(folder, tmp_path):
    ris = RemoteNode(
        name="RIS", kind=NodeKind.RIS, host="127.0.0.1", port=free_port(), takes_reports=True
    )
    with Workspace(folder) as workspace:
        save_remote_node(workspace, ris)
        moved, _ = (signed_study(workspace, tmp_path, study) for study in (3, 4))
        back_up(workspace)
        move(workspace, moved)
    assert restore_workspace(None, folder).stopped_deliveries == 2
    with Workspace(folder) as workspace:
        retry_entries(workspace, [entry.id for entry in outbox_entries(workspace)])
        assert states(workspace) == ["held", "waiting"]
        assert "was moved to another patient" in outbox_entries(workspace)[0].failure
