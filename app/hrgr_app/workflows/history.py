"""Everything that is on record about one study's report."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from hrgr_app.workflows.workspace import Workspace
from hrgr_core.names import finding_label, listed
from hrgr_core.provenance import SourcedText
from hrgr_core.stored_messages import tr_stored
from hrgr_db import addenda, corrections, drafts, reports
from hrgr_db.records import Status
from hrgr_db.report_records import OfferedDraft, Report


class EventKind(Enum):
    DRAFTED = auto()
    REDRAFTED = auto()
    PARKED = auto()
    PRELIMINARY = auto()
    IMPORTED = auto()
    SIGNED = auto()
    ADDENDUM = auto()
    DISPLACED = auto()
    MOVED = auto()


@dataclass(frozen=True)
class Event:
    kind: EventKind
    at: datetime
    who: str
    """A person's name, or a model's version."""
    parts: dict[str, str]
    """The text as it then was, by section."""


def history_of(workspace: Workspace, study_id: int, *, with_drafts: bool = True) -> list[Event]:
    """Oldest first."""
    with workspace.db.read() as tx:
        events = [_drafted(each) for each in drafts.of_study(tx, study_id) if with_drafts]
        for version in reports.versions(tx, study_id):
            kind = (
                EventKind.PRELIMINARY if version.status is Status.PRELIMINARY else EventKind.PARKED
            )
            if version.is_displaced:
                kind = EventKind.DISPLACED
            events.append(Event(kind, version.written_at, version.author, _parts(version.report)))
        if signed := reports.signed(tx, study_id):
            report, signature = signed
            kind = EventKind.SIGNED if signature.signer else EventKind.IMPORTED
            parts = _parts(report) | {"confirmed": _named(signature.confirmed)}
            events.append(Event(kind, signature.signed_at, signature.signer or "", parts))
        events += [
            Event(EventKind.ADDENDUM, each.written_at, each.author, {"addendum": each.text})
            for each in addenda.of_study(tx, study_id)
        ]
        events += [
            Event(EventKind.MOVED, each.made_at, each.author, _parts(each.report))
            for each in corrections.moves(tx, study_id)
            if each.report
        ]
    return sorted(events, key=lambda event: event.at)


def _named(findings: Iterable[str]) -> str:
    return listed(map(finding_label, findings))


def _drafted(offered: OfferedDraft) -> Event:
    draft = offered.draft
    parts = {
        "asked": _named(offered.ticked or ()),
        "declined": " ".join(tr_stored(w.message) for w in draft.warnings if draft.declined),
        "findings": SourcedText.from_draft(draft).text,
    }
    kind = EventKind.DRAFTED if offered.ticked is None else EventKind.REDRAFTED
    return Event(kind, offered.offered_at, draft.model, parts)


def _parts(report: Report) -> dict[str, str]:
    told, ticks = report.told, report.ticks.items()
    return report.sections | {
        "ticked": _named(finding for finding, is_on in ticks if is_on),
        "cleared": _named(finding for finding, is_on in ticks if not is_on),
        "told": f"{told.person}, {told.at.astimezone():%Y-%m-%d %H:%M}" if told else "",
    }
