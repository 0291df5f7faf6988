"""What a run found, and what people found when they compared its drafts blind."""

import hashlib
import math
from dataclasses import dataclass

from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.evaluation.bootstrap import Interval
from hrgr_core.evaluation.promotion import DraftPair, Outcome
from hrgr_core.translation import tr
from hrgr_db import models, training_examples
from hrgr_db.records import Preference, User

_Z = 1.96
_PAGE = 500


@dataclass(frozen=True)
class Tally:
    candidate: int
    parent: int
    neither: int

    @property
    def rate(self) -> Interval | None:
        """The candidate's share of the votes that chose a draft, with Wilson's 95% interval."""
        chosen = self.candidate + self.parent
        if not chosen:
            return None
        middle = (self.candidate + _Z**2 / 2) / (chosen + _Z**2)
        spread = (
            _Z * math.sqrt(self.candidate * self.parent / chosen + _Z**2 / 4) / (chosen + _Z**2)
        )
        return Interval(self.candidate / chosen, max(middle - spread, 0), min(middle + spread, 1))


@dataclass(frozen=True)
class BlindPair:
    study: int
    signed: str
    drafts: tuple[str, str]
    """In the order in which they are shown."""
    authors: tuple[Preference, Preference]


def outcome_of(workspace: Workspace, version: str) -> Outcome:
    with workspace.db.read() as tx:
        outcome = models.outcome(tx, version)
    if outcome is None:
        raise HrgrError(
            tr("Model {} was not fine-tuned here, so it has no verdict.").format(version)
        )
    return outcome


def blind_pairs(workspace: Workspace, version: str, voter: User) -> list[BlindPair]:
    """The held-out studies whose two drafts differ, and on which the voter has yet to vote."""
    pairs = outcome_of(workspace, version).drafts
    ids = [int(pair.study) for pair in pairs]
    with workspace.db.read() as tx:
        pages = (
            training_examples.list_examples(tx, ids[at : at + _PAGE])
            for at in range(0, len(ids), _PAGE)
        )
        usable = {lesson.study for page in pages for lesson in page if not lesson.obstacle}
        waiting = usable - models.voted_study_ids(tx, version, voter)

    def lot(pair: DraftPair) -> bytes:
        return hashlib.sha256(f"{version} {pair.study} {voter.id}".encode()).digest()

    return [
        _blinded(pair, candidate_first=lot(pair)[-1] % 2 == 0)
        for pair in sorted(pairs, key=lot)
        if int(pair.study) in waiting and pair.active != pair.candidate
    ]


def vote(workspace: Workspace, version: str, voter: User, study: int, choice: Preference) -> None:
    with workspace.db.write() as tx:
        models.cast_vote(tx, version, study, voter, choice)


def tally_of(workspace: Workspace, version: str) -> Tally:
    with workspace.db.read() as tx:
        count = models.count_votes(tx, version)
    return Tally(count[Preference.CANDIDATE], count[Preference.PARENT], count[Preference.NEITHER])


def _blinded(pair: DraftPair, *, candidate_first: bool) -> BlindPair:
    sides = [(pair.candidate, Preference.CANDIDATE), (pair.active, Preference.PARENT)]
    (left, by_left), (right, by_right) = sides if candidate_first else reversed(sides)
    return BlindPair(int(pair.study), pair.signed, (left, right), (by_left, by_right))
