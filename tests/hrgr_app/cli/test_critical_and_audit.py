import json
from datetime import datetime, timedelta

from hrgr_app.services import reading
from hrgr_core.reports.problems import Problem, ProblemKind
from hrgr_core.reports.report import Report
from tests.support.accounts import reader_named


def test_open_results_are_listed_and_the_trail_is_filtered(hrgr, clinic, workspace):
    def lines(*arguments):
        status, output, _ = hrgr(*arguments, "--json", "--workspace", workspace.folder)
        assert status == 0
        return [json.loads(each) for each in output.splitlines()]

    study = clinic.add(ReferringPhysicianName="Lee^Kim", OrderCallbackPhoneNumber="4021")
    passed = [Problem(ProblemKind.CRITICAL_NOT_COMMUNICATED, "impression", 0, 1, "")]
    report, signer = Report(impression="Pneumothorax."), reader_named(workspace, "Ann")
    reading.sign_report(workspace, clinic.case(study).study, report, signer, passed)
    clinic.amend(study, "On the left.", by=reader_named(workspace, "Bo").name)
    (result,) = lines("critical")
    assert (result["subjects"], result["telephone"]) == (["pneumothorax"], "4021")
    assert lines("list")[0]["critical"] == ["pneumothorax"]

    (overridden,) = lines("audit", "--overridden")
    day = datetime.fromisoformat(overridden["at"]).astimezone().date()
    assert overridden["reader"] == "Ann"
    assert [each["act"] for each in lines("audit", "--reader", "bo")] == ["added_addendum"]
    assert lines("audit", "--overridden", "--since", day, "--until", day) == [overridden]
    assert lines("audit", "--until", day - timedelta(days=2)) == []
    assert lines("audit", "--since", day + timedelta(days=2)) == []
    status, _, error = hrgr("audit", "--reader", "Nobody", "--workspace", workspace.folder)
    assert (status, "no user named" in error) == (1, True)
