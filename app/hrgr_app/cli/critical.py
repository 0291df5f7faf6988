"""`hrgr critical`: the critical results that nobody has been told of."""

import json

from hrgr_app.cli.options import JsonLinesOption, WorkspaceOption
from hrgr_app.cli.output import printable
from hrgr_app.cli.sign_in import signed_in
from hrgr_app.services.critical_results import OpenResult, list_open
from hrgr_app.services.workspace import existing_workspace
from hrgr_core.reports.critical import subjects_in_words


def critical(as_json: JsonLinesOption = False, workspace: WorkspaceOption = None) -> None:
    """List the critical results that are still open, the longest wait first."""
    with signed_in(existing_workspace(workspace)) as opened:
        for result in list_open(opened):
            print(_json_line(result) if as_json else _plain_line(result))


def _json_line(result: OpenResult) -> str:
    study, patient = result.study, result.study.patient.identity
    attempts = [
        {
            "person": each.call.person,
            "method": each.call.method,
            "at": each.call.at.isoformat(),
            "reader": each.author,
        }
        for each in result.attempts
    ]
    fields = {
        "study": study.exam.uid,
        "patient_id": patient.patient_id,
        "patient_name": patient.name,
        "status": study.status,
        "subjects": result.subjects,
        "since": result.since.isoformat(),
        "referrer": result.referral.referrer,
        "telephone": result.referral.telephone,
        "attempts": attempts,
    }
    return json.dumps(fields, ensure_ascii=False)


def _plain_line(result: OpenResult) -> str:
    patient = result.study.patient.identity
    parts = (
        f"{result.since.astimezone():%Y-%m-%d %H:%M}",
        f"{patient.patient_id or '-':14} {patient.name or '-':28} {result.study.exam.uid}",
        subjects_in_words(result.subjects),
        str(result.referral),
        f"attempts: {len(result.attempts)}",
    )
    return printable("  ".join(filter(None, parts)))
