"""The model's regions, calipers and turns in the real window, and prose typed over the images."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from hrgr_app.services.annotations import annotations_of
from hrgr_app.services.reading import open_case, sign_report
from hrgr_app.services.settings import READ_FIRST
from hrgr_app.services.users import choose_user
from hrgr_app.ui.editor.editor import qt_length
from hrgr_core.annotations import AnnotationKind
from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.views import View
from hrgr_core.reports.report import Report
from tests.support.viewer import drag, press

MASS, HEART = "There is a left lung mass.", "The heart is normal in size."
PROSE = "Right hilar mass, 1.0 cm + atelectasis."
CHORD = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def gui(add_study, open_gui):
    """The model finds the last image of a study frontal, so study 1's two change places."""
    unnamed = {"ViewPosition": None, "ImagerPixelSpacing": [1, 1]}
    add_study(1, seed=1, **unnamed)
    add_study(1, seed=2, **unnamed)
    add_study(2, seed=3)
    add_study(3, seed=4, StudyDate="20250101", PatientID="P2", PatientName="Patient^Number2")
    opened = open_gui("place")
    opened.viewer_panel = opened.reading.viewer.panel
    opened.annotations = opened.viewer_panel.grid.annotations
    go_to(opened, 1)
    opened.wait(lambda: frontal(opened).shown.view is View.FRONTAL)
    return opened


def go_to(gui, study_id):
    gui.session.open(study_id)
    gui.wait_for_study(study_id)
    gui.wait_for_draft()
    gui.wait_for_database()


def frontal(gui):
    return gui.viewer_panel.grid.viewports[0].canvas


def proposed(gui):
    return [each.finding or "ratio" for each in frontal(gui).tool.proposals()]


def stored(gui, study_id=1):
    gui.wait_for_database()
    return [each.annotation for each in annotations_of(gui.window.jobs.workspace, study_id)]


def hover(gui, words):
    editor = gui.form.findings
    cursor = editor.textCursor()
    cursor.setPosition(qt_length(gui.findings[: gui.findings.index(words)]) + 3)
    QTest.mouseMove(editor.viewport(), editor.cursorRect(cursor).center())


def on_screen(gui, point):
    canvas = frontal(gui)
    x, y = canvas.state.transform.to_widget(point)
    return canvas.mapTo(canvas.window(), QPoint(round(x), round(y)))


def drag_the_window_level(gui):
    """Through the window, so that the focus follows the click as it would."""
    window, before = frontal(gui).window().windowHandle(), frontal(gui).state.window
    QTest.mousePress(window, Qt.MouseButton.LeftButton, pos=on_screen(gui, (40, 8)))
    QTest.mouseMove(window, on_screen(gui, (50, 14)))
    QTest.mouseRelease(window, Qt.MouseButton.LeftButton, pos=on_screen(gui, (50, 14)))
    assert frontal(gui).state.window != before


def dictate(text):
    for letter in text:
        QTest.keyClicks(QApplication.focusWidget(), letter)


def test_hovering_shows_the_region_and_its_map_on_the_film_that_the_model_meant(gui):
    assert frontal(gui).shown.image_id == 2
    hover(gui, MASS)
    gui.wait(lambda: frontal(gui).heat_map)
    assert proposed(gui) == ["mass", "ratio"]
    assert gui.viewer_panel.grid.viewports[1].canvas.tool.proposals() == []
    hover(gui, "Pneumothorax?")
    assert [(each.finding, each.is_open) for each in gui.annotations.proposals[:1]] == [
        ("pneumothorax", True)
    ]
    hover(gui, HEART)
    assert (proposed(gui), frontal(gui).heat_map, stored(gui)) == (["ratio"], None, [])


def test_one_key_makes_the_region_an_annotation_which_is_offered_only_once(gui):
    gui.form.findings.setFocus()
    gui.form.select_sentence(MASS)
    assert (proposed(gui), frontal(gui).heat_map) == (["mass", "ratio"], None)
    gui.press(Qt.Key.Key_M, CHORD)
    drag(frontal(gui), (60, 48), (70, 50))
    (box,) = stored(gui)
    assert (box.image_id, box.kind, box.label, box.sentence) == (
        2,
        AnnotationKind.BOX,
        "Mass",
        MASS,
    )
    assert [*box.points[0], *box.points[1]] == pytest.approx([40, 24, 70, 50])
    go_to(gui, 2)
    go_to(gui, 1)
    gui.form.select_sentence(MASS)
    assert proposed(gui) == ["ratio"]
    press(gui.viewer_panel, "Del")
    assert (stored(gui), proposed(gui)) == ([], ["mass", "ratio"])


def test_the_corrected_ratio_is_the_one_in_the_report(gui):
    before = gui.findings
    drag(frontal(gui), (40, 72), (45, 75))  # On a line, which only sets the window.
    assert (stored(gui), "ratio" in proposed(gui)) == ([], True)
    gui.form.findings.setFocus()
    gui.press(Qt.Key.Key_T, CHORD)
    assert (gui.findings, "ratio" in proposed(gui)) == (before, False)
    gui.press(Qt.Key.Key_Return)
    assert "cardiothoracic ratio measures 0.50" in gui.findings
    drag(frontal(gui), (60, 60), (66, 60))
    assert (gui.findings.count("cardiothoracic"), "0.60" in gui.findings) == (1, True)
    assert stored(gui)[0].reported == "0.60"


@pytest.mark.parametrize("given", ["0.50", "[#]"])
def test_dragging_the_models_calipers_corrects_a_ratio_that_the_report_gives(gui, given):
    gui.form.insert_sentence(f"The cardiothoracic ratio is {given}.")
    before = gui.findings
    drag(frontal(gui), (60, 60), (66, 60))
    assert gui.findings == before.replace(given, "0.60")
    assert [each.kind for each in stored(gui)] == [AnnotationKind.CARDIOTHORACIC]


def test_the_readers_own_calipers_replace_the_models(gui):
    gui.form.insert_sentence("The cardiothoracic ratio is 0.50.")
    press(gui.viewer_panel, "C")
    drag(frontal(gui), (0, 80), (80, 80))
    drag(frontal(gui), (20, 30), (52, 30))
    assert "ratio" not in proposed(gui)
    assert ("ratio is 0.40." in gui.findings, "0.50" in gui.findings) == (True, False)


def test_reading_first_hides_the_models_marks_but_not_its_turn(gui):
    gui.window.jobs.settings.set(READ_FIRST, True)
    go_to(gui, 2)
    gui.panel.findings_hovered.emit(("mass",))
    assert (proposed(gui), frontal(gui).heat_map) == ([], None)
    assert frontal(gui).state.orientation == Orientation(1)


def test_a_signed_study_keeps_its_turn_and_shows_no_calipers_that_nobody_took(gui, workspace):
    go_to(gui, 2)
    go_to(gui, 1)
    user = choose_user(workspace, "Reader One")
    sign_report(workspace, open_case(workspace, 2).study, Report(impression="Mass."), user)
    go_to(gui, 2)
    assert (frontal(gui).state.orientation, proposed(gui)) == (Orientation(1), [])


def test_a_film_that_the_model_turned_stands_upright_as_a_prior_too(gui):
    go_to(gui, 2)
    assert frontal(gui).badges() == ["Rotated upright (model)"]
    go_to(gui, 3)
    assert frontal(gui).state.orientation == Orientation()
    prior = gui.viewer_panel.comparison.prior
    gui.wait(lambda: prior.viewports and prior.active.canvas.state.upright == Orientation(1))
    assert prior.active.canvas.state.orientation == Orientation(1)
    assert prior.annotations.proposals == []


@pytest.mark.parametrize("came_by_key", [False, True])
def test_a_sentence_dictated_after_dragging_the_window_level_is_in_the_report(gui, came_by_key):
    if came_by_key:
        gui.press(Qt.Key.Key_2, Qt.KeyboardModifier.ControlModifier)
    drag_the_window_level(gui)
    dictate(PROSE)
    assert PROSE in gui.findings
    assert (frontal(gui).badges(), gui.viewer_panel.mode.drawing) == ([], None)


def test_a_sentence_dictated_after_drawing_with_the_mouse_is_no_label(gui):
    gui.viewer_panel.annotation_toolbar.buttons["arrow"].trigger()
    drag(frontal(gui), (10, 10), (30, 20))
    dictate(PROSE)
    assert (PROSE in gui.findings, stored(gui)[0].label) == (True, "")


@pytest.mark.qt_log_ignore("This plugin does not support")
def test_a_sentence_dictated_over_images_in_their_own_window_is_in_the_findings(gui):
    press(gui.viewer_panel, "Shift+D")
    gui.wait(gui.viewer_panel.hasFocus)
    drag_the_window_level(gui)
    dictate(PROSE)
    assert (PROSE in gui.findings, frontal(gui).badges()) == (True, [])


@pytest.mark.qt_log_ignore("This plugin does not support")
@pytest.mark.parametrize("is_detached", [False, True])
def test_letters_are_commands_from_ctrl_2_until_esc(gui, is_detached):
    before, badge = gui.findings, gui.viewer_panel.annotation_toolbar.keys_badge
    if is_detached:
        press(gui.viewer_panel, "Shift+D")
        gui.wait(gui.viewer_panel.hasFocus)
        assert gui.viewer_panel.takes_letters
    drag_the_window_level(gui)
    assert not gui.viewer_panel.takes_letters
    gui.press(Qt.Key.Key_2, Qt.KeyboardModifier.ControlModifier)
    dictate("i")
    gui.wait(badge.isVisible)
    assert (frontal(gui).state.inverted, gui.findings) == (True, before)
    gui.press(Qt.Key.Key_Escape)
    gui.wait(gui.form.findings.hasFocus)
    assert not gui.viewer_panel.takes_letters


def test_one_key_in_the_report_clears_the_anatomy_of_the_models_marks(gui):
    gui.form.findings.setFocus()
    marked = frontal(gui).grab().toImage()
    gui.press(Qt.Key.Key_E, CHORD)
    assert frontal(gui).grab().toImage() != marked
    assert (frontal(gui).badges(), gui.form.findings.hasFocus()) == (["Annotations hidden"], True)
    drag(frontal(gui), (60, 60), (66, 60))
    assert stored(gui) == []


def test_the_next_study_does_not_inherit_the_image_keys(gui):
    press(gui.viewer_panel)
    go_to(gui, 2)
    dictate(PROSE)
    assert PROSE in gui.findings
