import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from hrgr_app.services.backup import back_up, back_up_if_due, copy_workspace
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.leases import acquire_lease, new_holder
from hrgr_app.services.reading import open_case, save_report
from hrgr_app.services.restore import restore_workspace
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.reports.report import Report
from hrgr_db import backup_inspection, backups
from hrgr_db.backup_catalogue import BackupKind, backup_at, list_backups, prune_backups
from tests.support.integrity import contents, corrupt_table, run_sql, signed_texts
from tests.support.pacs import add_addendum, film, signed_study

NOON = datetime(2031, 6, 18, 12).astimezone()  # A Wednesday.


def names(folder):
    return sorted(each.name for each in folder.iterdir() if each.name != ".lock")


def test_a_backup_is_one_private_file_with_what_is_still_in_the_log(opened, tmp_path):
    signed_study(opened, tmp_path, 3)
    backup = back_up(opened)
    assert len(signed_texts(shutil.copy(backup.file, tmp_path))) == 3
    assert names(backup.file.parent) == [backup.file.name]
    if sys.platform != "win32":
        assert [p.stat().st_mode & 0o777 for p in (backup.file, backup.file.parent)] == [
            0o600,
            0o700,
        ]


def test_signing_goes_on_during_a_backup_which_holds_one_moment(opened, tmp_path, monkeypatch):
    monkeypatch.setattr(backups, "_PAGES_AT_ONCE", 30)
    later = [3, 4]

    def sign_between_steps():
        if later:
            signed_study(opened, tmp_path, later.pop())
        return False

    assert len(signed_texts(back_up(opened, sign_between_steps).file)) == 2
    assert len(signed_texts(opened.folder / "hrgr.sqlite")) == 4


@pytest.mark.both_databases
def test_one_is_due_only_after_a_change_and_a_while(workspace, tmp_path):
    def due(days, minutes=0):
        return bool(back_up_if_due(workspace, now=NOON + timedelta(days, minutes=minutes)))

    assert not due(0)
    import_paths(workspace, [film(tmp_path)])
    assert due(0)
    acquire_lease(workspace, 1, new_holder())
    assert not due(1)
    for day, text in enumerate(("First.", "Other."), 1):
        save_report(workspace, open_case(workspace, 1).study, Report(impression=text), None)
        assert not due(day - 1, 29)
        assert due(day)
    assert due(-400), "A clock that was set back must not stop the backups."


@pytest.mark.parametrize(
    "change",
    ["UPDATE images SET view = 'lateral' WHERE id = 1", "DELETE FROM settings WHERE name = 'old'"],
)
def test_a_change_of_an_old_row_makes_one_due(opened, file, monkeypatch, change):
    monkeypatch.setattr(backup_inspection, "_NEWEST_ROWS", 1)
    run_sql(file, "INSERT INTO settings (name, value) VALUES ('old', '1'), ('new', '2')")
    assert back_up_if_due(opened, now=NOON)
    run_sql(file, change)
    assert back_up_if_due(opened, now=NOON + timedelta(hours=1))


def test_a_damaged_backup_is_followed_by_another(opened):
    back_up_if_due(opened, now=NOON).file.write_bytes(b"spoilt")
    assert back_up_if_due(opened, now=NOON + timedelta(hours=1))


def test_two_windows_make_one_backup_between_them(opened):
    with Workspace(opened.folder) as second, ThreadPoolExecutor(2) as threads:
        made = list(threads.map(back_up_if_due, (opened, second)))
    assert list_backups(opened.folder / "backups") == list(filter(None, made))
    assert made.count(None) == 1


def test_thinning_keeps_the_newest_and_the_last_of_days_weeks_and_months(tmp_path):
    long_ago = NOON - timedelta(days=900)
    others = [
        backup_at(tmp_path, long_ago, kind).file
        for kind in BackupKind
        if kind is not BackupKind.AUTOMATIC
    ]
    for file in (*others, own := tmp_path / "hrgr-my-own.sqlite"):
        file.touch()
    for days in range(400, -1, -1):
        for hours in (3, 2, 1, 0) if days < 3 else (0,):
            backup = backup_at(tmp_path, NOON - timedelta(days, hours=hours), BackupKind.AUTOMATIC)
            backup.file.touch()
            prune_backups(backup)
    kept = [each.local_time for each in list_backups(tmp_path) if each.kind is BackupKind.AUTOMATIC]
    newest = [f"2031-06-18 {hour:02}:00" for hour in (12, 11, 10, 9)]
    newest += ["2031-06-17 12:00", "2031-06-17 11:00"]
    assert kept[:6] == newest
    assert [time[2:10] for time in kept[6:]] == [
        *("31-06-16", "31-06-15", "31-06-14", "31-06-13", "31-06-12", "31-06-08", "31-06-01"),
        *("31-05-31", "31-04-30", "31-03-31", "31-02-28", "31-01-31", "30-12-31", "30-11-30"),
        *("30-10-31", "30-09-30", "30-08-31", "30-07-31"),
    ]
    assert all(file.exists() for file in (*others, own))


def test_backups_from_a_wrong_clock_do_not_push_out_a_new_one(opened):
    first = back_up(opened)
    for month in range(20):
        backup_at(
            first.file.parent, datetime.now(UTC) + timedelta(31 * month + 1), BackupKind.MANUAL
        ).file.touch()
    assert back_up(opened).file.exists()
    assert first.file.exists()


def test_a_nearly_full_disk_is_not_filled(opened, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=200 * 2**20))
    with pytest.raises(FileError, match="nearly full, with 200 MB free where 257 MB are needed"):
        back_up(opened)
    assert names(opened.folder / "backups") == []


def test_a_damaged_database_is_not_backed_up_and_the_good_backup_is_named(folder, file):
    with Workspace(folder) as workspace:
        good = back_up(workspace)
    corrupt_table(file, "signed_reports")
    with Workspace(folder) as workspace, pytest.raises(FileError, match="damaged") as error:
        back_up(workspace)
    assert f'hrgr restore "{good.file}"' in str(error.value)
    assert names(folder / "backups") == [good.file.name]


def test_a_backup_that_is_given_up_or_killed_leaves_nothing_for_long(opened):
    with pytest.raises(backups.BackupCancelledError):
        back_up(opened, lambda: True)
    assert names(opened.folder / "backups") == []
    (opened.folder / "backups" / ".partial.sqlite").write_bytes(b"half")
    made = back_up(opened)
    assert names(opened.folder / "backups") == [made.file.name]


def test_a_second_copy_adds_what_is_new_and_mends_what_is_cut_short(opened, tmp_path):
    first = copy_workspace(opened, tmp_path / "copy")
    assert (first.folder, first.new_files) == (tmp_path / "copy", 2)
    assert copy_workspace(opened, first.folder).new_files == 0
    signed_study(opened, tmp_path, 3)
    add_addendum(opened, 1, "More.")
    next(first.folder.glob("images/*/*")).write_bytes(b"cut")
    third = copy_workspace(opened, first.folder)
    assert third.new_files == 2
    assert sorted(contents(first.folder / "images").values()) == sorted(
        contents(opened.images).values()
    )
    assert run_sql(third.backup.file, "SELECT text FROM addenda") == [("More.",)]


def test_a_changed_image_never_replaces_its_sound_copy(opened, tmp_path):
    copy = copy_workspace(opened, tmp_path / "copy").folder
    before = contents(copy / "images")
    (image := next(opened.images.glob("??/*"))).write_bytes(b"changed")
    assert copy_workspace(opened, copy).missing == []
    assert contents(copy / "images") == before
    lacking = copy_workspace(opened, tmp_path / "another").missing
    assert lacking == [image.relative_to(opened.folder).as_posix()]


def test_a_copy_that_is_cut_short_holds_no_backup_without_its_images(opened, tmp_path):
    copy = tmp_path / "copy"
    with pytest.raises(backups.BackupCancelledError):
        copy_workspace(opened, copy, is_cancelled=lambda: any(copy.glob("images/*/*")))
    assert list_backups(copy / "backups") == []
    finished = copy_workspace(opened, copy)
    assert (finished.new_files, names(copy / "backups")) == (1, [finished.backup.file.name])


def test_a_copy_that_has_become_a_workspace_takes_no_more_backups(opened, tmp_path):
    copy = copy_workspace(opened, tmp_path / "copy").folder
    restore_workspace(None, copy)
    with pytest.raises(FileError, match="holds a workspace"):
        copy_workspace(opened, copy)


def test_a_copy_keeps_to_a_folder_of_its_own(opened, workspace, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    (disk / "holiday.jpg").touch()
    assert copy_workspace(opened, disk).folder == disk / "hrgr-backup"
    signed_study(workspace, tmp_path)
    for place, cause in {
        disk: "not this workspace's copy",
        disk / "holiday.jpg": "this is a file",
        workspace.folder / "backups": "inside the workspace",
    }.items():
        with pytest.raises(FileError, match=cause):
            copy_workspace(workspace, place)
