from datetime import date

import pytest
from PySide6.QtCore import Qt

from hrgr_core.imaging.views import View
from tests.support.images import phantom
from tests.support.viewer import drag


@pytest.fixture
def beside(viewer, shown):
    """Opens an earlier view with twice the pixels, and gives both viewports."""
    viewer.show_views([shown(1)])

    def open_(view=View.FRONTAL):
        comparison = viewer.panel.comparison
        comparison.open_prior(date(2020, 1, 1), "PRIOR", "Current", "A report")
        comparison.show_prior([shown(2, view, pixels=phantom(192, 160))])
        comparison.layout().activate()
        return [viewport.canvas.state for viewport in comparison.viewports]

    return open_


def corner(state):
    """The place at the widget's top left, as shares of the image's sides."""
    (x, y), (rows, columns) = state.transform.to_image((0, 0)), state.image.levels.shape
    return pytest.approx((x / columns, y / rows), abs=0.005)


def test_both_studies_zoom_and_pan_together_but_window_apart(viewer, beside):
    now, then = beside()
    fitted = corner(then)
    now.zoom_by(3, (50, 80))
    drag(
        viewer.panel.comparison.viewports[1].canvas, (80, 90), (70, 95), Qt.MouseButton.MiddleButton
    )
    assert corner(now).expected == corner(then) != fitted.expected
    viewer.panel.perform("brighter")
    assert now.window == now.image.first_window
    viewer.panel.perform("fit")
    assert corner(now).expected == fitted


def test_an_offset_made_while_apart_is_kept(viewer, beside):
    now, then = beside()
    for action in ("together", "pan_left", "together"):
        viewer.panel.perform(action)
    offset = corner(now).expected[0] - corner(then).expected[0]
    viewer.panel.perform("pan_right")
    assert offset < -0.1
    assert corner(now).expected[0] - corner(then).expected[0] == pytest.approx(offset, abs=0.005)


def test_the_next_earlier_study_opens_on_the_part_being_looked_at(beside):
    now, _ = beside()
    now.zoom_by(3, (50, 80))
    _, then = beside()
    assert corner(then).expected == corner(now)


def test_views_of_different_kinds_move_apart(beside):
    now, then = beside(View.LATERAL)
    fitted = corner(then)
    now.zoom_by(3)
    assert corner(then).expected == fitted


def test_a_prior_that_is_stored_mirrored_pans_the_same_way(viewer, shown):
    viewer.show_views([shown(1)])
    comparison = viewer.panel.comparison
    comparison.open_prior(date(2020, 1, 1), "PRIOR", "Current", "A report")
    comparison.show_prior([shown(2, PatientOrientation=["R", "F"])])
    comparison.layout().activate()
    now, then = (viewport.canvas.state for viewport in comparison.viewports)
    now.zoom_by(3, (50, 80))
    now.pan_by(-20, 10)
    x, y = corner(now).expected
    assert (1 - x, y) == corner(then)
