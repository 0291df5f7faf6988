import subprocess
import sys
from dataclasses import replace
from datetime import timedelta

import pytest

from hrgr_app.services import leases
from hrgr_app.services.history import HistoryEventKind, report_history
from hrgr_app.services.reading import open_case, save_report, sign_report
from hrgr_app.services.settings import Setting
from hrgr_app.services.stations import station_setting, store_station_setting
from hrgr_app.services.users import only_reader
from hrgr_app.services.worklist import change_token, next_unread, worklist_page
from hrgr_core.reports.report import Report
from hrgr_db import studies
from hrgr_db.errors import StaleReportError
from hrgr_db.records import Exam, Identity, StudyKind
from hrgr_db.worklist import WorklistQuery
from tests.support.accounts import reader_named

pytestmark = pytest.mark.both_databases
ANN, BO = (replace(leases.new_holder(), reader=name) for name in ("Ann", "Bo"))


@pytest.fixture(autouse=True)
def _three_studies(workspace):
    with workspace.db.write() as tx:
        for number in range(3):
            studies.add_study(
                tx, studies.add_patient(tx, Identity()), Exam(f"1.{number}", StudyKind.DICOM)
            )


def holders(workspace):
    entries = worklist_page(workspace, WorklistQuery(), 0, 10).entries
    return {entry.study.id: entry.lease.holder for entry in entries if entry.lease}


def test_the_first_to_open_a_study_has_it_until_they_leave(workspace):
    before = change_token(workspace)
    lease = leases.acquire_lease(workspace, 1, ANN)
    held = change_token(workspace)
    assert (
        leases.acquire_lease(workspace, 1, BO) == leases.acquire_lease(workspace, 1, ANN) == lease
    )
    assert before != held == change_token(workspace)  # A renewal is no news.
    assert (next_unread(workspace), next_unread(workspace, 0, ANN.token)) == (2, 1)
    leases.acquire_lease(workspace, 2, ANN)
    assert holders(workspace) == {2: ANN}
    leases.release_lease(workspace, ANN)
    assert holders(workspace) == {}


def test_a_lease_that_is_not_renewed_runs_out(workspace, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("hrgr_db.leases.DURATION", timedelta(0))
        leases.acquire_lease(workspace, 1, ANN)
    assert (holders(workspace), next_unread(workspace)) == ({}, 1)
    assert leases.acquire_lease(workspace, 1, BO).holder == BO


def test_a_station_clears_the_leases_of_its_own_crashed_windows(workspace):
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as ended:
        pass
    elsewhere = replace(leases.new_holder(), station="Another room", process=ended.pid)
    for study_id, holder in enumerate((replace(ANN, process=ended.pid), BO, elsewhere), 1):
        leases.acquire_lease(workspace, study_id, holder)
    leases.release_crashed(workspace, ANN.station)
    assert holders(workspace) == {2: BO, 3: elsewhere}


def test_a_take_over_keeps_the_text_and_stops_the_other_from_signing(workspace):
    ann, bo = (reader_named(workspace, name) for name in ("Ann", "Bo"))
    leases.acquire_lease(workspace, 1, ANN)
    save_report(workspace, open_case(workspace, 1).study, Report(impression="Ann's."), ann)
    anns, bos = open_case(workspace, 1), leases.take_over(workspace, 1, BO, bo)
    assert (bos.report, bos.lease.holder) == (anns.report, BO)
    with pytest.raises(StaleReportError):
        sign_report(workspace, anns.study, anns.report, ann)
    sign_report(workspace, bos.study, Report(impression="Bo's."), bo)
    assert [(e.kind, e.who, e.parts["impression"]) for e in report_history(workspace, 1)] == [
        (HistoryEventKind.DISPLACED, "Ann", "Ann's."),
        (HistoryEventKind.SIGNED, "Bo", "Bo's."),
    ]
    assert (leases.acquire_lease(workspace, 1, ANN), holders(workspace)) == (None, {})


def test_a_station_has_its_own_settings_and_takes_no_other_stations_reader(workspace, monkeypatch):
    port = Setting("port", 104)
    store_station_setting(workspace, port, 11112)
    ann = reader_named(workspace, "Ann")
    assert (station_setting(workspace, port), only_reader(workspace)) == (11112, ann)
    monkeypatch.setenv("HRGR_STATION", "Another room")
    assert station_setting(workspace, port) == 104
    assert only_reader(workspace) == (None if workspace.is_shared else ann)
