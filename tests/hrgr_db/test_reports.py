from dataclasses import replace
from datetime import UTC

import pytest
from sqlalchemy import text

from hrgr_core.errors import HrgrError
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from hrgr_db import reports, studies
from hrgr_db.drafts import add_draft, get_draft
from hrgr_db.errors import StaleImagesError, StaleReportError
from hrgr_db.records import Instance, Status
from tests.support.drafts import a_draft

REPORT = Report("Cough.", SourcedText.typed("𠮷 <b>≥ 5 mm</b>"), "Nodule.")
WITHOUT_DELETE = {
    "sqlite": "REPLACE INTO signed_reports SELECT * FROM signed_reports",
    "postgresql": "TRUNCATE signed_reports CASCADE",
}


def write(db, verb, *arguments):
    with db.write() as tx:
        return verb(tx, *arguments)


def read(db, query, *arguments):
    with db.read() as tx:
        return query(tx, *arguments)


def test_a_signed_report_comes_back_beside_its_draft(db, add_study, user):
    study = add_study()
    stored = write(db, add_draft, study.id, 0, a_draft())
    report = replace(REPORT, findings=SourcedText.from_draft(a_draft()), draft_id=stored.id)
    write(db, reports.sign, study, report, user, ("pneumothorax",))

    signed, signature = read(db, reports.signed_report, study.id)
    assert signed == report
    assert (signature.signer, signature.confirmed) == ("Reader One", ("pneumothorax",))
    assert signature.signed_at.tzinfo is UTC
    assert read(db, get_draft, signed.draft_id).draft == a_draft()
    assert read(db, studies.get_study, study.id).status is Status.SIGNED


@pytest.mark.parametrize("first", [reports.save, reports.sign])
@pytest.mark.parametrize("second", [reports.save, reports.sign])
def test_of_two_writers_who_saw_one_revision_the_second_fails(db, add_study, user, first, second):
    study = add_study()
    write(db, first, study, REPORT, user)
    with pytest.raises(StaleReportError):
        write(db, second, study, Report(impression="Other."), user)
    assert (
        read(db, reports.working_report, study.id) or read(db, reports.signed_report, study.id)[0]
    ) == REPORT


def test_a_signed_report_takes_no_save_even_at_its_own_revision(db, add_study, user):
    study = add_study()
    write(db, reports.sign, study, REPORT, user)
    with pytest.raises(StaleReportError, match="already been signed"):
        write(db, reports.save, read(db, studies.get_study, study.id), REPORT, user)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE signed_reports SET findings = 'Normal.'",
        "DELETE FROM signed_reports",
        "{replace}",
        "UPDATE drafts SET model = 'other'",
        "DELETE FROM drafts",
    ],
)
def test_the_database_itself_keeps_signed_reports_and_drafts(
    db, backend, add_study, user, statement
):
    study = add_study()
    write(db, add_draft, study.id, 0, a_draft())
    write(db, reports.sign, study, REPORT, user)
    with pytest.raises(HrgrError, match="append-only"), db.write() as tx:
        tx.execute(text(statement.format(replace=WITHOUT_DELETE[backend])))


def test_a_report_cannot_refer_to_another_studys_draft(db, add_study, user):
    one, other = add_study(), add_study()
    stored = write(db, add_draft, other.id, 0, a_draft())
    with pytest.raises(HrgrError, match=r"(?i)foreign key"):
        write(db, reports.save, one, replace(REPORT, draft_id=stored.id), user)


def test_a_view_that_the_signer_has_not_seen_stops_the_signature(db, add_study, user):
    study = add_study()
    write(db, studies.add_image, study.id, Instance("b.dcm", path="images/b", pixel_hash="b"))
    with pytest.raises(StaleImagesError):
        write(db, reports.sign, study, REPORT, user)
    assert read(db, studies.get_study, study.id).status is Status.UNREAD


def test_a_late_view_stays_flagged_through_saves_until_it_is_signed_for(db, add_study, user):
    study = add_study()
    write(db, reports.save, study, REPORT, user)
    write(db, studies.add_image, study.id, Instance("b.dcm", path="images/b", pixel_hash="b"))
    write(db, reports.save, read(db, studies.get_study, study.id), REPORT, user)
    assert read(db, studies.get_study, study.id).has_late_view
    write(db, reports.sign, read(db, studies.get_study, study.id), REPORT, user)
    assert not read(db, studies.get_study, study.id).has_late_view
