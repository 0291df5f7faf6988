"""A site's own finding, from its boxes in a workspace to the next model's drafts."""

import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from hrgr_app.services import models
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.training.runs import locked_run
from hrgr_core.annotations import Annotation, AnnotationKind
from hrgr_core.datasets.loading import read_collection
from hrgr_core.evaluation.finding_results import FindingChange
from hrgr_core.evaluation.promotion import Verdict
from hrgr_core.model.bundle import load_model, save_model
from hrgr_core.model.drafter import Drafter
from hrgr_core.nlp.findings import forget_site_findings
from hrgr_core.nlp.languages import language
from hrgr_core.templates.multilingual import library_in_language
from hrgr_core.training.recipe import train_model
from hrgr_core.training.tuning.recipe import fine_tune
from hrgr_core.training.tuning.snapshot import read_snapshot
from hrgr_db import annotations, site_findings, studies
from tests.support.site_findings import ring_shadow
from tests.support.toy_collection import quick_settings
from tests.support.toy_site import QUICK_TUNING, site_report

SIGNED = 44
SETTINGS = replace(QUICK_TUNING, image_showings=240, image_learning_rate=1e-3)


def spot_of(number):
    """Return the box of a picture's spot, in its pixels, or None."""
    left, top = (12, 52)[number // 4 % 2], 18 + number % 7
    return (left, top, left + 16, top + 18) if number % 4 < 2 else None


@pytest.fixture
def site(workspace, toy_model, toy_collection, tmp_path, monkeypatch):
    starter = load_model(toy_model)
    starter.input_check.max_distance.fill_(np.inf)  # It has never seen a spot.
    starter.input_check.min_chest_logit.fill_(-np.inf)
    save_model(starter, tmp_path / "starter")
    monkeypatch.setattr(models, "STARTER_MODEL", tmp_path / "starter")
    with workspace.db.write() as tx:
        site_findings.store(tx, [ring_shadow()])
        site_findings.load(tx)
    with (tmp_path / "site.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["study", "patient", "images", "findings"])
        for n in range(SIGNED + 4):
            pixels, text = (
                np.array(Image.open(toy_collection.with_name(f"{n}.png"))),
                site_report(n),
            )
            if spot := spot_of(n):
                pixels[spot[1] : spot[3], spot[0] : spot[2]] += 70
                text = text.replace("Lungs clear.", "There is a ring shadow.")
            Image.fromarray(pixels).save(tmp_path / f"{n}.png")
            if n < SIGNED:
                table.writerow([f"s{n}", f"p{n}", f"{n}.png", text])
    import_paths(workspace, [tmp_path / "site.csv"])
    with workspace.db.write() as tx:
        for n in filter(spot_of, range(SIGNED)):
            (image,), spot = studies.images_by_study(tx, [n + 1])[n + 1], spot_of(n)
            box = Annotation(image.id, AnnotationKind.BOX, (spot[:2], spot[2:]))
            box = replace(box, finding="ring_shadow", for_training=True)
            annotations.put(tx, n + 1, box, None, is_deleted=False)
    yield workspace
    for folder in (workspace.models, tmp_path / "starter"):
        shutil.rmtree(folder)  # Models are large.


def test_a_boxed_finding_is_learned_stated_and_placed_in_both_languages(
    site, toy_collection, tmp_path
):
    with locked_run(site) as run:
        run.start("Ann", settings=SETTINGS)
        outcome = fine_tune(read_snapshot(run.folder), run.folder, site.folder)
        record = run.finish(outcome)
    assert not outcome.skipped
    result = outcome.findings[-1]
    assert (result.name, result.change) == ("ring_shadow", FindingChange.PROMOTED)
    assert (result.cases, result.boxes, result.has_places) == (22, 22, True)
    assert outcome.verdict is Verdict.BETTER

    # The next run starts from the untuned model again, and takes this one as it was tested.
    models.activate(site, record.version, "Ann")
    with locked_run(site) as run:
        run.start("Ann")
        snapshot = read_snapshot(run.folder)
    assert load_model(site.folder / snapshot.base).manifest.version == outcome.parent
    assert snapshot.parent_probabilities == outcome.probabilities
    assert len(outcome.probabilities) == SIGNED

    forget_site_findings()  # The model carries the definition.
    drafter = Drafter(load_model(site.folder / record.path))
    old, (tuned,) = load_model(tmp_path / "starter"), drafter.model.image.tuned
    pairs = zip(old.image.encoder.parameters(), tuned.encoder.parameters(), strict=True)
    is_same = [one.equal(other) for one, other in pairs]
    assert (is_same[0], is_same[-1]) == (True, False)
    # What the site had no cases of is seen exactly as before.
    film = [tmp_path / f"{SIGNED}.png"]
    before, after = (model.examiner().examine(film) for model in (old, drafter.model))
    untaught = [at for at, name in enumerate(old.image.findings) if name != "cardiomegaly"]
    assert after.used[0].maps[untaught].equal(before.used[0].maps[untaught])
    assert [after.probabilities[at] for at in untaught] == pytest.approx(
        [before.probabilities[at] for at in untaught], rel=1e-4
    )
    drafts = [drafter.draft([tmp_path / f"{n}.png"]) for n in range(SIGNED, SIGNED + 4)]
    assert [set(draft.described) for draft in drafts] == [
        {"ring_shadow"},
        {"ring_shadow", "cardiomegaly"},
        set(),
        {"cardiomegaly"},
    ]
    (region,), (left, top, right, bottom) = drafts[0].regions, spot_of(SIGNED)
    assert left <= region.x * 80 <= right
    assert top <= region.y * 96 <= bottom
    chinese = drafter.draft([tmp_path / f"{SIGNED}.png"], language=language("zh"))
    assert any("环形影" in sentence.text for sentence in chinese.sentences)

    # A model that is trained on these images' layers keeps the finding.
    settings = quick_settings({"cross_entropy.epochs": 1, "reinforce.epochs": 0})
    collection, out = read_collection(toy_collection), site.models / "built-on"
    train_model(collection, out, settings, images_from=site.folder / record.path)
    forget_site_findings()
    drafter = Drafter(load_model(out))
    drafter.use_library(library_in_language(drafter.model.action_space.library, language("en")))
    assert drafter.draft(film).described == ("ring_shadow",)
