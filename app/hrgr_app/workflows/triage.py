"""Marking studies urgent, and rating them by their drafts before anyone opens them."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime

from hrgr_app.workflows.correcting.as_filed import draft_as_filed
from hrgr_app.workflows.reading import Case, open_case, record_draft
from hrgr_app.workflows.report_language import report_language
from hrgr_app.workflows.worklist import upcoming_study
from hrgr_app.workflows.workspace import Workspace
from hrgr_core.drafts import Draft, WarningKind
from hrgr_db import templates, triage

_PARTLY_SEEN = (WarningKind.UNREADABLE_IMAGE, WarningKind.NO_FRONTAL_VIEW)


@dataclass(frozen=True)
class Preparation:
    case: Case
    templates_of: datetime | None
    """When the templates had last changed, as the work began."""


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


def next_to_prepare(
    workspace: Workspace, open_study: int, failed: Collection[int]
) -> Preparation | None:
    """The study that will be read next if it has no draft, or else any that is not rated."""
    templates_of = _templates_of(workspace)
    case = _next_case(workspace, open_study, failed)
    return Preparation(case, templates_of) if case else None


def keep_prepared(workspace: Workspace, asked: Preparation, draft: Draft) -> bool:
    """Returns false where asking the model again would not help.

    An offer that was made meanwhile stays, and a draft that the templates overtook is dropped.
    """
    study = asked.case.study
    if _templates_of(workspace) != asked.templates_of:
        return True
    if _case(workspace, study.id).offer is None:
        record_draft(workspace, asked.case, draft)
    rate_study(workspace, asked.case, draft)
    now = _case(workspace, study.id)
    return now.offer is not None or now.study.image_revision != study.image_revision


def rate_study(workspace: Workspace, case: Case, draft: Draft | None) -> None:
    with workspace.db.write() as tx:
        triage.rate(
            tx, case.study, abnormality(draft_as_filed(draft, case.study)) if draft else None
        )


def _templates_of(workspace: Workspace) -> datetime | None:
    with workspace.db.read() as tx:
        return templates.last_changed(tx)


def _case(workspace: Workspace, study_id: int) -> Case:
    """An offer in a language that the workspace has left is none, unless a report was begun."""
    case = open_case(workspace, study_id)
    if case.offer and not case.study.status.has_report:
        with workspace.db.read() as tx:
            if case.offer.draft.language != report_language(tx).code:
                return replace(case, offer=None)
    return case


def _next_case(workspace: Workspace, open_study: int, failed: Collection[int]) -> Case | None:
    upcoming = upcoming_study(workspace, open_study)
    if upcoming and upcoming not in failed:
        case = _case(workspace, upcoming)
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
