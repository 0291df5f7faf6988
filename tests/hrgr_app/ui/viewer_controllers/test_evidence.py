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
def desk(add_study, open_desk):
    """The model finds the last image of a study frontal, so study 1's two change places."""
    unnamed = {"ViewPosition": None, "ImagerPixelSpacing": [1, 1]}
    add_study(1, seed=1, **unnamed)
    add_study(1, seed=2, **unnamed)
    add_study(2, seed=3)
    add_study(3, seed=4, StudyDate="20250101", PatientID="P2", PatientName="Patient^Number2")
    opened = open_desk("place")
    opened.viewer_panel = opened.reading.viewer.panel
    opened.annotations = opened.viewer_panel.grid.annotations
    go_to(opened, 1)
    opened.wait(lambda: frontal(opened).shown.view is View.FRONTAL)
    return opened


def go_to(desk, study_id):
    desk.session.open(study_id)
    desk.wait_for_study(study_id)
    desk.wait_for_draft()
    desk.wait_for_database()


def frontal(desk):
    return desk.viewer_panel.grid.viewports[0].canvas


def proposed(desk):
    return [each.finding or "ratio" for each in frontal(desk).tool.proposals()]


def stored(desk, study_id=1):
    desk.wait_for_database()
    return [each.annotation for each in annotations_of(desk.window.jobs.workspace, study_id)]


def hover(desk, words):
    editor = desk.form.findings
    cursor = editor.textCursor()
    cursor.setPosition(qt_length(desk.findings[: desk.findings.index(words)]) + 3)
    QTest.mouseMove(editor.viewport(), editor.cursorRect(cursor).center())


def on_screen(desk, point):
    canvas = frontal(desk)
    x, y = canvas.state.transform.to_widget(point)
    return canvas.mapTo(canvas.window(), QPoint(round(x), round(y)))


def drag_the_window_level(desk):
    """Through the window, so that the focus follows the click as it would."""
    window, before = frontal(desk).window().windowHandle(), frontal(desk).state.window
    QTest.mousePress(window, Qt.MouseButton.LeftButton, pos=on_screen(desk, (40, 8)))
    QTest.mouseMove(window, on_screen(desk, (50, 14)))
    QTest.mouseRelease(window, Qt.MouseButton.LeftButton, pos=on_screen(desk, (50, 14)))
    assert frontal(desk).state.window != before


def dictate(text):
    for letter in text:
        QTest.keyClicks(QApplication.focusWidget(), letter)


def test_hovering_shows_the_region_and_its_map_on_the_film_that_the_model_meant(desk):
    assert frontal(desk).shown.image_id == 2
    hover(desk, MASS)
    desk.wait(lambda: frontal(desk).heat_map)
    assert proposed(desk) == ["mass", "ratio"]
    assert desk.viewer_panel.grid.viewports[1].canvas.tool.proposals() == []
    hover(desk, "Pneumothorax?")
    assert [(each.finding, each.is_open) for each in desk.annotations.proposals[:1]] == [
        ("pneumothorax", True)
    ]
    hover(desk, HEART)
    assert (proposed(desk), frontal(desk).heat_map, stored(desk)) == (["ratio"], None, [])


def test_one_key_makes_the_region_an_annotation_which_is_offered_only_once(desk):
    desk.form.findings.setFocus()
    desk.form.select_sentence(MASS)
    assert (proposed(desk), frontal(desk).heat_map) == (["mass", "ratio"], None)
    desk.press(Qt.Key.Key_M, CHORD)
    drag(frontal(desk), (60, 48), (70, 50))
    (box,) = stored(desk)
    assert (box.image_id, box.kind, box.label, box.sentence) == (
        2,
        AnnotationKind.BOX,
        "Mass",
        MASS,
    )
    assert [*box.points[0], *box.points[1]] == pytest.approx([40, 24, 70, 50])
    go_to(desk, 2)
    go_to(desk, 1)
    desk.form.select_sentence(MASS)
    assert proposed(desk) == ["ratio"]
    press(desk.viewer_panel, "Del")
    assert (stored(desk), proposed(desk)) == ([], ["mass", "ratio"])


def test_the_corrected_ratio_is_the_one_in_the_report(desk):
    before = desk.findings
    drag(frontal(desk), (40, 72), (45, 75))  # On a line, which only sets the window.
    assert (stored(desk), "ratio" in proposed(desk)) == ([], True)
    desk.form.findings.setFocus()
    desk.press(Qt.Key.Key_T, CHORD)
    assert (desk.findings, "ratio" in proposed(desk)) == (before, False)
    desk.press(Qt.Key.Key_Return)
    assert "cardiothoracic ratio measures 0.50" in desk.findings
    drag(frontal(desk), (60, 60), (66, 60))
    assert (desk.findings.count("cardiothoracic"), "0.60" in desk.findings) == (1, True)
    assert stored(desk)[0].reported == "0.60"


@pytest.mark.parametrize("given", ["0.50", "[#]"])
def test_dragging_the_models_calipers_corrects_a_ratio_that_the_report_gives(desk, given):
    desk.form.insert_sentence(f"The cardiothoracic ratio is {given}.")
    before = desk.findings
    drag(frontal(desk), (60, 60), (66, 60))
    assert desk.findings == before.replace(given, "0.60")
    assert [each.kind for each in stored(desk)] == [AnnotationKind.CARDIOTHORACIC]


def test_the_readers_own_calipers_replace_the_models(desk):
    desk.form.insert_sentence("The cardiothoracic ratio is 0.50.")
    press(desk.viewer_panel, "C")
    drag(frontal(desk), (0, 80), (80, 80))
    drag(frontal(desk), (20, 30), (52, 30))
    assert "ratio" not in proposed(desk)
    assert ("ratio is 0.40." in desk.findings, "0.50" in desk.findings) == (True, False)


def test_reading_first_hides_the_models_marks_but_not_its_turn(desk):
    desk.window.jobs.settings.set(READ_FIRST, True)
    go_to(desk, 2)
    desk.panel.findings_hovered.emit(("mass",))
    assert (proposed(desk), frontal(desk).heat_map) == ([], None)
    assert frontal(desk).state.orientation == Orientation(1)


def test_a_signed_study_keeps_its_turn_and_shows_no_calipers_that_nobody_took(desk, workspace):
    go_to(desk, 2)
    go_to(desk, 1)
    user = choose_user(workspace, "Reader One")
    sign_report(workspace, open_case(workspace, 2).study, Report(impression="Mass."), user)
    go_to(desk, 2)
    assert (frontal(desk).state.orientation, proposed(desk)) == (Orientation(1), [])


def test_a_film_that_the_model_turned_stands_upright_as_a_prior_too(desk):
    go_to(desk, 2)
    assert frontal(desk).badges() == ["Rotated upright (model)"]
    go_to(desk, 3)
    assert frontal(desk).state.orientation == Orientation()
    desk.wait(lambda: desk.viewer_panel.can_perform("compare"))
    press(desk.viewer_panel, "Shift+P")
    prior = desk.viewer_panel.comparison.prior
    desk.wait(lambda: prior.viewports and prior.active.canvas.state.upright == Orientation(1))
    assert prior.active.canvas.state.orientation == Orientation(1)
    assert prior.annotations.proposals == []


@pytest.mark.parametrize("came_by_key", [False, True])
def test_a_sentence_dictated_after_dragging_the_window_level_is_in_the_report(desk, came_by_key):
    if came_by_key:
        desk.press(Qt.Key.Key_2, Qt.KeyboardModifier.ControlModifier)
    drag_the_window_level(desk)
    dictate(PROSE)
    assert PROSE in desk.findings
    assert (frontal(desk).badges(), desk.viewer_panel.mode.drawing) == ([], None)


def test_a_sentence_dictated_after_drawing_with_the_mouse_is_no_label(desk):
    desk.viewer_panel.annotation_toolbar.buttons["arrow"].trigger()
    drag(frontal(desk), (10, 10), (30, 20))
    dictate(PROSE)
    assert (PROSE in desk.findings, stored(desk)[0].label) == (True, "")


@pytest.mark.qt_log_ignore("This plugin does not support")
def test_a_sentence_dictated_over_images_in_their_own_window_is_in_the_findings(desk):
    press(desk.viewer_panel, "Shift+D")
    desk.wait(desk.viewer_panel.hasFocus)
    drag_the_window_level(desk)
    dictate(PROSE)
    assert (PROSE in desk.findings, frontal(desk).badges()) == (True, [])


@pytest.mark.qt_log_ignore("This plugin does not support")
@pytest.mark.parametrize("is_detached", [False, True])
def test_letters_are_commands_from_ctrl_2_until_esc(desk, is_detached):
    before, badge = desk.findings, desk.viewer_panel.annotation_toolbar.keys_badge
    if is_detached:
        press(desk.viewer_panel, "Shift+D")
        desk.wait(desk.viewer_panel.hasFocus)
        assert desk.viewer_panel.takes_letters
    drag_the_window_level(desk)
    assert not desk.viewer_panel.takes_letters
    desk.press(Qt.Key.Key_2, Qt.KeyboardModifier.ControlModifier)
    dictate("i")
    desk.wait(badge.isVisible)
    assert (frontal(desk).state.inverted, desk.findings) == (True, before)
    desk.press(Qt.Key.Key_Escape)
    desk.wait(desk.form.findings.hasFocus)
    assert not desk.viewer_panel.takes_letters


def test_one_key_in_the_report_clears_the_anatomy_of_the_models_marks(desk):
    desk.form.findings.setFocus()
    marked = frontal(desk).grab().toImage()
    desk.press(Qt.Key.Key_E, CHORD)
    assert frontal(desk).grab().toImage() != marked
    assert (frontal(desk).badges(), desk.form.findings.hasFocus()) == (["Annotations hidden"], True)
    drag(frontal(desk), (60, 60), (66, 60))
    assert stored(desk) == []


def test_the_next_study_does_not_inherit_the_image_keys(desk):
    press(desk.viewer_panel)
    go_to(desk, 2)
    dictate(PROSE)
    assert PROSE in desk.findings
