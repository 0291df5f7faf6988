"""What fine-tuning learns to see, with the toy model and the starter."""

import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from hrgr_app.services.models import folder_in_use
from hrgr_app.services.workspace import Workspace
from hrgr_core.annotations import AnnotationKind
from hrgr_core.evaluation.finding_results import FindingChange
from hrgr_core.evaluation.promotion import Verdict
from hrgr_core.imaging.reading import read_image
from hrgr_core.imaging.sample import sample_study
from hrgr_core.model import examination
from hrgr_core.model.anatomy import Anatomy
from hrgr_core.model.bundle import load_model, save_model
from hrgr_core.model.drafter import Drafter
from hrgr_core.model.image_model import TunedMaps
from hrgr_core.model.manifest import read_manifest
from hrgr_core.nlp.findings import FINDINGS, forget_site_findings
from hrgr_core.training.data import PLANE_SIDE
from hrgr_core.training.tuning import detection, events, folds, image_tuning
from hrgr_core.training.tuning.detection import studies_to_see, tune_detection
from hrgr_core.training.tuning.films import site_films
from hrgr_core.training.tuning.image_tuning import with_tuned
from hrgr_core.training.tuning.labels import text_labels
from hrgr_core.training.tuning.mask_tuning import corrected_masks
from hrgr_core.training.tuning.recipe import fine_tune
from hrgr_core.training.tuning.snapshot import Mark, SignedStudy, Snapshot, fold_of
from hrgr_core.training.tuning.studies import ExaminedStudy, examine_studies
from hrgr_core.translation import Message
from hrgr_resources import STARTER_MODEL
from tests.support.released import unpack_released
from tests.support.site_findings import ring_shadow
from tests.support.toy_site import NORMAL, QUICK_TUNING, site_report

BRIEF = replace(QUICK_TUNING, min_steps=2, min_reinforce_steps=0, reinforce_epochs=0)
CALIPERS = Mark(0, AnnotationKind.CARDIOTHORACIC, ((40, 300), (360, 300), (130, 260), (322, 280)))


def toy_snapshot(model, report_of, count=48, **changes):
    studies = (SignedStudy(f"s{n}", f"p{n}", (f"{n}.png",), report_of(n)) for n in range(count))
    templates = tuple(load_model(model).action_space.library)
    return replace(Snapshot(str(model), tuple(studies), templates, settings=BRIEF), **changes)


def result_for(outcome, finding):
    return next(each for each in outcome.findings if each.name == finding)


@pytest.fixture(scope="module")
def sample():
    """The sample film as greys, and the starter."""
    pixels = read_image(sample_study()).bone_white()
    greys = (pixels - pixels.min()) / np.ptp(pixels) * 255
    return np.asarray(Image.fromarray(greys.astype(np.uint8)).resize((400, 400))), load_model(
        STARTER_MODEL
    )


def examined_with(pixels, marks, model, folder):
    Image.fromarray(np.ascontiguousarray(pixels)).save(folder / "film.png")
    study = SignedStudy("s", "p", ("film.png",), NORMAL, marks=tuple(marks))
    return examine_studies([study], model, folder, None)[0][0]


def test_a_box_stays_on_its_spot_through_a_border_and_a_turn(sample, tmp_path):
    greys, model = sample
    stored = np.pad(np.rot90(greys), ((20, 70), (90, 10)))
    stored[300:312, 210:222] = 255
    box = Mark(0, AnnotationKind.BOX, ((222, 312), (210, 300)), "nodule")
    on_other_image = replace(box, image=1, finding="mass")
    study = examined_with(stored, [box, on_other_image], model, tmp_path)
    ((film,),) = site_films([study], lambda: None)
    picture = np.asarray(Image.fromarray(film.picture).resize((PLANE_SIDE, PLANE_SIDE)))
    assert list(film.regions) == ["nodule"]
    assert picture[film.regions["nodule"] == 255].min() > 220
    rows, columns = np.nonzero(film.regions["nodule"] > 127)
    assert (columns.mean(), rows.mean()) == pytest.approx((36, 40), abs=4)


def test_calipers_stretch_the_masks_to_the_readers_ratio(sample, tmp_path):
    greys, model = sample
    (view,) = examined_with(greys, [CALIPERS], model, tmp_path).views
    masks = corrected_masks(view, model.image)
    anatomy = Anatomy.from_masks(torch.from_numpy(masks / 255).logit(eps=1e-3))
    assert anatomy.cardiothoracic_ratio == pytest.approx(0.6, abs=0.02)
    slip = replace(CALIPERS, points=(*CALIPERS.points[:3], (135, 280)))
    assert corrected_masks(replace(view, marks=(slip,)), model.image) is None


def test_corrected_ratios_teach_the_masks_and_move_no_finding_map(sample, tmp_path):
    greys, model = sample
    study = examined_with(greys, [CALIPERS], model, tmp_path)
    study = replace(study, ratio=0.47, views=(replace(study.views[0], is_erect_pa=True),))
    names = [f"p{n}" for n in range(99) if fold_of(f"p{n}") < 2][:10]
    studies = [replace(study, source=replace(study.source, id=p, patient=p)) for p in names]
    settings, as_parent = replace(BRIEF, image_showings=24), [study.probabilities] * 10
    # The model in use has learned findings here, and still has the masks that it came with.
    parent, heard = replace(model, image=with_tuned(model.image, TunedMaps(model.image))), []
    inputs = (), studies, as_parent, settings, tmp_path.joinpath, heard.append
    tuned = tune_detection(model, parent, *inputs)
    assert {event.stage for event in heard} == {events.TUNING_MASKS}
    assert tuned.ratios.studies == 10
    assert tuned.ratios.after < 0.7 * tuned.ratios.before
    old, new = (each.encode([study.views[0].upright]) for each in (model.image, tuned.image))
    was, now = (Anatomy.from_masks(each.masks[0]).cardiothoracic_ratio for each in (old, new))
    assert now > was + 0.02
    assert new.maps.equal(old.maps)
    assert not tuned.image.tuned
    # Once they are in use, the same masks are no gain.
    assert tune_detection(model, replace(model, image=tuned.image), *inputs).ratios is None


def test_a_model_that_was_tuned_elsewhere_keeps_what_it_learned_there(
    toy_model, toy_collection, tmp_path, monkeypatch
):
    model = load_model(toy_model)
    torch.manual_seed(0)
    elsewhere, theirs = TunedMaps(model.image), FINDINGS.index("effusion")
    elsewhere.finding_head.weight.data.normal_(std=0.1)
    elsewhere.shares[theirs] = 1
    model.image.tuned.append(elsewhere)
    save_model(model, tmp_path / "parent")
    monkeypatch.setattr(detection, "_sees_better", lambda *arguments: True)
    settings, own = replace(BRIEF, image_showings=8), (ring_shadow(),)
    snapshot = toy_snapshot(tmp_path / "parent", site_report, 32, settings=settings)
    fine_tune(replace(snapshot, site_findings=own), tmp_path, toy_collection.parent)
    folders = (toy_model, tmp_path / "parent", tmp_path / events.CANDIDATE)
    film = [toy_collection.with_name("41.png")]
    first, parent, new = (load_model(f).examiner().examine(film).used[0].maps for f in folders)
    assert not parent[theirs].equal(first[theirs])
    names = model.image.findings
    assert [n for at, n in enumerate(names) if not new[at].equal(parent[at])] == ["cardiomegaly"]
    shutil.rmtree(tmp_path)


def test_a_run_that_trains_the_maps_resumes_exactly_in_mixed_precision(
    toy_model, toy_collection, tmp_path, monkeypatch
):
    monkeypatch.setattr(
        image_tuning, "mixed_precision", lambda _: torch.autocast("cpu", torch.bfloat16)
    )
    monkeypatch.setattr(folds, "_SECONDS_BETWEEN_SAVES", 0)
    snapshot = toy_snapshot(toy_model, site_report, 32, settings=replace(BRIEF, image_showings=16))
    root, heard = toy_collection.parent, []

    def listen(event):
        if event.stage == events.TUNING_MAPS and event.done:
            heard.append((event.done, event.loss))
            if len(heard) == 3:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fine_tune(snapshot, tmp_path, root, on_advance=listen)
    reads = Counter()
    monkeypatch.setattr(examination, "read_image", lambda p: reads.update([p]) or read_image(p))
    outcome = fine_tune(snapshot, tmp_path, root, on_advance=listen)
    # One film is read again, to try the models' descriptions on it.
    assert sorted(reads.values())[:-1] == [1] * 31
    assert [done for done, _ in heard] == list(range(1, 9))
    assert np.isfinite([loss for _, loss in heard]).all()
    # The toy model already sees every large heart, so the trained network gains nothing.
    assert not outcome.probabilities
    assert result_for(outcome, "cardiomegaly").change is FindingChange.RECALIBRATED
    shutil.rmtree(tmp_path)  # Checkpoints are large.


def test_a_site_of_thousands_is_recalibrated_and_promotes_a_finding(sample, tmp_path):
    model, random = sample[1], np.random.default_rng(0)
    names, language = model.action_space.findings, model.action_space.language
    before = {record.name: record for record in model.manifest.findings}
    assert not before["scoliosis"].assessed
    texts = {"cardiomegaly": "Cardiomegaly.", "scoliosis": "There is scoliosis."}
    studies = []
    for number in range(2100):
        present = [name for name, one_in in zip(texts, (5, 11), strict=True) if not number % one_in]
        text = " ".join(texts[name] for name in present) or NORMAL
        logits = random.normal([-2 if name in present else -6 for name in names])
        source = SignedStudy(f"s{number}", f"p{number}", (), text)
        scores = tuple(1 / (1 + np.exp(-logits)))
        studies.append(ExaminedStudy(source, (), None, scores, None, text_labels(text, language)))
    seen = studies_to_see(studies, "cpu")
    as_parent = [study.probabilities for study in seen]
    tuned = tune_detection(model, model, (), seen, as_parent, BRIEF, tmp_path.joinpath, print)
    results = {result.name: result for result in tuned.results}
    assert results["scoliosis"].change is FindingChange.PROMOTED
    assert results["cardiomegaly"].change is FindingChange.RECALIBRATED
    assert results["cardiomegaly"].hits > 0.8 * results["cardiomegaly"].cases == 0.8 * 420
    assert tuned.records[names.index("scoliosis")].assessed


def test_a_finding_that_training_harmed_keeps_its_map_though_another_gains(
    sample, tmp_path, monkeypatch
):
    model, random = sample[1], np.random.default_rng(0)
    heart, spine = map(FINDINGS.index, ("cardiomegaly", "scoliosis"))
    before, after = random.normal(-6, size=(2, 120, len(FINDINGS))).astype(np.float32)
    before[::2, heart] += 4
    after[::2, heart] += 1
    after[::3, spine] += 6
    studies = []
    for n, logits in enumerate(before):
        text = "Cardiomegaly. " * (n % 2 == 0) + "There is scoliosis." * (n % 3 == 0) or NORMAL
        source, scores = SignedStudy(f"s{n}", f"p{n}", (), text), tuple(1 / (1 + np.exp(-logits)))
        labels = text_labels(text, model.action_space.language)
        studies.append(ExaminedStudy(source, (), None, scores, None, labels))
    maps = TunedMaps(model.image)
    maps.shares[[heart, spine]] = 1
    trained = maps, image_tuning.Scores(after, np.zeros(after.shape, bool))
    monkeypatch.setattr(detection, "tune_maps", lambda *arguments: trained)
    as_parent, settings = [s.probabilities for s in studies], replace(BRIEF, image_showings=1)
    tuned = tune_detection(model, model, (), studies, as_parent, settings, tmp_path.joinpath, id)
    assert tuned.image.tuned[0].shares[[heart, spine]].tolist() == [0, 1]
    assert tuned.results[spine].change is FindingChange.PROMOTED
    assert tuned.results[heart].change is FindingChange.RECALIBRATED
    assert tuned.results[heart].auc == tuned.results[heart].auc_before


def test_reports_of_other_patients_change_no_detection_and_are_called_worse(
    toy_model, toy_collection, tmp_path
):
    parent = shutil.copytree(toy_model, tmp_path / "parent")
    text = (parent / "model.json").read_text().replace('"assessed": false', '"assessed": true')
    (parent / "model.json").write_text(text)
    reports = (NORMAL, NORMAL, "Cardiomegaly. Small effusion.", "Cardiomegaly. Small effusion.")
    snapshot = toy_snapshot(parent, lambda n: reports[n % 4] if n % 8 != 3 else NORMAL)
    outcome = fine_tune(snapshot, tmp_path, toy_collection.parent)
    assert outcome.verdict is Verdict.WORSE
    assert "do not seem to fit" in str(Message.decode(outcome.reason))
    assert result_for(outcome, "effusion").change is FindingChange.MISMATCH
    old, new = (read_manifest(folder) for folder in (parent, tmp_path / events.CANDIDATE))
    assert new.findings == old.findings
    assert new.checksums["image.safetensors"] == old.checksums["image.safetensors"]


def test_a_site_of_twelve_patients_gets_a_verdict_by_cross_validation(
    toy_model, toy_collection, tmp_path
):
    snapshot = toy_snapshot(toy_model, site_report, 12, settings=QUICK_TUNING)
    outcome = fine_tune(snapshot, tmp_path, toy_collection.parent)
    assert (outcome.verdict, len(outcome.learned_from)) == (Verdict.BETTER, 12)
    assert len(outcome.drafts) >= 8


def test_a_parent_of_format_1_is_recalibrated_and_says_why_it_learns_no_new_finding(
    toy_collection, tmp_path
):
    with Workspace(unpack_released(tmp_path / "old", "workspace-0009")) as workspace:
        parent = folder_in_use(workspace)
    snapshot = toy_snapshot(parent, site_report, 40, site_findings=(ring_shadow(),))
    outcome = fine_tune(snapshot, tmp_path, toy_collection.parent)
    assert result_for(outcome, "cardiomegaly").change is FindingChange.RECALIBRATED
    assert result_for(outcome, "ring_shadow").change is FindingChange.OLD_FORMAT
    forget_site_findings()
    drafter = Drafter(load_model(tmp_path / events.CANDIDATE))
    described = [drafter.draft([toy_collection.with_name(f"{n}.png")]).described for n in (40, 41)]
    assert described == [(), ("cardiomegaly",)]
    shutil.rmtree(tmp_path)
