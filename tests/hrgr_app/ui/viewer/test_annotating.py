import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication

from hrgr_app.ui.viewer import colours
from hrgr_app.ui.viewer.overlays import HeatMap, heat_map_image
from hrgr_core.annotations import Annotation, AnnotationKind
from hrgr_core.imaging.views import View
from tests.support.viewer import click, drag, hold, let_go, press

TURNS = [(), ("R",), ("H",), ("R", "V"), ("Shift+R", "+")]


@pytest.fixture
def viewer_panel(qtbot, viewer, shown):
    black = np.zeros((100, 200), np.uint8)
    black[0, 0] = 255
    spaced = {"pixels": black, "ImagerPixelSpacing": [0.2, 0.1]}
    viewer.show_views([shown(1, **spaced), shown(2, View.LATERAL, **spaced)])
    viewer.activateWindow()
    qtbot.waitUntil(viewer.isActiveWindow)
    return viewer.panel


@pytest.fixture
def canvas(viewer_panel):
    return viewer_panel.grid.viewports[0].canvas


@pytest.fixture
def annotations(viewer_panel):
    return viewer_panel.grid.annotations


@pytest.fixture
def line(viewer_panel, canvas, annotations):
    press(viewer_panel, "L")
    drag(canvas, (50, 50), (150, 50))
    return annotations.selected


def points(annotations):
    return [[tuple(round(c) for c in p) for p in a.points] for a in annotations.by_uid.values()]


def colour_near(canvas, point):
    """The most colourful pixel within two of a place on the image."""
    x, y = map(round, canvas.state.transform.to_widget(point))
    screen = canvas.grab().toImage()
    near = [screen.pixelColor(x + i, y + j) for i in range(-2, 3) for j in range(-2, 3)]
    return max(near, key=lambda colour: colour.value() * colour.saturation())


@pytest.mark.parametrize("turns", TURNS)
def test_a_length_is_stored_and_painted_on_the_anatomy_however_the_view_turns(
    viewer_panel, canvas, annotations, turns
):
    press(viewer_panel, *turns, "L")
    drag(canvas, (70, 25), (70, 75))
    assert points(annotations) == [[(70, 25), (70, 75)]]
    assert viewer_panel.grid.measurement(annotations.selected).figure == "10 mm"
    assert canvas.state.window == canvas.state.image.first_window
    press(viewer_panel, "R", "H")
    assert colour_near(canvas, (70, 45)).hue() == pytest.approx(colours.SELECTED_MARK.hue(), abs=8)


@pytest.mark.parametrize("turns", TURNS)
def test_the_models_overlay_turns_with_the_image(viewer_panel, canvas, turns):
    cells = np.zeros((4, 4))
    cells[1, 2] = 1
    canvas.heat_map = HeatMap(heat_map_image(cells.tolist()), "mass")
    press(viewer_panel, "T", *turns)
    assert colour_near(canvas, (125, 37)).red() > 90
    assert [colour_near(canvas, p).red() for p in ((70, 37), (125, 66), (70, 66))] == [0, 0, 0]


def test_tools_of_several_points_take_drags_or_clicks(viewer_panel, canvas, annotations):
    press(viewer_panel, "Shift+A")
    for point in ((120, 20), (20, 20), (20, 20), (120, 70)):  # One of them twice, by mistake.
        click(canvas, point)
    assert viewer_panel.grid.measurement(annotations.selected).figure == "45°"
    press(viewer_panel, "C")
    drag(canvas, (20, 90), (180, 90))
    assert "heart" in viewer_panel.annotation_toolbar.hint.text()
    drag(canvas, (70, 50), (150, 75))
    assert viewer_panel.grid.measurement(annotations.selected).figure == "0.50"
    assert viewer_panel.mode.drawing is None


@pytest.mark.parametrize("key", ["A", "O", "B"])
def test_a_shape_asks_for_its_label_whose_letters_do_nothing_else(
    qtbot, viewer_panel, canvas, annotations, key
):
    press(viewer_panel, key)
    drag(canvas, (50, 20), (90, 60))
    qtbot.keyClicks(QApplication.focusWidget(), "<b>rib  5 ")
    qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    assert (annotations.selected.label, viewer_panel.hasFocus()) == ("<b>rib 5", True)
    assert (canvas.state.rotation, canvas.state.inverted) == (0, False)
    press(viewer_panel, "F2")
    qtbot.keyClicks(QApplication.focusWidget(), "no")
    qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Escape)
    assert annotations.selected.label == "<b>rib 5"


def test_move_reshape_delete_undo_and_redo(viewer_panel, canvas, annotations, line):
    states = [[], points(annotations)]
    drag(canvas, (100, 50), (110, 70))
    states.append(points(annotations))
    drag(canvas, (160, 70), (900, 20))
    states.append(points(annotations))
    press(viewer_panel, "Backspace")
    assert states[2:] == [[[(60, 70), (160, 70)]], [[(60, 70), (200, 20)]]]
    assert points(annotations) == []
    for state in reversed(states):
        press(viewer_panel, "Ctrl+Z")
        assert points(annotations) == state
    press(viewer_panel, "Ctrl+Z", "Ctrl+Shift+Z", "Ctrl+Shift+Z")
    assert points(annotations) == states[2]


def test_a_click_selects_without_moving_and_a_click_beside_deselects(canvas, annotations, line):
    click(canvas, (20, 90))
    assert annotations.selected is None
    click(canvas, (150, 50))
    assert (annotations.selected, len(annotations.history.done)) == (line, 1)


@pytest.mark.parametrize(("key", "left"), [("Esc", [[(50, 50), (150, 50)]]), ("Del", [])])
def test_a_key_in_the_middle_of_a_drag_ends_it(viewer_panel, canvas, annotations, line, key, left):
    hold(canvas, (100, 50), (100, 90))
    press(viewer_panel, key)
    let_go(canvas, (100, 90))
    assert points(annotations) == left


def test_points_on_two_images_never_make_one_annotation(viewer_panel, canvas, annotations):
    press(viewer_panel, "L")
    click(canvas, (10, 10))
    drag(viewer_panel.grid.viewports[1].canvas, (50, 50), (90, 90))
    assert (points(annotations), annotations.selected.image_id) == ([[(50, 50), (90, 90)]], 2)


def test_keys_never_delete_what_is_out_of_sight(viewer_panel, canvas, annotations, line):
    press(viewer_panel, "E", "PgDown", "Del")
    assert not canvas.isVisible()
    press(viewer_panel, "N")
    assert (canvas.isVisible(), annotations.selected) == (True, line)
    press(viewer_panel, "Shift+T", "Del")
    assert (list(annotations.by_uid.values()), canvas.badges()) == ([line], ["Annotations hidden"])


def test_a_double_click_on_an_annotation_labels_it_and_does_not_enlarge(
    qtbot, viewer_panel, canvas, line
):
    at = QPointF(*canvas.state.transform.to_widget((100, 50))).toPoint()
    qtbot.mouseDClick(canvas, Qt.MouseButton.LeftButton, pos=at)
    assert (QApplication.focusWidget().accessibleName(), viewer_panel.grid.enlarged) == (
        "Label",
        False,
    )


def test_when_read_only_the_stored_are_locked_and_the_new_are_not_stored(
    qtbot, viewer_panel, canvas, annotations
):
    stored = Annotation(1, AnnotationKind.LENGTH, ((50, 20), (150, 20)))
    annotations.begin(is_read_only=True)
    annotations.load([stored])
    with qtbot.assertNotEmitted(annotations.edited):
        drag(canvas, (100, 20), (100, 60))
        press(viewer_panel, "Del", "L")
        drag(canvas, (50, 80), (150, 80))
    assert points(annotations) == [[(50, 20), (150, 20)], [(50, 80), (150, 80)]]
    assert viewer_panel.annotation_toolbar.hint.text().startswith("Temporary")


def test_a_right_click_offers_what_fits_the_place_and_a_right_drag_does_not(
    qtbot, viewer_panel, canvas, annotations, line
):
    def right_click(point):
        at = QPointF(*canvas.state.transform.to_widget(point)).toPoint()
        qtbot.mouseClick(canvas, Qt.MouseButton.RightButton, pos=at)
        entries = {entry.data(): entry for entry in viewer_panel.menu.actions()}
        assert viewer_panel.menu.isVisible()
        viewer_panel.menu.close()
        return entries

    assert ("delete" in right_click((100, 90)), annotations.selected) == (False, None)
    right_click((100, 50))["delete"].trigger()
    assert annotations.by_uid == {}
    drag(canvas, (20, 20), (60, 60), Qt.MouseButton.RightButton)
    assert not viewer_panel.menu.isVisible()


def test_the_line_below_the_images_says_what_to_do_next(viewer_panel, canvas):
    hint = viewer_panel.annotation_toolbar.hint
    press(viewer_panel, "C")
    assert hint.text().startswith("Drag across the chest")
    assert hint.isVisible()
    assert hint.heightForWidth(hint.width()) <= hint.height()
    drag(canvas, (20, 80), (180, 80))
    assert "heart" in hint.text()
