"""A workspace's one fine-tuning run: starting, resuming, discarding and saving it as a model.

The training itself writes only to the run's folder and the cache, so it cannot harm the rest.
"""

import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock, Timeout

from hrgr_app.services.approved_words import read_allowlist
from hrgr_app.services.models import (
    ensure_local_copy,
    model_damage,
    model_folder,
    open_registry,
    register_model,
)
from hrgr_app.services.templates import load_library
from hrgr_app.services.training.examples import TrainingExamples, read_examples, signed_studies
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.evaluation.promotion import Outcome
from hrgr_core.io.atomic import atomic_write
from hrgr_core.model.settings import TuningSettings
from hrgr_core.nlp.language import load_site_words
from hrgr_core.nlp.languages import language
from hrgr_core.templates.mining import without_names
from hrgr_core.training.tuning.events import CANDIDATE
from hrgr_core.training.tuning.snapshot import (
    OTHER_LANGUAGE,
    Snapshot,
    check_enough_reports,
    read_snapshot,
    write_snapshot,
)
from hrgr_core.translation import tr
from hrgr_db.models import ModelRecord
from hrgr_db.records import ModelOrigin

_RUN, _PLAN, _OUTCOME = "run", "plan.json", "outcome.json"
_LOCK_TIMEOUT_SECONDS = 2
_Stored = TypeVar("_Stored")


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
        workspace, settings = self._workspace, settings or TuningSettings()
        with workspace.db.read() as tx:
            examples = read_examples(tx, signer)
            _check_examples(examples)
            studies = signed_studies(tx, examples.usable)
        parent = ensure_local_copy(workspace, open_registry(workspace).active)
        folder = model_folder(parent, workspace.folder)
        if damage := model_damage(folder):
            raise HrgrError(
                tr("The active model cannot be fine-tuned ({}); roll back first.").format(damage)
            )
        with workspace.db.read() as tx:
            curation = load_library(tx, folder, language(examples.language))
            allowlist = read_allowlist(tx)
        snapshot = Snapshot(
            folder.relative_to(workspace.folder).as_posix(),
            studies,
            tuple(without_names(template, allowlist) for template in curation.for_reports),
            curation.curated,
            curation.library.anatomy_order,
            settings,
            examples.language,
            load_site_words(workspace.folder),
        )
        counts = (len(studies), examples.left_out, examples.last_report)
        plan = RunPlan(author, parent.version, examples.signer, settings, *counts)
        self.discard()
        self.folder.mkdir(mode=0o700, exist_ok=True)
        write_snapshot(snapshot, self.folder)
        _write(plan, self.folder / _PLAN)  # Last: a folder without it is no run.
        return plan

    def unfinished(self) -> RunPlan | None:
        """Return the plan of a run that can be resumed, or None.

        A run cannot be resumed once the active model has changed or one of its studies is excluded.
        """
        plan = _read(self.folder / _PLAN, RunPlan)
        if plan is None or plan.parent != open_registry(self._workspace).active.version:
            return None
        with self._workspace.db.read() as tx:
            usable = {str(lesson.study) for lesson in read_examples(tx).usable}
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
    with locked_run(workspace) as run:
        run.discard()


def recover_run(workspace: Workspace) -> None:
    """Recover from a crash unless the run is busy, so that no model is missing from a list."""
    folder = workspace.local / _RUN
    if (folder / _OUTCOME).exists() or (folder.exists() and not (folder / _PLAN).exists()):
        with suppress(RunBusyError), locked_run(workspace, waits=False):
            pass


def _check_examples(examples: TrainingExamples) -> None:
    try:
        check_enough_reports(len(examples.usable) - examples.held_out, examples.held_out)
    except HrgrError as error:
        if others := examples.left_out.get(OTHER_LANGUAGE):
            message = tr("{} Left out, for not being in the workspace's language: {}.")
            raise HrgrError(message.format(error, others)) from None
        raise


def _write(content: object, path: Path) -> None:
    atomic_write(path, msgspec.json.encode(content), mode=0o600)


def _read(path: Path, kind: type[_Stored]) -> _Stored | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
