"""The library as models are activated and rolled back."""

import shutil
from dataclasses import replace

import msgspec
import pytest

from hrgr_app.services import templates
from hrgr_app.services.templates import make_change, reverse_change
from hrgr_core.model.manifest import MANIFEST
from hrgr_core.templates import editing as op
from hrgr_core.templates.editing import TemplateForm
from hrgr_core.templates.library import Template

SHARP = Template("mined-sharp", "The costophrenic angles are sharp.", "pleura")


class Site:
    def __init__(self, workspace, folder, monkeypatch):
        self.workspace, self._folder, self._monkeypatch = workspace, folder, monkeypatch
        self._starter = templates.open_library(workspace).model

    @property
    def library(self):
        return templates.open_library(self.workspace).library

    def tune(self, *learned):
        """The folder of a model with the library as it stands, and what the run has learned."""
        folder = self._folder / f"tuned-{len(list(self._folder.glob('tuned-*')))}"
        folder.mkdir()
        shutil.copy(self._starter / MANIFEST, folder)
        own = {template.id: template for template in (*self.library, *learned)}
        (folder / "templates.json").write_bytes(msgspec.json.encode(list(own.values())))
        return folder

    def activate(self, folder=None):
        self._monkeypatch.setattr(templates, "active_folder", lambda *_: folder or self._starter)
        return self.library

    def change(self, operation, *arguments):
        library = self.library
        return make_change(self.workspace, library, operation(library, *arguments), "Ann").library

    def create(self, wording, shortcut=""):
        return list(self.change(op.create, TemplateForm(wording, shortcut)))[-1].id

    def undo(self):
        change = templates.open_library(self.workspace).next_undo("Ann")
        return reverse_change(self.workspace, change.id, "Ann").library


@pytest.fixture
def site(workspace, tmp_path, monkeypatch):
    return Site(workspace, tmp_path, monkeypatch)


def test_a_roll_back_takes_the_models_wordings_away_and_leaves_the_radiologists(site):
    before = site.library
    tuned = site.tune(SHARP, replace(before.get("lungs-clear"), wording="Lungs are clear."))
    assert site.activate(tuned).get("lungs-clear").wording == "Lungs are clear."
    site.change(op.revise, "heart-normal", TemplateForm("Normal heart size."))
    library = site.activate()
    assert [t.wording for t in library if t != before.get(t.id)] == ["Normal heart size."]


def test_a_model_trained_before_an_undo_does_not_bring_the_change_back(site):
    before = list(site.library)
    site.change(op.merge, ["edema"], site.create("Wet lungs."))
    tuned = site.tune()
    site.undo()
    site.undo()
    assert list(site.activate(tuned)) == before


def test_a_group_that_both_the_model_and_a_radiologist_made_is_one(site):
    tuned = site.tune(SHARP)
    theirs = site.create(SHARP.wording)
    assert site.activate(tuned).resolve(SHARP.id).id == theirs
    assert site.change(op.retire, [theirs]).resolve(SHARP.id) is None
    site.undo()
    site.activate(site.tune())
    assert site.undo().resolve(SHARP.id) == SHARP


def test_a_model_does_not_take_a_radiologists_wording_or_shortcut(site):
    tuned = site.tune(replace(SHARP, variants=("Sharp costophrenic angles.",), shortcut="cpa"))
    site.create("Sharp costophrenic angles.", "CPA")
    assert site.activate(tuned).get(SHARP.id) == SHARP


def test_activating_merges_nothing_across_a_meaning_and_hides_no_finding(site):
    tuned = site.tune(SHARP, replace(site.library.get("edema"), wording="Edema.", variants=()))
    site.change(op.add_wordings, "effusion", [SHARP.wording])
    site.change(op.retire, [site.create("Edema.")])
    library = site.activate(tuned)
    assert (library.resolve(SHARP.id), library.resolve("edema").wording) == (SHARP, "Edema.")
