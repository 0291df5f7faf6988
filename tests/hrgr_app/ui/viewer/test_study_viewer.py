from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from hrgr_app.ui.viewer.actions import ACTIONS, ActionScope
from hrgr_app.ui.viewer.canvas import ShownView
from hrgr_app.ui.viewer.view_state import ScaleBar
from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.views import View
from tests.support.images import overlay_plane, phantom

Button, Modifier = Qt.MouseButton, Qt.KeyboardModifier

ON_ANY_IMAGES = [
    action
    for action in ACTIONS
    if action.scope is ActionScope.IMAGES
    and action.id not in ("other_side", "together", "hide_annotations", "cancel")
]

# The offscreen platform remarks on this whenever a window is shown.
pytestmark = pytest.mark.qt_log_ignore("This plugin does not support")


@pytest.fixture
def pair(viewer, shown):
    viewer.show_views([shown(2, View.LATERAL, is_guess=True), shown(1)])
    return viewports(viewer)


@pytest.fixture
def corrections(viewer):
    received = []
    viewer.view_corrected.connect(lambda *correction: received.append(correction))
    return received


def viewports(viewer):
    return list(viewer.panel.grid.viewports)


def hung(viewer):
    visible = [viewport for viewport in viewports(viewer) if viewport.isVisible()]
    return [viewport.shown.image_id for viewport in sorted(visible, key=lambda t: (t.y(), t.x()))]


def press(qtbot, viewer, shortcut):
    keys = QKeySequence(shortcut)[0]
    viewer.panel.take_letters()
    qtbot.keyClick(viewer.focusProxy(), keys.key(), keys.keyboardModifiers())


def drag(canvas, qtbot, button, modifier=Modifier.NoModifier):
    start, end = QPointF(100, 100), QPointF(130, 120)
    qtbot.mousePress(canvas, button, modifier, start.toPoint())
    move = QMouseEvent(QMouseEvent.Type.MouseMove, end, end, Button.NoButton, button, modifier)
    QApplication.sendEvent(canvas, move)
    qtbot.mouseRelease(canvas, button, modifier, end.toPoint())


def test_any_number_of_views_hang_frontal_then_lateral(viewer, shown):
    views = [View.UNKNOWN, View.LATERAL, View.FRONTAL, View.LATERAL, View.FRONTAL]
    viewer.show_views([shown(image_id, view) for image_id, view in enumerate(views)])
    assert hung(viewer) == [2, 4, 1, 3, 0]
    assert all(
        viewer.panel.grid.rect().contains(viewport.geometry()) for viewport in viewports(viewer)
    )


def test_loading_takes_the_last_patient_down_at_once(viewer, pair):
    viewer.show_loading()
    assert not any(viewport.isVisible() for viewport in pair)
    assert viewer.panel.grid.message.text() == "Loading images…"
    assert not viewer.panel.toolbar.buttons["invert"].isEnabled()


def test_an_unreadable_view_keeps_its_place_and_says_why(viewer, shown):
    viewer.show_views([shown(1, View.LATERAL), ShownView(2, None, "<b>a.dcm: cut", View.FRONTAL)])
    missing, readable = viewports(viewer)
    message = missing.findChild(QLabel)
    assert "<b>a.dcm: cut" in message.text()
    assert message.textFormat() == Qt.TextFormat.PlainText
    assert viewer.panel.grid.active is readable


def test_left_drag_windows_only_that_view(qtbot, pair):
    frontal, lateral = (viewport.canvas.state for viewport in pair)
    drag(pair[1].canvas, qtbot, Button.LeftButton)
    assert lateral.window.width > lateral.image.first_window.width
    assert frontal.window == frontal.image.first_window


@pytest.mark.parametrize(
    ("drag_tool", "button", "modifier"),
    [
        ("W", Button.MiddleButton, Modifier.NoModifier),
        ("W", Button.RightButton, Modifier.NoModifier),
        ("W", Button.LeftButton, Modifier.ShiftModifier),
        ("M", Button.LeftButton, Modifier.NoModifier),
    ],
)
def test_ways_to_pan(qtbot, viewer, pair, drag_tool, button, modifier):
    state = pair[0].canvas.state
    press(qtbot, viewer, drag_tool)
    held = state.transform.to_image((100, 100))
    drag(pair[0].canvas, qtbot, button, modifier)
    assert state.transform.to_widget(held) == pytest.approx((130, 120))
    assert state.window == state.image.first_window


def test_the_wheel_zooms_at_the_cursor(pair):
    state, at = pair[0].canvas.state, QPointF(90, 150)
    zoom, under = state.zoom, state.transform.to_image((90, 150))
    keys = (Button.NoButton, Modifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(pair[0].canvas, QWheelEvent(at, at, QPoint(), QPoint(0, 240), *keys))
    assert state.zoom == pytest.approx(zoom * 1.44)
    assert state.transform.to_widget(under) == pytest.approx((90, 150))


def test_double_click_enlarges_until_another_view_arrives(qtbot, viewer, pair, shown):
    qtbot.mouseDClick(pair[1].canvas, Button.LeftButton)
    assert (hung(viewer), pair[1].width()) == ([2], viewer.width())
    press(qtbot, viewer, "PgDown")
    assert hung(viewer) == [1]
    viewer.show_views([*(viewport.shown for viewport in pair), shown(3, View.UNKNOWN)])
    assert hung(viewer) == [1, 2, 3]


def test_a_flip_is_marked_even_without_corner_text_until_reset(qtbot, viewer, shown):
    viewer.show_views([shown(1, pixels=0 * phantom())])
    canvas = viewports(viewer)[0].canvas
    press(qtbot, viewer, "T")
    unmarked = canvas.grab().toImage()
    viewer.panel.toolbar.buttons["flip"].trigger()
    assert canvas.text.warnings() == ["FLIPPED"]
    assert canvas.grab().toImage() != unmarked
    press(qtbot, viewer, "0")
    assert canvas.grab().toImage() == unmarked
    assert not viewer.panel.toolbar.buttons["flip"].isChecked()


def test_no_two_actions_share_a_key():
    assert len({QKeySequence(action.shortcut).toString() for action in ACTIONS} - {""}) == len(
        ACTIONS
    )


@pytest.mark.parametrize("action", ON_ANY_IMAGES, ids=lambda action: action.id)
def test_every_key_changes_the_screen_and_is_harmless_without_images(qtbot, viewer, shown, action):
    press(qtbot, viewer, action.shortcut)
    viewer.show_views([shown(1), shown(2, View.LATERAL)])
    press(qtbot, viewer, "W" if action.id == "pan_tool" else "M")
    viewer.panel.perform("zoom_in")
    before = viewer.grab().toImage()
    press(qtbot, viewer, action.shortcut)
    assert viewer.grab().toImage() != before


def test_letters_typed_elsewhere_do_not_reach_the_image(qtbot, viewer, pair):
    editor = QLineEdit(viewer)
    editor.show()
    viewer.activateWindow()
    editor.setFocus()
    qtbot.waitUntil(editor.hasFocus)
    qtbot.keyClick(viewer.windowHandle(), "i")
    assert (editor.text(), pair[0].canvas.state.inverted) == ("i", False)
    centre = pair[0].canvas.mapTo(viewer, pair[0].canvas.rect().center())
    qtbot.mouseClick(viewer.windowHandle(), Button.LeftButton, pos=centre)
    qtbot.keyClick(viewer.windowHandle(), "i")
    assert (viewer.panel.hasFocus(), pair[0].canvas.state.inverted) == (True, False)
    viewer.panel.take_letters()
    qtbot.keyClick(viewer.windowHandle(), "i")
    assert (editor.text(), pair[0].canvas.state.inverted) == ("i", True)


def test_a_swap_rehangs_the_pair_and_reports_both(qtbot, viewer, pair, corrections):
    assert pair[1].accessibleName() == "Lateral (guessed)"
    press(qtbot, viewer, "Shift+S")
    assert corrections == [(1, View.LATERAL), (2, View.FRONTAL)]
    assert all(isinstance(view, View) for _, view in corrections)
    assert (hung(viewer), pair[1].accessibleName()) == ([2, 1], "Frontal · PA")


def test_the_label_corrects_one_view(pair, corrections):
    pair[1].label.actions()[0].trigger()
    assert corrections == [(2, View.FRONTAL)]


def test_a_refresh_keeps_the_zoom_but_other_pixels_start_afresh(viewer, pair, shown):
    pair[0].canvas.state.zoom_to(9)
    viewer.show_views([replace(viewport.shown, is_guess=False) for viewport in pair])
    assert viewports(viewer)[0].canvas.state.zoom == 9
    other = shown(1, pixels=phantom(seed=7))
    viewer.show_views([other])
    assert viewports(viewer)[0].canvas.state.image is other.radiograph


def test_presets_start_with_the_files_own(viewer, shown):
    windows = {"WindowCenter": [2000, 900], "WindowWidth": [3000, 800]}
    viewer.show_views([shown(1, **windows, WindowCenterWidthExplanation=["A&B", ""])])
    menu = viewer.panel.toolbar.presets_menu
    menu.aboutToShow.emit()
    titles = [entry.text() for entry in menu.actions()]
    assert titles[:3] == ["From the file: A&&B", "From the file: 2", "Automatic"]
    menu.actions()[1].trigger()
    assert viewports(viewer)[0].canvas.text.display()[-1] == "W 800  L 900"


def test_a_preset_is_named_until_the_window_is_dragged(qtbot, viewer, pair):
    press(qtbot, viewer, "P")
    assert pair[0].canvas.text.display()[-1].endswith(" · Lungs")
    drag(pair[0].canvas, qtbot, Button.LeftButton)
    assert "Lungs" not in pair[0].canvas.text.display()[-1]


@pytest.mark.parametrize(
    ("keys", "letters"),
    [("", "R L"), ("H", "L R"), ("V", "R L"), ("R", "F H"), ("RR", "L R"), ("RH", "H F")],
)
def test_the_patients_sides_follow_the_image(qtbot, viewer, shown, keys, letters):
    viewer.show_views([shown(1, PatientOrientation=["L", "F"])])
    for key in keys:
        press(qtbot, viewer, key)
    assert viewports(viewer)[0].canvas.state.side_letters() == tuple(letters.split())


def test_the_files_overlay_goes_with_the_corner_text(qtbot, viewer, shown):
    pixels = np.zeros((1000, 1000), np.uint8)
    pixels[0, 0] = 255
    plane = overlay_plane(np.ones((100, 100), bool), (450, 450))
    viewer.show_views([shown(1, pixels=pixels, **plane)])
    canvas = viewports(viewer)[0].canvas
    for grey in (255, 0):
        canvas.grab()
        qtbot.waitUntil(lambda: canvas.renderer.is_sharp)
        assert canvas.grab().toImage().pixelColor(canvas.rect().center()).red() == grey
        press(qtbot, viewer, "T")


def test_corner_text(viewer, shown):
    viewer.show_views([shown(1, ImagerPixelSpacing=[0.2, 0.1]), shown(2)])
    spaced, unspaced = (viewport.canvas.text for viewport in viewports(viewer))
    assert spaced.patient() == ["Doe, Jane", "P001", "F · 54 y"]
    assert spaced.study() == ["2024-06-01 08:30"]
    assert spaced.scale(ScaleBar(10, 100)) == "10 mm at detector"
    assert unspaced.scale(ScaleBar(10, 100)) == "10 px"


def test_detached_images_follow_the_study_and_come_back_when_closed(qtbot, viewer, pair, shown):
    press(qtbot, viewer, "Shift+D")
    viewer.show_views([shown(7)])
    assert (viewer.panel.isWindow(), hung(viewer)) == (True, [7])
    viewer.hide()
    assert not viewer.panel.isVisible()
    viewer.show()
    viewer.panel.close()
    qtbot.waitUntil(lambda: viewer.panel.isVisible() and not viewer.panel.isWindow())
    assert hung(viewer) == [7]


def stored_as(turns, mirrored):
    """The phantom as equipment might store it, with the header that tells how."""
    edges = np.array([list(".H."), list("R.L"), list(".F.")])
    pixels, edges = (np.rot90(a[:, ::-1] if mirrored else a, turns) for a in (phantom(), edges))
    letters = [str(edges[1, 2]), str(edges[2, 1])]
    return {"pixels": np.ascontiguousarray(pixels), "PatientOrientation": letters}


def greys_on_screen(canvas):
    """The part that no badge covers."""
    screen = canvas.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.array(screen.constBits()).reshape(screen.height(), screen.width(), 4)
    return pixels[60:280, 250:550, 1].astype(int)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_film_is_shown_upright_by_its_header_and_says_so(qtbot, viewer, shown, turns, mirrored):
    viewer.show_views([shown(1, pixels=phantom())])
    upright = greys_on_screen(viewports(viewer)[0].canvas)
    viewer.show_views([shown(2, **stored_as(turns, mirrored))])
    canvas = viewports(viewer)[0].canvas
    notes = ["Flipped (DICOM header)"] * mirrored
    notes += ["Rotated upright (DICOM header)"] * bool(turns)
    assert np.abs(greys_on_screen(canvas) - upright).max() <= 2
    assert (canvas.badges(), canvas.state.side_letters()) == (notes, ("R", "L"))
    press(qtbot, viewer, "R")
    assert (canvas.badges()[0], canvas.state.side_letters()) == ("Rotated 90°", ("F", "H"))
    press(qtbot, viewer, "0")
    press(qtbot, viewer, "H")
    assert (canvas.badges()[0], canvas.state.side_letters()) == ("FLIPPED", ("L", "R"))


def test_the_model_turns_a_film_but_never_mirrors_it_nor_undoes_the_readers_turn(
    qtbot, viewer, shown
):
    viewer.show_views([shown(1, PatientOrientation=["L", "F"]), shown(2), shown(3)])
    press(qtbot, viewer, "PgUp")
    press(qtbot, viewer, "R")
    viewer.panel.grid.set_upright(
        {1: Orientation(1, mirrored=True), 2: Orientation(mirrored=True), 3: Orientation(2)}
    )
    canvases = [viewport.canvas for viewport in viewports(viewer)]
    assert [c.state.orientation for c in canvases] == [Orientation(n) for n in (1, 0, 1)]
    assert [c.badges() for c in canvases[:2]] == [["Rotated upright (model)"], []]
    assert canvases[0].state.side_letters() == ("", "")  # The header has proved wrong.


def test_letters_that_cannot_be_those_of_the_view_are_not_shown(viewer, shown):
    viewer.show_views([shown(1, View.LATERAL, ViewPosition="LL", PatientOrientation=["L", "F"])])
    assert viewports(viewer)[0].canvas.state.side_letters() == ("", "")


def test_raw_and_dual_energy_images_are_named_and_hang_after_the_ordinary_ones(viewer, shown):
    raw = shown(1, PresentationIntentType="FOR PROCESSING")
    viewer.show_views([raw])
    assert viewports(viewer)[0].canvas.badges() == ["Raw image: not for reading"]
    bone = shown(2, SeriesDescription="PA Bone")
    viewer.show_views([raw, bone, shown(3, View.LATERAL), shown(4)])
    assert [viewport.accessibleName() for viewport in viewports(viewer)] == [
        "Frontal · PA",
        "Lateral",
        "Frontal · PA · Bone image",
        "Frontal · PA · Raw (for processing)",
    ]
    assert viewer.panel.grid.active.shown.image_id == 4


def test_a_window_that_misses_is_replaced_with_a_note(viewer, shown):
    viewer.show_views([shown(1, WindowCenter=128, WindowWidth=256)])
    canvas = viewports(viewer)[0].canvas
    assert greys_on_screen(canvas).std() > 30
    assert canvas.badges() == ["Automatic window (the file's was unusable)"]
