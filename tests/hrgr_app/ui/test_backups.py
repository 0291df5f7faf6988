from threading import Event

import pytest

from hrgr_app.jobs import backups as backup_job
from hrgr_app.ui.backups import BackupDialog
from hrgr_db import backups, sqlite_files
from hrgr_db.backup_catalogue import BackupKind, list_backups
from tests.support.integrity import signed_texts
from tests.support.pacs import opened
from tests.support.window import PATIENCE_MS


def test_the_window_backs_up_by_itself_and_says_when_it_cannot(
    add_study, open_gui, workspace, monkeypatch, tmp_path
):
    add_study(1)
    (folder := workspace.folder / "backups").write_text("In the folder's way.")
    monkeypatch.setattr(backup_job, "_FIRST_CHECK_MS", 0)
    monkeypatch.setattr(backup_job, "_AFTER_FAILURE_MS", 50)
    gui = open_gui()

    def is_told():
        return any("The backup failed" in each.text for each in gui.window.notices.notices())

    gui.wait(is_told)
    folder.unlink()
    gui.wait(lambda: not is_told())
    (first,) = list_backups(folder)
    assert first.kind is BackupKind.AUTOMATIC

    dialog = opened(gui, BackupDialog, "backups")
    assert dialog.last.text() == f"Last backup: {first.local_time}"
    dialog.now_button.click()
    assert not dialog.copy_button.isEnabled()
    gui.wait(dialog.now_button.isEnabled)
    assert (list_backups(folder)[0].kind, "verified" in dialog.outcome.text()) == (
        BackupKind.MANUAL,
        True,
    )
    gui.window.jobs.backups.copy_to(tmp_path / "copy")
    gui.wait(lambda: str(tmp_path / "copy") in dialog.outcome.text())
    assert gui.window.status.message.text() == "The backup has finished."
    assert len(list(tmp_path.glob("copy/images/*/*"))) == 1


@pytest.mark.parametrize(
    "step", [(backups, "raise_if_cancelled"), (sqlite_files, "passes_integrity_check")]
)
def test_signing_does_not_wait_for_an_automatic_backup(gui, workspace, monkeypatch, step):
    """The backup is kept between two batches of pages, or in its verification."""
    has_begun, is_signed, go_on = Event(), Event(), getattr(*step)

    def linger(argument):
        has_begun.set()
        is_signed.wait(PATIENCE_MS / 500)  # Longer than the signature is waited for.
        return go_on(argument)

    monkeypatch.setattr(backups, "_PAGES_AT_ONCE", 5)
    monkeypatch.setattr(*step, linger)
    job = gui.window.jobs.backups
    with gui.qtbot.waitSignal(job.finished, timeout=PATIENCE_MS) as finished:
        job.back_up_if_due()
        try:
            gui.wait(has_begun.is_set)
            gui.sign()
            assert list_backups(workspace.folder / "backups") == []
        finally:
            is_signed.set()
    (made,) = finished.args
    assert (made.kind, signed_texts(made.file)) == (BackupKind.AUTOMATIC, [])
    assert len(signed_texts(workspace.folder / "hrgr.sqlite")) == 1


def test_quitting_does_not_wait_for_another_programs_backup(
    qapp, add_study, workspace, monkeypatch
):
    add_study(1)
    is_waiting, go_on = Event(), backups.raise_if_cancelled
    monkeypatch.setattr(backups, "raise_if_cancelled", lambda stop: (is_waiting.set(), go_on(stop)))
    job = backup_job.Backups(workspace)
    with backups.lock_folder(workspace.folder / "backups"):
        job.back_up()
        assert is_waiting.wait(60)
        job.close()
    assert list_backups(workspace.folder / "backups") == []
    assert not (workspace.folder / "logs").exists()
