"""Marking studies urgent, and rating them by their drafts before anyone opens them."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime

from hrgr_app.services.corrections import draft_for_corrected_age
from hrgr_app.services.reading import Case, open_case, record_draft
from hrgr_app.services.settings import report_language
from hrgr_app.services.worklist import upcoming_study
from hrgr_app.services.workspace import Workspace
from hrgr_core.drafts import Draft, WarningKind
from hrgr_core.nlp.findings import FINDINGS
from hrgr_db import templates, worklist
from hrgr_db.worklist import UNRATED_RANK, RatedFindings

_PARTLY_SEEN = (WarningKind.UNREADABLE_IMAGE, WarningKind.NO_FRONTAL_VIEW)
# A critical finding cannot wait even while it is only a question.
_CRITICAL = ("pneumothorax", "pneumoperitoneum")
_GRAVE = ("mass", "edema", "opacity", "effusion", "nodule", "fracture", "mediastinal_widening")
# Below this probability, a question on a critical finding waits behind every stated grave one.
_FAINT = 0.25


@dataclass(frozen=True, order=True)
class Flag:
    """A stated or open finding, with its rank in the worklist."""

    rank: float
    finding: str
    is_open: bool

    @property
    def is_grave(self) -> bool:
        return self.finding in _CRITICAL + _GRAVE

    @property
    def is_critical(self) -> bool:
        return self.finding in _CRITICAL


@dataclass(frozen=True)
class Preparation:
    """A study that is being drafted in the background."""

    case: Case
    templates_changed_at: datetime | None
    """When the templates had last changed, as the work began."""


def mark_urgent(workspace: Workspace, study_id: int, urgent: bool) -> None:
    """Mark a study as urgent, or take the mark away."""
    with workspace.db.write() as tx:
        worklist.mark_urgent(tx, study_id, urgent)


def severity_rank(finding: str, *, is_open: bool, is_faint: bool = False) -> float:
    """Return the worklist's rank for a finding. A study that is not rated has `UNRATED_RANK`."""
    if finding in _CRITICAL:
        tier = (1.1 if is_faint else 1.4) if is_open else 1.6
    elif finding in _GRAVE:
        tier = 0.8 if is_open else 1.2
    else:
        tier = 0.2 if is_open else 0.4
    place = FINDINGS.index(finding) if finding in FINDINGS else len(FINDINGS)
    return tier - 0.1 * place / len(FINDINGS)


def by_severity(findings: RatedFindings, faint: Collection[str] = ()) -> list[Flag]:
    """Return the stated and the open findings together, the most serious first."""
    flags = [
        Flag(severity_rank(finding, is_open=is_open, is_faint=finding in faint), finding, is_open)
        for is_open, names in ((False, findings.stated), (True, findings.open))
        for finding in names
    ]
    return sorted(flags, reverse=True)


def flags_to_name(findings: RatedFindings) -> list[Flag]:
    """Return what a study's row names: its most serious finding, and any critical question.

    A stated grave finding comes before every question, since a narrow row loses its end.
    """
    flags = by_severity(findings, faint=findings.open)
    if not flags or flags[0].is_critical:
        return flags[:1]
    return [flags[0], *[flag for flag in flags if flag.is_critical][:1]]


def rating_of(draft: Draft) -> tuple[float | None, RatedFindings]:
    """Return the rank of the draft's gravest finding, and its findings.

    There is no rank where the model did not see a whole chest study, unless what it saw is grave:
    a low one would pass for normal.
    """
    stated = {*draft.described, *draft.likely} - {*draft.not_assessed, *draft.open}
    faint = [name for name, probability in draft.probabilities.items() if probability < _FAINT]
    flags = by_severity(RatedFindings(tuple(stated), draft.open), faint)
    rank = flags[0].rank if flags else 0.0
    is_partly_seen = draft.declined or any(each.kind in _PARTLY_SEEN for each in draft.warnings)
    findings = RatedFindings(
        tuple(flag.finding for flag in flags if not flag.is_open),
        tuple(flag.finding for flag in flags if flag.is_open),
    )
    return None if is_partly_seen and rank < UNRATED_RANK else rank, findings


def next_to_prepare(
    workspace: Workspace, open_study: int, failed: Collection[int]
) -> Preparation | None:
    """Return the study that will be read next if it has no draft, or else any unrated one."""
    templates_changed_at = _templates_changed_at(workspace)
    case = _next_case(workspace, open_study, failed)
    return Preparation(case, templates_changed_at) if case else None


def store_prepared_draft(workspace: Workspace, preparation: Preparation, draft: Draft) -> bool:
    """Store a background draft and its rating, and return False if retrying is useless.

    A draft that was stored meanwhile stays. One made before the templates changed is dropped.
    """
    study = preparation.case.study
    if _templates_changed_at(workspace) != preparation.templates_changed_at:
        return True
    if _open_case(workspace, study.id).offer is None:
        record_draft(workspace, preparation.case, draft)
    rate_study(workspace, preparation.case, draft)
    now = _open_case(workspace, study.id)
    return now.offer is not None or now.study.image_revision != study.image_revision


def rate_study(workspace: Workspace, case: Case, draft: Draft | None) -> None:
    """Store a study's rank and findings for the worklist. Without a draft, it gets neither."""
    rank, findings = (
        rating_of(draft_for_corrected_age(draft, case.study)) if draft else (None, None)
    )
    with workspace.db.write() as tx:
        worklist.store_rating(tx, case.study, rank, findings)


def _templates_changed_at(workspace: Workspace) -> datetime | None:
    with workspace.db.read() as tx:
        return templates.last_changed(tx)


def _open_case(workspace: Workspace, study_id: int) -> Case:
    """Load a case, ignoring a draft in the workspace's former language unless a report exists."""
    case = open_case(workspace, study_id)
    if case.offer and not case.study.status.has_report:
        with workspace.db.read() as tx:
            if case.offer.draft.language != report_language(tx).code:
                return replace(case, offer=None)
    return case


def _next_case(workspace: Workspace, open_study: int, failed: Collection[int]) -> Case | None:
    upcoming = upcoming_study(workspace, open_study)
    if upcoming and upcoming not in failed:
        case = _open_case(workspace, upcoming)
        if case.images and case.offer is None:
            return case
    excluding = set(failed)
    while True:
        with workspace.db.read() as tx:
            study_id = worklist.first_unrated(tx, excluding)
        if study_id is None:
            return None
        case = open_case(workspace, study_id)
        if study_id != open_study or case.offer or not case.images:
            return case
        excluding.add(open_study)  # Its draft is on its way from the reader's own model.
