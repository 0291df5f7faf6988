"""Annotations, earlier studies and the model's overlay, in the real window."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from hrgr_app.services.annotations import annotations_of
from hrgr_app.services.reading import open_case, sign_report
from hrgr_app.services.users import choose_user
from hrgr_app.services.workspace import DATABASE_NAME
from hrgr_app.ui.viewer_controllers.assembly import IS_DETACHED
from hrgr_app.ui.viewer_controllers.priors import HANG_PRIOR
from hrgr_core.imaging.views import View
from hrgr_core.reports.report import Report
from tests.support.viewer import click, drag, hold, let_go, press

SPACED = {"ImagerPixelSpacing": [1, 1]}
SENTENCE = "The marked finding measures 40 mm (at detector)."
BREAK_SAVING = "CREATE TRIGGER t BEFORE INSERT ON annotations BEGIN SELECT RAISE(ABORT, 'no'); END"
RESTORE_SAVING = "DROP TRIGGER t"


@pytest.fixture
def gui(add_study, open_gui, workspace):
    """Study 1 is open. 2 is another patient's; 3 (signed) and 4 are earlier ones of the first."""
    own = {"PatientID": "P1", "PatientName": "Patient^Number1", **SPACED}
    add_study(1, **own)
    add_study(2)
    add_study(3, StudyDate="20230601", seed=3, **own)
    add_study(4, StudyDate="20200101", seed=4, **own)
    add_study(1, seed=1, ViewPosition="LL", **own)
    add_study(3, StudyDate="20230601", seed=5, ViewPosition="LL", **own)
    report = Report(impression="<b>Old</b> effusion.")
    sign_report(
        workspace, open_case(workspace, 3).study, report, choose_user(workspace, "Reader One")
    )
    opened = open_gui("assess_all")
    opened.viewer_panel = opened.reading.viewer.panel
    opened.window.jobs.settings.set(HANG_PRIOR, False)  # These tests ask for a prior by key.
    go_to(opened, 2)
    go_to(opened, 1)
    return opened


def go_to(gui, study_id):
    gui.session.open(study_id)
    gui.wait_for_study(study_id)
    gui.wait_for_draft()
    gui.wait_for_database()


def canvas_of(grid):
    return grid.active.canvas


def draw_line(gui, grid=None):
    press(gui.viewer_panel, "L")
    drag(canvas_of(grid or gui.viewer_panel.grid), (20, 40), (60, 40))


def stored(gui, study_id):
    gui.wait_for_database()
    return annotations_of(gui.window.jobs.workspace, study_id)


def execute(workspace, statement):
    with closing(sqlite3.connect(workspace.folder / DATABASE_NAME)) as connection:
        connection.execute(statement)


def compare(gui, key="Shift+P"):
    press(gui.viewer_panel, key)
    gui.wait(lambda: gui.viewer_panel.comparison.prior.viewports)
    return gui.viewer_panel.comparison


def test_annotations_are_saved_as_made_and_come_back_only_on_their_own_study(gui):
    annotations = gui.viewer_panel.grid.annotations
    draw_line(gui)
    (saved,) = stored(gui, 1)
    assert (saved.annotation, saved.author) == (annotations.selected, "Reader One")
    assert "Reader One" in gui.viewer_panel.annotation_toolbar.hint.text()
    go_to(gui, 2)
    press(gui.viewer_panel, "Ctrl+Z")
    assert (annotations.by_uid, stored(gui, 2), len(stored(gui, 1))) == ({}, [], 1)
    go_to(gui, 1)
    assert list(annotations.by_uid.values()) == [saved.annotation]
    press(gui.viewer_panel, "N", "Del")
    assert stored(gui, 1) == []
    press(gui.viewer_panel, "Ctrl+Z")
    assert stored(gui, 1)[0].made_at == saved.made_at


def test_work_in_hand_does_not_follow_to_the_next_patient(qtbot, gui):
    press(gui.viewer_panel, "B")
    drag(canvas_of(gui.viewer_panel.grid), (20, 20), (50, 50))
    qtbot.keyClicks(QApplication.focusWidget(), "half typed")
    go_to(gui, 2)
    assert [each.annotation.label for each in stored(gui, 1)] == ["half typed"]
    press(gui.viewer_panel, "L")
    hold(canvas_of(gui.viewer_panel.grid), (20, 20), (50, 50))
    go_to(gui, 1)
    let_go(canvas_of(gui.viewer_panel.grid), (50, 50))
    assert (len(stored(gui, 1)), stored(gui, 2), gui.viewer_panel.mode.drawing) == (1, [], None)


def test_a_failed_save_is_shown_and_is_made_good_even_from_another_study(gui, workspace):
    execute(workspace, BREAK_SAVING)
    draw_line(gui)
    assert stored(gui, 1) == []
    assert "An annotation is not saved" in gui.notices()
    go_to(gui, 2)
    assert "on a study that you have left" in gui.notices()
    go_to(gui, 1)
    annotations = gui.viewer_panel.grid.annotations
    assert [annotations.is_temporary(each) for each in annotations.by_uid.values()] == [True]
    go_to(gui, 2)
    execute(workspace, RESTORE_SAVING)
    gui.window.viewer_controllers.annotations.retry()
    assert (len(stored(gui, 1)), stored(gui, 2)) == (1, [])
    assert "not saved" not in gui.notices()


def test_quitting_asks_about_an_unsaved_annotation_and_saves_a_half_typed_label(
    qtbot, gui, workspace
):
    execute(workspace, BREAK_SAVING)
    draw_line(gui)
    gui.window.close()
    gui.wait(lambda: gui.window.findChild(QMessageBox))
    gui.window.findChild(QMessageBox).defaultButton().click()
    gui.activate()
    execute(workspace, RESTORE_SAVING)
    press(gui.viewer_panel, "F2")
    qtbot.keyClicks(QApplication.focusWidget(), "nodule")
    gui.close()
    assert [each.annotation.label for each in annotations_of(workspace, 1)] == ["nodule"]


def test_a_swap_is_stored_and_reaches_the_technique_and_the_ratio(gui, workspace):
    was_frontal = gui.viewer_panel.grid.active
    press(gui.viewer_panel, "C")
    drag(was_frontal.canvas, (10, 60), (70, 60))
    drag(was_frontal.canvas, (30, 50), (60, 55))
    assert "PA" in gui.form.technique.toPlainText()
    press(gui.viewer_panel, "Shift+S")
    gui.wait(lambda: "PA" not in gui.form.technique.toPlainText())
    assert open_case(workspace, 1).images[1].id == was_frontal.shown.image_id
    with gui.qtbot.waitSignal(gui.window.notifier.status_posted) as told:
        press(gui.viewer_panel, "Return")
    assert told.args == ["A cardiothoracic ratio needs a frontal view."]


@pytest.mark.qt_log_ignore("This plugin does not support")
def test_images_in_their_own_window_name_their_patient(gui):
    banner = gui.window.viewer_controllers.detached_window.banner
    assert not banner.isVisible()
    press(gui.viewer_panel, "Shift+D")
    go_to(gui, 2)
    assert (banner.window(), banner.isVisible()) == (gui.viewer_panel, True)
    assert banner.name.text() == "Patient, Number2"
    assert gui.window.jobs.settings.get(IS_DETACHED)


def test_enter_reports_once_and_the_figure_follows_its_annotation(gui):
    draw_line(gui)
    press(gui.viewer_panel, "Return", "Return")
    assert gui.findings.count(SENTENCE) == 1
    assert stored(gui, 1)[0].annotation.sentence == SENTENCE
    before = gui.findings
    drag(canvas_of(gui.viewer_panel.grid), (60, 40), (70, 40))
    assert gui.findings == before.replace("40 mm", "50 mm")
    press(gui.viewer_panel, "Ctrl+Z")
    assert (gui.findings, stored(gui, 1)[0].annotation.reported) == (before, "40 mm")
    assert "now measures" not in gui.notices()


def test_a_ratio_that_cannot_be_reported_does_not_follow_but_is_pointed_out(gui):
    canvas = canvas_of(gui.viewer_panel.grid)
    press(gui.viewer_panel, "C")
    drag(canvas, (20, 60), (60, 60))
    drag(canvas, (30, 40), (50, 40))
    press(gui.viewer_panel, "Return")
    drag(canvas, (50, 40), (78, 40))
    assert "ratio measures 0.50" in gui.findings
    assert "says 0.50, but its annotation now measures 1.20" in gui.notices()


@pytest.mark.parametrize(
    ("field", "first", "second"), [("[# mm]", "29 mm", "35 mm"), ("[# cm]", "2.9 cm", "3.5 cm")]
)
def test_a_measurement_fills_the_size_field_at_the_cursor_in_its_unit(gui, field, first, second):
    gui.form.insert_sentence(f"A {field} nodule is seen.")
    gui.form.select_sentence(f"A {field} nodule is seen.")
    before, canvas = gui.findings, canvas_of(gui.viewer_panel.grid)
    press(gui.viewer_panel, "L")
    drag(canvas, (20, 40), (49, 40))
    press(gui.viewer_panel, "Return", "Return")
    assert (gui.findings, "now measures" in gui.notices()) == (
        before.replace(field, first),
        False,
    )
    drag(canvas, (49, 40), (55, 40))
    assert gui.findings == before.replace(field, second)


def test_a_linked_measurement_fills_its_own_sentence_and_not_the_cursors(gui):
    mass, tube = "There is a [# cm] mass.", "The tube ends [# cm] above the carina."
    for sentence in (tube, mass):
        gui.form.insert_sentence(sentence)
    draw_line(gui)
    gui.form.select_sentence(mass)
    press(gui.viewer_panel, "K")
    gui.form.select_sentence(tube)
    press(gui.viewer_panel, "Return")
    assert ("There is a 4.0 cm mass." in gui.findings, tube in gui.findings) == (True, True)


def test_a_link_leads_both_ways_and_follows_typing(qtbot, gui):
    first, annotations, editor = (
        "Study 1 has 2 views.",
        gui.viewer_panel.grid.annotations,
        gui.form.findings,
    )
    gui.form.insert_sentence("A nodule is seen.")
    draw_line(gui)
    gui.form.select_sentence("A nodule is seen.")
    press(gui.viewer_panel, "K", "Esc")
    gui.form.select_sentence(first)
    assert annotations.selected is None
    click(canvas_of(gui.viewer_panel.grid), (40, 40))
    assert gui.form.current_sentence() == "A nodule is seen."
    editor.setFocus()
    editor.setTextCursor(editor.document().find("nodule"))
    qtbot.keyClicks(editor, "small mass")
    assert stored(gui, 1)[0].annotation.sentence == "A small mass is seen."
    press(gui.viewer_panel, "PgDown")
    gui.form.select_sentence(first)
    gui.form.select_sentence("A small mass is seen.")
    assert gui.viewer_panel.grid.active.shown.image_id == annotations.selected.image_id


def test_after_signing_annotations_are_locked_and_new_ones_temporary(gui):
    draw_line(gui)
    gui.form.findings.setFocus()
    gui.sign()
    go_to(gui, 1)
    signed = gui.findings
    press(gui.viewer_panel, "N", "Del", "Return", "L")
    drag(canvas_of(gui.viewer_panel.grid), (20, 70), (60, 70))
    assert (len(gui.viewer_panel.grid.annotations.by_uid), len(stored(gui, 1))) == (2, 1)
    assert gui.findings == signed


def test_a_prior_that_opens_by_itself_hides_none_of_the_current_views(gui):
    gui.window.jobs.settings.set(HANG_PRIOR, True)
    go_to(gui, 2)
    go_to(gui, 1)
    comparison = gui.viewer_panel.comparison
    gui.wait(lambda: comparison.prior.viewports)
    assert [viewport.isVisible() for viewport in comparison.current.viewports] == [True, True]


def test_a_prior_opens_marked_with_its_report_and_keeps_step(gui):
    comparison = compare(gui)
    assert comparison.prior_heading.text() == "PRIOR · 2023-06-01 08:30 · 12 months before"
    assert "Impression: <b>Old</b> effusion." in comparison.report.toPlainText()
    press(gui.viewer_panel, "T", "PgDown")
    visible = [viewport for viewport in comparison.viewports if viewport.isVisible()]
    assert [viewport.shown.view for viewport in visible] == [View.LATERAL] * 2
    assert [viewport.canvas.badges() for viewport in visible] == [[], ["PRIOR 2023-06-01"]]
    press(gui.viewer_panel, "S", "I")
    assert [viewport.canvas.state.inverted for viewport in visible] == [False, True]
    compare(gui, ",")
    assert comparison.report.toPlainText() == "PRIOR REPORT · 2020-01-01 08:30 · no signed report"
    press(gui.viewer_panel, "Shift+P")
    assert [viewport.isVisible() for viewport in comparison.viewports] == [True, True]


@pytest.mark.parametrize("has_arrived", [True, False])
def test_a_prior_never_stays_beside_another_patient(gui, has_arrived):
    press(gui.viewer_panel, "Shift+P")
    comparison = gui.viewer_panel.comparison
    gui.wait(lambda: comparison.prior.viewports or not has_arrived)
    go_to(gui, 2)
    assert (comparison.prior.viewports, comparison.report.toPlainText()) == ([], "")
    assert not comparison.prior.isVisible()
    assert not gui.viewer_panel.can_perform("compare")


def test_a_measurement_on_a_prior_is_reported_with_its_date_and_not_stored(gui):
    draw_line(gui, compare(gui).prior)
    press(gui.viewer_panel, "Return")
    assert "measured 40 mm (at detector) on the study of 2023-06-01." in gui.findings
    assert (stored(gui, 1), stored(gui, 3)) == ([], [])


def test_an_earlier_view_that_is_gone_says_so(gui, workspace):
    workspace.image_file(open_case(workspace, 3).images[0]).unlink()
    missing, readable = compare(gui).prior.viewports
    assert "copy is missing" in missing.shown.problem
    assert readable.canvas


def test_the_overlay_is_off_until_asked_for_and_only_for_what_the_model_assesses(gui):
    draft = replace(
        gui.document.draft.draft,
        probabilities={"cardiomegaly": 0.9, "pneumothorax": 0.1},
        not_assessed=("pneumothorax",),
    )
    gui.document.draft = replace(gui.document.draft, draft=draft)
    canvas, hint = canvas_of(gui.viewer_panel.grid), gui.viewer_panel.annotation_toolbar.hint
    gui.panel.findings_in_focus.emit(("cardiomegaly",))
    assert (canvas.heat_map, hint.text()) == (None, "")
    gui.form.findings.setFocus()
    gui.press(Qt.Key.Key_X, Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier)
    gui.panel.findings_in_focus.emit(("cardiomegaly",))
    gui.wait(lambda: canvas.heat_map is not None)
    assert canvas.badges() == ["Heat map: cardiomegaly"]
    gui.panel.findings_in_focus.emit(("pneumothorax",))
    assert (canvas.heat_map, "cannot assess pneumothorax" in hint.text()) == (None, True)
    gui.panel.findings_in_focus.emit(("cardiomegaly",))
    go_to(gui, 2)
    assert canvas_of(gui.viewer_panel.grid).heat_map is None
    assert not gui.viewer_panel.is_checked("evidence")
