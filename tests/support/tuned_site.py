"""Workspaces of the toy site, whose starter is the toy model."""

import csv
import os
import shutil
from dataclasses import replace

from hrgr_app.services import models
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.training.runs import Run, locked_run
from hrgr_core.training.tuning.recipe import fine_tune
from hrgr_core.training.tuning.snapshot import read_snapshot
from tests.support.toy_site import QUICK_TUNING, site_report

SIGNED, UNREAD = 40, 2
_start = Run.start


def use_toy_starter(patch, toy_model):
    """Runs are conditioning too, however they are started."""

    def start(run, author, signer=None, settings=None):
        return _start(
            run, author, signer, replace(QUICK_TUNING, seed=(settings or QUICK_TUNING).seed)
        )

    patch.setattr(models, "STARTER_MODEL", toy_model)
    patch.setattr(Run, "start", start)


def import_site(workspace, toy_collection, table, report_of=site_report):
    """Import the site. Study `sN` of patient `pN` gets the id N + 1, and the unread come last."""
    with table.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["study", "patient", "images", "findings"])
        for n in range(SIGNED + UNREAD):
            report = report_of(n) if n < SIGNED else ""
            rows.writerow([f"s{n}", f"p{n}", toy_collection.with_name(f"{n}.png"), report])
    import_paths(workspace, [table])


def train_without_keeping(workspace):
    with locked_run(workspace) as run:
        run.start("Ann")
        snapshot = read_snapshot(run.folder)
        return fine_tune(snapshot, run.folder, workspace.folder, cache=workspace.cache)


def copy_of(folder, place):
    """Copy a workspace. Weights are linked, as they are large and never written in place."""

    def copy(source, target):
        (os.link if source.endswith(".safetensors") else shutil.copy)(source, target)

    return shutil.copytree(str(folder), place, copy_function=copy)


def damage(file):
    content = file.read_bytes()
    file.unlink()  # It may be a link to the original.
    file.write_bytes(content[: len(content) // 2])
