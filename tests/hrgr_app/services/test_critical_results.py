import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import Engine, event

from hrgr_app.services import reading
from hrgr_app.services.audit import audit_trail
from hrgr_app.services.corrections import move_study, plan_move, plan_removal, remove_study
from hrgr_app.services.critical_results import list_open, record_call
from hrgr_app.services.history import HistoryEventKind, report_history
from hrgr_app.services.roles import NotAllowedError
from hrgr_app.services.worklist import change_token, worklist_page
from hrgr_core.errors import HrgrError
from hrgr_core.reports.critical import UNNAMED, Call, Method, Outcome
from hrgr_core.reports.report import Communication
from hrgr_db import audit, reports
from hrgr_db.records import Identity
from hrgr_db.worklist import WorklistQuery
from tests.support.accounts import reader_named
from tests.support.images import item

PNEUMOTHORAX = "Large left pneumothorax."


def call(clinic, study, person="Dr Lee", outcome=Outcome.REACHED, by="Ann Reader", **changes):
    case = clinic.case(study)
    made = Call(person, datetime.now(UTC), Method.TELEPHONE, outcome, case.critical.open)
    reader = reader_named(clinic.workspace, by)
    return record_call(clinic.workspace, case.study, replace(made, **changes), reader)


def still_open(clinic):
    """The open subjects, on which the list and the rows must agree."""
    listed = {each.study.id: each.subjects for each in list_open(clinic.workspace)}
    rows = worklist_page(clinic.workspace, WorklistQuery(), 0, 50).entries
    assert listed == {each.study.id: each.critical for each in rows if each.critical}
    return [subject for subjects in listed.values() for subject in subjects]


@pytest.mark.both_databases
def test_an_attempt_leaves_it_outstanding_until_somebody_is_reached_after_signing(clinic):
    details = [item(PersonTelephoneNumbers="555-0142")]
    study = clinic.add(
        ReferringPhysicianName="Lee^Kim", ReferringPhysicianIdentificationSequence=details
    )
    clinic.write(study, PNEUMOTHORAX)
    call(clinic, study, "Paged Dr Lee, no answer", method=Method.PAGER)
    clinic.sign(study, PNEUMOTHORAX)
    (result,) = list_open(clinic.workspace)
    assert (still_open(clinic), str(result.referral)) == (["pneumothorax"], "Lee, Kim · 555-0142")
    assert [each.call.outcome for each in result.attempts] == [Outcome.NOT_REACHED]
    signed, token = clinic.content(study, "text"), change_token(clinic.workspace)
    assert b"and not reached: Paged Dr Lee, no answer" in signed

    call(clinic, study, "Dr Wu", by="Bo Second")
    assert (still_open(clinic), change_token(clinic.workspace) != token) == ([], True)
    assert clinic.content(study, "text") == signed
    clinic.amend(study, "The ribs are intact.")
    assert b"The ribs are intact.\nTold by telephone at" in clinic.content(study, "text")
    history = report_history(clinic.workspace, study)
    calls = [(e.who, e.parts["call"]) for e in history if e.kind is HistoryEventKind.CALLED]
    assert calls[1][0] == "Bo Second"
    assert re.fullmatch(r"Reached · [\d :-]+ · Dr Wu · Telephone", calls[1][1])
    details = [e.detail for e in audit_trail(clinic.workspace, study) if e.act == "called"]
    assert details == ["not_reached method=pager", "reached method=telephone"]
    with clinic.workspace.db.read() as tx:
        assert audit.verify(tx).problems == ()


def test_an_unsigned_text_can_drop_its_result_and_a_signed_one_cannot(clinic):
    study = clinic.write(clinic.add(), PNEUMOTHORAX)
    assert still_open(clinic) == ["pneumothorax"]
    clinic.write(study, "No pneumothorax.")
    assert still_open(clinic) == []
    clinic.mark_preliminary(study, PNEUMOTHORAX)
    clinic.sign(study, "No pneumothorax.")
    assert still_open(clinic) == ["pneumothorax"]

    reader_named(clinic.workspace, "Rita", "resident")
    with pytest.raises(NotAllowedError):
        call(clinic, study, "A skin fold.", Outcome.NOT_NEEDED, by="Rita")
    call(clinic, study, "A skin fold.", Outcome.NOT_NEEDED)
    assert still_open(clinic) == []


def test_a_drafted_finding_is_not_listed_until_the_reader_takes_it_up(clinic):
    drafted = "There is a [# cm] mass in the [right|left] lung."
    study = clinic.write(clinic.add(), drafted)
    assert still_open(clinic) == []
    case = clinic.case(study)
    ticked = replace(case.report, ticks={"mass": True})
    reading.save_report(clinic.workspace, case.study, ticked, None)
    assert still_open(clinic) == ["possible cancer"]


def test_a_call_covers_what_was_known_and_not_what_is_found_later(clinic):
    study = clinic.write(clinic.add(), PNEUMOTHORAX)
    call(clinic, study)
    clinic.sign(study, f"{PNEUMOTHORAX} Pneumoperitoneum.")
    assert still_open(clinic) == ["free abdominal air"]
    call(clinic, study)
    call(clinic, study, "The family doctor", subjects=("pneumothorax",))
    reading.save_addendum(clinic.workspace, study, "Tension pneumothorax.", clinic.workspace.reader)
    assert still_open(clinic) == ["pneumothorax"]
    clinic.amend(study, "Tension pneumothorax.", by="Ann Reader")
    assert still_open(clinic) == ["pneumothorax"]
    clinic.amend(study, "Discussed with Dr Wu by telephone.")
    last = clinic.case(study).critical.calls[-1].call
    assert (still_open(clinic), last.method) == ([], Method.IN_REPORT)


def test_a_call_about_what_the_checks_do_not_know_covers_no_later_finding(clinic):
    study = clinic.add()
    call(clinic, study, outcome=Outcome.NOT_REACHED)
    assert still_open(clinic) == [UNNAMED]
    call(clinic, study)
    assert still_open(clinic) == []
    clinic.sign(study, PNEUMOTHORAX)
    assert still_open(clinic) == ["pneumothorax"]


def test_taking_back_what_somebody_was_told_needs_another_call(clinic):
    study = clinic.write(clinic.add(), PNEUMOTHORAX)
    call(clinic, study)
    clinic.sign(study, "No pneumothorax.")
    assert still_open(clinic) == ["withdrawn:pneumothorax"]
    call(clinic, study)
    clinic.amend(study, "The ribs are intact.")
    assert still_open(clinic) == []


def test_an_ordinary_study_asks_once_about_critical_results_and_never_about_cosigning(clinic):
    study, asked = clinic.write(clinic.add(), "The lungs are clear."), []

    def note(connection, cursor, statement, *_):
        asked.extend(re.findall(r"FROM (critical_results|cosignatures|working_addenda)", statement))

    event.listen(Engine, "before_cursor_execute", note)
    try:
        case = clinic.case(study)
        revision = reading.save_report(clinic.workspace, case.study, case.report, None)
    finally:
        event.remove(Engine, "before_cursor_execute", note)
    assert asked == ["critical_results"] * 2
    assert revision == clinic.case(study).study.report_revision


def test_a_move_needs_a_new_call_and_a_removed_study_leaves_the_list(clinic, workspace):
    study = clinic.write(clinic.add(), PNEUMOTHORAX)
    call(clinic, study, "Dr Wrong")
    before = clinic.case(study).study
    plan = plan_move(workspace, study, Identity("P2", name="Roe, Ray"))
    assert "needs a new call" in " ".join(plan.consequences)
    move_study(workspace, plan, "Wrong order")
    assert (still_open(clinic), clinic.case(study).critical.calls) == (["pneumothorax"], ())
    stale = Call("Dr Wrong", datetime.now(UTC), Method.PAGER, Outcome.REACHED, ("pneumothorax",))
    with pytest.raises(HrgrError, match="another patient"):
        record_call(workspace, before, stale, workspace.reader)
    assert b"Dr Wrong" not in clinic.content(clinic.sign(study, PNEUMOTHORAX), "text")
    removal = plan_removal(workspace, study)
    assert "critical result" in " ".join(removal.consequences)
    remove_study(workspace, removal, "A phantom")
    assert still_open(clinic) == []


def test_what_a_report_said_of_a_call_does_not_hold_for_the_next_patient(clinic, workspace):
    text = f"{PNEUMOTHORAX} Discussed with Dr Lee."
    study = clinic.write(clinic.add(), text)
    assert still_open(clinic) == []
    move_study(workspace, plan_move(workspace, study, Identity("P2")), "Wrong order")
    assert still_open(clinic) == ["pneumothorax"]
    clinic.sign(study, text)
    assert still_open(clinic) == ["pneumothorax"]


def test_a_call_needs_a_name_and_a_time_that_has_passed(clinic):
    study = clinic.sign(clinic.add(), PNEUMOTHORAX)
    with pytest.raises(HrgrError, match="whom you called"):
        call(clinic, study, " \n")
    with pytest.raises(HrgrError, match="future"):
        call(clinic, study, at=datetime.now(UTC) + timedelta(hours=1))
    assert still_open(clinic) == ["pneumothorax"]


@pytest.mark.parametrize(("person", "left"), [("Dr Lee", 0), ("Paged Dr Lee, no answer", 1)])
def test_a_call_that_an_earlier_release_kept_in_the_report_shows_and_counts(clinic, person, left):
    study, told = clinic.add(), Communication(person, datetime(2026, 1, 2, tzinfo=UTC))
    report = replace(clinic.case(study).report, impression=PNEUMOTHORAX, told=told)
    with clinic.workspace.db.write() as tx:
        reports.save(tx, clinic.case(study).study, report, None)
    case = clinic.case(study)
    reading.sign_report(
        clinic.workspace, case.study, case.report, reader_named(clinic.workspace, "A")
    )
    (shown,) = clinic.case(study).critical.calls
    assert (shown.call.person, shown.call.at, len(still_open(clinic))) == (person, told.at, left)
