"""No sequence of edits breaks a stored model, an older one rolled back to included."""

import shutil
from contextlib import suppress
from dataclasses import replace
from itertools import count

import pytest
import torch
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from hrgr_app.services import templates
from hrgr_app.services.templates import make_change, reverse_change
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.model.action_space import ActionSpace
from hrgr_core.model.agent import HrgrAgent
from hrgr_core.model.bundle import load_model, save_model
from hrgr_core.model.drafter import Drafter
from hrgr_core.templates import editing as op
from hrgr_core.templates.library import ANATOMY_ORDER, Template, TemplateLibrary
from hrgr_core.templates.wordings import wording_key

WORDINGS = st.sampled_from(
    [
        "Clear lungs.",
        "The lungs are not clear",
        "Normal heart size.",
        "The heart is markedly enlarged.",
        "No effusion. No pneumothorax.",
        "A [left|right] apical cap of [# mm].",
        "[Small|Large] effusion",
        "Stable cardiomegaly.",
        "心影不大。",
        "=<b>𠮷</b> & 100%",
    ]
)
PLACES = st.integers(0, 11)
FINDINGS = st.sampled_from([None, (), ("cardiomegaly",), ("pneumothorax", "cardiomegaly")])


@pytest.fixture(scope="module")
def models(toy_model, tmp_path_factory):
    """The trained model, and a later one with other outputs: one more, in another order."""
    older = load_model(toy_model)
    own, settings_ = older.action_space, older.manifest.settings.agent
    library = TemplateLibrary(
        [*own.library, Template("later", "An azygos lobe is present.", "lungs")], own.language
    )
    ids = ("later", *reversed(own.template_ids))
    torch.manual_seed(0)
    newer = replace(
        older,
        manifest=replace(older.manifest, template_ids=ids),
        agent=HrgrAgent(settings_, len(ids), len(own.vocabulary), len(own.findings)),
        action_space=ActionSpace(ids, own.vocabulary, own.findings, library),
    )
    save_model(newer, folder := tmp_path_factory.mktemp("later") / "model")
    return {toy_model: Drafter(older), folder: Drafter(load_model(folder))}


def test_no_sequence_of_edits_breaks_a_stored_model(models, toy_collection, tmp_path, monkeypatch):
    older = next(iter(models.values()))
    film = older.examiner.examine([toy_collection.with_name("1.png")])
    drafted = [s.template for s in older.write(film).sentences if s.template]
    # Edits go to the groups that drafts hold, and to the newest.
    watched = list(dict.fromkeys([*drafted, "cardiomegaly", "heart-normal", "no-effusion"]))[:7]
    Workspace(tmp_path / "blank").close()
    numbers, made = count(), []

    class Curating(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            folder = shutil.copytree(tmp_path / "blank", tmp_path / str(next(numbers)))
            self.workspace, self.findings = Workspace(folder), None
            self.activate(0)

        def teardown(self):
            self.workspace.close()

        def group(self, place):
            library = self.curation.library
            return [*map(library.get, watched), *list(library)[-5:] * 2][place]

        def change(self, operation, *arguments):
            library = self.curation.library
            with suppress(HrgrError):  # A refusal is fine; any other error fails the test.
                edit = operation(library, *arguments)
                self.curation = make_change(self.workspace, library, edit, "Ann")
                made.append(operation)

        @rule(which=st.integers(0, 1))
        def activate(self, which):
            monkeypatch.setattr(templates, "active_folder", lambda *_: list(models)[which])
            self.curation = templates.open_library(self.workspace)

        @rule(wording=WORDINGS, shortcut=st.sampled_from(["", "a"]))
        def create(self, wording, shortcut):
            self.change(op.create, op.TemplateForm(wording, shortcut))

        @rule(place=PLACES, wording=WORDINGS, manual=st.booleans(), findings=FINDINGS)
        def reword(self, place, wording, manual, findings):
            self.findings = findings
            self.change(op.revise, self.group(place).id, op.TemplateForm(wording, manual=manual))

        @rule(place=PLACES, wording=WORDINGS)
        def add_wording(self, place, wording):
            self.change(op.add_wordings, self.group(place).id, [wording])

        @rule(place=PLACES, operation=st.sampled_from([op.split, op.remove_wordings]))
        def take_a_wording_out(self, place, operation):
            self.change(operation, self.group(place).id, self.group(place).wordings[:1])

        @rule(place=PLACES, to=PLACES)
        def move(self, place, to):
            source = self.group(place)
            self.change(op.move_wordings, source.id, source.wordings[-1:], self.group(to).id)

        @rule(places=st.lists(PLACES, min_size=2, max_size=3), findings=FINDINGS)
        def merge(self, places, findings):
            self.findings = findings
            self.change(op.merge, [self.group(p).id for p in places], self.group(places[0]).id)

        @rule(place=PLACES, operation=st.sampled_from([op.retire, op.restore]))
        def retire_or_restore(self, place, operation):
            self.change(operation, [self.group(place).id])

        @rule()
        def retire_everything(self):
            self.change(op.retire, [template.id for template in self.curation.library.in_use])

        @rule(order=st.permutations(ANATOMY_ORDER))
        def reorder(self, order):
            self.change(op.order_anatomy, order)

        @rule(back=st.integers(0, 3))
        def reverse(self, back):
            for change in self.curation.history[back:][:1]:
                with suppress(HrgrError):
                    self.curation = reverse_change(self.workspace, change.id, "Bo")
                    made.append(reverse_change)

        @invariant()
        def the_library_is_whole(self):
            library = self.curation.library
            assert all(library.merge_target(template.id) for template in library)
            keys = [wording_key(w) for t in library if not t.merged_into for w in t.wordings]
            assert len(keys) == len(set(keys))

        @invariant()
        def every_model_drafts_from_the_library_as_it_stands(self):
            library = self.curation.for_reports
            in_use = {template.id: template for template in library.in_use}
            for drafter in models.values():
                drafter.use_library(library)
                draft = drafter.write(film, self.findings)
                used = [s for s in draft.sentences if s.template]
                # A place or severity in a wording becomes a field, which the image fills or leaves.
                assert all(s.guesses or s.text == in_use[s.template].text for s in used)
                assert len({s.template for s in used}) == len(used)
                assert {a.template for s in used for a in s.alternatives} <= in_use.keys()
                assert all(0 <= chance <= 1 for chance in draft.template_chances.values())

    limits = settings(max_examples=10, stateful_step_count=12, suppress_health_check=HealthCheck)
    run_state_machine_as_test(Curating, settings=limits)
    assert {op.create, op.revise, op.merge, op.retire, reverse_change} <= set(made)
