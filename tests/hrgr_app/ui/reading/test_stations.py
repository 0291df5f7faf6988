"""Two windows on one database."""

import pytest
from PySide6.QtCore import QDeadlineTimer, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from hrgr_app.services.history import HistoryEventKind, report_history
from hrgr_app.services.leases import current_leases
from hrgr_app.services.models import register_model
from hrgr_app.services.reading import open_case, save_report
from hrgr_app.services.sharing import join
from hrgr_app.services.templates import make_change, open_library
from hrgr_app.ui.editor.history import HistoryDialog
from hrgr_app.ui.reading import autosave
from hrgr_app.ui.shell.application import open_workspace
from hrgr_core.model.model_files import unpack
from hrgr_core.templates.editing import add_wordings
from hrgr_db import models
from hrgr_db.errors import CommitInDoubtError, DatabaseUnreachableError
from hrgr_db.models import ModelRecord
from hrgr_db.records import ModelOrigin
from hrgr_resources import STARTER_MODEL
from tests.support.window import PATIENCE_MS

pytestmark = pytest.mark.only_on("postgresql")


@pytest.fixture
def station(open_gui, monkeypatch):
    def open_(room, reader):
        monkeypatch.setenv("HRGR_STATION", room)
        monkeypatch.setenv("LOGNAME", reader)
        gui = open_gui(reader=reader)
        gui.wait_for_draft()
        return gui

    return open_


@pytest.fixture
def ann(add_study, station):
    add_study(1)
    add_study(2)
    return station("Room 1", "Ann")


def row(gui, number):
    model = gui.window.worklist.model
    return model.data(model.index(number)) or ""


def is_saved(gui):
    return gui.panel.save_status.text() == "Saved"


def test_a_study_is_watched_taken_over_and_signed_with_nobodys_text_lost(ann, station, workspace):
    bo = station("Room 2", "Bo")
    assert bo.session.case.study.id == 2
    bo.wait(lambda: "Ann at Room 1" in row(bo, 0))
    bo.session.open(1)
    bo.wait(lambda: "Ann at Room 1" in bo.notices())
    assert bo.form.findings.isReadOnly()
    assert not bo.panel.sign_button.isEnabled()
    ann.type(" Saved.")
    bo.wait(lambda: bo.findings.endswith("Saved."))

    ann.type(" Unsaved.")
    ann.session.autosave._timer.stop()  # So that the take-over falls before the next save.
    bo.panel.notices.notices()[0].on_click()
    bo.wait(lambda: bo.session.is_editable)
    ann.session.autosave.flush(lambda _: None)
    ann.type("!")  # While the refusal is on its way.
    ann.wait(lambda: "kept in the report's history" in ann.notices())
    ann.wait(lambda: "Bo at Room 2" in ann.notices())
    assert (ann.findings.endswith("Unsaved.!"), ann.form.findings.isReadOnly()) == (True, True)
    kept = [e for e in report_history(workspace, 1) if e.kind is HistoryEventKind.DISPLACED]
    assert [(e.who, e.parts["findings"]) for e in kept] == [
        ("Ann", bo.findings),
        ("Ann", ann.findings),
    ]

    bo.wait(lambda: "Ann had typed more" in bo.notices())
    bo.panel.notices.notices()[0].on_click()
    bo.wait(lambda: bo.window.findChild(HistoryDialog))
    bo.window.findChild(HistoryDialog).close()
    assert bo.notices() == ""

    ann.panel.notices.notices()[0].on_click()
    bo.activate()
    bo.form.findings.setFocus()
    bo.sign()
    ann.wait(lambda: "Signed by Bo" in ann.panel.signature.text())
    assert ann.findings == open_case(workspace, 1).report.findings.text


def test_a_study_that_is_left_passes_to_whoever_waits_for_it(ann, station, workspace, add_study):
    bo = station("Room 2", "Bo")
    bo.session.open(1)
    bo.wait(lambda: bo.session.lease.elsewhere)
    ann.close()
    bo.wait(lambda: bo.session.is_editable and "Study 1" in bo.findings)
    bo.wait(lambda: [each.holder.reader for each in current_leases(workspace).values()] == ["Bo"])

    bo.session.lease._attended = QDeadlineTimer(0)
    bo.session.lease.renew()
    bo.wait(lambda: not current_leases(workspace))
    bo.type(" Back.")
    bo.wait(lambda: 1 in current_leases(workspace))

    add_study(3)
    seen = open_library(workspace).library
    make_change(workspace, seen, add_wordings(seen, "lungs-clear", ["All clear."]), "Cy")
    bo.wait(lambda: "Number3" in row(bo, 2))
    bo.wait(lambda: "All clear." in bo.window.templates.library.get("lungs-clear").variants)


def test_text_that_was_left_unattended_outlasts_the_next_reader(ann, station, workspace):
    ann.type(" Nodule.")
    ann.wait(lambda: is_saved(ann))
    anns = ann.findings
    ann.session.lease._attended = QDeadlineTimer(0)
    ann.session.lease.renew()
    ann.wait(lambda: not current_leases(workspace))

    bo = station("Room 2", "Bo")
    bo.session.open(1)
    bo.wait(lambda: bo.session.is_editable and bo.findings == anns)
    bo.form.findings.selectAll()
    bo.qtbot.keyClicks(bo.form.findings, "Normal.")
    bo.wait(lambda: bo.session.case.displaced)
    kept = [e for e in report_history(workspace, 1) if e.kind is HistoryEventKind.DISPLACED]
    assert [(e.who, e.parts["findings"]) for e in kept] == [("Ann", anns)]
    assert "typed more" not in bo.notices()


def test_a_model_from_one_stations_run_is_used_by_another(ann, workspace, qtbot):
    workspace.folder.chmod(0o770)
    version = unpack(STARTER_MODEL, candidate := workspace.local / "candidate").version
    register_model(workspace, candidate, ModelRecord(version, ModelOrigin.TUNED))
    assert (workspace.models / version / "model.json").stat().st_mode & 0o060 == 0o060
    changed = qtbot.waitSignal(ann.window.jobs.active_model.changed, timeout=PATIENCE_MS)
    with changed, workspace.db.write() as tx:
        models.activate(tx, version, version, "Bo", is_rollback=False)


def test_text_outlasts_a_server_that_goes_away(ann, cluster, workspace):
    with cluster.away():
        ann.type(" Nodule.")
        ann.session.open(2)
        ann.wait(lambda: ann.window.notices.notices() and "not saved" in ann.notices())
        assert "cannot be reached" in ann.notices()
        ann.wait(lambda: not ann.session.is_busy)
        ann.type(" More.")
    ann.wait(lambda: is_saved(ann) and not ann.notices())
    assert open_case(workspace, 1).report.findings.text.endswith("Nodule. More.")


def test_the_notice_of_an_outage_that_fell_between_two_looks_goes_away(ann):
    def list_studies():
        raise DatabaseUnreachableError("The database cannot be reached.")

    jobs = ann.window.jobs
    with ann.qtbot.waitSignals([jobs.lister.failed, jobs.events.recovered], timeout=20_000):
        jobs.lister.submit(list_studies, lambda _: None)
    assert not ann.notices()


def test_saves_whose_answers_were_lost_are_no_conflict(ann, workspace, monkeypatch):
    then = [save_report]

    def lose_the_answer(*arguments):
        monkeypatch.setattr(autosave, "save_report", then.pop())
        save_report(*arguments)
        raise CommitInDoubtError("The connection broke.")

    then.append(lose_the_answer)
    monkeypatch.setattr(autosave, "save_report", lose_the_answer)
    monkeypatch.setattr(autosave, "_RETRY_MS", 100)
    ann.type(" Nodule.")
    ann.wait(lambda: "The connection broke" in ann.notices())
    ann.type(" More.")
    ann.wait(lambda: is_saved(ann))
    assert open_case(workspace, 1).report.findings.text.endswith("Nodule. More.")


def test_a_station_that_cannot_start_says_why_and_can_try_again(
    theme, workspace, tmp_path, monkeypatch
):
    monkeypatch.setenv("HRGR_DIALOGS", "1")
    join(tmp_path / "station", workspace.folder, None, lambda reason: None)
    unplugged, said = workspace.folder.rename(tmp_path / "unplugged"), []

    def plug_in_and_retry():
        box = QApplication.activeModalWidget()
        said.append(box.text())
        unplugged.rename(workspace.folder)
        box.button(QMessageBox.StandardButton.Retry).click()

    QTimer.singleShot(0, plug_in_and_retry)
    with open_workspace(tmp_path / "station") as opened:
        assert (opened.folder, "is connected" in said[0]) == (workspace.folder, True)
