"""What a fine-tuning run made of each finding, and how many cases it needs. Free of torch."""

from dataclasses import dataclass
from enum import StrEnum

from hrgr_core.model.manifest import GRAVE
from hrgr_core.translation import Message, mark

CASES_TO_LEARN = 15
"""The fewest studies with a finding, and without it, from which its map is trained."""
CASES_TO_RULE_OUT = 59
"""The fewest cases that can show, with 95% confidence, that a threshold denies at most 5%."""
BOXES_TO_PLACE = 10
"""The fewest annotated studies on which a map's places are tested."""


def cases_needed(finding: str, *, assessed: bool) -> int:
    """Return how many cases a run needs to improve a finding, or to begin assessing it."""
    return CASES_TO_RULE_OUT if finding in GRAVE and not assessed else CASES_TO_LEARN


class FindingChange(StrEnum):
    """What a run did about one finding."""

    PROMOTED = "promoted"
    """The new model assesses it, and the old one did not."""
    DEMOTED = "demoted"
    TRAINED = "trained"
    """It stays assessed, with a new map and new thresholds."""
    RECALIBRATED = "recalibrated"
    """It stays assessed, with its old map and new thresholds."""
    NO_CASES = "no_cases"
    """It stays assessed, and nothing could be measured."""
    TOO_FEW_CASES = "too_few_cases"
    """It stays unassessed, as do the next three."""
    NOT_SEEN = "not_seen"
    NOT_RULED_OUT = "not_ruled_out"
    OLD_FORMAT = "old_format"
    MISMATCH = "mismatch"
    """Nothing was changed, because the reports do not fit their images."""


_EXPLANATIONS = {
    FindingChange.PROMOTED: mark(
        "Learned. It finds {0} of {1} cases, with {2} false alarms in {5} other studies."
    ),
    FindingChange.DEMOTED: mark("No longer assessed: it cannot tell your cases from the others."),
    FindingChange.TRAINED: mark(
        "Retrained. It finds {0} of {1} cases, with {2} false alarms in {5} other studies."
    ),
    FindingChange.RECALIBRATED: mark(
        "Recalibrated. It finds {0} of {1} cases, with {2} false alarms in {5} other studies."
    ),
    FindingChange.NO_CASES: mark("Not taught: no report states it."),
    FindingChange.TOO_FEW_CASES: mark(
        "Not learned: it needs {3} studies with it and {4} without, and had {1} and {5}."
    ),
    FindingChange.NOT_SEEN: mark(
        "Not learned: it would find only {0} of {1} cases, with {2} false alarms in {5} other "
        "studies. More cases and boxes would help."
    ),
    FindingChange.NOT_RULED_OUT: mark(
        "Not learned: it could not rule this out safely. More cases and boxes would help."
    ),
    FindingChange.OLD_FORMAT: mark(
        "Not learned: the model in use is of an older kind. Activate the starter model first."
    ),
    FindingChange.MISMATCH: mark("Kept as it was: the reports do not seem to fit their images."),
}


@dataclass(frozen=True)
class FindingResult:
    """One finding in one run. Its figures are from patients that the network had not seen."""

    name: str
    change: FindingChange
    assessed: bool
    """Whether the new model assesses it."""
    cases: int
    controls: int
    cases_needed: int
    hits: int = 0
    false_alarms: int = 0
    auc_before: float | None = None
    auc: float | None = None
    boxes: int = 0
    """The number of cases with an annotation of it."""
    placed: int = 0
    """The number of those in which its map peaks inside the annotation."""
    has_places: bool = False

    @property
    def explanation(self) -> Message:
        """Say what the run made of the finding, and why."""
        numbers = (self.hits, self.cases, self.false_alarms, self.cases_needed, CASES_TO_LEARN)
        return Message(_EXPLANATIONS[self.change], tuple(map(str, (*numbers, self.controls))))
