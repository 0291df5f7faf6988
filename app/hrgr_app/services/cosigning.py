"""What waits for an attending, and what a resident sees afterwards. `reading` does the signing."""

from dataclasses import dataclass

from hrgr_app.services.settings import Setting
from hrgr_app.services.workspace import Workspace
from hrgr_core.translation import mark, tr
from hrgr_db import cosignatures, studies, users
from hrgr_db.cosignatures import Cosignature
from hrgr_db.records import Grade, Study, User

MAX_LISTED = 200
_LAST_SEEN = Setting("last_cosignature_seen", 0)
_GRADES = {
    None: mark("Not graded"),
    Grade.AGREE: mark("Agree"),
    Grade.MINOR: mark("Minor discrepancy"),
    Grade.MAJOR: mark("Major discrepancy"),
}


@dataclass(frozen=True)
class CosignedReport:
    """A report or addendum of a resident's, as an attending has signed it."""

    study: Study
    cosignature: Cosignature
    is_new: bool


def grade_name(grade: Grade | None) -> str:
    """Return a grade as the window names it."""
    return tr(_GRADES[grade])


def count_waiting(workspace: Workspace) -> int:
    """Return how many studies have a resident's report or addendum that waits for an attending."""
    with workspace.db.read() as tx:
        return len(cosignatures.waiting_ids(tx))


def count_new(workspace: Workspace, resident: User) -> int:
    """Return how many of a resident's texts were co-signed since they last listed them."""
    with workspace.db.read() as tx:
        seen = _LAST_SEEN.read(users.get_settings(tx, resident.id))
        return cosignatures.count_after(tx, resident.id, seen)


def show_cosigned(workspace: Workspace, resident: User) -> list[CosignedReport]:
    """Return a resident's latest co-signed texts, the newest first. They then count as seen."""
    with workspace.db.write() as tx:
        seen = _LAST_SEEN.read(users.get_settings(tx, resident.id))
        latest = cosignatures.of_resident(tx, resident.id, MAX_LISTED)
        if latest and latest[0].id > seen:
            users.store_settings(tx, resident.id, {_LAST_SEEN.name: latest[0].id})
        return [
            CosignedReport(studies.get_study(tx, each.study_id), each, each.id > seen)
            for each in latest
        ]
