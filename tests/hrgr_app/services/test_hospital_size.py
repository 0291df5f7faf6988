"""What a reader does to one study must not cost more in a larger workspace.

The cost is counted in the steps of SQLite's virtual machine, which a busy computer does not change.
"""

import pytest
from sqlalchemy import event

from benchmarks.hospital import FAMILY_NAME, build
from hrgr_app.services.audit import record_viewing
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.leases import acquire_lease
from hrgr_app.services.pacs.outbox import outbox_counts
from hrgr_app.services.priors import priors_of
from hrgr_app.services.reading import open_case, save_report, sign_report
from hrgr_app.services.templates import library_version
from hrgr_app.services.triage import mark_urgent
from hrgr_app.services.worklist import change_token, upcoming_study, worklist_page
from hrgr_app.services.workspace import WorklistPass, Workspace
from hrgr_core.reports.report import Report
from hrgr_db import training_examples
from hrgr_db.leases import LeaseHolder
from hrgr_db.worklist import WorklistQuery
from tests.support.accounts import reader_named
from tests.support.images import phantom, write_dicom

STUDIES = 400
NORMAL = Report(impression="Normal.")
LARGE = ("studies", "images", "patients", "drafts", "signed_reports", "audit_trail", "outbox")


@pytest.fixture(scope="module")
def hospital(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hospital")
    build(folder, STUDIES, side=64)
    with Workspace(folder) as workspace:
        yield workspace


def plans_of(workspace, work):
    """The lines of each statement's query plan, and the most steps that one of them took."""
    statements, steps = [], []

    def count():
        steps[-1] += 1

    def note(_connection, cursor, statement, parameters, _context, is_many):
        steps.append(0)
        cursor.connection.set_progress_handler(count, 1)
        if not statement.startswith("BEGIN"):
            statements.append((statement, parameters[0] if is_many else parameters))

    event.listen(workspace.db._engine, "before_cursor_execute", note)
    try:
        work()
    finally:
        event.remove(workspace.db._engine, "before_cursor_execute", note)
        workspace.db._engine.dispose()
    with workspace.db.read() as tx:
        explain = tx.connection().exec_driver_sql
        plans = [explain(f"EXPLAIN QUERY PLAN {text}", given).all() for text, given in statements]
    return [row.detail for plan in plans for row in plan], max(steps)


def test_no_step_of_reading_a_study_goes_through_the_others(hospital, tmp_path):
    reader = reader_named(hospital, "Ann")
    film = write_dicom(tmp_path / "new.dcm", phantom(), PatientID="P0000007")

    def read_a_study():
        import_paths(hospital, [film])
        hospital.worklist_pass = WorklistPass(WorklistQuery("effusion"))
        study_id = upcoming_study(hospital, 0)
        acquire_lease(hospital, study_id, LeaseHolder("token", "station", 1))
        record_viewing(hospital, study_id)
        priors_of(hospital, study_id)
        mark_urgent(hospital, study_id, True)
        save_report(hospital, open_case(hospital, study_id).study, NORMAL, reader)
        sign_report(hospital, open_case(hospital, study_id).study, NORMAL, reader)
        for look in (change_token, library_version, outbox_counts):
            look(hospital)
        with hospital.db.read() as tx:
            training_examples.change_token(tx)

    _, steps = plans_of(hospital, read_a_study)
    assert steps < 2 * STUDIES  # A scan takes three steps a row, or more.


def test_a_search_asks_the_text_index_once_and_reads_only_the_rows_that_it_shows(hospital):
    worklist_page(hospital, query := WorklistQuery(FAMILY_NAME[:3], signer_id=2), 0, 50)
    plan, _ = plans_of(hospital, lambda: worklist_page(hospital, query, 0, 50))
    assert sum("report_search" in line for line in plan) == 1
    by_status = [line for line in plan if "(status=?" in line]
    assert by_status
    assert all("COVERING INDEX" in line for line in by_status)
    assert not [line for line in plan if line.split()[:2] in (["SCAN", each] for each in LARGE)]
