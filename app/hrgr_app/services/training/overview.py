"""What there is to learn from, and whether a run is worth it."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto

from hrgr_app.services.models import Shelf, read_shelf
from hrgr_app.services.report_language import chosen_language, report_language
from hrgr_app.services.training.effort import (
    Correction,
    Effort,
    Period,
    effort_of,
    over_time,
    read_corrections,
)
from hrgr_app.services.training.material import Material, read_material
from hrgr_app.services.training.runs import Plan, RunBusyError, holding_run
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.evaluation.promotion import MIN_REPORTS_TO_JUDGE
from hrgr_core.nlp.language import Language
from hrgr_core.training.tuning.snapshot import MIN_REPORTS, check_enough
from hrgr_db import training_examples
from hrgr_db.database import Transaction

_NEW_SHARE = 0.1
_LITTLE_EFFORT = 5
"""Corrections in 100 words."""


class Advice(Enum):
    TOO_FEW = auto()
    TOO_FEW_PATIENTS = auto()
    CANDIDATE_WAITS = auto()
    TOO_FEW_TO_JUDGE = auto()
    LITTLE_NEW = auto()
    LITTLE_TO_GAIN = auto()
    WORTH_IT = auto()


@dataclass(frozen=True)
class Overview:
    shelf: Shelf
    material: Material
    new_reports: int
    """Signed since the active model's run began."""
    untried_reports: int
    """Signed since the last run from the active model, too."""
    effort: Effort
    """With the active model's drafts."""
    period: Period
    effort_over_time: dict[date, Effort]
    unfinished: Plan | None

    @property
    def advice(self) -> Advice:
        reports, held_out = len(self.material.usable), self.material.held_out
        try:
            check_enough(reports - held_out, held_out)
        except HrgrError:
            return Advice.TOO_FEW if reports < MIN_REPORTS else Advice.TOO_FEW_PATIENTS
        if held_out < MIN_REPORTS_TO_JUDGE:
            return Advice.TOO_FEW_TO_JUDGE
        if self.untried_reports < max(MIN_REPORTS, _NEW_SHARE * reports):
            used = {activation.model for activation in self.shelf.activations}
            untried = (model for model in self.shelf.models if model.version not in used)
            waits = any(map(self.shelf.is_recommended, untried))
            return Advice.CANDIDATE_WAITS if waits else Advice.LITTLE_NEW
        if self.effort.reports >= MIN_REPORTS and self.effort.in_100_words < _LITTLE_EFFORT:
            return Advice.LITTLE_TO_GAIN
        return Advice.WORTH_IT


class Stocktaker:
    """Goes through the signed reports again only after a change to them. For one thread."""

    def __init__(self) -> None:
        self._languages: dict[int, Language] = {}
        self._mark: object = None
        self._stock: tuple[Material, list[Correction]] | None = None

    def take(self, tx: Transaction, signer: str | None) -> tuple[Material, list[Correction]]:
        mark = training_examples.change_token(tx), signer, chosen_language(tx), report_language(tx)
        if self._stock is None or mark != self._mark:
            self._stock = read_material(tx, signer, self._languages), read_corrections(tx)
            self._mark = mark
        return self._stock


def read_overview(
    workspace: Workspace, signer: str | None = None, stocktaker: Stocktaker | None = None
) -> Overview:
    """Also keeps the candidate of a run that ended just before a crash."""
    unfinished = None
    with suppress(RunBusyError), holding_run(workspace, waits=False) as run:
        unfinished = run.unfinished()
    with workspace.db.read() as tx:
        shelf = read_shelf(tx)
        material, corrections = (stocktaker or Stocktaker()).take(tx, signer)
    active = shelf.active
    tries = [m for m in shelf.models if (m.parent, m.signer) == (active.version, material.signer)]
    # A model of one signer's reports has seen nothing of anyone else's.
    learned = active.last_report if active.signer in (None, material.signer) else 0
    tried = max([learned, *(model.last_report for model in tries)])
    return Overview(
        shelf,
        material,
        sum(lesson.report > learned for lesson in material.usable),
        sum(lesson.report > tried for lesson in material.usable),
        effort_of([each for each in corrections if each.model == active.version]),
        *over_time(corrections),
        unfinished,
    )
