"""Everything that is on record about one study's report."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from hrgr_app.services.workspace import Workspace
from hrgr_core.names import finding_label, join_list
from hrgr_core.reports.critical import Call, Method, Outcome, subjects_in_words
from hrgr_core.reports.questions import draft_with_questions
from hrgr_core.reports.report import Report
from hrgr_core.translation import mark, tr
from hrgr_db import audit, corrections, cosignatures, critical_results, reopenings, reports
from hrgr_db.audit import AuditAction, AuditEntry
from hrgr_db.drafts import OfferedDraft, drafts_of
from hrgr_db.records import Status
from hrgr_db.reports import Signature

_PROBLEMS = {
    "view_not_shown": mark("A view could not be shown"),
    "contradiction": mark("A contradiction"),
    "side": mark("Sides that disagree"),
    "critical_not_communicated": mark("A critical finding, with no record of who was told"),
    "change_not_communicated": mark(
        "A grave change from what was reported before, with nobody told"
    ),
    "omission": mark("A finding that the impression leaves out"),
    "unanswered": mark("A question or a prior's finding left unanswered"),
    "empty_heading": mark("An empty heading"),
    "empty_impression": mark("An empty impression"),
    "likely_denied": mark("A denial of what the model finds likely"),
    "sex": mark("A word that does not fit the patient's sex"),
    "no_prior": mark("A comparison without an earlier study"),
    "other_language": mark("A sentence in another language"),
}
_METHODS = {
    Method.TELEPHONE: mark("Telephone"),
    Method.IN_PERSON: mark("In person"),
    Method.PAGER: mark("Pager"),
    Method.MESSAGE: mark("Message"),
    Method.IN_REPORT: mark("As the report says"),
}
_OUTCOMES = {
    Outcome.REACHED: mark("Reached"),
    Outcome.NOT_REACHED: mark("Not reached"),
    Outcome.NOT_NEEDED: mark("No call needed"),
}


class HistoryEventKind(Enum):
    """What happened to a report."""

    DRAFTED = auto()
    REDRAFTED = auto()
    PARKED = auto()
    PRELIMINARY = auto()
    IMPORTED = auto()
    SIGNED = auto()
    REOPENED = auto()
    ADDENDUM = auto()
    DISPLACED = auto()
    MOVED = auto()
    ACKNOWLEDGED = auto()
    COSIGNED = auto()
    DECLINED = auto()
    CALLED = auto()


@dataclass(frozen=True)
class HistoryEvent:
    """One step in a report's history."""

    kind: HistoryEventKind
    at: datetime
    who: str
    """A person's name. It is empty for a draft, and for an imported report that names nobody."""
    parts: dict[str, str]
    """The text as it then was, by section."""


def report_history(
    workspace: Workspace, study_id: int, *, with_drafts: bool = True
) -> list[HistoryEvent]:
    """Return a study's drafts, versions, signatures and addenda, oldest first."""
    with workspace.db.read() as tx:
        events = [_drafted(each) for each in drafts_of(tx, study_id) if with_drafts]
        for version in reports.versions_of(tx, study_id):
            kind = (
                HistoryEventKind.PRELIMINARY
                if version.status is Status.PRELIMINARY
                else HistoryEventKind.PARKED
            )
            if version.is_displaced:
                kind = HistoryEventKind.DISPLACED
            parts = _parts(version.report)
            if version.is_addendum:
                parts = {"addendum": version.report.findings.text}
            events.append(HistoryEvent(kind, version.written_at, version.author, parts))
        for reopening in reopenings.of_study(tx, study_id):
            at, parts = reopening.reopened_at, _parts(reopening.report)
            events.append(_signed(reopening.report, reopening.signature))
            events.append(HistoryEvent(HistoryEventKind.REOPENED, at, reopening.author, parts))
        if signed := reports.signed_report(tx, study_id):
            events.append(_signed(*signed))
        events += [
            HistoryEvent(
                HistoryEventKind.ADDENDUM, each.written_at, each.author, {"addendum": each.text}
            )
            for each in reports.addenda_of(tx, study_id)
        ]
        events += [
            HistoryEvent(HistoryEventKind.MOVED, each.made_at, each.author, _parts(each.report))
            for each in corrections.moves(tx, study_id)
            if each.report
        ]
        events += [
            HistoryEvent(
                HistoryEventKind.ACKNOWLEDGED,
                each.at,
                each.reader,
                {"problem": problem_in_words(each)},
            )
            for each in audit.list_entries(tx, study_id)
            if each.act is AuditAction.ACKNOWLEDGED
        ]
        events += [
            HistoryEvent(
                HistoryEventKind.CALLED,
                each.recorded_at,
                each.author,
                {"call": call_in_words(each.call), "about": subjects_in_words(each.call.subjects)},
            )
            for each in critical_results.calls_of(tx, study_id)
        ]
        events += [
            HistoryEvent(
                HistoryEventKind.DECLINED if each.is_declined else HistoryEventKind.COSIGNED,
                each.signed_at,
                each.attending,
                {"resident": each.preliminary.author},
            )
            for each in cosignatures.of_study(tx, study_id)
        ]
    return sorted(events, key=lambda event: event.at)


def problem_in_words(entry: AuditEntry) -> str:
    """Return the problem that an audit entry says was acknowledged."""
    kind, finding = entry.facts.get("problem", ""), entry.facts.get("finding")
    name = tr(_PROBLEMS[kind]) if kind in _PROBLEMS else kind.replace("_", " ").capitalize()
    return tr("{} ({})").format(name, finding_label(finding)) if finding else name


def method_name(method: Method) -> str:
    """Return a way of telling somebody as the window names it."""
    return tr(_METHODS[method])


def outcome_name(outcome: Outcome) -> str:
    """Return a call's outcome as the window names it."""
    return tr(_OUTCOMES[outcome])


def call_in_words(call: Call) -> str:
    """Return a call on one line: what came of it, when, who and how."""
    how = method_name(call.method) if call.method else ""
    parts = (outcome_name(call.outcome), f"{call.at.astimezone():%Y-%m-%d %H:%M}", call.person, how)
    return " · ".join(filter(None, parts))


def _named(findings: Iterable[str]) -> str:
    return join_list(map(finding_label, findings))


def _signed(report: Report, signature: Signature) -> HistoryEvent:
    kind = HistoryEventKind.SIGNED if signature.signer else HistoryEventKind.IMPORTED
    parts = _parts(report) | {"confirmed": _named(signature.confirmed)}
    who = signature.signer or signature.elsewhere.signer
    return HistoryEvent(kind, signature.signed_at, who, parts)


def _drafted(offered: OfferedDraft) -> HistoryEvent:
    draft = offered.draft
    parts = {
        "asked": _named(offered.ticked or ()),
        "declined": " ".join(w.message for w in draft.warnings if draft.declined),
        "findings": draft_with_questions(draft).text,
        "model": draft.model,
    }
    kind = HistoryEventKind.DRAFTED if offered.ticked is None else HistoryEventKind.REDRAFTED
    return HistoryEvent(kind, offered.offered_at, "", parts)


def _parts(report: Report) -> dict[str, str]:
    told, ticks = report.told, report.ticks.items()
    return report.sections | {
        "ticked": _named(finding for finding, is_on in ticks if is_on),
        "cleared": _named(finding for finding, is_on in ticks if not is_on),
        "told": f"{told.person}, {told.at.astimezone():%Y-%m-%d %H:%M}" if told else "",
    }
