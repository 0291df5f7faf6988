"""An index that has followed a workspace's life is the same as one that is built anew."""

from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import delete, select

from hrgr_app.services import reading
from hrgr_app.services.accuracy import read_accuracy
from hrgr_app.services.backup import back_up
from hrgr_app.services.corrections import reinstate_study
from hrgr_app.services.findings import FindingForm, add_finding, set_retired
from hrgr_app.services.indexing import INDEXES, backlog, catch_up, catch_up_on_all
from hrgr_app.services.restore import restore_workspace
from hrgr_app.services.sharing import move_to_server
from hrgr_app.services.templates import mine_workspace
from hrgr_app.services.training.findings import list_findings
from hrgr_app.services.workspace import Workspace
from hrgr_core.evaluation.accuracy import Result
from hrgr_core.progress import ignore_progress
from hrgr_core.reports.report import Report
from hrgr_db import indexing, reopenings, report_terms, reports
from hrgr_db.drafts import add_draft
from hrgr_db.tables.indexes import DraftComparisonRow, ReportTermRow
from hrgr_db.tables.labels import LabelRow
from tests.support.accounts import reader_named
from tests.support.accuracy import AIR, BIG_HEART, CLEAR, EFFUSION, saying, sign_over
from tests.support.corrections import move, remove
from tests.support.exporting import Clinic
from tests.support.released import unpack_released

AZYGOS = "There is an azygos lobe."
TABLES = (LabelRow, DraftComparisonRow, ReportTermRow)


def entries(tx):
    columns = ([c for c in each.__table__.c if c.name != "id"] for each in TABLES)
    return [set(map(tuple, tx.execute(select(*own)))) for own in columns]


def checked(workspace):
    """Return the results by study and finding, once every index has proved to be as if new."""
    catch_up_on_all(workspace, ignore_progress)
    with workspace.db.write() as tx:
        followed = entries(tx)
        for table in TABLES:
            tx.execute(delete(table))
        for index in INDEXES:
            indexing.reset(tx, index)
            indexing.catch_up(tx, index)
        assert entries(tx) == followed
        tx.rollback()
    found = read_accuracy(workspace).comparisons
    return {
        (int(study), finding): Result(result).name
        for study, row in zip(found.studies, found.results, strict=True)
        for finding, result in zip(found.findings, row, strict=True)
        if result
    }


def add_studies(workspace, folder, count):
    clinic = Clinic(workspace, folder)
    for number in range(count):
        clinic.add(StudyInstanceUID=f"1.2.{number}", PatientID=f"P{number}")
    return clinic


def test_the_indexes_follow_every_change_a_restore_and_a_move_to_a_server(tmp_path, cluster):
    folder = tmp_path / "site"
    with Workspace(folder) as site:
        clinic = add_studies(site, tmp_path, 5)
        ann = sign_over(site, 1, saying(EFFUSION), EFFUSION)
        sign_over(site, 2, saying(CLEAR), f"{CLEAR} {AIR}", reopenable_for=timedelta(minutes=5))
        sign_over(site, 3, saying(CLEAR), AZYGOS)
        with site.db.write() as tx:
            revision = clinic.case(4).study.image_revision
            draft_id = add_draft(tx, 4, revision, saying(BIG_HEART)).id
        report = replace(Report.of_addendum(BIG_HEART), draft_id=draft_id)
        reading.sign_report(
            site, clinic.case(4).study, report, reader_named(site, "Bo", "resident")
        )
        expected = {(1, "effusion"): "HIT", (2, "pneumothorax"): "MISS"}
        assert checked(site) == expected

        report = replace(Report.of_addendum(CLEAR), draft_id=draft_id)
        reading.sign_report(site, clinic.case(4).study, report, reader_named(site, "Ann"))
        with site.db.write() as tx:
            reports.add_addendum(tx, 1, "There is no pleural effusion.", ann)
            reopenings.reopen(tx, 2, ann)
        del expected[2, "pneumothorax"]
        expected |= {(1, "effusion"): "FALSE_ALARM", (4, "cardiomegaly"): "FALSE_ALARM"}
        assert checked(site) == expected
        assert read_accuracy(site).comparisons.reader_names == ("Ann",)

        sign_over(site, 2, saying(CLEAR), CLEAR)
        add_finding(site, FindingForm("azygos lobe", [AZYGOS]))
        expected[3, "azygos_lobe"] = "NOT_ASSESSED"
        assert (checked(site), list_findings(site)[0].cases) == (expected, 1)

        backup = back_up(site)
        sign_over(site, 5, saying(CLEAR), AIR)
        move(site, 1)
        remove(site, 4)
        del expected[4, "cardiomegaly"]
        assert checked(site) == expected | {(5, "pneumothorax"): "MISS"}

    restore_workspace(backup.file, folder)  # It loses the fifth report, and repeats the removal.
    with Workspace(folder) as site:
        assert (checked(site), mine_workspace(site).reports) == (expected, 3)
        reinstate_study(site, 4, "It was a patient after all")
        move_to_server(site, cluster.empty_database(), None, lambda reason: None)
    with Workspace(folder) as site:
        sign_over(site, 5, saying(AIR), AIR)
        expected |= {(4, "cardiomegaly"): "FALSE_ALARM", (5, "pneumothorax"): "HIT"}
        assert (checked(site), mine_workspace(site).reports) == (expected, 5)
        set_retired(site, "azygos lobe", True)
        del expected[3, "azygos_lobe"]
        assert checked(site) == expected


def test_a_released_workspace_is_indexed_whole(tmp_path):
    with Workspace(unpack_released(tmp_path / "old")) as old:
        checked(old)
        with old.db.read() as tx:
            signed = reports.signed_page(tx)
        found = read_accuracy(old)
        assert len(found.comparisons) + found.left_out.total() == len(signed) > 0


@pytest.mark.both_databases
def test_a_slow_station_neither_undoes_a_later_batch_nor_fights_another_version(
    workspace, tmp_path
):
    def next_batch(index):
        with workspace.db.read() as tx:
            return indexing.next_batch(tx, index)

    add_studies(workspace, tmp_path, 2)
    sign_over(workspace, 1, saying(CLEAR), EFFUSION)
    sign_over(workspace, 2, saying(CLEAR), AIR)
    slow = list(map(next_batch, INDEXES))
    remove(workspace, 1)
    catch_up(workspace)
    with workspace.db.write() as tx:
        for batch in slow:
            indexing.put_batch(tx, batch)
    assert (backlog(workspace), checked(workspace)) == (0, {(2, "pneumothorax"): "MISS"})

    older, newer = (replace(report_terms.INDEX, version=lambda tx, v=v: v) for v in "12")
    slow = next_batch(older)
    catch_up(workspace, newer)
    with pytest.raises(indexing.OtherRulesError), workspace.db.write() as tx:
        indexing.put_batch(tx, slow)
    assert backlog(workspace, newer) == 0
