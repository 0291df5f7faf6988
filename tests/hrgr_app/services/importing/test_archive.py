"""An archive's reports reach their own studies, as what they are, and no others."""

from datetime import datetime

import pytest

from hrgr_app.services.importing.archive import import_archive
from hrgr_app.services.importing.archive_plan import AmbiguousDatesError
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.pacs.outbox import queue_signed_report
from hrgr_app.services.priors import priors_of
from hrgr_app.services.reading import open_case
from hrgr_app.services.training.examples import read_examples
from hrgr_app.services.worklist import all_studies
from hrgr_core.errors import HrgrError
from hrgr_core.ris.cells import ReportStatus
from hrgr_core.ris.dates import DateOrder
from hrgr_db import audit, integrity
from tests.support.archive import Archive
from tests.support.corrections import move, remove
from tests.support.pacs import sign

CLEAR, NODULE = "The lungs are clear.", "There is a nodule."
FULL = "Accession,MRN,Status,Radiologist,Report date,Report"
AT = "2024-03-05 10:00"


@pytest.fixture
def archive(tmp_path):
    made = Archive(tmp_path)
    made.film(1)
    return made


def outcomes(plan):
    return [entry.outcome.name for entry in plan.entries]


def local(text):
    return datetime.fromisoformat(text).astimezone()


def test_a_study_that_an_earlier_sheet_reported_does_not_lack_a_report(workspace, archive):
    archive.write("Accession,Report", ("1", CLEAR))
    archive.import_into(workspace)
    archive.write("Accession,Report", ("2", CLEAR))
    assert outcomes(archive.plan(workspace)) == ["NO_IMAGES", "UNCHANGED"]


def test_an_addendum_of_the_same_day_does_not_precede_its_report(workspace, archive):
    archive.write(FULL, ("1", "P1", "Final", "Bo", AT, f"{CLEAR}\nAddendum 2024-03-05: {NODULE}"))
    archive.import_into(workspace)
    (addendum,) = open_case(workspace, 1).addenda
    assert addendum.written_at == local(AT)


@pytest.mark.both_databases
def test_an_archive_keeps_identity_signer_date_status_and_addenda(workspace, archive):
    archive.film(1, view=2)
    archive.film(2, PatientID="P1", StudyDate="20240401")
    archive.film(3, RequestedProcedurePriority="STAT")
    archive.film(4)
    archive.film(5)
    text = f"HISTORY: Cough.\nFINDINGS: {CLEAR}\nIMPRESSION: Normal.\nSigned by: Bo Chen"
    archive.write(
        FULL,
        ("1.0", "P1", "Final", "Chen^Bo", AT, text),
        ("1.0", "P1", "Addendum", "Di Wu", "2024-03-09 08:30", NODULE),
        ("2.0", "P1", "Preliminary", "Bo Chen", "2024-04-01", NODULE),
        ("4.0", "P4", "Cancelled", "", "", CLEAR),
        ("5.0", "P5", "Final", "Di Wu", AT, CLEAR),
        ("9.0", "P9", "Final", "Di Wu", AT, CLEAR),
    )
    assert archive.plan(workspace).entries
    assert list(all_studies(workspace)) == []
    result = archive.import_into(workspace)
    assert (result.new_studies, result.new_reports, result.left_out) == (5, 2, [])
    assert result.first_study is None
    listed = [each.study for each in all_studies(workspace)]
    assert [each.status for each in listed] == ["signed", "prior", "prior", "prior", "signed"]
    assert not any(each.is_urgent or each.is_flagged for each in listed)
    case = open_case(workspace, 1)
    assert (case.study.patient.identity.name, len(case.images)) == ("Lee, Ann", 2)
    assert [text for text in case.report.sections.values() if text] == ["Cough.", CLEAR, "Normal."]
    signature, (addendum,) = case.signature, case.addenda
    assert (signature.elsewhere.signer, signature.signed_at) == ("Chen, Bo", local(AT))
    assert (addendum.author, addendum.written_at) == ("Di Wu", local("2024-03-09 08:30"))
    with pytest.raises(HrgrError, match="signed here"):
        queue_signed_report(workspace, 1)

    today = import_paths(workspace, [archive.film(6, PatientID="P1", StudyDate="20250101")])
    preliminary, final = priors_of(workspace, today.first_study)
    assert (preliminary.report, final.report) == (None, case.report)
    assert [(each.text, each.is_final) for each in preliminary.outside] == [(NODULE, False)]
    with workspace.db.read() as tx:
        assert [(each.study, each.signer) for each in read_examples(tx).usable] == [(5, "Di Wu")]
        assert audit.verify(tx).problems == ()
        assert all(each.path for each in integrity.stored_files(tx))
        assert integrity.unguarded_tables(tx) == []
    assert set(outcomes(archive.plan(workspace))) == {"UNCHANGED", "NO_REPORT", "NO_IMAGES"}


def test_a_later_export_adds_only_what_is_new(workspace, archive):
    archive.film(2, PatientID="P1", StudyDate="20250101")
    for status, text, new in (
        ("Prelim", "No effusion.", 0),
        ("Final", CLEAR, 1),
        ("Final", CLEAR, 0),
        ("Addended", f"{CLEAR}\nADDENDUM: {NODULE}", 1),
        ("Addendum", NODULE, 0),
        ("Corrected", "There is a mass.", 1),
        ("Final", "There is an effusion.", 0),
    ):
        archive.write(FULL, ("001", "P1", status, "Bo Chen", AT, text))
        result = archive.import_into(workspace)
        assert result.new_reports == new, text
    assert "Another report was imported" in result.warnings[0]
    archive.write(FULL, ("001", "P1", "Deleted", "", "", ""))
    assert "cancelled after it was imported" in archive.import_into(workspace).left_out[0].cause
    (prior,) = priors_of(workspace, 2)
    assert (prior.report.findings.text, prior.outside) == (CLEAR, ())
    assert [each.text for each in prior.addenda] == [NODULE, "There is a mass."]


def test_studies_that_are_here_already_lose_nothing(workspace, archive):
    for number in range(2, 6):
        archive.film(number)
    import_paths(workspace, [archive.folder])
    sign(workspace, 2, NODULE)
    move(workspace, 3)
    remove(workspace, 4)
    archive.write("Accession,MRN,Report", *((f"00{n}", f"P{n}", CLEAR) for n in range(1, 5)))
    result = archive.import_into(workspace)
    assert (result.new_studies, result.new_reports, len(result.left_out)) == (0, 1, 2)
    cases = [open_case(workspace, number) for number in range(1, 6)]
    assert [each.report.findings.text for each in cases] == [CLEAR, NODULE, "", "", ""]
    assert cases[4].study.status == "unread"


def test_a_study_that_is_moved_after_the_preview_gets_no_report(workspace, archive):
    import_paths(workspace, [archive.folder])
    archive.write("Accession,Report", ("001", CLEAR))
    plan = archive.plan(workspace)
    move(workspace, 1)
    assert "moved to another patient" in import_archive(workspace, plan).left_out[0].cause
    assert (outcomes(archive.plan(workspace)), open_case(workspace, 1).signature) == (
        ["REFUSED"],
        None,
    )


@pytest.mark.parametrize(
    ("column", "fits", "differs"),
    [
        ("MRN", "p1", "P2"),
        ("Patient name", "ANN LEE", "Lee, Bo"),
        ("DOB", "2-Jan-60", "1960-02-01"),
        ("Sex", "女", "Male"),
        ("Exam date", "2024-03-05", "2023-03-04"),
        ("Report date", "2024-03-04", "2023-03-04"),
    ],
)
def test_a_row_that_contradicts_the_header_is_left_out(archive, column, fits, differs):
    for value, outcome in ((fits, "SIGNED"), (differs, "REFUSED")):
        archive.write(f"Accession,{column},Report", ("1", value, CLEAR))
        assert outcomes(archive.plan()) == [outcome]


def test_a_shared_accession_number_needs_the_patient_to_decide(workspace, archive):
    import_paths(workspace, [other := archive.film(2, AccessionNumber="001")])
    archive.write("Accession,MRN,Report", ("1", "P2", NODULE), ("1", "P1", CLEAR))
    texts = {e.study.identity.patient_id: e.report.text for e in archive.plan(workspace).entries}
    assert texts == {"P1": CLEAR, "P2": NODULE}
    archive.write("Accession,Report", ("001", CLEAR))
    assert outcomes(archive.plan()) == ["REFUSED", "NO_REPORT"]
    other.unlink()
    assert (outcomes(archive.plan()), outcomes(archive.plan(workspace))) == (
        ["SIGNED"],
        ["REFUSED"],
    )


def test_one_report_may_cover_several_accession_numbers(archive):
    archive.film(2, PatientID="P1")
    archive.film(3)
    archive.write("Accession,MRN,Report", ("001; 002; 003", "P1", CLEAR))
    assert outcomes(archive.plan()) == ["REFUSED", "SIGNED", "SIGNED"]


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        (
            "Accession,Findings,Impression",
            [("1", f"{CLEAR}\nNo effusion.", "IMPRESSION: Normal.")] * 2,
        ),
        (
            "Accession,Line,Report",
            [("1", 3, "Impression: Normal."), ("1", 1, CLEAR), ("1", 2, "No effusion.")],
        ),
        (
            "Accession,Report,Impression",
            [("1", CLEAR, "Normal."), ("1", "No effusion.", "Normal.")],
        ),
        (
            "Accession,MRN,Report",
            [
                ("1", "P1", CLEAR),
                ("", "", "No effusion."),
                ("", "", "Impression: Normal."),
                ("", "Total: 3", ""),
            ],
        ),
        (
            "Accession,Section,Text",
            [("1", "Impression", "Normal."), ("1", "Findings", f"{CLEAR}\nNo effusion.")],
        ),
        (
            "Accession,Status,Findings,Impression",
            [("1", "F", f"{CLEAR}\nNo effusion.", "Normal."), ("1", "P", NODULE, "")],
        ),
    ],
)
def test_the_rows_of_one_report_are_put_together(archive, header, rows):
    archive.write(header, *rows)
    (entry,) = archive.plan().entries
    report = entry.report.report
    assert (report.findings.text, report.impression) == (f"{CLEAR}\nNo effusion.", "Normal.")


@pytest.mark.parametrize(
    ("header", "rows", "reason"),
    [
        (
            "Accession,Report",
            [("1", CLEAR), ("1", "Right lower lobe consolidation.")],
            "different reports",
        ),
        (
            "Accession,Findings,Impression",
            [("1", CLEAR, "Normal."), ("1", "No effusion.", "Nil acute.")],
            "different reports",
        ),
        (
            "Accession,Radiologist,Report",
            [("1", "Bo Chen", CLEAR), ("1", "Di Wu", "No effusion.")],
            "different reports",
        ),
        ("Accession,Report", [("01", CLEAR), ("1", "No effusion.")], "Other rows"),
        ("Accession,Report", [("1", CLEAR), ("", NODULE)], "may be the rest"),
        ("Accession,Status,Report", [("1", "Final", CLEAR), ("1", "Deleted", "")], "cancels it"),
        ("Accession,Status,Report", [("1", "Addendum", NODULE)], "an addendum to a report"),
        ("Accession,Status,Report", [("1", "3", CLEAR)], "the status “3”"),
        ("Accession,Status,Report", [("1", "", CLEAR)], "the status “”"),
        ("Accession,Report", [("1.23457E+11", CLEAR)], "has rounded"),
        ("Accession,Report", [("1", "#NAME?")], "cannot be read"),
    ],
)
def test_rows_that_leave_a_doubt_are_left_out_with_the_reason(archive, header, rows, reason):
    archive.write(header, *rows)
    plan = archive.plan()
    assert reason in plan.entries[0].reason
    assert set(outcomes(plan)) <= {"REFUSED", "NO_REPORT"}


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("Accession,Report", [("1", f"PRELIMINARY REPORT\n{CLEAR}")]),
        ("Accession,Report type,Report", [("1", "Preliminary", CLEAR)]),
        ("Accession,Exam status,Report", [("1", "Final", f"** PRELIMINARY REPORT **\n{CLEAR}")]),
        (
            "检查号,报告医生,审核医生,检查所见",
            [("1", "张三", "", "两肺清晰。"), ("2", "张三", "李四", "两肺清晰。")],
        ),
    ],
)
def test_a_report_is_known_to_be_preliminary_though_no_status_says_so(archive, header, rows):
    archive.write(header, *rows)
    assert outcomes(archive.plan())[-1] == "PRELIMINARY"


def test_the_user_says_what_an_unknown_status_means(archive):
    archive.write("Accession,Status,Report", ("1", "3", CLEAR))
    assert outcomes(archive.plan(statuses={"3": ReportStatus.FINAL})) == ["SIGNED"]


def test_the_order_of_dates_comes_from_the_images_or_else_from_the_user(archive):
    for written, order in (("05/03/2024", "day-first"), ("03/05/2024", "month-first")):
        archive.write(FULL, ("1", "P1", "Final", "Bo Chen", written, CLEAR))
        plan = archive.plan()
        assert (plan.date_order, plan.entries[0].report.signed_at.day) == (order, 5)
    archive.write(FULL, ("1", "P1", "Final", "Bo Chen", "07/08/2024", CLEAR))
    with pytest.raises(AmbiguousDatesError, match="row 2 has the date 07/08/2024"):
        archive.plan()
    assert archive.plan(date_order=DateOrder.DAY_FIRST).entries[0].report.signed_at.month == 8


def test_a_sheet_that_is_named_alone_says_how_to_import_it(workspace, archive):
    archive.write(FULL, ("1", "P1", "Final", "Bo Chen", AT, CLEAR))
    assert "--reports SHEET" in import_paths(workspace, [archive.sheet]).left_out[0].cause
