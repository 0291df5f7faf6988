import numpy as np
import pytest
from PIL import Image

from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.model_input import Placement, film_box, model_input
from hrgr_core.imaging.reading import read_image
from hrgr_core.imaging.sample import sample_study
from tests.support.images import write_dicom

ORIENTATIONS = [Orientation(turns, mirrored) for turns in range(4) for mirrored in (False, True)]


@pytest.fixture(scope="module")
def film():
    pixels = read_image(sample_study()).bone_white()[::4, ::4]
    return (pixels / pixels.max() * 4095).astype(np.uint16)


@pytest.fixture
def seen(tmp_path):
    def see(pixels, **attributes):
        path = write_dicom(tmp_path / "film.dcm", np.ascontiguousarray(pixels), **attributes)
        return model_input(read_image(path), 128)

    return see


@pytest.mark.parametrize("grey", [0, 2000, 4095])
@pytest.mark.parametrize("widths", [40, ((110, 0), (0, 60)), ((0, 0), (100, 100))])
def test_a_border_changes_nothing(film, seen, grey, widths):
    assert np.array_equal(seen(np.pad(film, widths, constant_values=grey))[0], seen(film)[0])


def test_a_collimated_margin_is_cut_off_despite_its_scatter_and_a_marker(film):
    random = np.random.default_rng(0)
    plate = random.normal(3700, 60, (film.shape[0] + 160, film.shape[1] + 120)).astype(np.float32)
    plate[20:34, 30:44] = 0
    plate[80:-80, 60:-60] = film
    expected = np.add(film_box(film.astype(np.float32)), (60, 80, 60, 80))
    assert np.abs(film_box(plate) - expected).max() <= 2


def test_a_film_stored_mirrored_is_turned_by_its_header(film, seen):
    mirrored, placement = seen(film[:, ::-1], PatientOrientation=["R", "F"])
    assert np.abs(mirrored.astype(int) - seen(film)[0]).mean() < 1
    assert placement.to_stored(0.1, 0.5)[0] > 0.8


def test_a_blank_image_is_kept_whole(seen):
    picture, placement = seen(np.zeros((64, 48), np.uint16))
    assert (np.ptp(picture), placement.box) == (0, (0, 0, 1, 1))


@pytest.mark.parametrize("second", ORIENTATIONS)
@pytest.mark.parametrize("first", ORIENTATIONS)
def test_a_point_of_the_picture_is_found_again_in_the_stored_image(first, second):
    stored = np.zeros((40, 20))
    stored[13, 6] = 1
    picture = second.apply(first.apply(stored[10:30, 5:15]))
    row, column = np.argwhere(picture)[0]
    point = (column + 0.5) / picture.shape[1], (row + 0.5) / picture.shape[0]
    placement = Placement((0.25, 0.25, 0.75, 0.75), first).turned(second)
    assert placement.to_stored(*point) == pytest.approx((6.5 / 20, 13.5 / 40))
    assert placement.to_picture(6.5 / 20, 13.5 / 40) == pytest.approx(point)


def test_webp_is_read(film, tmp_path):
    greys = (film // 16).astype(np.uint8)
    Image.fromarray(greys).save(tmp_path / "film.webp", lossless=True)
    assert np.allclose(
        read_image(tmp_path / "film.webp").bone_white(), greys - greys.min(), atol=0.5
    )
