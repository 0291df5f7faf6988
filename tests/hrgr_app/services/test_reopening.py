"""Reopening a report just after signing: what the record keeps, and what stops it."""

from datetime import timedelta

import pytest
from sqlalchemy import text

from hrgr_app.services.backup import copy_workspace
from hrgr_app.services.export.release import (
    DisplayedReport,
    ExportFormat,
    ExportRequest,
    assemble_report,
    release_report,
)
from hrgr_app.services.history import HistoryEventKind, report_history
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.integrity import check_workspace
from hrgr_app.services.pacs.outbox import end_sending_delay, has_due_entry
from hrgr_app.services.reading import open_case, reopen_report, save_addendum, sign_report
from hrgr_app.services.restore import restore_workspace
from hrgr_app.services.sharing import move_to_server
from hrgr_app.services.templates import mine, open_library
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.interop.network.nodes import NodeKind, RemoteNode
from hrgr_core.interop.outgoing_report import ResultStatus
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from hrgr_db import (
    audit,
    corrections,
    indexing,
    outbox,
    reopenings,
    search,
    training_examples,
    worklist,
)
from hrgr_db.audit import AuditAction
from hrgr_db.columns import now
from hrgr_db.records import DeliveryState, Status
from hrgr_db.reopenings import CannotReopenError
from hrgr_db.worklist import WorklistQuery
from tests.support.accounts import reader_named
from tests.support.pacs import add_addendum, film, states
from tests.support.ports import free_port

pytestmark = pytest.mark.both_databases
FIRST, SECOND = "There is a left pneumothorax.", "There is a right effusion."
LONG = timedelta(hours=1)


@pytest.fixture
def reader(workspace):
    return reader_named(workspace, "Reader One")


@pytest.fixture
def sign(workspace, reader):
    def sign(study_id, findings, reopenable_for=LONG):
        report = Report(findings=SourcedText.typed(findings), impression="See the findings.")
        seen = open_case(workspace, study_id).study
        sign_report(workspace, seen, report, reader, reopenable_for=reopenable_for)

    return sign


@pytest.fixture
def study(workspace, tmp_path, sign):
    """A study that has just been signed, at a site that sends its reports. Nothing is sent."""
    with workspace.db.write() as tx:
        node = RemoteNode(
            name="RIS", kind=NodeKind.RIS, host="127.0.0.1", port=free_port(), takes_reports=True
        )
        outbox.add_remote_node(tx, node)
    study_id = import_paths(workspace, [film(tmp_path)]).first_study
    sign(study_id, FIRST)
    return study_id


def found(workspace, word):
    with workspace.db.write() as tx:
        indexing.catch_up(tx, search.INDEX)
        query = WorklistQuery(search=word, searches_reports=True)
        return len(worklist.page(tx, query, 0, 10).entries)


def examples(workspace):
    with workspace.db.read() as tx:
        ids = [each.study for each in training_examples.list_examples(tx)]
        return len(ids), list(training_examples.signed_findings(tx, ids).values())


def test_the_record_keeps_both_reports_and_everything_else_uses_the_second(
    workspace, study, sign, reader
):
    curation = open_library(workspace)
    assert mine(workspace, curation, threshold=1).reports == 1
    assert found(workspace, "pneumothorax") == 1
    as_first_shown = DisplayedReport(open_case(workspace, study).report, 1)

    reopen_report(workspace, study, reader)
    case = open_case(workspace, study)
    assert (case.study.status, case.signature) == (Status.IN_PROGRESS, None)
    assert case.report.findings.text == FIRST
    assert (states(workspace), examples(workspace)) == ([DeliveryState.WITHDRAWN], (0, []))
    assert assemble_report(workspace, study).status is ResultStatus.DRAFT
    with pytest.raises(HrgrError, match="Only a signed report"):
        add_addendum(workspace, study, "Too early.")
    assert found(workspace, "pneumothorax") == 1  # As an unsigned report.
    assert not check_workspace(workspace.folder).faults

    sign(study, SECOND)
    steps = [(each.kind, each.parts["findings"]) for each in report_history(workspace, study)]
    kinds = HistoryEventKind
    assert steps == [(kinds.SIGNED, FIRST), (kinds.REOPENED, FIRST), (kinds.SIGNED, SECOND)]
    assert SECOND in [each.text for each in assemble_report(workspace, study).sections]
    with pytest.raises(HrgrError, match="changed in another window"):
        assemble_report(workspace, study, shown=as_first_shown)
    assert (states(workspace), examples(workspace)) == ([DeliveryState.WAITING], (1, [SECOND]))
    assert (found(workspace, "pneumothorax"), found(workspace, "effusion")) == (0, 1)
    mined = mine(workspace, curation, threshold=1)
    assert {each.text for each in mined.suggestions} <= {SECOND}
    checked = check_workspace(workspace.folder)
    assert (mined.reports, checked.counts["signed_reports"]) == (1, 1)
    assert not checked.faults


def test_a_report_waits_however_the_outbox_is_hurried_until_its_signer_leaves(workspace, study):
    with workspace.db.write() as tx:
        outbox.make_all_due(tx)
    assert not has_due_entry(workspace)
    end_sending_delay(workspace, [study])
    assert has_due_entry(workspace)


def test_when_the_time_has_passed_it_is_sent_and_stays_signed(
    workspace, study, reader, monkeypatch
):
    for module in (outbox, reopenings):
        monkeypatch.setattr(module, "now", lambda: now() + LONG)
    assert has_due_entry(workspace)
    with pytest.raises(CannotReopenError, match="time"):
        reopen_report(workspace, study, reader)


def claim(workspace, study, reader):
    end_sending_delay(workspace, [study])
    with workspace.db.write() as tx:
        assert outbox.claim_next(tx, ())


def remove(workspace, study, reader):
    seen = open_case(workspace, study).study
    with workspace.db.write() as tx:
        corrections.remove(tx, seen, "A test film.", reader)


def restore(workspace, study, reader):
    with workspace.db.write() as tx:
        audit.record(tx, AuditAction.RESTORED)


def release(act):
    return lambda workspace, study, _: release_report(
        workspace, ExportRequest(study, ExportFormat.TEXT, act=act)
    )


@pytest.mark.parametrize(
    ("happen", "reason"),
    [
        (release(AuditAction.EXPORTED), "exported"),
        (release(AuditAction.COPIED), "copied"),
        (claim, "sent"),
        (lambda workspace, study, _: add_addendum(workspace, study, "Also."), "addendum"),
        (lambda workspace, study, user: save_addendum(workspace, study, "Al", user), "addendum"),
        (remove, "has changed"),
        (restore, "restored"),
    ],
)
def test_what_has_left_or_changed_cannot_be_reopened(workspace, study, reader, happen, reason):
    happen(workspace, study, reader)
    with pytest.raises(CannotReopenError, match=reason):
        reopen_report(workspace, study, reader)
    assert open_case(workspace, study).signature


def test_only_its_signer_reopens_it_and_an_exported_draft_is_no_obstacle(
    workspace, study, sign, reader
):
    with pytest.raises(CannotReopenError, match="signer"):
        reopen_report(workspace, study, reader_named(workspace, "Reader Two"))
    reopen_report(workspace, study, reader)
    with pytest.raises(CannotReopenError, match="not signed"):
        reopen_report(workspace, study, reader)
    release_report(workspace, ExportRequest(study, ExportFormat.TEXT))
    sign(study, SECOND)
    reopen_report(workspace, study, reader)
    assert open_case(workspace, study).report.findings.text == SECOND


def test_a_report_that_is_reopened_while_it_is_assembled_does_not_leave(
    workspace, study, reader, monkeypatch
):
    def overtaken(*arguments, **options):
        assembled = assemble_report(*arguments, **options)
        reopen_report(workspace, study, reader)
        return assembled

    monkeypatch.setattr("hrgr_app.services.export.release.assemble_report", overtaken)
    with pytest.raises(HrgrError, match="changed in the meantime"):
        release_report(workspace, ExportRequest(study, ExportFormat.HL7))


def test_the_database_keeps_both_and_allows_one_signature_for_each_reopening(
    workspace, study, sign, reader
):
    reopen_report(workspace, study, reader)
    sign(study, SECOND)
    columns = "study_id, indication, findings, spans, impression, imported, signer_id, confirmed"
    copy = f"INSERT INTO signed_reports ({columns}, signed_at, reopening_id) SELECT {columns}"
    for statement in (
        "UPDATE signed_reports SET findings = ''",
        "DELETE FROM signed_reports",
        "UPDATE reopenings SET report_id = 9",
        "DELETE FROM reopenings",
        *(f"{copy}, signed_at, {id_} FROM signed_reports LIMIT 1" for id_ in ("NULL", 1, 2)),
    ):
        refusal = pytest.raises(HrgrError, match=r"(?i)append-only|unique|foreign key")
        with refusal, workspace.db.write() as tx:
            tx.execute(text(statement))


def test_the_check_finds_a_reopening_that_nobody_made(workspace, study):
    with workspace.db.write() as tx:
        tx.execute(
            text(
                "INSERT INTO reopenings (study_id, report_id, author_id, author_name, written_at) "
                "SELECT study_id, id, signer_id, signer_name, signed_at FROM signed_reports"
            )
        )
        assert audit.verify(tx).problems == (
            "A reopening of study 1.2.1 is not in the audit trail.",
        )


@pytest.mark.only_on("sqlite")
def test_a_restored_backup_and_a_server_have_both_reports(
    workspace, study, sign, reader, cluster, tmp_path
):
    reopen_report(workspace, study, reader)
    sign(study, SECOND)
    copy_workspace(workspace, tmp_path / "copy")
    assert restore_workspace(tmp_path / "copy", tmp_path / "restored").signed_reports == 1
    (tmp_path / "share").mkdir()
    with Workspace(tmp_path / "restored") as restored:
        with pytest.raises(CannotReopenError, match="restored"):
            reopen_report(restored, study, reader)
        move_to_server(restored, cluster.empty_database(), tmp_path / "share", lambda _: None)
    with Workspace(tmp_path / "restored") as moved:
        steps = [each.parts["findings"] for each in report_history(moved, study)]
    assert steps == [FIRST, FIRST, SECOND]
    assert not check_workspace(tmp_path / "restored").faults
