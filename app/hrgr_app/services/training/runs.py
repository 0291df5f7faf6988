"""A workspace's one fine-tuning run: starting, resuming, discarding and saving it as a model.

The training itself writes only to the run's folder and the cache, so it cannot harm the rest.
"""

import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from filelock import FileLock, Timeout

from hrgr_app.services.approved_words import read_allowlist
from hrgr_app.services.models import (
    ModelRegistry,
    ensure_local_copy,
    model_damage,
    model_folder,
    open_registry,
    register_model,
)
from hrgr_app.services.roles import Permission, require_of_reader
from hrgr_app.services.templates import load_library
from hrgr_app.services.training.examples import TrainingExamples, read_examples, signed_studies
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.evaluation.finding_results import CASES_TO_LEARN
from hrgr_core.evaluation.promotion import Outcome
from hrgr_core.io.atomic import atomic_write
from hrgr_core.model.settings import TuningSettings
from hrgr_core.nlp.language import load_site_words
from hrgr_core.nlp.languages import language
from hrgr_core.templates.mining import without_names
from hrgr_core.training.tuning import events
from hrgr_core.training.tuning.events import CANDIDATE
from hrgr_core.training.tuning.snapshot import (
    SignedStudy,
    Snapshot,
    check_enough_reports,
    read_snapshot,
    text_exclusion,
    write_snapshot,
)
from hrgr_core.translation import tr
from hrgr_db import models, site_findings
from hrgr_db.database import Transaction
from hrgr_db.models import ModelRecord
from hrgr_db.records import ModelOrigin

_RUN, _PLAN, _OUTCOME = "run", "plan.json", "outcome.json"
_LOCK_TIMEOUT_SECONDS = 2
_Stored = TypeVar("_Stored")
_MIN_SECONDS_FOR_PACE = 2
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.25, 1000
_REPORTS_TO_TUNE_MAPS = 4 * CASES_TO_LEARN
"""From here on, some finding may well have enough cases."""
# A step of learning the wording, on one CPU core. It stands in until the run has timed its own.
_USUAL_STEP_SECONDS = 0.12
# What other work costs, in such steps.
_REINFORCE_STEP, _TWO_DRAFTS, _SCORING_AND_SAVING = 2.7, 0.3, 13


class RunBusyError(HrgrError):
    """Another window or command holds the run's lock."""


@dataclass(frozen=True)
class RunPlan:
    """What a run was started with, as it is stored in the run's folder."""

    author: str
    parent: str
    signer: str | None
    settings: TuningSettings
    reports: int
    left_out: dict[str, int]
    last_report: int


class Run:
    """The lock on the workspace's run, and the operations that need it.

    One program holds it at a time, from construction until `release`, which any thread may call.
    """

    def __init__(self, workspace: Workspace, *, waits: bool = True) -> None:
        """Take the lock.

        With `waits`, wait long enough for a program that only inspects the run.
        """
        self._workspace = workspace
        self.folder = workspace.local / _RUN
        self._lock = FileLock(workspace.local / "run.lock", mode=0o600, thread_local=False)
        try:
            self._lock.acquire(_LOCK_TIMEOUT_SECONDS if waits else 0)
        except Timeout:
            raise RunBusyError(
                tr("Another window or command is fine-tuning here already.")
            ) from None

    def release(self) -> None:
        self._lock.release()

    def start(
        self, author: str, signer: str | None = None, settings: TuningSettings | None = None
    ) -> RunPlan:
        """Snapshot the training examples and start a run, replacing any unfinished one."""
        require_of_reader(self._workspace, Permission.TRAIN)
        workspace, settings = self._workspace, settings or TuningSettings()
        with workspace.db.read() as tx:
            examples = read_examples(tx, signer)
            studies, left_out = _readable_studies(tx, examples)
        registry = open_registry(workspace)
        parent = ensure_local_copy(workspace, registry.active)
        folder = model_folder(parent, workspace.folder)
        if damage := model_damage(folder):
            raise HrgrError(
                tr("The active model cannot be fine-tuned ({}); roll back first.").format(damage)
            )
        with workspace.db.read() as tx:
            curation = load_library(tx, folder, language(examples.language))
            allowlist, own_findings = read_allowlist(tx), site_findings.load(tx)
            outcome = models.outcome(tx, parent.version)
        base = _untuned_ancestor(registry, parent, workspace.folder)
        snapshot = Snapshot(
            folder.relative_to(workspace.folder).as_posix(),
            studies,
            tuple(without_names(template, allowlist) for template in curation.for_reports),
            curation.curated,
            curation.library.anatomy_order,
            settings,
            examples.language,
            load_site_words(workspace.folder),
            tuple(own_findings),
            base.path if base else None,
            outcome.probabilities if outcome else {},
        )
        counts = (len(studies), left_out, examples.last_report)
        plan = RunPlan(author, parent.version, examples.signer, settings, *counts)
        self.discard()
        self.folder.mkdir(mode=0o700, exist_ok=True)
        write_snapshot(snapshot, self.folder)
        _write(plan, self.folder / _PLAN)  # Last: a folder without it is no run.
        return plan

    def check_may_resume(self) -> None:
        """Raise unless there is a run that can be resumed, and the reader may fine-tune."""
        require_of_reader(self._workspace, Permission.TRAIN)
        if self.unfinished() is None:
            raise HrgrError(tr("The run cannot go on, as its model or its studies have changed."))

    def unfinished(self) -> RunPlan | None:
        """Return the plan of a run that can be resumed, or None.

        A run cannot be resumed once the active model has changed or one of its studies is excluded.
        """
        plan = _read(self.folder / _PLAN, RunPlan)
        if plan is None or plan.parent != open_registry(self._workspace).active.version:
            return None
        with self._workspace.db.read() as tx:
            usable = {str(example.study) for example in read_examples(tx).usable}
        with suppress(FileError):
            if all(study.id in usable for study in read_snapshot(self.folder).studies):
                return plan
        return None

    def finish(self, outcome: Outcome) -> ModelRecord:
        """Register the new model, whatever its verdict, without activating it."""
        plan = _read(self.folder / _PLAN, RunPlan)
        if plan is None:
            raise FileError(self.folder, tr("the run's files are damaged; start a new run"))
        _write(outcome, self.folder / _OUTCOME)  # From here on, `recover` can finish the job.
        record = ModelRecord(
            outcome.model,
            ModelOrigin.TUNED,
            author=plan.author,
            verdict=outcome.verdict,
            reason=outcome.reason,
            signer=plan.signer,
            last_report=plan.last_report,
        )
        skipped = dict(Counter(plan.left_out) + Counter(outcome.skipped))
        candidate, outcome = self.folder / CANDIDATE, replace(outcome, skipped=skipped)
        model = register_model(self._workspace, candidate, record, outcome)
        self.discard()
        return model

    def recover(self) -> None:
        """Finish a run that ended just before a crash, and clear one that never fully started."""
        if not (self.folder / _PLAN).exists():
            self.discard()  # Its snapshot holds reports, and nothing would ever take it up.
        elif outcome := _read(self.folder / _OUTCOME, Outcome):
            try:
                self.finish(outcome)
            except FileError as error:
                if not error.path.is_relative_to(self._workspace.models):
                    raise
                (self.folder / _OUTCOME).unlink()  # The checkpoints will give the model again.

    def discard_unless_resumable(self) -> None:
        """Discard a failed run that has no checkpoint, since it would only fail again."""
        if not any(self.folder.glob("*.safetensors")):
            self.discard()

    def discard(self) -> None:
        """Delete the run's files."""
        for name in (_OUTCOME, _PLAN):
            (self.folder / name).unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)


@contextmanager
def locked_run(workspace: Workspace, *, waits: bool = True) -> Iterator[Run]:
    """Hold the run's lock for a block, after recovering from any crash."""
    run = Run(workspace, waits=waits)
    try:
        run.recover()
        yield run
    finally:
        run.release()


def discard_run(workspace: Workspace) -> None:
    """Delete the unfinished run, if there is one."""
    require_of_reader(workspace, Permission.TRAIN)
    with locked_run(workspace) as run:
        run.discard()


def recover_run(workspace: Workspace) -> None:
    """Recover from a crash unless the run is busy, so that no model is missing from a list."""
    folder = workspace.local / _RUN
    if (folder / _OUTCOME).exists() or (folder.exists() and not (folder / _PLAN).exists()):
        with suppress(RunBusyError), locked_run(workspace, waits=False):
            pass


class Estimate(NamedTuple):
    """The seconds that remain."""

    seconds: float
    is_lower_bound: bool
    """Whether the image model may still be tuned, which takes a time that cannot be foreseen."""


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
        is_lower_bound = stage == events.EXAMINING and self._reports >= _REPORTS_TO_TUNE_MAPS
        is_lower_bound |= stage in events.IMAGE_STAGES and stage not in self._paces
        return Estimate(seconds + _SCORING_AND_SAVING * step, is_lower_bound)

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
            # Each of the two models looks at a held-out study's images again.
            events.COMPARING: 2 * self._paces.get(events.EXAMINING, 0) + _TWO_DRAFTS * step,
        }


def _readable_studies(
    tx: Transaction, examples: TrainingExamples
) -> tuple[tuple[SignedStudy, ...], dict[str, int]]:
    """Return the studies whose text can teach, and count the others. Too few raise HrgrError."""
    studies, left_out, written_in = [], Counter(examples.left_out), language(examples.language)
    for study in signed_studies(tx, examples.usable):
        if reason := text_exclusion(study.findings, written_in):
            left_out[reason] += 1
        else:
            studies.append(study)
    held_out = sum(study.held_out for study in studies)
    check_enough_reports(len(studies) - held_out, held_out, left_out)
    return tuple(studies), dict(left_out)


def _untuned_ancestor(
    registry: ModelRegistry, model: ModelRecord, root: Path
) -> ModelRecord | None:
    """Return the model that a line of runs began from, or the earliest that is still intact."""
    known, found = {each.version: each for each in registry.models}, None
    while model.origin is ModelOrigin.TUNED and model.parent in known:
        model = known.pop(model.parent)
        if model.path and not model_damage(model_folder(model, root)):
            found = model
    return found


def _write(content: object, path: Path) -> None:
    atomic_write(path, msgspec.json.encode(content), mode=0o600)


def _read(path: Path, kind: type[_Stored]) -> _Stored | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
