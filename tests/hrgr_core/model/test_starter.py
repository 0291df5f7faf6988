"""The model that ships, on real films."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from hrgr_core.datasets.loading import read_collection
from hrgr_core.drafts import WarningKind
from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.reading import read_image
from hrgr_core.imaging.sample import sample_study
from hrgr_core.imaging.views import View
from hrgr_core.model.bundle import load_model, save_model
from hrgr_core.model.drafter import Drafter
from hrgr_core.model.manifest import GRAVE
from hrgr_core.nlp.findings import forget_site_findings, use_site_findings
from hrgr_core.nlp.languages import language
from hrgr_core.templates.library import stock_templates
from hrgr_core.templates.multilingual import library_in_language
from hrgr_core.templates.site_findings import define_finding
from hrgr_resources import STARTER_MODEL
from tests.support.images import write_dicom


@pytest.fixture(scope="module")
def drafter():
    return Drafter(load_model(STARTER_MODEL))


@pytest.fixture(scope="module")
def film():
    """The sample at full size in 12 bits, bone white."""
    pixels = read_image(sample_study()).bone_white()
    return (pixels / pixels.max() * 4095).astype(np.uint16)


def kinds(draft):
    return {warning.kind for warning in draft.warnings}


def test_it_fits_the_limit_credits_its_data_and_holds_only_stock_wordings(drafter):
    assert sum(path.stat().st_size for path in STARTER_MODEL.iterdir()) <= 60_000_000
    card = (STARTER_MODEL / "CARD.md").read_text(encoding="utf-8")
    assert all(
        words in card
        for words in ("Demner-Fushman", "CC BY-NC-ND", "NIH", "Deepwise", "medical device")
    )
    library = drafter.model.action_space.library
    assert {t.id: (t.wording, t.variants) for t in library} == {
        t.id: (t.wording, ()) for t in stock_templates(library.language)
    }


def sides(draft):
    return {region.finding: region.side for region in draft.regions}


def test_the_samples_draft_speaks_of_its_masses_and_marks_what_was_not_assessed(drafter):
    draft = drafter.draft([sample_study()])
    assert draft.views == (View.FRONTAL,)
    assert {"mass", "nodule"} & set(draft.described) & set(sides(draft))
    assert set(GRAVE).isdisjoint(draft.not_assessed)
    for sentence in draft.sentences:
        vouched_for = drafter.language.parse(sentence.text).assumed_absent
        assert set(sentence.not_assessed) == vouched_for.intersection(draft.not_assessed)
        assert vouched_for.isdisjoint(draft.open)
    assert WarningKind.NOT_ASSESSED in kinds(draft)


@pytest.mark.parametrize("grey", [0, 4095])
def test_a_border_changes_no_word_and_moves_the_regions_with_the_film(
    drafter, film, tmp_path, grey
):
    small = film[::4, ::4]
    plain = drafter.draft([write_dicom(tmp_path / "a.dcm", small)])
    wide = np.pad(small, ((0, 0), (small.shape[1] // 4, 0)), constant_values=grey)
    bordered = drafter.draft([write_dicom(tmp_path / "b.dcm", wide)])
    assert (bordered.sentences, bordered.questions) == (plain.sentences, plain.questions)
    expected = [0.2 + 0.8 * region.x for region in plain.regions]
    assert [region.x for region in bordered.regions] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_film_stored_on_its_side_is_turned_and_the_reader_is_told(drafter, film, tmp_path, turns):
    small = film[::4, ::4]
    plain = drafter.draft([write_dicom(tmp_path / "a.dcm", small)])
    turned = drafter.draft([write_dicom(tmp_path / "b.dcm", np.rot90(small, turns).copy())])
    assert (turned.sentences, turned.orientations) == (plain.sentences, (Orientation(turns),))
    assert kinds(turned) - kinds(plain) == {WarningKind.TURNED}
    for one, other in zip(plain.regions, turned.regions, strict=True):
        assert Orientation(turns).to_upright(other.x, other.y) == pytest.approx(
            (one.x, one.y), abs=0.02
        )


def test_a_mirrored_film_has_sides_only_if_its_header_explains_it(drafter, shared_data, tmp_path):
    path = shared_data / "radiographs" / "lobar_pneumonia.jpg"
    pixels, plain = read_image(path).bone_white()[:, ::-1].astype(np.uint16), drafter.draft([path])
    assert "opacity" in (*plain.described, *plain.open)
    assert {"left", "right"} & set(sides(plain).values())
    told = drafter.draft([write_dicom(tmp_path / "a.dcm", pixels, PatientOrientation=["R", "F"])])
    assert (told.sentences, kinds(told)) == (plain.sentences, kinds(plain))
    untold = drafter.draft([write_dicom(tmp_path / "b.dcm", pixels)])
    assert (untold.described, untold.orientations) == (plain.described, (Orientation(),))
    assert WarningKind.LOOKS_MIRRORED in kinds(untold)
    assert {"left", "right"}.isdisjoint(sides(untold).values())


def test_a_raw_image_is_never_given_to_the_model(drafter, film, tmp_path):
    raw = write_dicom(tmp_path / "raw.dcm", film[::8, ::8], PresentationIntentType="FOR PROCESSING")
    alone, beside = drafter.draft([raw]), drafter.draft([raw, sample_study()])
    assert (alone.declined, kinds(alone)) == (True, {WarningKind.NOT_FOR_READING})
    assert beside.probabilities == drafter.draft([sample_study()]).probabilities
    assert {region.image for region in beside.regions} == {1}


def test_the_ratio_is_measured_on_an_erect_pa_film_alone(drafter, shared_data, tmp_path):
    pixels = (
        read_image(shared_data / "radiographs" / "normal_pa.jpg").bone_white().astype(np.uint16)
    )
    erect, bedside = (
        drafter.draft([write_dicom(tmp_path / f"{view}.dcm", pixels, ViewPosition=view)])
        for view in ("PA", "AP")
    )
    measured = erect.cardiothoracic_ratio
    heart, thorax = (right[0] - left[0] for left, right in (measured.heart, measured.thorax))
    assert 0.35 < measured.ratio < 0.5
    assert measured.ratio == pytest.approx(heart / thorax, abs=0.001)
    assert bedside.cardiothoracic_ratio is None


def test_a_lateral_view_alone_rules_out_no_grave_finding(drafter, shared_data):
    draft = drafter.draft([shared_data / "radiographs" / "pneumothorax_lateral.jpg"])
    assert set(GRAVE) <= {*draft.described, *draft.open}


def test_one_picture_gives_one_draft_however_it_was_saved(drafter, film, tmp_path):
    upright = write_dicom(tmp_path / "2.dcm", film)
    inverse = write_dicom(tmp_path / "1.dcm", 4095 - film, PhotometricInterpretation="MONOCHROME1")
    greys = Image.fromarray((film // 16).astype(np.uint8))
    greys.resize((512, 512), Image.Resampling.LANCZOS).save(tmp_path / "s.jpg", quality=95)
    first, second, small = (drafter.draft([p]) for p in (upright, inverse, tmp_path / "s.jpg"))
    assert first == second
    assert small.described == first.described
    assert small.probabilities == pytest.approx(first.probabilities, abs=0.08)


def test_children_are_declined_and_ap_films_get_a_warning(drafter, film, tmp_path):
    small = film[::4, ::4]
    child = drafter.draft([write_dicom(tmp_path / "a.dcm", small, PatientAge="017Y")])
    assert (child.declined, child.probabilities, kinds(child)) == (True, {}, {WarningKind.CHILD})
    bedside = write_dicom(tmp_path / "b.dcm", small, PatientAge="018Y", ViewPosition="AP")
    assert not drafter.draft([bedside]).declined
    assert WarningKind.AP_OR_PORTABLE in kinds(drafter.draft([bedside]))


def test_the_heart_is_not_measured_on_a_bedside_picture_that_only_leans_to_pa(drafter, shared_data):
    folder = shared_data / "intensive-care"
    rows = csv.DictReader((folder / "films.csv").read_text(encoding="utf-8").splitlines())
    films = [folder / "images" / f"{row['film']}.jpg" for row in rows if row["view"] == "AP"]
    drafts = [drafter.draft([film]) for film in films[::10]]
    warned = [each for each in drafts if WarningKind.AP_OR_PORTABLE in kinds(each)]
    assert len(warned) >= 0.75 * len(drafts)
    assert not any(each.cardiothoracic_ratio or each.is_erect_pa for each in warned)


def test_a_negative_a_blank_and_noise_are_declined_whatever_the_header_says(
    drafter, film, tmp_path
):
    small = film[::4, ::4]
    noise = np.random.default_rng(0).integers(4096, size=small.shape, dtype=np.uint16)
    for number, pixels in enumerate((4095 - small, small * 0, noise)):
        draft = drafter.draft([write_dicom(tmp_path / f"{number}.dcm", pixels)])
        assert draft.declined
        assert kinds(draft) == {WarningKind.NOT_CHEST}


def test_a_bad_view_is_left_out_with_a_warning(drafter, film, tmp_path):
    blank = write_dicom(tmp_path / "blank.dcm", film[::8, ::8] * 0)
    draft = drafter.draft([blank, tmp_path / "gone.dcm", sample_study()])
    assert draft.sentences == drafter.draft([sample_study()]).sentences
    assert draft.views == (View.UNKNOWN, View.UNKNOWN, View.FRONTAL)
    assert {WarningKind.NOT_CHEST, WarningKind.UNREADABLE_IMAGE} <= kinds(draft)


def test_a_file_that_changes_is_read_again(drafter, film, tmp_path):
    path = write_dicom(tmp_path / "a.dcm", film[::4, ::4])
    assert not drafter.draft([path]).declined
    assert drafter.draft([write_dicom(path, film[::8, ::8] * 0)]).declined


def test_every_finding_is_described_when_asked_for_and_not_denied(drafter):
    read = drafter.model.action_space.language.parse
    for finding in drafter.model.action_space.findings:
        draft = drafter.draft([sample_study()], [finding])
        assert draft.described == (finding,)
        assert not any(finding in read(sentence.text).denied for sentence in draft.sentences)


def test_real_pictures_that_are_no_chest_films_are_declined(drafter, shared_data):
    patterns = ("leg_fuji_rle*", "mg_*", "pattern_*", "*fake_mono1*")
    paths = [path for pattern in patterns for path in (shared_data / "dicom").glob(pattern)]
    assert len(paths) == 8
    assert [path.name for path in paths if not drafter.draft([path]).declined] == []


def test_other_hospitals_films_are_drafted_and_their_views_told(drafter, shared_data):
    paths = [p for p in (shared_data / "radiographs").iterdir() if p.suffix != ".tsv"]
    names = ("canon_dx_j2k_inverse", "fuji_explicit", "fuji_rle", "nih_dx_implicit")
    paths += [shared_data / "dicom" / f"chest_{name}.dcm" for name in names]
    assert {path.name: drafter.draft([path]).views for path in paths} == {
        path.name: (View.LATERAL if "lateral" in path.name else View.FRONTAL,) for path in paths
    }


def test_drafts_of_real_studies_differ_and_are_fit_to_show(drafter, shared_data):
    studies = read_collection(shared_data / "iu-xray").split("val")[:40]
    drafts = [drafter.draft([image.path for image in study.images]) for study in studies]
    assert len({draft.described for draft in drafts}) > 5
    readings = map(
        drafter.model.action_space.language.parse, {s.text for d in drafts for s in d.sentences}
    )
    assert not any(reading.redacted or reading.compares for reading in readings)


def test_a_models_own_finding_is_drafted_and_placed_in_any_workspace(drafter, tmp_path):
    # The map of atelectasis stands in for one that a site's fine-tuning has learned.
    sentences = ["There is a left ring shadow in the upper zone.", "左肺上野见环形影。"]
    model, ring = drafter.model, define_finding("Ring shadow", sentences, ["环形影"])
    always = {"name": ring.key, "threshold": 1e-6, "assessed": True, "has_places": True}
    records = (
        replace(r, **always) if r.name == "atelectasis" else r for r in model.manifest.findings
    )
    manifest = replace(model.manifest, findings=tuple(records), site_findings=(ring,))
    save_model(replace(model, manifest=manifest), tmp_path / "tuned")
    forget_site_findings()

    elsewhere = Drafter(load_model(tmp_path / "tuned"))
    examination = elsewhere.examiner.examine([sample_study()])
    for code, words in (("en", "ring shadow"), ("zh", "环形影")):
        elsewhere.use_library(library_in_language(model.action_space.library, language(code)))
        draft = elsewhere.write(examination)
        (sentence,) = (each for each in draft.sentences if words in each.text)
        assert any(guess.end > guess.start for guess in sentence.guesses)
        assert ring.key in {region.finding for region in draft.regions} & {*draft.described}
        assert not {"lungs-clear", "lungs-clear-expanded"} & {s.template for s in draft.sentences}
    (lungs,) = draft.lungs
    assert lungs.top[1] < 0.3 < 0.6 < lungs.bottom[1]
    assert 0.4 < lungs.top[0] < 0.6 < lungs.left[0]

    use_site_findings([replace(ring, retired=True)])
    draft = elsewhere.write(examination)
    assert ring.key not in (*draft.probabilities, *draft.described, *draft.not_assessed)
