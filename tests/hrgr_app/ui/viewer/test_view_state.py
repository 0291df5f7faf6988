import math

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
    state = ViewState(build_radiograph(header, phantom(200, 100), pixel_hash="", **options))
    state.size = (400, 400)
    return state


def corners(state):
    return [state.transform.to_widget(point) for point in ((0, 0), (100, 200))]


def greys(state):
    return windowed(state.image, state.window, inverted=state.inverted)


def test_fit_follows_the_widget_the_turn_and_the_pixel_shape():
    state = viewport_of()
    assert corners(state) == [(100, 0), (300, 400)]
    state.size = (800, 300)
    state.rotate(1)
    assert corners(state) == [(700, 0), (100, 300)]
    assert corners(viewport_of(aspect=2)) == [(150, 0), (250, 400)]


def test_actual_size_counts_the_screens_own_pixels():
    state = viewport_of()
    state.pixel_ratio = 2
    state.zoom_to(1)
    assert scales(state.transform) == (0.5, 0.5)


@given(turns=st.integers(0, 3), vertically=st.booleans(), factor=st.floats(0.8, 8))
def test_however_it_is_turned_the_image_follows_the_hand(turns, vertically, factor):
    state = viewport_of(aspect=0.5)
    state.rotate(turns)
    x, y = state.transform.to_widget((40, 70))
    state.flip(vertically=vertically)
    x, y = (x, 400 - y) if vertically else (400 - x, y)
    assert state.transform.to_widget((40, 70)) == pytest.approx((x, y))
    state.zoom_by(factor, (x, y))
    state.pan_by(15, -10)
    assert state.transform.to_image((x + 15, y - 10)) == pytest.approx((40, 70))


def test_the_image_cannot_be_lost():
    state = viewport_of()
    state.pan_by(9999, 9999)
    assert corners(state)[0] == (200, 200)
    state.zoom_by(1e-9)
    assert state.zoom == 0.5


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
    state = viewport_of(**options)
    state.inverted = inverted
    before = greys(state)
    state.drag_window(0, 40)
    assert greys(state).mean() < before.mean() - 10
    state.drag_window(300, -40)
    assert np.std(greys(state)) < 0.8 * np.std(before)
    assert state.window.curve == state.image.first_window.curve


def test_the_scale_bar_measures_along_the_screen():
    spacing = PixelSpacing(down=0.2, across=0.1, at_detector=True)
    state = viewport_of(aspect=2)
    state.zoom_to(1)
    bar = scale_bar(state.transform, spacing, 150)
    assert (bar.amount, bar.length / scales(state.transform)[0]) == pytest.approx((10, 100))
    state.rotate(1)
    bar = scale_bar(state.transform, spacing, 250)
    assert (bar.amount, bar.length / scales(state.transform)[1]) == pytest.approx((20, 100))


def scales(transform):
    """Return the length on the widget of one column's width, and of one row's height."""
    return math.hypot(transform.xx, transform.yx), math.hypot(transform.xy, transform.yy)
