"""Marking studies urgent, and rating them by their drafts before anyone opens them."""

from collections.abc import Collection

from hrgr_app.workflows.reading import Case, open_case, record_draft
from hrgr_app.workflows.worklist import upcoming_study
from hrgr_app.workflows.workspace import Workspace
from hrgr_core.drafts import Draft, WarningKind
from hrgr_db import triage

_PARTLY_SEEN = (WarningKind.UNREADABLE_IMAGE, WarningKind.NO_FRONTAL_VIEW)


def mark_urgent(workspace: Workspace, study_id: int, urgent: bool) -> None:
    with workspace.db.write() as tx:
        triage.mark_urgent(tx, study_id, urgent)


def abnormality(draft: Draft) -> float | None:
    """The probability of the likeliest finding that the model assesses.

    None where it did not see a whole chest study: a low figure would pass for normal.
    """
    if draft.declined or any(warning.kind in _PARTLY_SEEN for warning in draft.warnings):
        return None
    assessed = (p for name, p in draft.probabilities.items() if name not in draft.not_assessed)
    return max(assessed, default=None)


def next_to_prepare(workspace: Workspace, open_study: int, failed: Collection[int]) -> Case | None:
    """The study that will be read next if it has no draft, or else any that is not rated."""
    upcoming = upcoming_study(workspace, open_study)
    if upcoming and upcoming not in failed:
        case = open_case(workspace, upcoming)
        if case.images and case.offer is None:
            return case
    excluding = set(failed)
    while True:
        with workspace.db.read() as tx:
            study_id = triage.first_unrated(tx, excluding)
        if study_id is None:
            return None
        case = open_case(workspace, study_id)
        if study_id != open_study or case.offer or not case.images:
            return case
        excluding.add(open_study)  # Its draft is on its way from the reader's own model.


def keep_prepared(workspace: Workspace, asked: Case, draft: Draft) -> bool:
    """Returns whether the study now has an offer. One that was made meanwhile stays."""
    if open_case(workspace, asked.study.id).offer is None:
        record_draft(workspace, asked, draft)
    rate_study(workspace, asked, draft)
    return open_case(workspace, asked.study.id).offer is not None


def rate_study(workspace: Workspace, case: Case, draft: Draft | None) -> None:
    with workspace.db.write() as tx:
        triage.rate(tx, case.study, abnormality(draft) if draft else None)
