"""Prose reaches the report from any widget, and nothing else on the page disturbs the text."""

from itertools import product

import pytest
from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtGui import QInputMethodEvent, QInputMethodQueryEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QTextEdit, QWidget

from hrgr_app.services.reading import open_case
from hrgr_app.ui.common.notices import Level, Notice
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.editor.checklist import ChecklistItem
from hrgr_db.records import Status
from tests.support.editing import enter_with_input_method
from tests.support.report_driver import ask_to_sign, press, tick, ticked, write
from tests.support.window import select

PROSE = " Rib shadows overlap; fine, 1.5 x wider."


def drag_the_window_level(gui):
    canvas, left = gui.reading.viewer.panel.grid.viewports[0].canvas, Qt.MouseButton.LeftButton
    middle = canvas.rect().center()
    QTest.mousePress(canvas, left, pos=middle)
    QTest.mouseMove(canvas, middle + QPoint(30, 20))
    QTest.mouseRelease(canvas, left, pos=middle + QPoint(30, 20))
    assert not gui.form.findings.hasFocus()
    return canvas.state


def test_prose_after_a_drag_on_the_image_is_in_the_report(gui):
    press("Ctrl+End")
    drafted, viewport = gui.findings, drag_the_window_level(gui)
    as_dragged = dict(vars(viewport))
    write(PROSE)
    assert (gui.findings, vars(viewport)) == (drafted + PROSE, as_dragged)


def test_prose_after_a_click_on_a_chip_is_in_the_report(gui):
    press("Ctrl+L")
    tick(gui, "scoliosis")
    ticked_in = gui.findings
    write("Film rotated; edges cut off. ")
    assert gui.findings.split() == f"Film rotated; edges cut off. {ticked_in}".split()
    assert ticked(gui) == {"scoliosis"}


def test_no_widget_of_the_page_but_a_text_box_keeps_prose(gui):
    def keeps_text(widget):
        is_box = isinstance(widget, QLineEdit | QTextEdit | QAbstractSpinBox)
        return is_box and not widget.isReadOnly()

    gui.window.worklist.filters.more.setChecked(True)
    gui.panel.notices.put("test", Notice(Level.INFO, "A notice.", "A button", pytest.fail))
    press("Ctrl+Shift+C")
    gui.form.impression.setFocus()
    QApplication.processEvents()
    widgets = [
        each
        for each in gui.window.findChildren(QWidget)
        if each.isVisible() and each.isEnabled() and each.focusPolicy() != Qt.FocusPolicy.NoFocus
        if not (each.focusProxy() or keeps_text(each))
    ]
    assert {gui.window.worklist.table, gui.panel.changes, gui.panel.sign_button} < set(widgets)
    for widget in widgets:
        widget.setFocus(Qt.FocusReason.MouseFocusReason)
        write("Si 2.")
    assert gui.form.impression.toPlainText() == "Si 2." * len(widgets)


def test_a_dictated_space_presses_no_button_that_was_clicked_and_never_signs(gui):
    more = gui.window.worklist.filters.more
    gui.type("Clear.", gui.form.impression)
    gui.form.impression.setFocus()
    gui.wait(lambda: gui.reading.signing.is_armed)
    press("Tab")
    assert gui.panel.sign_button.hasFocus()
    write(" Yes.")
    more.setFocus(Qt.FocusReason.TabFocusReason)
    press("Space")
    assert more.isChecked()
    QTest.mouseClick(more, Qt.MouseButton.LeftButton)
    write(" So.")
    assert gui.form.impression.toPlainText() == "Clear. Yes. So."
    assert (more.isChecked(), gui.session.is_busy) == (False, False)


@pytest.mark.parametrize("place", ["image", "button", "worklist"])
def test_a_dictated_new_line_after_a_click_is_in_the_report_and_opens_no_study(gui, place):
    press("Ctrl+End")
    drafted, worklist, left = gui.findings, gui.window.worklist, Qt.MouseButton.LeftButton
    if place == "image":
        drag_the_window_level(gui)
    elif place == "button":
        worklist.filters.more.setFocus(Qt.FocusReason.MouseFocusReason)
    else:  # A press that slides off another patient's row leaves the cursor there.
        row = worklist.table.visualRect(worklist.model.index(1)).center()
        QTest.mousePress(worklist.table.viewport(), left, pos=row)
        QTest.mouseRelease(worklist.table.viewport(), left, pos=QPoint(-5, -5))
        assert (worklist.table.hasFocus(), worklist.table.currentIndex().row()) == (True, 1)
    with gui.qtbot.assertNotEmitted(worklist.study_chosen):
        press("Return")
    write("Rotated.")
    assert gui.findings == f"{drafted}\nRotated."


def test_prose_after_a_list_or_a_tap_on_alt_is_in_the_report(gui):
    press("Ctrl+End")
    drafted, order = gui.findings, gui.window.worklist.filters.order
    QTest.mouseClick(order, Qt.MouseButton.LeftButton)
    gui.wait(order.view().hasFocus)
    order.hidePopup()
    gui.activate()
    gui.wait(order.hasFocus)
    write(" Rotated.")
    gui.window.menuBar().setFocus(Qt.FocusReason.MenuBarFocusReason)
    write(" Faint.")
    assert gui.findings == f"{drafted} Rotated. Faint."


def test_a_paste_and_an_input_method_reach_the_report_too(gui):
    press("Ctrl+End")
    drafted, table = gui.findings, gui.window.worklist.table
    table.setFocus()
    QApplication.clipboard().setText(" Pasted.")
    press("Ctrl+V")
    table.setFocus()
    query = QInputMethodQueryEvent(Qt.InputMethodQuery.ImEnabled)
    QApplication.sendEvent(table, query)
    assert query.value(Qt.InputMethodQuery.ImEnabled)
    QApplication.sendEvent(table, QInputMethodEvent("jie", []))
    enter_with_input_method(QApplication.focusWidget(), "结节。")
    assert gui.findings == f"{drafted} Pasted.结节。"


def test_prose_from_elsewhere_does_not_replace_a_selected_sentence(gui):
    select(gui.form.findings, "The heart is normal in size.")
    drag_the_window_level(gui)
    write(" Rotated.")
    assert gui.findings.startswith("The heart is normal in size. Rotated. Study 1")


def test_prose_reaches_the_report_from_the_images_own_window_and_from_the_problems(gui):
    gui.type(" The scar is unchanged.")
    ask_to_sign(gui)
    write("First. ")
    viewer_panel = gui.reading.viewer.panel
    gui.reading.viewer.detach()
    gui.wait(viewer_panel.isActiveWindow)
    drag_the_window_level(gui)
    write("Second. ")
    assert gui.findings.endswith("First. Second. The scar is unchanged.")


def test_prose_goes_to_an_addendum_that_is_being_written(add_study, open_gui):
    add_study(1)
    gui = open_gui()
    gui.wait_for_draft()
    gui.sign()
    press("Ctrl+Shift+A")
    for widget in (gui.form.findings, gui.window.worklist.table):
        widget.setFocus()
        write("Later.")
    assert gui.panel.addenda.editor.toPlainText() == "Later.Later."


def test_a_late_enter_or_space_neither_begins_the_next_report_nor_costs_its_draft(
    gui, workspace, monkeypatch
):
    model, held = gui.window.jobs.model, []
    with monkeypatch.context() as slow:
        slow.setattr(model, "ask", lambda *args, **options: held.append((args, options)))
        gui.sign()
        gui.wait(lambda: gui.reading.signing.is_armed)  # Well after the study appeared.
        press("Return", "Space", "Shift+Return")
    model.ask(*held[-1][0], **held[-1][1])
    gui.wait_for_draft()
    press("Return")
    assert gui.findings.startswith("The heart is normal in size. Study 2")
    assert gui.session.autosave.is_idle
    assert open_case(workspace, 2).study.status is Status.UNREAD


def test_no_frame_shows_the_last_patients_ticks_under_the_new_name(effusion_gui):
    gui, frames = effusion_gui, []
    name, chips = gui.reading.banner.name, gui.panel.checklist.viewport()

    def on_screen(widget):
        """What was last painted. Grabbing the widget itself would paint it afresh."""
        whole = gui.window.screen().grabWindow(gui.window.winId()).toImage()
        return whole.copy(QRect(widget.mapTo(gui.window, QPoint()), widget.size()))

    def shows_a_tick():
        image, accent = on_screen(chips), colour("accent").rgb()
        places = product(range(0, image.width(), 4), range(0, image.height(), 3))
        return any(image.pixel(x, y) == accent for x, y in places)

    def paint_before_any_timer():
        for kind in (QEvent.Type.LayoutRequest, QEvent.Type.UpdateRequest):
            QApplication.sendPostedEvents(None, kind)
        frames.append((on_screen(name) != last_name, shows_a_tick()))

    gui.wait(lambda: gui.reading.signing.is_armed and shows_a_tick())
    last_name = on_screen(name)
    gui.session.ready.connect(paint_before_any_timer)
    gui.session.open(2)
    gui.wait(lambda: frames)
    assert frames == [(True, False)]


def test_a_tick_on_its_way_never_lands_in_a_report_that_was_loaded_since(gui, workspace):
    gui.panel.checklist.toggled.emit(ChecklistItem("cardiomegaly", "Cardiomegaly"), True)
    assert gui.reading.checklist.is_waiting
    gui.document.load(open_case(workspace, 2).report, None, {})
    gui.document.settle()
    assert (gui.findings, ticked(gui)) == ("", set())


@pytest.mark.parametrize("is_detached", [False, True])
@pytest.mark.parametrize("owner", ["window", "reading", "panel"])
def test_the_text_stays_put_as_a_notice_comes_and_goes(gui, owner, is_detached):
    def places():
        for _ in range(3):
            QApplication.processEvents()
        return [(each.mapTo(gui.window, QPoint()), each.size()) for each in gui.form.editors]

    if is_detached:
        gui.reading.viewer.detach(takes_focus=False)
    notices, before = getattr(gui, owner).notices, places()
    text = "A view arrived after this report was begun. Read it too, before you sign the report."
    notices.put("test", Notice(Level.WARNING, text, "Dismiss", print))
    assert (places(), notices.isVisible()) == (before, True)
    assert notices.height() >= notices.heightForWidth(notices.width())
    notices.put("test")
    assert places() == before


def test_the_windows_notices_are_in_sight_on_every_page(gui):
    gui.window.notices.put("test", Notice(Level.ERROR, "The disk is full."))
    for key in ("Ctrl+4", "Ctrl+0"):
        press(key)
        gui.wait(gui.window.notices.isVisible)
