"""What reaches the screen."""

import numpy as np
import pytest
from PySide6.QtGui import QImage, QPainter

from hrgr_app.ui.viewer.renderer import ImageRenderer
from hrgr_app.ui.viewer.view_state import ViewState
from hrgr_core.imaging.display import first_view
from tests.support.images import phantom


def painted(picture, viewport):
    width, height = (round(side * viewport.pixel_ratio) for side in viewport.size)
    screen = QImage(width, height, QImage.Format.Format_RGB32)
    screen.setDevicePixelRatio(viewport.pixel_ratio)
    screen.fill(0)
    with QPainter(screen) as painter:
        picture.paint(painter)
    return np.array(screen.constBits()).reshape(height, width, 4)[..., 1]


@pytest.mark.parametrize("pixel_ratio", [1, 1.5, 2])
@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_at_actual_size_each_pixel_is_one_of_the_screens(qapp, shown, pixel_ratio, turns, mirrored):
    image = shown(1, pixels=phantom(100, 100)).radiograph
    viewport = ViewState(image)
    viewport.size, viewport.pixel_ratio = (60 / pixel_ratio, 60 / pixel_ratio), pixel_ratio
    viewport.zoom_to(1)
    viewport.rotate(turns)
    expected = np.rot90(first_view(image), -turns)[20:80, 20:80]
    if mirrored:
        viewport.flip()
        expected = np.fliplr(expected)
    assert np.array_equal(painted(ImageRenderer(viewport, qapp), viewport), expected)


def test_grid_lines_are_averaged_when_zoomed_out_not_aliased(qtbot, qapp, shown):
    lines = np.tile(np.array([0, 4000], np.uint16), (600, 300))
    viewport = ViewState(shown(1, pixels=lines).radiograph)
    viewport.size = (70, 70)
    picture = ImageRenderer(viewport, qapp)
    with qtbot.waitSignal(picture.sharpened):
        assert painted(picture, viewport).max() == 255  # Something is shown at once.
    assert np.abs(painted(picture, viewport)[:, 2:-2] - 127.5).max() < 4
    viewport.pan_by(10, 0)
    viewport.drag_window(10, 10)
    assert picture.is_sharp


@pytest.mark.parametrize("zoom", [0.37, 0.8, 3.3])
@pytest.mark.parametrize("spacing", [[0.1, 0.1], [0.2, 0.1]])
def test_anatomy_is_painted_where_the_transform_says(qtbot, qapp, shown, zoom, spacing):
    pixels = np.zeros((300, 400), np.uint8)
    pixels[140:150, 210:220] = 255
    viewport = ViewState(shown(1, pixels=pixels, ImagerPixelSpacing=spacing).radiograph)
    viewport.size = (200, 240)
    viewport.rotate(1)
    viewport.zoom_to(zoom)
    picture = ImageRenderer(viewport, qapp)
    painted(picture, viewport)
    qtbot.waitUntil(lambda: picture.is_sharp)
    rows, columns = (painted(picture, viewport) > 127).nonzero()
    centre = columns.mean() + 0.5, rows.mean() + 0.5
    assert centre == pytest.approx(viewport.transform.to_widget((215, 145)), abs=1)
