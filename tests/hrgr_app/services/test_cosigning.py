from datetime import timedelta

import pytest

from hrgr_app.services import reading
from hrgr_app.services.corrections import move_study, plan_move
from hrgr_app.services.cosigning import count_new, count_waiting, show_cosigned
from hrgr_app.services.roles import NotAllowedError
from hrgr_app.services.worklist import next_unread, worklist_page
from hrgr_core.errors import HrgrError
from hrgr_core.reports.report import Report
from hrgr_db import audit, training_examples
from hrgr_db.cosignatures import Feedback
from hrgr_db.records import Grade, Identity, Status
from hrgr_db.worklist import StatusFilter, WorklistQuery
from tests.support.accounts import reader_named

CLEAR, PNEUMONIA = "The lungs are clear.", "Right lower lobe consolidation."


@pytest.fixture
def rita(workspace):
    return reader_named(workspace, "Rita", "resident")


@pytest.fixture
def ann(workspace):
    return reader_named(workspace, "Ann Reader", "attending")


def sign(clinic, study, signer, findings, **options):
    report = Report.of_addendum(findings)
    return reading.sign_report(
        clinic.workspace, clinic.case(study).study, report, signer, **options
    )


def to_cosign(workspace):
    page = worklist_page(workspace, WorklistQuery(show=StatusFilter.TO_COSIGN), 0, 10)
    assert all(each.awaits_cosigning for each in page.entries)
    assert count_waiting(workspace) == len(page.entries) == page.waiting + page.signed
    return [each.study.id for each in page.entries]


def taught(workspace, study):
    with workspace.db.read() as tx:
        listed = [each.study for each in training_examples.list_examples(tx)]
        return listed and training_examples.signed_findings(tx, listed)[study]


@pytest.mark.both_databases
def test_a_residents_report_waits_and_only_the_attendings_text_is_final(
    clinic, workspace, rita, ann
):
    study = clinic.add()
    assert sign(clinic, study, rita, CLEAR) is Status.PRELIMINARY
    assert (clinic.case(study).signature, taught(workspace, study)) == (None, [])
    assert (to_cosign(workspace), next_unread(workspace)) == ([study], study)
    workspace.reader = rita
    assert next_unread(workspace) is None

    clinic.write(study, PNEUMONIA)
    assert to_cosign(workspace) == [study]
    feedback = Feedback(Grade.MAJOR, "Look behind the diaphragm.")
    assert sign(clinic, study, ann, PNEUMONIA, feedback=feedback) is Status.SIGNED
    case = clinic.case(study)
    assert (case.signature.signer, case.residents) == ("Ann Reader", {1: "Rita"})
    assert (to_cosign(workspace), taught(workspace, study)) == ([], PNEUMONIA)
    assert case.critical.open == ()  # Nobody outside had seen the preliminary report.

    assert (count_new(workspace, rita), count_new(workspace, ann)) == (1, 0)
    (shown,) = show_cosigned(workspace, rita)
    texts = (
        shown.cosignature.preliminary.report.findings.text,
        shown.cosignature.final.findings.text,
    )
    assert (texts, shown.cosignature.feedback, shown.is_new) == ((CLEAR, PNEUMONIA), feedback, True)
    assert count_new(workspace, rita) == 0
    with workspace.db.read() as tx:
        assert audit.verify(tx).problems == ()


def test_the_role_on_record_decides_and_an_administrator_signs_nothing(clinic, workspace, ann):
    study, boss = clinic.add(), reader_named(workspace, "Boss", "administrator")
    for write in (
        reading.sign_report,
        reading.mark_preliminary,
        reading.park_report,
        reading.save_report,
    ):
        with pytest.raises(NotAllowedError):
            write(workspace, clinic.case(study).study, Report(impression=CLEAR), boss)
    reader_named(workspace, ann.name, "resident")
    assert sign(clinic, study, ann, CLEAR) is Status.PRELIMINARY
    reader_named(workspace, ann.name, "attending")
    assert sign(clinic, study, ann, CLEAR) is Status.SIGNED
    assert clinic.case(study).cosignatures == ()
    with pytest.raises(NotAllowedError):
        reading.sign_addendum(workspace, study, "More.", boss)


def test_reopening_makes_it_the_residents_preliminary_report_again(clinic, workspace, rita, ann):
    study = clinic.add()
    sign(clinic, study, rita, CLEAR)
    sign(clinic, study, ann, "A slip.", reopenable_for=timedelta(minutes=5))
    reading.reopen_report(workspace, study, ann)
    assert (to_cosign(workspace), show_cosigned(workspace, rita)) == ([study], [])
    sign(clinic, study, ann, PNEUMONIA)
    (shown,) = show_cosigned(workspace, rita)
    assert shown.cosignature.final.findings.text == PNEUMONIA


def test_a_move_ends_the_wait(clinic, workspace, rita, ann):
    study = clinic.add()
    sign(clinic, study, rita, CLEAR)
    move_study(workspace, plan_move(workspace, study, Identity("P2")), "Wrong order")
    assert (to_cosign(workspace), clinic.case(study).study.status) == ([], Status.IN_PROGRESS)


def test_a_grave_change_from_a_printed_preliminary_is_a_critical_result(clinic, rita, ann):
    study = clinic.add()
    sign(clinic, study, rita, CLEAR)
    clinic.content(study, "text")
    sign(clinic, study, ann, PNEUMONIA)
    assert clinic.case(study).critical.open == ("added:opacity",)
    assert b"|AA|" in clinic.content(study, "hl7")


def test_withdrawing_what_the_resident_phoned_through_is_one_too(clinic, rita, ann):
    study = clinic.add()
    sign(clinic, study, rita, "Left pneumothorax. Discussed with Dr Lee.")
    assert clinic.case(study).critical.open == ()
    sign(clinic, study, ann, "No pneumothorax. Discussed with Dr Lee.")
    assert clinic.case(study).critical.open == ("withdrawn:pneumothorax",)


def test_so_is_another_side_than_the_one_that_was_phoned_through(clinic, rita, ann):
    study = clinic.add()
    sign(clinic, study, rita, "Left pneumothorax. Discussed with Dr Lee.")
    sign(clinic, study, ann, "Right pneumothorax. Discussed with Dr Lee.")
    assert clinic.case(study).critical.open == ("side:pneumothorax",)


def test_an_attendings_attestation_tells_nobody(clinic, rita, ann):
    study = clinic.add()
    sign(clinic, study, rita, "Left pneumothorax.")
    sign(clinic, study, ann, "Left pneumothorax. I reviewed the images and agree with Dr Rita.")
    assert clinic.case(study).critical.open == ("pneumothorax",)


@pytest.mark.both_databases
def test_a_declined_addendum_is_in_no_export_and_its_call_is_taken_back(
    clinic, workspace, rita, ann
):
    study = clinic.sign(clinic.add(), CLEAR, CLEAR)
    signed = clinic.content(study, "hl7")
    reading.sign_addendum(workspace, study, "Left pneumothorax. Discussed with Dr Lee.", rita)
    version = clinic.case(study).addendum_to_continue(ann).id
    with pytest.raises(HrgrError, match="Say why"):
        reading.decline_addendum(workspace, study, version, ann, Feedback())
    reading.decline_addendum(workspace, study, version, ann, Feedback(comment="A skin fold."))
    case = clinic.case(study)
    assert (case.addenda, case.working_addenda, to_cosign(workspace)) == ((), {}, [])
    assert case.critical.open == ("withdrawn:pneumothorax",)
    assert clinic.content(study, "hl7") == signed
    (shown,) = show_cosigned(workspace, rita)
    assert (shown.cosignature.is_declined, shown.cosignature.feedback.comment) == (
        True,
        "A skin fold.",
    )
    with pytest.raises(HrgrError, match="co-signed or withdrawn"):
        reading.decline_addendum(workspace, study, version, ann, Feedback(comment="Again."))
    with workspace.db.read() as tx:
        assert audit.verify(tx).problems == ()


def test_an_addendum_of_ones_own_withdraws_nothing_from_a_residents(clinic, workspace, rita, ann):
    study = clinic.sign(clinic.add(), CLEAR, CLEAR)
    reading.save_addendum(workspace, study, "A scar.", ann)
    reading.sign_addendum(workspace, study, "Left pneumothorax. Discussed with Dr Lee.", rita)
    assert clinic.case(study).critical.open == ()
    reading.sign_addendum(workspace, study, "A scar.", ann)
    assert "withdrawn:pneumothorax" not in clinic.case(study).critical.open


@pytest.mark.both_databases
def test_a_residents_addendum_waits_too_but_its_critical_result_does_not(
    clinic, workspace, rita, ann
):
    study, text = clinic.sign(clinic.add(), CLEAR, CLEAR), "Small left pneumothorax."
    assert reading.sign_addendum(workspace, study, text, rita) is Status.PRELIMINARY
    case = clinic.case(study)
    assert (case.addenda, case.critical.open, to_cosign(workspace)) == (
        (),
        ("pneumothorax",),
        [study],
    )
    assert b"pneumothorax" not in clinic.content(study, "text")

    version = case.addendum_to_continue(ann).id
    reading.save_addendum(workspace, study, f"{text} No shift.", ann, version)
    assert clinic.case(study).addendum_to_continue(ann).id == version
    reading.sign_addendum(workspace, study, f"{text} No shift.", ann, cosigning=version)
    case = clinic.case(study)
    assert (case.residents, case.working_addenda, to_cosign(workspace)) == ({2: "Rita"}, {}, [])
    assert case.critical.open == ("pneumothorax",)
    with pytest.raises(HrgrError, match="co-signed or withdrawn"):
        reading.sign_addendum(
            workspace, study, text, reader_named(workspace, "Bo"), cosigning=version
        )


def test_a_residents_later_words_survive_the_cosigning_of_their_addendum(
    clinic, workspace, rita, ann
):
    study = clinic.sign(clinic.add(), CLEAR, CLEAR)
    reading.sign_addendum(workspace, study, "A scar.", rita)
    reading.save_addendum(workspace, study, "A scar. And more", rita)
    version = clinic.case(study).addendum_to_continue(ann)
    assert version.report.findings.text == "A scar."
    reading.sign_addendum(workspace, study, "A scar.", ann, cosigning=version.id)
    assert clinic.case(study).working_addenda == {rita.id: "A scar. And more"}
    assert to_cosign(workspace) == []
