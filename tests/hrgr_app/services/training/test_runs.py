"""A run from its start to the model that it leaves."""

import errno
import os

import pytest

from hrgr_app.services.models import activate, checked_active_folder, open_registry
from hrgr_app.services.reading import sign_addendum
from hrgr_app.services.templates import make_change, open_library
from hrgr_app.services.training import runs
from hrgr_app.services.training.examples import set_excluded
from hrgr_app.services.training.overview import Advice, read_overview
from hrgr_app.services.training.results import outcome_of
from hrgr_app.services.training.runs import RunBusyError, locked_run, recover_run
from hrgr_core.model.model_files import verify
from hrgr_core.templates import editing
from hrgr_core.training.tuning import events
from hrgr_core.training.tuning.recipe import run_to_end
from hrgr_core.training.tuning.snapshot import read_snapshot
from hrgr_db import models
from tests.support.accounts import reader_named
from tests.support.toy_site import QUICK_TUNING
from tests.support.tuned_site import SIGNED, damage


def test_the_candidate_is_kept_with_its_history_and_not_activated(
    site, candidate, outcome, toy_model
):
    registry = open_registry(site)
    assert (candidate.parent, candidate.author) == (registry.active.version, "Ann")
    assert (candidate.path, registry.is_recommended(candidate)) == (f"models/{outcome.model}", True)
    assert checked_active_folder(site.folder) == toy_model
    assert outcome_of(site, candidate.version) == outcome
    with site.db.read() as tx:
        assert models.manifest(tx, candidate.version).tuning == QUICK_TUNING
    assert not (site.folder / "run").exists()

    waiting = read_overview(site)
    assert (waiting.advice, waiting.examples.new) == (Advice.CANDIDATE_WAITS, SIGNED)
    activate(site, candidate.version, "Ann")
    in_use = read_overview(site)
    assert (in_use.advice, in_use.examples.new) == (Advice.LITTLE_NEW, 0)


def test_a_snapshot_has_the_curated_library_and_only_relative_paths(site):
    library = open_library(site).library
    template = library.retrievable[0]
    make_change(site, library, editing.retire(library, [template.id]), "Ann")
    with locked_run(site) as run:
        run.start("Ann")
    snapshot = read_snapshot(run.folder)
    assert snapshot.curated == {template.id}
    assert [t.id for t in snapshot.templates if t.retired] == [template.id]
    assert len(snapshot.studies) == SIGNED
    assert site.folder.name not in snapshot.parent + "".join(snapshot.studies[0].images)
    assert not list(run.folder.glob("*.safetensors"))


@pytest.mark.parametrize("dies_in", ["register_model", "record", "discard"])
def test_a_crash_while_keeping_is_mended(site, outcome, monkeypatch, dies_in):
    def die(*_):
        raise KeyboardInterrupt

    places = {"register_model": runs, "discard": runs.Run}
    with monkeypatch.context() as patch, locked_run(site) as run:
        patch.setattr(
            *((places[dies_in], dies_in) if dies_in in places else (models, "register")), die
        )
        with pytest.raises(KeyboardInterrupt):
            run.finish(outcome)
    recover_run(site)
    assert [model.version for model in open_registry(site).models] == [
        outcome.model,
        outcome.parent,
    ]
    assert verify(site.models / outcome.model).version == outcome.model
    assert not run.folder.exists()


def test_a_damaged_candidate_is_not_recorded_and_its_run_can_go_on(site, outcome):
    damage(site.folder / "run" / events.CANDIDATE / "agent.safetensors")
    with locked_run(site) as run, pytest.raises(runs.FileError, match="damaged"):
        run.finish(outcome)
    overview = read_overview(site)
    assert [model.version for model in overview.registry.models] == [outcome.parent]
    assert overview.unfinished.reports == SIGNED


@pytest.mark.parametrize("change", ["exclusion", "addendum", "snapshot"])
def test_a_run_cannot_go_on_once_its_data_no_longer_holds(site, change):
    assert read_overview(site).unfinished
    if change == "exclusion":
        set_excluded(site, 3, True, "Ann")
    elif change == "addendum":
        sign_addendum(site, 3, "A nodule was missed.", reader_named(site, "Ann"))
    else:
        damage(site.folder / "run" / "snapshot.json")
    assert read_overview(site).unfinished is None


def test_a_run_cannot_go_on_from_a_model_that_is_no_longer_active(site, candidate):
    with locked_run(site) as run:
        run.start("Ann")
        activate(site, candidate.version, "Ann")
        assert run.unfinished() is None
        assert run.start("Ann").parent == candidate.version


def test_only_one_program_has_the_run(site):
    with locked_run(site):
        with pytest.raises(RunBusyError, match="Another window"):
            runs.Run(site, waits=False)
        assert read_overview(site).unfinished is None
    assert read_overview(site).unfinished


def test_a_full_disk_changes_neither_the_database_nor_the_models(site, monkeypatch):
    def stored():
        files = [
            *site.folder.glob("hrgr.sqlite"),
            *site.folder.glob("*-wal"),
            *site.models.rglob("*.*"),
        ]
        return {file: file.read_bytes() for file in files}

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before, heard = stored(), []
    with locked_run(site) as run, monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert run_to_end(run.folder, site.folder, site.cache, "cpu", heard.append) == 1
        run.discard_unless_resumable()
    assert "No space left" in heard[-1].message
    assert stored() == before
    assert read_overview(site).unfinished
