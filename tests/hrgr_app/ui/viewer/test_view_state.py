import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrgr_app.ui.viewer.view_state import ViewState, scale_bar
from hrgr_core.imaging.display import windowed
from hrgr_core.imaging.header import ImageHeader, PixelSpacing
from hrgr_core.imaging.radiograph import Window, build_radiograph
from tests.support.images import phantom


def viewport_of(*, aspect=1.0, **options):
    header = ImageHeader(is_dicom=True, rows=200, columns=100, pixel_aspect=aspect)
    viewport = ViewState(build_radiograph(header, phantom(200, 100), pixel_hash="", **options))
    viewport.size = (400, 400)
    return viewport


def corners(viewport):
    return [viewport.transform.to_widget(point) for point in ((0, 0), (100, 200))]


def greys(viewport):
    return windowed(viewport.image, viewport.window, inverted=viewport.inverted)


def test_fit_follows_the_widget_the_turn_and_the_pixel_shape():
    viewport = viewport_of()
    assert corners(viewport) == [(100, 0), (300, 400)]
    viewport.size = (800, 300)
    viewport.rotate(1)
    assert corners(viewport) == [(700, 0), (100, 300)]
    assert corners(viewport_of(aspect=2)) == [(150, 0), (250, 400)]


def test_actual_size_counts_the_screens_own_pixels():
    viewport = viewport_of()
    viewport.pixel_ratio = 2
    viewport.zoom_to(1)
    assert viewport.transform.scales == (0.5, 0.5)


@given(turns=st.integers(0, 3), vertically=st.booleans(), factor=st.floats(0.8, 8))
def test_however_it_is_turned_the_image_follows_the_hand(turns, vertically, factor):
    viewport = viewport_of(aspect=0.5)
    viewport.rotate(turns)
    x, y = viewport.transform.to_widget((40, 70))
    viewport.flip(vertically=vertically)
    x, y = (x, 400 - y) if vertically else (400 - x, y)
    assert viewport.transform.to_widget((40, 70)) == pytest.approx((x, y))
    viewport.zoom_by(factor, (x, y))
    viewport.pan_by(15, -10)
    assert viewport.transform.to_image((x + 15, y - 10)) == pytest.approx((40, 70))


def test_the_image_cannot_be_lost():
    viewport = viewport_of()
    viewport.pan_by(9999, 9999)
    assert corners(viewport)[0] == (200, 200)
    viewport.zoom_by(1e-9)
    assert viewport.zoom == 0.5


@pytest.mark.parametrize("inverted", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"low_is_white": True},
        {"slope": -0.001},
        {"windows": [Window(2000, 3000, curve=(0, 0.1, 0.6, 1))]},
    ],
)
def test_dragging_down_darkens_and_right_flattens(options, inverted):
    viewport = viewport_of(**options)
    viewport.inverted = inverted
    before = greys(viewport)
    viewport.drag_window(0, 40)
    assert greys(viewport).mean() < before.mean() - 10
    viewport.drag_window(300, -40)
    assert np.std(greys(viewport)) < 0.8 * np.std(before)
    assert viewport.window.curve == viewport.image.first_window.curve


def test_the_scale_bar_measures_along_the_screen():
    spacing = PixelSpacing(down=0.2, across=0.1, at_detector=True)
    viewport = viewport_of(aspect=2)
    viewport.zoom_to(1)
    bar = scale_bar(viewport.transform, spacing, 150)
    assert (bar.amount, bar.length / viewport.transform.scales[0]) == pytest.approx((10, 100))
    viewport.rotate(1)
    bar = scale_bar(viewport.transform, spacing, 250)
    assert (bar.amount, bar.length / viewport.transform.scales[1]) == pytest.approx((20, 100))
