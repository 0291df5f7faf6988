"""The model that ships, on real films."""

import numpy as np
import pytest
from PIL import Image

from hrgr_core.datasets.reading import read_collection
from hrgr_core.drafts import WarningKind
from hrgr_core.imaging.model_input import to_model_input
from hrgr_core.imaging.reading import read_image
from hrgr_core.imaging.sample import sample_study
from hrgr_core.imaging.views import View
from hrgr_core.model.bundle import load_model
from hrgr_core.model.drafter import Drafter
from hrgr_core.templates.stock import stock_templates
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
    assert sum(path.stat().st_size for path in STARTER_MODEL.iterdir()) <= 40_000_000
    card = (STARTER_MODEL / "CARD.md").read_text(encoding="utf-8")
    assert all(words in card for words in ("Demner-Fushman", "CC BY-NC-ND", "medical device"))
    library = drafter.model.action_space.library
    assert {t.id: (t.wording, t.variants) for t in library} == {
        t.id: (t.wording, ()) for t in stock_templates(library.language)
    }


def test_the_sample_gets_a_draft_that_says_what_was_not_assessed(drafter):
    draft = drafter.draft([sample_study()])
    assert draft.views == (View.FRONTAL,)
    assert {"pneumothorax", "nodule", "fracture"} <= set(draft.not_assessed)
    denials = [s for s in draft.sentences if "pneumothorax" in s.text]
    assert denials
    assert all("pneumothorax" in sentence.not_assessed for sentence in denials)
    assert WarningKind.NOT_ASSESSED in kinds(draft)


def test_one_picture_gives_one_draft_however_it_was_saved(drafter, film, tmp_path):
    upright = write_dicom(tmp_path / "2.dcm", film)
    inverse = write_dicom(tmp_path / "1.dcm", 4095 - film, PhotometricInterpretation="MONOCHROME1")
    Image.fromarray(to_model_input(film.astype(np.float32))).save(tmp_path / "s.jpg", quality=95)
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
    read = drafter.model.action_space.language.read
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
        drafter.model.action_space.language.read, {s.text for d in drafts for s in d.sentences}
    )
    assert not any(reading.redacted or reading.compares for reading in readings)
