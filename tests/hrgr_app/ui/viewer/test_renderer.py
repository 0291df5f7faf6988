"""What reaches the screen."""

import numpy as np
import pytest
from PySide6.QtGui import QImage, QPainter

from hrgr_app.ui.viewer.renderer import ImageRenderer
from hrgr_app.ui.viewer.view_state import ViewState
from hrgr_core.imaging.display import first_view
from tests.support.images import phantom


def painted(renderer, state):
    width, height = (round(side * state.pixel_ratio) for side in state.size)
    screen = QImage(width, height, QImage.Format.Format_RGB32)
    screen.setDevicePixelRatio(state.pixel_ratio)
    screen.fill(0)
    with QPainter(screen) as painter:
        renderer.paint(painter)
    return np.array(screen.constBits()).reshape(height, width, 4)[..., 1]


@pytest.mark.parametrize("pixel_ratio", [1, 1.5, 2])
@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_at_actual_size_each_pixel_is_one_of_the_screens(qapp, shown, pixel_ratio, turns, mirrored):
    image = shown(1, pixels=phantom(100, 100)).radiograph
    state = ViewState(image)
    state.size, state.pixel_ratio = (60 / pixel_ratio, 60 / pixel_ratio), pixel_ratio
    state.zoom_to(1)
    state.rotate(turns)
    expected = np.rot90(first_view(image), -turns)[20:80, 20:80]
    if mirrored:
        state.flip()
        expected = np.fliplr(expected)
    assert np.array_equal(painted(ImageRenderer(state, qapp), state), expected)


def test_grid_lines_are_averaged_when_zoomed_out_not_aliased(qtbot, qapp, shown):
    lines = np.tile(np.array([0, 4000], np.uint16), (600, 300))
    state = ViewState(shown(1, pixels=lines).radiograph)
    state.size = (70, 70)
    renderer = ImageRenderer(state, qapp)
    with qtbot.waitSignal(renderer.sharpened):
        assert painted(renderer, state).max() == 255  # Something is shown at once.
    assert np.abs(painted(renderer, state)[:, 2:-2] - 127.5).max() < 4
    state.pan_by(10, 0)
    state.drag_window(10, 10)
    assert renderer.is_sharp


@pytest.mark.parametrize("zoom", [0.37, 0.8, 3.3])
@pytest.mark.parametrize("spacing", [[0.1, 0.1], [0.2, 0.1]])
def test_anatomy_is_painted_where_the_transform_says(qtbot, qapp, shown, zoom, spacing):
    pixels = np.zeros((300, 400), np.uint8)
    pixels[140:150, 210:220] = 255
    state = ViewState(shown(1, pixels=pixels, ImagerPixelSpacing=spacing).radiograph)
    state.size = (200, 240)
    state.rotate(1)
    state.zoom_to(zoom)
    renderer = ImageRenderer(state, qapp)
    painted(renderer, state)
    qtbot.waitUntil(lambda: renderer.is_sharp)
    rows, columns = (painted(renderer, state) > 127).nonzero()
    centre = columns.mean() + 0.5, rows.mean() + 0.5
    assert centre == pytest.approx(state.transform.to_widget((215, 145)), abs=1)
