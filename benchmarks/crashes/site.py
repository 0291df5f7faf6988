"""The workspace that lives through all the kills, and what an activity plans to do in it."""

import csv
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.crashes.app_run import AppRun, Script, Step
from benchmarks.crashes.facts import Facts, image_fact, read_facts, study_fact
from hrgr_app.services import models
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.training.runs import Run
from hrgr_app.services.users import choose_user
from hrgr_app.services.workspace import Workspace
from hrgr_core.datasets.loading import read_collection
from hrgr_core.training.recipe import train_model
from tests.support.images import phantom, write_dicom
from tests.support.toy_collection import quick_settings, write_toy_collection
from tests.support.toy_site import QUICK_TUNING, site_report

_SIGNED_AT_FIRST = 16
_TUNING = replace(QUICK_TUNING, min_steps=10, rehearsals=4)


@dataclass(frozen=True)
class Plan:
    variant: str
    workspace: Path
    victim: Script
    recovery: Script
    """What the user does straight after the crash."""
    steps: Mapping[Step, int]
    """At least so many of each kind are taken, after `Voice.begin`."""
    seconds: float
    """The longest that a kill by the clock comes after its step."""
    read: Callable[[Path], Facts] = read_facts
    spares_children: bool = False
    """Always, and not just now and then."""


@dataclass(frozen=True)
class Source:
    """Something to import, and the facts that it brings."""

    path: Path
    facts: Facts = field(default_factory=dict)

    def zipped(self) -> "Source":
        folder = self.path if self.path.is_dir() else self.path.parent
        return replace(self, path=Path(shutil.make_archive(str(folder), "zip", folder)))


class Site:
    def __init__(self, work: Path, model: Path | None) -> None:
        """`model` takes the starter's place. Without one, a tiny one is trained."""
        self.work, self.workspace, self.log = work, work / "workspace", work / "victims.log"
        self._numbers = count(1)
        if model is None:
            model, toys = work / "model", read_collection(write_toy_collection(work / "toys"))
            self.run_to_end(lambda _: train_model(toys, model, quick_settings()))
        _shorten_training(model)
        with Workspace(self.workspace) as workspace:
            choose_user(workspace, "Reader")
            import_paths(workspace, [self.collection(_SIGNED_AT_FIRST, per_patient=1).path])

    def new_folder(self) -> Path:
        (folder := self.work / f"scratch-{next(self._numbers)}").mkdir()
        return folder

    def clear_scratch(self) -> None:
        for folder in self.work.glob("scratch-*"):
            shutil.rmtree(folder) if folder.is_dir() else folder.unlink()

    def run_to_end(self, script: Script) -> AppRun:
        """A run that nothing interrupts."""
        run = AppRun(script, self.log)
        run.reap()
        if run.failures:
            raise RuntimeError(run.failures[0])
        return run

    def dicom_folder(self, studies: int) -> Source:
        """Write a folder of DICOM files, with two views of each patient."""
        source = Source(self.new_folder())
        for _ in range(studies):
            number = next(self._numbers)
            uid, patient = f"1.2.{number}", f"D{number}"
            names = {"PatientID": patient, "PatientName": f"Crash^Number{number}"}
            source.facts.update(study_fact(uid, patient) | {f"patient {patient}": True})
            for view in (1, 2):
                pixels, file = phantom(seed=next(self._numbers)), source.path / f"{uid}-{view}.dcm"
                uids = {"StudyInstanceUID": uid, "SOPInstanceUID": f"{uid}.{view}"}
                source.facts.update(image_fact(uid, write_dicom(file, pixels, **names, **uids)))
        return source

    def collection(self, studies: int, per_patient: int = 2) -> Source:
        """Write a collection with signed reports."""
        source = Source(self.new_folder() / "reports.csv")
        numbers = [next(self._numbers) for _ in range(studies)]
        with source.path.open("w", newline="", encoding="utf-8") as file:
            table = csv.writer(file)
            table.writerow(["study", "patient", "images", "findings"])
            for place, number in enumerate(numbers):
                uid, patient = f"s{number}", f"C{numbers[place // per_patient]}"
                picture, report = source.path.with_name(f"{number}.png"), site_report(number)
                Image.fromarray((phantom(seed=number) // 16).astype(np.uint8)).save(picture)
                table.writerow([uid, patient, picture.name, report])
                source.facts.update(study_fact(uid, patient, report, signed=True))
                source.facts.update(image_fact(uid, picture) | {f"patient {patient}": True})
        return source

    def add_unread(self, studies: int) -> list[int]:
        with Workspace(self.workspace) as workspace:
            return list(import_paths(workspace, [self.dicom_folder(studies).path]).studies)


def _shorten_training(model: Path) -> None:
    """The model and these settings are all that differs from the app as it is shipped."""
    start = Run.start
    models.STARTER_MODEL = model
    Run.start = lambda run, author, signer=None, settings=None: start(run, author, signer, _TUNING)
