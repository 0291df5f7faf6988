"""An estimate of the time that a fine-tuning run still needs, from its progress events."""

from typing import NamedTuple

from hrgr_core.model.settings import TuningSettings
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.training.tuning import events

_MIN_SECONDS_FOR_PACE = 2
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.25, 1000
# A step of learning the wording, on one CPU core. It stands in until the run has timed its own.
_USUAL_STEP_SECONDS = 0.12
# What other work costs, in such steps.
_REINFORCE_STEP, _TWO_DRAFTS, _SCORING_AND_SAVING = 2.7, 0.3, 13


class Estimate(NamedTuple):
    """The seconds that remain."""

    seconds: float
    is_lower_bound: bool
    """Whether the encoder may still be tuned, which takes a time that cannot be foreseen."""


class TimeLeft:
    """Estimates the time left in one training process. A resumed run needs a new instance."""

    def __init__(self, settings: TuningSettings | None = None) -> None:
        self._settings = settings or TuningSettings()
        self._reports = 0
        self._starts: dict[str, tuple[float, int]] = {}
        """The time and step of each stage's first event. A resumed stage does not begin at 0."""
        self._paces: dict[str, float] = {}

    def after(self, event: events.Advanced, now: float) -> Estimate | None:
        """Take in an event, and return the estimate, or None until a pace has been measured."""
        stage, done, total = event.stage, event.done, event.total
        if stage == events.EXAMINING:
            self._reports = total
        elif stage == events.COMPARING:
            # It begins with a quick draft for each finding, which says nothing of its pace.
            done, total = max(done - len(FINDINGS), 0), max(total - len(FINDINGS), 0)
        if stage not in self._starts or not done:
            self._starts[stage] = (now, done)
        since, done_then = self._starts[stage]
        if done > done_then and (now - since >= _MIN_SECONDS_FOR_PACE or done == total):
            self._paces[stage] = (now - since) / (done - done_then)
        if not self._paces:
            return None

        step = self._paces.get(events.IMITATING, _USUAL_STEP_SECONDS)
        paces = self._expected_paces(step) | self._paces
        later = events.STAGES[events.STAGES.index(stage) + 1 :]
        counts = {name: n for name, n in self._expected_counts().items() if name in later}
        counts[stage] = total - done
        seconds = sum(count * paces.get(name, 0) for name, count in counts.items())
        may_tune_encoder = stage == events.TUNING_ENCODER or (
            stage == events.EXAMINING
            and self._training_reports >= self._settings.studies_for_encoder
        )
        return Estimate(seconds + _SCORING_AND_SAVING * step, may_tune_encoder)

    @property
    def _training_reports(self) -> float:
        return self._reports * (1 - _HELD_OUT_SHARE)

    def _expected_counts(self) -> dict[str, float]:
        settings = self._settings
        shown = (self._training_reports + settings.rehearsals) * settings.epochs
        rewarded = self._training_reports * settings.reinforce_epochs
        return {
            events.IMITATING: max(shown / settings.batch_size, settings.min_steps),
            events.REINFORCING: max(rewarded / settings.batch_size, settings.min_reinforce_steps),
            events.COMPARING: min(self._reports * _HELD_OUT_SHARE, _MOST_HELD_OUT),
        }

    def _expected_paces(self, step: float) -> dict[str, float]:
        return {
            events.IMITATING: step,
            events.REINFORCING: _REINFORCE_STEP * step,
            # Each of the two models reads a held-out study's images again.
            events.COMPARING: 2 * self._paces.get(events.EXAMINING, 0) + _TWO_DRAFTS * step,
        }
