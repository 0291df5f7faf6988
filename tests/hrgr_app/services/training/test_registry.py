"""Changing the model in use."""

import shutil
from dataclasses import replace

import pytest

from hrgr_app.services import models
from hrgr_app.services.models import (
    activate,
    checked_active_folder,
    open_registry,
    recover,
    roll_back,
)
from hrgr_app.services.reading import open_case, record_draft
from hrgr_app.services.templates import make_change, open_library
from hrgr_app.services.triage import next_to_prepare, rate_study
from hrgr_core.drafts import Draft
from hrgr_core.errors import HrgrError
from hrgr_core.model.bundle import load_model, save_model
from hrgr_core.templates import editing
from tests.support.tuned_site import SIGNED, UNREAD, damage


@pytest.fixture
def later_starter(toy_model, tmp_path):
    model = load_model(toy_model)
    save_model(
        replace(model, manifest=replace(model.manifest, credit="Later.")), tmp_path / "later"
    )
    return tmp_path / "later"


def test_activations_are_on_record_and_each_roll_back_goes_one_further(site, candidate):
    new, old = candidate.version, candidate.parent
    with pytest.raises(HrgrError, match="no earlier model"):
        roll_back(site, "Ann")
    activate(site, new[:5].upper(), "Ann")
    activate(site, new, "Ann")
    assert checked_active_folder(site.folder) == site.models / new
    activate(site, "starter", "Bo")
    assert [roll_back(site, "Cy").version for _ in range(2)] == [new, old]
    registry = open_registry(site)
    assert registry.previous is None
    assert [(a.model, a.author) for a in registry.activations] == [
        (new, "Ann"),
        (old, "Bo"),
        (new, "Cy"),
        (old, "Cy"),
    ]


def test_nobody_replaces_a_model_that_they_have_not_seen(site, candidate):
    activate(site, candidate.version, "Ann")
    with pytest.raises(HrgrError, match="activated meanwhile"):
        roll_back(site, "Bo", instead_of=candidate.parent)
    with pytest.raises(HrgrError, match="There is no model ''"):
        activate(site, "", "Bo")
    assert open_registry(site).active == candidate


def test_a_recorded_starter_outlasts_its_release(site, candidate, later_starter, monkeypatch):
    activate(site, candidate.version, "Ann")
    monkeypatch.setattr(models, "STARTER_MODEL", later_starter)
    assert roll_back(site, "Ann").version == candidate.parent
    assert load_model(checked_active_folder(site.folder)).manifest.version == candidate.parent
    assert len(open_registry(site).models) == 3
    activate(site, "starter", "Ann")
    assert load_model(checked_active_folder(site.folder)).manifest.credit == "Later."
    assert not open_registry(site).is_recommended(candidate)


def test_a_roll_back_undoes_the_models_templates_and_keeps_the_curated_ones(
    site, candidate, outcome
):
    before = list(open_library(site).library)
    activate(site, candidate.version, "Ann")
    library = open_library(site).library
    assert outcome.new_templates
    assert all(map(library.get, outcome.new_templates))
    roll_back(site, "Ann")
    assert list(open_library(site).library) == before

    activate(site, candidate.version, "Ann")
    liked = library.get(outcome.new_templates[0])
    edit = editing.revise(library, liked.id, editing.TemplateForm(liked.wording, "tv"))
    make_change(site, library, edit, "Ann")
    roll_back(site, "Ann")
    assert open_library(site).library.get(liked.id).shortcut == "tv"


def test_another_models_drafts_and_ratings_are_stale(site, candidate):
    unread = range(SIGNED + 1, SIGNED + UNREAD + 1)
    for study in unread:
        case = open_case(site, study)
        rate_study(site, case, record_draft(site, case, Draft(candidate.parent)).draft)
    assert next_to_prepare(site, 0, ()) is None
    activate(site, candidate.version, "Ann")
    assert [open_case(site, study).offer for study in unread] == [None] * UNREAD
    assert next_to_prepare(site, 0, [unread[0]]).case.study.id == unread[1]


def test_a_damaged_model_is_not_activated(site, candidate):
    damage(site.folder / candidate.path / "agent.safetensors")
    with pytest.raises(HrgrError, match=r"agent\.safetensors: the file is damaged"):
        activate(site, candidate.version, "Ann")
    assert open_registry(site).activations == ()


def test_there_is_a_way_back_even_with_every_model_folder_gone(site, candidate):
    activate(site, candidate.version, "Ann")
    for _ in range(2):  # First the candidate is active, and then the starter's copy.
        for model in open_registry(site).models:
            shutil.rmtree(site.folder / model.path, ignore_errors=True)
        with pytest.raises(HrgrError, match="hrgr models rollback"):
            checked_active_folder(site.folder)
        recover(site, "Ann")
        assert checked_active_folder(site.folder) == site.models / candidate.parent
